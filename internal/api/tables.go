package api

import (
	"context"
	"net/http"

	"github.com/genietrail/genietrail/internal/access"
	"github.com/genietrail/genietrail/internal/jobs"
	"github.com/genietrail/genietrail/internal/optional"
	"github.com/genietrail/genietrail/sync/table"
)

func (s *server) tableRoutes() {
	type setting struct {
		ByID
		Body table.Input
	}
	serveJSON(s, route{pattern: "PUT /connections/{id}/trace-table", summary: "Turn on or change the trace table"},
		func(ctx context.Context, caller access.Caller, in *setting) (table.Table, error) {
			return s.app.SetTraceTable(ctx, caller, in.ID, in.Body)
		})

	serveJSON(s, route{pattern: "GET /connections/{id}/trace-table", summary: "Read the trace table's settings"},
		func(ctx context.Context, caller access.Caller, in *ByID) (table.Table, error) {
			return s.app.TraceTable(ctx, caller, in.ID)
		})

	serveEmpty(s, route{pattern: "DELETE /connections/{id}/trace-table", summary: "Turn off the trace table"},
		func(ctx context.Context, caller access.Caller, in *ByID) error {
			return s.app.TurnTraceTableOff(ctx, caller, in.ID)
		})

	serveJSON(s, route{pattern: "POST /connections/{id}/trace-table/sync", summary: "Sync the trace table now", status: http.StatusAccepted},
		func(ctx context.Context, caller access.Caller, in *ByID) (jobs.Run, error) {
			return s.app.SyncTraceTable(ctx, caller, in.ID)
		})

	type backfill struct {
		ByID
		Body *Window
	}
	serveJSON(s, route{pattern: "POST /connections/{id}/trace-table/backfill", summary: "Backfill the trace table", status: http.StatusAccepted},
		func(ctx context.Context, caller access.Caller, in *backfill) (jobs.Run, error) {
			return s.app.BackfillTraceTable(ctx, caller, in.ID, optional.OrZero(in.Body).From, optional.OrZero(in.Body).To)
		})
}
