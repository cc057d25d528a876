package app

import (
	"context"
	"net/http"

	"github.com/genietrail/genietrail/coverage"
	"github.com/genietrail/genietrail/internal/metrics"
	"github.com/genietrail/genietrail/internal/postgres"
)

func (a *App) newMetrics(version string) *metrics.Metrics {
	cfg := metrics.Config{Pool: a.pool, Now: a.Now, Log: a.log, Version: version}
	for _, state := range coverage.States() {
		cfg.SpaceStates = append(cfg.SpaceStates, string(state))
	}
	return metrics.New(cfg)
}

// Ready says why this replica cannot work with its database, in words that anyone may read. Since anyone may ask,
// those who ask at once share one query.
func (a *App) Ready(ctx context.Context) error {
	_, err, _ := a.probes.Do("", func() (any, error) { return nil, postgres.Ready(context.WithoutCancel(ctx), a.pool) })
	return err
}

// Metrics returns what serves a scrape, to the metrics token or an admin's.
func (a *App) Metrics(ctx context.Context, token string) (http.Handler, error) {
	if err := a.access.AdmitScraper(ctx, token); err != nil {
		return nil, err
	}
	return a.metrics, nil
}
