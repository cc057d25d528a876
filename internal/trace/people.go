package trace

import (
	"context"
	"fmt"
	"time"

	"github.com/genietrail/genietrail/internal/trace/internal/db"
)

// Unnamed returns the ids of a workspace's askers whose names are due to be looked up.
func (s *Store) Unnamed(ctx context.Context, workspaceID string) ([]string, error) {
	ids, err := db.New(s.pool).UnnamedPeople(ctx, workspaceID, s.now())
	if err != nil {
		return nil, fmt.Errorf("list unnamed askers: %w", err)
	}
	return ids, nil
}

// SetName records a look-up. With an empty name, the person is due again after the wait.
func (s *Store) SetName(ctx context.Context, workspaceID, userID, name string, wait time.Duration) error {
	params := db.SetNameParams{WorkspaceID: workspaceID, UserID: userID, LookUpAt: s.now().Add(wait)}
	if name != "" {
		params.Name = &name
	}
	if err := db.New(s.pool).SetName(ctx, params); err != nil {
		return fmt.Errorf("store an asker's name: %w", err)
	}
	return nil
}
