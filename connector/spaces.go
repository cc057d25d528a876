package connector

import (
	"context"
	"net/url"
)

type wireSpace struct {
	SpaceID     string `json:"space_id"`
	Title       scalar `json:"title"`
	Description scalar `json:"description"`
	WarehouseID scalar `json:"warehouse_id"`
	UpdateTime  scalar `json:"update_time"`
}

func (w wireSpace) space() Space {
	return Space{
		ID: clean(w.SpaceID), Title: string(w.Title), Description: string(w.Description), WarehouseID: string(w.WarehouseID),
		UpdateTime: string(w.UpdateTime),
	}
}

// Spaces lists every space that the identity sees, each once. A listing that cannot be completed is an error.
func (c *Client) Spaces(ctx context.Context) ([]Space, error) {
	var spaces []Space
	seen := map[string]bool{}
	err := walk(func(token string) (string, error) {
		p, err := getPage[wireSpace](ctx, c, routeSpaces.path, pageQuery(token), "spaces")
		for _, entry := range p.entries {
			space := entry.space()
			if space.ID == "" {
				return "", malformed("a space in the list has no id")
			}
			if !seen[space.ID] {
				seen[space.ID] = true
				spaces = append(spaces, space)
			}
		}
		return p.next, err
	})
	if err != nil {
		return nil, err
	}
	return spaces, nil
}

// Space reads one space. One that is gone gives CauseNotFound or CauseForbidden.
func (c *Client) Space(ctx context.Context, id string) (Space, error) {
	var reply wireSpace
	if err := c.get(ctx, routeSpace.with(id), nil, decodeInto(&reply)); err != nil {
		return Space{}, err
	}
	space := reply.space()
	if space.ID == "" {
		return Space{}, malformed("the space has no id")
	}
	return space, nil
}

// CanManage says whether the identity may list everyone's conversations in a space. A refusal of the credential
// itself is an error, not a no.
func (c *Client) CanManage(ctx context.Context, spaceID string) (bool, error) {
	query := url.Values{"include_all": {"true"}, "page_size": {"1"}}
	_, err := getPage[wireConversation](ctx, c, routeConversations.with(spaceID), query, "conversations")
	if cause := CauseOf(err); cause == CauseForbidden || cause == CauseNotFound {
		return false, nil
	}
	return err == nil, err
}

// ChatSharing reads the workspace's Genie chat sharing setting. It is nil when unset, or when the identity may not ask.
func (c *Client) ChatSharing(ctx context.Context) (*bool, error) {
	var reply struct {
		Effective struct {
			Value *bool `json:"value"`
		} `json:"effective_boolean_val"`
	}
	err := c.get(ctx, routeChatSharing.path, nil, decodeInto(&reply))
	switch CauseOf(err) {
	case CauseForbidden, CauseNotFound, CauseScope, CauseFeatureDisabled, CauseRejected:
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	return reply.Effective.Value, nil
}
