// Package export sends traces to the places where teams already look, and writes them to files.
package export

import (
	"context"
	"crypto/sha256"
	"fmt"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/genietrail/genietrail/internal/export/internal/db"
	"github.com/genietrail/genietrail/internal/jobs"
	"github.com/genietrail/genietrail/internal/optional"
	"github.com/genietrail/genietrail/internal/outbound"
	"github.com/genietrail/genietrail/internal/secret"
	"github.com/genietrail/genietrail/internal/trace"
)

// The kinds of run.
const (
	Delivery jobs.Kind = "delivery"
	Replay   jobs.Kind = "replay"
)

// Config is what a Service works with.
type Config struct {
	Pool   *pgxpool.Pool
	Now    func() time.Time
	Key    secret.Key
	Runs   *jobs.Runner
	Traces *trace.Store
	// Getenv gives the OTEL_EXPORTER_OTLP_ variables.
	Getenv func(string) string
}

// Service keeps destinations and delivers to them.
type Service struct {
	Config
	client *outbound.Client
}

// New returns a Service, which from now on queues each trace that is stored.
func New(cfg Config) *Service {
	s := &Service{Config: cfg, client: outbound.NewClient(outbound.Options{Timeout: time.Minute, MaxReply: 4 << 20})}
	cfg.Traces.Observe(s.observe)
	cfg.Traces.OnDelete(forget)
	return s
}

// Close ends the idle connections to the receivers.
func (s *Service) Close() { s.client.Close() }

func (s *Service) observe(ctx context.Context, tx pgx.Tx, batch trace.Batch) error {
	if err := queue(ctx, db.New(tx), batch, s.Now()); err != nil {
		return fmt.Errorf("queue traces for their destinations: %w", err)
	}
	return nil
}

func queue(ctx context.Context, q *db.Queries, batch trace.Batch, now time.Time) error {
	if err := q.ShareDestinations(ctx); err != nil {
		return err
	}
	if exists, err := q.AnyDestination(ctx); err != nil || !exists {
		return err
	}
	added, changed := db.QueueTracesParams{Now: now}, db.NoteChangesParams{Now: now}
	for _, t := range batch.Added {
		added.Ids, added.ProjectIds = append(added.Ids, t.ID), append(added.ProjectIds, t.ProjectID)
		added.Incomplete = append(added.Incomplete, incomplete(&t.Summary))
	}
	for _, t := range batch.Changed {
		changed.Ids, changed.Ratings = append(changed.Ids, t.ID), append(changed.Ratings, feedbackOf(&t.Summary))
		changed.Incomplete = append(changed.Incomplete, incomplete(&t.Summary))
	}
	if err := q.QueueTraces(ctx, added); err != nil || len(changed.Ids) == 0 {
		return err
	}
	if err := q.LockExports(ctx, changed.Ids); err != nil {
		return err
	}
	return q.NoteChanges(ctx, changed)
}

// incomplete reports whether a later read may still add to the trace, or let its answer be sent.
func incomplete(t *trace.Summary) bool {
	return t.Private || t.Lacks(trace.Withheld) || t.Lacks(trace.Unavailable) || t.Lacks(trace.NeverFinished)
}

func ratingOf(t *trace.Summary) string { return string(optional.OrZero(t.Rating)) }

// feedbackOf is a digest that changes with a trace's rating or its comment.
func feedbackOf(t *trace.Summary) string {
	if t.Rating == nil {
		return ""
	}
	return fmt.Sprintf("%.8x", sha256.Sum256([]byte(ratingOf(t)+" "+optional.OrZero(t.RatingComment))))
}

// changeExports runs a change of some traces' exports under their locks.
func (s *Service) changeExports(ctx context.Context, ids []uuid.UUID, change func(*db.Queries) error) error {
	return pgx.BeginFunc(ctx, s.Pool, func(tx pgx.Tx) error { return changeExportsIn(ctx, tx, ids, change) })
}

func changeExportsIn(ctx context.Context, tx pgx.Tx, ids []uuid.UUID, change func(*db.Queries) error) error {
	q := db.New(tx)
	if err := q.ShareDestinations(ctx); err != nil {
		return err
	}
	if err := q.LockExports(ctx, ids); err != nil {
		return err
	}
	return change(q)
}

func forget(ctx context.Context, tx pgx.Tx, ids []uuid.UUID) error {
	return changeExportsIn(ctx, tx, ids, func(q *db.Queries) error { return q.ForgetExports(ctx, ids) })
}
