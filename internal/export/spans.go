package export

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	commonpb "go.opentelemetry.io/proto/otlp/common/v1"
	resourcepb "go.opentelemetry.io/proto/otlp/resource/v1"
	tracepb "go.opentelemetry.io/proto/otlp/trace/v1"

	"github.com/genietrail/genietrail/internal/optional"
	"github.com/genietrail/genietrail/internal/trace"
)

// The spans follow version 1.41 of the GenAI conventions. Receivers disagree on where to look, so the question, the answer,
// the session and the user are each given in the forms that Langfuse, MLflow, Phoenix and Openlayer read.
const schemaURL = "https://opentelemetry.io/schemas/1.41.0"

func tracesData(spans []*tracepb.Span) *tracepb.TracesData {
	var resource attributes
	resource.text("service.name", "databricks-genie")
	return &tracepb.TracesData{ResourceSpans: []*tracepb.ResourceSpans{{
		Resource:   &resourcepb.Resource{Attributes: resource},
		ScopeSpans: []*tracepb.ScopeSpans{{Scope: &commonpb.InstrumentationScope{Name: "genietrail"}, SchemaUrl: schemaURL, Spans: spans}},
	}}}
}

func spansOf(t *trace.Trace) []*tracepb.Span {
	root := rootSpan(t)
	spans := []*tracepb.Span{root}
	for i := range t.Steps {
		span := stepSpan(t, i)
		span.ParentSpanId = root.SpanId
		spans = append(spans, span)
	}
	return spans
}

// newSpan starts a span at the given time, or else at the turn's. One whose length Genie did not give has none, and says so.
func newSpan(t *trace.Trace, position int, start *time.Time, durationMS *int64) (*tracepb.Span, attributes) {
	id := sha256.Sum256(fmt.Appendf(nil, "%s/%d", t.ID, position))
	at := uint64(cmp.Or(start, &t.OccurredAt).UnixNano())
	span := &tracepb.Span{
		TraceId: t.ID[:], SpanId: id[:8], Kind: tracepb.Span_SPAN_KIND_INTERNAL,
		StartTimeUnixNano: at, EndTimeUnixNano: at + uint64(optional.OrZero(durationMS))*uint64(time.Millisecond),
	}
	var a attributes
	a.text("gen_ai.conversation.id", t.ConversationID)
	a.text("session.id", t.ConversationID)
	a.text("user.id", cmp.Or(optional.OrZero(t.UserName), optional.OrZero(t.UserID)))
	a.flag("genietrail.untimed", durationMS == nil)
	a.flag("genietrail.start_unknown", start == nil)
	return span, a
}

func rootSpan(t *trace.Trace) *tracepb.Span {
	span, a := newSpan(t, 0, t.AskedAt, t.LatencyMS)
	span.Name, span.Kind = "invoke_agent "+t.AgentName, tracepb.Span_SPAN_KIND_CLIENT
	a.operation("invoke_agent", "AGENT")
	a.text("gen_ai.provider.name", "databricks")
	a.text("gen_ai.agent.name", t.AgentName)
	a.text("gen_ai.agent.id", optional.OrZero(t.SpaceID))
	a.text("gen_ai.response.id", t.MessageID)
	a.input(t.Question)
	finish := "stop"
	if t.Status == trace.Failed {
		finish = "error"
		fail(span, &a, cmp.Or(optional.OrZero(t.ErrorType), "_OTHER"), optional.OrZero(t.Error))
	}
	a.output(cmp.Or(optional.OrZero(t.Answer), clarification(t)), "text", finish)
	for _, field := range particulars(t) {
		a.text("genietrail."+field.name, field.value)
	}
	span.Attributes = a
	if t.Rating != nil {
		var verdict attributes
		verdict.text("gen_ai.evaluation.name", "user_feedback")
		verdict.text("gen_ai.evaluation.score.label", ratingOf(&t.Summary))
		verdict.text("gen_ai.evaluation.explanation", optional.OrZero(t.RatingComment))
		span.Events = []*tracepb.Span_Event{{Name: "gen_ai.evaluation.result", TimeUnixNano: span.EndTimeUnixNano, Attributes: verdict}}
	}
	return span
}

func stepSpan(t *trace.Trace, i int) *tracepb.Span {
	step := &t.Steps[i]
	span, a := newSpan(t, i+1, step.StartedAt, step.DurationMS)
	a.count("genietrail.position", new(int64(i+1)))
	if step.Type == trace.ToolStep {
		span.Name = "execute_tool " + step.Name
		arguments, result := argumentsOf(step), resultOf(step)
		a.operation("execute_tool", "TOOL")
		a.text("gen_ai.tool.name", step.Name)
		a.text("gen_ai.tool.call.id", step.ID)
		a.text("gen_ai.tool.call.arguments", arguments)
		a.text("gen_ai.tool.call.result", result)
		a.text("input.value", cmp.Or(step.Input.SQL, arguments))
		a.text("output.value", result)
	} else {
		span.Name, span.Kind = step.Name, tracepb.Span_SPAN_KIND_CLIENT
		usage, part := optional.OrZero(step.Usage), "text"
		if step.Name == trace.ReasoningStep {
			part = "reasoning"
		}
		a.operation("chat", "LLM")
		a.text("gen_ai.provider.name", "databricks")
		a.text("gen_ai.request.model", usage.Model)
		a.count("gen_ai.usage.input_tokens", usage.InputTokens)
		a.count("gen_ai.usage.output_tokens", usage.OutputTokens)
		a.input(step.Input.Question)
		a.output(cmp.Or(step.Output.Text, strings.Join(step.Output.ClarifyingQuestions, "\n\n")), part, "stop")
	}
	if step.Output.Error != "" {
		fail(span, &a, cmp.Or(step.Output.Outcome, "_OTHER"), step.Output.Error)
	}
	span.Attributes = a
	return span
}

func fail(span *tracepb.Span, a *attributes, errorType, message string) {
	a.text("error.type", errorType)
	span.Status = &tracepb.Status{Code: tracepb.Status_STATUS_CODE_ERROR, Message: message}
}

// clarification is what Genie asked back in place of an answer.
func clarification(t *trace.Trace) string {
	if i := slices.IndexFunc(t.Steps, func(s trace.Step) bool { return s.Name == trace.AnswerStep }); i >= 0 {
		return strings.Join(t.Steps[i].Output.ClarifyingQuestions, "\n\n")
	}
	return ""
}

func argumentsOf(step *trace.Step) string { return cmp.Or(step.Input.Arguments, encode(step.Input)) }

// resultOf is a tool's result: its own text, or the JSON of what we know of it.
func resultOf(step *trace.Step) string {
	if !step.IsQuery() && step.Output.Text != "" {
		return step.Output.Text
	}
	return encode(step.Output)
}

// encode returns a value's JSON, or nothing for an empty object.
func encode(value any) string {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // the model holds nothing that JSON cannot
	if encoded := strings.TrimSpace(text.String()); encoded != "{}" {
		return encoded
	}
	return ""
}

// attributes leaves out whatever is unknown.
type attributes []*commonpb.KeyValue

func (a *attributes) add(key string, value *commonpb.AnyValue) {
	*a = append(*a, &commonpb.KeyValue{Key: key, Value: value})
}

func (a *attributes) text(key, value string) {
	if value != "" {
		a.add(key, &commonpb.AnyValue{Value: &commonpb.AnyValue_StringValue{StringValue: value}})
	}
}

func (a *attributes) count(key string, value *int64) {
	if value != nil {
		a.add(key, &commonpb.AnyValue{Value: &commonpb.AnyValue_IntValue{IntValue: *value}})
	}
}

func (a *attributes) flag(key string, set bool) {
	if set {
		a.add(key, &commonpb.AnyValue{Value: &commonpb.AnyValue_BoolValue{BoolValue: true}})
	}
}

func (a *attributes) operation(name, openInferenceKind string) {
	a.text("gen_ai.operation.name", name)
	a.text("openinference.span.kind", openInferenceKind)
}

type genAIMessage struct {
	Role         string      `json:"role"`
	Parts        []genAIPart `json:"parts"`
	FinishReason string      `json:"finish_reason,omitempty"`
}

type genAIPart struct {
	Type    string `json:"type"`
	Content string `json:"content"`
}

func (a *attributes) input(text string) {
	if text != "" {
		a.text("input.value", text)
		a.text("gen_ai.input.messages", encode([]genAIMessage{{Role: "user", Parts: []genAIPart{{"text", text}}}}))
	}
}

func (a *attributes) output(text, partType, finishReason string) {
	if text != "" {
		a.text("output.value", text)
		a.text("gen_ai.output.messages", encode([]genAIMessage{{"assistant", []genAIPart{{partType, text}}, finishReason}}))
	}
}
