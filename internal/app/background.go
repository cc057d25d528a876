package app

import (
	"context"
	"errors"
	"net/http"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"
	"go.uber.org/zap"

	"github.com/genietrail/genietrail/internal/jobs"
	"github.com/genietrail/genietrail/internal/page"
	"github.com/genietrail/genietrail/internal/postgres"
	"github.com/genietrail/genietrail/internal/problem"
	"github.com/genietrail/genietrail/inventory"
)

const (
	drainTimeout = 3 * time.Second
	// No transaction of ours waits this long for its process, unless that process is lost.
	abandonedAfter = time.Minute
)

// Packing rests many times as long as it worked. During a first load every week keeps changing, so each round goes
// through all that is stored.
const (
	packing     = "pack turns for insights"
	restPerWork = 30
	longestRest = time.Minute
)

// chore is something that every replica does again and again. It is safe for several to do it at once.
type chore struct {
	name  string
	every time.Duration
	do    func(context.Context) error
}

func (c chore) rest(worked time.Duration) time.Duration {
	if c.name != packing {
		return c.every
	}
	return min(max(c.every, restPerWork*worked), longestRest)
}

func (a *App) chores() []chore {
	return append([]chore{
		{"fire schedules", 250 * time.Millisecond, a.fireSchedules},
		{"read trace tables that are due", time.Second, a.readDueTables},
		{"start the deliveries that are due", time.Second, a.exports.QueueDue},
		{"refresh lapsed coverage", time.Second, a.refreshLapsed},
		{"apply the privacy settings", 10 * time.Second, a.privacy.Sweep},
		{"follow up erasures", time.Minute, a.privacy.FollowUp},
		{packing, 5 * time.Second, a.insights.Pack},
		{"finish the built-in checks", time.Second, a.checks.FinishBuiltIns},
		{"run the projects' own checks", time.Second, a.checks.RunExpressions},
		{"ask the judge", time.Second, a.checks.RunJudges},
		{"rescue runs", 2 * time.Second, a.runs.Rescue},
		{"prune old records", time.Hour, a.prune},
	}, a.alertChores()...)
}

// Start starts the job queue, which is the last step that fails without a database. Run must follow.
func (a *App) Start(ctx context.Context) error { return a.runs.Start(ctx) }

// Run does the service's own work until ctx ends, and then drains.
func (a *App) Run(ctx context.Context) {
	defer a.Close()
	var chores sync.WaitGroup
	for _, c := range a.chores() {
		chores.Go(func() { a.repeat(ctx, c) })
	}
	// Apart from the others, because it has no meaning in virtual time.
	chores.Go(func() { a.repeat(ctx, chore{"end abandoned transactions", 10 * time.Second, a.endAbandoned}) })
	<-ctx.Done()
	defer chores.Wait()
	drain, cancel := context.WithTimeout(context.WithoutCancel(ctx), drainTimeout)
	defer cancel()
	if err := a.runs.Stop(drain); err != nil {
		a.log.Warn("could not hand back the runs under way; they resume as after a crash", zap.Error(err))
	}
}

func (a *App) endAbandoned(ctx context.Context) error {
	ended, err := postgres.EndAbandoned(ctx, a.pool, abandonedAfter)
	if ended > 0 {
		a.log.Warn("ended the transactions of a replica that fell silent", zap.Int("transactions", ended))
	}
	return err
}

// Close ends the idle connections to Databricks and to other services.
func (a *App) Close() {
	a.inventory.Close()
	a.checks.Close()
	a.exports.Close()
}

// repeat logs only the first of a series of failures: while the database is down, every round fails.
func (a *App) repeat(ctx context.Context, c chore) {
	for failing := false; ; {
		start := time.Now()
		err := c.do(ctx)
		if err != nil && !failing && ctx.Err() == nil {
			a.log.Error("could not "+c.name+", and will keep trying", zap.Error(err))
		}
		if failing = err != nil; failing {
			a.metrics.ChoreFailed()
		}
		select {
		case <-time.After(c.rest(time.Since(start))):
		case <-ctx.Done():
			return
		}
	}
}

// Settle does, in the calling goroutine, all the work that is due by the App's clock. It stands in for Run where time
// is virtual. A run that asks to wait is left for the next call.
func (a *App) Settle(ctx context.Context) error {
	waiting := map[string]bool{}
	for {
		for _, c := range a.chores() {
			if err := c.do(ctx); err != nil {
				return err
			}
		}
		open, err := a.runs.List(ctx, jobs.Filter{States: []string{string(jobs.Queued), string(jobs.Running)}}, page.Request{Limit: page.MaxLimit})
		if err != nil {
			return err
		}
		idle := true
		for i := len(open.Items) - 1; i >= 0; i-- {
			if id := open.Items[i].ID; !waiting[id] {
				_, wait, err := a.Work(ctx, id)
				if err != nil {
					return err
				}
				waiting[id], idle = wait > 0, false
			}
		}
		if idle {
			return nil
		}
	}
}

// Work does the next step of one run, where time is virtual.
func (a *App) Work(ctx context.Context, runID string) (ended bool, wait time.Duration, err error) {
	return a.runs.Work(ctx, runID)
}

func (a *App) refreshLapsed(ctx context.Context) error {
	return a.forEachConnection(ctx, a.coverage.Stale, func(tx pgx.Tx, id string) error {
		if _, err := inventory.Lock(ctx, tx, id); err != nil {
			return err
		}
		return events{a}.Changed(ctx, tx, id)
	})
}

// forEachConnection gives each connection that find returns a transaction of its own, so that one cannot stop the others.
func (a *App) forEachConnection(ctx context.Context, find func(context.Context) ([]string, error), do func(pgx.Tx, string) error) error {
	ids, failures := find(ctx)
	for _, id := range ids {
		err := pgx.BeginFunc(ctx, a.pool, func(tx pgx.Tx) error { return do(tx, id) })
		if !problem.Is(err, http.StatusNotFound) { // disconnected in the meantime
			failures = errors.Join(failures, err)
		}
	}
	return failures
}
