package fakeworkspace

import (
	"cmp"
	"context"
	"math"
	"math/rand/v2"
	"net/http"
	"strconv"
	"sync"
	"time"

	"golang.org/x/time/rate"
)

// Faults make the workspace slow, throttled or unreliable. They follow the wall clock. The zero value has none.
type Faults struct {
	Latency time.Duration // before every reply

	RateLimit  float64       // requests a second beyond which the workspace answers 429
	Burst      int           // default: one second's worth
	RetryAfter time.Duration // sent with each 429, rounded up to seconds; zero sends no header

	Rate  float64 // the share of requests that fail, from 0 to 1
	Kinds []Fault // how they fail; empty means every kind
	Seed  uint64
	Stall time.Duration // how long FaultStall holds a client that does not give up; default 2 minutes
}

// Fault is a way for a request to fail.
type Fault string

// The kinds of fault.
const (
	FaultThrottle      Fault = "throttle"       // 429
	FaultServerError   Fault = "server-error"   // 500, 502, 503 or 504, each with another form of body
	FaultDrop          Fault = "drop"           // the connection closes with no reply
	FaultStall         Fault = "stall"          // silence, and then a drop
	FaultCutJSON       Fault = "cut-json"       // the first half of the body, in a well-formed HTTP reply
	FaultLoginRedirect Fault = "login-redirect" // 302 to /login.html
	FaultLoginPage     Fault = "login-page"     // 200 with HTML
	FaultExpiredToken  Fault = "expired-token"  // 403 Invalid access token; an OAuth token stays expired
)

// SetFaults replaces the faults, and starts their random sequence and the rate limit afresh.
func (w *Workspace) SetFaults(faults Faults) {
	if len(faults.Kinds) == 0 {
		faults.Kinds = []Fault{
			FaultThrottle, FaultServerError, FaultDrop, FaultStall,
			FaultCutJSON, FaultLoginRedirect, FaultLoginPage, FaultExpiredToken,
		}
	}
	f := &w.faults
	f.mu.Lock()
	defer f.mu.Unlock()
	f.faults, f.random, f.limiter = faults, newRandom(faults.Seed), nil
	if faults.RateLimit > 0 {
		f.limiter = rate.NewLimiter(rate.Limit(faults.RateLimit), cmp.Or(faults.Burst, int(math.Ceil(faults.RateLimit))))
	}
}

// Intercept shows every request to the hook, once recorded and before anything else happens to it. A hook that has
// replied returns true. It may block, change the workspace and run concurrently with itself. Nil removes it.
func (w *Workspace) Intercept(hook func(http.ResponseWriter, *http.Request) (handled bool)) {
	w.faults.mu.Lock()
	defer w.faults.mu.Unlock()
	w.faults.intercept = hook
}

type faultSource struct {
	mu        sync.Mutex
	faults    Faults
	random    *rand.Rand
	limiter   *rate.Limiter
	intercept func(http.ResponseWriter, *http.Request) bool
}

// plan is what will happen to one request.
type plan struct {
	intercept  func(http.ResponseWriter, *http.Request) bool
	latency    time.Duration
	retryAfter time.Duration
	stall      time.Duration
	fault      Fault
	variant    int
}

func (f *faultSource) plan() plan {
	f.mu.Lock()
	defer f.mu.Unlock()
	p := plan{
		intercept: f.intercept, latency: f.faults.Latency,
		retryAfter: f.faults.RetryAfter, stall: cmp.Or(f.faults.Stall, 2*time.Minute),
	}
	switch {
	case f.limiter != nil && !f.limiter.Allow():
		p.fault = FaultThrottle
	case f.random.Float64() < f.faults.Rate:
		p.fault, p.variant = pick(f.random, f.faults.Kinds), f.random.Int()
	}
	return p
}

func (w *Workspace) misbehave(out http.ResponseWriter, r *http.Request, rt route, p plan) {
	switch p.fault {
	case FaultThrottle:
		if p.retryAfter > 0 {
			out.Header().Set("Retry-After", strconv.Itoa(int(math.Ceil(p.retryAfter.Seconds()))))
		}
		refuse(http.StatusTooManyRequests, "REQUEST_LIMIT_EXCEEDED", "Too many requests. Please try again later.").send(out)
	case FaultServerError:
		sendServerError(out, p.variant)
	case FaultStall:
		wait(r.Context(), p.stall)
		panic(http.ErrAbortHandler)
	case FaultDrop:
		panic(http.ErrAbortHandler)
	case FaultCutJSON:
		answer := w.answer(r, rt)
		body := answer.encode()
		send(out, answer.status, "application/json", body[:len(body)/2])
	case FaultLoginRedirect:
		http.Redirect(out, r, "/login.html?error=private-link-validation-error", http.StatusFound)
	case FaultLoginPage:
		send(out, http.StatusOK, "text/html; charset=utf-8",
			[]byte("<!doctype html><html><head><title>Databricks - Sign In</title></head><body></body></html>"))
	case FaultExpiredToken:
		w.auth.change(func() { delete(w.auth.expiries, bearerToken(r)) })
		invalidToken().send(out)
	}
}

func sendServerError(out http.ResponseWriter, variant int) {
	switch variant % 4 {
	case 0:
		refuse(http.StatusInternalServerError, "INTERNAL_ERROR", "An internal error occurred.").send(out)
	case 1:
		send(out, http.StatusBadGateway, "text/html", []byte("<html><body><pre>Bad Gateway</pre></body></html>"))
	case 2:
		send(out, http.StatusServiceUnavailable, "text/plain", []byte("TEMPORARILY_UNAVAILABLE: Try again later."))
	default:
		out.WriteHeader(http.StatusGatewayTimeout)
	}
}

func wait(ctx context.Context, d time.Duration) {
	if d <= 0 {
		return
	}
	select {
	case <-ctx.Done():
	case <-time.After(d):
	}
}
