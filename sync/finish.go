package sync

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/genietrail/genietrail/connector"
	"github.com/genietrail/genietrail/internal/jobs"
	"github.com/genietrail/genietrail/inventory"
	"github.com/genietrail/genietrail/sync/internal/db"
)

// outcome is how a pass leaves its run. The zero outcome lets it go on.
type outcome struct {
	state   jobs.State
	message string
}

// conclude ends a pass: it stores what settle decides, brings the spaces' summaries up to date, and tells of them.
func (p *pass) conclude(ctx context.Context, settle func(pgx.Tx, *db.Queries) (outcome, error)) error {
	err := pgx.BeginFunc(ctx, p.Pool, func(tx pgx.Tx) error {
		q := db.New(tx)
		if err := p.conn.HoldAlone(ctx, tx); err != nil {
			return err
		}
		if err := q.Summarize(ctx, p.spaceKeys()); err != nil {
			return err
		}
		end, err := settle(tx, q)
		if err != nil {
			return err
		}
		if err := p.Progressed(ctx, tx, p.conn.ID); err != nil || end.state == "" {
			return err
		}
		if err := p.step.Finish(ctx, tx, end.state, end.message); err != nil {
			return err
		}
		return q.DropEndedCheckpoints(ctx)
	})
	if err != nil {
		return fmt.Errorf("store the outcome of a %s: %w", p.step.Kind, err)
	}
	return nil
}

// suspend ends a pass that ran out of time. A long first sync leaves its older conversations to a catch-up, so that it
// does not hold up the syncs after it.
func (p *pass) suspend(ctx context.Context) error {
	return p.conclude(ctx, func(tx pgx.Tx, q *db.Queries) (outcome, error) {
		if p.step.Kind != Sync || p.step.Full {
			return outcome{}, nil
		}
		dropped, err := q.DropOldFirstReads(ctx, p.step.ID, p.Now().Add(-recent))
		if err != nil {
			return outcome{}, err
		}
		return outcome{}, p.step.Record(ctx, tx, jobs.Progress{ConversationsTotal: -dropped})
	})
}

// abort ends a pass because the whole workspace fails. The next sync makes up for the run.
func (p *pass) abort(ctx context.Context, failure error) error {
	cause := connector.CauseOf(failure)
	return p.conclude(ctx, func(tx pgx.Tx, q *db.Queries) (outcome, error) {
		if err := inventory.RecordStatus(ctx, tx, p.conn.ID, failure); err != nil {
			return outcome{}, err
		}
		end := outcome{jobs.Failed, failure.Error()}
		if p.step.Kind != Sync || cause == connector.CauseCredential || cause == connector.CauseScope {
			return end, nil
		}
		return end, q.SetListError(ctx, &end.message, p.Now(), p.spaceKeys())
	})
}

// finish ends a run that has nothing left to read, unless it is a backfill with reads to try again after the wait.
func (p *pass) finish(ctx context.Context) (wait time.Duration, err error) {
	run, err := p.Runs.Get(ctx, p.step.ID)
	if err != nil {
		return 0, err
	}
	err = p.conclude(ctx, func(tx pgx.Tx, q *db.Queries) (_ outcome, err error) {
		if wait, err = p.postponeReads(ctx, tx, &run); err != nil || wait > 0 {
			return outcome{}, err
		}
		listings, err := q.ListListings(ctx, p.step.ID, p.spaceKeys())
		if err != nil {
			return outcome{}, err
		}
		end := outcome{state: jobs.Succeeded}
		if end.message, err = p.shortfall(ctx, q, run, listings); err != nil {
			return outcome{}, err
		}
		whole, failed := spacesIn(listings, listingWhole), spacesIn(listings, listingFailed, listingPartial)
		if len(whole) == 0 && (len(failed) > 0 || p.step.SpaceID != nil) || p.step.Kind == Backfill && run.ConversationsFailed > 0 {
			end.state = jobs.Failed
		}
		switch {
		case p.step.Kind == Sync:
			err = p.finishSync(ctx, tx, listings, end)
		case p.step.Kind == Backfill && end.state == jobs.Succeeded:
			err = q.ExtendReach(ctx, db.ExtendReachParams{RunID: p.step.ID, SpaceKey: whole[0], Reach: p.step.From, Until: p.step.To})
		}
		return end, err
	})
	return wait, err
}

func (p *pass) finishSync(ctx context.Context, tx pgx.Tx, listings []db.RunListing, end outcome) error {
	q, whole := db.New(tx), spacesIn(listings, listingWhole)
	if err := q.SetSpacesSynced(ctx, p.Now(), whole); err != nil {
		return err
	}
	var err error
	switch {
	case end.state == jobs.Succeeded && len(listings) > 0:
		err = errors.Join(inventory.RecordStatus(ctx, tx, p.conn.ID, nil), inventory.RecordSync(ctx, tx, p.conn.ID, p.Now()))
	case end.state == jobs.Failed && p.step.SpaceID == nil:
		err = inventory.RecordStatus(ctx, tx, p.conn.ID, errors.New(end.message))
	}
	if err != nil {
		return err
	}
	progress, err := q.ListProgress(ctx, spacesIn(listings, listingWhole, listingPartial))
	if err == nil && slices.ContainsFunc(progress, func(s db.SpaceProgress) bool { return s.UnreadConversations > 0 }) {
		_, err = p.Runs.Queue(ctx, tx, jobs.Request{Kind: CatchUp, ConnectionID: p.conn.ID})
	}
	return err
}

// shortfall says in words what the run could not read, if anything. A sync of the whole connection does not count the
// spaces that lack CAN MANAGE: their coverage says so, and they would hide a new failure.
func (p *pass) shortfall(ctx context.Context, q *db.Queries, run jobs.Run, listings []db.RunListing) (string, error) {
	var sentences []string
	unlisted := slices.DeleteFunc(slices.Clone(listings), func(l db.RunListing) bool {
		return l.State == listingWhole || l.State == listingRefused && p.step.SpaceID == nil
	})
	if len(unlisted) > 0 {
		which := fmt.Sprintf("Space %s", p.spaces[unlisted[0].SpaceKey].ID)
		if len(unlisted) > 1 {
			which += fmt.Sprintf(" and %d more", len(unlisted)-1)
		}
		sentences = append(sentences, fmt.Sprintf("%s could not be listed: %s.", which, strings.TrimSuffix(unlisted[0].Error, ".")))
	}
	if run.ConversationsFailed > 0 {
		example, err := q.LastFailure(ctx, p.spaceKeys())
		if err != nil {
			return "", err
		}
		next := "The next sync tries again."
		if p.step.Kind == Backfill {
			next = "The rest is stored; run the backfill again."
		}
		sentences = append(sentences, fmt.Sprintf("%d of the conversations could not be read (%s).", run.ConversationsFailed, example), next)
	}
	return strings.Join(sentences, " "), nil
}
