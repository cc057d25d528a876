package trace

import "time"

// StepType classifies a step.
type StepType string

// The types of step.
const (
	AgentStep      StepType = "agent"
	CompletionStep StepType = "chat_completion"
	ToolStep       StepType = "tool"
)

// The names of the steps that we model. Any other tool keeps its own name.
const (
	ReasoningStep = "genie.reasoning"
	QueryStep     = "execute_sql"
	ChartStep     = "generate_visualization"
	AnswerStep    = "genie.answer"
)

// Step is one thing that Genie did. Its JSON form is both what is stored and what the API and the SQL views show.
type Step struct {
	ID         string     `json:"id,omitempty" doc:"Genie's id for the attachment or the call"`
	Type       StepType   `json:"type" enum:"agent,chat_completion,tool"`
	Name       string     `json:"name"`
	Input      Input      `json:"input"`
	Output     Output     `json:"output"`
	StartedAt  *time.Time `json:"started_at,omitempty"`
	DurationMS *int64     `json:"duration_ms"`
	QueueMS    *int64     `json:"queue_ms,omitempty" doc:"The part of a query's duration that it waited for the warehouse"`
	ReadBytes  *int64     `json:"read_bytes,omitempty" doc:"The data that a query read"`
	Pause      bool       `json:"pause,omitempty" doc:"Genie asked the user for an approval or an answer"`
	Usage      *Usage     `json:"usage,omitempty"`
	Span       *Span      `json:"span,omitempty"`
}

// IsQuery reports whether the step ran SQL.
func (s *Step) IsQuery() bool { return s.Name == QueryStep || s.Input.SQL != "" }

// Input is what a step was given. Each kind of step fills its own fields.
type Input struct {
	Question    string      `json:"question,omitempty"`
	SQL         string      `json:"sql,omitempty"`
	Title       string      `json:"title,omitempty"`
	Description string      `json:"description,omitempty"`
	Parameters  []Parameter `json:"parameters,omitempty"`
	QueryID     string      `json:"query_id,omitempty" doc:"The id of the step whose rows a chart draws"`
	Arguments   string      `json:"arguments,omitempty" doc:"Another tool's arguments, as sent"`
}

// Parameter is a value bound to a query.
type Parameter struct {
	Name  string `json:"name"`
	Value string `json:"value"`
	Type  string `json:"type,omitempty"`
}

// Output is what a step gave.
type Output struct {
	Text                string    `json:"text,omitempty"`
	Thoughts            []Thought `json:"thoughts,omitempty"`
	EarlierTexts        []string  `json:"earlier_texts,omitempty" doc:"What Genie wrote before it corrected itself"`
	ClarifyingQuestions []string  `json:"clarifying_questions,omitempty"`
	SuggestedQuestions  []string  `json:"suggested_questions,omitempty"`
	Error               string    `json:"error,omitempty"`
	Outcome             string    `json:"outcome,omitempty" doc:"As the product reported it"`
	AssetID             string    `json:"asset_id,omitempty" doc:"The id in the result of a tool that changes an asset"`
	Verdicts            []Verdict `json:"verdicts,omitempty"`

	StatementID string      `json:"statement_id,omitempty"`
	Columns     []Column    `json:"columns,omitempty"`
	Rows        [][]*string `json:"rows,omitzero" doc:"Cells as Databricks sent them. Empty for an empty result, absent when no rows were kept"`
	RowCount    *int64      `json:"row_count,omitempty" doc:"Of the whole result"`
	Truncated   bool        `json:"truncated,omitempty" doc:"Rows were left out"`
	Gap         Reason      `json:"gap,omitempty" doc:"Why the rows are missing"`
}

// HasResult reports whether the query's result is held, be it empty.
func (o *Output) HasResult() bool { return o.Rows != nil }

// Texts returns every text of the output in which Genie may have written a table.
func (o *Output) Texts() []*string {
	texts := []*string{&o.Text, &o.Error}
	for _, list := range [][]string{o.EarlierTexts, o.ClarifyingQuestions} {
		for i := range list {
			texts = append(texts, &list[i])
		}
	}
	for i := range o.Thoughts {
		texts = append(texts, &o.Thoughts[i].Content)
	}
	return texts
}

// Thought is a piece of a chat turn's reasoning.
type Thought struct {
	Kind    string `json:"kind"`
	Content string `json:"content"`
}

// Column describes one column of a result.
type Column struct {
	Name string `json:"name"`
	Type string `json:"type,omitempty"`
}
