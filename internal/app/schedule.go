package app

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/genietrail/genietrail/internal/jobs"
	"github.com/genietrail/genietrail/internal/problem"
	"github.com/genietrail/genietrail/inventory"
	"github.com/genietrail/genietrail/sync"
)

// PreviewSchedule returns the first times at which a schedule would be due if it were saved now.
func (a *App) PreviewSchedule(text string) ([]time.Time, error) {
	schedule, err := jobs.ParseSchedule(text)
	if err != nil {
		return nil, problem.Invalid("schedule", "%v", err)
	}
	return schedule.Upcoming(schedule.Next(a.Now()), upcomingRuns), nil
}

func scheduled(kind jobs.Kind, connectionID string) jobs.Request {
	return jobs.Request{Kind: kind, ConnectionID: connectionID, Scheduled: true}
}

func (a *App) fireSchedules(ctx context.Context) error {
	return a.forEachConnection(ctx, a.inventory.Due, func(tx pgx.Tx, id string) error {
		scanDue, syncDue, err := a.inventory.ClaimDue(ctx, tx, id)
		if err == nil && scanDue {
			_, err = a.runs.Queue(ctx, tx, scheduled(inventory.Scan, id))
		}
		if err == nil && syncDue {
			_, err = a.runs.Queue(ctx, tx, scheduled(sync.Sync, id))
		}
		return err
	})
}

// applyPauses takes back what a paused schedule had already queued, and a catch-up, which nobody asked for and which can
// take hours. The next sync queues it again.
func (a *App) applyPauses(ctx context.Context, tx pgx.Tx, before, conn inventory.Connection) (err error) {
	if conn.ScanPaused {
		err = a.runs.Unschedule(ctx, tx, scheduled(inventory.Scan, conn.ID))
	}
	if err == nil && conn.SyncPaused {
		err = a.runs.Unschedule(ctx, tx, scheduled(sync.Sync, conn.ID))
	}
	if err == nil && conn.SyncPaused && !before.SyncPaused {
		err = a.runs.CancelKind(ctx, tx, conn.ID, sync.CatchUp)
	}
	return err
}
