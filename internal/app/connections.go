package app

import (
	"context"
	"encoding/json"
	"net/http"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/genietrail/genietrail/internal/access"
	"github.com/genietrail/genietrail/internal/parse"
	"github.com/genietrail/genietrail/internal/problem"
	"github.com/genietrail/genietrail/inventory"
	"github.com/genietrail/genietrail/policy"
)

const upcomingRuns = 3

// Connection is a connection as callers see it. It never holds the credential.
type Connection struct {
	ID                     string           `json:"id"`
	Name                   string           `json:"name"`
	Host                   string           `json:"host"`
	WorkspaceID            string           `json:"workspace_id"`
	AuthType               string           `json:"auth_type" enum:"pat,oauth-m2m"`
	Status                 inventory.Status `json:"status" enum:"ok,authentication_error,error"`
	LastError              *string          `json:"last_error"`
	Policy                 policy.Policy    `json:"policy" enum:"auto_register,require_approval,discover_only"`
	IgnoreRules            string           `json:"ignore_rules"`
	DefaultPolicyProjectID *string          `json:"default_policy_project_id"`
	ScanSchedule           string           `json:"scan_schedule"`
	ScanPaused             bool             `json:"scan_paused"`
	NextScans              []time.Time      `json:"next_scans" nullable:"false" doc:"Empty while paused"`
	LastScanAt             *time.Time       `json:"last_scan_at"`
	SyncSchedule           string           `json:"sync_schedule"`
	SyncPaused             bool             `json:"sync_paused"`
	NextSyncs              []time.Time      `json:"next_syncs" nullable:"false" doc:"Empty while paused"`
	LastSyncAt             *time.Time       `json:"last_sync_at"`
	InitialReach           string           `json:"initial_reach"`
	Overlap                string           `json:"overlap"`
	RevisitMax             string           `json:"revisit_max"`
	RevisitBudget          int              `json:"revisit_budget"`
	MaxRequestsPerSecond   float64          `json:"max_requests_per_second"`
	ResultRows             int              `json:"result_rows"`
	CreatedAt              time.Time        `json:"created_at"`
}

// Connect checks a host and credential against Databricks, stores the connection and starts its first scan.
func (a *App) Connect(ctx context.Context, caller access.Caller, in inventory.Input) (Connection, error) {
	if err := caller.RequireAdmin(); err != nil {
		return Connection{}, err
	}
	verified, err := a.inventory.VerifyNew(ctx, in)
	if err != nil {
		return Connection{}, err
	}
	return a.saveConnection(ctx, caller, "connection.create", in, func(tx pgx.Tx) (inventory.Connection, error) {
		return a.inventory.Connect(ctx, tx, verified)
	})
}

// UpdateConnection changes the fields that in sets.
func (a *App) UpdateConnection(ctx context.Context, caller access.Caller, id string, in inventory.Input) (Connection, error) {
	if err := caller.RequireAdmin(); err != nil {
		return Connection{}, err
	}
	verified, err := a.inventory.VerifyChange(ctx, id, in)
	if err != nil {
		return Connection{}, err
	}
	return a.saveConnection(ctx, caller, "connection.update", in, func(tx pgx.Tx) (inventory.Connection, error) {
		before, err := inventory.Lock(ctx, tx, id)
		if err != nil {
			return before, err
		}
		conn, err := a.inventory.Update(ctx, tx, id, verified)
		if err != nil {
			return conn, err
		}
		return conn, a.applyPauses(ctx, tx, before, conn)
	})
}

func (a *App) saveConnection(ctx context.Context, caller access.Caller, action string, in inventory.Input, save func(pgx.Tx) (inventory.Connection, error)) (Connection, error) {
	var saved Connection
	err := a.change(ctx, caller, access.Deed{Action: action}, func(tx pgx.Tx, deed *access.Deed) error {
		conn, err := save(tx)
		if err != nil {
			return err
		}
		if in.Host != nil {
			in.Host = &conn.Host // a pasted address may carry anything
		}
		fields, err := json.Marshal(in.Redacted())
		saved, deed.Target, deed.Detail = present(conn), conn.ID, string(fields)
		return err
	})
	return saved, err
}

// Disconnect stops a connection's work, and drops its credential and inventory. Traces and decisions stay.
func (a *App) Disconnect(ctx context.Context, caller access.Caller, id string) error {
	return a.change(ctx, caller, access.Deed{Action: "connection.delete", Target: id}, func(tx pgx.Tx, _ *access.Deed) error {
		return a.inventory.Disconnect(ctx, tx, id)
	})
}

// Connections returns the connections that the caller may know of.
func (a *App) Connections(ctx context.Context, caller access.Caller) ([]Connection, error) {
	all, err := a.inventory.Connections(ctx)
	if err != nil {
		return nil, err
	}
	var known []Connection
	for _, conn := range all {
		conn, _, err := a.narrow(ctx, caller, conn)
		if problem.Is(err, http.StatusNotFound) {
			continue
		}
		if err != nil {
			return nil, err
		}
		known = append(known, present(conn))
	}
	return known, nil
}

// Connection returns one connection.
func (a *App) Connection(ctx context.Context, caller access.Caller, id string) (Connection, error) {
	conn, _, err := a.connectionFor(ctx, caller, id)
	if err != nil {
		return Connection{}, err
	}
	return present(conn), nil
}

func present(c inventory.Connection) Connection {
	shown := Connection{
		ID: c.ID, Name: c.Name, Host: c.Host, WorkspaceID: c.WorkspaceID, AuthType: c.AuthType, Status: c.Status, LastError: c.LastError,
		Policy: c.Policy, IgnoreRules: c.IgnoreRules, DefaultPolicyProjectID: c.DefaultPolicyProjectID,
		ScanSchedule: c.ScanSchedule.String(), ScanPaused: c.ScanPaused, NextScans: []time.Time{}, LastScanAt: c.LastScanAt,
		SyncSchedule: c.SyncSchedule.String(), SyncPaused: c.SyncPaused, NextSyncs: []time.Time{}, LastSyncAt: c.LastSyncAt,
		InitialReach: parse.FormatDuration(c.InitialReach), Overlap: parse.FormatDuration(c.Overlap),
		RevisitMax: parse.FormatDuration(c.RevisitMax), RevisitBudget: c.RevisitBudget,
		MaxRequestsPerSecond: c.MaxRequestsPerSecond, ResultRows: c.ResultRows, CreatedAt: c.CreatedAt,
	}
	if !c.ScanPaused {
		shown.NextScans = c.ScanSchedule.Upcoming(c.NextScanAt, upcomingRuns)
	}
	if !c.SyncPaused {
		shown.NextSyncs = c.SyncSchedule.Upcoming(c.NextSyncAt, upcomingRuns)
	}
	return shown
}
