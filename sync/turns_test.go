package sync_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/genietrail/genietrail/coverage"
	fake "github.com/genietrail/genietrail/internal/fakeworkspace"
	"github.com/genietrail/genietrail/internal/trace"
	"github.com/genietrail/genietrail/inventory"
)

func TestChatTurnBecomesATrace(t *testing.T) {
	s := newScene(t)
	exchange := fake.Answered("Riders by route", "North Sound carried 48,210.")
	exchange.Chart, exchange.Suggestions = "Riders", []string{"Split by month?"}
	exchange.Queries[0].Parameters = []fake.Parameter{{Keyword: "year", Value: "2026", SQLType: "INT"}}
	turn := s.space.StartChat(s.Clock.Ago(time.Hour)).Ask(exchange)
	turn.Rate(fake.Down, "That is last year's figure")
	s.Connect(inventory.Input{})

	got := s.Trace(turn)
	equal(t, "steps", stepNames(got), []string{"genie.reasoning", "execute_sql", "generate_visualization", "genie.answer"})
	equal(t, "texts", []string{got.Question, text(got.Answer), text(got.UserID), text(got.UserName), text(got.RatingComment), got.Status},
		[]string{"Riders by route", "North Sound carried 48,210.", "9007199254740993", fake.DefaultUserName, "That is last year's figure", "COMPLETED"})
	equal(t, "rating", got.Rating, new(trace.Down))
	equal(t, "latency", got.LatencyMS, new(fake.DefaultLatency.Milliseconds()))
	equal(t, "gaps", got.Gaps, noGaps())
	equal(t, "rows", rowsOf(got), usualRows())
	equal(t, "parameters", got.Steps[1].Input.Parameters, []trace.Parameter{{Name: "year", Value: "2026", Type: "INT"}})
	equal(t, "the chart's query", got.Steps[2].Input.QueryID, got.Steps[1].ID)
	equal(t, "suggestions", got.Steps[3].Output.SuggestedQuestions, exchange.Suggestions)
	equal(t, "context", got.Context(), []string{"Riders by route\n\n| route | riders |\n| --- | --- |\n| North Sound | 48210 |\n| NULL | 37 |"})
	if got.Tokens != nil || got.Cost != nil || got.Model != nil || got.Steps[0].DurationMS != nil {
		t.Errorf("something unknown is not null: %+v", got.Summary)
	}

	var names []string
	var partial bool
	var sql string
	s.Must(s.Pool.QueryRow(s.Ctx, `
		SELECT array_agg(s.name ORDER BY s.position), bool_or(t.partial), max(s.input ->> 'sql')
		FROM genie_turns t JOIN genie_steps s USING (trace_id) WHERE t.user_name = $1`, fake.DefaultUserName).Scan(&names, &partial, &sql))
	equal(t, "the views' steps", names, append([]string{"Ferries"}, stepNames(got)...))
	equal(t, "the views' SQL and partial", []any{sql, partial}, []any{exchange.Queries[0].SQL, false})
}

func TestAgentTurnsAreImportedWhole(t *testing.T) {
	for name, switches := range map[string]fake.Switches{
		"answer in items":       {},
		"answer in messages":    {AgentAnswer: fake.AnswerInMessages},
		"answer in both":        {AgentAnswer: fake.AnswerInBoth},
		"the list says no mode": {AgentTypeAbsent: true, Paging: fake.Paging{MaxSize: 2}},
	} {
		t.Run(name, func(t *testing.T) {
			s := newScene(t)
			s.Workspace.SetSwitches(switches)
			exchange := fake.Answered("Why late?", "Fog.\n\nMostly in March.")
			exchange.Chart, exchange.Tools = "Causes", []fake.ToolCall{{Name: "web_search", Arguments: `{"q":"fog"}`, Output: "It was foggy"}}
			turn, chat := s.space.StartAgent(s.Clock.Ago(time.Hour)).Ask(exchange), s.ask(time.Hour)
			s.Connect(inventory.Input{})

			got := s.Trace(turn)
			equal(t, "steps", stepNames(got), []string{"genie.reasoning", "execute_sql", "web_search", "generate_visualization", "genie.answer"})
			equal(t, "answer", text(got.Answer), exchange.Answer)
			equal(t, "the other tool", []string{got.Steps[2].Input.Arguments, got.Steps[2].Output.Text}, []string{`{"q":"fog"}`, "It was foggy"})
			equal(t, "rows", rowsOf(got), usualRows())
			equal(t, "gaps", append(got.Gaps, s.Trace(chat).Gaps...), noGaps())
			switches.Paging = fake.Paging{}
			s.Workspace.SetSwitches(switches)
			equal(t, "requests for items once the modes are known", s.requests(fake.ListItems, func() { s.Sync() }), 1)
		})
	}
}

func TestAgentAnswerThatComesLateIsFetched(t *testing.T) {
	for name, switches := range map[string]fake.Switches{"in neither source": {AgentAnswer: fake.AnswerInNeither}, "the agent API is off": {AgentAPIDisabled: true}} {
		t.Run(name, func(t *testing.T) {
			s := newScene(t)
			s.Workspace.SetSwitches(switches)
			turn := s.space.StartAgent(s.Clock.Ago(3 * time.Hour)).Ask(fake.Answered("Why late?", "Fog."))
			s.Connect(inventory.Input{RevisitBudget: new(0)})
			equal(t, "gaps", s.Trace(turn).Gaps, gaps(trace.PartAnswer, trace.Unavailable))
			equal(t, "rows", rowsOf(s.Trace(turn)), usualRows())

			s.Workspace.SetSwitches(fake.Switches{})
			s.Sync()
			equal(t, "answer", text(s.Trace(turn).Answer), "Fog.")
			equal(t, "gaps", s.Trace(turn).Gaps, noGaps())
		})
	}
}

// wireCase is a conversation's messages, items and query result as Databricks might send them. NOW stands for a time
// two hours ago.
type wireCase struct {
	messages, items, result string
	want                    shape
}

// shape is what the cases are about.
type shape struct {
	Status, Question, Answer, Error string
	Steps                           []string
	Clarifying                      []string
	Rows                            [][]*string
	Gaps                            []trace.Gap
	Undated                         bool
}

func wireCases() map[string]wireCase {
	const (
		query    = `{"attachment_id":"a1","query":{"query":"SELECT 1"}}`
		answer   = `{"text":{"content":"Seven."}}`
		asked    = `{"type":"message","role":"user","status":"completed","content":[{"type":"input_text","text":"Q"}],"metadata":{"message_id":"m1"}}`
		sql, end = "execute_sql", "genie.answer"
	)
	completed := func(attachments ...string) string {
		return `{"message_id":"m1","content":"Q","status":"COMPLETED","created_timestamp":NOW000,"attachments":[` + strings.Join(attachments, ",") + `]}`
	}
	result := func(count int, chunk string) string {
		return fmt.Sprintf(`{"statement_response":{"status":{"state":"SUCCEEDED"},"manifest":{"total_row_count":%d},"result":{%s}}}`, count, chunk)
	}
	seven, rows := result(1, `"data_array":[["7"]]`), [][]*string{{new("7")}}
	answered := func(rows [][]*string, gaps []trace.Gap) shape {
		return shape{Status: "COMPLETED", Question: "Q", Answer: "Seven.", Steps: []string{sql, end}, Rows: rows, Gaps: gaps}
	}
	return map[string]wireCase{
		"several texts": {
			messages: completed(query, `{"attachment_id":"a2","text":{"content":"Which year?","purpose":"FOLLOW_UP_QUESTION"}}`, answer), result: seven,
			want: shape{Status: "COMPLETED", Question: "Q", Answer: "Seven.", Steps: []string{sql, end}, Clarifying: []string{"Which year?"}, Rows: rows},
		},
		"only a clarifying question": {
			messages: completed(`{"text":{"content":"Which year?","purpose":"FOLLOW_UP_QUESTION"}}`),
			want:     shape{Status: "COMPLETED", Question: "Q", Steps: []string{end}, Clarifying: []string{"Which year?"}},
		},
		"self-correction": {
			messages: completed(query, `{"text":{"content":"Retrying"}}`, `{"attachment_id":"a2","query":{"query":"SELECT 7"}}`, answer), result: seven,
			want: shape{Status: "COMPLETED", Question: "Q", Answer: "Seven.", Steps: []string{sql, sql, end}, Rows: rows},
		},
		"no prose": {
			messages: completed(query, `{"suggested_questions":{}}`), result: seven,
			want: shape{Status: "COMPLETED", Question: "Q", Steps: []string{sql}, Rows: rows},
		},
		"a legacy id, an unknown field and no time": {
			messages: `{"id":"m1","novel":1,"content":"Q","status":"CANCELLED","attachments":null}`,
			want:     shape{Status: "CANCELLED", Question: "Q", Undated: true},
		},
		"seconds and a new kind of error": {
			messages: `{"message_id":"m1","content":"Q","status":"FAILED","created_timestamp":NOW,"error":{"type":"BRAND_NEW_KIND","error":"No such table"}}`,
			want:     shape{Status: "FAILED", Question: "Q", Error: "BRAND_NEW_KIND No such table"},
		},
		"expired rows, as an empty object":   {messages: completed(query, answer), result: `{}`, want: answered(nil, gaps(trace.PartRows, trace.Expired))},
		"expired rows, as an empty response": {messages: completed(query, answer), result: `{"statement_response":{}}`, want: answered(nil, gaps(trace.PartRows, trace.Expired))},
		"zero rows":                          {messages: completed(query, answer), result: result(0, ""), want: answered([][]*string{}, nil)},
		"no rows despite a count":            {messages: completed(query, answer), result: result(3, ""), want: answered(nil, gaps(trace.PartRows, trace.Unavailable))},
		"a malformed result":                 {messages: completed(query, answer), result: `[1]`, want: answered(nil, gaps(trace.PartRows, trace.Unavailable))},
		"a result past the size limit": {
			messages: completed(query, answer), result: result(1, `"data_array":[["`+strings.Repeat("x", 33<<20)+`"]]`),
			want: answered(nil, gaps(trace.PartRows, trace.Unavailable)),
		},
		"typed rows": {
			messages: completed(query, answer), result: result(1, `"data_typed_array":[{"values":[{"str":"red"},{}]}]`),
			want: answered([][]*string{{new("red"), nil}}, nil),
		},
		"numbers": {
			messages: completed(query, answer), result: result(1, `"data_array":[["4.25E7","9007199254740993"]]`),
			want: answered([][]*string{{new("4.25E7"), new("9007199254740993")}}, nil),
		},
		"NUL": {
			messages: strings.ReplaceAll(completed(query, answer), "Seven.", `Sev\u0000en.`), result: result(1, `"data_array":[["a\u0000b","\\u0000"]]`),
			want: answered([][]*string{{new("ab"), new(`\u0000`)}}, nil),
		},
		"a malformed turn": {
			messages: `{"message_id":"m1","content":"Q","status":"COMPLETED","created_timestamp":NOW000,"attachments":7}`,
			want:     shape{Status: "COMPLETED", Question: "Q", Gaps: gaps(trace.PartTurn, trace.Unavailable)},
		},
		"agent pairing, and an answer in parts": {
			messages: completed(), result: seven,
			items: asked + `,{"type":"function_call","call_id":"t_ab","name":"execute_sql","arguments":"{\"sql\":\"SELECT 1\"}","metadata":{"message_id":"m1"}},
				{"type":"function_call_output","id":"pub_t_AB_output","call_id":"t_ab","output":"| n |\n| - |\n| 7 |","metadata":{"message_id":"m1","statement_id":"s1"}},
				{"type":"message","role":"assistant","metadata":{"message_id":"m1"},"content":[{"type":"output_text","text":"Seven."},
				{"type":"output_text","text":"","metadata":{"viz":{}}},{"type":"output_text","text":"Surely."}]}`,
			want: shape{Status: "COMPLETED", Question: "Q", Answer: "Seven.\n\nSurely.", Steps: []string{sql, end}, Rows: rows},
		},
		"agent failure": {
			messages: completed(),
			items:    asked + `,{"type":"message","role":"system","status":"failed","content":[{"type":"output_text","text":"Out of time"}],"metadata":{"message_id":"m1"}}`,
			want:     shape{Status: "FAILED", Question: "Q", Error: "Out of time"},
		},
	}
}

func TestTurnsAsSeenInTheField(t *testing.T) {
	for name, c := range wireCases() {
		t.Run(name, func(t *testing.T) {
			s := newScene(t)
			at := s.Clock.Ago(2 * time.Hour)
			start := s.space.StartChat
			if c.items != "" {
				start = s.space.StartAgent
			}
			start(at)
			s.reply(http.StatusOK, map[string]string{
				"/messages": `{"messages":[` + strings.ReplaceAll(c.messages, "NOW", fmt.Sprint(at.Unix())) + `]}`,
				"/items":    `{"data":[` + c.items + `]}`, "/query-result": c.result,
			})
			s.Connect(inventory.Input{})

			stored := s.Traces()["m1"]
			got := shape{
				Status: stored.Status, Question: stored.Question, Answer: text(stored.Answer), Steps: stepNames(stored), Rows: rowsOf(stored),
				Error: strings.TrimSpace(text(stored.ErrorType) + " " + text(stored.Error)), Gaps: append([]trace.Gap(nil), stored.Gaps...),
				Undated: stored.AskedAt == nil,
			}
			if len(stored.Steps) > 0 {
				got.Clarifying = stored.Steps[len(stored.Steps)-1].Output.ClarifyingQuestions
			}
			equal(t, "the trace", got, c.want)
			if !got.Undated {
				equal(t, "asked_at", *stored.AskedAt, at)
			}
			equal(t, "turns updated by reading it again", s.Sync().TurnsUpdated, 0)
		})
	}
}

func TestRowsAreKeptUpToTheLimitWhereverTheyAre(t *testing.T) {
	for _, limit := range []int{0, 1} {
		t.Run(fmt.Sprint("result_rows ", limit), func(t *testing.T) {
			s := newScene(t)
			exchange := fake.Answered("Riders", "Here:\n\n| route |\n|---|\n| first-cell |\n| second-cell |\n\nThat is all.")
			exchange.Queries[0].Rows = [][]string{{"first-cell", "1"}, {"second-cell", "2"}}
			turns := []*fake.Turn{s.space.StartChat(s.Clock.Ago(time.Minute)).Ask(exchange), s.space.StartAgent(s.Clock.Ago(time.Minute)).Ask(exchange)}
			equal(t, "result requests", s.requests(fake.GetQueryResult, func() { s.Connect(inventory.Input{ResultRows: &limit}) }), 2*limit)

			for _, turn := range turns {
				got := s.Trace(turn)
				equal(t, "gaps", got.Gaps, noGaps())
				equal(t, "rows kept, the cut and the count", []any{len(rowsOf(got)), got.Queries()[0].Output.Truncated, got.Queries()[0].Output.RowCount},
					[]any{limit, limit > 0, new(int64(2))})
				if !strings.HasSuffix(text(got.Answer), "(rows left out)\n\nThat is all.") {
					t.Errorf("the answer is %q", text(got.Answer))
				}
			}
			var everything string
			s.Must(s.Pool.QueryRow(s.Ctx, "SELECT string_agg(t::text || s::text, '') FROM traces t, trace_steps s").Scan(&everything))
			equal(t, "which cells are stored", []bool{strings.Contains(everything, "first-cell"), strings.Contains(everything, "second-cell")}, []bool{limit > 0, false})
			s.wantState(coverage.MonitoringActive)
		})
	}
}

func TestLoweringTheRowLimitErasesNothing(t *testing.T) {
	s := newScene(t)
	turn := s.space.StartAgent(s.Clock.Ago(time.Hour)).Ask(fake.Answered("Riders", "| route |\n|---|\n| North Sound |"))
	s.Connect(inventory.Input{})
	before := s.Trace(turn)
	s.Update(inventory.Input{ResultRows: new(0)})
	s.Sync()
	equal(t, "the trace", s.Trace(turn), before)
}

func TestLatencyIsFixedOrUnknown(t *testing.T) {
	s := newScene(t)
	s.Workspace.SetSwitches(fake.Switches{LastUpdated: fake.UpdatedByAnything})
	prompt, touched := s.ask(time.Hour), s.ask(3*time.Hour)
	touched.Rate(fake.Up, "")
	s.Connect(inventory.Input{})
	prompt.Rate(fake.Up, "")
	s.Sync()
	equal(t, "latency after a rating moved the time", s.Trace(prompt).LatencyMS, new(fake.DefaultLatency.Milliseconds()))
	equal(t, "an implausible latency", s.Trace(touched).LatencyMS, nil)
}

func TestNamesFillInLater(t *testing.T) {
	for status, wait := range map[int]time.Duration{403: day, 404: day, 500: 15 * time.Minute} {
		t.Run(fmt.Sprint(status), func(t *testing.T) {
			s := newScene(t)
			s.Workspace.SetSwitches(fake.Switches{SCIMStatus: status})
			turn := s.ask(time.Hour)
			s.Connect(inventory.Input{})
			equal(t, "id and name", []*string{s.Trace(turn).UserID, s.Trace(turn).UserName}, []*string{new("9007199254740993"), nil})

			s.Workspace.SetSwitches(fake.Switches{})
			if wait == day {
				equal(t, "look-ups soon after a refusal", s.requests(fake.GetUser, func() { s.Sync() }), 0)
			}
			s.Pass(wait)
			equal(t, "name", text(s.Trace(turn).UserName), fake.DefaultUserName)
		})
	}
}
