package fakeworkspace_test

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	fake "github.com/genietrail/genietrail/internal/fakeworkspace"
)

func TestEachFaultSpoilsTheReply(t *testing.T) {
	ws := fake.New(fake.Options{})
	server := httptest.NewServer(ws)
	defer server.Close()
	outcome := func() string {
		request, _ := http.NewRequestWithContext(t.Context(), http.MethodGet, server.URL+spacesPath, nil)
		request.Header.Set("Authorization", "Bearer "+fake.DefaultToken)
		reply, err := server.Client().Transport.RoundTrip(request)
		if err != nil {
			return "no reply"
		}
		defer func() { _ = reply.Body.Close() }()
		if reply.StatusCode >= 500 {
			return "5xx"
		}
		if body, _ := io.ReadAll(reply.Body); !json.Valid(body) {
			return reply.Status[:3] + " broken " + reply.Header.Get("Content-Type")
		}
		return reply.Status[:3]
	}
	for kind, want := range map[fake.Fault]string{
		fake.FaultThrottle: "429", fake.FaultServerError: "5xx", fake.FaultExpiredToken: "403",
		fake.FaultDrop: "no reply", fake.FaultStall: "no reply", fake.FaultCutJSON: "200 broken application/json",
		fake.FaultLoginRedirect: "302 broken text/html; charset=utf-8", fake.FaultLoginPage: "200 broken text/html; charset=utf-8",
	} {
		ws.SetFaults(fake.Faults{Rate: 1, Kinds: []fake.Fault{kind}, Stall: time.Nanosecond})
		if got := outcome(); got != want {
			t.Errorf("%s gave %q, want %q", kind, got, want)
		}
	}
	ws.SetFaults(fake.Faults{})
	if got := outcome(); got != "200" {
		t.Errorf("no fault gave %q", got)
	}
}

func TestRateLimitAndRecord(t *testing.T) {
	f := newFixture(t)
	f.call(http.MethodPost, spacesPath, nil, func(*http.Request) {})
	f.expect("/login.html", 404)
	f.ResetRequests()

	f.SetFaults(fake.Faults{RateLimit: 1e-6, Burst: 1, RetryAfter: 2 * time.Second})
	f.expect(spacesPath, 200)
	if reply := f.get(spacesPath); reply.Code != 429 || reply.Header().Get("Retry-After") != "2" {
		t.Errorf("reply = %d %v, want 429 with Retry-After", reply.Code, reply.Header())
	}
	f.Intercept(func(w http.ResponseWriter, _ *http.Request) bool {
		w.WriteHeader(http.StatusTeapot)
		return true
	})
	f.expect(spacesPath, http.StatusTeapot)

	want := fake.Requests{
		Statements: map[string]int{}, Total: 3, ByEndpoint: map[fake.Endpoint]int{fake.ListSpaces: 3},
		Throttled: 1, Faults: map[fake.Fault]int{fake.FaultThrottle: 1},
		Violations: []string{"POST " + spacesPath, "GET /login.html"},
	}
	if diff := cmp.Diff(want, f.Requests()); diff != "" {
		t.Error(diff)
	}
}
