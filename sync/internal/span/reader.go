package span

import (
	"bytes"
	"cmp"
	"encoding/json"
	"maps"
	"strconv"
	"strings"

	"github.com/genietrail/genietrail/connector"
	"github.com/genietrail/genietrail/internal/optional"
	"github.com/genietrail/genietrail/internal/trace"
)

const (
	genieOne  = "databricks.genie."
	genieCode = "databricks.genie_code."

	maxNameBytes = 300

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

// takeName is take for an id or a code.
func (r *reader) takeName(keys ...string) string { return asName(r.take(keys...)) }

// asName cuts an id or a code to what an index can hold, so that one bad span cannot stop the table.
func asName(text string) string { return strings.ToValidUTF8(text[:min(len(text), maxNameBytes)], "") }

func (r *reader) takeCount(key string) *int64 {
	n := countOf(r.Attributes[key])
	if n != nil {
		delete(r.Attributes, key)
	}
	return n
}

func countOf(raw json.RawMessage) *int64 {
	n, err := strconv.ParseInt(textOf(raw), 10, 32)
	if err != nil || n < 0 {
		return nil
	}
	return &n
}

// identify notes what any span may say of its turn.
func (r *reader) identify(t *trace.Trace) {
	name, id := r.takeName("enduser.id"), r.takeName("databricks.principal_id", genieOne+"requester_id")
	if id != "" && (t.UserID == nil || t.UserName != nil && *t.UserID == *t.UserName) {
		t.UserID = &id
	}
	t.UserID, t.UserName = cmp.Or(t.UserID, optional.NonZero(name)), cmp.Or(t.UserName, optional.NonZero(name))
	t.WorkspaceID = cmp.Or(t.WorkspaceID, asName(r.WorkspaceID))
	t.ConversationID = cmp.Or(r.takeName("gen_ai.conversation.id"), t.ConversationID)
	t.MessageID = cmp.Or(r.takeName(genieOne+"response_id"), t.MessageID)
}

// rest returns what has not been taken. The attributes that carry whole payloads may hold rows in any form, so they are
// kept only where rows are, and only while a table in them would be within the same limits.
func (r *reader) rest() *trace.Span {
	for _, key := range trace.PayloadAttributes() {
		payload := r.Attributes[key]
		if len(payload) > trace.MaxResultBytes || bytes.ContainsRune(payload, '|') && bytes.Count(payload, []byte(`\n`)) > r.resultRows {
			delete(r.Attributes, key)
		}
	}
	rest := &trace.Span{ID: r.ID, ParentID: r.ParentID, Name: r.Name, Kind: r.Kind, Cut: r.Cut, Attributes: r.Attributes, Events: r.Events, Links: r.Links}
	if r.resultRows == 0 {
		rest.DropPayloads()
	}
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
