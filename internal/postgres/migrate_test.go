package postgres_test

import (
	"context"
	"errors"
	"fmt"
	"testing"
	"testing/fstest"

	"github.com/jackc/pgx/v5/pgxpool"
	"golang.org/x/sync/errgroup"

	"github.com/genietrail/genietrail/internal/postgres"
	"github.com/genietrail/genietrail/internal/postgres/pgtest"
)

func steps(statements ...string) fstest.MapFS {
	files := fstest.MapFS{}
	for i, statement := range statements {
		files[fmt.Sprintf("%04d_step.sql", i+1)] = &fstest.MapFile{Data: []byte("-- +goose Up\n" + statement + ";\n")}
	}
	return files
}

func TestReplicasMigrateTogether(t *testing.T) {
	migrateTogether(t, pgtest.EmptyURL(t))
}

func migrateTogether(t *testing.T, url string) {
	t.Helper()
	var replicas errgroup.Group
	for range 8 {
		pool := pgtest.Open(t, url+"&pool_max_conns=1")
		replicas.Go(func() error { return postgres.Migrate(t.Context(), pool) })
	}
	must(t, replicas.Wait())
	pool := pgtest.Open(t, url)
	if !value[bool](t, pool, "SELECT count(*) > 1 AND count(*) = count(DISTINCT version_id) FROM goose_db_version") {
		t.Error("the migrations were not applied once each")
	}
	run(t, pool, "SELECT FROM river_job")
}

func TestOlderReleaseRefusesNewerSchema(t *testing.T) {
	for _, upgrade := range []string{
		"INSERT INTO goose_db_version (version_id, is_applied) VALUES (9999, true)",
		"INSERT INTO river_migration (line, version) VALUES ('main', 9999)",
	} {
		pool := pgtest.New(t)
		must(t, postgres.Migrate(t.Context(), pool))
		run(t, pool, upgrade)
		if err := postgres.Migrate(t.Context(), pool); !errors.Is(err, postgres.ErrNewerSchema) {
			t.Errorf("after %s: %v", upgrade, err)
		}
	}
}

func TestMigrationResumesAfterItsConnectionsDie(t *testing.T) {
	url := pgtest.EmptyURL(t)
	pool := pgtest.Open(t, url)
	files := steps("CREATE TABLE first ()", "CREATE TABLE second ();\nSELECT pg_advisory_xact_lock(1)")
	gate, err := pool.Begin(t.Context())
	must(t, err)
	defer gate.Rollback(context.Background())
	_, err = gate.Exec(t.Context(), "SELECT pg_advisory_xact_lock(1)")
	must(t, err)

	victim := pgtest.Open(t, url+"&application_name=victim")
	ended := make(chan error, 1)
	go func() { ended <- postgres.MigrateFiles(t.Context(), victim, files) }()
	awaitAdvisoryWait(t, pool, ended)
	run(t, pool, "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE application_name = 'victim'")
	wantError(t, <-ended, "migrate the schema")
	must(t, gate.Rollback(t.Context()))

	must(t, postgres.MigrateFiles(t.Context(), pool, files))
	run(t, pool, "SELECT FROM first, second")
}

func awaitAdvisoryWait(t *testing.T, pool *pgxpool.Pool, ended <-chan error) {
	t.Helper()
	for !value[bool](t, pool, "SELECT EXISTS (SELECT FROM pg_stat_activity WHERE wait_event = 'advisory')") {
		select {
		case err := <-ended:
			t.Fatalf("the migration did not wait: %v", err)
		default:
		}
	}
}

// A concurrent index build waits for every older snapshot, so the lock's transaction must hold none.
func TestMigrationMayBuildAnIndexConcurrently(t *testing.T) {
	files := steps("CREATE TABLE big (n int)", "-- +goose NO TRANSACTION\nCREATE INDEX CONCURRENTLY ON big (n)")
	must(t, postgres.MigrateFiles(t.Context(), pgtest.Open(t, pgtest.EmptyURL(t)+"&lock_timeout=30s"), files))
}
