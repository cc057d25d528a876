// Package trace is the model of a turn, whatever its source, and how it is merged, stored and found.
package trace

import (
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"
)

// Source names the Genie product that a turn came from.
type Source string

// GenieSpace is the source of the turns that are read through the conversation API.
const GenieSpace Source = "genie_space"

// The statuses that end a turn. Any other, known or not, is unfinished.
const (
	Completed     = "COMPLETED"
	Failed        = "FAILED"
	Cancelled     = "CANCELLED"
	ResultExpired = "QUERY_RESULT_EXPIRED"
)

// Final reports whether a status ends a turn.
func Final(status string) bool { return Succeeded(status) || status == Failed || status == Cancelled }

// Succeeded reports whether a status is that of an answered turn.
func Succeeded(status string) bool { return status == Completed || status == ResultExpired }

// Rating is a user's verdict on an answer.
type Rating string

// The ratings.
const (
	Up   Rating = "up"
	Down Rating = "down"
)

// Comment is a remark that someone left on a turn.
type Comment struct {
	UserID string    `json:"user_id,omitempty"`
	Text   string    `json:"text"`
	At     time.Time `json:"at,omitzero"`
}

// Part is a piece of a trace that can be missing.
type Part string

// The parts.
const (
	PartTurn   Part = "turn"
	PartSteps  Part = "steps"
	PartRows   Part = "rows"
	PartAnswer Part = "answer"
)

// Reason says why a part is missing.
type Reason string

// The reasons.
const (
	Withheld      Reason = "withheld"
	Expired       Reason = "expired"
	Unavailable   Reason = "unavailable"
	NeverFinished Reason = "never_finished"
)

// Gap is a part that a trace lacks.
type Gap struct {
	Part   Part   `json:"part" enum:"turn,steps,rows,answer"`
	Reason Reason `json:"reason" enum:"withheld,expired,unavailable,never_finished,truncated"`
}

// Summary is a trace without its steps. What Genie did not give is nil, never zero.
type Summary struct {
	ID             uuid.UUID `json:"id"`
	Source         Source    `json:"source"`
	WorkspaceID    string    `json:"workspace_id"`
	SpaceID        *string   `json:"space_id"`
	ConversationID string    `json:"conversation_id"`
	MessageID      string    `json:"message_id"`
	ProjectID      string    `json:"project_id"`
	PipelineID     string    `json:"pipeline_id"`
	AgentName      string    `json:"agent_name" doc:"The space's title when the turn was imported"`
	UserID         *string   `json:"user_id"`
	UserName       *string   `json:"user_name"` // kept in people, not with the trace

	Question      string     `json:"question"`
	Answer        *string    `json:"answer"`
	Status        string     `json:"status" doc:"As a Genie space sent it. Other sources are put into the same words; see outcome"`
	ErrorType     *string    `json:"error_type"`
	Error         *string    `json:"error"`
	AskedAt       *time.Time `json:"asked_at"`
	LatencyMS     *int64     `json:"latency_ms"`
	QueryCount    int        `json:"query_count"`
	EmptyResult   bool       `json:"empty_result" doc:"The last query returned no rows"`
	QuestionKey   int64      `json:"question_key,string" doc:"Shared by near-identical questions"`
	SQLShape      *int64     `json:"sql_shape,string" doc:"Shared by turns whose last query is the same but for its literals"`
	FollowUp      bool       `json:"follow_up" doc:"An earlier turn opened the conversation"`
	Rating        *Rating    `json:"rating" doc:"up, down or null"`
	RatingComment *string    `json:"rating_comment"`
	Comments      []Comment  `json:"comments" doc:"Null unless they were read, as they are for rated turns"`
	Gaps          []Gap      `json:"gaps" nullable:"false"`
	Model         *string    `json:"model"`
	Tokens        *int64     `json:"tokens"`
	Cost          *float64   `json:"cost"`

	Outcome         *string    `json:"outcome" doc:"For a turn from the trace table, the product's own word for how it ended"`
	Channel         *string    `json:"channel" doc:"Where a Genie One question was asked, such as webapp or slack"`
	ScheduledTaskID *string    `json:"scheduled_task_id"`
	ContinuesID     *uuid.UUID `json:"continues_id" doc:"The turn whose approval or question this one goes on from"`

	Private         bool      `json:"private" doc:"Genie now withholds the turn, so its answer and rows are for admins only"`
	DeletedAtSource bool      `json:"deleted_at_source"`
	RowsExpired     bool      `json:"rows_expired" doc:"The turn is older than its project keeps rows. That is no gap"`
	Masked          bool      `json:"masked" doc:"Sensitive values were replaced with their kind, such as [email]"`
	URL             *string   `json:"url" doc:"The conversation in Databricks"` // derived on reading
	ImportedAt      time.Time `json:"imported_at"`
	UpdatedAt       time.Time `json:"updated_at"`

	// OccurredAt is AskedAt, or the best stand-in when Genie gave no time.
	OccurredAt time.Time `json:"-"`
}

// Trace is one turn: a question, what Genie did about it, and the answer.
type Trace struct {
	Summary
	Steps     []Step     // the agent step's children, in the order they happened
	Telemetry *Telemetry // nil unless the turn came as spans
}

// NewID derives a trace's id from its key, so that reading a turn again can never store it twice.
func NewID(source Source, workspaceID, spaceID, conversationID, messageID string) uuid.UUID {
	key := strings.Join([]string{"genietrail", string(source), workspaceID, spaceID, conversationID, messageID}, "\x00")
	return uuid.NewSHA1(uuid.NameSpaceURL, []byte(key))
}

// Lacks reports whether any part is missing for the given reason.
func (s *Summary) Lacks(reason Reason) bool {
	return slices.ContainsFunc(s.Gaps, func(g Gap) bool { return g.Reason == reason })
}

// AddGap notes a missing part, once.
func (s *Summary) AddGap(part Part, reason Reason) {
	if gap := (Gap{part, reason}); !slices.Contains(s.Gaps, gap) {
		s.Gaps = append(s.Gaps, gap)
	}
}

// Queries returns the trace's SQL steps.
func (t *Trace) Queries() []*Step {
	var queries []*Step
	for i := range t.Steps {
		if t.Steps[i].IsQuery() {
			queries = append(queries, &t.Steps[i])
		}
	}
	return queries
}

// Statement returns the SQL step that ran as the given statement, or nil.
func (t *Trace) Statement(id string) *Step {
	for i := range t.Steps {
		if id != "" && t.Steps[i].Output.StatementID == id {
			return &t.Steps[i]
		}
	}
	return nil
}

// Size is roughly the memory that the trace takes, in bytes.
func (t *Trace) Size() int {
	const perStep = 1024
	size := len(t.Question)
	for _, step := range t.Steps {
		size += perStep + len(step.Input.SQL) + len(step.Input.Arguments) + len(step.Output.Text) + RowsSize(step.Output.Rows)
	}
	return size
}

// RowsSize is roughly the memory that a result's rows take, in bytes.
func RowsSize(rows [][]*string) (size int) {
	const perCell = 32
	for _, row := range rows {
		for _, cell := range row {
			size += perCell
			if cell != nil {
				size += len(*cell)
			}
		}
	}
	return size
}

// IDs returns the ids of some traces.
func IDs(summaries []Summary) []uuid.UUID {
	ids := make([]uuid.UUID, len(summaries))
	for i := range summaries {
		ids[i] = summaries[i].ID
	}
	return ids
}

// IDsOf is IDs for whole traces.
func IDsOf(traces []Trace) []uuid.UUID {
	ids := make([]uuid.UUID, len(traces))
	for i := range traces {
		ids[i] = traces[i].ID
	}
	return ids
}
