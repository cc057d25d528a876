// Package table imports Genie One, Genie Code and other gateway services from Databricks' unified trace table.
//
// A span is stamped with its start, and arrives after its end or later still, so no cursor on time is safe. Instead each
// read asks for a census of the last week, by the hour, and reads again the hours whose count has changed.
package table

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/genietrail/genietrail/connector"
	"github.com/genietrail/genietrail/internal/jobs"
	"github.com/genietrail/genietrail/internal/problem"
	"github.com/genietrail/genietrail/internal/trace"
	"github.com/genietrail/genietrail/inventory"
	"github.com/genietrail/genietrail/sync/internal/span"
	"github.com/genietrail/genietrail/sync/table/internal/db"
)

// The kinds of run.
const (
	Sync     jobs.Kind = "table_sync"
	Backfill jobs.Kind = "table_backfill"
)

// Config is what a Service works with.
type Config struct {
	Pool      *pgxpool.Pool
	Now       func() time.Time
	Runs      *jobs.Runner
	Inventory *inventory.Service
	Traces    *trace.Store
	// Changed is called, under the connection's lock, when a table's settings or progress have changed.
	Changed func(ctx context.Context, tx pgx.Tx, connectionID string) error
	// Hint is given each event of the audit log once.
	Hint func(ctx context.Context, tx pgx.Tx, workspaceID string, events []connector.AuditEvent) error
}

// Service reads trace tables.
type Service struct{ Config }

// New returns a Service.
func New(cfg Config) *Service { return &Service{cfg} }

// Table is a connection's trace table, with its progress.
type Table struct {
	Name          string     `json:"table"`
	WarehouseID   string     `json:"warehouse_id"`
	Schedule      string     `json:"schedule"`
	Services      []string   `json:"services" nullable:"false"`
	AllWorkspaces bool       `json:"all_workspaces"`
	NextReadAt    time.Time  `json:"next_read_at"`
	CompleteFrom  time.Time  `json:"complete_from"`
	CompleteAsOf  *time.Time `json:"complete_as_of" doc:"The start of the last whole read"`
	LastError     *string    `json:"last_error"`
	RatingsError  *string    `json:"ratings_error" doc:"Why the table of annotations could not be read"`
	AuditLog      bool       `json:"audit_log"`
	AuditReadAt   *time.Time `json:"audit_read_at" doc:"The start of the last whole read of the audit log"`
	AuditError    *string    `json:"audit_error" doc:"Why the audit log could not be read"`

	workspaceID  string
	ratingsFrom  time.Time
	ratingsRound int64
}

// Get returns a connection's table. While there is none, the error is a 404.
func (s *Service) Get(ctx context.Context, connectionID string) (Table, error) {
	return get(ctx, s.Pool, connectionID)
}

func get(ctx context.Context, conn db.DBTX, connectionID string) (Table, error) {
	row, err := db.New(conn).GetTable(ctx, connectionID)
	if errors.Is(err, pgx.ErrNoRows) {
		return Table{}, &problem.Error{Status: http.StatusNotFound, Detail: "the connection reads no trace table: PUT one to turn it on"}
	}
	if err != nil {
		return Table{}, fmt.Errorf("read the trace table's settings: %w", err)
	}
	return tableOf(row), nil
}

// LastSaved returns a workspace's table even while it is off, and an empty one if it never had any.
func (s *Service) LastSaved(ctx context.Context, workspaceID string) (Table, error) {
	row, err := db.New(s.Pool).GetWorkspaceTable(ctx, workspaceID)
	if err != nil && !errors.Is(err, pgx.ErrNoRows) {
		return Table{}, fmt.Errorf("read the trace table's last settings: %w", err)
	}
	return tableOf(row), nil
}

func tableOf(row db.TraceTable) Table {
	return Table{
		Name: row.TableName, WarehouseID: row.WarehouseID, Schedule: row.Schedule, Services: row.Services, AllWorkspaces: row.AllWorkspaces,
		NextReadAt: row.NextReadAt, CompleteFrom: row.CompleteFrom, CompleteAsOf: row.CompleteAsOf, LastError: row.Error,
		RatingsError: row.RatingsError, workspaceID: row.WorkspaceID, ratingsFrom: row.RatingsFrom, ratingsRound: row.RatingsRound,
		AuditLog: row.AuditLog, AuditReadAt: row.AuditReadAt, AuditError: row.AuditError,
	}
}

func (t Table) selection() connector.TraceTable {
	selection := connector.TraceTable{Name: t.Name, WarehouseID: t.WarehouseID, Services: slices.Concat(span.GenieServices(), t.Services)}
	if !t.AllWorkspaces {
		selection.WorkspaceID = t.workspaceID
	}
	return selection
}

// Queue asks for a read of a connection's table. The caller holds the connection's lock.
func (s *Service) Queue(ctx context.Context, tx pgx.Tx, connectionID string, kind jobs.Kind, window jobs.Params) (jobs.Run, error) {
	if _, err := get(ctx, tx, connectionID); problem.Is(err, http.StatusNotFound) {
		return jobs.Run{}, problem.Conflict("%v", err)
	} else if err != nil {
		return jobs.Run{}, err
	}
	return s.Runs.Queue(ctx, tx, jobs.Request{Kind: kind, ConnectionID: connectionID, Params: window})
}

// Due returns the ids of the connections whose table is due to be read. Pausing the sync pauses that too.
func (s *Service) Due(ctx context.Context) ([]string, error) {
	ids, err := db.New(s.Pool).DueTables(ctx, s.Now())
	if err != nil {
		return nil, fmt.Errorf("find the trace tables that are due: %w", err)
	}
	return ids, nil
}

// QueueIfDue moves the table's schedule on and queues its read. Of several replicas, one does.
func (s *Service) QueueIfDue(ctx context.Context, tx pgx.Tx, connectionID string) error {
	if _, err := inventory.Lock(ctx, tx, connectionID); err != nil {
		return err
	}
	table, err := get(ctx, tx, connectionID)
	if err != nil {
		return err
	}
	schedule, err := jobs.ParseSchedule(table.Schedule)
	if err != nil || !schedule.Advance(&table.NextReadAt, s.Now()) {
		return err
	}
	if err := db.New(tx).SetNextRead(ctx, table.NextReadAt, table.workspaceID); err != nil {
		return fmt.Errorf("move the trace table's schedule on: %w", err)
	}
	_, err = s.Queue(ctx, tx, connectionID, Sync, jobs.Params{})
	return err
}
