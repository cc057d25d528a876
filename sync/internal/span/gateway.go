package span

import (
	"cmp"
	"slices"
	"strings"

	"github.com/genietrail/genietrail/internal/optional"
	"github.com/genietrail/genietrail/internal/trace"
)

// headGatewayCall fills the head of a model or MCP call from its steps, which are in order. A request may join its caller's
// trace, whose root never reaches the table, so the first request stands for the whole trace.
func headGatewayCall(t *trace.Trace) {
	head := t.Steps[max(0, slices.IndexFunc(t.Steps, func(s trace.Step) bool { return s.Span.Kind == "SPAN_KIND_SERVER" }))]
	t.AskedAt, t.OccurredAt, t.LatencyMS, t.Outcome = head.StartedAt, *head.StartedAt, head.DurationMS, optional.NonZero(head.Output.Outcome)
	t.Question, t.Answer = cmp.Or(head.Input.Question, head.Name), nil
	if head.Type == trace.CompletionStep {
		t.Answer = optional.NonZero(head.Output.Text)
	}
	t.Status, t.Error, t.ErrorType = trace.Completed, optional.NonZero(head.Output.Error), optional.NonZero(asName(textOf(head.Span.Attributes["error.type"])))
	judged := []trace.Step{head}
	if t.Error != nil { // a policy's evaluation may have a span of its own
		judged = t.Steps
	}
	for _, step := range judged {
		if i := slices.IndexFunc(step.Output.Verdicts, trace.Verdict.Blocks); i >= 0 {
			verdict := step.Output.Verdicts[i]
			t.Error, t.ErrorType = new(strings.ToUpper(verdict.Action)+" by the policy "+verdict.Policy), new(trace.BlockedByPolicy)
		}
	}
	if t.Error != nil {
		t.Status = trace.Failed
	}
}
