package trace

import (
	"context"
	"fmt"
	"slices"

	"github.com/google/uuid"

	"github.com/genietrail/genietrail/internal/trace/internal/db"
)

// Outgoing is ByID for what is sent to another service. Stored traces follow a new rule only after a while, so it leaves out
// those that are about to be deleted, and gives the others the form that they are about to get.
func (s *Store) Outgoing(ctx context.Context, ids []uuid.UUID) ([]Trace, error) {
	traces, err := s.ByID(ctx, ids)
	if err != nil {
		return nil, err
	}
	rules, err := s.Rules(ctx)
	if err != nil {
		return nil, err
	}
	erased, err := db.New(s.pool).ListErasedTraces(ctx, ids)
	if err != nil {
		return nil, fmt.Errorf("look for erased traces: %w", err)
	}
	return slices.DeleteFunc(rules.allowed(traces, erased), func(t Trace) bool {
		return t.DeletedAtSource && rules.projects[t.ProjectID].FollowDeletions
	}), nil
}
