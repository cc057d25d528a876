package table_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/genietrail/genietrail/internal/access"
	"github.com/genietrail/genietrail/internal/check"
	fake "github.com/genietrail/genietrail/internal/fakeworkspace"
	"github.com/genietrail/genietrail/internal/insight"
	"github.com/genietrail/genietrail/internal/page"
	"github.com/genietrail/genietrail/internal/trace"
	"github.com/genietrail/genietrail/inventory"
)

func TestBothProductsReadTheSameInLiveAndDocumentedForm(t *testing.T) {
	s := newScene(t)
	var ones, codes []fake.Spans
	for _, documented := range []bool{false, true} {
		turn := s.riders(time.Hour)
		turn.Documented, turn.Channel, turn.ScheduledTask, turn.Cites = documented, "public_api", "daily", []string{"ops.ferry.trips"}
		ones, codes = append(ones, s.write(s.Workspace.GenieOne(turn))), append(codes, s.write(s.Workspace.GenieCode(turn)))
	}
	s.turnOn(usual())
	for _, spans := range slices.Concat(ones, codes) {
		got := s.stored(spans)
		equal(t, "head", []string{got.Question, *got.Answer, got.Status, *got.UserID, *got.UserName, got.WorkspaceID, got.Steps[0].Output.Text}, []string{
			"Riders by route", "North Sound carried 48,210.", trace.Completed, fmt.Sprint(fake.DefaultUserID), fake.DefaultUserName,
			s.Workspace.ID, "The trips table has the passengers of each route.",
		})
		equal(t, "latency", *got.LatencyMS, (spans.Root().EndNanos-spans.Root().StartNanos)/1e6)
		equal(t, "gaps", got.Gaps, []trace.Gap{})
		equal(t, "tokens", got.Tokens, nil)
		query := got.Queries()[0]
		contains(t, query.Input.SQL, "FROM ops.ferry.trips")
		equal(t, "duration and rows", []int64{*query.DurationMS, *query.Output.RowCount}, []int64{2500, 2})
		equal(t, "first row", query.Output.Rows[0], []*string{new("North Sound"), new("48210")})
	}
	for i := range ones {
		one, code := s.stored(ones[i]), s.stored(codes[i])
		equal(t, "Genie One", []string{string(one.Source), one.ProjectID, *one.Outcome, *one.Channel, *one.ScheduledTaskID},
			[]string{"genie_one", *s.product("Genie One").ProjectID, "completed", "public_api", "daily"})
		equal(t, "citations", one.Telemetry.Citations, []trace.Citation{{AssetType: "table", Identifier: "ops.ferry.trips"}})
		equal(t, "Genie Code", []string{string(code.Source), code.ProjectID, *code.Outcome}, []string{"genie_code", *s.product("Genie Code").ProjectID, "success"})
		equal(t, "its steps", stepNames(code), []string{trace.ReasoningStep, "chat", "executeCode", trace.AnswerStep})
	}
}

func TestOutcomesBecomeStatuses(t *testing.T) {
	s := newScene(t)
	s.turnOn(usual())
	for outcome, status := range map[string]string{"error": trace.Failed, "aborted": trace.Cancelled, "refusal": trace.Completed} {
		spans := s.write(s.Workspace.GenieCode(fake.TracedTurn{Question: "q", Outcome: outcome, Calls: []fake.Call{
			{Tool: "editAsset", Outcome: "USER_REJECTED"}, {Tool: "readTable", Error: "No access.", Outcome: "PERMISSION_DENIED"},
		}}))
		s.read()
		got := s.stored(spans)
		equal(t, outcome, got.Status, status)
		equal(t, "a rejected call", got.Steps[1].Output, trace.Output{Outcome: "USER_REJECTED"})
		equal(t, "a failed call", got.Steps[2].Output, trace.Output{Outcome: "PERMISSION_DENIED", Error: "No access."})
	}
}

func TestAnApprovalIsLinkedToTheTurnThatContinuesIt(t *testing.T) {
	s := newScene(t)
	paused := s.write(s.Workspace.GenieOne(fake.TracedTurn{At: s.Clock.Ago(time.Hour), Question: "Mail it", AsksApproval: "send_notification_email"}))
	resumed := s.write(s.Workspace.GenieOne(fake.TracedTurn{Question: "Approved.", Answer: "Sent.", Continues: paused}))
	s.turnOn(usual())
	first, second := s.stored(paused), s.stored(resumed)
	equal(t, "pause", first.Steps[0].Pause, true)
	equal(t, "link back", second.ContinuesID, &first.ID)
	shown, err := s.App.Trace(s.Ctx, s.Admin, first.ID.String())
	s.Must(err)
	equal(t, "link on", shown.ContinuedBy, []trace.Continuation{{StepID: first.Steps[0].ID, TraceID: second.ID}})
	thread, err := s.App.Thread(s.Ctx, s.Admin, first.Summary)
	s.Must(err)
	equal(t, "thread", trace.IDs(thread.Turns), trace.IDs([]trace.Summary{first.Summary, second.Summary}))
}

func TestWhatIsMissingIsAGapAndWhatIsUnknownIsKept(t *testing.T) {
	s := newScene(t)
	rootless, short, cut := s.Workspace.GenieOne(s.riders(time.Hour)), s.Workspace.GenieCode(s.riders(time.Hour)), s.Workspace.GenieOne(s.riders(time.Hour))
	root := &cut[len(cut)-1]
	root.Attributes["databricks.trace.payload_truncated"], root.Attributes["gen_ai.output.messages"] = true, `[{"role":"assistant","parts":[{"content":"Nor`
	root.Attributes["novelty"], root.Attributes["gen_ai.conversation.id"] = "a\x00b", longID()
	root.Events = []fake.SpanEvent{{Nanos: 1, Name: "surprise"}}
	capped := s.write(s.Workspace.GenieOne(fake.TracedTurn{Calls: slices.Repeat([]fake.Call{{Tool: "search"}}, 128)}))
	s.Write(slices.Concat(rootless.Steps(), short[1:], cut)...)
	s.turnOn(usual())
	equal(t, "no root", s.stored(rootless).Gaps, []trace.Gap{{Part: trace.PartTurn, Reason: trace.Unavailable}})
	equal(t, "its status", s.stored(rootless).Status, "UNKNOWN")
	equal(t, "fewer spans than expected", s.stored(short).Gaps, []trace.Gap{{Part: trace.PartSteps, Reason: trace.Unavailable}})
	equal(t, "at the cap on tools", s.stored(capped).Gaps, []trace.Gap{{Part: trace.PartSteps, Reason: trace.Truncated}})
	got := s.stored(cut)
	equal(t, "cut", got.Gaps, []trace.Gap{{Part: trace.PartTurn, Reason: trace.Truncated}})
	contains(t, *got.Answer, "Nor")
	contains(t, string(got.Telemetry.Root.Attributes["novelty"]), "b")
	contains(t, string(got.Telemetry.Root.Events), "surprise")

	s.Pass(3 * day)
	s.Write(rootless.Root(), short[0])
	s.read()
	equal(t, "gaps once the spans have come", append(s.stored(rootless).Gaps, s.stored(short).Gaps...), []trace.Gap{})
}

func TestTheNewestChangeToARatingWins(t *testing.T) {
	s := newScene(t)
	turn := s.Workspace.GenieOne(s.riders(3 * day))
	down, up := fake.Thumb(turn, false, "Wrong year", s.Clock.Ago(2*day)), fake.Thumb(turn, true, "", s.Clock.Ago(time.Hour))
	s.Annotate(down)
	s.turnOn(usual())
	s.write(turn) // after its rating
	ratingAfter := func(rows ...fake.Annotation) *trace.Rating {
		s.Annotate(rows...)
		s.read()
		return s.stored(turn).Rating
	}
	equal(t, "rated before it arrived", ratingAfter(), new(trace.Down))
	equal(t, "comment", s.stored(turn).RatingComment, new("Wrong year"))
	up.Value = "true"
	equal(t, "changed", ratingAfter(up), new(trace.Up))
	equal(t, "an older change that came late", ratingAfter(fake.Thumb(turn, false, "", s.Clock.Ago(2*time.Hour))), new(trace.Up))
	equal(t, "removed by change type", ratingAfter(up.Removed(s.Clock.Ago(time.Minute))), nil)
	again := fake.Thumb(turn, false, "", s.Clock.Now())
	equal(t, "rated again", ratingAfter(again), new(trace.Down))
	equal(t, "removed by deleted_at", ratingAfter(again.Deleted(s.Clock.Now())), nil)
}

func TestGatewayCallsHaveTokensAndVerdicts(t *testing.T) {
	s := newScene(t)
	call := func(c fake.GatewayCall) fake.Spans {
		c.Service = service
		return s.write(s.Workspace.Gateway(c))
	}
	model := call(fake.GatewayCall{Model: "m1", Input: "Hi", Output: "Hello", InputTokens: 30, OutputTokens: 12, Policies: []fake.Policy{{Name: "tone", Action: "DENY", DryRun: true}}})
	blocked := call(fake.GatewayCall{Model: "m1", Input: "Card", Policies: []fake.Policy{{Name: "cards", Action: "DENY"}}})
	tool := call(fake.GatewayCall{Tool: "lookup", Input: `{"id":1}`, Error: "The server failed."})
	s.turnOn(usual())
	got := s.stored(model)
	equal(t, "model call", []any{got.Source, got.Question, *got.Answer, *got.Model, *got.Tokens, got.Status}, []any{trace.Gateway, "Hi", "Hello", "m1", int64(42), trace.Completed})
	equal(t, "dry run", got.Steps[0].Output.Verdicts, []trace.Verdict{{Policy: "tone", Action: "ALLOW", Phase: "REQUEST", DryRunAction: "DENY", DryRunReason: "The request matched the policy."}})
	got = s.stored(blocked)
	equal(t, "blocked", []string{got.Status, *got.ErrorType, *got.Error}, []string{trace.Failed, trace.BlockedByPolicy, "DENY by the policy cards"})
	equal(t, "its tokens", got.Tokens, nil)
	got = s.stored(tool)
	equal(t, "MCP call", []string{got.Status, got.Steps[0].Name, got.Steps[0].Input.Arguments}, []string{trace.Failed, "lookup", `{"id":1}`})
}

// tablesWith returns the tables of the database in which a text stands.
func (s scene) tablesWith(text string) (found []string) {
	rows, _ := s.Pool.Query(s.Ctx, "SELECT relid::regclass::text FROM pg_stat_user_tables")
	names, err := pgx.CollectRows(rows, pgx.RowTo[string])
	s.Must(err)
	for _, name := range names {
		var has bool
		if s.Must(s.Pool.QueryRow(s.Ctx, "SELECT EXISTS (SELECT FROM "+name+" r WHERE r::text ILIKE $1)", "%"+text+"%").Scan(&has)); has {
			found = append(found, name)
		}
	}
	return found
}

func TestTheLimitOnRowsHoldsWhereverAResultCanStand(t *testing.T) {
	const secret, digits = "Quillon", "4111111111111111"
	const rows = "| name |\n|---|\n| Abel |\n| " + secret + " |"
	const response = `[{"role":"tool","parts":[{"type":"tool_call_response","response":"| name |\n|---|\n| Abel |\n| ` + secret + ` |"}]}]`
	for limit, want := range map[int][]string{0: nil, 1: nil, 1000: {"trace_steps", "traces"}} {
		t.Run(fmt.Sprint(limit), func(t *testing.T) {
			s := newScene(t)
			s.Update(inventory.Input{ResultRows: &limit})
			turn := fake.TracedTurn{Question: "Who?", Answer: "These:\n\n" + rows, Calls: []fake.Call{
				{Query: &fake.Query{SQL: "SELECT name FROM t", Columns: []fake.Column{{Name: "name"}}, Rows: [][]string{{"Abel"}, {secret}}}},
				{Tool: "sample", Result: fmt.Sprintf(`{"table":%q}`, rows)},
			}}
			one, code := s.Workspace.GenieOne(turn), s.Workspace.GenieCode(turn)
			one[0].Attributes["mlflow.spanOutputs"], code[0].Attributes["gen_ai.input.messages"] = rows, response
			if limit == 0 { // results that are no table
				code.Root().Attributes["gen_ai.output.messages"] = response[:len(response)-5]
				one[1].Events = []fake.SpanEvent{{Name: "tool", Attributes: map[string]any{"gen_ai.tool.call.result": secret}}}
				s.write(s.Workspace.Gateway(fake.GatewayCall{Service: service, Tool: "create_payment", Output: secret + " " + digits}))
				s.write(s.Workspace.GenieCode(fake.TracedTurn{Calls: []fake.Call{{Tool: "executeCode", Result: secret + " " + digits}}}))
			}
			s.Write(slices.Concat(one, code)...)
			s.turnOn(usual())
			found := append(s.tablesWith(secret), s.tablesWith(digits)...)
			slices.Sort(found)
			equal(t, "tables with the second row", found, want)
			got := s.stored(one)
			equal(t, "row count", got.Queries()[0].Output.RowCount, new(int64(2)))
			equal(t, "gaps", got.Gaps, []trace.Gap{})
		})
	}
}

func TestSearchChecksInsightsAndScopeApply(t *testing.T) {
	s := newScene(t)
	wrong := s.riders(time.Hour)
	wrong.Answer = "North Sound carried 91,377."
	right, misquoted, code := s.ask(time.Hour), s.write(s.Workspace.GenieOne(wrong)), s.write(s.Workspace.GenieCode(s.riders(time.Hour)))
	rootless := s.Workspace.GenieOne(s.riders(time.Hour))
	s.Write(rootless.Steps()...)
	s.turnOn(usual())
	found := func(caller access.Caller, filter trace.Filter, want ...fake.Spans) {
		t.Helper()
		list, err := s.App.Traces(s.Ctx, caller, filter, page.Request{})
		s.Must(err)
		got, wanted := map[string]bool{}, map[string]bool{}
		for _, item := range list.Items {
			got[item.MessageID] = true
		}
		for _, spans := range want {
			wanted[spans.Root().TraceID] = true
		}
		equal(t, filter.Encode(), got, wanted)
	}
	found(s.Admin, trace.Filter{Q: "ferry.trips", User: fake.DefaultUserName, Source: "genie_one"}, right, misquoted, rootless)
	found(s.Admin, trace.Filter{Status: "unknown"}, rootless)
	found(s.Admin, trace.Filter{FailedCheck: check.GroundedNumbers}, misquoted)
	report, err := s.App.Insights(s.Ctx, s.Admin, insight.Query{})
	s.Must(err)
	equal(t, "turns and failures", []int64{report.Total.Turns, report.Total.Failure.Count}, []int64{4, 0})

	viewer := access.Caller{Role: access.Viewer, ProjectIDs: []string{s.stored(code).ProjectID}}
	found(viewer, trace.Filter{}, code)
	seen, err := s.App.Coverage(s.Ctx, viewer)
	s.Must(err)
	equal(t, "a viewer's products", len(seen.Connections[0].Products), 1)
	equal(t, "its name", seen.Connections[0].Products[0].Name, "Genie Code")
	seen, err = s.App.Coverage(s.Ctx, access.Caller{Role: access.Viewer})
	s.Must(err)
	equal(t, "connections for a viewer of nothing", len(seen.Connections), 0)
}

// longID is too long for an index, even when compressed.
func longID() string {
	var id strings.Builder
	for i := range uint64(1000) {
		fmt.Fprintf(&id, "%x", i*0x9e3779b97f4a7c15)
	}
	return id.String()
}
