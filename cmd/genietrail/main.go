// Command genietrail imports Databricks Genie conversations into PostgreSQL as traces, and reports each space's coverage.
package main

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"

	"github.com/alecthomas/kong"
)

type commands struct {
	Serve    serveCommand    `cmd:"" group:"Service" help:"Run the service: migrations, schedules, API and console."`
	Demo     demoCommand     `cmd:"" group:"Service" help:"Run the service against a simulated company, in a throwaway database."`
	Simulate simulateCommand `cmd:"" group:"Service" help:"Run only a simulated Databricks workspace, to connect a service to."`

	Version kong.VersionFlag `help:"Print the version."`
}

func main() { os.Exit(run()) }

func run() int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop) // a second signal ends the process at once

	if len(os.Args) == 1 {
		os.Args = append(os.Args, "--help")
	}
	command := kong.Parse(&commands{},
		kong.Name("genietrail"),
		kong.Description("See what people ask Databricks Genie, what it answers, and how much of that you are seeing."),
		kong.ConfigureHelp(kong.HelpOptions{Compact: true, NoExpandSubcommands: true}),
		kong.Vars{"version": version(), "listen": defaultListen},
		kong.BindTo(ctx, (*context.Context)(nil)),
	)
	if err := command.Run(); err != nil {
		fmt.Fprintln(os.Stderr, "genietrail:", err)
		return 1
	}
	return 0
}

func version() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}
