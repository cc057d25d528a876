package fakeworkspace

import (
	"strconv"
)

type wireMessage struct {
	MessageID      string        `json:"message_id,omitempty"`
	LegacyID       string        `json:"id,omitempty"`
	SpaceID        string        `json:"space_id"`
	ConversationID string        `json:"conversation_id"`
	UserID         any           `json:"user_id"`
	Content        string        `json:"content"`
	Status         Status        `json:"status"`
	Created        int64         `json:"created_timestamp"`
	Updated        int64         `json:"last_updated_timestamp,omitempty"`
	Attachments    []attachment  `json:"attachments,omitempty"`
	QueryResult    *legacyResult `json:"query_result,omitempty"`
	Error          *messageError `json:"error,omitempty"`
	Feedback       *feedback     `json:"feedback,omitempty"`
	Regenerated    int           `json:"auto_regenerate_count,omitempty"`
	Novelty        *[]int        `json:"novel_field,omitempty"`
}

type messageError struct {
	Error string `json:"error"`
	Type  string `json:"type"`
}

type feedback struct {
	Rating  Rating `json:"rating"`
	Comment string `json:"comment,omitempty"`
}

// StatementSignature is the token in a message's deprecated query_result. A client must not store it.
const StatementSignature = "eyJhbGciOiJub25lIn0.eyJzaW11bGF0ZWQiOnRydWV9.c2lnbmF0dXJl"

type legacyResult struct {
	StatementID string `json:"statement_id"`
	RowCount    int    `json:"row_count"`
	Signature   string `json:"statement_id_signature"`
}

type attachment struct {
	ID          string           `json:"attachment_id,omitempty"`
	Text        *textAttachment  `json:"text,omitempty"`
	Query       *queryAttachment `json:"query,omitempty"`
	Suggestions *suggestions     `json:"suggested_questions,omitempty"`
	Viz         *vizAttachment   `json:"viz,omitempty"`
	Novelty     *textAttachment  `json:"novel_kind,omitempty"`
}

type textAttachment struct {
	Content string `json:"content"`
	Purpose string `json:"purpose,omitempty"`
}

type queryAttachment struct {
	SQL         string          `json:"query"`
	Title       string          `json:"title,omitempty"`
	Description string          `json:"description,omitempty"`
	StatementID string          `json:"statement_id"`
	Metadata    *resultMetadata `json:"query_result_metadata,omitempty"`
	Parameters  []Parameter     `json:"parameters,omitempty"`
	Thoughts    []Thought       `json:"thoughts,omitempty"`
}

type resultMetadata struct {
	RowCount  int  `json:"row_count"`
	Truncated bool `json:"is_truncated,omitempty"`
}

type suggestions struct {
	Questions []string `json:"questions,omitempty"`
}

type vizAttachment struct {
	Title             string `json:"title"`
	QueryAttachmentID string `json:"query_attachment_id"`
}

func notOwner(conversationID string) *reply {
	return denied("User " + strconv.FormatInt(IdentityID, 10) + " does not own conversation " + conversationID + ".")
}

// conversation finds the conversation that the path names, if the identity may read at least its questions.
func (r *request) conversation() (*Conversation, *reply) {
	s, refusal := r.space()
	if refusal != nil {
		return nil, refusal
	}
	id := r.PathValue("conversation")
	c := r.workspace.conversations[id]
	gone := c == nil || c.Space != s || c.deleted
	switch {
	case gone && !r.switches.DeletedIs403:
		return nil, notFound("Conversation " + id + " does not exist.")
	case gone, !s.canManage && c.owner != IdentityID, c.withheld() && r.switches.Private == PrivateForbidden:
		return nil, notOwner(id)
	}
	return c, nil
}

func (r *request) turn() (*Turn, *reply) {
	c, refusal := r.conversation()
	if refusal != nil {
		return nil, refusal
	}
	id := r.PathValue("message")
	if t := r.workspace.turns[id]; t != nil && t.Conversation == c && !t.deleted {
		return t, nil
	}
	return nil, notFound("Message " + id + " does not exist.")
}

func (r *request) listMessages() *reply {
	c, refusal := r.conversation()
	if refusal != nil {
		return refusal
	}
	turns, next, refusal := page(r, c.turns, direction(r.switches.MessagesOldestFirst))
	if refusal != nil {
		return refusal
	}
	return ok(struct {
		Messages []wireMessage `json:"messages,omitempty"`
		Next     string        `json:"next_page_token,omitempty"`
	}{convert(turns, r.wireMessage), next})
}

func (r *request) getMessage() *reply {
	t, refusal := r.turn()
	if refusal != nil {
		return refusal
	}
	message := r.wireMessage(t)
	message.LegacyID = t.ID
	return ok(message)
}

func (r *request) wireMessage(t *Turn) wireMessage {
	c := t.Conversation
	m := wireMessage{
		MessageID: t.ID, SpaceID: c.Space.ID, ConversationID: c.ID, UserID: r.userID(t.userID),
		Content: t.content.Question, Status: r.status(t), Created: r.timestamp(t.askedAt), Updated: r.lastUpdated(t),
		Attachments: r.attachments(t), Regenerated: t.regenerated,
	}
	if r.switches.LegacyMessageIDs {
		m.MessageID, m.LegacyID = "", t.ID
	}
	if !r.switches.FeedbackHidden {
		m.Feedback = t.feedback
	}
	if r.switches.Novelties {
		m.Novelty = &[]int{1, 2}
	}
	if t.status == Failed {
		text, kind := t.failure()
		m.Error = &messageError{text, kind}
	}
	if last := len(t.runs) - 1; last >= 0 && t.hasRows(last) && !c.Agent && !c.withheld() {
		m.QueryResult = &legacyResult{t.runs[last].statementID, len(t.content.Queries[last].Rows), StatementSignature}
	}
	return m
}

const resultExpired Status = "QUERY_RESULT_EXPIRED"

func (r *request) status(t *Turn) Status {
	if last := len(t.runs) - 1; r.switches.Expiry == ExpiryStatus && last >= 0 && t.expired(last, r.now) {
		return resultExpired
	}
	return t.status
}

func (r *request) lastUpdated(t *Turn) int64 {
	switch r.switches.LastUpdated {
	case UpdatedAbsent:
		return 0
	case UpdatedByAnything:
		return r.timestamp(later(t.updatedAt, t.touchedAt))
	default:
		return r.timestamp(t.updatedAt)
	}
}

func (r *request) attachments(t *Turn) []attachment {
	c := t.Conversation
	if c.withheld() && r.switches.Private == PrivateStripped {
		return nil
	}
	list := make([]attachment, 0, len(t.runs)+2)
	for i, query := range t.queries() {
		list = append(list, t.queryAttachment(i))
		if query.Remark != "" && !c.Agent && !c.withheld() {
			list = append(list, attachment{ID: t.partID(firstStepPart + i), Text: &textAttachment{Content: query.Remark}})
		}
	}
	if t.status == Completed && !c.withheld() {
		list = r.appendOutcome(list, t)
	}
	return list
}

func (t *Turn) queryAttachment(index int) attachment {
	query := &t.content.Queries[index]
	wire := &queryAttachment{
		SQL: query.SQL, Title: query.Title, Description: query.Description,
		StatementID: t.runs[index].statementID, Parameters: query.Parameters,
	}
	if t.hasRows(index) {
		wire.Metadata = &resultMetadata{len(query.Rows), query.Truncated}
	}
	if !t.Conversation.Agent {
		wire.Thoughts = query.Thoughts
	}
	return attachment{ID: t.runs[index].attachmentID, Query: wire}
}

// appendOutcome adds what follows the queries of a completed turn.
func (r *request) appendOutcome(list []attachment, t *Turn) []attachment {
	content, agent := t.content, t.Conversation.Agent
	if t.hasChart() {
		list = append(list, attachment{ID: t.chartID(), Viz: &vizAttachment{content.Chart, t.runs[len(t.runs)-1].attachmentID}})
	}
	if content.Clarification != "" {
		list = append(list, attachment{ID: t.partID(clarificationPart), Text: &textAttachment{content.Clarification, "FOLLOW_UP_QUESTION"}})
	}
	if !agent {
		list = append(list, attachment{ID: t.partID(suggestionsPart), Suggestions: &suggestions{content.Suggestions}})
	}
	if place := r.switches.AgentAnswer; content.Answer != "" && (!agent || place == AnswerInMessages || place == AnswerInBoth) {
		list = append(list, t.answerAttachment())
	}
	if r.switches.Novelties {
		list = append(list, attachment{ID: t.partID(noveltyPart), Novelty: &textAttachment{Content: "This is not the answer."}})
	}
	return list
}

// answerAttachment gives about one answer in four no id and no purpose: both forms have been seen.
func (t *Turn) answerAttachment() attachment {
	if scramble(t.serial)>>62 == 0 {
		return attachment{Text: &textAttachment{Content: t.content.Answer}}
	}
	return attachment{ID: t.partID(answerPart), Text: &textAttachment{t.content.Answer, "TEXT_ATTACHMENT_PURPOSE_ANSWER"}}
}

type wireComment struct {
	ID             string `json:"message_comment_id"`
	MessageID      string `json:"message_id"`
	ConversationID string `json:"conversation_id"`
	SpaceID        string `json:"space_id"`
	UserID         any    `json:"user_id"`
	Content        string `json:"content"`
	Created        int64  `json:"created_timestamp"`

	place key
}

func (c wireComment) key() key { return c.place }

func (r *request) listComments() *reply {
	c, refusal := r.conversation()
	if refusal != nil {
		return refusal
	}
	return r.commentPage(c, c.turns...)
}

func (r *request) listMessageComments() *reply {
	t, refusal := r.turn()
	if refusal != nil {
		return refusal
	}
	return r.commentPage(t.Conversation, t)
}

func (r *request) commentPage(c *Conversation, turns ...*Turn) *reply {
	if c.withheld() {
		return notOwner(c.ID)
	}
	var all []wireComment
	for _, t := range turns {
		for _, comment := range t.comments {
			all = insertByKey(all, wireComment{
				comment.ID, t.ID, c.ID, c.Space.ID, r.userID(comment.UserID), comment.Text, r.timestamp(comment.At),
				key{comment.At.UnixMilli(), comment.serial},
			})
		}
	}
	comments, next, refusal := page(r, all, ascending)
	if refusal != nil {
		return refusal
	}
	return ok(struct {
		Comments []wireComment `json:"comments,omitempty"`
		Next     string        `json:"next_page_token,omitempty"`
	}{comments, next})
}
