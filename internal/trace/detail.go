package trace

import "strings"

// Detail is a trace as it is shown singly.
type Detail struct {
	Summary
	Context   []string   `json:"context" nullable:"false" doc:"One document per query result"`
	Steps     []Node     `json:"steps" nullable:"false"`
	Telemetry *Telemetry `json:"telemetry,omitempty"`
}

// Node is a step with the steps beneath it.
type Node struct {
	Step
	Steps []Node `json:"steps" nullable:"false"`
}

// Detail returns the trace with its context, and with its steps beneath the agent's.
func (t *Trace) Detail() Detail {
	agent := Node{
		Step:  Step{Type: AgentStep, Name: t.AgentName, Input: Input{Question: t.Question}, StartedAt: t.AskedAt, DurationMS: t.LatencyMS},
		Steps: make([]Node, len(t.Steps)),
	}
	if t.Answer != nil {
		agent.Output.Text = *t.Answer
	}
	for i, step := range t.Steps {
		agent.Steps[i] = Node{Step: step, Steps: []Node{}}
	}
	return Detail{Summary: t.Summary, Context: t.Context(), Steps: []Node{agent}, Telemetry: t.Telemetry}
}

// Context returns each query's result as a Markdown table under its title.
func (t *Trace) Context() []string {
	documents := []string{}
	for _, query := range t.Queries() {
		switch {
		case query.Output.HasResult():
			documents = append(documents, document(query))
		case query.Output.Text != "":
			documents = append(documents, query.Output.Text)
		}
	}
	return documents
}

func document(query *Step) string {
	var doc strings.Builder
	if query.Input.Title != "" {
		doc.WriteString(query.Input.Title + "\n\n")
	}
	if columns := query.Output.Columns; len(columns) > 0 {
		for _, column := range columns {
			writeCell(&doc, column.Name)
		}
		doc.WriteString("|\n" + strings.Repeat("| --- ", len(columns)) + "|\n")
	}
	for _, row := range query.Output.Rows {
		for _, cell := range row {
			if cell == nil {
				doc.WriteString("| NULL ")
			} else {
				writeCell(&doc, *cell)
			}
		}
		doc.WriteString("|\n")
	}
	switch {
	case query.Output.Truncated:
		doc.WriteString("\n(more rows were left out)")
	case len(query.Output.Rows) == 0:
		doc.WriteString("\n(no rows)")
	}
	return strings.TrimSpace(doc.String())
}

func writeCell(doc *strings.Builder, text string) {
	if strings.ContainsAny(text, "|\r\n") {
		text = strings.NewReplacer("|", `\|`, "\r\n", " ", "\n", " ", "\r", " ").Replace(text)
	}
	doc.WriteString("| " + text + " ")
}

// Redact removes, from a trace that is private at the source, the answer and the comments, which may quote it.
func (s *Summary) Redact() {
	if s.Private {
		s.Answer, s.RatingComment, s.Comments = nil, nil, nil
	}
}

// Redact removes, from a trace that is private at the source, the answer, the rows, and all that may quote them.
func (t *Trace) Redact() {
	if !t.Private {
		return
	}
	t.Summary.Redact()
	steps := make([]Step, len(t.Steps))
	for i, step := range t.Steps {
		step.Input.Arguments = ""
		step.Output = Output{StatementID: step.Output.StatementID}
		if step.IsQuery() {
			step.Output.Gap = Withheld
		}
		steps[i] = step
	}
	t.Steps = steps
}
