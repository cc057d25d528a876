// Package connector is the only code that talks to Databricks. It reads Genie spaces, conversations and results, and
// its transport refuses every request that is not on a read-only allow-list.
package connector

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"time"
)

const (
	defaultTimeout   = 60 * time.Second
	defaultRetryWait = 400 * time.Millisecond
)

// Config says which workspace to reach, and as whom.
type Config struct {
	Host, WorkspaceID string
	Credential        Credential
}

// Options tune a Client. The zero value is right for production.
type Options struct {
	Now       func() time.Time // decides only when an OAuth token is renewed
	Timeout   time.Duration    // of one attempt
	RetryWait time.Duration    // before the first retry; it doubles
	Observe   func(Attempt)    // is told of each attempt that was sent
}

// Attempt is one request as it went.
type Attempt struct {
	Waited, Took time.Duration // for the Limiter, and for the reply
	Err          error         // nil, an *Error, or context.Canceled if the caller gave up
}

// Limiter paces a connection's requests.
type Limiter interface {
	// Wait is called before every attempt, and its time does not count against the timeout. An error ends the call.
	Wait(ctx context.Context) error
	// Throttled is called when Databricks refuses an attempt for its rate, with 0 if it named no delay. The retry goes
	// straight to Wait, so the pause is the Limiter's to make. sentAt is when the attempt left, in real time.
	Throttled(ctx context.Context, sentAt time.Time, retryAfter time.Duration)
}

// Client reads one workspace. It is safe for concurrent use. Keep one for each connection: it holds the open HTTP
// connections, the OAuth token and the bound on memory.
type Client struct {
	transport *transport
	tokens    *tokenSource
	limiter   Limiter
	observe   func(Attempt)
}

// New validates cfg and returns a Client. It sends nothing.
func New(cfg Config, opts Options) (*Client, error) {
	host, err := ParseHost(cfg.Host)
	if err != nil {
		return nil, err
	}
	if id := strings.TrimSpace(cfg.WorkspaceID); id != "" {
		if !workspaceIDPattern.MatchString(id) {
			return nil, errWorkspaceID
		}
		if host.WorkspaceID != "" && host.WorkspaceID != id {
			return nil, errors.New("the workspace id differs from the one in the host's URL: give only one")
		}
		host.WorkspaceID = id
	}
	credential, err := cfg.Credential.normalized()
	if err != nil {
		return nil, err
	}
	if opts.Now == nil {
		opts.Now = time.Now
	}
	return &Client{
		transport: newTransport(host, cmp.Or(opts.Timeout, defaultTimeout), cmp.Or(opts.RetryWait, defaultRetryWait)),
		tokens:    &tokenSource{credential: credential, now: opts.Now},
		observe:   opts.Observe,
	}, nil
}

// WithLimiter returns a copy of c that l paces. The two share their HTTP connections and OAuth token.
func (c *Client) WithLimiter(l Limiter) *Client {
	paced := *c
	paced.limiter = l
	return &paced
}

// Limiter returns what paces c, or nil.
func (c *Client) Limiter() Limiter { return c.limiter }

// Close drops the idle HTTP connections of c and its copies. Calls under way finish.
func (c *Client) Close() {
	c.transport.pool.CloseIdleConnections()
}
