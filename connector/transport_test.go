package connector

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"
)

func TestAllowListRefusesBeforeSending(t *testing.T) {
	w := serve(t, ok(`{}`))
	const message = "/api/2.0/genie/spaces/s/conversations/c/messages/m"
	for _, r := range []route{
		{"POST", routeSpaces.path}, {"DELETE", "/api/2.0/genie/spaces/s"}, {"GET", routeToken.path},
		{"POST", message + "/attachments/a/execute-query"}, {"GET", message + "/attachments/a/execute-query"},
		{"GET", "/api/2.0/secrets/get"}, {"GET", "/api/2.0/genie/spaces/"}, {"GET", "/api/2.0/genie/spaces/%2e%2e"},
	} {
		_, failure := w.transport.send(must(http.NewRequestWithContext(t.Context(), r.method, w.server.URL+r.path, nil))(t), "", nil, nil)
		wantCause(t, failure, CauseNotAllowed)
	}
	for _, id := range []string{"", ".", "..", "../x", "a/execute-query", `a\b`, "a%2Fb", "..;", "a\nb"} {
		wantCause(t, errOf(w.Space(t.Context(), id)), CauseNotAllowed)
		wantCause(t, errOf(w.Result(t.Context(), "s", "c", "m", id, roomy)), CauseNotAllowed)
	}
	equal(t, w.requests.Load(), 0)
}

func TestOddIDStaysInItsSegment(t *testing.T) {
	w := serve(t, routes{"/api/2.0/genie/spaces/a*?b#c d/conversations/é/messages": ok(`{}`)}.serve)
	must(w.Messages(t.Context(), "a*?b#c d", "é"))(t)
}

func TestManualListsTheAllowList(t *testing.T) {
	var want, got []string
	for _, r := range allowList {
		want = append(want, r.method+" "+r.path)
	}
	for line := range strings.Lines(string(must(os.ReadFile("../docs/service-principal.md"))(t))) {
		if strings.HasPrefix(line, "| `GET ") || strings.HasPrefix(line, "| `POST ") {
			got = append(got, strings.Split(line, "`")[1])
		}
	}
	equal(t, got, want)
}

func TestRedirectIsNotFollowed(t *testing.T) {
	other := serve(t, ok(`{}`))
	_, err := serve(t, reply(307, "", "Location", other.server.URL+"/login.html?error=private-link-validation-error")).Spaces(t.Context())
	mentions(t, err, "Private Link")
	equal(t, other.requests.Load(), 0)
}

func TestGETIsPlainOnTheWire(t *testing.T) {
	w := serve(t, func(w http.ResponseWriter, r *http.Request) {
		equal(t, r.Header, http.Header{
			"Accept": {"application/json"}, "Accept-Encoding": {"gzip"}, "User-Agent": {"genietrail"}, "Authorization": {"Bearer " + testToken},
		})
		equal(t, r.TransferEncoding, nil)
		equal(t, r.URL.RawQuery, "include_all=true&page_size=100&page_token=a%2Bb%3D")
		ok(`{}`)(w, r)
	})
	must(w.Conversations(t.Context(), "s", "a+b="))(t)
}

func TestRefusalsAreTypedByCauseAndQuoteNothing(t *testing.T) {
	for _, tc := range []struct {
		status int
		body   string
		want   Cause
	}{
		{401, `{"error_code":401,"message":"Credential was not sent SECRET"}`, CauseCredential},
		{403, `{"error_code":"PERMISSION_DENIED","message":"Token is expired SECRET"}`, CauseCredential},
		{403, `<html><title>Error 403 Invalid access token.</title>SECRET</html>`, CauseCredential},
		{403, `{"message":"Provided token does not have required scopes: genie"}`, CauseScope},
		{403, `{"error_code":"PERMISSION_DENIED","message":"You need \"Can View\" permission on SECRET"}`, CauseForbidden},
		{403, `<html><pre>SECRET</pre></html>`, CauseForbidden},
		{403, `<html>Blocked by the proxy</html>`, CauseNotWorkspace},
		{404, `<html>nginx</html>`, CauseNotWorkspace},
		{404, `{"error":"SECRET has been trashed"}`, CauseNotFound},
		{404, `{"error":{"type":"FEATURE_DISABLED","message":"SECRET"}}`, CauseFeatureDisabled},
		{400, `BAD_REQUEST: SECRET is not a valid query attachment`, CauseRejected},
		{400, `{"message":"Timed out after 20s"}`, CauseUnavailable},
		{400, `{"error_code":"REQUEST_LIMIT_EXCEEDED"}`, CauseThrottled},
		{502, `<html>SECRET</html>`, CauseUnavailable},
	} {
		_, err := serve(t, reply(tc.status, tc.body)).Result(t.Context(), "s", "c", "m", "a", roomy)
		wantCause(t, err, tc.want)
		mentions(t, err, "HTTP "+strconv.Itoa(tc.status))
		equal(t, strings.Contains(fmt.Sprintf("%v %#v", err, err), "SECRET"), false)
	}
}

func TestPassingFaultsAreRetriedBeneathTheLimiter(t *testing.T) {
	for name, fault := range map[string]http.HandlerFunc{
		"500": reply(500, ``), "dropped": drop, "empty": ok(``), "cut-off JSON": ok(`{"spaces":[{"space_id":"ghost"},{"a":tr`),
		"short body": reply(200, `{}`, "Content-Length", "100"), "short 403": reply(403, `{"message":"Inv`, "Content-Length", "100"),
	} {
		t.Run(name, func(t *testing.T) {
			limiter, good := &recordingLimiter{}, ok(`{"spaces":[{"space_id":"s"}]}`)
			w := serve(t, inTurn(good, fault, fault, good, fault))
			for range 2 { // the first leaves a connection for the fault to meet
				equal(t, must(w.WithLimiter(limiter).Spaces(t.Context()))(t), []Space{{ID: "s"}})
			}
			wantCause(t, errOf(w.WithLimiter(limiter).Spaces(t.Context())), CauseUnavailable)
			equal(t, w.requests.Load(), 4+maxFaults)
			equal(t, limiter.waits.Load(), w.requests.Load())
		})
	}
}

func TestStallsTimeOutAndAreRetried(t *testing.T) {
	midBody := func(w http.ResponseWriter, r *http.Request) {
		ok(`{"spaces":`)(w, r)
		w.(http.Flusher).Flush()
		stall(w, r)
	}
	w := serveWith(t, inTurn(stall, midBody, ok(`{}`)), Config{Credential: Credential{Token: testToken}}, Options{Timeout: 200 * time.Millisecond})
	must(w.Spaces(t.Context()))(t)
}

func TestThrottlingGoesToTheLimiter(t *testing.T) {
	limiter := &recordingLimiter{}
	w := serve(t, inTurn(
		reply(429, ``, "Retry-After", "600"),
		reply(429, ``, "Date", "Mon, 02 Jan 2006 15:04:05 GMT", "Retry-After", "Mon, 02 Jan 2006 15:04:35 GMT"),
		reply(500, `{"error_code":"REQUEST_LIMIT_EXCEEDED"}`),
		reply(429, ``, "Retry-After", "-5"),
		reply(429, ``, "Retry-After", "99999999999999999999"),
		ok(`{}`)))
	must(w.WithLimiter(limiter).Spaces(t.Context()))(t)
	equal(t, limiter.throttles, []time.Duration{10 * time.Minute, 30 * time.Second, 0, 0, time.Hour})
	equal(t, limiter.waits.Load(), 6)
}

func TestThrottlingEnds(t *testing.T) {
	limiter := &recordingLimiter{}
	wantCause(t, errOf(serve(t, reply(429, ``)).WithLimiter(limiter).Spaces(t.Context())), CauseThrottled)
	equal(t, len(limiter.throttles), maxThrottles)

	w := serve(t, reply(429, ``, "Retry-After", "600"))
	wantCause(t, errOf(w.Spaces(t.Context())), CauseThrottled)
	equal(t, w.requests.Load(), 1)
}

func TestLimiterErrorEndsTheCall(t *testing.T) {
	stop, w := errors.New("database down"), serve(t, ok(`{}`))
	limiter := &recordingLimiter{wait: func(context.Context) error { return stop }}
	_, err := w.WithLimiter(limiter).Spaces(t.Context())
	equal(t, errors.Is(err, stop), true)
	equal(t, CauseOf(err), "")
	equal(t, []int64{limiter.waits.Load(), w.requests.Load()}, []int64{1, 0})
}

func TestCancellationIsNotAFault(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	_, err := serve(t, func(w http.ResponseWriter, r *http.Request) { cancel(); stall(w, r) }).Spaces(ctx)
	equal(t, errors.Is(err, context.Canceled), true)
	equal(t, CauseOf(err), "")
}

func TestUnreachableHostsAreNamed(t *testing.T) {
	untrusted := httptest.NewUnstartedServer(ok(`{}`))
	untrusted.Config.ErrorLog = log.New(io.Discard, "", 0)
	untrusted.StartTLS()
	defer untrusted.Close()
	plain := serve(t, ok(`{}`))
	for host, words := range map[string]string{untrusted.URL: "certificate", strings.TrimPrefix(plain.server.URL, "http://"): "HTTPS; write the host as " + plain.server.URL} {
		_, err := must(New(Config{Host: host, Credential: Credential{Token: testToken}}, Options{}))(t).Check(t.Context())
		wantCause(t, err, CauseUnreachable)
		mentions(t, err, words)
	}
	plain.transport.pool.DialContext = func(context.Context, string, string) (net.Conn, error) {
		return nil, &net.DNSError{IsNotFound: true}
	}
	mentions(t, errOf(plain.Check(t.Context())), "does not resolve")
}

func TestConnectionsOutliveABurstAndAFailure(t *testing.T) {
	const callers = 64
	var peers sync.Map
	var arrived sync.WaitGroup
	w := serve(t, func(w http.ResponseWriter, r *http.Request) {
		peers.Store(r.RemoteAddr, true)
		arrived.Done()
		arrived.Wait()
		reply(404, `{}`)(w, r)
	})
	for range 2 {
		arrived.Add(callers)
		together(callers, func() { wantCause(t, errOf(w.Space(t.Context(), "s")), CauseNotFound) })
	}
	connections := 0
	for range peers.Range {
		connections++
	}
	equal(t, connections, callers)
}

func TestRepliesAreReadUpToTheLimit(t *testing.T) {
	padding := strings.Repeat(" ", maxReplyBytes)
	const object = `{"space_id":"s"}`
	for size, want := range map[int]Cause{32 << 10: "", 32<<10 + 1: "", 1<<20 + 1: "", maxReplyBytes: "", maxReplyBytes + 1: CauseTooLarge} {
		for _, header := range [][]string{nil, {"Content-Length", strconv.Itoa(size)}} {
			w := serve(t, func(w http.ResponseWriter, r *http.Request) {
				reply(200, object[:5], header...)(w, r)
				_, _ = io.WriteString(w, object[5:])
				_, _ = io.WriteString(w, padding[:size-len(object)])
			})
			wantCause(t, errOf(w.Space(t.Context(), "s")), want)
			for _, class := range w.transport.bodies {
				equal(t, len(class.slots), 0)
			}
		}
	}
}

func TestConcurrentLargeRepliesDoNotMix(t *testing.T) {
	w := serve(t, func(w http.ResponseWriter, r *http.Request) {
		id := r.URL.Path[len(r.URL.Path)-1:]
		ok(`{"space_id":"s","title":"`+strings.Repeat(id, int(id[0]-'a')*100_000)+`"}`)(w, r)
	})
	ids := make(chan rune, 16)
	for id := 'a'; id < 'a'+16; id++ {
		ids <- id
	}
	together(16, func() {
		id := <-ids
		space, err := w.Space(t.Context(), string(id))
		wantCause(t, err, "")
		equal(t, space.Title == strings.Repeat(string(id), int(id-'a')*100_000), true)
	})
}
