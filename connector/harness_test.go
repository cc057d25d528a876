package connector

import (
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
)

const testToken = "dapi-test-token"

var roomy = ResultLimit{Rows: 100, Bytes: 1 << 20}

// workspace is a server that counts its requests, with a client for it.
type workspace struct {
	*Client
	server   *httptest.Server
	requests atomic.Int64
}

func serve(t testing.TB, handler http.HandlerFunc) *workspace {
	t.Helper()
	return serveWith(t, handler, Config{Credential: Credential{Token: testToken}}, Options{})
}

// serveWith appends cfg.Host to the server's URL.
func serveWith(t testing.TB, handler http.HandlerFunc, cfg Config, opts Options) *workspace {
	t.Helper()
	w := &workspace{}
	w.server = httptest.NewServer(http.HandlerFunc(func(rw http.ResponseWriter, r *http.Request) {
		w.requests.Add(1)
		handler(rw, r)
	}))
	t.Cleanup(w.server.Close)
	cfg.Host, opts.RetryWait = w.server.URL+cfg.Host, time.Microsecond
	w.Client = must(New(cfg, opts))(t)
	t.Cleanup(w.Close)
	return w
}

func must[T any](value T, err error) func(testing.TB) T {
	return func(t testing.TB) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

func reply(status int, body string, header ...string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		for i := 0; i < len(header); i += 2 {
			w.Header().Set(header[i], header[i+1])
		}
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	}
}

func ok(body string) http.HandlerFunc { return reply(http.StatusOK, body) }

func drop(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }

func stall(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }

// inTurn answers with each handler once, and with the last from then on.
func inTurn(handlers ...http.HandlerFunc) http.HandlerFunc {
	var served atomic.Int64
	return func(w http.ResponseWriter, r *http.Request) {
		handlers[min(int(served.Add(1)), len(handlers))-1](w, r)
	}
}

type routes map[string]http.HandlerFunc

func (m routes) serve(w http.ResponseWriter, r *http.Request) {
	if handler := m[r.URL.Path]; handler != nil {
		handler(w, r)
		return
	}
	http.NotFound(w, r)
}

// pages answers by the value of a query parameter.
func pages(parameter string, bodies map[string]string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) { ok(bodies[r.URL.Query().Get(parameter)])(w, r) }
}

type recordingLimiter struct {
	wait  func(context.Context) error
	waits atomic.Int64

	mu        sync.Mutex
	throttles []time.Duration
}

func (l *recordingLimiter) Wait(ctx context.Context) error {
	l.waits.Add(1)
	if l.wait != nil {
		return l.wait(ctx)
	}
	return nil
}

func (l *recordingLimiter) Throttled(_ context.Context, _ time.Time, retryAfter time.Duration) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.throttles = append(l.throttles, retryAfter)
}

func equal[T any](t testing.TB, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got)\n%s", diff)
	}
}

func wantCause(t testing.TB, err error, want Cause) {
	t.Helper()
	if got := CauseOf(err); got != want || want == "" && err != nil {
		t.Errorf("cause %q, want %q: %v", got, want, err)
	}
}

func errOf[T any](_ T, err error) error { return err }

func millis(ms int64) time.Time { return time.UnixMilli(ms).UTC() }

func together(n int, work func()) {
	var group sync.WaitGroup
	for range n {
		group.Go(work)
	}
	group.Wait()
}
