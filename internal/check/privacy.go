package check

import (
	"context"
	"fmt"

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
	return db.New(tx).ForgetResults(ctx, ids)
}

// dropReasons takes from the judges' verdicts what they said of rows that have expired.
func dropReasons(ctx context.Context, tx pgx.Tx, traces []trace.Trace) error {
	var ids []uuid.UUID
	for i := range traces {
		if traces[i].RowsExpired {
			ids = append(ids, traces[i].ID)
		}
	}
	if ids == nil {
		return nil
	}
	if err := db.New(tx).ReplaceReasons(ctx, evidenceExpired, ids); err != nil {
		return fmt.Errorf("drop the judges' reasons: %w", err)
	}
	return nil
}

// whyAltered says what we ourselves have removed that could be a figure's source, or nothing.
func (t *subject) whyAltered() string {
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
