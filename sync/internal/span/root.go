package span

import (
	"encoding/json"
	"strings"

	"github.com/genietrail/genietrail/internal/optional"
	"github.com/genietrail/genietrail/internal/trace"
)

// addRoot fills the head of a Genie turn.
func (r *reader) addRoot(t *trace.Trace) {
	t.AskedAt, t.OccurredAt, t.LatencyMS = &r.Start, r.Start, r.duration()
	t.Channel, t.ScheduledTaskID = optional.NonZero(r.takeName(genieOne+"channel")), optional.NonZero(r.takeName(genieOne+"scheduled_task_id"))
	t.Outcome, t.ErrorType = optional.NonZero(r.takeName(genieOne+"status", genieCode+"run.outcome")), optional.NonZero(r.takeName(genieOne+"error_code", "error.type"))
	if t.Status = r.status(t); t.Status == trace.Failed {
		t.Error = optional.NonZero(r.prose(r.StatusMessage))
	}
	if expected := r.takeCount(genieCode + "expected_span_count"); expected != nil {
		t.Telemetry.ExpectedSpans = int(*expected)
	}
	r.addCitations(t)
	r.addContinuation(t)

	t.Question = r.messages(inputMessages, "user").last()
	reply := r.messages(outputMessages, "assistant")
	if reasoning := strings.Join(reply.reasoning, "\n\n"); reasoning != "" {
		t.Steps = append(t.Steps, trace.Step{Type: trace.CompletionStep, Name: trace.ReasoningStep, Output: trace.Output{Text: reasoning}})
	}
	if t.Answer = optional.NonZero(reply.last()); t.Answer != nil {
		answer := trace.Output{Text: *t.Answer, EarlierTexts: reply.texts[:len(reply.texts)-1]}
		t.Steps = append(t.Steps, trace.Step{Type: trace.CompletionStep, Name: trace.AnswerStep, Output: answer})
	}
	t.Telemetry.Root = r.rest()
}

// status puts each product's own words for an outcome into those of a Genie space, which checks and reports go by.
func (r *reader) status(t *trace.Trace) string {
	switch strings.ToLower(optional.OrZero(t.Outcome)) {
	case "cancelled", "canceled", "aborted":
		return trace.Cancelled
	case "error", "failed":
		return trace.Failed
	}
	if r.Failed || t.ErrorType != nil {
		return trace.Failed
	}
	return trace.Completed
}

func (r *reader) addCitations(t *trace.Trace) {
	var citations []trace.Citation
	if text := r.peek(genieOne + "citations"); !strings.Contains(text, `\u0000`) && json.Unmarshal([]byte(text), &citations) == nil {
		t.Telemetry.Citations = citations
		r.take(genieOne + "citations")
	}
}

// addContinuation reads the link with which a turn names the approval or question that it goes on from.
func (r *reader) addContinuation(t *trace.Trace) {
	var links []struct {
		TraceID string `json:"trace_id"`
		SpanID  string `json:"span_id"`
	}
	if json.Unmarshal(r.Links, &links) == nil && len(links) > 0 && links[0].TraceID != "" {
		t.ContinuesID = new(ProductOf(r.Service).TraceID(strings.ToLower(links[0].TraceID)))
		t.Telemetry.ContinuesStep = strings.ToLower(links[0].SpanID)
	}
}
