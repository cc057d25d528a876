package console

import (
	"net/http"
	"strings"

	"github.com/genietrail/genietrail/internal/optional"
	"github.com/genietrail/genietrail/internal/problem"
	"github.com/genietrail/genietrail/sync/table"
)

func tableRoutes() []route {
	return []route{
		{"GET /connections/{id}/trace-table", admins, showTable},
		{"POST /connections/{id}/trace-table", admins, setTable},
		{"POST /connections/{id}/trace-table/sync", admins, readTable},
		{"POST /connections/{id}/trace-table/backfill", admins, backfillTable},
		{"POST /connections/{id}/trace-table/off", admins, turnTableOff},
	}
}

func tablePath(connectionID string) string { return connectionPath(connectionID) + "/trace-table" }

func showTable(r *request) error {
	conn, err := r.app.Connection(r.ctx, r.caller, r.PathValue("id"))
	if err != nil {
		return err
	}
	settings, err := r.app.TraceTable(r.ctx, r.caller, conn.ID)
	if problem.Is(err, http.StatusNotFound) {
		if settings, err = r.app.LastTraceTable(r.ctx, r.caller, conn.WorkspaceID); err != nil {
			return err
		}
		return r.connectionPage(conn, tableSettings(tablePath(conn.ID), settings, "Check and turn on"))
	}
	if err != nil {
		return err
	}
	report, err := r.app.Coverage(r.ctx, r.caller)
	if err != nil {
		return err
	}
	return r.connectionPage(conn, tableView(conn.ID, settings, productRows(report, spaceFilter{WorkspaceID: conn.WorkspaceID})))
}

func setTable(r *request) error {
	_, err := r.app.SetTraceTable(r.ctx, r.caller, r.PathValue("id"), table.Input{
		Table: r.FormValue("table"), WarehouseID: r.FormValue("warehouse_id"), Schedule: r.FormValue("schedule"),
		Services:      strings.FieldsFunc(r.FormValue("services"), func(c rune) bool { return c == ',' || c == '\n' }),
		AllWorkspaces: optional.OrZero(r.flag("all_workspaces")), AuditLog: optional.OrZero(r.flag("audit_log")),
	})
	if err != nil {
		return err
	}
	return r.done("", "Saved. The table can be read, and a read has started.")
}

func readTable(r *request) error {
	if _, err := r.app.SyncTraceTable(r.ctx, r.caller, r.PathValue("id")); err != nil {
		return err
	}
	return r.done(connectionPath(r.PathValue("id"))+"/runs", "Reading the trace table.")
}

func backfillTable(r *request) error {
	if _, err := r.app.BackfillTraceTable(r.ctx, r.caller, r.PathValue("id"), r.FormValue("from"), r.FormValue("to")); err != nil {
		return err
	}
	return r.done(connectionPath(r.PathValue("id"))+"/runs", "Backfilling from the trace table.")
}

func turnTableOff(r *request) error {
	if err := r.app.TurnTraceTableOff(r.ctx, r.caller, r.PathValue("id")); err != nil {
		return err
	}
	return r.done("", "The trace table is off. Its traces and settings are kept.")
}
