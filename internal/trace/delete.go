package trace

import (
	"context"
	"fmt"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/genietrail/genietrail/internal/trace/internal/db"
)

// Forgetter deletes what a package has derived from traces. It runs within their deletion, while they can still be read.
type Forgetter func(ctx context.Context, tx pgx.Tx, ids []uuid.UUID) error

// OnDelete adds a forgetter. Call it before the first Delete.
func (s *Store) OnDelete(forget Forgetter) { s.forgetters = append(s.forgetters, forget) }

// Cause says why traces are deleted.
type Cause int

// The causes.
const (
	PastRetention Cause = iota
	AskerErased
	DeletedInGenie
)

// Lock waits for the writes under way, and holds up all others until tx ends. Whoever changes the Rules, or looks for the
// traces that break them, takes it before any other lock.
func Lock(ctx context.Context, tx pgx.Tx) error {
	if err := db.New(tx).LockRules(ctx); err != nil {
		return fmt.Errorf("wait for the writes under way: %w", err)
	}
	return nil
}

// HoldRules keeps the Rules as they are until tx ends.
func HoldRules(ctx context.Context, tx pgx.Tx) error {
	if err := db.New(tx).ShareRules(ctx); err != nil {
		return fmt.Errorf("wait for a change of the privacy rules: %w", err)
	}
	return nil
}

// Delete deletes traces and all that is derived from them. It is the only way in which one is deleted. The caller holds Lock.
func (s *Store) Delete(ctx context.Context, tx pgx.Tx, ids []uuid.UUID, cause Cause) error {
	if len(ids) == 0 {
		return nil
	}
	for _, forget := range s.forgetters {
		if err := forget(ctx, tx, ids); err != nil {
			return fmt.Errorf("delete what was derived from traces: %w", err)
		}
	}
	if err := deleteOwn(ctx, db.New(tx), ids, cause); err != nil {
		return fmt.Errorf("delete traces: %w", err)
	}
	return nil
}

func deleteOwn(ctx context.Context, q *db.Queries, ids []uuid.UUID, cause Cause) error {
	if cause == AskerErased {
		if err := q.NoteErased(ctx, ids); err != nil {
			return err
		}
	}
	if err := q.SubtractTurnCounts(ctx, cause == PastRetention, ids); err != nil {
		return err
	}
	askers, err := q.ListAskersOf(ctx, ids)
	if err != nil {
		return err
	}
	if _, err := q.DeleteTraces(ctx, ids); err != nil {
		return err
	}
	return q.ForgetPeople(ctx, askers)
}

// ForgetPeople deletes the ids and names of those among the askers who have no stored turn. The caller holds Lock.
func ForgetPeople(ctx context.Context, tx pgx.Tx, userIDs []string) error {
	if err := db.New(tx).ForgetPeople(ctx, userIDs); err != nil {
		return fmt.Errorf("forget askers: %w", err)
	}
	return nil
}

// Conform writes anew those of the stored traces that the Rules would change, a few at a time, and returns their number.
func (s *Store) Conform(ctx context.Context, ids []uuid.UUID) (changed int, err error) {
	portions, err := s.Portions(ctx, ids)
	for i := 0; i < len(portions) && err == nil; i++ {
		err = pgx.BeginFunc(ctx, s.pool, func(tx pgx.Tx) error {
			written, err := s.conformIn(ctx, tx, portions[i])
			changed += len(written.Changed)
			return err
		})
	}
	if err != nil {
		return 0, fmt.Errorf("apply the privacy rules to stored traces: %w", err)
	}
	return changed, nil
}

func (s *Store) conformIn(ctx context.Context, tx pgx.Tx, ids []uuid.UUID) (Batch, error) {
	if err := Lock(ctx, tx); err != nil {
		return Batch{}, err
	}
	rules, err := s.rulesIn(ctx, tx)
	if err != nil {
		return Batch{}, err
	}
	stored, err := ByIDIn(ctx, tx, ids)
	if err != nil {
		return Batch{}, err
	}
	var batch Batch
	for _, t := range stored {
		if rules.Conform(&t) {
			batch.Changed = append(batch.Changed, t)
		}
	}
	return s.Write(ctx, tx, batch)
}
