package insight_test

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"net/url"
	"reflect"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/genietrail/genietrail/internal/insight"
	"github.com/genietrail/genietrail/internal/page"
	"github.com/genietrail/genietrail/internal/trace"
)

// The figures must equal a plain recount, and each link must list the very traces that were counted, whatever was
// added, changed, deleted or packed before.
func TestReportEqualsARecount(t *testing.T) {
	w := newWorld(t)
	stored, serial := map[string]trace.Trace{}, 0
	rapid.Check(t, func(rt *rapid.T) {
		var batch trace.Batch
		for range rapid.IntRange(0, 4).Draw(rt, "added") {
			serial++
			batch.Added = append(batch.Added, w.draw(rt, fmt.Sprint(serial)))
		}
		ids := slices.Sorted(maps.Keys(stored))
		if len(ids) > 30 {
			batch.Changed = append(batch.Changed, w.draw(rt, ids[len(ids)-1]))
			w.exec("UPDATE traces SET project_id = $1 WHERE message_id = $2", w.projects[0], ids[len(ids)-2])
			moved := stored[ids[len(ids)-2]]
			moved.ProjectID = w.projects[0]
			stored[moved.MessageID] = moved
			w.exec("DELETE FROM traces WHERE message_id = ANY ($1)", ids[:3])
			maps.DeleteFunc(stored, func(id string, _ trace.Trace) bool { return slices.Contains(ids[:3], id) })
		}
		w.write(batch)
		for _, t := range slices.Concat(batch.Added, batch.Changed) {
			stored[t.MessageID] = t
		}
		if rapid.Bool().Draw(rt, "pack") {
			w.Must(w.insights.Pack(w.Ctx))
		}
		w.compare(rt, slices.Collect(maps.Values(stored)))
	})
}

func one[T any](rt *rapid.T, label string, values ...T) T {
	return rapid.SampledFrom(values).Draw(rt, label)
}

// moment falls on, or just beside, the edge of a day.
func (w *world) moment(rt *rapid.T) time.Time {
	return w.today.AddDate(0, 0, -one(rt, "days ago", 1, 2, 3, 4, 5, 6, 7, 29, 30, 400)).
		Add(one(rt, "into the day", 0, -time.Microsecond, 11*time.Hour))
}

func (w *world) draw(rt *rapid.T, id string) trace.Trace {
	t := w.turn(id, one(rt, "space", 0, 1), w.moment(rt), one(rt, "question", "orders", "refunds", "stock", "own "+id))
	t.ProjectID = one(rt, "project", t.ProjectID, w.projects[0])
	t.Status = one(rt, "status", trace.Completed, trace.Failed, trace.Cancelled, trace.ResultExpired)
	t.UserID = one(rt, "user", nil, new("ana"), new("bo"), new(id))
	t.Rating = one(rt, "rating", nil, new(trace.Up), new(trace.Down))
	t.LatencyMS = rapid.Ptr(rapid.Int64Range(0, 7_200_000), true).Draw(rt, "latency")
	if rows := one(rt, "rows", nil, new(int64(0)), new(int64(3))); rows != nil {
		t.Steps = []trace.Step{{Name: trace.QueryStep, Output: trace.Output{RowCount: rows}}}
	}
	if one(rt, "from Genie One", false, false, true) {
		t.Source, t.SpaceID = "genie_one", nil
	}
	return t
}

type turns []trace.Trace

func (ts turns) where(keep func(trace.Trace) bool) turns {
	return slices.DeleteFunc(slices.Clone(ts), func(t trace.Trace) bool { return !keep(t) })
}

func (w *world) compare(rt *rapid.T, all turns) {
	scope := one(rt, "scope", trace.Scope{Admin: true}, trace.Scope{ProjectIDs: w.projects[:1]}, trace.Scope{ProjectIDs: w.projects[1:]})
	query := one(rt, "query", insight.Query{}, insight.Query{SpaceID: w.spaces[0]}, insight.Query{ProjectID: w.projects[0]},
		insight.Query{Source: "genie_one"}, insight.Query{WorkspaceID: w.Workspace.ID}, insight.Query{WorkspaceID: "1"})
	from, to := w.today.AddDate(0, 0, -29), w.today.AddDate(0, 0, 1)
	switch one(rt, "window", "default", "all", "chosen") {
	case "all":
		query.From, from = "all", time.Time{}
	case "chosen":
		from = w.moment(rt)
		to = from.Add(one(rt, "length", time.Microsecond, 12*time.Hour, 24*time.Hour, 100*time.Hour))
		query.From, query.To = from.Format(time.RFC3339Nano), to.Format(time.RFC3339Nano)
	}
	all = all.where(func(t trace.Trace) bool {
		return scope.Covers(t.ProjectID) && !t.OccurredAt.Before(from) && t.OccurredAt.Before(to) &&
			cmp.Or(query.ProjectID, t.ProjectID) == t.ProjectID && cmp.Or(query.WorkspaceID, t.WorkspaceID) == t.WorkspaceID &&
			cmp.Or(trace.Source(query.Source), t.Source) == t.Source && (query.SpaceID == "" || inSpace(query.SpaceID)(t))
	})
	report, err := w.insights.Report(w.Ctx, scope, query)
	w.Must(err)

	// Listing takes time, so each round follows the links of one kind of row.
	linked := one(rt, "links", "total", "day", "space", "question")
	check := func(kind string) recount { return recount{rt, w, scope, kind == linked} }
	check("total").figures(report.Total, all)
	var inDays, inSpaces int64
	for _, day := range report.Days {
		r := check("day")
		r.links = r.links && inDays == 0 && day.Turns > 0
		r.figures(day.Figures, all.where(func(t trace.Trace) bool { return t.OccurredAt.Format(time.DateOnly) == day.Date }))
		inDays += day.Turns
	}
	for _, space := range report.Spaces {
		check("space").figures(space.Figures, all.where(inSpace(space.SpaceID)))
		inSpaces += space.Turns
	}
	check("").count("turns of all days", inDays, "", all)
	check("").count("turns of all spaces", inSpaces, "", all.where(func(t trace.Trace) bool { return t.SpaceID != nil }))
	check("question").questions(report.Questions, all)
}

func inSpace(id string) func(trace.Trace) bool {
	return func(t trace.Trace) bool { return t.SpaceID != nil && *t.SpaceID == id }
}

type recount struct {
	*rapid.T
	w     *world
	scope trace.Scope
	links bool
}

func (r recount) figures(got insight.Figures, all turns) {
	r.usage(got, all)
	queried := all.where(func(t trace.Trace) bool { return len(t.Steps) > 0 })
	r.rate("empty results", got.EmptyResult, queried, func(t trace.Trace) bool {
		return *t.Steps[0].Output.RowCount == 0 && trace.Succeeded(t.Status)
	})
	timed := all.where(func(t trace.Trace) bool { return t.LatencyMS != nil })
	slices.SortFunc(timed, func(a, b trace.Trace) int { return cmp.Compare(*a.LatencyMS, *b.LatencyMS) })
	r.count("timed turns", got.Latency.Of, got.Latency.OfTraces, timed)
	for share, got := range map[float64]insight.Percentile{50: got.Latency.P50, 95: got.Latency.P95} {
		var want *int64
		if len(timed) > 0 {
			want = timed[int(math.Ceil(share*float64(len(timed))/100))-1].LatencyMS
		}
		r.equal(fmt.Sprint("p", share), got.MS, want)
		r.lists(got.Traces, timed.where(func(t trace.Trace) bool { return *t.LatencyMS >= *want }))
	}
}

func (r recount) usage(got insight.Figures, all turns) {
	r.count("turns", got.Turns, got.Traces, all)
	users := map[string]bool{}
	for _, t := range all.where(func(t trace.Trace) bool { return t.UserID != nil }) {
		users[*t.UserID] = true
	}
	r.equal("active users", got.ActiveUsers, int64(len(users)))
	r.rate("failures", got.Failure, all, func(t trace.Trace) bool { return t.Status == trace.Failed })
	r.rate("thumbs down", got.ThumbsDown, all.where(func(t trace.Trace) bool { return t.Rating != nil }),
		func(t trace.Trace) bool { return *t.Rating == trace.Down })
}

func (r recount) questions(got []insight.Question, all turns) {
	repeated := map[string]turns{}
	for _, t := range all {
		repeated[t.Question] = append(repeated[t.Question], t)
	}
	maps.DeleteFunc(repeated, func(_ string, ts turns) bool { return len(ts) < 2 })
	r.equal("repeated questions", len(got), len(repeated))
	for _, q := range got {
		r.usage(insight.Figures{Turns: q.Turns, ActiveUsers: q.ActiveUsers, Traces: q.Traces, Failure: q.Failure, ThumbsDown: q.ThumbsDown}, repeated[q.Question])
	}
}

func (r recount) rate(what string, got insight.Rate, of turns, counts func(trace.Trace) bool) {
	r.count(what, got.Count, got.Traces, of.where(counts))
	r.count("the denominator of "+what, got.Of, got.OfTraces, of)
	var want *float64
	if len(of) > 0 {
		want = new(float64(len(of.where(counts))) / float64(len(of)))
	}
	r.equal("the rate of "+what, got.Rate, want)
}

func (r recount) count(what string, got int64, link insight.Link, want turns) {
	r.equal(what, got, int64(len(want)))
	r.lists(link, want)
}

func (r recount) lists(link insight.Link, want turns) {
	if !r.links {
		return
	}
	values, err := url.ParseQuery(string(link))
	r.w.Must(err)
	var filter trace.Filter
	for field, value := range reflect.ValueOf(&filter).Elem().Fields() {
		value.SetString(values.Get(field.Tag.Get("query")))
	}
	r.equal("the filter as the API reads it", filter.Encode(), values.Encode())
	list, err := r.w.store.List(r.w.Ctx, r.scope, filter, page.Request{Limit: page.MaxLimit})
	r.w.Must(err)
	listed, wanted := map[string]bool{}, map[string]bool{}
	for _, t := range list.Items {
		listed[t.MessageID] = true
	}
	for _, t := range want {
		wanted[t.MessageID] = true
	}
	r.equal("the traces of "+string(link), listed, wanted)
}

func (r recount) equal(what string, got, want any) {
	if !reflect.DeepEqual(got, want) {
		r.Fatalf("%s: got %v, want %v", what, reflect.Indirect(reflect.ValueOf(got)), reflect.Indirect(reflect.ValueOf(want)))
	}
}
