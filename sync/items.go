package sync

import (
	"context"
	"slices"

	"github.com/genietrail/genietrail/connector"
	"github.com/genietrail/genietrail/inventory"
	"github.com/genietrail/genietrail/sync/internal/turn"
)

// agentItems is what came of asking for a conversation's items.
type agentItems struct {
	outcome   turn.Agent
	byMessage map[string][]connector.Item
	// guessed says that the conversation may well be a chat: the list did not say, and the request did not show.
	guessed bool
}

// readItems asks for the items of every conversation that is not known to be a chat. They are read at each visit, since
// an agent's answer can change, or be withheld, while its message stays the same.
func (p *pass) readItems(ctx context.Context, r *read) (agentItems, error) {
	mode := r.before.mode
	if mode == connector.ModeChat {
		return agentItems{}, nil
	}
	items, err := p.client.Items(ctx, p.spaces[r.before.spaceKey].ID, r.before.id)
	if inventory.Fatal(err) {
		return agentItems{}, err
	}
	found := agentItems{outcome: turn.ItemsRead, byMessage: map[string][]connector.Item{}, guessed: mode == connector.ModeUnknown}
	switch cause := connector.CauseOf(err); {
	case err == nil:
		for _, item := range items {
			found.byMessage[item.MessageID] = append(found.byMessage[item.MessageID], item)
			r.mode, found.guessed = connector.ModeAgent, false
		}
	case cause == connector.CauseForbidden:
		found.outcome = turn.ItemsRefused
	case cause == connector.CauseNotFound && found.guessed:
		r.mode = connector.ModeChat
	case cause != connector.CauseNotFound && cause != connector.CauseFeatureDisabled:
		found.outcome, found.guessed, r.failure = turn.ItemsFailed, false, err
	}
	return found, nil
}

func (a agentItems) of(m connector.Message) (turn.Agent, []connector.Item) {
	hasText := slices.ContainsFunc(m.Attachments, func(a connector.Attachment) bool { return a.Text != nil })
	if a.guessed && (a.outcome == turn.ItemsRead || hasText) {
		return turn.Chat, nil
	}
	return a.outcome, a.byMessage[m.ID]
}
