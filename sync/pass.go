package sync

import (
	"context"
	"maps"
	"slices"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5"
	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/semaphore"

	"github.com/genietrail/genietrail/connector"
	"github.com/genietrail/genietrail/internal/jobs"
	"github.com/genietrail/genietrail/internal/pace"
	"github.com/genietrail/genietrail/internal/trace"
	"github.com/genietrail/genietrail/inventory"
	"github.com/genietrail/genietrail/sync/internal/db"
)

// passLength is how long a pass takes on new work, in real time, before it lets other runs have their turn.
const passLength = 2 * time.Minute

// maxWriters bounds a pass's open transactions. They all end by locking the run, so more would only wait there, holding
// connections that the pacer needs.
const maxWriters = 4

// pass is one step of a sync, a catch-up or a backfill.
type pass struct {
	*Service
	step   *jobs.Step
	conn   inventory.Connection
	client *connector.Client
	spaces map[int64]space
	// rules spare the pass requests and writes. They may be out of date: it is Write that enforces them.
	rules trace.Rules
	// overtime is closed when the pass should take on nothing more.
	overtime <-chan struct{}
	queue    *readQueue

	historyFailed atomic.Bool
	writers       *semaphore.Weighted
}

// space is a registered space, with its progress as the pass found it.
type space struct {
	inventory.Space
	progress db.SpaceProgress
}

// Step works on a run of any of this package's kinds.
func (s *Service) Step(ctx context.Context, step *jobs.Step, conn inventory.Connection) (time.Duration, error) {
	client, err := s.Inventory.Client(conn, step, priority(step.Run))
	if err != nil {
		return 0, err
	}
	allowance, release := context.WithTimeout(context.WithoutCancel(ctx), passLength)
	defer release()
	p := &pass{Service: s, step: step, conn: conn, client: client, overtime: allowance.Done(), queue: newReadQueue()}
	p.writers = semaphore.NewWeighted(maxWriters)
	if err := p.open(ctx); err != nil {
		return 0, err
	}
	if p.rules, err = s.Traces.Rules(ctx); err != nil {
		return 0, err
	}
	drained, err := p.work(ctx)
	if err == nil {
		err = p.lookUpNames(ctx)
	}
	if err == nil && drained {
		err = p.timeQueued(ctx)
	}
	switch {
	case p.step.Kind == Backfill && (inventory.ConnectionWide(err) || inventory.Passing(err)):
		return p.postpone(ctx, err)
	case inventory.ConnectionWide(err):
		return 0, p.abort(ctx, err)
	case err != nil:
		return 0, err
	case drained:
		return p.finish(ctx)
	}
	return 0, p.suspend(ctx)
}

func priority(run jobs.Run) pace.Priority {
	switch {
	case run.Kind != Sync:
		return pace.Backfill
	case run.Full:
		return pace.FullSync
	}
	return pace.Sync
}

// open loads the run's spaces, and starts its checkpoint or drops from it the spaces that are no longer read.
func (p *pass) open(ctx context.Context) error {
	return p.inTx(ctx, func(tx pgx.Tx, q *db.Queries) (jobs.Progress, error) {
		if err := p.loadSpaces(ctx, tx); err != nil {
			return jobs.Progress{}, err
		}
		opened, err := q.OpenCheckpoint(ctx, p.step.ID)
		if err != nil || opened == 1 && p.step.Kind == CatchUp {
			return jobs.Progress{}, err
		}
		if opened == 1 {
			return jobs.Progress{}, q.AddListings(ctx, p.step.ID, p.spaceKeys())
		}
		dropped, err := q.DropReadsOutside(ctx, p.step.ID, p.spaceKeys())
		return jobs.Progress{ConversationsTotal: -dropped}, err
	})
}

func (p *pass) loadSpaces(ctx context.Context, tx pgx.Tx) error {
	all, err := inventory.SpacesIn(ctx, tx, p.conn.ID)
	if err != nil {
		return err
	}
	p.spaces = map[int64]space{}
	for _, s := range all {
		wanted := s.Visible
		if p.step.SpaceID != nil {
			wanted = s.ID == *p.step.SpaceID
		} else if p.step.Kind == CatchUp {
			wanted = s.Readable()
		}
		if wanted && s.Registered() {
			p.spaces[s.Key] = space{Space: s}
		}
	}
	rows, err := db.New(tx).ListProgress(ctx, p.spaceKeys())
	for _, row := range rows {
		p.spaces[row.SpaceKey] = space{p.spaces[row.SpaceKey].Space, row}
	}
	return err
}

func (p *pass) spaceKeys() []int64 {
	return slices.AppendSeq([]int64{}, maps.Keys(p.spaces)) // never nil, which SQL would read as null
}

// work lists, plans, reads and commits side by side, and reports whether nothing is left to do.
func (p *pass) work(ctx context.Context) (drained bool, err error) {
	defer p.queue.abandon()
	group, ctx := errgroup.WithContext(ctx)
	reads := make(chan read, maxBatchReads)
	group.Go(func() error {
		if err := p.listSpaces(ctx); err != nil || p.isOvertime() {
			return err
		}
		if err := p.plan(ctx); err != nil {
			return err
		}
		p.queue.seal()
		return nil
	})
	group.Go(func() (err error) {
		defer close(reads)
		drained, err = p.readQueued(ctx, reads)
		return err
	})
	group.Go(func() error { return p.commitAll(ctx, reads) })
	err = group.Wait()
	return drained, err
}

func (p *pass) isOvertime() bool {
	select {
	case <-p.overtime:
		return true
	default:
		return false
	}
}

func (p *pass) inTx(ctx context.Context, work func(pgx.Tx, *db.Queries) (jobs.Progress, error)) error {
	if err := p.writers.Acquire(ctx, 1); err != nil {
		return err
	}
	defer p.writers.Release(1)
	return p.Inventory.Commit(ctx, p.conn, p.step, func(tx pgx.Tx) (jobs.Progress, error) { return work(tx, db.New(tx)) })
}

// untilNextSync is how long the next scheduled sync is away.
func (p *pass) untilNextSync() time.Duration {
	now := p.Now()
	next := p.conn.SyncSchedule.Next(now)
	// A sync that starts late, or by hand, may be close to the next one and must still do a whole share.
	return max(next.Sub(now), min(p.conn.SyncSchedule.Next(next).Sub(next), time.Hour))
}
