package check

import (
	"context"
	"fmt"
	"slices"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/genietrail/genietrail/internal/check/internal/db"
	"github.com/genietrail/genietrail/internal/trace"
)

const evidenceExpired = "The evidence may have quoted the rows, and expired with them."

func forget(ctx context.Context, tx pgx.Tx, ids []uuid.UUID) error {
	if _, err := db.New(tx).LockResults(ctx, ids); err != nil { // in the order in which all others lock them
		return err
	}
	if err := db.New(tx).NoteThinned(ctx, ids); err != nil {
		return err
	}
	return db.New(tx).ForgetResults(ctx, ids)
}

// dropReasons takes from the judges' verdicts what they said of rows that have expired.
func dropReasons(ctx context.Context, tx pgx.Tx, traces []trace.Trace) error {
	ids := idsWhere(traces, func(t *trace.Trace) bool { return t.RowsExpired })
	if ids == nil {
		return nil
	}
	if err := db.New(tx).ReplaceReasons(ctx, evidenceExpired, ids); err != nil {
		return fmt.Errorf("drop the judges' reasons: %w", err)
	}
	return nil
}

// dropOrphanedMarks deletes the review marks of questions that masking has reworded. Nobody could see or delete their notes.
func dropOrphanedMarks(ctx context.Context, tx pgx.Tx, traces []trace.Trace) error {
	ids := idsWhere(traces, func(t *trace.Trace) bool { return t.Masked })
	if ids == nil {
		return nil
	}
	if err := db.New(tx).DropOrphanedMarks(ctx, ids); err != nil {
		return fmt.Errorf("drop the review marks of masked questions: %w", err)
	}
	return nil
}

func idsWhere(traces []trace.Trace, chosen func(*trace.Trace) bool) (ids []uuid.UUID) {
	for i := range traces {
		if chosen(&traces[i]) {
			ids = append(ids, traces[i].ID)
		}
	}
	return ids
}

// lacksEarlierTurn reports whether a turn before t was deleted or never imported, given those that its conversation has.
func (s *Service) lacksEarlierTurn(ctx context.Context, t *trace.Summary, stored []trace.Trace) (bool, error) {
	if t.FollowUp && !slices.ContainsFunc(stored, func(turn trace.Trace) bool { return !turn.FollowUp }) {
		return true, nil
	}
	lost, err := db.New(s.Pool).LostTurnBefore(ctx, t.ConversationID, t.OccurredAt)
	if err != nil {
		return false, fmt.Errorf("look for a conversation's deleted turns: %w", err)
	}
	return lost, nil
}

// whyAltered says what we ourselves have removed or left out that could be a figure's source, or nothing.
func (t *subject) whyAltered() string {
	if t.lacksEarlier {
		return "A figure has no source, but it may come from an earlier turn that is not held."
	}
	for _, turn := range append([]*trace.Trace{t.Trace}, t.earlier...) {
		switch {
		case turn.RowsExpired:
			return "A figure has no source, but it may have been in rows that have expired."
		case turn.Masked:
			return "A figure has no source, but it may have been among the values that were masked."
		}
	}
	return ""
}
