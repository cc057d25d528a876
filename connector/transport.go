package connector

import (
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"strings"
	"sync/atomic"
	"time"
)

const (
	maxCallers     = 256
	connectTimeout = 8 * time.Second
	idleTimeout    = 30 * time.Second
	maxHeaderBytes = 256 << 10
)

var errTimedOut = errors.New("the attempt timed out")

// transport makes single attempts at one host. It never follows a redirect.
type transport struct {
	host               Host
	timeout, retryWait time.Duration
	pool               *http.Transport
	bodies             *bodyReader
}

func newTransport(host Host, timeout, retryWait time.Duration) *transport {
	// HTTP/2 would buffer megabytes for each reply that waits its turn to be read. HTTP/1 leaves them with the sender.
	var protocols http.Protocols
	protocols.SetHTTP1(true)
	return &transport{host: host, timeout: timeout, retryWait: retryWait, bodies: newBodyReader(), pool: &http.Transport{
		Proxy:                  http.ProxyFromEnvironment,
		DialContext:            (&net.Dialer{Timeout: connectTimeout}).DialContext,
		TLSHandshakeTimeout:    connectTimeout,
		Protocols:              &protocols,
		MaxIdleConnsPerHost:    maxCallers,
		IdleConnTimeout:        idleTimeout,
		MaxResponseHeaderBytes: maxHeaderBytes,
	}}
}

func (t *transport) permit(req *http.Request) *Error {
	if !t.isOwn(req.URL) {
		return &Error{Cause: CauseNotAllowed, detail: "it is for another host than the workspace"}
	}
	if !allowed(req.Method, req.URL.EscapedPath()) {
		return &Error{Cause: CauseNotAllowed}
	}
	return nil
}

func (t *transport) isOwn(u *url.URL) bool {
	if u.User == nil && u.Scheme+"://"+u.Host == t.host.Origin {
		return true
	}
	origin, err := originOf(u)
	return err == nil && origin == t.host.Origin
}

// decoder takes the body of a successful reply, which is valid only until it returns.
type decoder func(body []byte) *Error

// send makes one attempt. It returns the reply's header, if there was a reply, also with an error.
func (t *transport) send(req *http.Request, bearer string, admit admitter, decode decoder) (http.Header, *Error) {
	if refused := t.permit(req); refused != nil {
		return nil, refused
	}
	ctx, cancel := context.WithCancelCause(req.Context())
	defer cancel(nil)
	timer := time.AfterFunc(t.timeout, func() { cancel(errTimedOut) })
	defer timer.Stop()

	var connected atomic.Bool
	ctx = httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{GotConn: func(httptrace.GotConnInfo) { connected.Store(true) }})
	outgoing := t.outgoing(ctx, req, bearer)
	resp, err := t.pool.RoundTrip(outgoing)
	switch {
	case err != nil && !connected.Load():
		return nil, unreachable(err, outgoing.URL)
	case err != nil:
		return nil, interrupted(ctx)
	}
	defer func() { _ = resp.Body.Close() }()

	if resp.StatusCode >= http.StatusMultipleChoices {
		body, err := io.ReadAll(io.LimitReader(resp.Body, maxErrorBytes))
		failure := refusal(resp.StatusCode, resp.Header, body)
		if err != nil && !failure.is(CauseThrottled) {
			failure = interrupted(ctx) // half of a 403 may lack the words that tell its cause
		}
		return resp.Header, failure
	}
	body, release, err := t.bodies.read(ctx, resp, admit, func() (resume func()) {
		timer.Stop()
		return func() { timer.Reset(t.timeout) }
	})
	defer release()
	switch {
	case errors.Is(err, errTooLarge):
		return resp.Header, &Error{Cause: CauseTooLarge, detail: err.Error()}
	case err != nil:
		return resp.Header, interrupted(ctx)
	}
	return resp.Header, decode(body)
}

func (t *transport) outgoing(ctx context.Context, req *http.Request, bearer string) *http.Request {
	req = req.Clone(ctx)
	req.Header.Set("Accept", "application/json")
	req.Header.Set("User-Agent", "genietrail")
	if bearer != "" {
		req.Header.Set("Authorization", "Bearer "+bearer)
	}
	if t.host.WorkspaceID != "" {
		req.Header.Set("X-Databricks-Workspace-Id", t.host.WorkspaceID)
		req.Header.Set("X-Databricks-Org-Id", t.host.WorkspaceID)
	}
	if req.Body == nil {
		// net/http repeats a GET by itself when a reused connection drops, behind the limiter's back, unless the
		// request has a body that it cannot rewind. This one adds nothing on the wire.
		req.Body, req.TransferEncoding = io.NopCloser(strings.NewReader("")), []string{"identity"}
	}
	return req
}

func interrupted(attempt context.Context) *Error {
	if errors.Is(context.Cause(attempt), errTimedOut) {
		return &Error{Cause: CauseUnavailable, detail: "the request timed out", timedOut: true}
	}
	return &Error{Cause: CauseUnavailable, detail: "the connection dropped"}
}
