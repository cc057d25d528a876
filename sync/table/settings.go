package table

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/genietrail/genietrail/connector"
	"github.com/genietrail/genietrail/internal/jobs"
	"github.com/genietrail/genietrail/internal/optional"
	"github.com/genietrail/genietrail/internal/pace"
	"github.com/genietrail/genietrail/internal/problem"
	"github.com/genietrail/genietrail/internal/trace"
	"github.com/genietrail/genietrail/inventory"
	"github.com/genietrail/genietrail/sync/internal/span"
	"github.com/genietrail/genietrail/sync/table/internal/db"
)

const (
	defaultSchedule = "@every 60m"
	maxServices     = 100
	maxServiceName  = 300
	// checkTimeout outlasts the start of a classic warehouse.
	checkTimeout = 6 * time.Minute
)

// Input is a trace table as an admin writes it.
type Input struct {
	Table         string   `json:"table" doc:"The full name of the table of spans"`
	WarehouseID   string   `json:"warehouse_id" doc:"The SQL warehouse to read with. Each read wakes it, which costs money"`
	Schedule      string   `json:"schedule,omitempty" doc:"Default: @every 60m. Reading more often than the warehouse stops keeps it running all day"`
	Services      []string `json:"services,omitempty" doc:"Other gateway services to import, by service_name"`
	AllWorkspaces bool     `json:"all_workspaces,omitempty" doc:"Import the rows of every workspace, not only this one's"`
	AuditLog      bool     `json:"audit_log,omitempty" doc:"Read system.access.audit too, for changes to old conversations and for spaces that the identity cannot see"`
}

// Verified is a table that the connection has been able to read.
type Verified struct {
	table    Table
	schedule jobs.Schedule
}

// Verify reads the input, and tries the table and its grants. That wakes the warehouse, so it can take minutes.
func (s *Service) Verify(ctx context.Context, conn inventory.Connection, in Input) (Verified, error) {
	v, err := parseInput(in)
	if err != nil {
		return v, err
	}
	v.table.workspaceID = conn.WorkspaceID
	client, err := s.Inventory.Client(conn, nil, pace.Sync)
	if err != nil {
		return v, err
	}
	patience, cancel := context.WithTimeout(ctx, checkTimeout)
	defer cancel()
	// An empty window reads no row, and still needs every column and grant.
	err = client.Spans(patience, v.table.selection(), s.Now(), s.Now(), func([]connector.Span) error { return nil })
	if err == nil && in.AuditLog {
		err = client.AuditEvents(patience, v.table.WarehouseID, conn.WorkspaceID, s.Now(), func([]connector.AuditEvent) error { return nil })
		if connector.CauseOf(err) != "" {
			return v, problem.Invalid("audit_log", "%s", auditFailure(err))
		}
	}
	switch cause := connector.CauseOf(err); {
	case err != nil && ctx.Err() == nil && patience.Err() != nil:
		return v, problem.Invalid("warehouse_id", "the warehouse did not answer in %v: start it, and try again", checkTimeout)
	case cause == connector.CauseWarehouse:
		return v, problem.Invalid("warehouse_id", "%v", err)
	case cause != "":
		return v, problem.Invalid("table", "%v", err)
	}
	return v, err
}

func parseInput(in Input) (v Verified, err error) {
	if v.table.Name, err = connector.ParseTableName(in.Table); err != nil {
		return v, problem.Invalid("table", "%v", err)
	}
	if v.table.WarehouseID, err = connector.ParseWarehouseID(in.WarehouseID); err != nil {
		return v, problem.Invalid("warehouse_id", "%v", err)
	}
	if v.schedule, err = jobs.ParseSchedule(cmp.Or(strings.TrimSpace(in.Schedule), defaultSchedule)); err != nil {
		return v, problem.Invalid("schedule", "%v", err)
	}
	v.table.Services, v.table.AllWorkspaces, v.table.AuditLog = []string{}, in.AllWorkspaces, in.AuditLog
	for _, service := range in.Services {
		if len(service) > maxServiceName || len(in.Services) > maxServices {
			return v, problem.Invalid("services", "name at most %d services, of at most %d characters each", maxServices, maxServiceName)
		}
		if service = strings.TrimSpace(service); service != "" && span.ProductOf(service).Source == trace.Gateway {
			v.table.Services = append(v.table.Services, service)
		}
	}
	slices.Sort(v.table.Services)
	v.table.Services = slices.Compact(v.table.Services)
	return v, nil
}

// Save turns a table on, or changes it, and queues a read. The reach is set once, like a space's, and on a whole hour.
func (s *Service) Save(ctx context.Context, tx pgx.Tx, connectionID string, v Verified) (Table, error) {
	conn, err := inventory.Lock(ctx, tx, connectionID)
	if err != nil {
		return Table{}, err
	}
	t, now := v.table, s.Now()
	err = db.New(tx).SaveTable(ctx, db.SaveTableParams{
		WorkspaceID: conn.WorkspaceID, ConnectionID: conn.ID, TableName: t.Name, WarehouseID: t.WarehouseID, Schedule: v.schedule.String(),
		Services: t.Services, AllWorkspaces: t.AllWorkspaces, Now: now, NextReadAt: v.schedule.Next(now),
		CompleteFrom: now.Add(-conn.InitialReach).Truncate(time.Hour),
	})
	if err == nil {
		err = db.New(tx).SetAuditLog(ctx, t.AuditLog, conn.WorkspaceID)
	}
	if err != nil {
		return Table{}, fmt.Errorf("store the trace table's settings: %w", err)
	}
	if err := s.addProjects(ctx, tx, conn, t.selection().Services); err != nil {
		return Table{}, err
	}
	if err := s.announce(ctx, tx, conn.ID); err != nil {
		return Table{}, err
	}
	if _, err := s.Queue(ctx, tx, conn.ID, Sync, jobs.Params{}); err != nil {
		return Table{}, err
	}
	return get(ctx, tx, conn.ID)
}

// TurnOff stops the reading of a connection's table. Its traces and its progress stay.
func (s *Service) TurnOff(ctx context.Context, tx pgx.Tx, connectionID string) error {
	if _, err := inventory.Lock(ctx, tx, connectionID); err != nil {
		return err
	}
	if err := db.New(tx).TurnOff(ctx, connectionID); err != nil {
		return fmt.Errorf("turn the trace table off: %w", err)
	}
	return s.announce(ctx, tx, connectionID)
}

func (s *Service) announce(ctx context.Context, tx pgx.Tx, connectionID string) error {
	if err := inventory.InterruptWork(ctx, tx, connectionID); err != nil {
		return err
	}
	return s.Changed(ctx, tx, connectionID)
}

// addProjects makes the project of each product that has none.
func (s *Service) addProjects(ctx context.Context, tx pgx.Tx, conn inventory.Connection, services []string) error {
	if err := db.New(tx).LockTraces(ctx); err != nil {
		return fmt.Errorf("lock the products' projects: %w", err)
	}
	targets, err := productTargets(ctx, tx)
	if err != nil {
		return err
	}
	for _, service := range services {
		product := span.ProductOf(service)
		if _, exists := targets[product]; exists {
			continue
		}
		name := "Databricks " + product.Name
		if product.Source == trace.Gateway {
			name = "Databricks AI Gateway - " + product.Name
		}
		target, err := s.Inventory.CreateProject(ctx, tx, name, optional.OrZero(conn.DefaultPolicyProjectID))
		if err != nil {
			return err
		}
		targets[product] = target
		err = db.New(tx).AddProductProject(ctx, db.AddProductProjectParams{
			Source: string(product.Source), Name: product.Name, ProjectID: target.ProjectID, PipelineID: target.PipelineID,
		})
		if err != nil {
			return fmt.Errorf("store the project of %s: %w", product.Name, err)
		}
	}
	return nil
}

func productTargets(ctx context.Context, conn db.DBTX) (map[span.Product]inventory.Target, error) {
	rows, err := db.New(conn).ListProductProjects(ctx)
	if err != nil {
		return nil, fmt.Errorf("read the products' projects: %w", err)
	}
	targets := map[span.Product]inventory.Target{}
	for _, row := range rows {
		targets[span.Product{Source: trace.Source(row.Source), Name: row.Name}] = inventory.Target{ProjectID: row.ProjectID, PipelineID: row.PipelineID}
	}
	return targets, nil
}
