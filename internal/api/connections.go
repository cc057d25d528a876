package api

import (
	"context"
	"net/http"

	"github.com/genietrail/genietrail/internal/access"
	"github.com/genietrail/genietrail/internal/app"
	"github.com/genietrail/genietrail/internal/doctor"
	"github.com/genietrail/genietrail/internal/page"
	"github.com/genietrail/genietrail/inventory"
)

func (s *server) connectionRoutes() {
	serveJSON(s, route{pattern: "POST /connections", summary: "Connect a workspace", status: http.StatusCreated},
		func(ctx context.Context, caller access.Caller, in *struct{ Body inventory.Input }) (app.Connection, error) {
			return s.app.Connect(ctx, caller, in.Body)
		})

	serveJSON(s, route{pattern: "GET /connections", summary: "List connections", viewers: true},
		func(ctx context.Context, caller access.Caller, in *page.Request) (page.List[app.Connection], error) {
			all, err := s.app.Connections(ctx, caller)
			if err != nil {
				return page.List[app.Connection]{}, err
			}
			return page.Of(*in, all, func(c app.Connection) string { return c.ID })
		})

	serveJSON(s, route{pattern: "GET /connections/{id}", summary: "Read a connection", viewers: true},
		func(ctx context.Context, caller access.Caller, in *ByID) (app.Connection, error) {
			return s.app.Connection(ctx, caller, in.ID)
		})

	type update struct {
		ByID
		Body inventory.Input
	}
	serveJSON(s, route{pattern: "PATCH /connections/{id}", summary: "Change a connection"},
		func(ctx context.Context, caller access.Caller, in *update) (app.Connection, error) {
			return s.app.UpdateConnection(ctx, caller, in.ID, in.Body)
		})

	serveEmpty(s, route{pattern: "DELETE /connections/{id}", summary: "Disconnect a workspace"},
		func(ctx context.Context, caller access.Caller, in *ByID) error {
			return s.app.Disconnect(ctx, caller, in.ID)
		})

	serveJSON(s, route{pattern: "POST /connections/{id}/doctor", summary: "Test a workspace"},
		func(ctx context.Context, caller access.Caller, in *ByID) (doctor.Report, error) {
			return s.app.Examine(ctx, caller, in.ID)
		})

	type preview struct {
		ByID
		IgnoreRules string `query:"ignore_rules"`
	}
	serveJSON(s, route{pattern: "GET /connections/{id}/ignore-preview", summary: "Preview ignore rules"},
		func(ctx context.Context, caller access.Caller, in *preview) (page.List[app.RuleMatches], error) {
			return whole(s.app.PreviewRules(ctx, caller, in.ID, in.IgnoreRules))
		})
}
