// Package privacy keeps the projects' privacy settings and the record of erasures, and removes from what is stored all that
// they forbid. What is yet to be stored is held to them by trace.Store.Write.
package privacy

import (
	"context"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/genietrail/genietrail/internal/jobs"
	"github.com/genietrail/genietrail/internal/privacy/internal/db"
	"github.com/genietrail/genietrail/internal/trace"
	"github.com/genietrail/genietrail/inventory"
)

// batchSize bounds the traces that one transaction deletes, and so the time for which imports wait.
const batchSize = 500

// Config is what a Service works with.
type Config struct {
	Pool      *pgxpool.Pool
	Now       func() time.Time
	Runs      *jobs.Runner
	Inventory *inventory.Service
	Traces    *trace.Store
	// Repack brings up to date what follows the traces only after a delay.
	Repack func(context.Context) error
}

// Service applies privacy settings and erases people.
type Service struct{ Config }

// New returns a Service.
func New(cfg Config) *Service { return &Service{cfg} }

// locked runs do in a transaction that no write of traces overlaps.
func (s *Service) locked(ctx context.Context, do func(pgx.Tx, *db.Queries) error) error {
	return pgx.BeginFunc(ctx, s.Pool, func(tx pgx.Tx) error {
		if err := trace.Lock(ctx, tx); err != nil {
			return err
		}
		return do(tx, db.New(tx))
	})
}

// deleteAll deletes the traces that next returns, a batch to a transaction, until a batch is not full.
func (s *Service) deleteAll(ctx context.Context, cause trace.Cause, next func(pgx.Tx, *db.Queries) ([]uuid.UUID, error)) (err error) {
	for more := true; more && err == nil; {
		err = s.locked(ctx, func(tx pgx.Tx, q *db.Queries) error {
			ids, err := next(tx, q)
			if err != nil {
				return err
			}
			more = len(ids) == batchSize
			return s.Traces.Delete(ctx, tx, ids, cause)
		})
	}
	return err
}
