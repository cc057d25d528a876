package app

import (
	"context"

	"github.com/jackc/pgx/v5"

	"github.com/genietrail/genietrail/internal/check"
	"github.com/genietrail/genietrail/internal/privacy"
	"github.com/genietrail/genietrail/inventory"
)

// events is what must follow, on a higher floor, from a change on a lower one.
type events struct{ *App }

func (e events) ProjectCreated(ctx context.Context, tx pgx.Tx, projectID, templateID string) error {
	if err := check.StartProject(ctx, tx, projectID, templateID); err != nil {
		return err
	}
	if err := privacy.StartProject(ctx, tx, projectID); err != nil {
		return err
	}
	return e.alerts.CopyRules(ctx, tx, projectID, templateID)
}

func (e events) Registered(ctx context.Context, tx pgx.Tx, conn inventory.Connection, spaces []inventory.Space) error {
	return e.sync.Begin(ctx, tx, conn, spaces)
}

func (e events) Changed(ctx context.Context, tx pgx.Tx, connectionID string) error {
	return e.coverage.Refresh(ctx, tx, connectionID)
}
