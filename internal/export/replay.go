package export

import (
	"context"
	"fmt"
	"net/http"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/genietrail/genietrail/internal/export/internal/db"
	"github.com/genietrail/genietrail/internal/jobs"
	"github.com/genietrail/genietrail/internal/optional"
	"github.com/genietrail/genietrail/internal/page"
	"github.com/genietrail/genietrail/internal/problem"
	"github.com/genietrail/genietrail/internal/trace"
)

// QueueReplay asks for the stored traces of a window to be sent. With params.Full, those that were sent already are too.
func (s *Service) QueueReplay(ctx context.Context, tx pgx.Tx, params jobs.Params) (jobs.Run, error) {
	if _, err := s.find(ctx, tx, params.DestinationID); err != nil {
		return jobs.Run{}, err
	}
	return s.Runs.Queue(ctx, tx, jobs.Request{Kind: Replay, Params: params})
}

// ReplayStep puts a window's traces into the destination's backlog.
func (s *Service) ReplayStep(ctx context.Context, step *jobs.Step) (time.Duration, error) {
	d, err := s.find(ctx, s.Pool, step.DestinationID)
	if problem.Is(err, http.StatusNotFound) {
		return 0, s.Runs.Abandon(ctx, step)
	}
	if err != nil {
		return 0, err
	}
	filter := trace.Filter{ProjectID: optional.OrZero(d.ProjectID), From: stamp(step.From), To: stamp(step.To)}
	err = s.Traces.Pages(ctx, trace.Scope{Admin: true}, filter, func(summaries []trace.Summary) error {
		replay := db.ReplayParams{DestinationID: d.ID, Ids: trace.IDs(summaries), IncompleteIds: []uuid.UUID{}, Again: step.Full}
		for i := range summaries {
			if incomplete(&summaries[i]) {
				replay.IncompleteIds = append(replay.IncompleteIds, summaries[i].ID)
			}
		}
		return pgx.BeginFunc(ctx, s.Pool, func(tx pgx.Tx) error {
			if err := db.New(tx).ShareDestinations(ctx); err != nil {
				return fmt.Errorf("lock the destinations: %w", err)
			}
			if _, err := db.New(tx).Replay(ctx, replay); err != nil {
				return fmt.Errorf("queue traces for a replay: %w", err)
			}
			return step.Record(ctx, tx, jobs.Progress{})
		})
	})
	if err != nil {
		return 0, err
	}
	return 0, s.Runs.Finish(ctx, step, jobs.Succeeded, "")
}

func stamp(t *time.Time) string {
	if t == nil {
		return ""
	}
	return t.UTC().Format(time.RFC3339Nano)
}

// Rejected is a trace that a receiver would not take.
type Rejected struct {
	TraceID uuid.UUID `json:"trace_id"`
	Reason  string    `json:"reason"`
}

// ListRejected returns the traces that were set aside for a destination.
func (s *Service) ListRejected(ctx context.Context, id string, req page.Request) (page.List[Rejected], error) {
	after, err := page.After[uuid.UUID](req)
	if err == nil {
		_, err = s.find(ctx, s.Pool, id)
	}
	if err != nil {
		return page.List[Rejected]{}, err
	}
	rows, err := db.New(s.Pool).ListRejected(ctx, id, optional.OrZero(after), int32(req.Size()+1))
	if err != nil {
		return page.List[Rejected]{}, fmt.Errorf("list the traces that were set aside: %w", err)
	}
	rejected := make([]Rejected, len(rows))
	for i, row := range rows {
		rejected[i] = Rejected{row.TraceID, row.Rejection}
	}
	return page.Cut(req, rejected, func(last Rejected) uuid.UUID { return last.TraceID }), nil
}

// RetryRejected puts traces that were set aside back into the backlog: the given ones, or all.
func (s *Service) RetryRejected(ctx context.Context, tx pgx.Tx, id string, traceIDs []uuid.UUID) (Destination, error) {
	q := db.New(tx)
	_, err := q.RetryRejected(ctx, id, optional.OrEmpty(traceIDs))
	if err == nil {
		err = q.Hasten(ctx, s.Now(), id)
	}
	if err != nil {
		return Destination{}, fmt.Errorf("queue the rejected traces again: %w", err)
	}
	return s.get(ctx, tx, id)
}
