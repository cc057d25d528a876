package app

import (
	"context"
	"errors"

	"github.com/jackc/pgx/v5"

	"github.com/genietrail/genietrail/internal/access"
	"github.com/genietrail/genietrail/internal/postgres"
)

// RotateSQLLogin makes the read-only login to the SQL views, or gives it a new password and ends its sessions.
func (a *App) RotateSQLLogin(ctx context.Context, caller access.Caller) (login postgres.Login, err error) {
	err = a.change(ctx, caller, access.Deed{Action: "sql_login.rotate"}, func(tx pgx.Tx, deed *access.Deed) (err error) {
		login, err = postgres.RotateLogin(ctx, tx, a.gateway)
		deed.Target = login.User
		return err
	})
	if err != nil {
		return postgres.Login{}, err
	}
	return login, postgres.EndLoginSessions(ctx, a.pool)
}

// RevokeSQLLogin shuts the read-only login out, if there is one.
func (a *App) RevokeSQLLogin(ctx context.Context, caller access.Caller) error {
	err := a.change(ctx, caller, access.Deed{Action: "sql_login.revoke"}, func(tx pgx.Tx, deed *access.Deed) (err error) {
		deed.Target, err = postgres.RevokeLogin(ctx, tx)
		return err
	})
	if err != nil {
		return err
	}
	if a.gateway != nil {
		err = a.gateway.Shut()
	}
	return errors.Join(err, postgres.EndLoginSessions(ctx, a.pool))
}
