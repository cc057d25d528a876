// Package span makes traces of the spans in Databricks' unified trace table. It is pure. Each span becomes a step, or the
// head of its trace, so spans may come late, twice, in any order or without their root.
package span

import (
	"cmp"
	"slices"

	"github.com/google/uuid"

	"github.com/genietrail/genietrail/connector"
	"github.com/genietrail/genietrail/internal/optional"
	"github.com/genietrail/genietrail/internal/trace"
)

const (
	// rootless is the status of a turn of which only steps have arrived.
	rootless = "UNKNOWN"
	// Genie One records no more tool spans than this, and leaves no mark when it drops the rest.
	maxGenieOneTools = 128
)

// Product is a Genie product, or another service of the gateway.
type Product struct {
	Source trace.Source
	Name   string
}

// GenieServices returns the names under which Genie One and Genie Code write their spans.
func GenieServices() []string { return []string{"Genie One", "data-rooms", "genie-code-agent"} }

// ProductOf returns the product that writes under a service name.
func ProductOf(service string) Product {
	switch service {
	case "Genie One", "data-rooms": // the second is that of chats through the API and the CLI
		return Product{trace.GenieOne, "Genie One"}
	case "genie-code-agent":
		return Product{trace.GenieCode, "Genie Code"}
	}
	return Product{trace.Gateway, service}
}

// TraceID is our id for an OpenTelemetry trace. It leaves the conversation out, which only a root need name, and the
// workspace, which a rating does not.
func (p Product) TraceID(otelID string) uuid.UUID {
	return trace.NewID(p.Source, "", p.Name, "", otelID)
}

// Start returns the trace that a span belongs to, with nothing in it yet.
func Start(s connector.Span, projectID, pipelineID string) trace.Trace {
	product := ProductOf(s.Service)
	return trace.Trace{
		Summary: trace.Summary{
			ID: product.TraceID(s.TraceID), Source: product.Source, ConversationID: asName(s.TraceID), MessageID: asName(s.TraceID),
			ProjectID: projectID, PipelineID: pipelineID, AgentName: product.Name, Status: rootless, OccurredAt: s.Start,
		},
		Telemetry: &trace.Telemetry{TraceID: s.TraceID},
	}
}

// Add returns the trace with the spans in it, and whether any was new. Rows are kept up to resultRows.
func Add(t trace.Trace, spans []connector.Span, resultRows int) (trace.Trace, bool) {
	t.Steps, t.Telemetry = slices.Clone(t.Steps), new(*t.Telemetry)
	known := map[string]bool{}
	for _, step := range t.Steps {
		known[step.ID] = true
	}
	if root := t.Telemetry.Root; root != nil {
		known[root.ID] = true
	}
	changed := false
	for _, s := range spans {
		if known[s.ID] {
			continue
		}
		known[s.ID], changed = true, true
		r := newReader(s, resultRows)
		r.identify(&t)
		if s.ParentID == "" && t.Telemetry.Root == nil && t.Source != trace.Gateway {
			r.addRoot(&t)
		} else {
			t.Steps = append(t.Steps, r.step())
		}
	}
	if changed {
		settle(&t)
	}
	return t, changed
}

// settle works out what follows from all the spans together, so that their order of arrival leaves no mark.
func settle(t *trace.Trace) {
	slices.SortFunc(t.Steps, func(a, b trace.Step) int {
		if order := cmp.Compare(place(a), place(b)); order != 0 || a.Span == nil {
			return order
		}
		return cmp.Or(a.StartedAt.Compare(*b.StartedAt), cmp.Compare(a.ID, b.ID))
	})
	t.Gaps = nil
	root, spans, tools := t.Telemetry.Root, 0, 0
	if t.Source == trace.Gateway {
		headGatewayCall(t)
	} else if root == nil {
		t.AddGap(trace.PartTurn, trace.Unavailable)
	}
	if root != nil && root.Cut {
		t.AddGap(trace.PartTurn, trace.Truncated)
	}
	for _, step := range t.Steps {
		if step.Span == nil {
			continue
		}
		if spans++; step.Type == trace.ToolStep && !step.Pause {
			tools++
		}
		if step.Span.Cut {
			t.AddGap(trace.PartSteps, trace.Truncated)
		}
		if t.AskedAt == nil && step.StartedAt.Before(t.OccurredAt) {
			t.OccurredAt = *step.StartedAt
		}
	}
	if t.Source == trace.GenieOne && tools >= maxGenieOneTools {
		t.AddGap(trace.PartSteps, trace.Truncated)
	}
	if spans+1 < t.Telemetry.ExpectedSpans {
		t.AddGap(trace.PartSteps, trace.Unavailable)
	}
	sumUsage(t)
}

// place puts the steps that the root gives, which have no time, around those of the other spans.
func place(step trace.Step) int {
	switch {
	case step.Span != nil:
		return 1
	case step.Name == trace.ReasoningStep:
		return 0
	}
	return 2
}

// sumUsage counts a call once, though a span that wraps it may repeat its tokens.
func sumUsage(t *trace.Trace) {
	counted := map[string]bool{}
	for _, step := range t.Steps {
		counted[step.ID] = step.Usage != nil && (step.Usage.InputTokens != nil || step.Usage.OutputTokens != nil)
	}
	t.Model, t.Tokens = nil, nil
	for _, step := range t.Steps {
		if step.Usage == nil {
			continue
		}
		t.Model = cmp.Or(t.Model, optional.NonZero(step.Usage.Model))
		if !counted[step.ID] || counted[step.Span.ParentID] {
			continue
		}
		t.Tokens = new(optional.OrZero(t.Tokens) + optional.OrZero(step.Usage.InputTokens) + optional.OrZero(step.Usage.OutputTokens))
	}
}

// Rate returns the trace with changes to its ratings in it, and whether any was news. The newest change to each rating
// wins, and the newest rating that stands is the trace's.
func Rate(t trace.Trace, changes []connector.Feedback) (trace.Trace, bool) {
	t.Telemetry = new(*t.Telemetry)
	annotations, changed := slices.Clone(t.Telemetry.Annotations), false
	for _, change := range changes {
		fresh := trace.Annotation{ID: change.ID, At: change.At}
		if change.Up != nil {
			fresh.Rating, fresh.Comment = new(map[bool]trace.Rating{true: trace.Up, false: trace.Down}[*change.Up]), change.Comment
		}
		switch i := slices.IndexFunc(annotations, func(a trace.Annotation) bool { return a.ID == change.ID }); {
		case i < 0:
			annotations, changed = append(annotations, fresh), true
		case supersedes(fresh, annotations[i]):
			annotations[i], changed = fresh, true
		}
	}
	slices.SortFunc(annotations, func(a, b trace.Annotation) int { return cmp.Or(a.At.Compare(b.At), cmp.Compare(a.ID, b.ID)) })
	t.Telemetry.Annotations, t.Rating, t.RatingComment = annotations, nil, nil
	for _, annotation := range annotations {
		if annotation.Rating != nil {
			t.Rating, t.RatingComment = annotation.Rating, optional.NonZero(annotation.Comment)
		}
	}
	return t, changed
}

// supersedes settles changes of the same time too, so that their order of arrival does not: a removal wins, then a thumb down.
func supersedes(a, b trace.Annotation) bool {
	return cmp.Or(a.At.Compare(b.At), cmp.Compare(optional.OrZero(b.Rating), optional.OrZero(a.Rating)), cmp.Compare(a.Comment, b.Comment)) > 0
}
