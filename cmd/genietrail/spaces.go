package main

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/genietrail/genietrail/coverage"
	"github.com/genietrail/genietrail/internal/client"
	"github.com/genietrail/genietrail/inventory"
	"github.com/genietrail/genietrail/policy"
)

type spacesCommand struct {
	List       listSpaces       `cmd:"" default:"withargs" help:"List spaces (the default)."`
	Register   registerSpaces   `cmd:"" help:"Import the conversations of spaces from now on."`
	Unregister unregisterSpaces `cmd:"" help:"Stop reading spaces, until a person registers them again. Their traces stay."`
}

func (spacesCommand) Help() string {
	return `Name a space by its title, its id or its URL in Databricks, or several by a glob in quotes. Case does not matter.

Examples:

  genietrail spaces
  genietrail spaces --registration awaiting_approval
  genietrail spaces register 'Sales*' 'Customer Support'
  genietrail spaces unregister '*-scratch'`
}

// spaceFlags narrow the spaces that a command lists or acts on.
type spaceFlags struct {
	connectionFlag
	Registration string `placeholder:"WORD" choices:"registered,awaiting_approval,discovered,opted_out,ignored" help:"Only the spaces that are registered, awaiting_approval, discovered, opted_out or ignored."`
	State        string `placeholder:"WORD" help:"Only the spaces in this coverage state, such as missing_can_manage, or gaps for those with any gap."`
	remote
}

// find returns the spaces that are named, or all if none is, and that the flags let through.
func (f spaceFlags) find(ctx context.Context, api *client.Client, typed []string, applies func(coverage.Space) bool) (estate, []coverage.Space, error) {
	registration := policy.Registration(word(f.Registration))
	state, badState := coverage.ParseFilter(f.State)
	if err := errors.Join(
		oneOf("--registration", registration, policy.Registered, policy.AwaitingApproval, policy.Discovered, policy.OptedOut, policy.Ignored),
		badState,
	); err != nil {
		return estate{}, nil, err
	}
	e, err := loadEstate(ctx, api, f.Connection)
	spaces := e.spaces
	if err == nil && len(typed) > 0 {
		spaces, err = e.choose(typed, applies)
	}
	return e, keep(spaces, func(s coverage.Space) bool {
		return (registration == "" || s.Registration == registration) && s.Coverage.State.Matches(state)
	}), err
}

// oneOf refuses a value that is neither empty nor among the choices.
func oneOf[W ~string](flag string, value W, choices ...W) error {
	if value == "" || slices.Contains(choices, value) {
		return nil
	}
	return fmt.Errorf("%s: %.40q is not one of %v", flag, value, choices)
}

type listSpaces struct {
	Spaces []string `arg:"" optional:"" name:"space" sep:"none" help:"A title, id, URL or glob. Default: all."`
	spaceFlags
}

func (listSpaces) Help() string {
	return `Examples:

  genietrail spaces list 'finance-*'
  genietrail spaces list -c prod --state missing_can_manage --json`
}

func (c listSpaces) Run(ctx context.Context) error {
	api, err := c.dial()
	if err != nil {
		return err
	}
	e, spaces, err := c.find(ctx, api, c.Spaces, func(coverage.Space) bool { return true })
	if err != nil && !errors.Is(err, errNoConnection) {
		return err
	}
	return c.show(listOf(spaces), func(s screen) {
		if len(spaces) == 0 {
			note("There is no space to list: genietrail coverage shows the whole estate.")
			return
		}
		s.spaces(e, spaces)
	})
}

func (s screen) spaces(e estate, spaces []coverage.Space) {
	first := 0
	if len(e.connections) == 1 {
		first = 1
	}
	t := newTable([]column{{"CONNECTION", names}, {"SPACE", names}, {title: "REGISTRATION"}, {title: "COVERAGE"}, {"TURNS", numbers}, {"ID", extra}}[first:]...)
	for _, space := range spaces {
		cells := []string{e.connection(space.ConnectionID).Name, space.Name(), string(space.Registration), stateOf(space), number(space.Turns), space.ID}
		t.add(stateLook(space.Coverage.State), cells[first:]...)
	}
	s.table(t)
}

// decision belongs to the commands that register and unregister.
type decision struct {
	Spaces []string `arg:"" name:"space" sep:"none" help:"A title, id, URL or glob."`
	DryRun bool     `help:"List the spaces that it would act on, and change nothing."`
	spaceFlags
}

// apply acts on the chosen spaces of each connection, and prints them as they then stand.
func (d decision) apply(ctx context.Context, api *client.Client, done string, applies func(coverage.Space) bool, act, settle func(connectionID string, spaceIDs []string) error) error {
	e, chosen, err := d.find(ctx, api, d.Spaces, applies)
	if err != nil {
		return err
	}
	summary := fmt.Sprintf("%s would be %s.", count(len(chosen), "space"), done)
	if !d.DryRun {
		for _, step := range []func(string, []string) error{act, settle} {
			if err := e.perConnection(chosen, step); err != nil {
				return err
			}
		}
		if e, err = loadEstate(ctx, api, d.Connection); err != nil {
			return err
		}
		chosen, summary = e.among(chosen), fmt.Sprintf("%s %s.", count(len(chosen), "space"), done)
	}
	return d.show(listOf(chosen), func(s screen) {
		if len(chosen) == 0 {
			s.say(normal, "Nothing to do: the spaces that match are %s already, or are ignored or no longer visible.", done)
			return
		}
		s.spaces(e, chosen)
		s.blank()
		s.say(normal, "%s", summary)
		s.remedies(keep(chosen, func(space coverage.Space) bool { return space.Coverage.State.Gap() }), e.label)
	})
}

func (e estate) perConnection(spaces []coverage.Space, do func(connectionID string, spaceIDs []string) error) error {
	ids := map[string][]string{}
	for _, space := range spaces {
		ids[space.ConnectionID] = append(ids[space.ConnectionID], space.ID)
	}
	for _, conn := range e.connections {
		if len(ids[conn.ID]) == 0 || do == nil {
			continue
		}
		if err := do(conn.ID, ids[conn.ID]); err != nil {
			return fmt.Errorf("%s: %w", conn.Name, err)
		}
	}
	return nil
}

type registerSpaces struct {
	decision
	Project  string `placeholder:"PROJECT" help:"Send the traces to this existing project: its name, its id, or a space of it. Default: each space's own."`
	Pipeline string `placeholder:"ID" help:"Send them to this pipeline. Default: the project's pipeline named default."`
	waitFlag
}

func (registerSpaces) Help() string {
	return `A glob passes over the spaces that an ignore rule matches. The command waits for the first sync.

Examples:

  genietrail spaces register 'Supply Chain'
  genietrail spaces register '*' --registration awaiting_approval --dry-run
  genietrail spaces register 'supply-*' --project 'Supply Chain'`
}

func (c registerSpaces) Run(ctx context.Context) error {
	api, err := c.dial()
	if err != nil {
		return err
	}
	target := inventory.Target{PipelineID: c.Pipeline}
	if c.Project != "" {
		projects, err := findProjects(ctx, api, "", c.Project)
		if err != nil {
			return err
		}
		target.ProjectID = projects[0].ID
	}
	applies := func(s coverage.Space) bool {
		return s.Visible && s.Registration != policy.Ignored && (!s.Registered() || target != inventory.Target{})
	}
	return c.apply(ctx, api, "registered", applies,
		func(connectionID string, ids []string) error { return api.Register(ctx, connectionID, ids, target) },
		func(connectionID string, _ []string) error { return c.awaitSyncs(ctx, api, connectionID) })
}

type unregisterSpaces struct{ decision }

func (unregisterSpaces) Help() string {
	return `No policy registers the spaces again. For a space that awaits approval, this declines it.

Examples:

  genietrail spaces unregister 'HR cases'
  genietrail spaces unregister '*-scratch' --dry-run`
}

func (c unregisterSpaces) Run(ctx context.Context) error {
	api, err := c.dial()
	if err != nil {
		return err
	}
	applies := func(s coverage.Space) bool {
		return s.Registration != policy.Ignored && s.Registration != policy.OptedOut
	}
	return c.apply(ctx, api, "unregistered", applies,
		func(connectionID string, ids []string) error { return api.Unregister(ctx, connectionID, ids) }, nil)
}
