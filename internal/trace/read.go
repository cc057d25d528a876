package trace

import (
	"context"
	"fmt"
	"strings"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/genietrail/genietrail/internal/problem"
	"github.com/genietrail/genietrail/internal/trace/internal/db"
)

// Get returns one trace, as the scope may see it.
func (s *Store) Get(ctx context.Context, scope Scope, id string) (Trace, error) {
	key, err := uuid.Parse(strings.TrimSpace(id))
	if err != nil {
		return Trace{}, problem.NotFound("trace", id)
	}
	traces, err := s.ByID(ctx, []uuid.UUID{key})
	if err != nil {
		return Trace{}, err
	}
	if len(traces) == 0 || !scope.Covers(traces[0].ProjectID) {
		return Trace{}, problem.NotFound("trace", id)
	}
	if !scope.Admin {
		traces[0].Redact()
	}
	return traces[0], nil
}

// ByID returns those of the traces that exist, whole and unredacted, oldest first.
func (s *Store) ByID(ctx context.Context, ids []uuid.UUID) ([]Trace, error) {
	return ByIDIn(ctx, s.pool, ids)
}

// ByIDIn is ByID as a transaction sees it.
func ByIDIn(ctx context.Context, conn db.DBTX, ids []uuid.UUID) ([]Trace, error) {
	return load(ctx, conn, "t.id = ANY ($1::uuid[])", ids)
}

// Continuations returns, by trace, the turns that go on from its approvals and questions.
func (s *Store) Continuations(ctx context.Context, traces []Trace) (map[uuid.UUID][]Continuation, error) {
	var ids []uuid.UUID
	for i := range traces {
		if traces[i].Telemetry != nil {
			ids = append(ids, traces[i].ID)
		}
	}
	continuations := map[uuid.UUID][]Continuation{}
	if len(ids) == 0 {
		return continuations, nil
	}
	rows, err := db.New(s.pool).ListContinuations(ctx, ids)
	if err != nil {
		return nil, fmt.Errorf("read the turns that continue a trace: %w", err)
	}
	for _, row := range rows {
		continuations[row.ContinuedID] = append(continuations[row.ContinuedID], Continuation{row.StepID, row.TraceID})
	}
	return continuations, nil
}

// InConversation returns a conversation's traces, whole and unredacted, oldest first. Outside a space, spaceID is empty.
func (s *Store) InConversation(ctx context.Context, workspaceID, spaceID, conversationID string) ([]Trace, error) {
	// IS NOT DISTINCT FROM keeps the planner off the space's index, which it would favour while a first load has no statistics.
	return load(ctx, s.pool, "t.conversation_id = $1 AND t.workspace_id = $2 AND t.space_id IS NOT DISTINCT FROM nullif($3, '')",
		conversationID, workspaceID, spaceID)
}

func load(ctx context.Context, conn db.DBTX, where string, args ...any) ([]Trace, error) {
	rows, _ := conn.Query(ctx, selectSummary()+`, s.steps, s.telemetry
		FROM traces t, LATERAL (SELECT * FROM trace_steps WHERE trace_id = t.id OFFSET 0) s WHERE `+where+` ORDER BY t.occurred_at, t.message_id`, args...)
	traces, err := pgx.CollectRows(rows, func(row pgx.CollectableRow) (t Trace, err error) {
		err = scanSummary(row, &t.Summary, &t.Steps, &t.Telemetry)
		return t, err
	})
	if err != nil {
		return nil, fmt.Errorf("read traces: %w", err)
	}
	return traces, nil
}
