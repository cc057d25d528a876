package connector

import (
	"cmp"
	"context"
	"encoding/json"
	"net/url"
	"strings"
)

type wireItem struct {
	ID      string `json:"id"`
	Type    string `json:"type"`
	Role    string `json:"role"`
	Status  string `json:"status"`
	Content []struct {
		Text string `json:"text"`
	} `json:"content"`
	Name        string `json:"name"`
	CallID      string `json:"call_id"`
	Arguments   scalar `json:"arguments"`
	Output      scalar `json:"output"`
	CreatedAt   scalar `json:"created_at"`
	CompletedAt scalar `json:"completed_at"`
	Metadata    struct {
		MessageID   string `json:"message_id"`
		StatementID string `json:"statement_id"`
	} `json:"metadata"`
}

// Items reads all events of an agent-mode conversation, in order. A chat conversation gives CauseNotFound, and a
// workspace without the agent API gives CauseFeatureDisabled.
func (c *Client) Items(ctx context.Context, spaceID, conversationID string) ([]Item, error) {
	var list itemList
	err := walk(func(after string) (string, error) {
		query := url.Values{"limit": {pageSize}}
		if after != "" {
			query.Set("after", after)
		}
		p, err := getPage[wireItem](ctx, c, routeItems.with(spaceID, conversationID), query, "data")
		if err != nil {
			return "", err
		}
		list.add(p)
		return nextAfter(p)
	})
	if err != nil {
		return nil, err
	}
	return list.items, nil
}

func nextAfter(p page[wireItem]) (string, error) {
	switch {
	case !p.hasMore:
		return "", nil
	case p.next != "":
		return p.next, nil
	case len(p.entries) > 0 && p.entries[len(p.entries)-1].ID != "":
		return p.entries[len(p.entries)-1].ID, nil
	}
	return "", malformed("the list is incomplete, because a page names no next one")
}

// itemList gathers pages. Ids repeat in real conversations, so an item is dropped only when an earlier page had its
// id with the same content.
type itemList struct {
	items   []Item
	earlier map[sentItem]bool
	turn    string
}

type sentItem struct {
	id   string
	item Item
}

func (l *itemList) add(p page[wireItem]) {
	var fresh []sentItem
	for i := range p.entries {
		sent := sentItem{p.entries[i].ID, p.entries[i].item(p.spoiled[i])}
		if sent.item.MessageID != "" || sent.item.Kind == ItemQuestion {
			l.turn = sent.item.MessageID // a question starts a turn, also one that it does not name
		}
		sent.item.MessageID = l.turn
		if l.earlier[sent] {
			continue
		}
		l.items = append(l.items, sent.item)
		if p.hasMore && sent.id != "" {
			fresh = append(fresh, sent)
		}
	}
	if l.earlier == nil {
		l.earlier = map[sentItem]bool{}
	}
	for _, sent := range fresh {
		l.earlier[sent] = true
	}
}

func (w *wireItem) item(spoiled bool) Item {
	fields := fieldReader{malformed: spoiled || w.Type == ""}
	item := Item{
		Kind:        w.kind(),
		MessageID:   clean(w.messageID()),
		Status:      clean(w.Status),
		Text:        cmp.Or(string(w.Output), w.text()),
		CallID:      clean(w.CallID),
		Tool:        clean(w.Name),
		Arguments:   string(w.Arguments),
		StatementID: clean(w.Metadata.StatementID),
		CreatedAt:   fields.time(w.CreatedAt),
		CompletedAt: fields.time(w.CompletedAt),
	}
	if item.Tool == "execute_sql" || item.Tool == "generate_visualization" {
		var arguments struct {
			SQL     scalar `json:"sql"`
			Title   scalar `json:"title"`
			QueryID scalar `json:"query_attachment_id"`
		}
		if item.Arguments != "" && json.Unmarshal([]byte(item.Arguments), &arguments) != nil {
			fields.malformed = true
		}
		item.SQL, item.Title, item.QueryID = string(arguments.SQL), string(arguments.Title), string(arguments.QueryID)
	}
	item.Malformed = fields.malformed
	return item
}

func (w *wireItem) kind() ItemKind {
	switch isMessage := w.Type == "message"; {
	case w.Type == "reasoning":
		return ItemReasoning
	case w.Type == "function_call":
		return ItemCall
	case w.Type == "function_call_output":
		return ItemOutput
	case isMessage && w.Role == "user":
		return ItemQuestion
	case isMessage && w.Role == "assistant":
		return ItemAnswer
	case isMessage && w.Role == "system" && (w.Status == "failed" || strings.HasSuffix(w.ID, "_error")):
		return ItemFailure
	}
	return ItemOther
}

// messageID also reads the id of a question or a failure, which is its turn's id with a suffix.
func (w *wireItem) messageID() string {
	if w.Metadata.MessageID == "" && w.Type == "message" {
		for _, suffix := range []string{"_input", "_error"} {
			if id, ok := strings.CutSuffix(w.ID, suffix); ok {
				return id
			}
		}
	}
	return w.Metadata.MessageID
}

func (w *wireItem) text() string {
	var parts []string
	for _, part := range w.Content {
		if text := clean(part.Text); strings.TrimSpace(text) != "" {
			parts = append(parts, text)
		}
	}
	return strings.Join(parts, "\n\n")
}
