package app

import (
	"context"
	"errors"
	"fmt"

	"github.com/jackc/pgx/v5"
	"go.uber.org/zap"

	"github.com/genietrail/genietrail/connector"
	"github.com/genietrail/genietrail/internal/access"
	"github.com/genietrail/genietrail/inventory"
)

var errDisconnected = errors.New("a person disconnected this workspace")

// ConnectAtStart connects the workspace that the service was started with, or refreshes its credential. The settings
// apply only to a new connection, so that a restart never undoes an admin's changes.
//
// A failure stops the start only while there is no connection at all: a service that has other work must come up even
// when Databricks is down.
func (a *App) ConnectAtStart(ctx context.Context, cfg connector.Config, settings inventory.Input) error {
	existing, err := a.inventory.Connections(ctx)
	if err != nil {
		return err
	}
	for _, conn := range existing {
		if a.inventory.Uses(conn, cfg) {
			a.logKeptSettings(present(conn), settings)
			return nil
		}
	}
	switch err := a.connectOrRefresh(ctx, cfg, settings); {
	case errors.Is(err, errDisconnected):
		a.log.Warn("not connecting the workspace from the environment, because a person disconnected it: connect it again in the console or through the API")
	case err != nil && len(existing) > 0:
		a.log.Error("could not connect the workspace from the environment; the stored connections carry on", zap.Error(err))
	case err != nil:
		return fmt.Errorf("connect the workspace: %w", err)
	}
	return nil
}

func (a *App) connectOrRefresh(ctx context.Context, cfg connector.Config, in inventory.Input) error {
	in.Host, in.WorkspaceID = &cfg.Host, &cfg.WorkspaceID
	if c := cfg.Credential; c.Token != "" {
		in.Token = &c.Token
	} else {
		in.ClientID, in.ClientSecret = &c.ClientID, &c.ClientSecret
	}
	verified, err := a.inventory.VerifyNew(ctx, in)
	if err != nil {
		// Whoever disconnects a workspace is likely to revoke its credential too.
		if disconnected, _ := a.inventory.Disconnected(ctx, cfg.Host); disconnected {
			return errDisconnected
		}
		return err
	}
	conn, err := a.saveConnection(ctx, access.Operator(), "connection.start", in, func(tx pgx.Tx) (inventory.Connection, error) {
		switch workspace, err := inventory.FindWorkspace(ctx, tx, verified.WorkspaceID()); {
		case err != nil:
			return inventory.Connection{}, err
		case workspace.ConnectionID != "":
			return a.inventory.Update(ctx, tx, workspace.ConnectionID, verified.OnlyAccess())
		case workspace.Known:
			return inventory.Connection{}, errDisconnected
		}
		return a.inventory.Connect(ctx, tx, verified)
	})
	if err == nil {
		a.logKeptSettings(conn, in)
	}
	return err
}

func (a *App) logKeptSettings(conn Connection, asked inventory.Input) {
	a.log.Info("the workspace is connected", zap.String("host", conn.Host), zap.String("connection", conn.ID), zap.String("policy", string(conn.Policy)))
	if asked.Policy != nil && *asked.Policy != string(conn.Policy) || asked.IgnoreRules != nil && *asked.IgnoreRules != conn.IgnoreRules {
		a.log.Warn("--policy and --ignore-rules apply only when a workspace is first connected: change them in the console, or with PATCH /api/v1/connections/" + conn.ID)
	}
}
