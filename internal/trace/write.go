package trace

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/genietrail/genietrail/internal/trace/internal/db"
)

// Store keeps traces in PostgreSQL.
type Store struct {
	pool       *pgxpool.Pool
	now        func() time.Time
	observers  []Observer
	forgetters []Forgetter
}

// Observer is told of each batch as it was stored, within its transaction. An error undoes the write.
type Observer func(ctx context.Context, tx pgx.Tx, batch Batch) error

// Observe adds an observer. Call it before the first Write.
func (s *Store) Observe(observer Observer) { s.observers = append(s.observers, observer) }

// NewStore returns a Store.
func NewStore(pool *pgxpool.Pool, now func() time.Time) *Store {
	return &Store{pool: pool, now: now}
}

// Batch is one write: turns that are new, and stored ones as Merge changed them.
type Batch struct {
	Added, Changed []Trace
}

// Write stores what the Rules allow of a batch, and returns that. It is the only way in which a trace is written, whatever
// its source. The caller holds a lock that keeps others from writing the same turns.
func (s *Store) Write(ctx context.Context, tx pgx.Tx, batch Batch) (Batch, error) {
	batch, err := s.admit(ctx, tx, batch)
	if err != nil {
		return Batch{}, fmt.Errorf("apply the privacy rules: %w", err)
	}
	// A changed trace is deleted and copied in again: PostgreSQL writes a new row either way, and the columns are listed once.
	if err := batch.makeRoom(ctx, tx); err != nil {
		return Batch{}, fmt.Errorf("replace traces: %w", err)
	}
	traces := slices.Concat(batch.Added, batch.Changed)
	if len(traces) == 0 {
		return Batch{}, nil
	}
	now := s.now()
	for i := range traces {
		traces[i].derive()
		traces[i].UpdatedAt = now
		if i < len(batch.Added) {
			traces[i].ImportedAt = now
		}
	}
	if err := copyIn(ctx, tx, traces); err != nil {
		return Batch{}, fmt.Errorf("store traces: %w", err)
	}
	if err := addPeople(ctx, tx, traces, now); err != nil {
		return Batch{}, fmt.Errorf("note the askers: %w", err)
	}
	stored := Batch{Added: traces[:len(batch.Added)], Changed: traces[len(batch.Added):]}
	for _, observer := range s.observers {
		if err := observer(ctx, tx, stored); err != nil {
			return Batch{}, err
		}
	}
	if err := count(ctx, tx, batch.Added); err != nil {
		return Batch{}, fmt.Errorf("count turns: %w", err)
	}
	return stored, nil
}

// makeRoom deletes the stored forms of the changed traces. One that has been deleted since it was read counts as added.
func (b *Batch) makeRoom(ctx context.Context, tx pgx.Tx) error {
	if len(b.Changed) == 0 {
		return nil
	}
	found, err := db.New(tx).DeleteTraces(ctx, IDsOf(b.Changed))
	if err != nil || len(found) == len(b.Changed) {
		return err
	}
	b.Changed = slices.DeleteFunc(b.Changed, func(t Trace) bool {
		gone := !slices.Contains(found, t.ID)
		if gone {
			b.Added = append(b.Added, t)
		}
		return gone
	})
	return nil
}

// bulkTraces is the size of batch that only an import of history reaches.
const bulkTraces = 200

func copyIn(ctx context.Context, tx pgx.Tx, traces []Trace) error {
	if len(traces) >= bulkTraces {
		// The search index takes in its new entries more cheaply when they are many. Searches read through those that wait,
		// so the next small write goes by the usual limit again.
		if _, err := tx.Exec(ctx, "SET LOCAL gin_pending_list_limit = '16MB'"); err != nil {
			return err
		}
	}
	names := []string{"partial", "labels", "search_text"}
	for _, column := range columnsOf(&Summary{}) {
		names = append(names, column.name)
	}
	_, err := tx.CopyFrom(ctx, pgx.Identifier{"traces"}, names, pgx.CopyFromSlice(len(traces), func(i int) ([]any, error) {
		t := &traces[i]
		values := append(make([]any, 0, len(names)), len(t.Gaps) > 0, t.labels(), searchText(t))
		for _, column := range columnsOf(&t.Summary) {
			values = append(values, column.field)
		}
		return values, nil
	}))
	if err != nil {
		return err
	}
	_, err = tx.CopyFrom(ctx, pgx.Identifier{"trace_steps"}, []string{"trace_id", "bytes", "steps", "telemetry"},
		pgx.CopyFromSlice(len(traces), func(i int) ([]any, error) {
			steps, err := json.Marshal(traces[i].Steps)
			return []any{[16]byte(traces[i].ID), int32(len(steps) + traces[i].Size()), steps, traces[i].Telemetry}, err
		}))
	return err
}

func addPeople(ctx context.Context, tx pgx.Tx, traces []Trace, now time.Time) error {
	people := db.AddPeopleParams{Now: now}
	for i := range traces {
		if t := &traces[i]; t.UserID != nil {
			people.WorkspaceIds, people.UserIds = append(people.WorkspaceIds, t.WorkspaceID), append(people.UserIds, *t.UserID)
			people.Names = append(people.Names, *cmp.Or(t.UserName, new("")))
		}
	}
	return db.New(tx).AddPeople(ctx, people)
}

func count(ctx context.Context, tx pgx.Tx, added []Trace) error {
	var workspaces, spaces []string
	for i := range added {
		t := &added[i]
		workspaces, spaces = append(workspaces, t.WorkspaceID), append(spaces, *cmp.Or(t.SpaceID, new("")))
		if t.SpaceID == nil {
			spaces[i] = string(t.Source) + "/" + t.AgentName
		}
	}
	return db.New(tx).AddTurnCounts(ctx, workspaces, spaces)
}
