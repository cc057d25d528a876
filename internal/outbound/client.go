package outbound

import (
	"bytes"
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"maps"
	"net"
	"net/http"
	"net/netip"
	"strconv"
	"syscall"
	"time"
)

// Options are a Client's limits.
type Options struct {
	Timeout  time.Duration // for a whole exchange; 10 s if zero
	MaxReply int           // the bytes of a reply that are read; 64 KiB if zero
}

// Client sends requests. It follows no redirect, and checks each address after DNS, just before it connects.
// It honours HTTPS_PROXY and NO_PROXY; the proxy then resolves names, and decides where they may lead.
type Client struct {
	Options
	transports map[string]*http.Transport // by scheme
}

// NewClient returns a Client, which is safe for concurrent use.
func NewClient(options Options) *Client { return newClient(options, checkAddress) }

func newClient(options Options, check func(ip netip.Addr, encrypted bool) error) *Client {
	transport := func(encrypted bool) *http.Transport {
		dialer := net.Dialer{Control: func(_, address string, _ syscall.RawConn) error {
			resolved, err := netip.ParseAddrPort(address)
			if err != nil {
				return err
			}
			return check(resolved.Addr(), encrypted)
		}}
		return &http.Transport{
			Proxy: http.ProxyFromEnvironment, DialContext: dialer.DialContext, ForceAttemptHTTP2: true,
			TLSHandshakeTimeout: 10 * time.Second, IdleConnTimeout: 90 * time.Second,
			MaxIdleConnsPerHost: 16, MaxResponseHeaderBytes: 64 << 10,
		}
	}
	return &Client{
		Options:    Options{Timeout: cmp.Or(options.Timeout, 10*time.Second), MaxReply: cmp.Or(options.MaxReply, 64<<10)},
		transports: map[string]*http.Transport{"http": transport(false), "https": transport(true)},
	}
}

// Close ends the idle connections.
func (c *Client) Close() {
	for _, t := range c.transports {
		t.CloseIdleConnections()
	}
}

// Request is what to send.
type Request struct {
	Method string // POST if empty
	URL    URL
	Header http.Header
	Body   []byte
}

// Reply is what came back, whatever its status.
type Reply struct {
	Status int
	Header http.Header
	Body   []byte // the receiver's words: they may echo the URL or what was sent
}

// Do sends a request once. An error means that no whole reply came; its text is fit to show and to log.
func (c *Client) Do(ctx context.Context, r Request) (Reply, error) {
	ctx, cancel := context.WithTimeout(ctx, c.Timeout)
	defer cancel()
	req, err := http.NewRequestWithContext(ctx, cmp.Or(r.Method, http.MethodPost), r.URL.Reveal(), bytes.NewReader(r.Body))
	transport := c.transports[r.URL.u.Scheme]
	if err != nil || transport == nil {
		return Reply{}, errSyntax
	}
	req.Header.Set("User-Agent", "genietrail")
	maps.Copy(req.Header, r.Header)
	resp, err := transport.RoundTrip(req)
	if err != nil {
		return Reply{}, c.explain(r.URL, err)
	}
	defer resp.Body.Close()
	body, err := io.ReadAll(io.LimitReader(resp.Body, int64(c.MaxReply)))
	if err != nil {
		return Reply{}, c.explain(r.URL, err)
	}
	return Reply{Status: resp.StatusCode, Header: resp.Header, Body: body}, nil
}

// failure words its cause anew, because net/http quotes a malformed reply, and that may be an echo of the request.
type failure struct {
	text  string
	cause error
}

func (f failure) Error() string { return f.text }
func (f failure) Unwrap() error { return f.cause }

func (c *Client) explain(u URL, err error) error {
	why := "the exchange broke off, or was not HTTP"
	if refused, ok := errors.AsType[refusal](err); ok {
		why = string(refused)
	} else if errors.Is(err, context.Canceled) {
		why = "the request was cancelled"
	} else if errors.Is(err, context.DeadlineExceeded) {
		why = fmt.Sprintf("no reply within %v", c.Timeout)
	} else if _, ok := errors.AsType[*net.DNSError](err); ok {
		why = "the name does not resolve"
	} else if certificate, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		why = "its certificate is not trusted: " + certificate.Err.Error()
	} else if _, ok := errors.AsType[tls.RecordHeaderError](err); ok {
		why = "it does not speak TLS"
	} else if errno, ok := errors.AsType[syscall.Errno](err); ok {
		why = errno.Error()
	}
	return failure{fmt.Sprintf("could not reach %s: %s", u.Origin(), why), err}
}

// Err is nil for a 2xx status. Otherwise it names the status, and nothing of the body.
func (r Reply) Err() error {
	switch r.Status / 100 {
	case 2:
		return nil
	case 3:
		return fmt.Errorf("the receiver answered %d, a redirect, and redirects are not followed: give the final address", r.Status)
	}
	return fmt.Errorf("the receiver answered %d %s", r.Status, cmp.Or(http.StatusText(r.Status), "(an unknown status)"))
}

// Rejects reports whether the receiver finds fault with what was sent, rather than failing or refusing the sender.
func (r Reply) Rejects() bool {
	return r.Status == http.StatusBadRequest || r.Status == http.StatusRequestEntityTooLarge || r.Status == http.StatusUnprocessableEntity
}

// RetryAfter is the wait that the reply asks for, up to an hour; zero if it asks for none.
func (r Reply) RetryAfter(now time.Time) time.Duration {
	value := r.Header.Get("Retry-After")
	var wait time.Duration
	if seconds, err := strconv.ParseUint(value, 10, 32); err == nil {
		wait = time.Duration(seconds) * time.Second
	} else if at, err := http.ParseTime(value); err == nil {
		wait = at.Sub(now)
	}
	return min(max(wait, 0), time.Hour)
}
