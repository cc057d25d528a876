package fakeworkspace

import (
	"maps"
	"net/http"
	"slices"
	"sync"
	"time"
)

// Requests is the record of what clients have asked. Refused and failed requests count too.
type Requests struct {
	Total      int
	ByEndpoint map[Endpoint]int
	Statements map[string]int // by the table that they read
	Throttled  int            // answered 429, by the rate limit or as a random fault
	Faults     map[Fault]int  // those 429s included
	Arrivals   []time.Time    // by the wall clock, in order; kept only under Options.RecordArrivals
	// Violations are the requests outside the read-only set, as "METHOD path" or "STATEMENT text". No reset clears them.
	Violations []string
}

type recorder struct {
	keepArrivals bool

	mu       sync.Mutex
	requests Requests
}

// Requests returns a copy of the record.
func (w *Workspace) Requests() Requests {
	w.record.mu.Lock()
	defer w.record.mu.Unlock()
	r := w.record.requests
	return Requests{
		Total: r.Total, ByEndpoint: maps.Clone(r.ByEndpoint), Throttled: r.Faults[FaultThrottle],
		Statements: maps.Clone(r.Statements), Faults: maps.Clone(r.Faults), Arrivals: slices.Clone(r.Arrivals), Violations: slices.Clone(r.Violations),
	}
}

// ResetRequests starts the counts and arrival times afresh.
func (w *Workspace) ResetRequests() {
	w.record.mu.Lock()
	defer w.record.mu.Unlock()
	w.record.requests = Requests{
		ByEndpoint: map[Endpoint]int{}, Statements: map[string]int{}, Faults: map[Fault]int{}, Violations: w.record.requests.Violations,
	}
}

func (rec *recorder) arrive(endpoint Endpoint, r *http.Request) {
	rec.mu.Lock()
	defer rec.mu.Unlock()
	rec.requests.Total++
	rec.requests.ByEndpoint[endpoint]++
	if rec.keepArrivals {
		rec.requests.Arrivals = append(rec.requests.Arrivals, time.Now())
	}
	if endpoint == Other {
		rec.requests.Violations = append(rec.requests.Violations, r.Method+" "+r.URL.Path)
	}
}

func (rec *recorder) violate(what string) {
	rec.mu.Lock()
	defer rec.mu.Unlock()
	rec.requests.Violations = append(rec.requests.Violations, what)
}

func (rec *recorder) statement(table string) {
	rec.mu.Lock()
	defer rec.mu.Unlock()
	rec.requests.Statements[table]++
}

func (rec *recorder) fault(fault Fault) {
	rec.mu.Lock()
	defer rec.mu.Unlock()
	rec.requests.Faults[fault]++
}
