package span_test

import (
	"encoding/json"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/genietrail/genietrail/connector"
	"github.com/genietrail/genietrail/internal/trace"
	"github.com/genietrail/genietrail/sync/internal/span"
)

// FuzzSpans puts one text into every attribute that is decoded a second time.
func FuzzSpans(f *testing.F) {
	for i, text := range []string{
		`[{"role":"assistant","parts":[{"type":"reasoning","content":"a\u0000"},{"type":"text","content":"b"}]}]`,
		`[{"role":"user","content":[{"type":"text","text":"cut`,
		`{"query":"SELECT 1","r\u0000":"Row count: 1\n| a |\n|---|\n| 1 |"}`,
		`{"choices":[{"message":{"content":"x"}}],"input":"y","input_tokens":-1,"model":"\u0000"}`,
		`[{"asset_type":"table","identifier":"\u0000"}]`,
	} {
		for product := range uint8(3) {
			f.Add(text, "execute_tool execute_sql_query", product, uint8(i))
			f.Add(text, "chat", product, uint8(i))
		}
	}
	f.Fuzz(func(t *testing.T, text, name string, product, resultRows uint8) {
		if strings.Contains(text+name, "\x00") {
			return // the connector lets none through
		}
		value, _ := json.Marshal(text)
		root := connector.Span{
			TraceID: "t", ID: "r", Service: []string{"Genie One", "genie-code-agent", "other"}[product%3], Name: name,
			Start: time.Unix(1, 0), Attributes: map[string]json.RawMessage{},
		}
		for _, key := range []string{
			"gen_ai.input.messages", "gen_ai.output.messages", "gen_ai.tool.call.arguments", "gen_ai.tool.call.result", "mlflow.spanInputs",
			"mlflow.spanOutputs", "mlflow.chat.tokenUsage", "databricks.genie.citations", "gen_ai.conversation.id",
		} {
			root.Attributes[key] = value
		}
		child := root
		child.ID, child.ParentID = "c", "r"
		build := func(spans ...connector.Span) trace.Trace {
			built := span.Start(spans[0], "project", "pipeline")
			for _, s := range spans {
				built, _ = span.Add(built, []connector.Span{s}, int(resultRows))
			}
			return built
		}
		got := build(root, child)
		if other := build(child, child, root, root); !reflect.DeepEqual(got, other) { // cmp costs more than the parser
			t.Errorf("the order of the spans shows:\n%s", cmp.Diff(got, other))
		}
		encoded, err := json.Marshal(got)
		if err != nil || strings.Contains(strings.ReplaceAll(string(encoded), `\\`, ""), `\u0000`) {
			t.Errorf("PostgreSQL would refuse %s (%v)", encoded, err)
		}
	})
}
