package inventory

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/genietrail/genietrail/connector"
	"github.com/genietrail/genietrail/internal/jobs"
	"github.com/genietrail/genietrail/internal/problem"
	"github.com/genietrail/genietrail/inventory/internal/db"
	"github.com/genietrail/genietrail/policy"
)

// Status says whether Databricks answers a connection.
type Status string

// The statuses.
const (
	StatusOK                  Status = "ok"
	StatusAuthenticationError Status = "authentication_error"
	StatusError               Status = "error"
)

// Connection is one workspace with the credential that reads it.
type Connection struct {
	ID, WorkspaceID, Host string
	AuthType              string // "pat" or "oauth-m2m"
	Settings

	Status      Status
	LastError   *string
	ChatSharing *bool // the workspace's setting; nil when we may not read it

	NextScanAt, NextSyncAt time.Time
	SyncScheduledAt        time.Time
	LastScanAt, LastSyncAt *time.Time
	CreatedAt              time.Time

	revision         int64
	sealedCredential []byte
}

// errChanged says that a connection's settings or registrations changed after work had begun with them.
var errChanged = errors.New("the connection has changed")

// Connections returns every connection, oldest first.
func (s *Service) Connections(ctx context.Context) ([]Connection, error) {
	return connections(ctx, s.Pool, "")
}

// Connection returns one connection.
func (s *Service) Connection(ctx context.Context, id string) (Connection, error) {
	return ConnectionIn(ctx, s.Pool, id)
}

// ConnectionIn returns one connection as a transaction, or the pool, sees it.
func ConnectionIn(ctx context.Context, conn db.DBTX, id string) (Connection, error) {
	found, err := connections(ctx, conn, id)
	if err != nil {
		return Connection{}, err
	}
	if id == "" || len(found) == 0 {
		return Connection{}, problem.NotFound("connection", id)
	}
	return found[0], nil
}

// Lock returns a connection, and until tx ends keeps everyone else from changing it, its spaces or its progress. It is
// the first lock that a transaction takes.
func Lock(ctx context.Context, tx pgx.Tx, id string) (Connection, error) {
	if err := db.New(tx).LockConnection(ctx, id); err != nil {
		return Connection{}, fmt.Errorf("lock the connection: %w", err)
	}
	return ConnectionIn(ctx, tx, id)
}

// Hold keeps the connection as it is until tx ends, alongside other holders. It returns errChanged if c is out of date.
func (c Connection) Hold(ctx context.Context, tx pgx.Tx) error {
	if err := db.New(tx).ShareConnection(ctx, c.ID); err != nil {
		return fmt.Errorf("hold the connection: %w", err)
	}
	return c.Current(ctx, tx)
}

// HoldAlone is Hold without other holders.
func (c Connection) HoldAlone(ctx context.Context, tx pgx.Tx) error {
	if err := db.New(tx).LockConnection(ctx, c.ID); err != nil {
		return fmt.Errorf("lock the connection: %w", err)
	}
	return c.Current(ctx, tx)
}

// Current returns errChanged if c is out of date.
func (c Connection) Current(ctx context.Context, conn db.DBTX) error {
	revision, err := db.New(conn).ConnectionRevision(ctx, c.ID)
	if errors.Is(err, pgx.ErrNoRows) || err == nil && revision != c.revision {
		return errChanged
	}
	if err != nil {
		return fmt.Errorf("read the connection: %w", err)
	}
	return nil
}

// Worker makes a jobs.Handler of work on a run's connection. When the connection changes under the work, the step ends
// and the next one starts with the new settings.
func (s *Service) Worker(work func(context.Context, *jobs.Step, Connection) (time.Duration, error)) jobs.Handler {
	return func(ctx context.Context, step *jobs.Step) (time.Duration, error) {
		conn, err := s.Connection(ctx, *step.ConnectionID)
		if problem.Is(err, http.StatusNotFound) {
			return 0, s.Runs.Abandon(ctx, step)
		}
		if err != nil {
			return 0, err
		}
		if conn.CredentialLost() {
			return s.withoutCredential(ctx, step)
		}
		wait, err := work(ctx, step, conn)
		if errors.Is(err, errChanged) {
			return 0, nil
		}
		return wait, err
	}
}

// Commit stores a piece of a step's work together with its counts, unless the connection has changed or the run has been
// stopped.
func (s *Service) Commit(ctx context.Context, conn Connection, step *jobs.Step, work func(pgx.Tx) (jobs.Progress, error)) error {
	err := pgx.BeginFunc(ctx, s.Pool, func(tx pgx.Tx) error {
		if err := conn.Hold(ctx, tx); err != nil {
			return err
		}
		progress, err := work(tx)
		if err != nil {
			return err
		}
		return step.Record(ctx, tx, progress)
	})
	if err != nil {
		return fmt.Errorf("store the progress of a %s: %w", step.Kind, err)
	}
	return nil
}

// ConnectionWide reports whether every other request to the workspace would fail as this one did.
func ConnectionWide(err error) bool {
	switch connector.CauseOf(err) {
	case connector.CauseCredential, connector.CauseScope, connector.CauseIPBlocked, connector.CauseUnreachable:
		return true
	default:
		return false
	}
}

// RecordStatus stores how Databricks last answered the connection: with failure, or well if that is nil.
func RecordStatus(ctx context.Context, tx pgx.Tx, id string, failure error) error {
	status, message := StatusOK, (*string)(nil)
	if failure != nil {
		status, message = StatusError, new(failure.Error())
	}
	if cause := connector.CauseOf(failure); cause == connector.CauseCredential || cause == connector.CauseScope {
		status = StatusAuthenticationError
	}
	if err := db.New(tx).SetStatus(ctx, string(status), message, id); err != nil {
		return fmt.Errorf("store the connection's status: %w", err)
	}
	return nil
}

// RecordSync stores that a sync of the connection has succeeded.
func RecordSync(ctx context.Context, tx pgx.Tx, id string, at time.Time) error {
	if err := db.New(tx).SetSynced(ctx, at, id); err != nil {
		return fmt.Errorf("store the time of the sync: %w", err)
	}
	return nil
}

func connections(ctx context.Context, conn db.DBTX, id string) ([]Connection, error) {
	rows, err := db.New(conn).ListConnections(ctx, id)
	if err != nil {
		return nil, fmt.Errorf("read connections: %w", err)
	}
	found := make([]Connection, len(rows))
	for i, row := range rows {
		if found[i], err = connectionOf(row.Connection, row.Workspace); err != nil {
			return nil, fmt.Errorf("read the settings of connection %s: %w", row.Connection.ID, err)
		}
	}
	return found, nil
}

func connectionOf(c db.Connection, w db.Workspace) (Connection, error) {
	rules, rulesErr := policy.ParseRules(w.IgnoreRules)
	scan, scanErr := jobs.ParseSchedule(c.ScanSchedule)
	sync, syncErr := jobs.ParseSchedule(c.SyncSchedule)
	return Connection{
		ID: c.ID, WorkspaceID: w.ID, Host: w.Host, AuthType: c.AuthType,
		Settings: Settings{
			Name: c.Name, Policy: policy.Policy(c.Policy), IgnoreRules: w.IgnoreRules, rules: rules,
			DefaultPolicyProjectID: c.DefaultPolicyProjectID,
			ScanSchedule:           scan, ScanPaused: c.ScanPaused, SyncSchedule: sync, SyncPaused: c.SyncPaused,
			InitialReach:  time.Duration(c.InitialReachSeconds) * time.Second,
			Overlap:       time.Duration(c.OverlapSeconds) * time.Second,
			RevisitMax:    time.Duration(c.RevisitMaxSeconds) * time.Second,
			RevisitBudget: int(c.RevisitBudget), MaxRequestsPerSecond: c.MaxRequestsPerSecond, ResultRows: int(c.ResultRows),
		},
		Status: Status(c.Status), LastError: c.LastError, ChatSharing: c.ChatSharing,
		NextScanAt: c.NextScanAt, NextSyncAt: c.NextSyncAt, SyncScheduledAt: c.SyncScheduledAt,
		LastScanAt: c.LastScanAt, LastSyncAt: c.LastSyncAt, CreatedAt: c.CreatedAt,
		revision: c.Revision, sealedCredential: c.Credential,
	}, errors.Join(rulesErr, scanErr, syncErr)
}

func save(ctx context.Context, tx pgx.Tx, c Connection) error {
	if id := c.DefaultPolicyProjectID; id != nil {
		if err := RequireProject(ctx, tx, "default_policy_project_id", *id); err != nil {
			return err
		}
	}
	if err := db.New(tx).SaveWorkspace(ctx, c.WorkspaceID, c.Host, c.IgnoreRules); err != nil {
		return fmt.Errorf("store the workspace: %w", err)
	}
	err := db.New(tx).SaveConnection(ctx, db.SaveConnectionParams{
		ID: c.ID, WorkspaceID: c.WorkspaceID, Name: c.Name, Credential: c.sealedCredential, AuthType: c.AuthType,
		Policy: string(c.Policy), DefaultPolicyProjectID: c.DefaultPolicyProjectID,
		ScanSchedule: c.ScanSchedule.String(), ScanPaused: c.ScanPaused,
		SyncSchedule: c.SyncSchedule.String(), SyncPaused: c.SyncPaused,
		InitialReachSeconds: int64(c.InitialReach.Seconds()), OverlapSeconds: int64(c.Overlap.Seconds()),
		RevisitMaxSeconds: int64(c.RevisitMax.Seconds()), RevisitBudget: int32(c.RevisitBudget),
		MaxRequestsPerSecond: c.MaxRequestsPerSecond, ResultRows: int32(c.ResultRows),
		Status: string(c.Status), LastError: c.LastError, NextScanAt: c.NextScanAt, NextSyncAt: c.NextSyncAt,
		SyncScheduledAt: c.SyncScheduledAt, CreatedAt: c.CreatedAt,
	})
	if err != nil {
		return fmt.Errorf("store the connection: %w", err)
	}
	return nil
}
