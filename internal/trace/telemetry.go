package trace

import (
	"encoding/json"
	"regexp"
	"strings"
	"time"

	"github.com/google/uuid"
)

// The sources whose turns come as spans in Databricks' unified trace table.
const (
	GenieOne  Source = "genie_one"
	GenieCode Source = "genie_code"
	// Gateway is any other service of the AI gateway that an admin has named. AgentName says which.
	Gateway Source = "gateway"
)

// Truncated is the reason for a gap where Databricks cut or dropped a part of the spans.
const Truncated Reason = "truncated"

// BlockedByPolicy is the error type of a request that a gateway policy denied or held for approval.
const BlockedByPolicy = "BLOCKED_BY_POLICY"

// Telemetry is what a trace that came as spans has beyond other traces.
type Telemetry struct {
	TraceID       string       `json:"trace_id" doc:"OpenTelemetry's id"`
	Root          *Span        `json:"root" doc:"Null until the turn's root span has arrived"`
	Citations     []Citation   `json:"citations,omitempty"`
	ContinuesStep string       `json:"continues_step,omitempty" doc:"The id of the step, in the trace continues_id, that asked the user"`
	Annotations   []Annotation `json:"annotations,omitempty" doc:"The last change to each rating"`
	ExpectedSpans int          `json:"expected_spans,omitempty"`
}

// Span is what the model has no field for, as Databricks sent it. It may hold rows.
type Span struct {
	ID         string                     `json:"span_id"`
	ParentID   string                     `json:"parent_span_id,omitempty"`
	Name       string                     `json:"name"`
	Kind       string                     `json:"kind,omitempty"`
	Cut        bool                       `json:"cut,omitempty" doc:"Databricks truncated or dropped a part of it"`
	Attributes map[string]json.RawMessage `json:"attributes,omitempty"`
	Events     json.RawMessage            `json:"events,omitempty"`
	Links      json.RawMessage            `json:"links,omitempty"`
	Resource   json.RawMessage            `json:"resource,omitempty"`
	Scope      json.RawMessage            `json:"scope,omitempty"`
}

// PayloadAttributes returns the names of the attributes that carry a whole request or reply.
func PayloadAttributes() []string {
	return []string{"gen_ai.input.messages", "gen_ai.output.messages", "gen_ai.tool.call.result", "mlflow.spanInputs", "mlflow.spanOutputs"}
}

var payloadInEvent = regexp.MustCompile(`transformed_message|"gen_ai\.|"mlflow\.span`)

// DropPayloads removes the requests and replies, which may hold rows in any form.
func (s *Span) DropPayloads() {
	for _, key := range PayloadAttributes() {
		delete(s.Attributes, key)
	}
	if payloadInEvent.Match(s.Events) {
		s.Events = nil // the verdicts in them are on the step
	}
}

func (t *Trace) spans() (spans []*Span) {
	if t.Telemetry != nil && t.Telemetry.Root != nil {
		spans = append(spans, t.Telemetry.Root)
	}
	for i := range t.Steps {
		if t.Steps[i].Span != nil {
			spans = append(spans, t.Steps[i].Span)
		}
	}
	return spans
}

// Citation is an asset that an answer drew on.
type Citation struct {
	AssetType  string `json:"asset_type"`
	Identifier string `json:"identifier"`
}

// Annotation is a rating as it was last changed. Rating is nil once it has been removed.
type Annotation struct {
	ID      string    `json:"id"`
	At      time.Time `json:"at"`
	Rating  *Rating   `json:"rating"`
	Comment string    `json:"comment,omitempty"`
}

// Usage is what a model call took.
type Usage struct {
	Model        string `json:"model,omitempty"`
	InputTokens  *int64 `json:"input_tokens,omitempty"`
	OutputTokens *int64 `json:"output_tokens,omitempty"`
}

// Verdict is what a gateway policy made of a call.
type Verdict struct {
	Policy       string `json:"policy"`
	Action       string `json:"action,omitempty"`
	Phase        string `json:"phase,omitempty"`
	DryRunAction string `json:"dry_run_action,omitempty" doc:"What the policy would have done, had it been enforced"`
	DryRunReason string `json:"dry_run_reason,omitempty"`
}

// Blocks reports whether the policy denied the call or held it for approval. A dry run does neither.
func (v Verdict) Blocks() bool {
	return v.DryRunAction == "" && (strings.EqualFold(v.Action, "DENY") || strings.EqualFold(v.Action, "ASK"))
}

// Continuation is a turn that goes on from a step in which Genie asked for an approval or an answer.
type Continuation struct {
	StepID  string    `json:"step_id"`
	TraceID uuid.UUID `json:"trace_id"`
}
