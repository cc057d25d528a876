package app

import (
	"context"

	"github.com/genietrail/genietrail/internal/access"
	"github.com/genietrail/genietrail/internal/insight"
)

// Insights reports on the turns that the query selects and the caller may read.
func (a *App) Insights(ctx context.Context, caller access.Caller, query insight.Query) (insight.Report, error) {
	return a.insights.Report(ctx, scope(caller), query)
}

// Reports breaks down the turns that the query selects and the caller may read.
func (a *App) Reports(ctx context.Context, caller access.Caller, query insight.Query) (insight.Reports, error) {
	return a.insights.Reports(ctx, scope(caller), query)
}
