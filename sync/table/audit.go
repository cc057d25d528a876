package table

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/genietrail/genietrail/connector"
	"github.com/genietrail/genietrail/internal/jobs"
	"github.com/genietrail/genietrail/sync/table/internal/db"
)

const (
	// auditReach is how long events are kept, and so how far back blind spots are counted.
	auditReach = 7 * 24 * time.Hour
	// A row that arrives more than auditOverlap after its event is missed, and its change is left to the sweep.
	auditOverlap = 24 * time.Hour
)

func auditFailure(err error) string {
	return fmt.Sprintf("system.access.audit cannot be read, because %v", err)
}

// readAuditLog notes a failure of Databricks and goes on: the log is only a hint.
func (r *reading) readAuditLog(ctx context.Context) error {
	startedAt, workspaceID := r.Now(), r.table.workspaceID
	from := startedAt.Add(-auditReach)
	if last := r.table.AuditReadAt; last != nil && last.Add(-auditOverlap).After(from) {
		from = last.Add(-auditOverlap)
	}
	failure := r.client.AuditEvents(ctx, r.table.WarehouseID, workspaceID, from, func(events []connector.AuditEvent) error {
		return r.storeEvents(ctx, events)
	})
	if failure != nil && connector.CauseOf(failure) == "" {
		return failure
	}
	return r.inTx(ctx, func(_ pgx.Tx, q *db.Queries) (jobs.Progress, error) {
		if failure != nil {
			return jobs.Progress{}, q.SetAuditFailed(ctx, auditFailure(failure), workspaceID)
		}
		return jobs.Progress{}, q.SetAuditRead(ctx, startedAt, workspaceID, startedAt.Add(-auditReach))
	})
}

// storeEvents hints in the transaction that first stores an event, so that each acts exactly once.
func (r *reading) storeEvents(ctx context.Context, events []connector.AuditEvent) error {
	events = slices.DeleteFunc(events, func(e connector.AuditEvent) bool { return e.SpaceID == "" })
	rows := db.AddAuditEventsParams{WorkspaceID: r.table.workspaceID}
	for _, e := range events {
		rows.Ids, rows.At, rows.Deeds = append(rows.Ids, e.ID), append(rows.At, e.At), append(rows.Deeds, string(e.Deed))
		rows.SpaceIds, rows.ConversationIds = append(rows.SpaceIds, e.SpaceID), append(rows.ConversationIds, e.ConversationID)
	}
	return r.inTx(ctx, func(tx pgx.Tx, q *db.Queries) (jobs.Progress, error) {
		added, err := q.AddAuditEvents(ctx, rows)
		if err != nil {
			return jobs.Progress{}, err
		}
		slices.Sort(added)
		return jobs.Progress{}, r.Hint(ctx, tx, r.table.workspaceID, slices.DeleteFunc(events, func(e connector.AuditEvent) bool {
			_, isNew := slices.BinarySearch(added, e.ID)
			return !isNew
		}))
	})
}
