package connector

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/hashicorp/go-retryablehttp"
)

const (
	maxFaults    = 4 // attempts that meet a 5xx, a stall or a broken connection
	maxThrottles = 10
	maxDoublings = 4
	maxOwnWait   = time.Minute // a longer Retry-After ends a call that has no limiter
)

var errWaiting = errors.New("wait for the request ceiling")

// call is one request with its retries. It is the RoundTripper beneath go-retryablehttp, so that every attempt is
// authorized, paced, read to its end and decoded before the retry is decided.
type call struct {
	client    *Client
	anonymous bool // discovery and the token request carry no bearer token
	admit     admitter
	decode    decoder

	header            http.Header // of the last reply
	err               error       // of the last attempt
	sentAt            time.Time   // likewise
	retry             bool
	wait              time.Duration
	faults, throttles int
	renewed           bool
}

// get sends an authorized GET.
func (c *Client) get(ctx context.Context, path string, query url.Values, decode decoder) error {
	return (&call{client: c, decode: decode}).get(ctx, path, query)
}

func (c *call) get(ctx context.Context, path string, query url.Values) error {
	target := c.client.transport.host.Origin + path
	if len(query) > 0 {
		target += "?" + query.Encode()
	}
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, target, nil)
	if err != nil {
		return &Error{Cause: CauseNotAllowed}
	}
	return c.run(req)
}

func (c *call) run(req *http.Request) error {
	if refused := c.client.transport.permit(req); refused != nil {
		return refused // before it costs a token or a place under the ceiling
	}
	retryable, err := retryablehttp.FromRequest(req)
	if err != nil {
		return fmt.Errorf("buffer the request: %w", err)
	}
	retrier := retryablehttp.Client{
		HTTPClient: &http.Client{Transport: c},
		RetryMax:   maxFaults + maxThrottles,
		CheckRetry: func(context.Context, *http.Response, error) (bool, error) { return c.retry, nil },
		Backoff:    func(_, _ time.Duration, _ int, _ *http.Response) time.Duration { return c.wait },
	}
	resp, err := retrier.Do(retryable)
	if err == nil {
		return resp.Body.Close()
	}
	if stopped := req.Context().Err(); stopped != nil && !errors.Is(c.err, stopped) {
		return fmt.Errorf("ask Databricks: %w", stopped)
	}
	return c.err
}

// RoundTrip makes one attempt. The body has gone to the decoder by the time it returns.
func (c *call) RoundTrip(req *http.Request) (*http.Response, error) {
	c.retry, c.wait = false, 0
	if c.err = c.attempt(req); c.err != nil {
		return nil, c.err
	}
	return &http.Response{StatusCode: http.StatusOK, Body: http.NoBody}, nil
}

func (c *call) attempt(req *http.Request) (err error) {
	ctx := req.Context()
	var bearer string
	// The token comes first: callers that queued for it after the limiter would leave in a burst.
	if !c.anonymous {
		if bearer, err = c.client.tokens.token(ctx, c.client.requestToken); err != nil {
			return err
		}
	}
	queuedAt := time.Now()
	if limiter := c.client.limiter; limiter != nil {
		if err := limiter.Wait(ctx); err != nil {
			return fmt.Errorf("%w: %w", errWaiting, err)
		}
	}
	c.sentAt = time.Now()
	defer func() { c.report(ctx, queuedAt, err) }()
	var failure *Error
	if c.header, failure = c.client.transport.send(req, bearer, c.admit, c.decode); failure == nil {
		return nil
	}
	if ctx.Err() == nil {
		c.planRetry(req, bearer, failure)
	}
	return failure
}

func (c *call) report(ctx context.Context, queuedAt time.Time, err error) {
	if err != nil && errors.Is(ctx.Err(), context.Canceled) {
		err = context.Canceled // no fault of Databricks'
	}
	if c.client.observe != nil {
		c.client.observe(Attempt{Waited: c.sentAt.Sub(queuedAt), Took: time.Since(c.sentAt), Err: err})
	}
}

func (c *call) planRetry(req *http.Request, bearer string, failure *Error) {
	switch {
	case req.URL.Path == routeQueryHistory.path && !failure.is(CauseCredential):
		// Timings can wait for the next sync, and are not worth slowing the connection for.
	case failure.is(CauseUnavailable, CauseUnreachable):
		c.faults++
		c.retry, c.wait = c.faults < maxFaults && !failure.permanent, c.backoff(c.faults)
	case failure.is(CauseThrottled) && !strings.HasPrefix(req.URL.Path, scimPrefix):
		// SCIM has a low limit of its own, and names can wait: it neither slows the connection nor is retried.
		c.throttles++
		if limiter := c.client.limiter; limiter != nil {
			limiter.Throttled(req.Context(), c.sentAt, failure.retryAfter)
		} else {
			c.wait = max(failure.retryAfter, c.backoff(c.throttles))
		}
		c.retry = c.throttles < maxThrottles && c.wait <= maxOwnWait
	case failure.is(CauseCredential) && !c.anonymous && !c.renewed:
		c.renewed = true
		c.retry = c.client.tokens.discard(bearer)
	}
	if deadline, ok := req.Context().Deadline(); ok && time.Until(deadline) < c.wait {
		c.retry = false // the cause tells more than "deadline exceeded" would
	}
}

// backoff is jittered by a quarter each way, so that callers that failed together do not return together.
func (c *call) backoff(failures int) time.Duration {
	wait := c.client.transport.retryWait << min(failures-1, maxDoublings)
	return wait - wait/4 + rand.N(wait/2+1)
}
