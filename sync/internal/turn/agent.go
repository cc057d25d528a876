package turn

import (
	"cmp"
	"slices"
	"time"

	"github.com/genietrail/genietrail/connector"
	"github.com/genietrail/genietrail/internal/optional"
	"github.com/genietrail/genietrail/internal/trace"
)

// addItems makes the steps of an agent turn. The items give the order and the reasoning; the message's attachments
// fill in what the items lack, and either may hold the answer.
func (d *draft) addItems() {
	unused := slices.Clone(d.Message.Attachments)
	var asked, answered time.Time
	for i, item := range d.Items {
		switch item.Kind {
		case connector.ItemQuestion:
			asked = item.CreatedAt
			d.trace.Question = cmp.Or(d.trace.Question, item.Text)
		case connector.ItemReasoning:
			if item.Text != "" {
				d.add(trace.Step{Type: trace.CompletionStep, Name: trace.ReasoningStep, Output: trace.Output{Text: item.Text}})
			}
		case connector.ItemCall:
			step := callStep(item, outputOf(item, d.Items[i+1:]), &unused)
			step.StartedAt = timeOrNil(item.CreatedAt)
			d.add(step)
		case connector.ItemAnswer:
			answered = cmp.Or(item.CompletedAt, item.CreatedAt)
			if item.Text != "" {
				d.setAnswer(item.Text)
			}
		case connector.ItemFailure:
			d.fail(item.Text)
		case connector.ItemOutput, connector.ItemOther:
		}
	}
	d.trace.LatencyMS = cmp.Or(latency(asked, answered), d.trace.LatencyMS)

	fromItems := d.answer
	d.Message.Attachments, d.answer = unused, trace.Output{}
	d.addAttachments()
	if fromItems.Text != "" {
		d.answer.Text, d.answer.EarlierTexts = fromItems.Text, fromItems.EarlierTexts
	}
}

// fail marks the turn as failed, whatever the message says, unless the user cancelled it.
func (d *draft) fail(message string) {
	if d.trace.Status != trace.Cancelled {
		d.trace.Status = trace.Failed
	}
	d.trace.Error = cmp.Or(d.trace.Error, optional.NonZero(message))
}

// outputOf pairs by call id, with the first output after the call: the ids of outputs follow no rule, and call ids repeat.
func outputOf(call connector.Item, later []connector.Item) connector.Item {
	for _, item := range later {
		if item.Kind == connector.ItemOutput && item.CallID == call.CallID {
			return item
		}
	}
	return connector.Item{}
}

func callStep(call, output connector.Item, attachments *[]connector.Attachment) trace.Step {
	step := trace.Step{ID: call.CallID, Type: trace.ToolStep, Name: call.Tool}
	switch call.Tool {
	case trace.QueryStep:
		step = agentQuery(call, output, attachments)
	case trace.ChartStep:
		take(attachments, func(a connector.Attachment) bool { return a.Chart != nil })
		step = chartStep(call.CallID, call.Title, call.QueryID)
	default:
		step.Input.Arguments, step.Output.Text = call.Arguments, output.Text
	}
	if call.Status == "failed" || output.Status == "failed" {
		step.Output = trace.Output{StatementID: step.Output.StatementID, Error: cmp.Or(output.Text, "the call failed")}
	}
	return step
}

func agentQuery(call, output connector.Item, attachments *[]connector.Attachment) trace.Step {
	step := trace.Step{ID: call.CallID, Type: trace.ToolStep, Name: trace.QueryStep}
	for _, same := range []func(connector.Attachment) bool{
		func(a connector.Attachment) bool { return a.ID == call.CallID },
		func(a connector.Attachment) bool {
			return output.StatementID != "" && a.Query.StatementID == output.StatementID
		},
		func(a connector.Attachment) bool { return output.Status != "failed" && a.Query.SQL == call.SQL },
	} {
		if a, found := take(attachments, func(a connector.Attachment) bool { return a.Query != nil && same(a) }); found {
			step = queryStep(a)
			break
		}
	}
	step.ID = cmp.Or(step.ID, call.CallID)
	step.Input.SQL, step.Input.Title = cmp.Or(step.Input.SQL, call.SQL), cmp.Or(step.Input.Title, call.Title)
	if step.Input.SQL == "" {
		step.Input.Arguments = call.Arguments
	}
	step.Output.StatementID = cmp.Or(step.Output.StatementID, output.StatementID)
	switch {
	case call.SQL != "" && step.Input.SQL != call.SQL: // the query was edited, and the output is the old one's
	case step.Output.StatementID == "" && !trace.HasTable(output.Text):
		step.Output.Error = output.Text
	default:
		step.Output.Text = output.Text
	}
	return step
}

// take removes and returns the first attachment that matches.
func take(attachments *[]connector.Attachment, matches func(connector.Attachment) bool) (connector.Attachment, bool) {
	i := slices.IndexFunc(*attachments, matches)
	if i < 0 {
		return connector.Attachment{}, false
	}
	found := (*attachments)[i]
	*attachments = slices.Delete(*attachments, i, i+1)
	return found, true
}
