package metrics

import (
	"context"
	"errors"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"go.uber.org/zap"

	"github.com/genietrail/genietrail/internal/metrics/internal/db"
	"github.com/genietrail/genietrail/internal/postgres"
	"github.com/genietrail/genietrail/internal/trace"
	"github.com/genietrail/genietrail/inventory"
)

// totalsTimeout, with the two seconds for readiness, stays within Prometheus' usual ten for a scrape.
const totalsTimeout = 5 * time.Second

// totals reads the gauges from the database at each scrape, so every replica reports the same.
type totals struct {
	Config
	ready, read *prometheus.Desc
	gauges      []gauge
}

type gauge struct {
	name   string // as the query has it
	desc   *prometheus.Desc
	values []string // of its one label
}

func newGauge(name, help, label string, values ...string) gauge {
	return gauge{name, prometheus.NewDesc(prefix+name, help+" The same on every replica.", []string{label}, nil), values}
}

func newTotals(cfg Config) *totals {
	return &totals{
		Config: cfg,
		ready:  prometheus.NewDesc(prefix+"ready", "Whether this replica can work with its database, as /readyz says.", nil, nil),
		read:   prometheus.NewDesc(prefix+"totals_read", "Whether this scrape holds the gauges that come from the database.", nil, nil),
		gauges: []gauge{
			newGauge("spaces", "Spaces in each coverage state.", "state", cfg.SpaceStates...),
			newGauge("connections", "Connected workspaces, by how Databricks last answered.", "status",
				string(inventory.StatusOK), string(inventory.StatusAuthenticationError), string(inventory.StatusError)),
			newGauge("trace_tables", "Trace tables that are on, by how their last read went.", "status", "ok", "error"),
			newGauge("destinations", "Destinations of exports.", "status", "ok", "failing", "paused"),
			newGauge("turns", "Stored turns.", "source",
				string(trace.GenieSpace), string(trace.GenieOne), string(trace.GenieCode), string(trace.Gateway)),
			newGauge("sync_age_seconds", "The longest that a readable space or a trace table has gone without a sync.", "origin", "spaces", "trace_tables"),
			newGauge("completeness_lag_seconds", "How far in the past the oldest complete_as_of lies.", "origin", "spaces", "trace_tables"),
			newGauge("backlog", "Work that waits or is under way.", "queue", "runs", "conversations", "checks", "judgements", "exports", "alert_deliveries"),
		},
	}
}

func (t *totals) Describe(to chan<- *prometheus.Desc) {
	to <- t.ready
	to <- t.read
	for _, g := range t.gauges {
		to <- g.desc
	}
}

// Collect leaves out the gauges that it cannot read. A zero or an old value would pass for the truth.
func (t *totals) Collect(to chan<- prometheus.Metric) {
	ctx := context.Background() // a collector is given none
	err := postgres.Ready(ctx, t.Pool)
	to <- succeeded(t.ready, err)
	if !errors.Is(err, postgres.ErrUnreachable) {
		if err = t.collectGauges(ctx, to); err != nil {
			t.Log.Warn("could not read the totals for /metrics", zap.Error(err))
		}
	}
	to <- succeeded(t.read, err)
}

func (t *totals) collectGauges(ctx context.Context, to chan<- prometheus.Metric) error {
	ctx, cancel := context.WithTimeout(ctx, totalsTimeout)
	defer cancel()
	rows, err := db.New(t.Pool).Totals(ctx, t.Now())
	if err != nil {
		return err
	}
	found := map[[2]string]float64{}
	for _, row := range rows {
		found[[2]string{row.Gauge, row.Label}] = row.Value
	}
	for _, g := range t.gauges {
		for _, value := range g.values {
			to <- prometheus.MustNewConstMetric(g.desc, prometheus.GaugeValue, found[[2]string{g.name, value}], value)
		}
	}
	return nil
}

func succeeded(desc *prometheus.Desc, err error) prometheus.Metric {
	if err != nil {
		return prometheus.MustNewConstMetric(desc, prometheus.GaugeValue, 0)
	}
	return prometheus.MustNewConstMetric(desc, prometheus.GaugeValue, 1)
}
