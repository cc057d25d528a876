package turn_test

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"

	"github.com/genietrail/genietrail/connector"
	"github.com/genietrail/genietrail/internal/optional"
	"github.com/genietrail/genietrail/internal/trace"
	"github.com/genietrail/genietrail/sync/internal/turn"
)

const (
	seedChat = `{"messages":[{"message_id":"m","user_id":9007199254740993,"content":"Riders?","status":"COMPLETED",
		"created_timestamp":1798700000210,"last_updated_timestamp":1798700009480,"feedback":{"rating":"NEGATIVE","comment":"\u0000"},
		"attachments":[{"attachment_id":"a","query":{"query":"SELECT 1","statement_id":"s","query_result_metadata":{"row_count":3},
		"parameters":[{"keyword":"k","value":1}],"thoughts":[{"thought_type":"THOUGHT_TYPE_STEPS","content":"|a|\n|-|\n|1|\n|2|"}]}},
		{"viz":{"title":"Chart"}},{"text":{"content":"|a|\n|-|\n|1|\n|2|\n|3|"}},{"suggested_questions":{"questions":["More?"]}}]}]}`
	seedBare  = `{"messages":[{"message_id":"m","status":"QUERY_RESULT_EXPIRED"},{"id":"n","status":"ASKING_AI","attachments":7},null]}`
	seedItems = `{"data":[{"type":"message","role":"user","id":"m_input","created_at":1798700000,"content":[{"text":"Riders?"}]},
		{"type":"reasoning","content":[{"text":"Think."}]},
		{"type":"function_call","name":"execute_sql","call_id":"a","arguments":"{\"sql\":\"SELECT 1\"}"},
		{"type":"function_call_output","call_id":"a","output":"|a|\n|-|\n|1|\n|2|\n|3|","metadata":{"statement_id":"s"}},
		{"type":"function_call","name":"search","call_id":"b","status":"failed"},
		{"type":"message","role":"assistant","completed_at":1798700009,"content":[{"text":"Three."}]}]}`
	seedResult = `{"statement_response":{"statement_id":"s","status":{"state":"SUCCEEDED"},
		"manifest":{"total_row_count":3,"schema":{"columns":[{"name":"a"}]}},"result":{"data_array":[["1"],[null],["\ud800"]]}}}`
)

// FuzzRepliesIntoTraces serves any bytes as a conversation's messages, items and results. It reads them twice, and then
// once more with other messages.
func FuzzRepliesIntoTraces(f *testing.F) {
	f.Add(seedChat, "{}", seedResult, seedBare, uint8(2))
	f.Add(seedChat, seedItems, seedResult, seedChat, uint8(0))
	f.Add(seedChat, seedItems, `{"statement_response":{}}`, seedBare, uint8(1))
	f.Add(seedBare, seedItems, seedResult[:90], seedChat, uint8(3))

	var replies atomic.Pointer[map[string]string]
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.WriteString(w, (*replies.Load())[path.Base(r.URL.Path)])
	}))
	f.Cleanup(server.Close)
	client, err := connector.New(connector.Config{Host: server.URL, Credential: connector.Credential{Token: "token"}}, connector.Options{RetryWait: 1})
	if err != nil {
		f.Fatal(err)
	}
	f.Fuzz(func(t *testing.T, messages, items, result, laterMessages string, limit uint8) {
		reader := turnReader{t: t, client: client, limit: int(limit % 4), stored: map[string]*trace.Trace{}}
		replies.Store(&map[string]string{"messages": messages, "items": items, "query-result": result})
		// Each list is fetched once: a request costs far more than what is fuzzed, and a broken reply is retried.
		reader.items, reader.itemsErr = client.Items(t.Context(), "space", "conversation")
		first, _ := client.Messages(t.Context(), "space", "conversation")
		reader.read(first, func(_, _ *trace.Trace) {})
		reader.read(first, func(before, after *trace.Trace) {
			if !trace.Equal(*before, *after) {
				t.Errorf("the same replies changed a stored turn:\n%s", cmp.Diff(before, after))
			}
		})
		replies.Store(&map[string]string{"messages": laterMessages, "query-result": result})
		later, _ := client.Messages(t.Context(), "space", "conversation")
		reader.read(later, func(before, after *trace.Trace) {
			if trace.Final(before.Status) && before.Answer != nil && after.Answer == nil {
				t.Errorf("a later read erased the answer %q", *before.Answer)
			}
		})
	})
}

// turnReader takes a conversation from the connector to the traces that a sync would store.
type turnReader struct {
	t      *testing.T
	client *connector.Client
	limit  int
	stored map[string]*trace.Trace

	items    []connector.Item
	itemsErr error
}

func (r turnReader) read(messages []connector.Message, compare func(before, after *trace.Trace)) {
	ctx, now := r.t.Context(), time.UnixMilli(1798700060000)
	in := turn.Input{Origin: turn.Origin{Started: now}, Now: now, ResultRows: r.limit}
	if r.itemsErr != nil {
		in.Agent = turn.ItemsFailed
	} else if len(r.items) > 0 {
		in.Agent = turn.ItemsRead
	}
	in.Fetch = func(attachmentID string, limit connector.ResultLimit) (connector.Result, error) {
		if r.limit == 0 {
			r.t.Error("a result was fetched under result_rows: 0")
		}
		return r.client.Result(ctx, "space", "conversation", in.Message.ID, attachmentID, limit)
	}
	for _, m := range slices.DeleteFunc(slices.Clone(messages), func(m connector.Message) bool { return m.ID == "" }) {
		in.Message, in.Stored = m, r.stored[m.ID]
		in.Items = slices.DeleteFunc(slices.Clone(r.items), func(item connector.Item) bool { return item.MessageID != m.ID })
		reading := turn.Read(in)
		after := reading.Trace
		if in.Stored != nil {
			after = trace.Merge(*in.Stored, reading)
			compare(in.Stored, &after)
		}
		r.wantStorable(after)
		r.stored[m.ID] = &after
	}
}

var tableBody = regexp.MustCompile(`(?m)^\|-\|\n((?:\|.*\n?)*)`)

func (r turnReader) wantStorable(stored trace.Trace) {
	// JSON shows a NUL, or a time that cannot be stored. It would mend bad UTF-8, so the columns of text are checked apart.
	encoded, err := json.Marshal(stored)
	if err != nil || strings.Contains(strings.ReplaceAll(string(encoded), `\\`, ""), `\u0000`) {
		r.t.Errorf("PostgreSQL would refuse %s (%v)", encoded, err)
	}
	columns := []string{stored.MessageID, stored.Question, stored.Status, optional.OrZero(stored.Answer), optional.OrZero(stored.Error), optional.OrZero(stored.ErrorType), optional.OrZero(stored.RatingComment), optional.OrZero(stored.UserID)}
	for _, step := range stored.Steps {
		columns = append(columns, step.Input.SQL)
		if len(step.Output.Rows) > r.limit {
			r.t.Errorf("%d rows under a limit of %d", len(step.Output.Rows), r.limit)
		}
		for _, written := range slices.Concat(step.Output.EarlierTexts, []string{step.Output.Text, optional.OrZero(stored.Answer)}) {
			for _, table := range tableBody.FindAllStringSubmatch(written, -1) {
				if rows := len(slices.Collect(strings.Lines(table[1]))); rows > r.limit {
					r.t.Errorf("a table of %d rows under a limit of %d: %q", rows, r.limit, written)
				}
			}
		}
	}
	if all := strings.Join(columns, " "); !utf8.ValidString(all) {
		r.t.Errorf("text that is not UTF-8: %q", all)
	}
	if stored.LatencyMS != nil && *stored.LatencyMS < 0 {
		r.t.Errorf("a latency of %d ms", *stored.LatencyMS)
	}
}
