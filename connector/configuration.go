package connector

import (
	"context"
	"net/url"
)

const maxConfiguration = 4 << 20

// Configuration reads a space's serialized_space, which is JSON. It is empty if Databricks sends none. The call needs CAN EDIT.
func (c *Client) Configuration(ctx context.Context, spaceID string) (string, error) {
	var reply struct {
		Serialized scalar `json:"serialized_space"`
	}
	if err := c.get(ctx, routeSpace.with(spaceID), url.Values{"include_serialized_space": {"true"}}, decodeInto(&reply)); err != nil {
		return "", err
	}
	if len(reply.Serialized) > maxConfiguration {
		return "", &Error{Cause: CauseTooLarge, detail: "the configuration is over 4 MiB"}
	}
	return string(reply.Serialized), nil
}
