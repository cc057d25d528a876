package fakeworkspace

import (
	"math/rand/v2"
	"strings"
	"time"
)

// CompanyService is the company's own service behind the AI gateway.
const CompanyService = "main.support.ticket_assistant"

const tracedReasoning = "The question is about ${measure} by ${dimension}. I will find the table that holds it, and query the period asked about."

// tracedTraffic is the company's use of Genie One, Genie Code and the gateway.
type tracedTraffic struct {
	workspace *Workspace
	table     *TraceTable
	random    *rand.Rand
	people    []string
}

func newTracedTraffic(w *Workspace, seed uint64, people []int64) *tracedTraffic {
	t := &tracedTraffic{workspace: w, table: NewTraceTable(w), random: newRandom(^seed)}
	unlock := w.read()
	t.people = convert(people, func(id int64) string { return w.users[id].UserName })
	unlock()
	now := w.now()
	for range 260 {
		t.add(now.Add(-between(t.random, 30*time.Minute, pick(t.random, []time.Duration{day, 7 * day, 7 * day, 30 * day}))))
	}
	for days := 1; days <= 30; days++ {
		morning := now.Truncate(day).Add(6*time.Hour - time.Duration(days)*day)
		t.runTask("daily-revenue-brief", &revenue.topics[0], morning, false)
		t.runTask("stock-watch", &supplyChain.topics[0], morning.Add(time.Hour), days%3 == 1)
	}
	return t
}

// TraceTable returns the table of the company's spans.
func (c *Company) TraceTable() *TraceTable { return c.traced.table }

// add writes what one person did at a time.
func (t *tracedTraffic) add(at time.Time) {
	user := t.people[min(t.random.IntN(len(t.people)), t.random.IntN(len(t.people)))]
	var spans Spans
	switch n := t.random.IntN(100); {
	case n < 50:
		spans = t.chat(user, at)
	case n < 78:
		spans = t.code(user, at)
	default:
		t.table.Write(t.assist(user, at)...)
		return
	}
	t.table.Write(spans...)
	switch n, then := t.random.IntN(100), time.Unix(0, spans.Root().EndNanos); {
	case n < 14:
		t.table.Annotate(Thumb(spans, true, "", then))
	case n < 20:
		t.table.Annotate(Thumb(spans, false, pick(t.random, complaints), then))
	case n < 22:
		thumb := Thumb(spans, false, "", then)
		t.table.Annotate(thumb, thumb.Removed(then.Add(time.Second)))
	}
}

func pickTopic(random *rand.Rand) *topic {
	topics := pick(random, departments[:6]).topics
	return &topics[random.IntN(len(topics))]
}

func searchCall(r report) Call {
	return Call{Tool: "search_assets", Arguments: toJSON(map[string]string{"query": r.word("measure")}), Result: r.topic.table, Took: 350 * time.Millisecond}
}

// analysis is a turn that answers a question with one query, and the title of its result.
func (t *tracedTraffic) analysis(subject *topic, user string, at time.Time) (TracedTurn, string) {
	r := report{topic: subject, period: pick(t.random, periodsAt(at))}
	exchange := r.tell().exchange(t.random, r.fill(pick(t.random, subject.questions)), false)
	title := exchange.Queries[0].Title
	if t.random.IntN(12) == 0 {
		r.stumble(&exchange)
	}
	turn := TracedTurn{
		At: at, User: user, Question: exchange.Question, Answer: exchange.Answer, Reasoning: r.fill(tracedReasoning),
		Cites: []string{subject.table}, Calls: []Call{searchCall(r)},
	}
	for _, query := range exchange.Queries {
		turn.Calls = append(turn.Calls, Call{Query: &query, Took: between(t.random, 600*time.Millisecond, 9*time.Second).Truncate(time.Millisecond)})
	}
	return turn, title
}

func (t *tracedTraffic) chat(user string, at time.Time) Spans {
	turn, title := t.analysis(pickTopic(t.random), user, at)
	turn.Channel = pick(t.random, []string{"webapp", "webapp", "webapp", "slack", "slack", "teams", "databricks_mobile", "public_api"})
	switch n := t.random.IntN(100); {
	case n < 6:
		turn.Outcome, turn.ErrorCode, turn.Error, turn.Answer = "failed", "RATE_LIMITED", "The model is over its rate limit.", ""
	case n < 9:
		turn.Outcome, turn.Answer = "cancelled", ""
	case n < 20:
		turn.Calls = append(turn.Calls, AssetCall("create_canvas", title))
	case n < 32:
		turn.Question, turn.AsksApproval = turn.Question+" Then email it to my team.", "send_notification_email"
		paused := t.workspace.GenieOne(turn)
		t.table.Write(paused...)
		turn = TracedTurn{
			At: time.Unix(0, paused.Root().EndNanos).Add(3 * time.Second), User: user, Channel: turn.Channel, Continues: paused,
			Question: "Approved.", Answer: "I have sent the summary to your team.", Calls: []Call{{Tool: "send_notification_email"}},
		}
	}
	return t.workspace.GenieOne(turn)
}

func (t *tracedTraffic) runTask(id string, subject *topic, at time.Time, fails bool) {
	turn, _ := t.analysis(subject, t.people[len(id)], at)
	if turn.ScheduledTask = id; fails {
		turn.Calls = []Call{{Query: &Query{SQL: turn.Calls[1].Query.SQL, Error: "[INSUFFICIENT_PERMISSIONS] User does not have SELECT on the table."}}}
		turn.Outcome, turn.ErrorCode, turn.Error, turn.Answer = "failed", "PERMISSION_DENIED", "The task could not read its table.", ""
	}
	t.table.Write(t.workspace.GenieOne(turn)...)
}

func (t *tracedTraffic) code(user string, at time.Time) Spans {
	turn, title := t.analysis(pickTopic(t.random), user, at)
	turn.Calls[0].Tool = "searchTables"
	work := func(question, answer string, tools ...string) {
		turn.Question, turn.Answer = strings.ReplaceAll(question, "%", title), answer
		for _, tool := range tools {
			turn.Calls = append(turn.Calls, AssetCall(tool, title))
		}
	}
	switch n := t.random.IntN(100); {
	case n < 22:
		work(`Build a dashboard "%"`, "The dashboard is ready as a draft.", "createAsset", "editAsset")
	case n < 36:
		work(`Add a date filter to "%" and publish it`, "I added the filter and published the dashboard.", "editAsset", "publishDashboard")
	case n < 43:
		work(`Delete my old copy of "%"`, "The copy is in the trash.", "deleteAsset")
	case n < 50:
		work(`Delete the dashboard "%"`, "I left the dashboard as it is.", "deleteAsset")
		last := &turn.Calls[len(turn.Calls)-1]
		last.Outcome, last.Result = "USER_REJECTED", ""
	case n < 57:
		turn.Calls[1] = Call{Query: &Query{SQL: turn.Calls[1].Query.SQL, Error: "The statement timed out."}, Outcome: "TIMEOUT", Took: time.Minute}
		turn.Calls, turn.Outcome, turn.Error, turn.Answer = turn.Calls[:2], "error", "The run stopped after a tool failed.", ""
	}
	return t.workspace.GenieCode(turn)
}

func (t *tracedTraffic) assist(user string, at time.Time) Spans {
	ticket := pick(t.random, [][2]string{
		{"Draft a reply: the zip on my tent broke on its first trip.", "We are sorry about the zip. It is under warranty, and we will repair it for free."},
		{"Summarise: the customer ordered boots, got the wrong size, and wants an exchange.", "Wrong size delivered. The customer asks for an exchange."},
		{"Draft a reply: my parcel has not moved since Monday.", "We have asked the carrier to trace your parcel, and will write again tomorrow."},
	})
	call := GatewayCall{
		Service: CompanyService, User: user, At: at, Took: between(t.random, 500*time.Millisecond, 4*time.Second).Truncate(time.Millisecond),
		Model: "simulated-llm-large", Input: ticket[0], Output: ticket[1], InputTokens: 300 + t.random.IntN(900), OutputTokens: 20 + t.random.IntN(120),
		Policies: []Policy{{Name: "block-card-numbers", Action: "ALLOW"}},
	}
	switch n := t.random.IntN(100); {
	case n < 10:
		call.Input, call.Policies[0].Action = "Refund the card that the customer pasted in the ticket.", "DENY"
	case n < 20:
		call.Policies = append(call.Policies, Policy{Name: "no-warranty-promises", Action: "DENY", DryRun: true})
	case n < 45:
		call.Tool, call.Input, call.Output = "lookup_order", `{"order":"SO-20417"}`, `{"status":"in transit"}`
	}
	return t.workspace.Gateway(call)
}
