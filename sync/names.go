package sync

import (
	"context"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/genietrail/genietrail/connector"
	"github.com/genietrail/genietrail/inventory"
)

const (
	nameLookUps      = 16
	refusedNameRetry = 24 * time.Hour
)

// lookUpNames asks for the names of new askers. Names are a nicety: a failure only leaves the rest for the next sync.
func (p *pass) lookUpNames(ctx context.Context) error {
	ids, err := p.Traces.Unnamed(ctx, p.conn.WorkspaceID)
	if err != nil {
		return err
	}
	var failed atomic.Bool
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(min(nameLookUps, p.conn.Concurrency()))
	for _, id := range ids {
		group.Go(func() error {
			if failed.Load() {
				return nil
			}
			name, err := p.client.UserName(ctx, id)
			wait := refusedNameRetry
			if err != nil && !inventory.Refused(err) && connector.CauseOf(err) != connector.CauseScope {
				failed.Store(true)
				wait = 0
			}
			return p.Traces.SetName(ctx, p.conn.WorkspaceID, id, name, wait)
		})
	}
	return group.Wait()
}
