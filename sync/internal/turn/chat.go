package turn

import (
	"slices"
	"strings"

	"github.com/genietrail/genietrail/connector"
	"github.com/genietrail/genietrail/internal/trace"
)

// addAttachments makes the steps of a chat turn, or of an agent turn whose items we do not have.
func (d *draft) addAttachments() {
	for _, a := range d.Message.Attachments {
		switch {
		case a.Query != nil:
			d.addQuery(a)
		case a.Chart != nil:
			d.add(chartStep(a.ID, a.Chart.Title, a.Chart.QueryID))
		}
	}
	d.addTexts()
}

func (d *draft) addQuery(a connector.Attachment) {
	if len(a.Query.Thoughts) > 0 {
		reasoning := trace.Step{Type: trace.CompletionStep, Name: trace.ReasoningStep}
		var texts []string
		for _, thought := range a.Query.Thoughts {
			reasoning.Output.Thoughts = append(reasoning.Output.Thoughts, trace.Thought(thought))
			texts = append(texts, thought.Content)
		}
		reasoning.Output.Text = strings.Join(texts, "\n\n")
		d.add(reasoning)
	}
	d.add(queryStep(a))
}

// addTexts takes the last text as the answer, unless it stands between two queries: Genie then went on to correct itself.
func (d *draft) addTexts() {
	attachments := d.Message.Attachments
	isQuery := func(a connector.Attachment) bool { return a.Query != nil }
	for i, a := range attachments {
		d.answer.SuggestedQuestions = append(d.answer.SuggestedQuestions, a.SuggestedQuestions...)
		switch {
		case a.Text == nil || strings.TrimSpace(a.Text.Content) == "":
		case a.Text.Clarifying:
			d.answer.ClarifyingQuestions = append(d.answer.ClarifyingQuestions, a.Text.Content)
		case slices.ContainsFunc(attachments[:i], isQuery) && slices.ContainsFunc(attachments[i:], isQuery):
			d.answer.EarlierTexts = append(d.answer.EarlierTexts, a.Text.Content)
		default:
			d.setAnswer(a.Text.Content)
		}
	}
}

func (d *draft) setAnswer(text string) {
	if d.answer.Text != "" {
		d.answer.EarlierTexts = append(d.answer.EarlierTexts, d.answer.Text)
	}
	d.answer.Text = text
}

func queryStep(a connector.Attachment) trace.Step {
	q := a.Query
	step := trace.Step{
		ID: a.ID, Type: trace.ToolStep, Name: trace.QueryStep,
		Input:  trace.Input{SQL: q.SQL, Title: q.Title, Description: q.Description},
		Output: trace.Output{StatementID: q.StatementID, RowCount: q.RowCount, Truncated: q.Truncated},
	}
	for _, parameter := range q.Parameters {
		step.Input.Parameters = append(step.Input.Parameters, trace.Parameter(parameter))
	}
	return step
}

func chartStep(id, title, queryID string) trace.Step {
	return trace.Step{ID: id, Type: trace.ToolStep, Name: trace.ChartStep, Input: trace.Input{Title: title, QueryID: queryID}}
}
