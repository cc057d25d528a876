// Package sync reads the conversations of registered spaces into traces. docs/sync.md explains the method.
//
// A run is worked in passes. Within a pass, spaces are listed, a plan adds the conversations that are due, many are read
// at once, and what they gave is committed in batches. The work still to do is in the database at every moment.
package sync

import (
	"context"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/genietrail/genietrail/internal/jobs"
	"github.com/genietrail/genietrail/internal/problem"
	"github.com/genietrail/genietrail/internal/trace"
	"github.com/genietrail/genietrail/inventory"
	"github.com/genietrail/genietrail/sync/internal/db"
)

// The kinds of run.
const (
	Sync jobs.Kind = "sync"
	// CatchUp reads, once and behind the syncs, the older conversations that no sync has read yet.
	CatchUp  jobs.Kind = "catch_up"
	Backfill jobs.Kind = "backfill"
)

// Up to this many newly registered spaces get a sync each. More share one sync of the whole connection.
const maxOwnFirstSyncs = 3

// Config is what a Service works with.
type Config struct {
	Pool      *pgxpool.Pool
	Now       func() time.Time
	Runs      *jobs.Runner
	Inventory *inventory.Service
	Traces    *trace.Store
	// Progressed is called at the end of each pass, in the transaction that stores its summary.
	Progressed func(ctx context.Context, tx pgx.Tx, connectionID string) error
}

// Service syncs and backfills.
type Service struct {
	Config
	memory *memory
}

// New returns a Service.
func New(cfg Config) *Service {
	cfg.Traces.OnDelete(forgetUntimed)
	return &Service{Config: cfg, memory: newMemory(memoryLimit)}
}

// Begin fixes the reach of spaces that are registered for the first time, and queues a sync unless syncing is paused.
func (s *Service) Begin(ctx context.Context, tx pgx.Tx, conn inventory.Connection, spaces []inventory.Space) error {
	keys := make([]int64, len(spaces))
	for i, space := range spaces {
		keys[i] = space.Key
	}
	if err := db.New(tx).BeginProgress(ctx, keys, s.Now().Add(-conn.InitialReach)); err != nil {
		return fmt.Errorf("set the spaces' reach: %w", err)
	}
	if err := db.New(tx).RetryRefused(ctx, s.Now(), keys); err != nil {
		return fmt.Errorf("retry refused conversations: %w", err)
	}
	// The syncs that passed while a space could not be read were not missed.
	if err := db.New(tx).NoteProgress(ctx, s.Now(), []int64{}, keys); err != nil {
		return fmt.Errorf("note that the spaces' syncs begin: %w", err)
	}
	if conn.SyncPaused {
		return nil
	}
	if len(spaces) > maxOwnFirstSyncs {
		spaces = []inventory.Space{{}}
	}
	for _, space := range spaces {
		if _, err := s.QueueSync(ctx, tx, conn.ID, space.ID, false); err != nil {
			return err
		}
	}
	return nil
}

// QueueSync asks for a sync of one space, or of the whole connection when spaceID is empty. The caller holds the
// connection's lock.
func (s *Service) QueueSync(ctx context.Context, tx pgx.Tx, connectionID, spaceID string, full bool) (jobs.Run, error) {
	return s.queue(ctx, tx, jobs.Request{Kind: Sync, ConnectionID: connectionID, SpaceID: spaceID, Params: jobs.Params{Full: full}})
}

// QueueBackfill asks for a space's turns that were asked in a window. Either end may be open. The caller holds the
// connection's lock.
func (s *Service) QueueBackfill(ctx context.Context, tx pgx.Tx, connectionID, spaceID string, from, to *time.Time) (jobs.Run, error) {
	if from != nil && from.After(s.Now()) {
		return jobs.Run{}, problem.Invalid("from", "is in the future")
	}
	return s.queue(ctx, tx, jobs.Request{Kind: Backfill, ConnectionID: connectionID, SpaceID: spaceID, Params: jobs.Params{From: from, To: to}})
}

func (s *Service) queue(ctx context.Context, tx pgx.Tx, req jobs.Request) (jobs.Run, error) {
	if req.SpaceID != "" || req.Kind == Backfill {
		space, err := inventory.SpaceIn(ctx, tx, req.ConnectionID, req.SpaceID)
		if err != nil {
			return jobs.Run{}, err
		}
		if !space.Registered() {
			return jobs.Run{}, problem.Conflict("%q is not registered, so its conversations are not read: register it first", space.Name())
		}
	}
	return s.Runs.Queue(ctx, tx, req)
}
