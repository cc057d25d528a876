package main

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/genietrail/genietrail/internal/client"
	"github.com/genietrail/genietrail/internal/page"
	"github.com/genietrail/genietrail/internal/postgres"
)

// remote holds the flags of every command that is a client of the API.
type remote struct {
	JSON    bool   `help:"Print JSON, for scripts."`
	URL     string `group:"Service to call" env:"GENIETRAIL_URL" placeholder:"URL" help:"Its address. Default: the local service."`
	DataDir string `group:"Service to call" env:"GENIETRAIL_DATA_DIR" placeholder:"DIR" help:"Where the local service keeps its admin token, which is used unless GENIETRAIL_TOKEN is set."`
}

func (r remote) dial() (*client.Client, error) {
	local := cmp.Or(strings.TrimSpace(os.Getenv("GENIETRAIL_LISTEN")), defaultListen)
	if strings.HasPrefix(local, ":") {
		local = "127.0.0.1" + local
	}
	address, err := client.ParseAddress(cmp.Or(strings.TrimSpace(r.URL), "http://"+local))
	if err != nil {
		return nil, fmt.Errorf("--url or GENIETRAIL_URL: %w", err)
	}
	token, err := r.token(address)
	if err != nil {
		return nil, err
	}
	return client.New(address, token), nil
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
	dataDir := r.DataDir
	if dataDir == "" {
		var err error
		if dataDir, err = postgres.DefaultDataDir(); err != nil {
			return "", err
		}
	}
	saved, err := os.ReadFile(filepath.Join(dataDir, adminTokenFile))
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
