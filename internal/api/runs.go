package api

import (
	"context"
	"net/http"

	"github.com/genietrail/genietrail/internal/access"
	"github.com/genietrail/genietrail/internal/jobs"
	"github.com/genietrail/genietrail/internal/optional"
	"github.com/genietrail/genietrail/internal/page"
)

// SyncOptions is the body of a sync.
type SyncOptions struct {
	Full *bool `json:"full,omitempty" doc:"Read every conversation. Default: false for a connection, true for a space"`
}

// Window is the body of a backfill.
type Window struct {
	From string `json:"from,omitempty" doc:"A time, a date, or a duration such as 90d for that long ago. Default: all history"`
	To   string `json:"to,omitempty" doc:"Default: now. A date includes that day"`
}

func (s *server) runRoutes() {
	serveJSON(s, route{pattern: "POST /connections/{id}/scan", summary: "Scan now", status: http.StatusAccepted},
		func(ctx context.Context, caller access.Caller, in *ByID) (jobs.Run, error) {
			return s.app.Scan(ctx, caller, in.ID)
		})

	type syncConnection struct {
		ByID
		Body *SyncOptions
	}
	serveJSON(s, route{pattern: "POST /connections/{id}/sync", summary: "Sync a connection now", status: http.StatusAccepted},
		func(ctx context.Context, caller access.Caller, in *syncConnection) (jobs.Run, error) {
			return s.app.Sync(ctx, caller, in.ID, "", optional.OrZero(optional.OrZero(in.Body).Full))
		})

	type syncSpace struct {
		BySpace
		Body *SyncOptions
	}
	serveJSON(s, route{pattern: "POST /connections/{id}/spaces/{space_id}/sync", summary: "Sync a space now", status: http.StatusAccepted},
		func(ctx context.Context, caller access.Caller, in *syncSpace) (jobs.Run, error) {
			full := optional.OrZero(in.Body).Full
			return s.app.Sync(ctx, caller, in.ID, in.SpaceID, full == nil || *full)
		})

	type backfill struct {
		BySpace
		Body *Window
	}
	serveJSON(s, route{pattern: "POST /connections/{id}/spaces/{space_id}/backfill", summary: "Backfill a space", status: http.StatusAccepted},
		func(ctx context.Context, caller access.Caller, in *backfill) (jobs.Run, error) {
			return s.app.Backfill(ctx, caller, in.ID, in.SpaceID, optional.OrZero(in.Body).From, optional.OrZero(in.Body).To)
		})

	type listing struct {
		jobs.Filter
		page.Request
	}
	serveJSON(s, route{pattern: "GET /runs", summary: "List runs"},
		func(ctx context.Context, caller access.Caller, in *listing) (page.List[jobs.Run], error) {
			return s.app.Runs(ctx, caller, in.Filter, in.Request)
		})

	serveJSON(s, route{pattern: "GET /runs/{id}", summary: "Read a run"},
		func(ctx context.Context, caller access.Caller, in *ByID) (jobs.Run, error) {
			return s.app.RunByID(ctx, caller, in.ID)
		})

	serveJSON(s, route{pattern: "POST /runs/{id}/cancel", summary: "Cancel a run"},
		func(ctx context.Context, caller access.Caller, in *ByID) (jobs.Run, error) {
			return s.app.CancelRun(ctx, caller, in.ID)
		})
}
