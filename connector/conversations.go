package connector

import (
	"cmp"
	"context"
)

type wireConversation struct {
	ConversationID string `json:"conversation_id"`
	LegacyID       string `json:"id"`
	Created        scalar `json:"created_timestamp"`
	AgentType      string `json:"agent_type"`
}

// Conversations reads one page of everyone's conversations in a space; the first has an empty pageToken. The caller
// must notice a cycle of tokens that is longer than one page.
func (c *Client) Conversations(ctx context.Context, spaceID, pageToken string) (ConversationPage, error) {
	query := pageQuery(pageToken)
	query.Set("include_all", "true")
	p, err := getPage[wireConversation](ctx, c, routeConversations.with(spaceID), query, "conversations")
	if err != nil {
		return ConversationPage{}, err
	}
	if pageToken != "" && p.next == pageToken {
		return ConversationPage{}, pagesRepeat()
	}
	listed := ConversationPage{NextToken: p.next}
	for _, entry := range p.entries {
		if conversation := entry.conversation(); conversation.ID != "" {
			listed.Conversations = append(listed.Conversations, conversation)
		} else {
			listed.Unreadable++
		}
	}
	return listed, nil
}

func (w wireConversation) conversation() Conversation {
	var fields fieldReader
	conversation := Conversation{ID: clean(cmp.Or(w.ConversationID, w.LegacyID)), CreatedAt: fields.time(w.Created)}
	conversation.InSeconds = fields.seconds
	switch w.AgentType {
	case "GENIE_CONVERSATION_TYPE_CHAT":
		conversation.Mode = ModeChat
	case "GENIE_CONVERSATION_TYPE_AGENT":
		conversation.Mode = ModeAgent
	}
	return conversation
}
