package main

import (
	"context"

	"github.com/genietrail/genietrail/coverage"
	"github.com/genietrail/genietrail/internal/app"
	"github.com/genietrail/genietrail/internal/jobs"
)

type scanCommand struct {
	connectionArg
	starter
}

func (scanCommand) Help() string {
	return `Scans every connection unless one is named, even while scanning is paused.

Examples:

  genietrail scan
  genietrail scan prod --json`
}

func (c scanCommand) Run(ctx context.Context) error {
	api, err := c.dial()
	if err != nil {
		return err
	}
	before, err := loadEstate(ctx, api, c.typed())
	if err != nil {
		return err
	}
	err = startEach(ctx, c.starter, api, before, before.connections, func(conn app.Connection) (jobs.Run, error) { return api.Scan(ctx, conn.ID) })
	if err != nil || c.JSON || c.NoWait {
		return err
	}
	after, err := loadEstate(ctx, api, c.typed())
	if err != nil {
		return err
	}
	return c.show(nil, func(s screen) { s.scanned(before, after) })
}

// scanned prints the spaces that have come, gone or changed their coverage.
func (s screen) scanned(before, after estate) {
	states := map[[2]string]coverage.State{}
	for _, space := range before.spaces {
		states[keyOf(space)] = space.Coverage.State
	}
	changed := keep(after.spaces, func(space coverage.Space) bool { return states[keyOf(space)] != space.Coverage.State })
	s.say(normal, "%s listed, %s new or changed.", count(len(after.spaces), "space"), number(len(changed)))
	if len(changed) > 0 {
		s.blank()
		s.spaces(after, changed)
	}
}
