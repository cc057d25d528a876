package export

import (
	"context"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/genietrail/genietrail/internal/export/internal/db"
)

// stalledAfter is long enough for a receiver to restart without anyone being told.
const stalledAfter = 15 * time.Minute

// Stall is a destination that traces no longer reach.
type Stall struct {
	ID, Name  string
	ProjectID *string
	Paused    bool
	Rejecting bool // the receiver answers, but rejects all that it is sent
}

// Stalls returns the destinations that have failed for a quarter of an hour while traces wait, or that reject them all.
func (s *Service) Stalls(ctx context.Context, tx pgx.Tx) ([]Stall, error) {
	rows, err := db.New(tx).StalledDestinations(ctx, tooManyForChance, s.Now().Add(-stalledAfter))
	if err != nil {
		return nil, fmt.Errorf("find the stalled destinations: %w", err)
	}
	stalls := make([]Stall, len(rows))
	for i, row := range rows {
		stalls[i] = Stall(row)
	}
	return stalls, nil
}
