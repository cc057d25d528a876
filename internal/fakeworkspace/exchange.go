package fakeworkspace

import "time"

// DefaultLatency is how long a turn took when its Exchange does not say.
const DefaultLatency = 6 * time.Second

// Exchange is a question and what Genie makes of it. With a status that is not final, the rest stays hidden until
// Turn.Finish, but for the SQL while the status is ExecutingQuery.
type Exchange struct {
	At      time.Time // default: the conversation's start for its first turn, and now for the others
	UserID  int64     // default: whoever asked first, or DefaultUserID
	Latency time.Duration
	Status  Status // default Completed

	Question      string
	Queries       []Query
	Answer        string // empty for a turn with no prose
	Clarification string // a question back to the user
	Suggestions   []string
	Chart         string // the title of a chart of the last query
	Error         string // of a failed turn
	ErrorType     string

	Reasoning []string   // agent mode only: one comes before each query, and the rest before the answer
	Tools     []ToolCall // agent mode only: they come after the queries
}

// Query is a SQL statement with its result.
type Query struct {
	SQL         string
	Title       string
	Description string
	Parameters  []Parameter
	Thoughts    []Thought // chat only
	Columns     []Column
	Rows        [][]string // a cell may be Null
	Truncated   bool
	Error       string // the statement failed with this; a later query makes it a self-correction
	Remark      string // chat only: a text after the query that the answer supersedes, such as "Retrying"
}

// Null is the cell that stands for SQL NULL.
const Null = "\x00NULL\x00"

// Column is a column of a result.
type Column struct {
	Name string
	Type string // as in SQL, such as BIGINT or DECIMAL(18,2); default STRING
}

// Parameter is a value bound in a query.
type Parameter struct {
	Keyword string `json:"keyword"`
	Value   string `json:"value"`
	SQLType string `json:"sql_type"`
}

// Thought is a part of a chat turn's reasoning.
type Thought struct {
	Type    string `json:"thought_type"`
	Content string `json:"content"`
}

// Types of thought.
const (
	ThoughtDescription  = "THOUGHT_TYPE_DESCRIPTION"
	ThoughtDataSourcing = "THOUGHT_TYPE_DATA_SOURCING"
	ThoughtSteps        = "THOUGHT_TYPE_STEPS"
)

// ToolCall is an agent's use of a tool other than SQL and charts.
type ToolCall struct {
	Name      string
	Arguments string // JSON
	Output    string
}

// Status is a message's status. Any other text counts as running.
type Status string

// Statuses of a turn.
const (
	Completed      Status = "COMPLETED"
	Failed         Status = "FAILED"
	Cancelled      Status = "CANCELLED"
	Running        Status = "ASKING_AI"
	ExecutingQuery Status = "EXECUTING_QUERY"
)

// Final tells whether the turn has ended.
func (s Status) Final() bool { return s == Completed || s == Failed || s == Cancelled }

// Rating is a thumb up or down. The empty rating is none.
type Rating string

// The ratings.
const (
	Up   Rating = "POSITIVE"
	Down Rating = "NEGATIVE"
)

// Answered returns an ordinary completed exchange: one query, with thoughts and two rows, one of which has a NULL.
func Answered(question, answer string) Exchange {
	return Exchange{
		Question: question,
		Answer:   answer,
		Queries: []Query{{
			SQL:         "SELECT route, SUM(passengers) AS riders FROM ops.ferry.trips GROUP BY route",
			Title:       "Riders by route",
			Description: "Adds up the passengers of each route.",
			Thoughts:    []Thought{{ThoughtDataSourcing, "- ops.ferry.trips"}},
			Columns:     []Column{{"route", "STRING"}, {"riders", "BIGINT"}},
			Rows:        [][]string{{"North Sound", "48210"}, {Null, "37"}},
		}},
		Reasoning: []string{"The trips table has the passengers of each route."},
	}
}
