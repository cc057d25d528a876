package inventory

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/genietrail/genietrail/connector"
	"github.com/genietrail/genietrail/internal/pace"
	"github.com/genietrail/genietrail/internal/problem"
	"github.com/genietrail/genietrail/inventory/internal/db"
)

// Workspace is what we remember of a workspace that is or was connected.
type Workspace struct {
	Known          bool
	ConnectionID   string // empty when a person has disconnected it
	connectionName string
	ignoreRules    string
}

// FindWorkspace looks a workspace up, and keeps others from connecting it until tx ends.
func FindWorkspace(ctx context.Context, tx pgx.Tx, id string) (Workspace, error) {
	if err := db.New(tx).LockConnection(ctx, "workspace "+id); err != nil {
		return Workspace{}, fmt.Errorf("lock the workspace: %w", err)
	}
	row, err := db.New(tx).FindWorkspace(ctx, id)
	if errors.Is(err, pgx.ErrNoRows) {
		return Workspace{}, nil
	}
	if err != nil {
		return Workspace{}, fmt.Errorf("look up the workspace: %w", err)
	}
	return Workspace{Known: true, ConnectionID: trimmed(row.ConnectionID), connectionName: trimmed(row.Name), ignoreRules: row.IgnoreRules}, nil
}

// Disconnected reports whether a person has disconnected a workspace at this address.
func (s *Service) Disconnected(ctx context.Context, address string) (bool, error) {
	host, err := connector.ParseHost(address)
	if err != nil {
		return false, err
	}
	return db.New(s.Pool).IsDisconnected(ctx, host.Origin)
}

// Connect stores a new connection and queues its first scan. A workspace that was connected before resumes with its
// ignore rules, registrations and progress.
func (s *Service) Connect(ctx context.Context, tx pgx.Tx, v Verified) (Connection, error) {
	workspace, err := FindWorkspace(ctx, tx, v.WorkspaceID())
	if err != nil {
		return Connection{}, err
	}
	if workspace.ConnectionID != "" {
		return Connection{}, problem.Conflict("workspace %s is already connected as %q (%s): change that connection instead",
			v.WorkspaceID(), workspace.connectionName, workspace.ConnectionID)
	}
	conn := Connection{ID: uuid.NewString(), CreatedAt: s.Now()}
	remembered := defaults()
	remembered.IgnoreRules = &workspace.ignoreRules
	if err := conn.apply(remembered); err != nil {
		return Connection{}, err
	}
	return s.store(ctx, tx, Connection{}, conn, v)
}

// Update changes a connection. The change applies at once, to work that is scheduled or under way too.
func (s *Service) Update(ctx context.Context, tx pgx.Tx, id string, v Verified) (Connection, error) {
	conn, err := Lock(ctx, tx, id)
	if err != nil {
		return Connection{}, err
	}
	return s.store(ctx, tx, conn, conn, v)
}

func (s *Service) store(ctx context.Context, tx pgx.Tx, before, conn Connection, v Verified) (Connection, error) {
	if err := conn.apply(v.in); err != nil {
		return Connection{}, err
	}
	if v.access != nil {
		s.setAccess(&conn, v.access)
	}
	if conn.Name == "" {
		_, conn.Name, _ = strings.Cut(conn.Host, "://")
	}
	conn.reschedule(before, s.Now())
	if err := save(ctx, tx, conn); err != nil {
		return Connection{}, err
	}
	if v.access != nil {
		if _, err := s.QueueScan(ctx, tx, conn.ID); err != nil {
			return Connection{}, err
		}
	}
	if err := s.applyPolicy(ctx, tx, conn, nil); err != nil {
		return Connection{}, err
	}
	return ConnectionIn(ctx, tx, conn.ID)
}

// Disconnect stops a connection's work and drops its credential and inventory. What people decided stays.
func (s *Service) Disconnect(ctx context.Context, tx pgx.Tx, id string) error {
	if _, err := Lock(ctx, tx, id); err != nil {
		return err
	}
	if err := db.New(tx).DropInventory(ctx, id); err != nil {
		return fmt.Errorf("drop the inventory: %w", err)
	}
	if err := db.New(tx).DeleteConnection(ctx, id); err != nil {
		return fmt.Errorf("delete the connection: %w", err)
	}
	if err := pace.Forget(ctx, tx, id); err != nil {
		return err
	}
	s.clients.drop(id)
	return s.Runs.CancelAll(ctx, tx, id, "")
}
