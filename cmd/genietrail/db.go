package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"go.uber.org/zap"

	"github.com/genietrail/genietrail/internal/postgres"
)

type dbCommand struct {
	DataDir string   `env:"GENIETRAIL_DATA_DIR" placeholder:"DIR" help:"Where the private database is kept. Default: the platform's state directory."`
	Create  bool     `help:"Make an empty database if there is none, to restore into."`
	Program []string `arg:"" passthrough:"partial" help:"pg_dump, pg_restore, psql or another of PostgreSQL's programs, with its arguments."`
}

func (dbCommand) Help() string {
	return `The program is of the server's version, and is connected as the database's owner. If the service is stopped, the server runs for as long as the program. A dump holds all the data, so only you can read the files that the program makes.

Examples:

  genietrail db pg_dump --format custom --file genietrail.dump
  genietrail db psql`
}

func (c dbCommand) Run(ctx context.Context) (err error) {
	cfg, err := storage{DatabaseURL: os.Getenv("GENIETRAIL_DATABASE_URL"), DataDir: c.DataDir}.config()
	if err != nil {
		return err
	}
	if cfg.databaseURL != "" {
		return fmt.Errorf("this command is for the private database, and GENIETRAIL_DATABASE_URL names another: give that URL to %s itself", c.Program[0])
	}
	// Otherwise a mistyped directory would give a flawless backup of nothing.
	if err := postgres.RequirePrivate(cfg.dataDir); err != nil && !c.Create {
		return fmt.Errorf("%w: give the service's --data-dir, or --create to make an empty one", err)
	}
	visit, err := postgres.VisitPrivate(ctx, cfg.dataDir, newLogger(zap.WarnLevel))
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, visit.End()) }()

	// Ctrl-C reaches the program from the terminal, and psql outlives it.
	signal.Notify(make(chan os.Signal, 1), os.Interrupt)
	ctx, stop := signal.NotifyContext(context.WithoutCancel(ctx), syscall.SIGTERM)
	defer stop()
	defer syscall.Umask(syscall.Umask(0o077))
	program := visit.Command(ctx, c.Program[0], c.Program[1:]...)
	program.Stdin, program.Stdout, program.Stderr = os.Stdin, os.Stdout, os.Stderr
	if err := program.Run(); err != nil {
		return fmt.Errorf("%s: %w", c.Program[0], err)
	}
	return nil
}
