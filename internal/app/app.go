// Package app holds the use cases: who may do what, and the transactions that span packages. The API and the console
// call nothing else.
package app

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"go.uber.org/zap"
	"golang.org/x/sync/singleflight"

	"github.com/genietrail/genietrail/connector"
	"github.com/genietrail/genietrail/coverage"
	"github.com/genietrail/genietrail/internal/access"
	"github.com/genietrail/genietrail/internal/alert"
	"github.com/genietrail/genietrail/internal/check"
	"github.com/genietrail/genietrail/internal/export"
	"github.com/genietrail/genietrail/internal/insight"
	"github.com/genietrail/genietrail/internal/jobs"
	"github.com/genietrail/genietrail/internal/metrics"
	"github.com/genietrail/genietrail/internal/postgres"
	"github.com/genietrail/genietrail/internal/privacy"
	"github.com/genietrail/genietrail/internal/secret"
	"github.com/genietrail/genietrail/internal/trace"
	"github.com/genietrail/genietrail/inventory"
	"github.com/genietrail/genietrail/sync"
	"github.com/genietrail/genietrail/sync/table"
)

// Config is what an App works with.
type Config struct {
	Pool       *pgxpool.Pool // on a migrated database
	Now        func() time.Time
	Log        *zap.Logger
	Key        secret.Key
	KeyChange  KeyChange
	AdminToken string
	PublicURL  string // where people reach the console, for the links in alerts
	Connector  connector.Options
	// Getenv gives the variables that can fill in a destination. Without it there are none.
	Getenv  func(string) string
	Gateway *postgres.Gateway // of the private database; nil for another

	Version      string
	MetricsToken string // opens /metrics alone; may be empty
}

// App is the service without its interfaces.
type App struct {
	pool  *pgxpool.Pool
	clock func() time.Time
	log   *zap.Logger

	gateway *postgres.Gateway
	metrics *metrics.Metrics
	probes  singleflight.Group

	key        secret.Key
	keyOutcome KeyOutcome

	access    *access.Service
	runs      *jobs.Runner
	inventory *inventory.Service
	traces    *trace.Store
	insights  *insight.Service
	checks    *check.Service
	sync      *sync.Service
	exports   *export.Service
	tables    *table.Service
	coverage  *coverage.Service
	alerts    *alert.Service
	privacy   *privacy.Service
}

// New wires the packages together. It returns secret.ErrOtherKey if the key is not this database's, and may not become so.
func New(ctx context.Context, cfg Config) (*App, error) {
	a := &App{pool: cfg.Pool, clock: cfg.Now, log: cfg.Log, gateway: cfg.Gateway, key: cfg.Key}
	a.metrics = a.newMetrics(cfg.Version)
	cfg.Connector.Observe = a.metrics.Attempted
	var err error
	if a.runs, err = jobs.New(a.pool, a.Now, a.log); err != nil {
		return nil, err
	}
	a.runs.ReportTo(a.metrics)
	a.access = access.New(a.pool, a.Now, cfg.AdminToken, cfg.MetricsToken)
	a.traces = trace.NewStore(a.pool, a.Now)
	a.insights = insight.New(a.pool, a.Now, a.traces)
	a.checks = check.New(check.Config{Pool: a.pool, Now: a.Now, Key: cfg.Key, Traces: a.traces})
	a.coverage = coverage.New(a.pool, a.Now)
	a.alerts = alert.New(alert.Config{
		Pool: a.pool, Now: a.Now, Log: a.log, Key: cfg.Key, PublicURL: cfg.PublicURL, Conditions: []alert.Condition{a.stalledDestinations()},
	})
	a.inventory = inventory.New(inventory.Config{
		Pool: a.pool, Now: a.Now, Log: a.log, Key: cfg.Key, Runs: a.runs, Connector: cfg.Connector, Events: events{a},
	})
	a.sync = sync.New(sync.Config{
		Pool: a.pool, Now: a.Now, Runs: a.runs, Inventory: a.inventory, Traces: a.traces, Progressed: events{a}.Changed,
	})
	a.tables = table.New(table.Config{
		Pool: a.pool, Now: a.Now, Runs: a.runs, Inventory: a.inventory, Traces: a.traces, Changed: events{a}.Changed, Hint: a.sync.Hint,
	})
	a.wireExports(cfg)
	a.wirePrivacy()

	a.runs.Handle(table.Sync, jobs.Worker{Step: a.inventory.Worker(a.tables.Step)})
	a.runs.Handle(table.Backfill, jobs.Worker{Step: a.inventory.Worker(a.tables.Step), Background: true})
	a.runs.Handle(inventory.Scan, jobs.Worker{Step: a.inventory.Worker(a.inventory.ScanStep)})
	a.runs.Handle(sync.Sync, jobs.Worker{Step: a.inventory.Worker(a.sync.Step)})
	a.runs.Handle(sync.CatchUp, jobs.Worker{Step: a.inventory.Worker(a.sync.Step), Background: true})
	a.runs.Handle(sync.Backfill, jobs.Worker{Step: a.inventory.Worker(a.sync.Step), Background: true})
	a.runs.Handle(check.History, jobs.Worker{Step: a.checks.HistoryStep, Background: true})
	return a, a.adoptKey(ctx, cfg.KeyChange)
}

// Now is the one clock: in UTC, and as precise as PostgreSQL, so that a time reads back as it was written.
func (a *App) Now() time.Time { return a.clock().UTC().Truncate(time.Microsecond) }

// change runs an admin's action in one transaction with its entry in the audit log. The action may fill in the deed.
func (a *App) change(ctx context.Context, caller access.Caller, deed access.Deed, action func(pgx.Tx, *access.Deed) error) error {
	if err := caller.RequireAdmin(); err != nil {
		return err
	}
	return pgx.BeginFunc(ctx, a.pool, func(tx pgx.Tx) error {
		if err := a.holdKey(ctx, tx); err != nil {
			return err
		}
		if err := action(tx, &deed); err != nil {
			return err
		}
		return a.access.Audit(ctx, tx, caller, deed)
	})
}

// scope is what a caller may read.
func scope(caller access.Caller) trace.Scope {
	return trace.Scope{Admin: caller.IsAdmin(), ProjectIDs: caller.ProjectIDs}
}
