package app

import (
	"context"

	"github.com/jackc/pgx/v5"

	"github.com/genietrail/genietrail/internal/access"
	"github.com/genietrail/genietrail/internal/doctor"
	"github.com/genietrail/genietrail/internal/jobs"
	"github.com/genietrail/genietrail/internal/pace"
)

// Examine tests a connection's workspace against our assumptions, under its ceiling and within its registered spaces.
func (a *App) Examine(ctx context.Context, caller access.Caller, connectionID string) (doctor.Report, error) {
	if err := caller.RequireAdmin(); err != nil {
		return doctor.Report{}, err
	}
	conn, spaces, err := a.connectionFor(ctx, caller, connectionID)
	if err != nil {
		return doctor.Report{}, err
	}
	deed := access.Deed{Action: "connection.examine", Target: conn.ID}
	if err := a.change(ctx, caller, deed, func(pgx.Tx, *access.Deed) error { return nil }); err != nil {
		return doctor.Report{}, err
	}
	client, err := a.inventory.Client(conn, &jobs.Step{}, pace.Sync) // the requests belong to no run
	if err != nil {
		return doctor.Report{}, err
	}
	registered := map[string]bool{}
	for _, space := range spaces {
		registered[space.ID] = space.Registered()
	}
	return doctor.Examine(ctx, client, doctor.Options{
		Now: a.Now(), MayRead: func(spaceID string) bool { return registered[spaceID] }, NoResults: conn.ResultRows == 0,
	})
}
