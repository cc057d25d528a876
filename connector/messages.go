package connector

import (
	"cmp"
	"context"
	"slices"
	"strings"
)

type wireMessage struct {
	MessageID   string           `json:"message_id"`
	LegacyID    string           `json:"id"`
	UserID      scalar           `json:"user_id"`
	Content     string           `json:"content"`
	Status      string           `json:"status"`
	Created     scalar           `json:"created_timestamp"`
	Updated     scalar           `json:"last_updated_timestamp"`
	Attachments []wireAttachment `json:"attachments"`
	Error       struct {
		Error string `json:"error"`
		Type  string `json:"type"`
	} `json:"error"`
	Feedback struct {
		Rating  string `json:"rating"`
		Comment string `json:"comment"`
	} `json:"feedback"`
}

type wireAttachment struct {
	AttachmentID string `json:"attachment_id"`
	Text         *struct {
		Content string `json:"content"`
		Purpose string `json:"purpose"`
	} `json:"text"`
	Query *wireQuery `json:"query"`
	Viz   *struct {
		Title   string `json:"title"`
		QueryID string `json:"query_attachment_id"`
	} `json:"viz"`
	Suggested struct {
		Questions []string `json:"questions"`
	} `json:"suggested_questions"`
}

type wireQuery struct {
	Query       string `json:"query"`
	Title       string `json:"title"`
	Description string `json:"description"`
	StatementID string `json:"statement_id"`
	Metadata    struct {
		RowCount    scalar `json:"row_count"`
		IsTruncated bool   `json:"is_truncated"`
	} `json:"query_result_metadata"`
	Parameters []struct {
		Keyword string `json:"keyword"`
		Value   scalar `json:"value"`
		SQLType string `json:"sql_type"`
	} `json:"parameters"`
	Thoughts []struct {
		Type    string `json:"thought_type"`
		Content string `json:"content"`
	} `json:"thoughts"`
}

// Messages reads all of a conversation's turns, each once, ordered by time and then id.
func (c *Client) Messages(ctx context.Context, spaceID, conversationID string) ([]Message, error) {
	var list messageList
	err := walk(func(token string) (string, error) {
		p, err := getPage[wireMessage](ctx, c, routeMessages.with(spaceID, conversationID), pageQuery(token), "messages")
		list.add(p)
		return p.next, err
	})
	if err != nil {
		return nil, err
	}
	slices.SortStableFunc(list.messages, func(a, b Message) int {
		return cmp.Or(a.CreatedAt.Compare(b.CreatedAt), cmp.Compare(a.ID, b.ID))
	})
	return list.messages, nil
}

// messageList gathers pages, which overlap when a turn arrives between two of them. The later copy is the fresher.
type messageList struct {
	messages []Message
	position map[string]int
}

func (l *messageList) add(p page[wireMessage]) {
	if l.position == nil {
		l.position = make(map[string]int, len(p.entries))
	}
	l.messages = slices.Grow(l.messages, len(p.entries))
	for i := range p.entries {
		message := p.entries[i].message(p.spoiled[i])
		if at, seen := l.position[message.ID]; !seen || message.ID == "" {
			l.position[message.ID] = len(l.messages)
			l.messages = append(l.messages, message)
		} else if !message.Malformed {
			l.messages[at] = message
		}
	}
}

func (w *wireMessage) message(spoiled bool) Message {
	fields := fieldReader{malformed: spoiled}
	message := Message{
		ID:            clean(cmp.Or(w.MessageID, w.LegacyID)),
		UserID:        fields.id(w.UserID),
		Question:      clean(w.Content),
		Status:        clean(w.Status),
		CreatedAt:     fields.time(w.Created),
		UpdatedAt:     fields.time(w.Updated),
		ErrorType:     clean(w.Error.Type),
		Error:         clean(w.Error.Error),
		Rating:        clean(w.Feedback.Rating),
		RatingComment: clean(w.Feedback.Comment),
		Attachments:   slices.Grow([]Attachment(nil), len(w.Attachments)),
	}
	for _, attachment := range w.Attachments {
		message.Attachments = append(message.Attachments, attachment.attachment(&fields))
	}
	message.InSeconds = fields.seconds
	message.Malformed = fields.malformed || message.ID == ""
	return message
}

func (w wireAttachment) attachment(fields *fieldReader) Attachment {
	attachment := Attachment{ID: clean(w.AttachmentID)}
	if w.Text != nil {
		attachment.Text = &Text{Content: clean(w.Text.Content), Clarifying: strings.HasSuffix(w.Text.Purpose, "FOLLOW_UP_QUESTION")}
	}
	if w.Query != nil {
		attachment.Query = w.Query.query(fields)
	}
	if w.Viz != nil {
		attachment.Chart = &Chart{Title: clean(w.Viz.Title), QueryID: clean(w.Viz.QueryID)}
	}
	for _, question := range w.Suggested.Questions {
		attachment.SuggestedQuestions = append(attachment.SuggestedQuestions, clean(question))
	}
	return attachment
}

func (w *wireQuery) query(fields *fieldReader) *Query {
	query := &Query{
		SQL:         clean(w.Query),
		Title:       clean(w.Title),
		Description: clean(w.Description),
		StatementID: clean(w.StatementID),
		RowCount:    fields.count(w.Metadata.RowCount),
		Truncated:   w.Metadata.IsTruncated,
	}
	for _, p := range w.Parameters {
		query.Parameters = append(query.Parameters, Parameter{Name: clean(p.Keyword), Value: string(p.Value), Type: clean(p.SQLType)})
	}
	for _, t := range w.Thoughts {
		kind := strings.ToLower(strings.TrimPrefix(clean(t.Type), "THOUGHT_TYPE_"))
		query.Thoughts = append(query.Thoughts, Thought{Kind: kind, Content: clean(t.Content)})
	}
	return query
}
