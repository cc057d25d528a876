package sync

import (
	"context"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/genietrail/genietrail/internal/jobs"
	"github.com/genietrail/genietrail/internal/optional"
	"github.com/genietrail/genietrail/sync/internal/db"
)

// plan queues, once per run, the known conversations that the run reads besides those that its listings queued.
func (p *pass) plan(ctx context.Context) error {
	return p.inTx(ctx, func(tx pgx.Tx, q *db.Queries) (jobs.Progress, error) {
		planned, err := q.IsPlanned(ctx, p.step.ID)
		if err != nil || planned {
			return jobs.Progress{}, err
		}
		queued, err := p.queueKnown(ctx, tx)
		if err != nil {
			return jobs.Progress{}, fmt.Errorf("choose the conversations to read: %w", err)
		}
		return jobs.Progress{ConversationsTotal: queued}, q.SetPlanned(ctx, p.step.ID)
	})
}

func (p *pass) queueKnown(ctx context.Context, tx pgx.Tx) (queued int64, err error) {
	q := db.New(tx)
	if p.step.Kind == CatchUp {
		return q.QueueAll(ctx, p.step.ID, p.spaceKeys(), true)
	}
	if p.step.Kind == Backfill {
		return q.QueueUnlistedForBackfill(ctx, p.step.ID, p.step.To)
	}
	listings, err := q.ListListings(ctx, p.step.ID, p.spaceKeys())
	if err != nil {
		return 0, err
	}
	answering := spacesIn(listings, listingWhole, listingPartial)
	if p.step.Full {
		return q.QueueAll(ctx, p.step.ID, answering, false)
	}
	due, err := p.due(ctx, tx, answering)
	if err != nil {
		return 0, err
	}
	return q.QueueReads(ctx, p.step.ID, due)
}

// due streams the conversations through the selection, since a space may hold 200,000.
func (p *pass) due(ctx context.Context, tx pgx.Tx, spaceKeys []int64) ([]int64, error) {
	choice := selection{
		now: p.Now(), overlap: p.conn.Overlap, revisitMax: p.conn.RevisitMax, untilNext: p.untilNextSync(),
		budget: p.conn.RevisitBudget, ceiling: p.conn.MaxRequestsPerSecond,
	}
	rows, _ := tx.Query(ctx, `
		SELECT c.key, c.active_at, c.tried_at, c.retry_at, p.complete_from, c.unfinished,
		       coalesce(c.listed_at < p.walked_at AND coalesce(c.tried_at < p.walked_at, true), false),
		       coalesce(c.hinted_at >= coalesce(c.tried_at, c.hinted_at), false)
		FROM conversations c JOIN space_progress p USING (space_key)
		WHERE c.space_key = ANY ($1::bigint[]) AND NOT c.deleted AND c.tried_by_run <> $2`, spaceKeys, p.step.ID)
	var c standing
	var triedAt, retryAt *time.Time
	_, err := pgx.ForEachRow(rows, []any{&c.key, &c.activeAt, &triedAt, &retryAt, &c.completeFrom, &c.unfinished, &c.unlisted, &c.hinted}, func() error {
		c.triedAt, c.retryAt = optional.OrZero(triedAt), optional.OrZero(retryAt)
		choice.consider(c)
		return nil
	})
	return choice.due(), err
}

// spacesIn returns the spaces whose listing is in one of the states.
func spacesIn(listings []db.RunListing, states ...string) []int64 {
	keys := []int64{}
	for _, l := range listings {
		for _, state := range states {
			if l.State == state {
				keys = append(keys, l.SpaceKey)
			}
		}
	}
	return keys
}
