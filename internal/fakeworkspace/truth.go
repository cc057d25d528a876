package fakeworkspace

import (
	"slices"
	"time"
)

// Truth is a snapshot of what the workspace holds, whatever the API and its switches let a client see of it.
type Truth struct {
	At     time.Time
	Spaces []SpaceTruth
	Turns  []TurnTruth // by space, conversation and time; a conversation's deleted turns come last
}

// SpaceTruth is the state of a space.
type SpaceTruth struct {
	SpaceSpec
	ID            string
	CanManage     bool
	Conversations int // not deleted
}

// TurnTruth is the state of a turn. What a running turn has not yet produced is empty.
type TurnTruth struct {
	SpaceID        string
	ConversationID string
	MessageID      string
	Agent          bool
	UserID         int64
	UserName       string // empty if SCIM does not know the user

	AskedAt   time.Time
	UpdatedAt time.Time // when it finished, or was last edited or regenerated
	// ChangedAt is when the turn was added or last changed, by the clock: for a back-dated Ask, the time of the call.
	// A result that expires of old age does not move it.
	ChangedAt time.Time

	Status        Status // never QUERY_RESULT_EXPIRED
	Question      string
	Answer        string
	Error         string
	ErrorType     string
	Queries       []QueryTruth
	Rating        Rating
	RatingComment string
	Comments      []Comment

	Private   bool
	Deleted   bool // the turn or its conversation
	Reachable bool // its space is visible, with CAN MANAGE
}

// QueryTruth is a query as last run. Its rows stay after they expire; only a completed turn has any.
type QueryTruth struct {
	Query
	AttachmentID string
	StatementID  string
	Expired      bool
}

// Truth takes a snapshot.
func (w *Workspace) Truth() Truth {
	defer w.read()()
	truth := Truth{At: w.now(), Turns: make([]TurnTruth, 0, len(w.turns))}
	for _, s := range w.spaces {
		truth.Spaces = append(truth.Spaces, SpaceTruth{s.spec, s.ID, s.canManage, len(s.listed)})
		for _, c := range s.conversations {
			for _, t := range slices.Concat(c.turns, c.deletedTurns) {
				truth.Turns = append(truth.Turns, t.truth(truth.At))
			}
		}
	}
	return truth
}

// Truth takes a snapshot of one turn.
func (t *Turn) Truth() TurnTruth {
	w := t.workspace()
	defer w.read()()
	return t.truth(w.now())
}

func (t *Turn) truth(now time.Time) TurnTruth {
	c, s := t.Conversation, t.Conversation.Space
	truth := TurnTruth{
		SpaceID: s.ID, ConversationID: c.ID, MessageID: t.ID, Agent: c.Agent,
		UserID: t.userID, UserName: s.workspace.users[t.userID].UserName,
		AskedAt: t.askedAt, UpdatedAt: t.updatedAt, ChangedAt: t.changedAt,
		Status: t.status, Question: t.content.Question,
		Private: c.withheld(), Deleted: c.deleted || t.deleted, Reachable: s.visible() && s.canManage,
	}
	if t.status == Completed {
		truth.Answer = t.content.Answer
	}
	if t.status == Failed {
		truth.Error, truth.ErrorType = t.failure()
	}
	if t.feedback != nil && t.feedback.Rating != ratingNone {
		truth.Rating, truth.RatingComment = t.feedback.Rating, t.feedback.Comment
	}
	for _, posted := range t.comments {
		truth.Comments = append(truth.Comments, posted.Comment)
	}
	for i, query := range t.queries() {
		if !t.hasRows(i) {
			query.Columns, query.Rows = nil, nil
		}
		truth.Queries = append(truth.Queries, QueryTruth{query, t.runs[i].attachmentID, t.runs[i].statementID, t.expired(i, now)})
	}
	return truth
}
