package sync

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"
	"golang.org/x/sync/errgroup"

	"github.com/genietrail/genietrail/connector"
	"github.com/genietrail/genietrail/internal/jobs"
	"github.com/genietrail/genietrail/internal/optional"
	"github.com/genietrail/genietrail/inventory"
	"github.com/genietrail/genietrail/sync/internal/db"
)

// The states of a listing.
const (
	listingPending = "pending"
	listingWhole   = "whole"
	listingPartial = "partial" // Databricks answered, but some conversations may be missing
	listingFailed  = "failed"
	listingRefused = "refused"
)

const maxEmptyPages = 1000

// listing is a run's way through one space's list of conversations.
type listing struct {
	db.RunListing
	space space

	tokens     map[string]bool
	previous   []connector.Conversation // the last page that had any
	emptyPages int
	restarted  bool
}

func (p *pass) listSpaces(ctx context.Context) error {
	rows, err := db.New(p.Pool).ListListings(ctx, p.step.ID, p.spaceKeys())
	if err != nil {
		return fmt.Errorf("read the run's listings: %w", err)
	}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(p.conn.Concurrency())
	for _, row := range rows {
		if row.State == listingPending {
			group.Go(func() error {
				return p.list(ctx, &listing{RunListing: row, space: p.spaces[row.SpaceKey], tokens: map[string]bool{}})
			})
		}
	}
	return group.Wait()
}

func (p *pass) list(ctx context.Context, l *listing) error {
	for l.State == listingPending && !p.isOvertime() {
		if l.StartedAt == nil {
			l.StartedAt, l.Walk = new(p.Now().Truncate(time.Microsecond)), p.walkDue(l.space.progress)
		}
		page, err := p.client.Conversations(ctx, l.space.ID, l.PageToken)
		switch {
		case p.interrupts(err):
			return err
		case inventory.Refused(err):
			return p.storeRefusal(ctx, l)
		case connector.CauseOf(err) == connector.CauseRejected && l.PageToken != "" && !l.restarted:
			l.restart() // the token may have expired
			continue
		case err != nil:
			l.fail(err)
		default:
			l.advance(page, p.floor(l))
		}
		if err := p.storePage(ctx, l, page.Conversations); err != nil {
			return err
		}
		p.queue.wake()
	}
	return nil
}

// interrupts reports whether a failure to list ends the pass and leaves the listing where it stands. No later run would
// make up for a backfill's listing, so that one waits out a passing failure.
func (p *pass) interrupts(err error) bool {
	return inventory.Fatal(err) || p.step.Kind == Backfill && inventory.Passing(err)
}

// walkDue reports whether a listing must go to the end of the list, to find what was deleted or turned up late.
func (p *pass) walkDue(progress db.SpaceProgress) bool {
	return p.step.Kind == Sync && (p.step.Full || progress.WalkDue || progress.CursorAt == nil || progress.WalkedAt == nil ||
		p.Now().Add(p.untilNextSync()).Sub(*progress.WalkedAt) > p.conn.RevisitMax)
}

// floor is the creation time below which a listing may stop, or zero if it goes to the end.
func (p *pass) floor(l *listing) time.Time {
	if cursor := l.space.progress.CursorAt; cursor != nil && p.step.Kind == Sync {
		return cursor.Add(-p.conn.Overlap)
	}
	return time.Time{}
}

func (l *listing) restart() {
	l.RunListing = db.RunListing{RunID: l.RunID, SpaceKey: l.SpaceKey, State: listingPending}
	l.tokens, l.previous, l.restarted = map[string]bool{}, nil, true
}

func (l *listing) fail(err error) {
	l.State, l.Error = listingFailed, err.Error()
	if l.PageToken != "" || connector.CauseOf(err) == connector.CauseMalformed {
		l.State = listingPartial
	}
}

// advance takes in a page, and decides whether the listing goes on.
func (l *listing) advance(page connector.ConversationPage, floor time.Time) {
	oldest := l.observe(page.Conversations)
	if l.PageToken == "" && (page.NextToken == "" || l.Unordered) {
		l.Walk = true // it will see the whole list anyway
	}
	if page.Unreadable > 0 {
		l.Error = "Databricks listed a conversation without a readable id"
	}
	belowFloor := !oldest.IsZero() && oldest.Before(floor) && !l.Walk && !l.Unordered
	switch {
	case page.NextToken == "" || belowFloor:
		l.State = listingWhole
		if l.Error != "" {
			l.State = listingPartial
		}
	case l.tokens[page.NextToken] || l.emptyPages > maxEmptyPages:
		l.fail(errors.New("the pages of the list of conversations go round in a circle"))
	default:
		l.tokens[page.NextToken], l.PageToken = true, page.NextToken
	}
}

// observe notes the newest creation time and any break in the order, and returns the page's oldest time. It takes two
// dated entries to show an order, so until then it returns zero.
func (l *listing) observe(page []connector.Conversation) (oldest time.Time) {
	if l.emptyPages++; len(page) > 0 {
		l.emptyPages = 0
	}
	dated := slices.DeleteFunc(slices.Clone(page), func(c connector.Conversation) bool {
		return c.CreatedAt.IsZero() || slices.Contains(l.previous, c) // pages may overlap
	})
	if len(dated) == 0 {
		return time.Time{}
	}
	run := append(slices.Clone(l.previous[max(len(l.previous)-1, 0):]), dated...)
	for i, c := range run {
		l.Unordered = l.Unordered || i > 0 && c.CreatedAt.After(run[i-1].CreatedAt)
		if l.NewestAt == nil || c.CreatedAt.After(*l.NewestAt) {
			l.NewestAt = new(c.CreatedAt)
		}
	}
	l.previous = append(l.previous[max(len(l.previous)-100, 0):], dated...)
	if len(run) < 2 {
		return time.Time{}
	}
	return run[len(run)-1].CreatedAt
}

func (p *pass) storePage(ctx context.Context, l *listing, page []connector.Conversation) error {
	return p.inTx(ctx, func(tx pgx.Tx, q *db.Queries) (jobs.Progress, error) {
		queued, err := p.storeConversations(ctx, q, l, page)
		if err == nil && p.step.Kind == Sync {
			err = p.storeOutcome(ctx, tx, l)
		}
		if err == nil {
			err = l.save(ctx, q)
		}
		return jobs.Progress{ConversationsTotal: queued}, err
	})
}

// storeConversations keeps a page's conversations, and queues those that the run will read for certain.
func (p *pass) storeConversations(ctx context.Context, q *db.Queries, l *listing, page []connector.Conversation) (queued int64, err error) {
	if len(page) == 0 {
		return 0, nil
	}
	add := db.AddConversationsParams{SpaceKey: l.SpaceKey, ListedAt: *l.StartedAt}
	for _, c := range page {
		add.Ids, add.Modes, add.Created = append(add.Ids, c.ID), append(add.Modes, string(c.Mode)), append(add.Created, c.CreatedAt)
	}
	if err := q.AddConversations(ctx, add); err != nil {
		return 0, err
	}
	// Only a walk or a backfill needs to mark everything that it sees. Other listings mend just what the last walk missed.
	mark := db.MarkListedParams{SpaceKey: l.SpaceKey, Ids: add.Ids, ListedAt: *l.StartedAt, OlderThan: *l.StartedAt}
	if !l.Walk && p.step.Kind != Backfill {
		mark.OlderThan = optional.OrZero(l.space.progress.WalkedAt)
	}
	if err := q.MarkListed(ctx, mark); err != nil {
		return 0, err
	}
	if p.step.Kind == Backfill {
		return q.QueueListedForBackfill(ctx, db.QueueListedForBackfillParams{RunID: p.step.ID, SpaceKey: l.SpaceKey, Ids: add.Ids, Until: p.step.To})
	}
	since := later(l.space.progress.CompleteFrom, p.floor(l))
	return q.QueueListedForSync(ctx, db.QueueListedForSyncParams{RunID: p.step.ID, SpaceKey: l.SpaceKey, Ids: add.Ids, Since: since})
}

// storeOutcome moves the space's cursor if the listing is whole, and records its failure if it has failed.
func (p *pass) storeOutcome(ctx context.Context, tx pgx.Tx, l *listing) error {
	q, keys := db.New(tx), []int64{l.SpaceKey}
	if l.State == listingFailed || l.State == listingPartial {
		return q.SetListError(ctx, &l.Error, p.Now(), keys)
	}
	if l.State == listingWhole {
		if err := p.storeWhole(ctx, tx, l); err != nil {
			return err
		}
	}
	return q.NoteProgress(ctx, p.Now(), []int64{}, keys)
}

func (p *pass) storeWhole(ctx context.Context, tx pgx.Tx, l *listing) error {
	if l.space.CanManage == nil || !*l.space.CanManage {
		if err := inventory.RecordCanManage(ctx, tx, p.conn.ID, []string{l.space.ID}, true); err != nil {
			return err
		}
		if err := db.New(tx).RetryRefused(ctx, p.Now(), []int64{l.SpaceKey}); err != nil {
			return err
		}
	}
	cursor := l.NewestAt
	if cursor != nil && cursor.After(*l.StartedAt) {
		cursor = l.StartedAt
	}
	return db.New(tx).SetListed(ctx, db.SetListedParams{
		SpaceKey: l.SpaceKey, CursorAt: cursor, StartedAt: *l.StartedAt, Walked: l.Walk, Unordered: l.Unordered,
	})
}

// storeRefusal finds out whether CAN MANAGE is missing or the space has gone: the refusal looks the same.
func (p *pass) storeRefusal(ctx context.Context, l *listing) error {
	var spaceErr error
	if l.space.CanManage == nil || *l.space.CanManage {
		if _, spaceErr = p.client.Space(ctx, l.space.ID); p.interrupts(spaceErr) {
			return spaceErr
		}
	}
	l.State, l.Error = listingRefused, "the identity lacks CAN MANAGE on the space"
	if inventory.Refused(spaceErr) {
		l.Error = "Databricks refuses the space itself: it may have been deleted or unshared"
	} else if spaceErr != nil {
		l.fail(spaceErr)
	}
	return p.inTx(ctx, func(tx pgx.Tx, q *db.Queries) (jobs.Progress, error) {
		var err error
		switch {
		case spaceErr == nil:
			err = inventory.RecordCanManage(ctx, tx, p.conn.ID, []string{l.space.ID}, false)
		case p.step.Kind == Sync:
			err = q.SetListError(ctx, &l.Error, p.Now(), []int64{l.SpaceKey})
		}
		if err == nil && inventory.Refused(spaceErr) && !p.conn.ScanPaused {
			_, err = p.Inventory.QueueScan(ctx, tx, p.conn.ID) // only a scan may say that a space is gone
		}
		if err == nil {
			err = l.save(ctx, q)
		}
		return jobs.Progress{}, err
	})
}

func (l *listing) save(ctx context.Context, q *db.Queries) error {
	return q.SaveListing(ctx, db.SaveListingParams{
		RunID: l.RunID, SpaceKey: l.SpaceKey, State: l.State, StartedAt: l.StartedAt, PageToken: l.PageToken,
		NewestAt: l.NewestAt, Walk: l.Walk, Unordered: l.Unordered, Error: l.Error,
	})
}
