package connector

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"golang.org/x/oauth2"
	"golang.org/x/oauth2/clientcredentials"
)

const defaultTokenLifetime = time.Hour

type wireHostMetadata struct {
	OIDCEndpoint string `json:"oidc_endpoint"`
	AccountID    string `json:"account_id"`
	WorkspaceID  scalar `json:"workspace_id"`
}

func (c *Client) discover(ctx context.Context, path string, into any) error {
	return (&call{client: c, anonymous: true, decode: decodeInto(into)}).get(ctx, path, nil)
}

// tokenEndpoint follows the host's discovery documents, and falls back on the usual path where it has none.
func (c *Client) tokenEndpoint(ctx context.Context) (string, error) {
	var host wireHostMetadata
	if err := c.discover(ctx, routeHostMetadata.path, &host); !answered(err) {
		return "", err
	}
	issuer := "/oidc"
	if u, err := url.Parse(strings.ReplaceAll(host.OIDCEndpoint, "{account_id}", host.AccountID)); err == nil {
		issuer = cmp.Or(strings.TrimSuffix(u.EscapedPath(), "/"), issuer)
	}
	var server struct {
		TokenEndpoint string `json:"token_endpoint"`
	}
	if err := c.discover(ctx, issuer+oauthMetadataSuffix, &server); !answered(err) {
		return "", err
	}
	return cmp.Or(server.TokenEndpoint, c.transport.host.Origin+routeToken.path), nil
}

// answered says whether the host gave an answer, good or bad, after which it is worth going on.
func answered(err error) bool {
	failure, ok := errors.AsType[*Error](err)
	return err == nil || ok && !failure.timedOut && !failure.is(CauseUnreachable, CauseThrottled)
}

func (c *Client) requestToken(ctx context.Context, endpoint string) (issued grant, err error) {
	if endpoint == "" {
		if endpoint, err = c.tokenEndpoint(ctx); err != nil {
			return grant{}, err
		}
	}
	issued, err = c.requestScope(ctx, endpoint, "all-apis")
	if CauseOf(err) == CauseScope {
		return c.requestScope(ctx, endpoint, "genie")
	}
	return issued, err
}

func (c *Client) requestScope(ctx context.Context, endpoint, scope string) (grant, error) {
	config := clientcredentials.Config{
		ClientID:     c.tokens.credential.ClientID,
		ClientSecret: c.tokens.credential.ClientSecret,
		TokenURL:     endpoint,
		Scopes:       []string{scope},
		AuthStyle:    oauth2.AuthStyleInHeader,
	}
	exchange := &tokenExchange{client: c}
	token, err := config.Token(context.WithValue(ctx, oauth2.HTTPClient, &http.Client{Transport: exchange}))
	switch {
	case exchange.err != nil:
		return grant{}, asTokenError(exchange.err)
	case err != nil || !isVisibleASCII(token.AccessToken):
		return grant{}, malformed("the OAuth endpoint sent no usable token") // oauth2's error quotes the body
	}
	issued := grant{token: token.AccessToken, lifetime: defaultTokenLifetime, endpoint: endpoint}
	if !token.Expiry.IsZero() {
		issued.lifetime = time.Until(token.Expiry)
	}
	return issued, nil
}

// asTokenError keeps the token endpoint's 403 or 404 from reading as a private or deleted conversation.
func asTokenError(err error) error {
	failure, ok := errors.AsType[*Error](err)
	switch {
	case !ok:
		return err
	case failure.is(CauseNotFound, CauseFeatureDisabled) || failure.Status == http.StatusMethodNotAllowed:
		return &Error{Cause: CauseNotWorkspace, Status: failure.Status, detail: "it has no OAuth endpoint"}
	case failure.is(CauseForbidden, CauseRejected, CauseCredential):
		return &Error{Cause: CauseCredential, Status: failure.Status, detail: "it issued no OAuth token"}
	}
	return err
}

// tokenExchange sends x/oauth2's request the way every other goes: allow-list, limiter and retries.
type tokenExchange struct {
	client *Client
	err    error
}

func (e *tokenExchange) RoundTrip(req *http.Request) (*http.Response, error) {
	var reply []byte
	post := call{client: e.client, anonymous: true, decode: func(body []byte) *Error {
		reply = bytes.Clone(body)
		return decodeObject(body, &struct{}{})
	}}
	if e.err = post.run(req); e.err != nil {
		return nil, e.err
	}
	return &http.Response{StatusCode: http.StatusOK, Body: io.NopCloser(bytes.NewReader(reply))}, nil
}
