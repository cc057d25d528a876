package sync

import (
	"context"
	"fmt"
	"math"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/genietrail/genietrail/connector"
	"github.com/genietrail/genietrail/internal/jobs"
	"github.com/genietrail/genietrail/inventory"
	"github.com/genietrail/genietrail/sync/internal/db"
)

// A refused credential needs a person, who should hear of it soon. These few tries only rule out a stray refusal.
const refusalPatience = 3

// postpone lets a backfill wait out a failure that interrupted it, since no later run would make up for it.
func (p *pass) postpone(ctx context.Context, failure error) (wait time.Duration, err error) {
	err = p.conclude(ctx, func(tx pgx.Tx, _ *db.Queries) (_ outcome, err error) {
		if inventory.ConnectionWide(failure) {
			if err := inventory.RecordStatus(ctx, tx, p.conn.ID, failure); err != nil {
				return outcome{}, err
			}
		}
		if wait, err = p.step.Postpone(ctx, tx, failure.Error(), patienceWith(failure)); err != nil || wait > 0 {
			return outcome{}, err
		}
		return outcome{jobs.Failed, failure.Error()}, nil
	})
	return wait, err
}

func patienceWith(failure error) int {
	switch {
	case connector.CauseOf(failure) == connector.CauseUnreachable:
		return math.MaxInt
	case inventory.Passing(failure):
		return jobs.Patience
	}
	return refusalPatience
}

// postponeReads queues the reads that a backfill set aside, and returns the wait before them. If the run's patience is at
// an end, it counts them as failed instead.
func (p *pass) postponeReads(ctx context.Context, tx pgx.Tx, run *jobs.Run) (time.Duration, error) {
	left, err := db.New(tx).TakeUpReads(ctx, run.ID)
	if err != nil || left == 0 {
		return 0, err
	}
	example, err := db.New(tx).LastFailure(ctx, p.spaceKeys())
	if err != nil {
		return 0, err
	}
	reason := fmt.Sprintf("%d of the conversations could not be read (%s).", left, example)
	if wait, err := p.step.Postpone(ctx, tx, reason, jobs.Patience); err != nil || wait > 0 {
		return wait, err
	}
	run.ConversationsFailed += left
	return 0, p.step.Record(ctx, tx, jobs.Progress{ConversationsFailed: left})
}
