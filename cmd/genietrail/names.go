package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"

	"github.com/genietrail/genietrail/connector"
	"github.com/genietrail/genietrail/coverage"
	"github.com/genietrail/genietrail/internal/app"
	"github.com/genietrail/genietrail/internal/client"
	"github.com/genietrail/genietrail/internal/optional"
	"github.com/genietrail/genietrail/internal/parse"
	"github.com/genietrail/genietrail/inventory"
	"github.com/genietrail/genietrail/policy"
)

const maxCandidates = 10

var (
	errNoConnection = errors.New("no workspace is connected, or this token may see none: an admin connects one with genietrail connect")
	errUnknown      = errors.New("there is no")
)

// pick returns the one item that matches what was typed. Its errors list the items to choose from.
func pick[T any](noun, typed string, items []T, matches func(T) bool, label func(T) string) (chosen T, err error) {
	switch found := keep(items, matches); len(found) {
	case 1:
		return found[0], nil
	case 0:
		if alike := keep(items, func(item T) bool { return strings.Contains(fold(label(item)), fold(typed)) }); len(alike) > 0 {
			items = alike
		}
		return chosen, fmt.Errorf("%w %s %.200q%s", errUnknown, noun, typed, candidates("; there are", items, label))
	default:
		return chosen, fmt.Errorf("%.200q fits %s%s", typed, count(len(found), noun), candidates("; give the id of one", found, label))
	}
}

func candidates[T any](lead string, items []T, label func(T) string) string {
	if len(items) == 0 {
		return ""
	}
	text := lead + ":"
	for _, item := range items[:min(len(items), maxCandidates)] {
		text += "\n  " + plain(label(item))
	}
	if more := len(items) - maxCandidates; more > 0 {
		text += fmt.Sprintf("\n  and %d more", more)
	}
	return text
}

func keep[T any](items []T, wanted func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(items), func(item T) bool { return !wanted(item) })
}

func fold(text string) string { return cases.Fold().String(norm.NFC.String(plain(text))) }

// isAny reports whether typed is one of the names, whatever its case and spacing.
func isAny(typed string, names ...string) bool {
	typed = fold(typed)
	return slices.ContainsFunc(names, func(name string) bool { return fold(name) == typed })
}

// connectionFlag narrows a command to one connection.
type connectionFlag struct {
	Connection string `short:"c" placeholder:"NAME" help:"Only this connection: its name, id, host or URL."`
}

// spacesOfFlag belongs to the commands that take a project by the name of a space.
type spacesOfFlag struct {
	Connection string `short:"c" placeholder:"NAME" help:"The connection whose space is meant, if several have one of that title."`
}

// connectionArg names the connection that a command is about. It takes the other commands' flag too.
type connectionArg struct {
	Argument string `arg:"" optional:"" name:"connection" help:"The connection's name, id, host or URL."`
	Flag     string `name:"connection" short:"c" hidden:""`
}

func (a connectionArg) typed() string { return strings.TrimSpace(a.Argument + " " + a.Flag) }

// findConnections returns the connection that is named, or all of them if none is.
func findConnections(ctx context.Context, api *client.Client, typed string) ([]app.Connection, error) {
	all, err := api.Connections(ctx)
	if err == nil && len(all) == 0 {
		err = errNoConnection
	}
	if err != nil || strings.TrimSpace(typed) == "" {
		return all, err
	}
	conn, err := pick("connection", typed, all, func(c app.Connection) bool {
		return isAny(typed, c.ID, c.Name, c.WorkspaceID) || isAddressOf(c, typed)
	}, connectionLabel)
	return []app.Connection{conn}, err
}

// findConnection returns the connection that is named, or the only one.
func findConnection(ctx context.Context, api *client.Client, typed string) (app.Connection, error) {
	found, err := findConnections(ctx, api, typed)
	if err != nil {
		return app.Connection{}, err
	}
	if len(found) > 1 {
		return app.Connection{}, errors.New(candidates("say which connection", found, connectionLabel))
	}
	return found[0], nil
}

// isAddressOf leaves the scheme aside. Workspaces can share a host, so a workspace id in the address must fit too.
func isAddressOf(conn app.Connection, typed string) bool {
	host, err := connector.ParseHost(typed)
	_, name, _ := strings.Cut(host.Origin, "://")
	return err == nil && strings.HasSuffix(conn.Host, "://"+name) && (host.WorkspaceID == "" || host.WorkspaceID == conn.WorkspaceID)
}

func connectionLabel(c app.Connection) string {
	return fmt.Sprintf("%s (%s, id %s)", c.Name, c.Host, c.ID)
}

// estate is some connections with their spaces.
type estate struct {
	connections []app.Connection
	spaces      []coverage.Space
}

// loadEstate reads the connection that is named, or all of them if none is.
func loadEstate(ctx context.Context, api *client.Client, connection string) (estate, error) {
	connections, err := findConnections(ctx, api, connection)
	if err != nil {
		return estate{}, err
	}
	e := estate{connections: connections}
	for _, conn := range connections {
		spaces, err := api.Spaces(ctx, conn.ID)
		if err != nil {
			return estate{}, err
		}
		e.spaces = append(e.spaces, spaces...)
	}
	return e, nil
}

func (e estate) connection(id string) app.Connection {
	if i := slices.IndexFunc(e.connections, func(c app.Connection) bool { return c.ID == id }); i >= 0 {
		return e.connections[i]
	}
	return app.Connection{ID: id, Name: id}
}

// label names a space, with its connection if there are several.
func (e estate) label(space coverage.Space) string {
	if len(e.connections) == 1 {
		return space.Name()
	}
	return space.Name() + " in " + e.connection(space.ConnectionID).Name
}

// space returns the one space that has this id, title or URL.
func (e estate) space(typed string) (coverage.Space, error) {
	return pick("space", typed, e.spaces, func(s coverage.Space) bool {
		return isAny(parse.SpaceID(typed), s.ID) || isAny(typed, s.Title)
	}, func(s coverage.Space) string {
		return fmt.Sprintf("%s (in %s, id %s)", s.Name(), e.connection(s.ConnectionID).Name, s.ID)
	})
}

// choose returns the spaces that are named or that match a glob. A glob passes over the spaces that the command does
// not apply to; one that is named outright is returned, for the service to say what is wrong with it.
func (e estate) choose(typed []string, applies func(coverage.Space) bool) ([]coverage.Space, error) {
	var chosen []coverage.Space
	for _, name := range typed {
		space, err := e.space(name)
		found := []coverage.Space{space}
		if errors.Is(err, errUnknown) && strings.ContainsAny(name, "*?[{,") && !strings.Contains(name, "/genie/") {
			found, err = e.matching(name)
			found = keep(found, applies)
		}
		if err != nil {
			return nil, err
		}
		chosen = append(chosen, found...)
	}
	return e.among(chosen), nil
}

func (e estate) matching(globs string) ([]coverage.Space, error) {
	rules, err := policy.ParseRules(globs)
	if err != nil {
		return nil, err
	}
	found := keep(e.spaces, func(s coverage.Space) bool {
		_, matches := rules.Match(s.Title, s.ID)
		return matches
	})
	if len(found) == 0 {
		return nil, fmt.Errorf("%w space that matches %q: genietrail spaces lists them", errUnknown, globs)
	}
	return found, nil
}

func keyOf(s coverage.Space) [2]string { return [2]string{s.ConnectionID, s.ID} }

// among returns the estate's own copy of some spaces, each once and in its order.
func (e estate) among(some []coverage.Space) []coverage.Space {
	wanted := map[[2]string]bool{}
	for _, s := range some {
		wanted[keyOf(s)] = true
	}
	return keep(e.spaces, func(s coverage.Space) bool { return wanted[keyOf(s)] })
}

// project returns the project that has this id or name, or that holds the space of this name.
func (e estate) project(projects []inventory.Project, typed string) (inventory.Project, error) {
	named := func(p inventory.Project) bool { return isAny(typed, p.ID, p.Name) }
	if !slices.ContainsFunc(projects, named) {
		space, err := e.space(typed)
		if err != nil && !errors.Is(err, errUnknown) {
			return inventory.Project{}, err
		}
		named = func(p inventory.Project) bool { return p.ID == optional.OrZero(space.ProjectID) }
	}
	return pick("project", typed, projects, named, func(p inventory.Project) string { return fmt.Sprintf("%s (id %s)", p.Name, p.ID) })
}

// findProjects looks projects up by name. They outlive their connections, so it needs none. Given one, it takes
// the name of a space for that connection's.
func findProjects(ctx context.Context, api *client.Client, connection string, typed ...string) ([]inventory.Project, error) {
	e, err := loadEstate(ctx, api, connection)
	if err != nil && !errors.Is(err, errNoConnection) {
		return nil, err
	}
	all, err := api.Projects(ctx)
	if err != nil {
		return nil, err
	}
	found := make([]inventory.Project, len(typed))
	for i, name := range typed {
		if found[i], err = e.project(all, name); err != nil {
			return nil, err
		}
	}
	return found, nil
}
