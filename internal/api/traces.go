package api

import (
	"context"

	"github.com/genietrail/genietrail/internal/access"
	"github.com/genietrail/genietrail/internal/app"
	"github.com/genietrail/genietrail/internal/page"
	"github.com/genietrail/genietrail/internal/trace"
)

func (s *server) traceRoutes() {
	type listing struct {
		trace.Filter
		page.Request
	}
	serveJSON(s, route{pattern: "GET /traces", summary: "List traces", viewers: true},
		func(ctx context.Context, caller access.Caller, in *listing) (page.List[trace.Summary], error) {
			return s.app.Traces(ctx, caller, in.Filter, in.Request)
		})

	serveJSON(s, route{pattern: "GET /traces/{id}", summary: "Read a trace", viewers: true},
		func(ctx context.Context, caller access.Caller, in *ByID) (app.Trace, error) {
			return s.app.Trace(ctx, caller, in.ID)
		})
}
