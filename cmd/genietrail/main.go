// Command genietrail imports Databricks Genie conversations into PostgreSQL as traces, and reports each space's coverage.
package main

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/alecthomas/kong"
)

type commands struct {
	Serve    serveCommand    `cmd:"" group:"Service" help:"Run the service: migrations, schedules, API and console."`
	Demo     demoCommand     `cmd:"" group:"Service" help:"Run the service against a simulated company, in a throwaway database."`
	Simulate simulateCommand `cmd:"" group:"Service" help:"Run only a simulated Databricks workspace, to connect a service to."`
	Key      keyCommand      `cmd:"" group:"Service" help:"Rotate the secret key, or recover from losing it."`
	DB       dbCommand       `cmd:"" name:"db" group:"Service" help:"Run pg_dump, pg_restore or psql on the private database."`

	Connect     connectCommand     `cmd:"" group:"Workspaces" help:"Connect a Databricks workspace."`
	Connections connectionsCommand `cmd:"" group:"Workspaces" help:"List, change or disconnect connections."`
	Spaces      spacesCommand      `cmd:"" group:"Workspaces" help:"List, register or unregister Genie spaces."`
	Coverage    coverageCommand    `cmd:"" group:"Workspaces" help:"Report whose conversations arrive, and what to do about the rest."`
	Doctor      doctorCommand      `cmd:"" group:"Workspaces" help:"Test a workspace, read-only, against what genietrail assumes of Databricks."`

	Scan     scanCommand     `cmd:"" group:"Importing" help:"Look for new and vanished spaces now."`
	Sync     syncCommand     `cmd:"" group:"Importing" help:"Import new and changed turns now."`
	Backfill backfillCommand `cmd:"" group:"Importing" help:"Import the older turns of spaces."`
	Runs     runsCommand     `cmd:"" group:"Importing" help:"List, follow or cancel scans, syncs and backfills."`

	Traces tracesCommand `cmd:"" group:"Reading" help:"Search the turns, or show one."`
	Export exportCommand `cmd:"" group:"Reading" help:"Write traces as JSON Lines, CSV or benchmark questions."`
	SQLURL sqlURLCommand `cmd:"" name:"sql-url" group:"Reading" help:"Print a read-only login to the SQL views, for psql or a BI tool."`
	Tokens tokensCommand `cmd:"" group:"Reading" help:"List, create or revoke tokens."`

	Privacy privacyCommand `cmd:"" group:"Privacy" help:"List or change what projects keep, and for how long."`
	Person  personCommand  `cmd:"" group:"Privacy" help:"Find, export or erase one person's data."`

	Completion completionCommand `cmd:"" help:"Print the completion script for bash, zsh or fish."`
	Complete   completeCommand   `cmd:"" hidden:"" passthrough:""`

	Version     versionCommand   `cmd:"" help:"Print the version."`
	VersionFlag kong.VersionFlag `name:"version" help:"Print the version."`
}

func main() { os.Exit(run()) }

func run() int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop) // a second signal ends the process at once

	args := os.Args[1:]
	if len(args) == 0 {
		args = []string{"--help"}
	} else if args[0] == "help" {
		args = append(args[1:], "--help")
	}
	parser := newParser(ctx)
	command, err := parser.Parse(args)
	parser.FatalIfErrorf(err)
	if err := command.Run(); err != nil {
		fmt.Fprintln(os.Stderr, "genietrail:", printable(err.Error()))
		return 1
	}
	return 0
}

func newParser(ctx context.Context) *kong.Kong {
	return kong.Must(&commands{},
		kong.Name("genietrail"),
		kong.Description("See what people ask Databricks Genie, what it answers, and how much of that you are seeing."),
		kong.ConfigureHelp(kong.HelpOptions{Compact: true, NoExpandSubcommands: true}),
		kong.Vars{"version": version(), "listen": defaultListen},
		kong.PostBuild(describeFilterFlags),
		kong.BindTo(ctx, (*context.Context)(nil)),
	)
}
