package console

import (
	"fmt"
	"math"
	"net/http"
	"time"

	"github.com/a-h/templ"

	"github.com/genietrail/genietrail/coverage"
	"github.com/genietrail/genietrail/internal/console/ui"
	"github.com/genietrail/genietrail/internal/insight"
	"github.com/genietrail/genietrail/internal/problem"
)

// shownSpaces is the length of a table of spaces, until the reader asks for all.
const shownSpaces = 15

func insightRoutes() []route {
	return []route{{"GET /insights", viewers, showInsights}, {"GET /reports", viewers, showReports}}
}

type insightsPage struct {
	insight.Report
	query   insight.Query
	names   names
	refusal *problem.Error // of the query
}

func showInsights(r *request) (err error) {
	p := insightsPage{query: readFilter[insight.Query](r)}
	if p.Report, err = r.app.Insights(r.ctx, r.caller, p.query); problem.Is(err, http.StatusUnprocessableEntity) {
		p.refusal = problem.As(err)
	} else if err != nil {
		return err
	}
	if p.names, err = r.names(); err != nil {
		return err
	}
	return r.page("Insights", insightsView(r, p))
}

func activitySection(r *request, s coverage.Space) (templ.Component, error) {
	if s.Turns == 0 {
		return nil, nil
	}
	query := insight.Query{WorkspaceID: s.WorkspaceID, SpaceID: s.ID}
	report, err := r.app.Insights(r.ctx, r.caller, query)
	return activityView(report, filterURL("/insights", query)), err
}

func tracesBehind(link insight.Link) string { return "/traces?" + string(link) }

func (p insightsPage) windows(r *request) []ui.Link {
	var links []ui.Link
	for _, window := range []ui.Option{{Value: "7d", Label: "7 days"}, {Label: "30 days"}, {Value: "90d", Label: "90 days"}, {Value: "all", Label: "All"}} {
		links = append(links, ui.Link{
			Label: window.Label, Href: r.with("from", window.Value, "to", ""), Current: p.query.From == window.Value && p.query.To == "",
		})
	}
	return links
}

func (p insightsPage) period() string {
	const date = "Jan 2, 2006"
	last := p.To.Add(-time.Microsecond).Format(date)
	if p.From == nil {
		return "All history up to " + last + ", in UTC"
	}
	return p.From.Format(date) + " to " + last + ", in UTC"
}

// daily gives a chart a point for each day.
func daily(chart ui.Chart, days []insight.Day, measure func(insight.Day) (tip string, behind insight.Link, values []float64)) ui.Chart {
	for _, day := range days {
		date, _ := time.Parse(time.DateOnly, day.Date) // insight wrote it so
		tip, behind, values := measure(day)
		chart.Points = append(chart.Points, ui.Point{
			Label: date.Format("Jan 2"), Tip: date.Format("Mon, Jan 2, 2006") + "\n" + tip, Href: tracesBehind(behind), Values: values,
		})
	}
	return chart
}

func countChart(label string, series ...ui.Series) ui.Chart {
	return ui.Chart{Label: label, Series: series, Whole: true, Format: func(n float64) string { return ui.Number(int64(n)) }}
}

func turnsChart(days []insight.Day) ui.Chart {
	chart := countChart("Turns a day", ui.Series{Name: "Not failed", Tone: ui.Info}, ui.Series{Name: "Failed", Tone: ui.Bad})
	return daily(chart, days, func(d insight.Day) (string, insight.Link, []float64) {
		return fmt.Sprintf("%s, %s failed", ui.Count(d.Turns, "turn"), ui.Number(d.Failure.Count)), d.Traces,
			[]float64{float64(d.Turns - d.Failure.Count), float64(d.Failure.Count)}
	})
}

func usersChart(days []insight.Day) ui.Chart {
	return daily(countChart("Active users a day", ui.Series{Tone: ui.Info}), days, func(d insight.Day) (string, insight.Link, []float64) {
		return ui.Count(d.ActiveUsers, "user"), d.Traces, []float64{float64(d.ActiveUsers)}
	})
}

func latencyChart(days []insight.Day) ui.Chart {
	chart := ui.Chart{
		Label: "Latency", Lines: true, Whole: true, Series: []ui.Series{{Name: "p50", Tone: ui.Info}, {Name: "p95", Tone: ui.Warn}},
		Format: func(seconds float64) string { return ui.Number(int64(seconds)) + " s" },
	}
	return daily(chart, days, func(d insight.Day) (string, insight.Link, []float64) {
		p50, p95 := d.Latency.P50.MS, d.Latency.P95.MS
		if p50 == nil || p95 == nil {
			return "No latency is known", d.Traces, []float64{math.NaN(), math.NaN()}
		}
		return fmt.Sprintf("p50 %s, p95 %s, of %s", ui.Milliseconds(*p50), ui.Milliseconds(*p95), ui.Count(d.Latency.Of, "turn")),
			d.Latency.P95.Traces, []float64{float64(*p50) / 1000, float64(*p95) / 1000}
	})
}

// rateKind is one of the rates of a set of turns.
type rateKind struct {
	label, unit string // unit names the denominator
	tone        ui.Tone
	of          func(insight.Figures) insight.Rate
}

func rateKinds() []rateKind {
	return []rateKind{
		{"Failed", "turns", ui.Bad, func(f insight.Figures) insight.Rate { return f.Failure }},
		{"Thumbs down", "rated", ui.Warn, func(f insight.Figures) insight.Rate { return f.ThumbsDown }},
		{"Empty result", "with SQL", ui.Neutral, func(f insight.Figures) insight.Rate { return f.EmptyResult }},
	}
}

func (k rateKind) chart(days []insight.Day) ui.Chart {
	chart := ui.Chart{Label: k.label, Series: []ui.Series{{Tone: k.tone}}, Whole: true, Format: func(percent float64) string { return ui.Percent(percent / 100) }}
	return daily(chart, days, func(d insight.Day) (string, insight.Link, []float64) {
		rate := k.of(d.Figures)
		if rate.Rate == nil {
			return "0 of 0 " + k.unit, rate.OfTraces, []float64{math.NaN()}
		}
		return fmt.Sprintf("%s: %s of %s %s", share(rate), ui.Number(rate.Count), ui.Number(rate.Of), k.unit), rate.Traces, []float64{100 * *rate.Rate}
	})
}

func share(rate insight.Rate) string {
	if rate.Rate == nil {
		return "–"
	}
	return ui.Percent(*rate.Rate)
}

func latency(p insight.Percentile) string {
	if p.MS == nil {
		return "Unknown"
	}
	return ui.Milliseconds(*p.MS)
}

// firstOf cuts a table of spaces short, unless the address asks for all of it.
func firstOf[T any](r *request, table string, rows []T) []T {
	if r.FormValue("show") == table {
		return rows
	}
	return rows[:min(len(rows), shownSpaces)]
}
