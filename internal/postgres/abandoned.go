package postgres

import (
	"context"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
)

// EndAbandoned ends genietrail's own sessions that hold locks and have waited longer than limit for their process, and
// returns how many there were. A machine that is lost closes no connection, so the server would keep its locks for hours.
// idle_in_transaction_session_timeout would not do: it misses a COPY, and a pooler refuses it as a start-up parameter.
//
// It leaves alone a transaction that only reads, such as an export to a slow client, and the one that guards a migration.
func EndAbandoned(ctx context.Context, pool *pgxpool.Pool, limit time.Duration) (ended int, err error) {
	conn, err := pgx.ConnectConfig(ctx, pool.Config().ConnConfig) // all of the pool's may be waiting for those very locks
	if err != nil {
		return 0, fmt.Errorf("reach the database: %w", err)
	}
	defer conn.Close(ctx)
	err = conn.QueryRow(ctx, `
		SELECT count(pg_terminate_backend(a.pid)) FROM pg_stat_activity a
		WHERE a.datname = current_database() AND a.usename = session_user AND a.application_name = current_setting('application_name')
		  AND a.wait_event_type = 'Client' AND a.state_change < clock_timestamp() - $1::interval
		  AND (a.backend_xid IS NOT NULL OR EXISTS (
			SELECT FROM pg_locks l
			WHERE l.pid = a.pid AND l.locktype = 'advisory' AND (l.classid::bigint << 32 | l.objid::bigint) <> $2))`,
		limit, int64(migrationLock)).Scan(&ended)
	if err != nil {
		return 0, fmt.Errorf("look for abandoned transactions: %w", err)
	}
	return ended, nil
}
