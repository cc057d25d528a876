package app

import (
	"context"
	"fmt"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/genietrail/genietrail/coverage"
	"github.com/genietrail/genietrail/internal/access"
	"github.com/genietrail/genietrail/internal/jobs"
	"github.com/genietrail/genietrail/internal/trace"
	"github.com/genietrail/genietrail/inventory"
	"github.com/genietrail/genietrail/sync/table"
)

// TraceTable returns a connection's trace table.
func (a *App) TraceTable(ctx context.Context, caller access.Caller, connectionID string) (table.Table, error) {
	if err := caller.RequireAdmin(); err != nil {
		return table.Table{}, err
	}
	return a.tables.Get(ctx, connectionID)
}

// LastTraceTable returns a workspace's trace table as it was last saved, even while it is off.
func (a *App) LastTraceTable(ctx context.Context, caller access.Caller, workspaceID string) (table.Table, error) {
	if err := caller.RequireAdmin(); err != nil {
		return table.Table{}, err
	}
	return a.tables.LastSaved(ctx, workspaceID)
}

// SetTraceTable checks a table and its grants, turns it on or changes it, and starts a read.
func (a *App) SetTraceTable(ctx context.Context, caller access.Caller, connectionID string, in table.Input) (saved table.Table, err error) {
	if err := caller.RequireAdmin(); err != nil {
		return saved, err
	}
	conn, err := a.inventory.Connection(ctx, connectionID)
	if err != nil {
		return saved, err
	}
	verified, err := a.tables.Verify(ctx, conn, in)
	if err != nil {
		return saved, err
	}
	err = a.change(ctx, caller, access.Deed{Action: "trace_table.set", Target: connectionID}, func(tx pgx.Tx, deed *access.Deed) (err error) {
		saved, err = a.tables.Save(ctx, tx, connectionID, verified)
		deed.Detail = fmt.Sprintf("%s on warehouse %s, %s, services %q, all workspaces %v, audit log %v",
			saved.Name, saved.WarehouseID, saved.Schedule, saved.Services, saved.AllWorkspaces, saved.AuditLog)
		return err
	})
	return saved, err
}

// TurnTraceTableOff stops the reading of a connection's trace table. Its traces and its progress stay.
func (a *App) TurnTraceTableOff(ctx context.Context, caller access.Caller, connectionID string) error {
	return a.change(ctx, caller, access.Deed{Action: "trace_table.delete", Target: connectionID}, func(tx pgx.Tx, _ *access.Deed) error {
		return a.tables.TurnOff(ctx, tx, connectionID)
	})
}

// SyncTraceTable reads a connection's trace table now.
func (a *App) SyncTraceTable(ctx context.Context, caller access.Caller, connectionID string) (jobs.Run, error) {
	return a.start(ctx, caller, connectionID, func(tx pgx.Tx) (jobs.Run, error) {
		return a.tables.Queue(ctx, tx, connectionID, table.Sync, jobs.Params{})
	})
}

// BackfillTraceTable adds the turns of a window, widened to whole hours. Both ends are as the user typed them.
func (a *App) BackfillTraceTable(ctx context.Context, caller access.Caller, connectionID, from, to string) (jobs.Run, error) {
	return a.start(ctx, caller, connectionID, func(tx pgx.Tx) (jobs.Run, error) {
		start, end, err := trace.Window(from, to, a.Now())
		if err != nil {
			return jobs.Run{}, err
		}
		return a.tables.Queue(ctx, tx, connectionID, table.Backfill, jobs.Params{From: start, To: end})
	})
}

// products returns the coverage of those of a connection's products that the caller may see.
func (a *App) products(ctx context.Context, caller access.Caller, conn inventory.Connection) ([]coverage.Product, error) {
	products, err := a.coverage.Products(ctx, conn)
	return slices.DeleteFunc(products, func(p coverage.Product) bool {
		return !caller.IsAdmin() && (p.ProjectID == nil || !scope(caller).Covers(*p.ProjectID))
	}), err
}

func (a *App) readDueTables(ctx context.Context) error {
	return a.forEachConnection(ctx, a.tables.Due, func(tx pgx.Tx, id string) error { return a.tables.QueueIfDue(ctx, tx, id) })
}
