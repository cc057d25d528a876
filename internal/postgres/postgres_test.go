package postgres_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"golang.org/x/sync/errgroup"

	"github.com/genietrail/genietrail/internal/postgres"
	"github.com/genietrail/genietrail/internal/postgres/pgtest"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Fatalf("got error %v, want %q", err, want)
	}
}

func run(t *testing.T, pool *pgxpool.Pool, statement string) {
	t.Helper()
	_, err := pool.Exec(t.Context(), statement)
	must(t, err)
}

func value[T any](t *testing.T, pool *pgxpool.Pool, query string) (result T) {
	t.Helper()
	must(t, pool.QueryRow(t.Context(), query).Scan(&result))
	return result
}

func TestOpenDefaults(t *testing.T) {
	url := pgtest.EmptyURL(t)
	pool := pgtest.Open(t, " "+url+"\r\n")
	if got := pool.Config().MaxConns; got != 16 {
		t.Errorf("pool size = %d, want 16", got)
	}
	if got := pgtest.Open(t, url+"&pool_max_conns=3").Config().MaxConns; got != 3 {
		t.Errorf("pool size = %d, want the URL's 3", got)
	}
	if value[time.Time](t, pool, "SELECT now()").Location() != time.UTC || value[[]time.Time](t, pool, "SELECT ARRAY[now()]")[0].Location() != time.UTC {
		t.Error("times are not scanned in UTC")
	}
}

func TestOpenNeverShowsThePassword(t *testing.T) {
	// Whatever the parser makes of these, the only place they can lead to is an empty directory.
	nowhere := "host=" + t.TempDir()
	for _, url := range []string{
		"postgres://me:hunter2@/db?" + nowhere,
		"postgres://me:hunter2%zz@/db?" + nowhere,
		"postgres://me:a@hunter2@/db?" + nowhere,
		"postgres://me:1/hunter2@/db?" + nowhere,
		"postgres://me@/db?password=hunter2&sslmode=wrong&" + nowhere,
		"postgres://me:hunter2@/db?sslmode=verify-ca&sslrootcert=/no/file&" + nowhere,
		"Postgres://me:hunter2@/db?a=b " + nowhere,
		nowhere + " password = 'hunter2",
		nowhere + " password=a hunter2",
	} {
		if _, err := postgres.Open(t.Context(), url); err == nil || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("Open(%q) = %v", url, err)
		}
	}
}

func TestOpenRefusesUnfitServers(t *testing.T) {
	url := pgtest.EmptyURL(t)
	pool := pgtest.Open(t, url)
	run(t, pool, "CREATE DATABASE ascii ENCODING 'SQL_ASCII' LOCALE 'C' TEMPLATE template0")
	_, err := postgres.Open(t.Context(), url+"&dbname=ascii")
	wantError(t, err, "encoding is SQL_ASCII")
	run(t, pool, "DROP DATABASE ascii WITH (FORCE)")

	// A function that shadows the catalog's plays an old server.
	run(t, pool, `CREATE FUNCTION public.current_setting(text) RETURNS text RETURN '140012'`)
	_, err = postgres.Open(t.Context(), url+"&search_path=public,pg_catalog")
	wantError(t, err, "is PostgreSQL 14, and genietrail needs 15")
}

func TestEveryKindOfQuery(t *testing.T) {
	exerciseQueries(t, pgtest.Open(t, pgtest.EmptyURL(t)))
}

// exerciseQueries sends, from many connections at once, the shapes of call and parameter that sqlc generates.
func exerciseQueries(t *testing.T, pool *pgxpool.Pool) {
	t.Helper()
	type sample struct {
		ID  uuid.UUID
		Doc []byte
		Raw []byte
		At  time.Time
	}
	const workers, rounds = 12, 10
	run(t, pool, "CREATE TABLE sample (id uuid PRIMARY KEY, doc jsonb, raw bytea, at timestamptz)")
	ctx := t.Context()
	roundTrip := func(n int) error {
		ids := []uuid.UUID{uuid.New(), uuid.New(), uuid.New(), uuid.New()}
		doc, raw, at := fmt.Appendf(nil, `{"é": %d}`, n), []byte{0, 255, byte(n)}, time.Unix(int64(n), 0).UTC()
		const insert = "INSERT INTO sample VALUES ($1, $2, $3, $4)"
		if _, err := pool.Exec(ctx, insert, ids[0], doc, raw, at); err != nil {
			return err
		}
		if _, err := pool.Exec(ctx, "INSERT INTO sample SELECT * FROM unnest($1::uuid[], $2::jsonb[], $3::bytea[], $4::timestamptz[])",
			ids[1:2], [][]byte{doc}, [][]byte{raw}, []time.Time{at}); err != nil {
			return err
		}
		if _, err := pool.CopyFrom(ctx, pgx.Identifier{"sample"}, []string{"id", "doc", "raw", "at"},
			pgx.CopyFromRows([][]any{{ids[2], doc, raw, at}})); err != nil {
			return err
		}
		batch := &pgx.Batch{}
		batch.Queue(insert, ids[3], json.RawMessage(doc), raw, at)
		batch.Queue("SELECT $1::int", n)
		if err := pool.SendBatch(ctx, batch).Close(); err != nil {
			return err
		}
		rows, _ := pool.Query(ctx, "SELECT * FROM sample WHERE id = ANY($1) ORDER BY array_position($1, id)", ids)
		got, err := pgx.CollectRows(rows, pgx.RowToStructByPos[sample])
		want := []sample{{ids[0], doc, raw, at}, {ids[1], doc, raw, at}, {ids[2], doc, raw, at}, {ids[3], doc, raw, at}}
		if diff := cmp.Diff(want, got); err == nil && diff != "" {
			return fmt.Errorf("read back (-want +got):\n%s", diff)
		}
		return err
	}
	var group errgroup.Group
	group.SetLimit(workers)
	for n := range workers * rounds {
		group.Go(func() error { return roundTrip(n) })
	}
	must(t, group.Wait())
}
