package export_test

import (
	"encoding/hex"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/genietrail/genietrail/internal/export"
	fake "github.com/genietrail/genietrail/internal/fakeworkspace"
	"github.com/genietrail/genietrail/internal/problem"
	"github.com/genietrail/genietrail/sync/table"
)

func markdownTable(cell string) string {
	return "See:\n\n| name |\n| --- |\n| " + cell + " |\n\nThat is all."
}

func queryOf(cell string) fake.Query {
	return fake.Query{SQL: "SELECT name, pay FROM staff", Columns: []fake.Column{{Name: "name"}, {Name: "pay"}}, Rows: [][]string{{cell, "91555"}}}
}

func TestRowsLeaveOnlyWhenTheDestinationSaysSo(t *testing.T) {
	s := newScene(t)
	wary := []*endpoint{s.otlp(export.Input{}).endpoint, s.openlayer(export.Input{}).endpoint}
	trusted := []*endpoint{s.otlp(export.Input{IncludeRows: new(true)}).endpoint, s.openlayer(export.Input{IncludeRows: new(true)}).endpoint}

	at, query := s.Clock.Ago(time.Minute), queryOf("cell-of-chat")
	query.Thoughts = []fake.Thought{{Type: fake.ThoughtSteps, Content: markdownTable("cell-in-thought")}}
	chat := s.ferries.StartChat(at)
	chat.Ask(fake.Exchange{Question: "Chat", Queries: []fake.Query{query}, Answer: markdownTable("cell-in-answer")}).Rate(fake.Down, "Nobody earns 91,555!")
	chat.Ask(fake.Exchange{Question: "Rated", Queries: []fake.Query{query}, Answer: "Fine"}).Rate(fake.Down, markdownTable("cell-in-comment"))
	s.ferries.StartAgent(at).Ask(fake.Exchange{
		Question: "Agent", Queries: []fake.Query{queryOf("cell-of-agent")}, Reasoning: []string{markdownTable("cell-in-reasoning")}, Answer: "Fine",
		Tools: []fake.ToolCall{{Name: "python", Arguments: `{"data": ["cell-in-arguments"]}`, Output: "cell-in-output"}},
	})
	spans := fake.NewTraceTable(s.Workspace)
	spans.Write(s.Workspace.GenieOne(fake.TracedTurn{At: at, Question: "Traced", Answer: "Fine", Calls: []fake.Call{{Query: new(queryOf("cell-of-one"))}}})...)
	spans.Write(s.Workspace.GenieCode(fake.TracedTurn{At: at, Question: "Coded", Answer: "Fine", Calls: []fake.Call{{Query: new(queryOf("cell-of-code"))}}})...)
	spans.Write(s.Workspace.Gateway(fake.GatewayCall{At: at, Service: "tools", Tool: "lookup", Input: `{"of": "cell-to-gateway"}`, Output: "cell-of-gateway"})...)
	_, err := s.App.SetTraceTable(s.Ctx, s.Admin, s.ConnectionID, table.Input{Table: fake.SpansTable, WarehouseID: fake.DefaultWarehouseID, Services: []string{"tools"}})
	s.Must(err)
	s.syncAll()
	s.Pass(25 * time.Hour)

	for _, e := range trusted {
		holds(t, "what leaves with rows", e.everything(), true, "cell-of-chat", "cell-in-thought", "cell-in-answer", "91,555", "cell-in-comment",
			"cell-of-agent", "cell-in-reasoning", "cell-in-arguments", "cell-in-output", "cell-of-one", "cell-of-code", "cell-of-gateway")
	}
	for _, e := range wary {
		e.counts(0, 0, 6)
		holds(t, "what leaves by default", e.everything(), true, "Chat", "Agent", "Traced", "Coded", "SELECT name, pay", "That is all.")
		holds(t, "what leaves by default", e.everything(), false, "91,555", `"91555`, " 91555")
		if _, leak, leaked := strings.Cut(e.everything(), "cell-"); leaked {
			t.Errorf("cell-%.20q left by default", leak)
		}
	}
}

func TestAPrivateAnswerIsSentNowhere(t *testing.T) {
	s := newScene(t)
	endpoints := []*endpoint{s.otlp(export.Input{IncludeRows: new(true)}).endpoint, s.openlayer(export.Input{IncludeRows: new(true)}).endpoint}
	turn := s.ask("Riders")
	turn.Rate(fake.Down, "It quotes the answer")
	s.syncAll()
	turn.Conversation.SetPrivate(true)
	s.syncAll()
	s.Pass(25 * time.Hour)
	for _, e := range endpoints {
		e.replay("", true)
		holds(t, "what left", e.everything(), true, "Riders", "private at the source")
		holds(t, "what left", e.everything(), false, "The answer to", "North Sound", "It quotes")
	}
}

func TestHeadersReachTheReceiverAndNothingElse(t *testing.T) {
	s := newScene(t)
	c := s.otlp(export.Input{Settle: new("0")})
	var shown []any
	for _, status := range []int{http.StatusBadRequest, http.StatusUnauthorized} {
		c.refuse(status, "")
		s.ask("Riders")
		result, err := s.App.TestDestination(s.Ctx, s.Admin, c.id)
		s.Must(err)
		holds(t, "the test's result", *result.Error, true, http.StatusText(status))
		shown = append(shown, result, c.state(), c.rejected())
	}
	equal(t, "the header", c.headers[0].Get("Authorization"), "Bearer "+apiKey)
	equal(t, "the headers' names", c.state().HeaderNames, []string{"Authorization"})

	var dump string
	s.Must(s.Pool.QueryRow(s.Ctx, `SELECT string_agg(query_to_xml(format('SELECT t::text FROM %I t', tablename), false, false, '')::text, '')
		FROM pg_tables WHERE schemaname = 'public'`).Scan(&dump))
	holds(t, "the database", dump, true, "destination.create")
	holds(t, "the database", dump, false, apiKey, hex.EncodeToString([]byte(apiKey)))
	replies, err := json.Marshal(shown)
	s.Must(err)
	holds(t, "the replies and the log", fmt.Sprint(string(replies), s.Logs.All()), false, apiKey, "Riders")

	_, err = s.App.UpdateDestination(s.Ctx, s.Admin, c.id, export.Input{URL: s.Serve(http.NotFoundHandler())})
	holds(t, "the refusal of a new host", fmt.Sprint(err), true, "needs the headers again")
}

func TestARedirectIsNotFollowed(t *testing.T) {
	s := newScene(t)
	elsewhere := s.Serve(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("the redirect was followed") }))
	endpoints := []*endpoint{s.otlp(export.Input{}).endpoint, s.openlayer(export.Input{}).endpoint}
	for _, e := range endpoints {
		e.misbehave(func(w http.ResponseWriter, _ []byte) bool {
			w.Header().Set("Location", elsewhere)
			w.WriteHeader(http.StatusTemporaryRedirect)
			return true
		})
	}
	s.ask("Riders")
	s.Pass(settle)
	for _, e := range endpoints {
		e.counts(1, 0, 0)
		holds(t, "the last error", *e.state().LastError, true, "redirects are not followed")
	}
}

func TestVariablesFillInADestinationButCreateNone(t *testing.T) {
	s := newScene(t)
	c := &collector{endpoint: &endpoint{s: s}}
	variables := map[string]string{
		"OTEL_EXPORTER_OTLP_ENDPOINT": s.Serve(c.handler(c.take)) + "/", "OTEL_EXPORTER_OTLP_HEADERS": "authorization=Basic%20a+b=, x-team=data",
	}
	s.Config.Getenv = func(name string) string { return variables[name] }
	s.Restart()
	s.ask("Unasked")
	s.Pass(time.Hour)
	equal(t, "requests", c.requests(), 0)

	_, err := s.App.CreateDestination(s.Ctx, s.Admin, export.Input{Kind: " OTLP "})
	s.Must(err)
	typed := s.otlp(export.Input{Headers: map[string]string{}})
	s.ask("Riders")
	s.Pass(settle)
	c.hears("Riders")
	equal(t, "headers", []string{c.headers[0].Get("Authorization"), c.headers[0].Get("X-Team")}, []string{"Basic a+b=", "data"})
	equal(t, "the variables' header at a typed address", typed.headers[0].Get("Authorization"), "")
}

func TestAWrongDestinationIsRefusedByItsField(t *testing.T) {
	s := newScene(t)
	url := s.Serve(http.NotFoundHandler())
	for field, inputs := range map[string][]export.Input{
		"kind":       {{Kind: "zipkin", URL: url}},
		"url":        {{Kind: "otlp"}, {Kind: "otlp", URL: "not a URL"}},
		"settle":     {{Kind: "otlp", URL: url, Settle: new("soon")}},
		"project_id": {{Kind: "otlp", URL: url, ProjectID: "none"}},
		"headers":    {{Kind: "otlp", URL: url, Headers: map[string]string{"a": "b\nc"}}, {Kind: "otlp", URL: url, Headers: map[string]string{"host": "b"}}},
	} {
		for _, in := range inputs {
			if _, err := s.App.CreateDestination(s.Ctx, s.Admin, in); !problem.Is(err, http.StatusUnprocessableEntity) || problem.As(err).Field != field {
				t.Errorf("%+v gave %v, want a refusal of %s", in, err, field)
			}
		}
	}
}
