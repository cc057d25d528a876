package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"golang.org/x/term"

	"github.com/genietrail/genietrail/connector"
	"github.com/genietrail/genietrail/internal/optional"
	"github.com/genietrail/genietrail/inventory"
)

const maxSecretBytes = 16 << 10

// credentialFlags say where a Databricks credential comes from. The secret itself is never a flag, which the shell's
// history and the list of processes would show.
type credentialFlags struct {
	Profile  string `group:"Credential" xor:"source,client" placeholder:"NAME" help:"Take the host and the credential from this profile of .databrickscfg."`
	Stdin    bool   `group:"Credential" xor:"source" help:"Read the token or the client secret from standard input, even if a DATABRICKS_ variable holds one."`
	ClientID string `group:"Credential" xor:"client" placeholder:"ID" help:"A service principal's OAuth client id. Its secret comes from DATABRICKS_CLIENT_SECRET or standard input."`
}

// workspace finds the host, unless one is given, and its credential: in the SDK's variables, in a profile, or else on
// standard input.
func (f credentialFlags) workspace(ctx context.Context, host string) (connector.Config, error) {
	own := map[string]string{}
	getenv := func(name string) string {
		if value, set := own[strings.TrimPrefix(name, "DATABRICKS_")]; set {
			return value
		}
		return os.Getenv(name)
	}
	unset := func(names ...string) {
		for _, name := range names {
			own[name] = ""
		}
	}
	if host != "" {
		wanted, err := connector.ParseHost(host)
		if err != nil {
			return connector.Config{}, err
		}
		// What the variables hold for one workspace must not go to another.
		if other, err := connector.ParseHost(getenv("DATABRICKS_HOST")); err == nil && other.Origin != wanted.Origin {
			unset("TOKEN", "CLIENT_ID", "CLIENT_SECRET", "AUTH_TYPE", "WORKSPACE_ID", "CONFIG_PROFILE")
		}
		own["HOST"] = host
	}
	if f.ClientID != "" {
		own["CLIENT_ID"], own["AUTH_TYPE"] = f.ClientID, "oauth-m2m"
		unset("TOKEN", "CONFIG_PROFILE")
	}
	if f.Stdin {
		unset("TOKEN", "CLIENT_SECRET", "AUTH_TYPE", "CONFIG_PROFILE")
	}
	if f.Profile+getenv("DATABRICKS_CONFIG_PROFILE") == "" {
		if strings.TrimSpace(getenv("DATABRICKS_HOST")) == "" {
			return connector.Config{}, errors.New("say which workspace: give its address, set DATABRICKS_HOST, or give --profile")
		}
		if getenv("DATABRICKS_TOKEN")+getenv("DATABRICKS_CLIENT_SECRET") == "" {
			name, prompt := "TOKEN", "Personal access token"
			if getenv("DATABRICKS_CLIENT_ID") != "" {
				name, prompt = "CLIENT_SECRET", "OAuth client secret"
			}
			var err error
			if own[name], err = readSecret(ctx, prompt); err != nil {
				return connector.Config{}, err
			}
			if own[name] == "" {
				return connector.Config{}, fmt.Errorf("there is no credential for this host: pipe it in, give --profile, or set DATABRICKS_HOST and DATABRICKS_%s", name)
			}
		}
	}
	cfg, _, err := connector.LoadConfig(getenv, f.Profile)
	return cfg, err
}

func readSecret(ctx context.Context, prompt string) (string, error) {
	read := func() ([]byte, error) { return io.ReadAll(io.LimitReader(os.Stdin, maxSecretBytes)) }
	if fd := int(os.Stdin.Fd()); isTerminal(os.Stdin) {
		echoing, err := term.GetState(fd)
		if err != nil {
			return "", fmt.Errorf("read from the terminal: %w", err)
		}
		defer func() { _ = term.Restore(fd, echoing) }() // after Ctrl-C too
		defer fmt.Fprintln(os.Stderr)
		fmt.Fprintf(os.Stderr, "%s (not shown): ", prompt)
		read = func() ([]byte, error) { return term.ReadPassword(fd) }
	}
	return readInput(ctx, read)
}

// readInput lets Ctrl-C end a wait for standard input.
func readInput(ctx context.Context, read func() ([]byte, error)) (string, error) {
	var input []byte
	done := make(chan error, 1)
	go func() {
		var err error
		input, err = read()
		done <- err
	}()
	select {
	case err := <-done:
		return strings.TrimSpace(string(input)), err
	case <-ctx.Done():
		return "", errors.New("interrupted")
	}
}

// addAccess puts a host and its credential into a connection's input.
func addAccess(in *inventory.Input, cfg connector.Config) {
	c := cfg.Credential
	in.Host, in.WorkspaceID = &cfg.Host, cmp.Or(in.WorkspaceID, optional.NonZero(cfg.WorkspaceID))
	in.Token, in.ClientID, in.ClientSecret = optional.NonZero(c.Token), optional.NonZero(c.ClientID), optional.NonZero(c.ClientSecret)
}
