package main

import (
	"context"
	"strings"

	"github.com/genietrail/genietrail/coverage"
	"github.com/genietrail/genietrail/internal/app"
	"github.com/genietrail/genietrail/internal/client"
	"github.com/genietrail/genietrail/internal/jobs"
	"github.com/genietrail/genietrail/internal/optional"
	"github.com/genietrail/genietrail/inventory"
)

// settingsFlags are a connection's settings. One that is left out keeps its value, or gets its default.
type settingsFlags struct {
	Name                 *string  `group:"Settings" placeholder:"NAME" help:"Default: the host's name."`
	Policy               *string  `group:"Settings" placeholder:"POLICY" choices:"auto_register,require_approval,discover_only" help:"What a new space becomes: auto_register, require_approval (the default) or discover_only."`
	IgnoreRules          *string  `group:"Settings" placeholder:"GLOBS" help:"Spaces to leave alone, such as 'sandbox-*, *-scratch'."`
	DefaultPolicyProject *string  `group:"Settings" placeholder:"PROJECT" help:"The project whose checks and alert rules a newly auto-registered space copies; empty for none."`
	ScanSchedule         *string  `group:"Settings" placeholder:"CRON" help:"When to look for spaces. Default: '@every 60m'."`
	ScanPaused           *bool    `group:"Settings" negatable:"" help:"Pause or resume the scheduled scans."`
	SyncSchedule         *string  `group:"Settings" placeholder:"CRON" help:"When to import. Default: '@every 15m'."`
	SyncPaused           *bool    `group:"Settings" negatable:"" help:"Pause or resume the scheduled syncs."`
	InitialReach         *string  `group:"Settings" placeholder:"DURATION" help:"How far back a space's first sync reaches. Default: 7d."`
	Overlap              *string  `group:"Settings" placeholder:"DURATION" help:"How long a conversation is read at every sync. Default: 1h."`
	RevisitMax           *string  `group:"Settings" placeholder:"DURATION" help:"The longest that a conversation goes unread. Default: 24h."`
	RevisitBudget        *int     `group:"Settings" placeholder:"N" help:"Further conversations to read in each sync. Default: 500."`
	MaxRequestsPerSecond *float64 `group:"Settings" placeholder:"N" help:"The ceiling on requests to Databricks. Default: 15."`
	ResultRows           *int     `group:"Settings" placeholder:"N" help:"Rows to keep of each query; 0 keeps none. Default: 1000."`
}

func (f settingsFlags) input(ctx context.Context, api *client.Client) (inventory.Input, error) {
	in := inventory.Input{
		Name: f.Name, Policy: f.Policy, IgnoreRules: f.IgnoreRules,
		ScanSchedule: f.ScanSchedule, ScanPaused: f.ScanPaused, SyncSchedule: f.SyncSchedule, SyncPaused: f.SyncPaused,
		InitialReach: f.InitialReach, Overlap: f.Overlap, RevisitMax: f.RevisitMax, RevisitBudget: f.RevisitBudget,
		MaxRequestsPerSecond: f.MaxRequestsPerSecond, ResultRows: f.ResultRows,
	}
	in.DefaultPolicyProjectID.Set = f.DefaultPolicyProject != nil
	if name := strings.TrimSpace(optional.OrZero(f.DefaultPolicyProject)); name != "" {
		projects, err := findProjects(ctx, api, "", name)
		if err != nil {
			return in, err
		}
		in.DefaultPolicyProjectID.ID = projects[0].ID
	}
	return in, nil
}

type connectCommand struct {
	Host        string  `arg:"" optional:"" help:"The workspace's address; one pasted from the browser will do. Default: DATABRICKS_HOST, or the profile's."`
	WorkspaceID *string `placeholder:"NUMBER" help:"Needed only when Databricks does not tell it."`
	waitFlag
	credentialFlags
	settingsFlags
	remote
}

func (connectCommand) Help() string {
	return `The credential comes from DATABRICKS_TOKEN, from DATABRICKS_CLIENT_ID and DATABRICKS_CLIENT_SECRET, from a profile, or else from standard input. The command waits for the first scan, and for the first sync of the spaces that the policy registers.

Examples:

  genietrail connect dbc-1234.cloud.databricks.com
  genietrail connect --profile prod --policy auto_register --ignore-rules 'sandbox-*'
  genietrail connect dbc-1234.cloud.databricks.com --client-id 7f3a... < secret.txt`
}

func (c connectCommand) Run(ctx context.Context) error {
	api, err := c.dial()
	if err != nil {
		return err
	}
	in, err := c.input(ctx, api)
	if err != nil {
		return err
	}
	workspace, err := c.workspace(ctx, strings.TrimSpace(c.Host))
	if err != nil {
		return err
	}
	in.WorkspaceID = c.WorkspaceID
	addAccess(&in, workspace)
	conn, err := api.Connect(ctx, in)
	if err != nil {
		return err
	}
	note("Connected %s: workspace %s, policy %s.", conn.Name, conn.WorkspaceID, conn.Policy)
	if err := c.awaitFirstRuns(ctx, api, conn); err != nil {
		return err
	}
	if conn, err = findConnection(ctx, api, conn.ID); err != nil {
		return err
	}
	report, err := api.Coverage(ctx)
	if err != nil {
		return err
	}
	return c.show(conn, func(s screen) {
		for _, section := range keep(report.Connections, func(s coverage.Section) bool { return s.ConnectionID == conn.ID }) {
			s.section(section, report.GeneratedAt, false)
			if section.Visible > 0 && section.Registered == 0 {
				s.blank()
				s.say(normal, "Nothing is imported until you register spaces: genietrail spaces register '*'")
			}
		}
	})
}

func (c connectCommand) awaitFirstRuns(ctx context.Context, api *client.Client, conn app.Connection) error {
	scans, err := api.Runs(ctx, jobs.Filter{ConnectionID: conn.ID, Kind: string(inventory.Scan)}, 1)
	if err != nil {
		return err
	}
	if err := c.await(ctx, api, scans.Items); err != nil {
		return err
	}
	if err := failures(scans.Items); err != nil {
		return err
	}
	return c.awaitSyncs(ctx, api, conn.ID)
}
