package main

import (
	"context"
	"sync"
	"time"

	"github.com/genietrail/genietrail/coverage"
	httpapi "github.com/genietrail/genietrail/internal/api"
	"github.com/genietrail/genietrail/internal/jobs"
)

type backfillCommand struct {
	Spaces []string `arg:"" name:"space" sep:"none" help:"A title, id, URL or glob."`
	From   string   `placeholder:"TIME" help:"A time, a date, or a duration such as 90d for that long ago. Default: all history."`
	To     string   `placeholder:"TIME" help:"A date includes that day. Default: now."`
	connectionFlag
	starter
}

func (backfillCommand) Help() string {
	return `A backfill runs behind the syncs, survives a restart and is safe to repeat. Databricks keeps rows for a week at most, so older turns come without them.

Examples:

  genietrail backfill 'Supply Chain'
  genietrail backfill '*' --from 90d --no-wait
  genietrail backfill 'finance-*' --from 2026-10-01 --to 2026-12-31`
}

func (c backfillCommand) Run(ctx context.Context) error {
	api, err := c.dial()
	if err != nil {
		return err
	}
	e, err := loadEstate(ctx, api, c.Connection)
	if err != nil {
		return err
	}
	spaces, err := e.registered(c.Spaces)
	if err != nil {
		return err
	}
	var announce sync.Once
	return startEach(ctx, c.starter, api, e, spaces, func(s coverage.Space) (jobs.Run, error) {
		run, err := api.Backfill(ctx, s.Space, httpapi.Window{From: c.From, To: c.To})
		if err == nil {
			announce.Do(func() {
				note("Backfilling from %s to %s.", windowEnd(run.From, "the first turn"), windowEnd(run.To, "now"))
			})
		}
		return run, err
	})
}

func windowEnd(t *time.Time, open string) string {
	if t == nil {
		return open
	}
	return stamp(t) + " UTC"
}
