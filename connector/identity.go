package connector

import (
	"cmp"
	"context"
	"errors"
	"net/url"
	"strconv"
	"strings"
	"time"
)

// checkTimeout leaves the caller time to answer its own user within ten seconds.
const checkTimeout = 9 * time.Second

type wirePrincipal struct {
	ID            scalar `json:"id"`
	UserName      scalar `json:"userName"`
	DisplayName   scalar `json:"displayName"`
	ApplicationID scalar `json:"applicationId"`
}

// Check proves that the host is a workspace and that the credential may use Genie there. It ends within ten seconds.
func (c *Client) Check(ctx context.Context) (Identity, error) {
	limited, cancel := context.WithTimeout(ctx, checkTimeout)
	defer cancel()
	// Only Genie decides: SCIM refuses a token that has just the genie scope.
	_, err := getPage[wireSpace](limited, c, routeSpaces.path, url.Values{"page_size": {"1"}}, "spaces")
	if err != nil && ctx.Err() == nil {
		err = asCheckError(err)
	}
	if err != nil {
		return Identity{}, err
	}
	identity := c.identify(limited)
	if err := ctx.Err(); err != nil {
		return Identity{}, err
	}
	return identity, nil
}

// asCheckError reads a failure as a statement about the host, since every workspace can list its spaces.
func asCheckError(err error) error {
	failure, ours := errors.AsType[*Error](err)
	outOfTime := errors.Is(err, context.DeadlineExceeded)
	switch {
	case outOfTime && errors.Is(err, errWaiting):
		return &Error{Cause: CauseThrottled, detail: "the check could not get its turn"}
	case outOfTime || ours && failure.timedOut:
		return &Error{Cause: CauseUnreachable, detail: "it did not answer in time"}
	case !ours:
		return err
	case failure.is(CauseNotFound, CauseMalformed, CauseTooLarge):
		return &Error{Cause: CauseNotWorkspace, Status: failure.Status, detail: "it has no Genie API"}
	case failure.is(CauseForbidden):
		return &Error{Cause: CauseForbidden, Status: failure.Status, Code: failure.Code,
			detail: "it may not list spaces; check that the identity is in the workspace and has Databricks SQL access"}
	}
	return err
}

// identify learns what it can: each of its sources may refuse, and the next one stands in.
func (c *Client) identify(ctx context.Context) Identity {
	var me wirePrincipal
	ask := call{client: c, decode: decodeInto(&me)}
	_ = ask.get(ctx, routeMe.path, nil)
	id := numericID(ask.header.Get("X-Databricks-Org-Id"))
	if id == "" {
		var host wireHostMetadata
		_ = c.discover(ctx, routeHostMetadata.path, &host)
		id = cmp.Or(numericID(string(host.WorkspaceID)), c.transport.host.WorkspaceID)
	}
	return Identity{WorkspaceID: id, UserName: string(me.UserName)}
}

// UserName returns a person's user name, which is an e-mail address, or a service principal's display name.
func (c *Client) UserName(ctx context.Context, userID string) (string, error) {
	var reply wirePrincipal
	err := c.get(ctx, routeUser.with(userID), nil, decodeInto(&reply))
	name := cmp.Or(reply.UserName, reply.DisplayName)
	if CauseOf(err) == CauseNotFound {
		err = c.get(ctx, routePrincipal.with(userID), nil, decodeInto(&reply))
		name = cmp.Or(reply.DisplayName, reply.ApplicationID)
	}
	if err != nil {
		return "", err
	}
	if name == "" {
		return "", malformed("the user has no name")
	}
	return string(name), nil
}

// UserID returns the id of the user with an e-mail address, or nothing if the workspace has none.
func (c *Client) UserID(ctx context.Context, address string) (string, error) {
	var reply struct {
		Users []wirePrincipal `json:"Resources"`
	}
	query := url.Values{"filter": {"userName eq " + strconv.Quote(address)}, "count": {"2"}}
	if err := c.get(ctx, routeUsers.path, query, decodeInto(&reply)); err != nil {
		return "", err
	}
	for _, user := range reply.Users {
		// Someone who is no admin may be shown no user names. A list of one has then at least been filtered.
		if strings.EqualFold(string(user.UserName), address) || user.UserName == "" && len(reply.Users) == 1 {
			return string(user.ID), nil
		}
	}
	return "", nil
}
