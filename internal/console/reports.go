package console

import (
	"cmp"
	"net/http"
	"slices"

	"github.com/genietrail/genietrail/internal/console/ui"
	"github.com/genietrail/genietrail/internal/insight"
	"github.com/genietrail/genietrail/internal/problem"
)

// reportsPage shares its filters and its window with the page of insights.
type reportsPage struct {
	insightsPage
	reports insight.Reports
}

func showReports(r *request) (err error) {
	p := reportsPage{insightsPage: insightsPage{query: readFilter[insight.Query](r)}}
	if p.reports, err = r.app.Reports(r.ctx, r.caller, p.query); problem.Is(err, http.StatusUnprocessableEntity) {
		p.refusal = problem.As(err)
	} else if err != nil {
		return err
	}
	p.From, p.To, p.Total = p.reports.From, p.reports.To, p.reports.Total
	if p.names, err = r.names(); err != nil {
		return err
	}
	return r.page("Reports", reportsView(r, p))
}

func (p reportsPage) productName(source string) string {
	return labelIn(sourceOptions(), source, ui.Words(source))
}

func (p reportsPage) workspaceName(id string) string {
	return labelIn(p.names.workspaceOptions(""), id, cmp.Or(id, "Unknown"))
}

func labelIn(options []ui.Option, value, otherwise string) string {
	if i := slices.IndexFunc(options, func(o ui.Option) bool { return o.Value == value }); i >= 0 {
		return options[i].Label
	}
	return otherwise
}

func asItIs(name string) string { return name }

// assetTurns lists the turns of the page's window that changed any asset.
func (p reportsPage) assetTurns() string { return tracesBehind(p.Total.Traces) + "&asset=any" }
