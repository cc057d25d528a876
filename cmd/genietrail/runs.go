package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/genietrail/genietrail/internal/client"
	"github.com/genietrail/genietrail/internal/jobs"
	"github.com/genietrail/genietrail/internal/optional"
)

type runsCommand struct {
	List   listRuns   `cmd:"" default:"withargs" help:"List runs (the default)."`
	Wait   waitRuns   `cmd:"" help:"Follow runs until they end."`
	Cancel cancelRuns `cmd:"" help:"End runs. What they have stored stays."`
}

func (runsCommand) Help() string {
	return `Examples:

  genietrail runs
  genietrail runs --kind backfill --state queued,running
  genietrail runs cancel 6f1c2d9e-...`
}

type listRuns struct {
	connectionFlag
	Space string   `placeholder:"SPACE" help:"Only the runs of this space: its title, id or URL."`
	Kind  string   `placeholder:"KIND" choices:"scan,sync,catch_up,backfill,delivery,replay" help:"Such as scan, sync or backfill."`
	State []string `placeholder:"STATE" choices:"queued,running,succeeded,failed,cancelled" help:"queued, running, succeeded, failed or cancelled."`
	limit
	remote
}

func (listRuns) Help() string {
	return `Examples:

  genietrail runs list --state failed
  genietrail runs list --space 'Supply Chain' --json`
}

func (c listRuns) Run(ctx context.Context) error {
	api, err := c.dial()
	if err != nil {
		return err
	}
	e, err := loadEstate(ctx, api, c.Connection)
	if err != nil && (c.Connection != "" || !errors.Is(err, errNoConnection)) {
		return err
	}
	filter := jobs.Filter{Kind: word(c.Kind)}
	for _, state := range c.State {
		filter.States = append(filter.States, word(state))
	}
	if c.Connection != "" {
		filter.ConnectionID = e.connections[0].ID
	}
	if c.Space != "" {
		space, err := e.space(c.Space)
		if err != nil {
			return err
		}
		filter.ConnectionID, filter.SpaceID = space.ConnectionID, space.ID
	}
	runs, err := api.Runs(ctx, filter, c.size())
	if err != nil {
		return err
	}
	return c.show(runs, func(s screen) {
		s.runs(e, runs.Items)
		noteMore(runs)
	})
}

func (s screen) runs(e estate, runs []jobs.Run) {
	if len(runs) == 0 {
		note("No run matches.")
		return
	}
	t := newTable(column{title: "ID"}, column{title: "QUEUED (UTC)"}, column{title: "KIND"}, column{"OF", names}, column{"RESULT", prose})
	for _, run := range runs {
		t.add(runLook(run), run.ID, stamp(&run.CreatedAt), string(run.Kind), e.subject(run), string(run.State)+": "+resultOf(run))
	}
	s.table(t)
}

func runLook(run jobs.Run) style {
	switch {
	case run.State == jobs.Failed:
		return red
	case run.State == jobs.Cancelled || run.Error != nil:
		return yellow
	}
	return normal
}

// subject names the space, the connection or the check that a run works on.
func (e estate) subject(run jobs.Run) string {
	for _, space := range e.spaces {
		if keyOf(space) == [2]string{optional.OrZero(run.ConnectionID), optional.OrZero(run.SpaceID)} {
			return e.label(space)
		}
	}
	if run.ErasureID != "" {
		return "a person"
	}
	if run.Check != "" {
		return run.Check
	}
	if run.ConnectionID == nil {
		return "the service"
	}
	return e.connection(*run.ConnectionID).Name
}

func resultOf(run jobs.Run) string {
	text := count(run.Requests, "request")
	if run.Check != "" {
		text = fmt.Sprintf("%s of %s", number(run.TurnsChecked), count(run.TurnsTotal, "turn"))
	}
	if run.ErasureID != "" {
		return strings.TrimSpace(fmt.Sprintf("%s deleted, comments removed from %s. %s", count(run.TurnsDeleted, "turn"), number(run.TurnsUpdated), optional.OrZero(run.Error)))
	}
	if run.StartedAt != nil && run.FinishedAt != nil {
		text += " in " + run.FinishedAt.Sub(*run.StartedAt).Round(10*time.Millisecond).String()
	}
	if run.ConversationsRead+run.TurnsImported+run.TurnsUpdated > 0 {
		text = fmt.Sprintf("%s imported, %s updated, %s read, %s", count(run.TurnsImported, "turn"), number(run.TurnsUpdated),
			count(run.ConversationsRead, "conversation"), text)
	}
	return strings.TrimSpace(text + ". " + optional.OrZero(run.Error))
}

// runIDs belongs to the commands that act on runs.
type runIDs struct {
	IDs  []string `arg:"" optional:"" name:"id" help:"A run's id."`
	Kind string   `placeholder:"KIND" choices:"scan,sync,catch_up,backfill,delivery,replay" help:"In place of ids: every run of this kind that has not ended."`
	remote
}

// chosen returns the ids that were given, or those of the kind's open runs, oldest first.
func (c runIDs) chosen(ctx context.Context, api *client.Client) (ids []string, err error) {
	kind := word(c.Kind)
	if (len(c.IDs) > 0) == (kind != "") {
		return nil, errors.New("give either the ids of runs or --kind, such as --kind backfill")
	}
	if kind == "" {
		return c.IDs, nil
	}
	open, err := api.Runs(ctx, jobs.Filter{Kind: kind, States: openStates()}, 0)
	for _, run := range slices.Backward(open.Items) {
		ids = append(ids, run.ID)
	}
	if err == nil && len(ids) == 0 {
		note("No %s is under way. To see whether any failed: genietrail runs --kind %s --state failed", kind, kind)
	}
	return ids, err
}

// each calls the API for every run, and returns the runs with the names of what they work on.
func (c runIDs) each(ctx context.Context, api *client.Client, call func(context.Context, string) (jobs.Run, error)) (estate, []jobs.Run, error) {
	ids, err := c.chosen(ctx, api)
	if err != nil {
		return estate{}, nil, err
	}
	e, err := loadEstate(ctx, api, "")
	if err != nil && !errors.Is(err, errNoConnection) {
		return e, nil, err
	}
	runs := make([]jobs.Run, len(ids))
	for i, id := range ids {
		if runs[i], err = call(ctx, fold(id)); err != nil {
			return e, nil, err
		}
	}
	return e, runs, nil
}

type waitRuns struct{ runIDs }

func (waitRuns) Help() string {
	return `Fails unless every run succeeds.

Examples:

  genietrail runs wait 6f1c2d9e-...
  genietrail runs wait --kind backfill`
}

func (c waitRuns) Run(ctx context.Context) error {
	api, err := c.dial()
	if err != nil {
		return err
	}
	e, runs, err := c.each(ctx, api, api.Run)
	if err != nil {
		return err
	}
	return starter{remote: c.remote}.finish(ctx, api, e, runs)
}

type cancelRuns struct{ runIDs }

func (cancelRuns) Help() string {
	return `A run that has already ended stays as it is.

Examples:

  genietrail runs cancel 6f1c2d9e-...
  genietrail runs cancel --kind backfill`
}

func (c cancelRuns) Run(ctx context.Context) error {
	api, err := c.dial()
	if err != nil {
		return err
	}
	e, runs, err := c.each(ctx, api, api.CancelRun)
	if err != nil {
		return err
	}
	return c.show(listOf(runs), func(s screen) { s.outcomes(e, runs) })
}
