package main

import (
	"context"
	"errors"
	"strings"

	"github.com/genietrail/genietrail/coverage"
	httpapi "github.com/genietrail/genietrail/internal/api"
	"github.com/genietrail/genietrail/internal/app"
	"github.com/genietrail/genietrail/internal/jobs"
	"github.com/genietrail/genietrail/internal/parse"
)

type syncCommand struct {
	Spaces []string `arg:"" optional:"" name:"space" sep:"none" help:"A title, id, URL or glob; or one connection's name. Default: every connection."`
	Full   *bool    `negatable:"" help:"Read every conversation, not only those that are due. The default for a space, but not for a connection."`
	connectionFlag
	starter
}

func (syncCommand) Help() string {
	return `Syncs even while syncing is paused.

Examples:

  genietrail sync
  genietrail sync prod --full
  genietrail sync 'Supply Chain' 'finance-*'`
}

func (c syncCommand) Run(ctx context.Context) error {
	api, err := c.dial()
	if err != nil {
		return err
	}
	e, err := loadEstate(ctx, api, c.Connection)
	if err != nil {
		return err
	}
	options := httpapi.SyncOptions{Full: c.Full}
	syncAll := func(connections []app.Connection) error {
		return startEach(ctx, c.starter, api, e, connections, func(conn app.Connection) (jobs.Run, error) { return api.Sync(ctx, conn.ID, options) })
	}
	if len(c.Spaces) == 0 {
		return syncAll(e.connections)
	}
	spaces, err := e.registered(c.Spaces)
	if errors.Is(err, errUnknown) && len(c.Spaces) == 1 && c.Connection == "" && parse.SpaceID(c.Spaces[0]) == strings.TrimSpace(c.Spaces[0]) {
		if named, err := findConnections(ctx, api, c.Spaces[0]); err == nil {
			return syncAll(named)
		}
	}
	if err != nil {
		return err
	}
	return startEach(ctx, c.starter, api, e, spaces, func(s coverage.Space) (jobs.Run, error) { return api.SyncSpace(ctx, s.Space, options) })
}

// registered chooses spaces to read.
func (e estate) registered(typed []string) ([]coverage.Space, error) {
	spaces, err := e.choose(typed, func(s coverage.Space) bool { return s.Registered() && s.Readable() })
	if err == nil && len(spaces) == 0 {
		err = errors.New("none of the spaces that match is registered and readable: genietrail coverage says what to do")
	}
	return spaces, err
}
