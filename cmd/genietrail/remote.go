package main

import (
	"cmp"
	"crypto/tls"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strings"

	"github.com/genietrail/genietrail/internal/client"
	"github.com/genietrail/genietrail/internal/https"
	"github.com/genietrail/genietrail/internal/page"
	"github.com/genietrail/genietrail/internal/postgres"
)

// remote holds the flags of every command that is a client of the API.
type remote struct {
	JSON    bool   `help:"Print JSON, for scripts."`
	URL     string `group:"Service to call" env:"GENIETRAIL_URL" placeholder:"URL" help:"Its address. Default: the local service."`
	DataDir string `group:"Service to call" env:"GENIETRAIL_DATA_DIR" placeholder:"DIR" help:"Where the local service keeps its admin token, which is used unless GENIETRAIL_TOKEN is set."`
	CACert  string `group:"Service to call" name:"ca-cert" env:"GENIETRAIL_CA_CERT" placeholder:"FILE" help:"The private authority that signed its certificate, in PEM form."`
}

func (r remote) dial() (*client.Client, error) {
	target, trust, err := r.target()
	if err != nil {
		return nil, err
	}
	address, err := client.ParseAddress(target)
	if err != nil {
		return nil, fmt.Errorf("--url or GENIETRAIL_URL: %w", err)
	}
	token, err := r.token(address)
	if err != nil {
		return nil, err
	}
	return client.New(address, token, trust), nil
}

// target returns the service's address, and whom to trust there if not the system's authorities.
func (r remote) target() (address string, trust *tls.Config, err error) {
	address, caFile := strings.TrimSpace(r.URL), strings.TrimSpace(r.CACert)
	switch {
	case address == "":
		return r.localTarget()
	case caFile == "":
		return address, nil, nil
	}
	if trust, err = https.Trusting(caFile); err != nil {
		return "", nil, fmt.Errorf("--ca-cert or GENIETRAIL_CA_CERT: %w", err)
	}
	return address, trust, nil
}

// localTarget learns the local service's address and TLS from its variables, or from its data directory.
func (r remote) localTarget() (address string, trust *tls.Config, err error) {
	var served []byte
	if path, err := r.localFile(addressFile); err == nil {
		served, _ = os.ReadFile(path) // there is none with an external database
	}
	address = cmp.Or(strings.TrimSpace(os.Getenv("GENIETRAIL_LISTEN")), string(served), defaultListen)
	if host, port, err := net.SplitHostPort(address); err == nil && (host == "" || host == "::") {
		address = net.JoinHostPort("127.0.0.1", port)
	}
	certFile := strings.TrimSpace(os.Getenv("GENIETRAIL_TLS_CERT"))
	if link, err := r.localFile(certificateLink); certFile == "" && err == nil {
		certFile, _ = os.Readlink(link) // there is none without TLS
	}
	if certFile == "" {
		return "http://" + address, nil, nil
	}
	if trust, err = https.Expecting(certFile); err != nil {
		return "", nil, fmt.Errorf("read the local service's certificate: %w; or name the service with --url", err)
	}
	return "https://" + address, trust, nil
}

func (r remote) localFile(name string) (path string, err error) {
	dataDir := r.DataDir
	if dataDir == "" {
		dataDir, err = postgres.DefaultDataDir()
	}
	return filepath.Join(dataDir, name), err
}

// token gives the local service's admin token to no address but this machine's.
func (r remote) token(address client.Address) (string, error) {
	if token := cleanSecret(os.Getenv("GENIETRAIL_TOKEN")); token != "" {
		return token, nil
	}
	if !address.Loopback {
		return "", fmt.Errorf("set GENIETRAIL_TOKEN to a token of %s: the local service's token is not sent to another machine", address.Origin)
	}
	if token := cleanSecret(os.Getenv("GENIETRAIL_ADMIN_TOKEN")); token != "" {
		return token, nil
	}
	path, err := r.localFile(adminTokenFile)
	if err != nil {
		return "", err
	}
	saved, err := os.ReadFile(path)
	if err != nil {
		return "", fmt.Errorf("there is no token (%w): start a service with genietrail serve, or set GENIETRAIL_TOKEN", err)
	}
	return cleanSecret(string(saved)), nil
}

func cleanSecret(text string) string {
	return strings.TrimSpace(strings.TrimPrefix(strings.Trim(text, " \t\r\n\uFEFF"), "Bearer "))
}

// show prints a result: as JSON if that was asked for, and otherwise through forPeople.
func (r remote) show(result any, forPeople func(screen)) error {
	if r.JSON {
		return printJSON(os.Stdout, result)
	}
	forPeople(newScreen(os.Stdout))
	return nil
}

// listOf gives items the shape of the API's lists.
func listOf[T any](items []T) page.List[T] { return page.List[T]{Items: append([]T{}, items...)} }

// note tells people something beside the result.
func note(format string, args ...any) { newScreen(os.Stderr).say(faint, format, args...) }

// limit holds the flags of a list that may be long.
type limit struct {
	Limit uint `short:"n" default:"20" help:"List this many, newest first."`
	All   bool `help:"List them all."`
}

func (l limit) size() int {
	if l.All {
		return 0
	}
	return int(l.Limit)
}

func noteMore[T any](list page.List[T]) {
	if list.NextCursor != "" {
		note("These are the newest %s. For more, use --limit or --all.", number(len(list.Items)))
	}
}

// word reads one of the API's fixed words, in any case and however it is joined.
func word(typed string) string {
	return strings.NewReplacer("-", "_", " ", "_").Replace(strings.ToLower(plain(typed)))
}
