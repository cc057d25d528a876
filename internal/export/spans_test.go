package export_test

import (
	"cmp"
	"testing"
	"time"

	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/ptrace"

	"github.com/genietrail/genietrail/internal/export"
	fake "github.com/genietrail/genietrail/internal/fakeworkspace"
)

func TestTheCollectorsDecoderReadsOurSpans(t *testing.T) {
	s := newScene(t)
	c := s.otlp(export.Input{Gzip: new(true)})
	stored := s.Trace(s.ask("Wie viele Fähren?"))
	s.Pass(settle)
	spans := c.hears("Wie viele Fähren?")
	root := spans[0]
	equal(t, "encoding", c.headers[0].Get("Content-Encoding"), "gzip")
	equal(t, "start", root.StartTimestamp().AsTime(), *stored.AskedAt)
	equal(t, "length", time.Duration(root.EndTimestamp()-root.StartTimestamp()), fake.DefaultLatency)
	for name, want := range map[string]string{
		"gen_ai.operation.name": "invoke_agent", "gen_ai.provider.name": "databricks", "gen_ai.agent.id": s.ferries.ID,
		"gen_ai.input.messages":   `[{"role":"user","parts":[{"type":"text","content":"Wie viele Fähren?"}]}]`,
		"gen_ai.output.messages":  `[{"role":"assistant","parts":[{"type":"text","content":"The answer to Wie viele Fähren?"}],"finish_reason":"stop"}]`,
		"openinference.span.kind": "AGENT", "genietrail.untimed": "", "gen_ai.request.model": "", "gen_ai.usage.input_tokens": "",
	} {
		equal(t, name, text(root.Attributes(), name), want)
	}

	var names []string
	ids := map[pcommon.SpanID]bool{}
	for i, span := range spans {
		names, ids[span.SpanID()] = append(names, span.Name()), true
		equal(t, "trace id", span.TraceID(), pcommon.TraceID(stored.ID))
		equal(t, "session and user", []string{text(span.Attributes(), "session.id"), text(span.Attributes(), "user.id")}, []string{stored.ConversationID, fake.DefaultUserName})
		if i > 0 {
			duration := stored.Steps[i-1].DurationMS
			equal(t, "parent", span.ParentSpanID(), root.SpanID())
			equal(t, "length", time.Duration(span.EndTimestamp()-span.StartTimestamp()).Milliseconds(), *cmp.Or(duration, new(int64(0))))
			equal(t, "marked as untimed", text(span.Attributes(), "genietrail.untimed") == "true", duration == nil)
			equal(t, "marked as having no start", text(span.Attributes(), "genietrail.start_unknown"), "true")
		}
	}
	equal(t, "the answer's mark", text(spans[3].Attributes(), "genietrail.untimed"), "true")
	equal(t, "spans", names, []string{"invoke_agent Ferries", "genie.reasoning", "execute_tool execute_sql", "genie.answer"})
	equal(t, "distinct ids", len(ids), 4)
	holds(t, "the reasoning", text(spans[1].Attributes(), "output.value"), true, "ops.ferry.trips")
	holds(t, "the query", text(spans[2].Attributes(), "gen_ai.tool.call.arguments"), true, "SELECT route")
}

func TestAFailedTurnIsAFailedSpan(t *testing.T) {
	s := newScene(t)
	c := s.otlp(export.Input{Settle: new("0")})
	s.ferries.StartChat(s.Clock.Ago(time.Minute)).Ask(fake.Exchange{Question: "Fuel", Status: fake.Failed, Error: "No such column", ErrorType: "SQL_EXECUTION_EXCEPTION"})
	s.syncAll()
	root := c.hears("Fuel")[0]
	equal(t, "status", root.Status().Code(), ptrace.StatusCodeError)
	equal(t, "error", []string{text(root.Attributes(), "error.type"), root.Status().Message()}, []string{"SQL_EXECUTION_EXCEPTION", "No such column"})
}
