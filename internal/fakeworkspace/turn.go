package fakeworkspace

import (
	"cmp"
	"slices"
	"time"
)

// Turn is one question with its answer. Its ID is the message id.
type Turn struct {
	ID           string
	Conversation *Conversation

	serial      uint64
	userID      int64
	status      Status
	content     *Exchange // may be shared: replace it, never change it
	runs        []run     // one for each query
	askedAt     time.Time
	updatedAt   time.Time // when the answer last changed
	touchedAt   time.Time // when it was last rated, commented on or re-run
	changedAt   time.Time
	feedback    *feedback
	comments    []postedComment
	regenerated int
	deleted     bool
}

// run is the latest execution of a query.
type run struct {
	attachmentID string
	statementID  string
	at           time.Time
	expired      bool // before its time
}

// Comment is a remark that someone left on a turn.
type Comment struct {
	ID     string
	UserID int64
	Text   string
	At     time.Time
}

type postedComment struct {
	Comment
	serial uint64
}

// Finish ends a running turn now, with Completed, Failed or Cancelled. That shows the rest of its Exchange.
func (t *Turn) Finish(status Status) {
	t.update(func(now time.Time) {
		t.status = status
		for i := range t.runs {
			t.runs[i].at = now
		}
	})
}

// Regenerate replaces all that Genie made of the question, status included. The question, asker and time stay.
func (t *Turn) Regenerate(exchange Exchange) {
	t.update(func(now time.Time) {
		exchange.Question = t.content.Question
		t.content, t.status = &exchange, cmp.Or(exchange.Status, Completed)
		t.regenerated++
		t.startRuns(now)
	})
}

// EditQuery replaces the SQL of the query at this index and runs it: the attachment id stays, the statement id does not.
func (t *Turn) EditQuery(index int, sql string, rows [][]string) {
	t.update(func(now time.Time) { t.execute(index, sql, rows, now) })
}

// Rerun runs the query at this index again: the same SQL, with new rows, a new statement id and a new lifetime.
func (t *Turn) Rerun(index int, rows [][]string) {
	t.touch(func(now time.Time) { t.execute(index, t.content.Queries[index].SQL, rows, now) })
}

// ExpireResults expires the turn's results before their time.
func (t *Turn) ExpireResults() {
	t.change(func(time.Time) {
		for i := range t.runs {
			t.runs[i].expired = true
		}
	})
}

// Rate sets the turn's rating, with a comment that may be empty.
func (t *Turn) Rate(rating Rating, comment string) {
	t.touch(func(now time.Time) { t.rate(rating, comment, now) })
}

// WithdrawRating takes the rating back, which the API shows as NONE.
func (t *Turn) WithdrawRating() { t.Rate(ratingNone, "") }

const ratingNone Rating = "NONE"

// Comment adds a comment, which the comment endpoints serve. User 0 is the asker.
func (t *Turn) Comment(userID int64, text string) {
	t.touch(func(now time.Time) { t.comment(userID, text, now) })
}

// Delete removes the turn from its conversation.
func (t *Turn) Delete() {
	t.change(func(time.Time) {
		if c := t.Conversation; !t.deleted {
			t.deleted = true
			c.turns, c.deletedTurns = removeByKey(c.turns, t), append(c.deletedTurns, t)
		}
	})
}

func (t *Turn) workspace() *Workspace { return t.Conversation.Space.workspace }

func (t *Turn) change(apply func(now time.Time)) {
	w := t.workspace()
	defer w.write()()
	now := w.now()
	apply(w.stamp(now))
	t.changedAt = now
}

// update is a change that always moves last_updated_timestamp.
func (t *Turn) update(apply func(now time.Time)) {
	t.change(func(now time.Time) {
		apply(now)
		t.updatedAt = later(t.updatedAt, now)
	})
}

// touch is a change that moves last_updated_timestamp only under UpdatedByAnything.
func (t *Turn) touch(apply func(now time.Time)) {
	t.change(func(now time.Time) {
		apply(now)
		t.touchedAt = now
	})
}

func (t *Turn) rate(rating Rating, comment string, at time.Time) {
	t.feedback, t.touchedAt, t.changedAt = &feedback{rating, comment}, at, at
}

func (t *Turn) comment(userID int64, text string, at time.Time) {
	serial := t.workspace().nextSerial()
	t.comments = append(t.comments, postedComment{Comment{hexID(serial), cmp.Or(userID, t.userID), text, at}, serial})
}

func (t *Turn) startRuns(at time.Time) {
	t.runs = make([]run, len(t.content.Queries))
	for i := range t.runs {
		serial := t.workspace().nextSerial()
		t.runs[i] = run{attachmentID: hexID(serial), statementID: t.newStatement(serial, at), at: at}
		if t.Conversation.Agent {
			t.runs[i].attachmentID = callID(t.runs[i].attachmentID)
		}
	}
}

func (t *Turn) execute(index int, sql string, rows [][]string, at time.Time) {
	content := *t.content
	content.Queries = slices.Clone(content.Queries)
	query := &content.Queries[index]
	query.SQL, query.Rows, query.Error = sql, rows, ""
	t.content = &content
	t.runs[index] = run{attachmentID: t.runs[index].attachmentID, statementID: t.newStatement(t.workspace().nextSerial(), at), at: at}
}

// queries returns those that Genie has written by now.
func (t *Turn) queries() []Query {
	if t.status.Final() || t.status == ExecutingQuery {
		return t.content.Queries
	}
	return nil
}

// hasRows tells whether the query at this index ever had a result to serve.
func (t *Turn) hasRows(index int) bool {
	return t.status == Completed && t.content.Queries[index].Error == ""
}

func (t *Turn) expired(index int, now time.Time) bool {
	lifetime := cmp.Or(t.workspace().switches.ResultLifetime, 7*day)
	return t.hasRows(index) && (t.runs[index].expired || now.Sub(t.runs[index].at) >= lifetime)
}

func (t *Turn) hasChart() bool {
	return t.status == Completed && t.content.Chart != "" && len(t.runs) > 0
}

// failure returns the error of a failed turn.
func (t *Turn) failure() (text, kind string) {
	return cmp.Or(t.content.Error, "The request could not be processed."),
		cmp.Or(t.content.ErrorType, "UNEXPECTED_REPLY_PROCESS_EXCEPTION")
}

// partID is the id of a part of the turn that needs no state, such as a text attachment.
func (t *Turn) partID(part int) string {
	const serialBits = 36
	return hexID(uint64(part+1)<<serialBits | t.serial)
}

// The parts of a turn. Remarks and an agent's steps are numbered from firstStepPart on.
const (
	answerPart = iota
	clarificationPart
	suggestionsPart
	chartPart
	noveltyPart
	firstStepPart
)

func (t *Turn) chartID() string {
	if t.Conversation.Agent {
		return callID(t.partID(chartPart))
	}
	return t.partID(chartPart)
}

// callID turns a hex id into the mixed-case kind that agent mode uses.
func callID(id string) string { return "toolu_Xq" + id[16:] }

func (t *Turn) key() key { return key{t.askedAt.UnixMilli(), t.serial} }
