package main

import (
	"context"
	"fmt"
	"os"
	"slices"
	"time"

	"go.uber.org/zap"

	"github.com/genietrail/genietrail/coverage"
	"github.com/genietrail/genietrail/internal/access"
	"github.com/genietrail/genietrail/internal/console"
	"github.com/genietrail/genietrail/internal/fakeworkspace"
	"github.com/genietrail/genietrail/internal/page"
	"github.com/genietrail/genietrail/internal/trace"
	"github.com/genietrail/genietrail/inventory"
	tracetable "github.com/genietrail/genietrail/sync/table"
)

const demoSeed = 1

type demoCommand struct{ listenFlags }

func (demoCommand) Help() string {
	return "The demo reads no Databricks setting and touches no data directory. Everything in it is simulated, and is gone when it ends."
}

func (c demoCommand) Run(ctx context.Context) error {
	dataDir, err := os.MkdirTemp("", "genietrail-demo-")
	if err != nil {
		return fmt.Errorf("make the demo's directory: %w", err)
	}
	defer func() { _ = os.RemoveAll(dataDir) }()
	listener, err := listen(ctx, "127.0.0.1:0")
	if err != nil {
		return err
	}
	// The workspace outlives the service, so that a sync under way at the end does not fail.
	simulated, stop := context.WithCancel(context.WithoutCancel(ctx))
	defer stop()
	workspace := fakeworkspace.New(fakeworkspace.Options{})
	company := fakeworkspace.NewCompany(workspace, demoSeed)
	company.AddBlindSpot()
	go keepAlive(simulated, company.Step)
	go func() { _ = serveHTTP(simulated, listener, workspace, zap.NewNop()) }()

	fmt.Println("Starting the genietrail demo. The company, its people and its data are all simulated.")
	return runService(ctx, serviceConfig{
		dataDir: dataDir, network: c.listenFlags, adminToken: os.Getenv("GENIETRAIL_ADMIN_TOKEN"), log: newLogger(zap.WarnLevel),
		prepare: func(ctx context.Context, s *service) error {
			conn, err := s.app.Connect(ctx, access.Operator(), inventory.Input{
				Name: new("Simulated company (demo)"), Host: new("http://" + listener.Addr().String()), Token: new(fakeworkspace.DefaultToken),
				Policy: new("auto_register"), IgnoreRules: new("sandbox-*"), SyncSchedule: new("@every 10s"), MaxRequestsPerSecond: new(500.0),
			})
			if err != nil {
				return err
			}
			_, err = s.app.SetTraceTable(ctx, access.Operator(), conn.ID, tracetable.Input{
				Table: fakeworkspace.SpansTable, WarehouseID: fakeworkspace.DefaultWarehouseID, Schedule: "@every 10s", Services: []string{fakeworkspace.CompanyService},
				AuditLog: true,
			})
			return err
		},
		alongside: introduce,
	})
}

// introduce waits for the first sync, and prints the coverage and what to try.
func introduce(ctx context.Context, s *service) error {
	report, err := firstCoverage(ctx, s)
	if err != nil {
		return err
	}
	fmt.Println()
	printCoverage(os.Stdout, report, true)
	examples, err := s.app.Traces(ctx, access.Operator(), trace.Filter{Rating: "down", Partial: "false", Status: trace.Completed}, page.Request{})
	if err != nil {
		return err
	}
	code, err := s.app.Gate().SignInLink(ctx, s.adminToken)
	if err != nil {
		return err
	}
	fmt.Printf("\nOpen the console (this link signs you in once):\n\n  %s\n", console.SignInLink(s.url, code))
	fmt.Printf("\nNew turns arrive every few seconds. In another terminal:\n\n  export GENIETRAIL_URL=%s GENIETRAIL_TOKEN=%s\n\n", s.url, s.adminToken)
	curl := func(purpose, path string) {
		fmt.Printf("  # %s\n  curl -s -H 'Authorization: Bearer %s' '%s/api/v1%s'\n", purpose, s.adminToken, s.url, path)
	}
	if i := slices.IndexFunc(examples.Items, func(t trace.Summary) bool { return t.QueryCount > 0 && !t.EmptyResult }); i >= 0 {
		curl("A trace that got a thumbs down, with its SQL and rows", "/traces/"+examples.Items[i].ID.String())
	}
	curl("Answers with a figure that their rows do not support; the console has them under Review", "/traces?failed_check=grounded_numbers")
	curl("The newest turns", "/traces?limit=3")
	curl("Adoption, failures, tools, assets, scheduled tasks and policies", "/insights/reports")
	curl("The coverage report", "/coverage?format=markdown")
	fmt.Println("\nCtrl-C ends the demo and deletes its database.")
	return nil
}

func firstCoverage(ctx context.Context, s *service) (coverage.Report, error) {
	pending := func(space coverage.Space) bool {
		return space.Coverage.State == coverage.AwaitingFirstSync || space.UnreadConversations > 0
	}
	for {
		report, err := s.app.Coverage(ctx, access.Operator())
		if err != nil {
			return report, err
		}
		section := report.Connections[0]
		if section.LastSyncAt != nil && !slices.ContainsFunc(section.Spaces, pending) && section.Products[0].State != coverage.AwaitingFirstSync {
			return report, nil
		}
		select {
		case <-time.After(100 * time.Millisecond):
		case <-ctx.Done():
			return report, ctx.Err()
		}
	}
}
