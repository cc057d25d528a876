package privacy

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/genietrail/genietrail/internal/privacy/internal/db"
	"github.com/genietrail/genietrail/internal/trace"
)

// Sweep removes from the stored traces what the settings forbid. With nothing to do it takes no lock and writes nothing.
func (s *Service) Sweep(ctx context.Context) error {
	due, err := db.New(s.Pool).ListDue(ctx, s.Now())
	if err != nil {
		return fmt.Errorf("look for expired turns: %w", err)
	}
	failures := s.deleteHeld(ctx)
	for _, project := range due {
		if err := s.sweep(ctx, project); err != nil {
			failures = errors.Join(failures, fmt.Errorf("project %s: %w", project.ProjectID, err))
		}
	}
	return failures
}

// deleteHeld deletes the turns that were stored before their source named an erased person as the asker.
func (s *Service) deleteHeld(ctx context.Context) error {
	if held, err := db.New(s.Pool).HeldErasedTraces(ctx, 1); err != nil || len(held) == 0 {
		return err
	}
	return s.deleteAll(ctx, trace.AskerErased, func(_ pgx.Tx, q *db.Queries) ([]uuid.UUID, error) { return q.HeldErasedTraces(ctx, batchSize) })
}

func (s *Service) sweep(ctx context.Context, p db.ListDueRow) error {
	// From here on no write adds anything behind these horizons, even on a replica whose clock is slow.
	err := s.locked(ctx, func(_ pgx.Tx, q *db.Queries) error { return q.FixHorizons(ctx, p.KeptFrom, p.RowsFrom, p.ProjectID) })
	if err == nil && p.Expires {
		expired := walk{ProjectID: p.ProjectID, Before: p.KeptFrom}
		err = s.deleteAll(ctx, trace.PastRetention, func(_ pgx.Tx, q *db.Queries) ([]uuid.UUID, error) { return expired.next(ctx, q) })
	}
	if err == nil && p.Follows {
		err = s.deleteAll(ctx, trace.DeletedInGenie, func(_ pgx.Tx, q *db.Queries) ([]uuid.UUID, error) {
			return q.DeletedInGenie(ctx, p.ProjectID, batchSize)
		})
	}
	if err == nil && p.DropsRows {
		err = s.dropRows(ctx, p)
	}
	if err == nil && p.UnmaskedFrom != nil {
		err = s.mask(ctx, p.ProjectID, *p.UnmaskedFrom)
	}
	return err
}

// walk goes through a project's traces, from the oldest.
type walk db.NextTracesParams

func (w *walk) next(ctx context.Context, q *db.Queries) ([]uuid.UUID, error) {
	w.Size = batchSize
	rows, err := q.NextTraces(ctx, db.NextTracesParams(*w))
	ids := make([]uuid.UUID, len(rows))
	for i, row := range rows {
		ids[i], w.AfterAt, w.AfterID = row.ID, row.OccurredAt, row.ID
	}
	return ids, err
}

// conformNext holds the walk's next traces to the rules, and reports whether there may be more.
func (s *Service) conformNext(ctx context.Context, w *walk) (more bool, err error) {
	ids, err := w.next(ctx, db.New(s.Pool))
	if err == nil {
		_, err = s.Traces.Conform(ctx, ids)
	}
	return len(ids) == batchSize, err
}

func (s *Service) dropRows(ctx context.Context, p db.ListDueRow) error {
	for w := (walk{ProjectID: p.ProjectID, AfterAt: p.RowsDroppedBefore, Before: p.RowsFrom}); ; {
		more, err := s.conformNext(ctx, &w)
		if err != nil {
			return err
		}
		if !more {
			return db.New(s.Pool).NoteRowsDropped(ctx, p.RowsFrom, p.ProjectID)
		}
		if err := db.New(s.Pool).NoteRowsDropped(ctx, w.AfterAt, p.ProjectID); err != nil {
			return err
		}
	}
}

func (s *Service) mask(ctx context.Context, projectID string, from time.Time) error {
	endOfTime := time.Date(10000, 1, 1, 0, 0, 0, 0, time.UTC)
	for w := (walk{ProjectID: projectID, AfterAt: from, Before: endOfTime}); ; from = w.AfterAt {
		more, err := s.conformNext(ctx, &w)
		if err != nil {
			return err
		}
		var reached *time.Time
		if more {
			reached = &w.AfterAt
		}
		if noted, err := db.New(s.Pool).NoteMasked(ctx, reached, projectID, from); err != nil || noted == 0 || !more {
			return err
		}
	}
}
