package app

import (
	"context"

	"github.com/jackc/pgx/v5"

	"github.com/genietrail/genietrail/internal/access"
	"github.com/genietrail/genietrail/internal/jobs"
	"github.com/genietrail/genietrail/internal/page"
	"github.com/genietrail/genietrail/internal/privacy"
	"github.com/genietrail/genietrail/internal/problem"
	"github.com/genietrail/genietrail/internal/trace"
	"github.com/genietrail/genietrail/inventory"
)

// Scan lists a connection's spaces now, even while scanning is paused.
func (a *App) Scan(ctx context.Context, caller access.Caller, connectionID string) (jobs.Run, error) {
	return a.start(ctx, caller, connectionID, func(tx pgx.Tx) (jobs.Run, error) {
		return a.inventory.QueueScan(ctx, tx, connectionID)
	})
}

// Sync reads one space now, or the whole connection when spaceID is empty, even while syncing is paused.
func (a *App) Sync(ctx context.Context, caller access.Caller, connectionID, spaceID string, full bool) (jobs.Run, error) {
	return a.start(ctx, caller, connectionID, func(tx pgx.Tx) (jobs.Run, error) {
		return a.sync.QueueSync(ctx, tx, connectionID, spaceID, full)
	})
}

// Backfill adds a space's turns that were asked in a window. Both ends are as the user typed them, and may be empty.
func (a *App) Backfill(ctx context.Context, caller access.Caller, connectionID, spaceID, from, to string) (jobs.Run, error) {
	return a.start(ctx, caller, connectionID, func(tx pgx.Tx) (jobs.Run, error) {
		start, end, err := trace.Window(from, to, a.Now())
		if err != nil {
			return jobs.Run{}, err
		}
		return a.sync.QueueBackfill(ctx, tx, connectionID, spaceID, start, end)
	})
}

func (a *App) start(ctx context.Context, caller access.Caller, connectionID string, queue func(pgx.Tx) (jobs.Run, error)) (run jobs.Run, err error) {
	err = a.change(ctx, caller, access.Deed{Action: "run.start"}, func(tx pgx.Tx, deed *access.Deed) (err error) {
		if _, err := inventory.Lock(ctx, tx, connectionID); err != nil {
			return err
		}
		run, err = queue(tx)
		deed.Target, deed.Detail = run.ID, string(run.Kind)
		return err
	})
	return run, err
}

// Runs lists runs, newest first. A run may name any space, so runs are for admins.
func (a *App) Runs(ctx context.Context, caller access.Caller, filter jobs.Filter, req page.Request) (page.List[jobs.Run], error) {
	if err := caller.RequireAdmin(); err != nil {
		return page.List[jobs.Run]{}, err
	}
	return a.runs.List(ctx, filter, req)
}

// RunByID returns one run.
func (a *App) RunByID(ctx context.Context, caller access.Caller, id string) (jobs.Run, error) {
	if err := caller.RequireAdmin(); err != nil {
		return jobs.Run{}, err
	}
	return a.runs.Get(ctx, id)
}

// CancelRun ends a run unless it has ended, and returns it. What it has stored stays.
func (a *App) CancelRun(ctx context.Context, caller access.Caller, id string) (jobs.Run, error) {
	if run, err := a.RunByID(ctx, caller, id); err != nil || run.State.Ended() {
		return run, err
	} else if run.Kind == privacy.Erasure {
		return jobs.Run{}, problem.Conflict("an erasure cannot be cancelled: it would leave part of the person's data behind")
	}
	err := a.change(ctx, caller, access.Deed{Action: "run.cancel", Target: id}, func(tx pgx.Tx, _ *access.Deed) error {
		return a.runs.Cancel(ctx, tx, id)
	})
	if err != nil {
		return jobs.Run{}, err
	}
	return a.runs.Get(ctx, id)
}
