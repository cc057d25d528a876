package app

import (
	"context"
	"fmt"
)

// pruneBatch is how many rows one statement deletes, so that none holds its locks for long.
const pruneBatch = 5000

// prune deletes the service's records of its own work once they are old. It never touches a trace or the audit log.
func (a *App) prune(ctx context.Context) error {
	// First, since a checkpoint's reads are found through its run.
	if err := a.sync.DropLeftovers(ctx); err != nil {
		return err
	}
	for _, records := range []struct {
		name  string
		prune func(ctx context.Context, size int32) (deleted int64, err error)
	}{
		{"runs", a.runs.Prune},
		{"coverage changes", a.coverage.Prune},
		{"alerts", a.alerts.PruneAlerts},
		{"alert deliveries", a.alerts.PruneDeliveries},
		{"sessions", a.access.PruneSessions},
	} {
		for deleted := int64(pruneBatch); deleted == pruneBatch; {
			var err error
			if deleted, err = records.prune(ctx, pruneBatch); err != nil {
				return fmt.Errorf("delete old %s: %w", records.name, err)
			}
		}
	}
	return nil
}
