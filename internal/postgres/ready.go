package postgres

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/pressly/goose/v3"

	"github.com/genietrail/genietrail/migrations"
)

const readyTimeout = 2 * time.Second

// Ready's errors are one of these or ErrNewerSchema. They hold no address or name, so anyone may be shown them.
var (
	ErrUnreachable = errors.New("the database does not answer")
	ErrReadOnly    = errors.New("the database is read-only: point genietrail at the primary")
	ErrOlderSchema = errors.New("the database's schema is missing or older than this release: restart genietrail to migrate it")
)

// Ready says within two seconds whether this release can work with the database through pool.
func Ready(ctx context.Context, pool *pgxpool.Pool) error {
	ctx, cancel := context.WithTimeout(ctx, readyTimeout)
	defer cancel()
	known, err := newestMigration()
	if err != nil {
		return err
	}
	var (
		readOnly bool
		current  int64
	)
	ask := func() error {
		return pool.QueryRow(ctx, `SELECT current_setting('transaction_read_only')::boolean, coalesce(max(version_id), 0) FROM goose_db_version`).
			Scan(&readOnly, &current)
	}
	if err = ask(); err != nil {
		err = ask() // that connection may have been left over from before a restart
	}
	const undefinedTable = "42P01"
	pgErr, refused := errors.AsType[*pgconn.PgError](err)
	switch {
	case err != nil && (!refused || pgErr.Code != undefinedTable):
		return ErrUnreachable
	case readOnly:
		pool.Reset() // after a failover, only a new connection finds the new primary
		return ErrReadOnly
	case current > known:
		return ErrNewerSchema
	case current < known:
		return ErrOlderSchema
	}
	return nil
}

func newestMigration() (int64, error) {
	names, err := fs.Glob(migrations.FS, "*.sql")
	if err != nil {
		return 0, fmt.Errorf("list the migrations: %w", err)
	}
	return goose.NumericComponent(names[len(names)-1])
}
