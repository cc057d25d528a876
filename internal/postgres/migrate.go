package postgres

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/pressly/goose/v3"
	"github.com/riverqueue/river/riverdriver/riverpgxv5"
	"github.com/riverqueue/river/rivermigrate"

	"github.com/genietrail/genietrail/migrations"
)

// migrationLock is the key of an advisory lock: "genietrl" in ASCII.
const migrationLock = 0x67656e696574726c

// ErrNewerSchema means that a later release has migrated the database.
var ErrNewerSchema = errors.New("a newer genietrail has upgraded this database: run that release or a later one")

// Migrate brings River's schema and ours up to date. Replicas that call it together take turns, and since each step
// is one transaction, the next caller finishes what a killed one began.
func Migrate(ctx context.Context, pool *pgxpool.Pool) error {
	if err := migrate(ctx, pool, migrations.FS); err != nil {
		return err
	}
	return refreshLogin(ctx, pool)
}

func migrate(ctx context.Context, pool *pgxpool.Pool, files fs.FS) error {
	// The lock has a connection of its own, so that a pool of one is enough. Closing it releases the lock.
	locker, err := pgx.ConnectConfig(ctx, pool.Config().ConnConfig)
	if err != nil {
		return fmt.Errorf("connect to migrate: %w", err)
	}
	defer locker.Close(context.WithoutCancel(ctx))
	if err := poll(ctx, func() (bool, error) { return tryMigrationLock(ctx, locker) }); err != nil {
		return fmt.Errorf("wait for another replica's migration: %w", err)
	}

	db := stdlib.OpenDBFromPool(pool)
	defer db.Close()
	ours, err := goose.NewProvider(goose.DialectPostgres, db, files, goose.WithDisableGlobalRegistry(true))
	if err != nil {
		return fmt.Errorf("read the migrations: %w", err)
	}
	current, known, err := ours.GetVersions(ctx)
	if err != nil {
		return fmt.Errorf("read the schema version: %w", err)
	}
	if current > known {
		return fmt.Errorf("%w (its schema is at version %d, and this release knows %d)", ErrNewerSchema, current, known)
	}
	if err := migrateRiver(ctx, pool); err != nil {
		return fmt.Errorf("migrate the job queue: %w", err)
	}
	if _, err := ours.Up(ctx); err != nil {
		return fmt.Errorf("migrate the schema: %w", err)
	}
	return nil
}

// tryMigrationLock leaves conn in a transaction that holds the lock, or in none. Unlike a session's lock, that is safe
// behind a transaction pooler; unlike a lease in a table, it ends with its process. Waiting outside a transaction
// leaves the pooler's connections to the replica that is migrating.
func tryMigrationLock(ctx context.Context, conn *pgx.Conn) (bool, error) {
	tx, err := conn.BeginTx(ctx, pgx.TxOptions{IsoLevel: pgx.ReadCommitted})
	if err != nil {
		return false, err
	}
	var locked bool
	if err := tx.QueryRow(ctx, `SELECT pg_try_advisory_xact_lock($1)`, int64(migrationLock)).Scan(&locked); err != nil {
		return false, err
	}
	if !locked {
		return false, tx.Rollback(ctx)
	}
	_, err = tx.Exec(ctx, `SELECT set_config(name, '0', true) FROM pg_settings
		WHERE name IN ('idle_in_transaction_session_timeout', 'transaction_timeout')`)
	return true, err
}

func migrateRiver(ctx context.Context, pool *pgxpool.Pool) error {
	migrator, err := rivermigrate.New(riverpgxv5.New(pool), &rivermigrate.Config{Logger: slog.New(slog.DiscardHandler)})
	if err != nil {
		return err
	}
	if _, err := migrator.Migrate(ctx, rivermigrate.DirectionUp, nil); err != nil {
		return err
	}
	var current int
	if err := pool.QueryRow(ctx, `SELECT max(version) FROM river_migration WHERE line = 'main'`).Scan(&current); err != nil {
		return err
	}
	all := migrator.AllVersions()
	if known := all[len(all)-1].Version; current > known {
		return fmt.Errorf("%w (its queue is at version %d, and this release knows %d)", ErrNewerSchema, current, known)
	}
	return nil
}

// poll calls try until it succeeds or fails.
func poll(ctx context.Context, try func() (bool, error)) error {
	for {
		if done, err := try(); done || err != nil {
			return err
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(50 * time.Millisecond):
		}
	}
}
