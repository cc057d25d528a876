package insight_test

import (
	"fmt"
	"net/url"
	"reflect"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/genietrail/genietrail/internal/insight"
	"github.com/genietrail/genietrail/internal/page"
	"github.com/genietrail/genietrail/internal/trace"
)

func call(tool string, out trace.Output) trace.Step {
	return trace.Step{Type: trace.ToolStep, Name: tool, Output: out}
}

// tracedTurns returns a turn in a space, in the first project, and turns of the other sources, in the second.
func (w *world) tracedTurns() []trace.Trace {
	var turns []trace.Trace
	add := func(source trace.Source, user string, failure *string, steps ...trace.Step) *trace.Trace {
		n := len(turns)
		t := w.turn(fmt.Sprint("m", n), min(n, 1), w.today.Add(time.Duration(n-20)*time.Hour), fmt.Sprint("Question ", n))
		t.Source, t.UserID, t.UserName, t.Steps, t.LatencyMS = source, &user, &user, steps, new(int64(1000*(n+1)))
		if t.ErrorType = failure; failure != nil {
			t.Status = trace.Failed
		}
		turns = append(turns, t)
		return &turns[n]
	}
	broken := trace.Output{Error: "no"}
	add(trace.GenieSpace, "ann", nil, call("execute_sql", broken), call("execute_sql", trace.Output{}), call("create_file", trace.Output{}))
	add(trace.GenieOne, "ann", nil, call("create_canvas", trace.Output{}), trace.Step{Type: trace.ToolStep, Name: "request_approval delete_file", Pause: true}).Channel = new("slack")
	add(trace.GenieOne, "bob", new("RATE & LIMIT")).ScheduledTaskID = new("nightly")
	add(trace.GenieOne, "bob", nil).ScheduledTaskID = new("nightly")
	edit := trace.Step{Type: trace.ToolStep, Name: "editAsset", Input: trace.Input{Arguments: `{"assetId":"d1"}`}}
	add(trace.GenieCode, "cy", nil, call("createAsset", trace.Output{AssetID: "d1"}), edit, call("updateTodos", trace.Output{}),
		call("unpublishDashboard", trace.Output{}), call("deleteAsset", trace.Output{Outcome: "USER_REJECTED"}), call("publishDashboard", broken))
	crashed := add(trace.GenieCode, "cy", nil)
	crashed.Status, crashed.Outcome = trace.Failed, new("error")
	judged := func(verdicts ...trace.Verdict) trace.Step {
		return trace.Step{Type: trace.CompletionStep, Output: trace.Output{Verdicts: verdicts}}
	}
	add(trace.Gateway, "dee", new(trace.BlockedByPolicy), judged(trace.Verdict{Policy: "cards", Action: "DENY"}, trace.Verdict{Policy: "cards", Action: "DENY"}))
	add(trace.Gateway, "dee", nil, judged(trace.Verdict{Policy: "cards", Action: "ALLOW"}, trace.Verdict{Policy: "tone\n", Action: "ALLOW", DryRunAction: "DENY"}))
	return turns
}

// lines returns the reports in brief, and fails the test for a link that lists other turns than were counted.
func (w *world) lines(scope trace.Scope) []string {
	w.T.Helper()
	r, err := w.insights.Reports(w.Ctx, scope, insight.Query{})
	w.Must(err)
	var lines []string
	add := func(link insight.Link, turns int64, format string, args ...any) {
		lines = append(lines, fmt.Sprintf(format, args...))
		if listed := w.listed(scope, link); listed != turns {
			w.T.Errorf("%s: its link lists %d turns, not %d", lines[len(lines)-1], listed, turns)
		}
	}
	for i, groups := range [][]insight.Group{r.Products, r.Channels} {
		for _, g := range groups {
			add(g.Traces, g.Turns, "%s %s: %d by %d, p95 %d", []string{"product", "channel"}[i], g.Name, g.Turns, g.ActiveUsers, *g.Latency.P95.MS)
		}
	}
	for _, g := range r.Workspaces {
		add(g.Traces, r.Total.Turns, "workspace: %d", g.Turns)
	}
	for i, counts := range [][]insight.Count{r.Failures, r.Outcomes, r.Assets, r.Blocked, r.DryRuns} {
		for _, c := range counts {
			add(c.Traces, c.Turns, "%s %s: %d", []string{"failure", "outcome", "assets", "blocked", "dry run"}[i], c.Name, c.Count)
		}
	}
	for _, tool := range r.Tools {
		if tool.Failure.Count > 0 {
			add(tool.Failure.Traces, 1, "tool %s: %d of %d failed, in %d turn", tool.Name, tool.Failure.Count, tool.Failure.Of, w.listed(scope, tool.Traces))
		}
	}
	for _, task := range r.Tasks {
		add(task.Failure.Traces, task.Failure.Count, "task %s: %d of %d failed, %v before the last", task.Name, task.Failure.Count, task.Turns, task.LastRunAt.Sub(*task.LastFailedAt))
	}
	for _, c := range r.Changes {
		id := "none"
		if c.AssetID != nil {
			id = *c.AssetID
		}
		lines = append(lines, fmt.Sprintf("%s %s %s", *c.UserName, c.Action, id))
	}
	return lines
}

func (w *world) listed(scope trace.Scope, link insight.Link) int64 {
	values, err := url.ParseQuery(string(link))
	w.Must(err)
	var filter trace.Filter
	for field, value := range reflect.ValueOf(&filter).Elem().Fields() {
		value.SetString(values.Get(field.Tag.Get("query")))
	}
	list, err := w.store.List(w.Ctx, scope, filter, page.Request{})
	w.Must(err)
	return int64(len(list.Items))
}

func (w *world) wantLines(scope trace.Scope, want ...string) {
	w.T.Helper()
	for _, when := range []string{"before", "after"} {
		if diff := cmp.Diff(want, w.lines(scope)); diff != "" {
			w.T.Errorf("the reports %s packing (-want +got):\n%s", when, diff)
		}
		w.Must(w.insights.Pack(w.Ctx))
	}
}

func TestReportsCountWhatTheirLinksList(t *testing.T) {
	w := newWorld(t)
	outside := w.tracedTurns()[1]
	outside.ID[0], outside.OccurredAt = ^outside.ID[0], w.today.Add(-29*24*time.Hour-time.Second)
	w.write(trace.Batch{Added: append(w.tracedTurns(), outside)})
	w.wantLines(trace.Scope{Admin: true},
		"product genie_one: 3 by 2, p95 4000", "product gateway: 2 by 1, p95 8000", "product genie_code: 2 by 1, p95 6000", "product genie_space: 1 by 1, p95 1000",
		"channel slack: 1 by 1, p95 2000", "workspace: 8",
		"failure BLOCKED_BY_POLICY: 1", "failure RATE & LIMIT: 1", "failure error: 1", "outcome error: 1",
		"assets created: 2", "assets edited: 1", "blocked cards: 1", "dry run tone: 1",
		"tool execute_sql: 1 of 2 failed, in 1 turn", "tool publishDashboard: 1 of 1 failed, in 1 turn",
		"task nightly: 1 of 2 failed, 1h0m0s before the last",
		"cy edited d1", "cy created d1", "ann created none")
}

func TestReportsKeepToTheScopeAndFollowTheTraces(t *testing.T) {
	w := newWorld(t)
	turns := w.tracedTurns()
	w.write(trace.Batch{Added: turns})
	own := []string{"product genie_space: 1 by 1, p95 1000", "workspace: 1"}
	w.wantLines(trace.Scope{ProjectIDs: w.projects[:1]}, append(own, "tool execute_sql: 1 of 2 failed, in 1 turn")...)

	turns[0].Steps = nil
	w.write(trace.Batch{Changed: turns[:1]})
	w.exec("DELETE FROM traces WHERE project_id = $1", w.projects[1])
	w.wantLines(trace.Scope{Admin: true}, own...)
}
