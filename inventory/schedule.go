package inventory

import (
	"context"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/genietrail/genietrail/inventory/internal/db"
)

// reschedule sets the next runs after a change. A sync that fell due during a pause, or that a rejected credential
// spoilt, is made up at once.
func (c *Connection) reschedule(before Connection, now time.Time) {
	if c.ScanSchedule.String() != before.ScanSchedule.String() {
		c.NextScanAt = c.ScanSchedule.Next(now)
	}
	if c.SyncSchedule.String() != before.SyncSchedule.String() {
		c.NextSyncAt, c.SyncScheduledAt = c.SyncSchedule.Next(now), now
	}
	if before.ID != "" && (before.SyncPaused && !c.SyncPaused || before.Status != c.Status) {
		c.NextSyncAt, c.SyncScheduledAt = now, now
	}
}

// Due returns the ids of the connections that have a scheduled scan or sync due.
func (s *Service) Due(ctx context.Context) ([]string, error) {
	ids, err := db.New(s.Pool).DueConnections(ctx, s.Now())
	if err != nil {
		return nil, fmt.Errorf("find the schedules that are due: %w", err)
	}
	return ids, nil
}

// ClaimDue moves a connection's schedules on and says which of them were due. Of several replicas, one is told so.
func (s *Service) ClaimDue(ctx context.Context, tx pgx.Tx, id string) (scan, sync bool, err error) {
	conn, err := Lock(ctx, tx, id)
	if err != nil {
		return false, false, err
	}
	now := s.Now()
	scan = !conn.ScanPaused && conn.ScanSchedule.Advance(&conn.NextScanAt, now)
	sync = !conn.SyncPaused && conn.SyncSchedule.Advance(&conn.NextSyncAt, now)
	if err := db.New(tx).SetNextRuns(ctx, conn.NextScanAt, conn.NextSyncAt, id); err != nil {
		return false, false, fmt.Errorf("move the schedules on: %w", err)
	}
	return scan, sync, nil
}
