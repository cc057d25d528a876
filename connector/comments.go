package connector

import (
	"cmp"
	"context"
	"slices"
	"time"
)

// Comment is a remark that someone left on a turn.
type Comment struct {
	ID, MessageID, UserID, Text string
	CreatedAt                   time.Time
}

type wireComment struct {
	ID        string `json:"message_comment_id"`
	MessageID string `json:"message_id"`
	UserID    scalar `json:"user_id"`
	Content   string `json:"content"`
	Created   scalar `json:"created_timestamp"`
}

// Comments reads the comments on all of a conversation's turns, each once, oldest first.
func (c *Client) Comments(ctx context.Context, spaceID, conversationID string) ([]Comment, error) {
	var comments []Comment
	err := walk(func(token string) (string, error) {
		p, err := getPage[wireComment](ctx, c, routeComments.with(spaceID, conversationID), pageQuery(token), "comments")
		for _, w := range p.entries {
			var fields fieldReader
			comments = append(comments, Comment{
				ID: clean(w.ID), MessageID: clean(w.MessageID), UserID: fields.id(w.UserID), Text: clean(w.Content), CreatedAt: fields.time(w.Created),
			})
		}
		return p.next, err
	})
	if err != nil {
		return nil, err
	}
	slices.SortStableFunc(comments, func(a, b Comment) int { return cmp.Or(a.CreatedAt.Compare(b.CreatedAt), cmp.Compare(a.ID, b.ID)) })
	return slices.Compact(comments), nil
}
