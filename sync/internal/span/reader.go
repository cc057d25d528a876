package span

import (
	"cmp"
	"encoding/json"
	"maps"
	"strconv"
	"strings"

	"github.com/genietrail/genietrail/connector"
	"github.com/genietrail/genietrail/internal/trace"
)

const (
	genieOne  = "databricks.genie."
	genieCode = "databricks.genie_code."

	inputMessages  = "gen_ai.input.messages"
	outputMessages = "gen_ai.output.messages"
	toolResult     = "gen_ai.tool.call.result"
	spanInputs     = "mlflow.spanInputs"
	spanOutputs    = "mlflow.spanOutputs"
)

// reader takes from a span the attributes that we model. What is left over is kept as it came.
type reader struct {
	connector.Span
	resultRows int
}

func newReader(s connector.Span, resultRows int) *reader {
	s.Attributes = maps.Clone(s.Attributes)
	r := &reader{s, resultRows}
	flagged := func(key string) bool {
		value := r.peek(key)
		return value != "" && value != "false" && value != "0" && value != "[]"
	}
	r.Cut = r.Cut || flagged("databricks.trace.payload_truncated") || flagged(genieCode+"truncated_fields") ||
		flagged(genieCode+"dropped_span_count") || flagged(genieCode+"content_omitted")
	delete(r.Attributes, "workspace_id")
	return r
}

// peek returns an attribute as text: a string's content, or any other value's JSON.
func (r *reader) peek(key string) string { return textOf(r.Attributes[key]) }

func textOf(raw json.RawMessage) string {
	var text string
	if len(raw) == 0 || json.Unmarshal(raw, &text) == nil {
		return text
	}
	return string(raw)
}

// take returns and removes the first of the attributes that has a value.
func (r *reader) take(keys ...string) string {
	for _, key := range keys {
		if text := r.peek(key); text != "" {
			delete(r.Attributes, key)
			return text
		}
	}
	return ""
}

func (r *reader) takeCount(key string) *int64 {
	n, err := strconv.ParseInt(r.peek(key), 10, 64)
	if err != nil || n < 0 || n > 1<<40 {
		return nil
	}
	delete(r.Attributes, key)
	return &n
}

// identify notes what any span may say of its turn.
func (r *reader) identify(t *trace.Trace) {
	name, id := r.take("enduser.id"), r.take("databricks.principal_id", genieOne+"requester_id")
	if id != "" && (t.UserID == nil || t.UserName != nil && *t.UserID == *t.UserName) {
		t.UserID = &id
	}
	t.UserID, t.UserName = cmp.Or(t.UserID, orNil(name)), cmp.Or(t.UserName, orNil(name))
	t.WorkspaceID = cmp.Or(t.WorkspaceID, r.WorkspaceID)
	t.ConversationID = cmp.Or(r.take("gen_ai.conversation.id"), t.ConversationID)
	t.MessageID = cmp.Or(r.take(genieOne+"response_id"), t.MessageID)
}

// rest returns what has not been taken. The attributes that carry whole payloads may hold rows in any form, so they are
// kept only where rows are, and within the same size.
func (r *reader) rest() *trace.Span {
	for _, key := range []string{inputMessages, outputMessages, toolResult, spanInputs, spanOutputs} {
		if r.resultRows == 0 || len(r.Attributes[key]) > trace.MaxResultBytes {
			delete(r.Attributes, key)
		}
	}
	if r.resultRows == 0 && strings.Contains(string(r.Events), "transformed_message") {
		r.Events = nil // the verdicts in them are on the step
	}
	rest := &trace.Span{ID: r.ID, ParentID: r.ParentID, Name: r.Name, Kind: r.Kind, Cut: r.Cut, Attributes: r.Attributes, Events: r.Events, Links: r.Links}
	if r.ParentID == "" { // every span of a trace repeats them
		rest.Resource, rest.Scope = r.Resource, r.Scope
	}
	return rest
}

func (r *reader) duration() *int64 {
	if r.End.Before(r.Start) {
		return nil
	}
	return new(r.End.Sub(r.Start).Milliseconds())
}

// prose is text that came through a second decoding, held to the limit on rows.
func (r *reader) prose(text string) string {
	return trace.CutTables(strings.ReplaceAll(text, "\x00", ""), r.resultRows)
}
