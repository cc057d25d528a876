package sync

import (
	"context"
	"errors"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"golang.org/x/sync/errgroup"

	"github.com/genietrail/genietrail/internal/jobs"
	"github.com/genietrail/genietrail/internal/trace"
	"github.com/genietrail/genietrail/inventory"
	"github.com/genietrail/genietrail/sync/internal/db"
)

const (
	maxBatchReads = 256
	maxBatchBytes = 4 << 20
	maxBatchWait  = 200 * time.Millisecond
	committers    = 2
)

// commitAll stores reads in batches until the channel closes.
func (p *pass) commitAll(ctx context.Context, reads <-chan read) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(committers)
	for {
		batch := p.gather(ctx, reads)
		if len(batch) == 0 {
			return group.Wait()
		}
		group.Go(func() error {
			defer p.queue.release(batch)
			if err := p.timeBatch(ctx, batch); err != nil {
				return err
			}
			return p.commitApart(ctx, batch)
		})
	}
}

// gather waits for one read, and then briefly for the others that are under way.
func (p *pass) gather(ctx context.Context, reads <-chan read) (batch []read) {
	var deadline <-chan time.Time
	for size := 0; len(batch) < maxBatchReads && size < maxBatchBytes; {
		select {
		case r, open := <-reads:
			if !open {
				return batch
			}
			if batch = append(batch, r); len(batch) == p.queue.held() || len(reads) == 0 && p.memory.isShort() {
				return batch
			}
			if deadline == nil {
				deadline = time.After(maxBatchWait)
			}
			size += r.claim.bytes
		case <-deadline:
			return batch
		case <-ctx.Done():
			return nil
		}
	}
	return batch
}

// commitApart commits a batch. If its content cannot be stored, only the conversation at fault fails.
func (p *pass) commitApart(ctx context.Context, batch []read) error {
	err := p.commit(ctx, batch)
	failure := faultOfContent(err)
	if failure == nil {
		return err
	}
	if len(batch) == 1 {
		return p.commit(ctx, []read{{before: batch[0].before, startedAt: batch[0].startedAt, failure: failure}})
	}
	if err := p.commitApart(ctx, batch[:len(batch)/2]); err != nil {
		return err
	}
	return p.commitApart(ctx, batch[len(batch)/2:])
}

// faultOfContent returns what to record if a commit failed because of what it was to store, and otherwise nil.
func faultOfContent(err error) error {
	const badData, overLimit = "22", "54" // classes of SQLSTATE
	rejection, _ := errors.AsType[*pgconn.PgError](err)
	switch {
	case errors.Is(err, errBrokeDown):
		return err
	case rejection != nil && (strings.HasPrefix(rejection.Code, badData) || strings.HasPrefix(rejection.Code, overLimit)):
		return errors.New("PostgreSQL rejected its content with SQLSTATE " + rejection.Code) // its message may quote the content
	}
	return nil
}

// commit stores traces together with the record that they were read.
func (p *pass) commit(ctx context.Context, batch []read) (err error) {
	defer contain(&err)
	return p.inTx(ctx, func(tx pgx.Tx, q *db.Queries) (jobs.Progress, error) {
		current, err := p.stillCurrent(ctx, tx, batch)
		if err != nil {
			return jobs.Progress{}, err
		}
		var t tally
		for i := range current {
			t.add(&current[i], p.step.Run)
		}
		stored, err := p.Traces.Write(ctx, tx, t.traces)
		if err != nil {
			return jobs.Progress{}, err
		}
		t.progress.TurnsImported, t.progress.TurnsUpdated = int64(len(stored.Added)), int64(len(stored.Changed))
		if err := queueUntimed(ctx, q, current); err != nil {
			return jobs.Progress{}, err
		}
		if err := useQueueIndexes(ctx, tx); err != nil {
			return jobs.Progress{}, err
		}
		return t.progress, t.store(ctx, q, p.step.Run, p.Now())
	})
}

// tally turns a batch of reads into the arguments of a few statements.
type tally struct {
	traces          trace.Batch
	conversations   db.SaveConversationsParams
	progress        jobs.Progress
	done, again     []int64
	spaces, walkDue []int64
	skippedAt       time.Time
}

func (t *tally) add(r *read, run jobs.Run) {
	t.traces.Added, t.traces.Changed = append(t.traces.Added, r.batch.Added...), append(t.traces.Changed, r.batch.Changed...)
	t.skippedAt = later(t.skippedAt, r.skippedAt)
	c := r.after(run.ID, run.Kind == Backfill)
	t.addConversation(c)

	// The next sync tries a failed read again. Nothing would do that for a backfill.
	if run.Kind == Backfill && inventory.Passing(r.failure) {
		t.again = append(t.again, c.key)
		return
	}
	t.done = append(t.done, c.key)
	if r.failure != nil {
		t.progress.ConversationsFailed++
		return
	}
	t.progress.ConversationsRead++
	t.spaces = append(t.spaces, c.spaceKey)
	if r.refused && !c.deleted {
		t.progress.ConversationsRefused++
	}
	if r.suspect {
		t.walkDue = append(t.walkDue, c.spaceKey)
	}
}

func (t *tally) addConversation(c conversation) {
	s := &t.conversations
	s.Keys, s.Modes, s.ActiveAt = append(s.Keys, c.key), append(s.Modes, string(c.mode)), append(s.ActiveAt, c.activeAt)
	s.TriedByRun, s.TriedAt, s.ReadAt = append(s.TriedByRun, c.triedByRun), append(s.TriedAt, c.triedAt), append(s.ReadAt, c.readAt)
	s.RetrySince, s.RetryAt = append(s.RetrySince, c.retrySince), append(s.RetryAt, c.retryAt)
	s.Failures, s.LastErrors = append(s.Failures, c.failures), append(s.LastErrors, c.lastError)
	s.Unfinished, s.HasTraces = append(s.Unfinished, c.unfinished), append(s.HasTraces, c.hasTraces)
	s.Refused, s.Deleted = append(s.Refused, c.refused), append(s.Deleted, c.deleted)
}

func (t *tally) store(ctx context.Context, q *db.Queries, run jobs.Run, now time.Time) error {
	if err := q.SaveConversations(ctx, t.conversations); err != nil {
		return err
	}
	if err := q.SettleReads(ctx, run.ID, t.done, t.again); err != nil {
		return err
	}
	if run.Kind == Backfill && !t.skippedAt.IsZero() {
		return q.NoteSkipped(ctx, t.skippedAt, run.ID)
	}
	if run.Kind == Sync {
		return q.NoteProgress(ctx, now, append([]int64{}, t.walkDue...), t.spaces)
	}
	return nil
}
