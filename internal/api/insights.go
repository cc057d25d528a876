package api

import (
	"context"

	"github.com/genietrail/genietrail/internal/access"
	"github.com/genietrail/genietrail/internal/insight"
)

func (s *server) insightRoutes() {
	serveJSON(s, route{pattern: "GET /insights", summary: "Read insights", viewers: true},
		func(ctx context.Context, caller access.Caller, in *insight.Query) (insight.Report, error) {
			return s.app.Insights(ctx, caller, *in)
		})

	serveJSON(s, route{pattern: "GET /insights/reports", summary: "Read the reports on adoption, failures, tools, assets, tasks and policies", viewers: true},
		func(ctx context.Context, caller access.Caller, in *insight.Query) (insight.Reports, error) {
			return s.app.Reports(ctx, caller, *in)
		})
}
