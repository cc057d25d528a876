package sync

import (
	"context"
	"fmt"

	"github.com/genietrail/genietrail/sync/internal/db"
)

// DropLeftovers deletes the checkpoints of cancelled runs. The next run to end does that too, if there is one.
func (s *Service) DropLeftovers(ctx context.Context) error {
	if err := db.New(s.Pool).DropEndedCheckpoints(ctx); err != nil {
		return fmt.Errorf("delete the checkpoints of ended runs: %w", err)
	}
	return nil
}
