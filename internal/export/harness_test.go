package export_test

import (
	"bytes"
	"compress/gzip"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/ptrace"

	"github.com/genietrail/genietrail/internal/apptest"
	"github.com/genietrail/genietrail/internal/export"
	fake "github.com/genietrail/genietrail/internal/fakeworkspace"
	"github.com/genietrail/genietrail/internal/page"
	"github.com/genietrail/genietrail/internal/postgres/pgtest"
	"github.com/genietrail/genietrail/inventory"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

const (
	settle = 20 * time.Minute
	apiKey = "sk-s3cret-of-the-receiver"
)

// scene is a service with two registered spaces, which syncs only when told to.
type scene struct {
	*apptest.Env
	ferries, payroll *fake.Space
}

func newScene(t *testing.T) *scene {
	t.Parallel()
	s := &scene{Env: apptest.New(t)}
	s.ferries = s.Workspace.AddSpace(fake.SpaceSpec{Title: "Ferries", CreatedAt: s.Clock.Ago(1000 * time.Hour)})
	s.payroll = s.Workspace.AddSpace(fake.SpaceSpec{Title: "Payroll", CreatedAt: s.Clock.Ago(1000 * time.Hour)})
	s.Connect(inventory.Input{SyncPaused: new(true), ScanPaused: new(true)})
	return s
}

// ask starts a conversation in the first space for each question, syncs, and returns the first turn.
func (s *scene) ask(questions ...string) *fake.Turn {
	var turns []*fake.Turn
	for _, question := range questions {
		turns = append(turns, s.ferries.StartChat(s.Clock.Ago(time.Minute)).Ask(fake.Answered(question, "The answer to "+question)))
	}
	s.syncAll()
	return turns[0]
}

func (s *scene) syncAll() {
	s.Clock.Advance(time.Second)
	s.Await(s.App.Sync(s.Ctx, s.Admin, s.ConnectionID, "", true))
}

// endpoint is a destination with the server behind it, which keeps every body that it is sent.
type endpoint struct {
	s  *scene
	id string

	mu      sync.Mutex
	bodies  [][]byte
	headers []http.Header
	// trouble may answer a request in the receiver's place.
	trouble func(w http.ResponseWriter, body []byte) (answered bool)
}

func (s *scene) open(in export.Input, path string, take func(http.ResponseWriter, *http.Request, []byte)) *endpoint {
	e := &endpoint{s: s}
	in.URL = s.Serve(e.handler(take)) + path
	if in.Headers == nil {
		in.Headers = map[string]string{"authorization": "Bearer " + apiKey}
	}
	d, err := s.App.CreateDestination(s.Ctx, s.Admin, in)
	s.Must(err)
	e.id = d.ID
	return e
}

func (e *endpoint) handler(take func(http.ResponseWriter, *http.Request, []byte)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		if r.Header.Get("Content-Encoding") == "gzip" {
			unzipped, _ := gzip.NewReader(bytes.NewReader(body))
			body, _ = io.ReadAll(unzipped)
		}
		e.mu.Lock()
		defer e.mu.Unlock()
		e.bodies, e.headers = append(e.bodies, body), append(e.headers, r.Header)
		if e.trouble == nil || !e.trouble(w, body) {
			take(w, r, body)
		}
	}
}

func (e *endpoint) misbehave(trouble func(http.ResponseWriter, []byte) bool) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.trouble = trouble
}

// refuse answers with a status every request that holds the text.
func (e *endpoint) refuse(status int, text string) {
	e.misbehave(func(w http.ResponseWriter, body []byte) bool {
		refused := bytes.Contains(body, []byte(text))
		if refused {
			http.Error(w, "not with the key "+apiKey, status)
		}
		return refused
	})
}

func (e *endpoint) requests() int {
	e.mu.Lock()
	defer e.mu.Unlock()
	return len(e.bodies)
}

func (e *endpoint) everything() string {
	e.mu.Lock()
	defer e.mu.Unlock()
	return string(bytes.Join(e.bodies, nil))
}

func (e *endpoint) state() export.Destination {
	d, err := e.s.App.Destination(e.s.Ctx, e.s.Admin, e.id)
	e.s.Must(err)
	return d
}

func (e *endpoint) counts(backlog, rejected, sent int64) {
	e.s.T.Helper()
	d := e.state()
	equal(e.s.T, "backlog, rejected and sent", []int64{d.Backlog, d.Rejected, d.Sent}, []int64{backlog, rejected, sent})
}

func (e *endpoint) rejected() []export.Rejected {
	list, err := e.s.App.RejectedTraces(e.s.Ctx, e.s.Admin, e.id, page.Request{})
	e.s.Must(err)
	return list.Items
}

func (e *endpoint) change(in export.Input) {
	_, err := e.s.App.UpdateDestination(e.s.Ctx, e.s.Admin, e.id, in)
	e.s.Must(err)
	e.s.Settle()
}

func (e *endpoint) replay(from string, again bool) {
	e.s.Await(e.s.App.Replay(e.s.Ctx, e.s.Admin, e.id, from, "", again))
}

// collector reads OTLP with the OpenTelemetry Collector's own decoder.
type collector struct {
	*endpoint
	spans []ptrace.Span
	heard int
}

func (s *scene) otlp(in export.Input) *collector {
	c := &collector{}
	in.Kind = "otlp"
	c.endpoint = s.open(in, "/v1/traces", c.take)
	return c
}

func (c *collector) take(_ http.ResponseWriter, r *http.Request, body []byte) {
	traces, err := new(ptrace.ProtoUnmarshaler).UnmarshalTraces(body)
	if err != nil || r.URL.Path != "/v1/traces" || r.Header.Get("Content-Type") != "application/x-protobuf" {
		c.s.T.Errorf("a request to %s is not OTLP: %v", r.URL.Path, err)
		return
	}
	for _, resource := range traces.ResourceSpans().All() {
		for _, scope := range resource.ScopeSpans().All() {
			for _, span := range scope.Spans().All() {
				c.spans = append(c.spans, span)
			}
		}
	}
}

// hears checks the questions of the traces that were taken since the last call, and returns their spans.
func (c *collector) hears(want ...string) []ptrace.Span {
	c.s.T.Helper()
	c.mu.Lock()
	defer c.mu.Unlock()
	fresh := c.spans[c.heard:]
	c.heard = len(c.spans)
	var got []string
	for _, span := range fresh {
		if span.ParentSpanID().IsEmpty() {
			got = append(got, text(span.Attributes(), "input.value"))
		}
	}
	if diff := cmp.Diff(slices.Sorted(slices.Values(want)), slices.Sorted(slices.Values(got))); diff != "" {
		c.s.T.Fatalf("the traces that arrived (-want +got):\n%s", diff)
	}
	return fresh
}

func text(attributes pcommon.Map, name string) string {
	if value, set := attributes.Get(name); set {
		return value.AsString()
	}
	return ""
}

func equal[T any](t testing.TB, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func holds(t testing.TB, what, whole string, want bool, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if strings.Contains(whole, part) != want {
			t.Errorf("whether %s holds %q: got %v, in %.300q", what, part, !want, whole)
		}
	}
}
