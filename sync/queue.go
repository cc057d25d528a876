package sync

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/jackc/pgx/v5"
	"golang.org/x/sync/errgroup"

	"github.com/genietrail/genietrail/sync/internal/db"
)

// readQueue is a pass's view of the run's queue in the database: which entries it has in hand, and whether more may come.
type readQueue struct {
	news chan struct{}

	mu     sync.Mutex
	inHand map[int64]*claim // handed to a reader and not yet committed
	sealed bool
}

func newReadQueue() *readQueue {
	return &readQueue{inHand: map[int64]*claim{}, news: make(chan struct{}, 1)}
}

func (q *readQueue) wake() {
	select {
	case q.news <- struct{}{}:
	default:
	}
}

// seal says that nothing more will be queued.
func (q *readQueue) seal() {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.sealed = true
	q.wake()
}

func (q *readQueue) take(key int64, claim *claim) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.inHand[key] = claim
}

func (q *readQueue) release(reads []read) {
	q.mu.Lock()
	defer q.mu.Unlock()
	for _, r := range reads {
		r.claim.release()
		delete(q.inHand, r.before.key)
	}
	q.wake()
}

// abandon gives back the memory of the reads that a pass, now ended, did not commit.
func (q *readQueue) abandon() {
	for _, claim := range q.inHand {
		claim.release()
	}
}

func (q *readQueue) held() int {
	q.mu.Lock()
	defer q.mu.Unlock()
	return len(q.inHand)
}

func (q *readQueue) snapshot() (inHand []int64, sealed bool) {
	q.mu.Lock()
	defer q.mu.Unlock()
	return slices.AppendSeq([]int64{}, maps.Keys(q.inHand)), q.sealed
}

// readQueued reads the queued conversations, the most recently active first, and reports whether the queue is drained.
func (p *pass) readQueued(ctx context.Context, reads chan<- read) (drained bool, err error) {
	readers, ctx := errgroup.WithContext(ctx)
	readers.SetLimit(p.conn.Concurrency() + 1) // one is this loop
	readers.Go(func() error {
		for !p.isOvertime() {
			inHand, sealed := p.queue.snapshot()
			next, err := p.nextReads(ctx, inHand)
			if drained = err == nil && sealed && len(inHand)+len(next) == 0; drained || err != nil {
				return err
			}
			for _, c := range next {
				if p.memory.awaitRoom(ctx) != nil || ctx.Err() != nil || p.isOvertime() {
					break
				}
				claim := p.memory.claim()
				p.queue.take(c.key, claim)
				readers.Go(func() error { return p.readInto(ctx, c, claim, reads) })
			}
			if len(next) == 0 {
				select {
				case <-p.queue.news:
				case <-p.overtime:
				case <-ctx.Done():
					return ctx.Err()
				}
			}
		}
		return nil
	})
	err = readers.Wait()
	return drained, err
}

func (p *pass) readInto(ctx context.Context, c conversation, claim *claim, reads chan<- read) error {
	r, err := p.read(ctx, c, claim)
	if err != nil {
		return err
	}
	claim.settle(sizeOf(r.batch.Added) + sizeOf(r.batch.Changed))
	select {
	case reads <- r:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// useQueueIndexes holds until tx ends. The queue fills and empties faster than its statistics follow, and taking it for
// tiny, the planner would go through all of it for every batch.
func useQueueIndexes(ctx context.Context, tx pgx.Tx) error {
	_, err := tx.Exec(ctx, "SET LOCAL enable_bitmapscan = off; SET LOCAL enable_seqscan = off")
	return err
}

func (p *pass) nextReads(ctx context.Context, inHand []int64) ([]conversation, error) {
	var rows []db.NextReadsRow
	err := pgx.BeginFunc(ctx, p.Pool, func(tx pgx.Tx) (err error) {
		if err = useQueueIndexes(ctx, tx); err != nil {
			return err
		}
		rows, err = db.New(tx).NextReads(ctx, p.step.ID, inHand, int32(2*p.conn.Concurrency()))
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("read the run's queue: %w", err)
	}
	next := make([]conversation, len(rows))
	for i, row := range rows {
		next[i] = conversationOf(row)
	}
	return next, nil
}
