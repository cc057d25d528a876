package inventory

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/genietrail/genietrail/internal/problem"
	"github.com/genietrail/genietrail/inventory/internal/db"
	"github.com/genietrail/genietrail/policy"
)

// Space is a Genie space that a scan has found.
type Space struct {
	Key          int64               `json:"-"`
	ID           string              `json:"space_id"`
	ConnectionID string              `json:"connection_id"`
	WorkspaceID  string              `json:"workspace_id"`
	Title        string              `json:"title"`
	Description  string              `json:"description"`
	WarehouseID  string              `json:"warehouse_id"`
	CanManage    *bool               `json:"can_manage" doc:"Whether the identity may read everyone's conversations; null until known"`
	Visible      bool                `json:"visible"`
	Registration policy.Registration `json:"registration" enum:"registered,awaiting_approval,discovered,opted_out,ignored"`
	MatchingRule string              `json:"matching_rule" doc:"The ignore rule that matches the space, if one does"`
	RegisteredAt *time.Time          `json:"registered_at"`
	ProjectID    *string             `json:"project_id"`
	PipelineID   *string             `json:"pipeline_id"`

	optedOut bool
}

// Registered reports whether the space is managed.
func (s Space) Registered() bool { return s.Registration == policy.Registered }

// Readable reports whether, as far as we know, Databricks lets us read everyone's conversations in the space.
func (s Space) Readable() bool { return s.Visible && (s.CanManage == nil || *s.CanManage) }

// Name is the space's title, or its id if it has none.
func (s Space) Name() string { return cmp.Or(s.Title, s.ID) }

// SpacesIn returns a connection's spaces, by title, as a transaction or the pool sees them.
func SpacesIn(ctx context.Context, conn db.DBTX, connectionID string) ([]Space, error) {
	return spaces(ctx, conn, connectionID, "")
}

// SpaceIn returns one space.
func SpaceIn(ctx context.Context, conn db.DBTX, connectionID, spaceID string) (Space, error) {
	found, err := spaces(ctx, conn, connectionID, spaceID)
	if err != nil {
		return Space{}, err
	}
	if spaceID == "" || len(found) == 0 {
		return Space{}, problem.NotFound("space", spaceID)
	}
	return found[0], nil
}

func spaces(ctx context.Context, conn db.DBTX, connectionID, spaceID string) ([]Space, error) {
	rows, err := db.New(conn).ListSpaces(ctx, connectionID, spaceID)
	if err != nil {
		return nil, fmt.Errorf("read spaces: %w", err)
	}
	found := make([]Space, len(rows))
	for i, row := range rows {
		found[i] = Space{
			Key: row.Key, ID: row.SpaceID, ConnectionID: connectionID, WorkspaceID: row.WorkspaceID,
			Title: row.Title, Description: row.Description, WarehouseID: row.WarehouseID,
			CanManage: row.CanManage, Visible: row.Visible, Registration: policy.Registration(row.Registration),
			MatchingRule: row.MatchingRule, RegisteredAt: row.RegisteredAt, ProjectID: row.ProjectID, PipelineID: row.PipelineID,
			optedOut: row.OptedOut,
		}
	}
	return found, nil
}

// RecordCanManage stores what a request has shown of the identity's rights in some spaces.
func RecordCanManage(ctx context.Context, tx pgx.Tx, connectionID string, spaceIDs []string, canManage bool) error {
	if err := db.New(tx).SetCanManage(ctx, canManage, connectionID, spaceIDs); err != nil {
		return fmt.Errorf("store the identity's rights: %w", err)
	}
	return nil
}
