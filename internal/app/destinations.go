package app

import (
	"context"
	"fmt"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/genietrail/genietrail/internal/access"
	"github.com/genietrail/genietrail/internal/export"
	"github.com/genietrail/genietrail/internal/jobs"
	"github.com/genietrail/genietrail/internal/page"
	"github.com/genietrail/genietrail/internal/trace"
)

func (a *App) wireExports(cfg Config) {
	if cfg.Getenv == nil {
		cfg.Getenv = func(string) string { return "" }
	}
	a.exports = export.New(export.Config{Pool: a.pool, Now: a.Now, Key: cfg.Key, Runs: a.runs, Traces: a.traces, Getenv: cfg.Getenv})
	a.runs.Handle(export.Delivery, jobs.Worker{Step: a.exports.DeliverStep})
	a.runs.Handle(export.Replay, jobs.Worker{Step: a.exports.ReplayStep, Background: true})
}

// CreateDestination adds a destination, which gets the traces stored from now on.
func (a *App) CreateDestination(ctx context.Context, caller access.Caller, in export.Input) (export.Destination, error) {
	return a.changeDestination(ctx, caller, "destination.create", func(tx pgx.Tx) (export.Destination, error) { return a.exports.Create(ctx, tx, in) })
}

// UpdateDestination changes the fields that in sets.
func (a *App) UpdateDestination(ctx context.Context, caller access.Caller, id string, in export.Input) (export.Destination, error) {
	return a.changeDestination(ctx, caller, "destination.update", func(tx pgx.Tx) (export.Destination, error) { return a.exports.Update(ctx, tx, id, in) })
}

// RetryRejected has traces that a destination rejected sent again: the given ones, or all.
func (a *App) RetryRejected(ctx context.Context, caller access.Caller, id string, traceIDs []uuid.UUID) (export.Destination, error) {
	return a.changeDestination(ctx, caller, "destination.retry", func(tx pgx.Tx) (export.Destination, error) {
		return a.exports.RetryRejected(ctx, tx, id, traceIDs)
	})
}

func (a *App) changeDestination(ctx context.Context, caller access.Caller, action string, do func(pgx.Tx) (export.Destination, error)) (d export.Destination, err error) {
	err = a.change(ctx, caller, access.Deed{Action: action}, func(tx pgx.Tx, deed *access.Deed) (err error) {
		d, err = do(tx)
		deed.Target, deed.Detail = d.ID, fmt.Sprintf("%s, %s, rows included: %v", d.Name, d.Kind, d.IncludeRows)
		return err
	})
	return d, err
}

// DeleteDestination removes a destination with its backlog.
func (a *App) DeleteDestination(ctx context.Context, caller access.Caller, id string) error {
	return a.change(ctx, caller, access.Deed{Action: "destination.delete", Target: id}, func(tx pgx.Tx, _ *access.Deed) error {
		return a.exports.Delete(ctx, tx, id)
	})
}

// Replay queues a window's stored traces for a destination. With again, those that it has had are sent too.
func (a *App) Replay(ctx context.Context, caller access.Caller, id, from, to string, again bool) (run jobs.Run, err error) {
	err = a.change(ctx, caller, access.Deed{Action: "destination.replay", Target: id}, func(tx pgx.Tx, _ *access.Deed) error {
		start, end, err := trace.Window(from, to, a.Now())
		if err == nil {
			run, err = a.exports.QueueReplay(ctx, tx, jobs.Params{DestinationID: id, From: start, To: end, Full: again})
		}
		return err
	})
	return run, err
}

// Destinations lists the destinations.
func (a *App) Destinations(ctx context.Context, caller access.Caller) ([]export.Destination, error) {
	if err := caller.RequireAdmin(); err != nil {
		return nil, err
	}
	return a.exports.List(ctx)
}

// Destination returns one destination.
func (a *App) Destination(ctx context.Context, caller access.Caller, id string) (export.Destination, error) {
	if err := caller.RequireAdmin(); err != nil {
		return export.Destination{}, err
	}
	return a.exports.Get(ctx, id)
}

// TestDestination tries a destination with nothing from any conversation.
func (a *App) TestDestination(ctx context.Context, caller access.Caller, id string) (export.TestResult, error) {
	if err := caller.RequireAdmin(); err != nil {
		return export.TestResult{}, err
	}
	return a.exports.Test(ctx, id)
}

// RejectedTraces lists the traces that were set aside for a destination.
func (a *App) RejectedTraces(ctx context.Context, caller access.Caller, id string, req page.Request) (page.List[export.Rejected], error) {
	if err := caller.RequireAdmin(); err != nil {
		return page.List[export.Rejected]{}, err
	}
	return a.exports.ListRejected(ctx, id, req)
}
