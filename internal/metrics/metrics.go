// Package metrics tells Prometheus what this process has done, and what the database that all replicas share holds.
// Every label's values come from a list in the code, never from data.
package metrics

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"
	"go.uber.org/zap"

	"github.com/genietrail/genietrail/connector"
	"github.com/genietrail/genietrail/internal/jobs"
)

const (
	prefix = "genietrail_"

	outcomeOK        = "ok"
	outcomeCancelled = "cancelled"
)

// Config is what Metrics works with.
type Config struct {
	Pool        *pgxpool.Pool
	Now         func() time.Time
	Log         *zap.Logger
	Version     string
	SpaceStates []string
}

// Metrics counts what one process does, and serves that with the shared totals.
type Metrics struct {
	http.Handler

	requests, turns, runs *prometheus.CounterVec
	duration              prometheus.Histogram
	waited, choreFailures prometheus.Counter
}

// New returns Metrics with a registry of their own.
func New(cfg Config) *Metrics {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}), newTotals(cfg))
	add := promauto.With(registry)
	counter := func(name, help string) prometheus.CounterOpts {
		return prometheus.CounterOpts{Name: prefix + name, Help: help}
	}
	add.NewGauge(prometheus.GaugeOpts{
		Name: prefix + "build_info", Help: "Always 1, with this replica's release.", ConstLabels: prometheus.Labels{"version": cfg.Version},
	}).Set(1)
	m := &Metrics{
		Handler:  promhttp.HandlerFor(registry, promhttp.HandlerOpts{}),
		requests: add.NewCounterVec(counter("databricks_requests_total", "Requests to Databricks, retries included."), []string{"outcome"}),
		duration: add.NewHistogram(prometheus.HistogramOpts{
			Name: prefix + "databricks_request_duration_seconds", Help: "From sending a request to Databricks until its reply was read.",
			Buckets: []float64{.05, .1, .25, .5, 1, 2.5, 5, 15, 60},
		}),
		waited:        add.NewCounter(counter("databricks_wait_seconds_total", "Time that requests spent waiting for the ceiling, or for the pause after a 429.")),
		turns:         add.NewCounterVec(counter("turn_writes_total", "Turns that runs have stored."), []string{"change"}),
		runs:          add.NewCounterVec(counter("runs_total", "Runs that have ended."), []string{"kind", "state"}),
		choreFailures: add.NewCounter(counter("background_failures_total", "Failed rounds of the work between runs, such as schedules, checks and alerts.")),
	}
	// A series that first appears at 1 would hide that event from rate and increase.
	for _, cause := range append(connector.Causes(), outcomeOK, outcomeCancelled) {
		m.requests.WithLabelValues(string(cause))
	}
	m.Stored(0, 0)
	return m
}

// Attempted counts a request to Databricks.
func (m *Metrics) Attempted(a connector.Attempt) {
	outcome := cmp.Or(string(connector.CauseOf(a.Err)), outcomeOK)
	if errors.Is(a.Err, context.Canceled) {
		outcome = outcomeCancelled
	}
	m.requests.WithLabelValues(outcome).Inc()
	m.duration.Observe(a.Took.Seconds())
	m.waited.Add(a.Waited.Seconds())
}

// Handles starts the counts of a kind of run at zero.
func (m *Metrics) Handles(kind jobs.Kind) {
	for _, state := range []jobs.State{jobs.Succeeded, jobs.Failed, jobs.Cancelled} {
		m.runs.WithLabelValues(string(kind), string(state))
	}
}

// Stored counts the turns that a step of a run has committed.
func (m *Metrics) Stored(imported, updated int64) {
	m.turns.WithLabelValues("imported").Add(float64(imported))
	m.turns.WithLabelValues("updated").Add(float64(updated))
}

// Ended counts a run that has ended.
func (m *Metrics) Ended(run jobs.Run) {
	m.runs.WithLabelValues(string(run.Kind), string(run.State)).Inc()
}

// ChoreFailed counts a failed round of background work.
func (m *Metrics) ChoreFailed() { m.choreFailures.Inc() }
