package app

import (
	"context"
	"errors"
	"time"

	"github.com/genietrail/genietrail/internal/postgres"
	"github.com/genietrail/genietrail/internal/secret"
)

// Watch returns an error when another process has made this one unfit to go on. With a replaced key it can open no secret.
// Under a newer schema it would store and delete traces without the rules and tables that it does not know. It waits out a
// database that is down, and one with an older schema, which may be in the middle of a restore.
func (a *App) Watch(ctx context.Context) error {
	for {
		if errors.Is(a.key.Check(ctx, a.pool), secret.ErrOtherKey) {
			return errors.New(keyReplaced)
		}
		if err := postgres.Ready(ctx, a.pool); errors.Is(err, postgres.ErrNewerSchema) {
			return err
		}
		select {
		case <-time.After(time.Second):
		case <-ctx.Done():
			return nil
		}
	}
}
