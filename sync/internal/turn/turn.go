// Package turn makes a trace of what the conversation API says of one turn. It is pure: results come through a function
// that the caller supplies.
package turn

import (
	"cmp"
	"slices"
	"time"

	"github.com/genietrail/genietrail/connector"
	"github.com/genietrail/genietrail/internal/optional"
	"github.com/genietrail/genietrail/internal/trace"
)

const (
	// GiveUpAfter is how long an unfinished turn is waited for before it is imported as it stands.
	GiveUpAfter = 24 * time.Hour
	// No result expires this soon, so a turn that shows neither answer nor rows is being withheld.
	tooSoonToExpire = time.Hour
	maxLatency      = 2 * time.Hour
)

// Origin is where a turn was found.
type Origin struct {
	WorkspaceID, SpaceID, SpaceName, ConversationID string
	ProjectID, PipelineID                           string
	// OpeningID is the id of the conversation's first message.
	OpeningID string
	// Started stands in for the time of a turn that has none.
	Started time.Time
}

// Agent is what came of asking for a conversation's agent-mode items.
type Agent int

// The outcomes.
const (
	Chat         Agent = iota // the conversation has no items
	ItemsRead                 // Input.Items holds the turn's items, which may be none
	ItemsRefused              // Databricks answered 403
	ItemsFailed               // the request failed
)

// Input is everything that a trace is made of.
type Input struct {
	Origin
	Message connector.Message
	Agent   Agent
	Items   []connector.Item
	Stored  *trace.Trace // nil at first sight
	Now     time.Time

	ResultRows int
	// Rules give the turn the form that it is stored in, before it is compared with Stored.
	Rules trace.Rules
	// Retry says that results which were unavailable are due to be asked for again.
	Retry bool
	Fetch func(attachmentID string, limit connector.ResultLimit) (connector.Result, error)
}

// OccurredAt is when a turn was asked, or the best stand-in.
func (o Origin) OccurredAt(m connector.Message) time.Time {
	return cmp.Or(m.CreatedAt, m.UpdatedAt, o.Started).UTC().Truncate(time.Microsecond)
}

// Read returns the turn as this read finds it. A stored query's rows are carried over and not fetched again.
func Read(in Input) trace.Reading {
	d := draft{Input: in, trace: summarize(in)}
	if len(in.Items) > 0 {
		d.addItems()
	} else {
		d.addAttachments()
	}
	d.cutTables()
	if d.answer.Text != "" {
		d.trace.Answer = new(d.answer.Text)
	}
	if d.hasProse() || len(d.answer.SuggestedQuestions) > 0 {
		d.add(trace.Step{Type: trace.CompletionStep, Name: trace.AnswerStep, Output: d.answer})
	}
	in.Rules.Conform(&d.trace)
	d.addRows()
	d.addGaps()
	d.trace.Private = d.trace.Lacks(trace.Withheld)
	if !trace.Final(d.trace.Status) {
		d.trace.LatencyMS = nil
	}
	return trace.Reading{Trace: d.trace, Incomplete: d.incomplete()}
}

// draft is a trace under construction.
type draft struct {
	Input
	trace         trace.Trace
	answer        trace.Output
	requestFailed bool
}

// Summary returns what a message alone says of its turn.
func (o Origin) Summary(m connector.Message) *trace.Summary {
	return &trace.Summary{
		ID:     trace.NewID(trace.GenieSpace, o.WorkspaceID, o.SpaceID, o.ConversationID, m.ID),
		Source: trace.GenieSpace, WorkspaceID: o.WorkspaceID, SpaceID: &o.SpaceID, ConversationID: o.ConversationID,
		MessageID: m.ID, ProjectID: o.ProjectID, PipelineID: o.PipelineID, AgentName: o.SpaceName, UserID: optional.NonZero(m.UserID),
		Question: m.Question, Status: m.Status, ErrorType: optional.NonZero(m.ErrorType), Error: optional.NonZero(m.Error),
		AskedAt: timeOrNil(m.CreatedAt), OccurredAt: o.OccurredAt(m), LatencyMS: latency(m.CreatedAt, m.UpdatedAt),
		Rating: Rating(m), RatingComment: optional.NonZero(m.RatingComment), FollowUp: m.ID != o.OpeningID,
	}
}

// summarize carries over what decides which rules hold for a stored turn.
func summarize(in Input) trace.Trace {
	t := trace.Trace{Summary: *in.Summary(in.Message)}
	if stored := in.Stored; stored != nil {
		t.ProjectID, t.RowsExpired, t.Masked = stored.ProjectID, stored.RowsExpired, stored.Masked
	}
	return t
}

// Rating returns a message's rating, or nil.
func Rating(m connector.Message) *trace.Rating {
	switch m.Rating {
	case "POSITIVE":
		return new(trace.Up)
	case "NEGATIVE":
		return new(trace.Down)
	}
	return nil
}

func (d *draft) add(step trace.Step) { d.trace.Steps = append(d.trace.Steps, step) }

func (d *draft) hasProse() bool {
	return d.answer.Text != "" || len(d.answer.ClarifyingQuestions)+len(d.answer.EarlierTexts) > 0
}

func (d *draft) malformed() bool {
	return d.Message.Malformed || slices.ContainsFunc(d.Items, func(item connector.Item) bool { return item.Malformed })
}

func (d *draft) incomplete() bool {
	itemsVanished := d.Agent == ItemsRead && len(d.Items) == 0 && d.Stored != nil && len(d.trace.Steps) < len(d.Stored.Steps)
	return d.malformed() || d.Agent == ItemsFailed || itemsVanished
}

func latency(from, to time.Time) *int64 {
	if took := to.Sub(from); !from.IsZero() && !to.IsZero() && took >= 0 && took <= maxLatency {
		return new(took.Round(time.Millisecond).Milliseconds())
	}
	return nil
}

func timeOrNil(t time.Time) *time.Time {
	if t.IsZero() {
		return nil
	}
	return new(t.UTC().Truncate(time.Microsecond))
}
