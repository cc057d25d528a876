package postgres_test

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/jackc/pgx/v5/pgxpool"
	"go.uber.org/zap"
	"go.uber.org/zap/zaptest/observer"

	"github.com/genietrail/genietrail/internal/postgres"
	"github.com/genietrail/genietrail/internal/postgres/pgtest"
)

func startPrivate(t *testing.T, dir string, log *zap.Logger) (*postgres.Server, *pgxpool.Pool) {
	t.Helper()
	server, err := postgres.StartPrivate(t.Context(), dir, log)
	must(t, err)
	t.Cleanup(func() { _ = server.Stop() })
	return server, pgtest.Open(t, server.URL())
}

func TestPrivateServerKeepsItsData(t *testing.T) {
	t.Parallel()
	dir := filepath.Join(t.TempDir(), strings.Repeat("long, 'odd' & é ", 8))
	must(t, os.MkdirAll(filepath.Join(dir, "postgres", "data.incomplete", "left by a kill"), 0o700))
	first, pool := startPrivate(t, dir, zap.NewNop())
	run(t, pool, "CREATE TABLE kept AS SELECT 42 AS n")
	_, err := postgres.StartPrivate(t.Context(), dir, zap.NewNop())
	wantError(t, err, "another genietrail is using")
	must(t, first.Stop())
	must(t, first.Stop())
	<-first.Done()

	second, pool := startPrivate(t, dir, zap.NewNop())
	if second.URL() != first.URL() {
		t.Errorf("the URL changed from %s to %s", first.URL(), second.URL())
	}
	run(t, pool, "INSERT INTO kept VALUES (1)")
	pidFile, err := os.ReadFile(filepath.Join(dir, "postgres", "data", "postmaster.pid"))
	must(t, err)
	pid, err := strconv.Atoi(strings.Fields(string(pidFile))[0])
	must(t, err)
	must(t, syscall.Kill(pid, syscall.SIGKILL))
	<-second.Done()
	wantError(t, second.Stop(), "signal: killed")

	_, pool = startPrivate(t, dir, zap.NewNop())
	if got := value[int](t, pool, "SELECT sum(n) FROM kept"); got != 43 {
		t.Errorf("sum = %d, want 43", got)
	}
}

func TestPrivateServerIsPrivate(t *testing.T) {
	t.Parallel()
	core, logs := observer.New(zap.DebugLevel)
	dir := filepath.Join(t.TempDir(), "a b")
	server, pool := startPrivate(t, dir, zap.New(core))
	for _, path := range []string{dir, pool.Config().ConnConfig.Host} {
		if info, err := os.Stat(path); err != nil || info.Mode().Perm() != 0o700 {
			t.Errorf("%s: %v, %v; want mode 0700", path, info, err)
		}
	}
	if got := value[string](t, pool, "SHOW listen_addresses"); got != "" {
		t.Errorf("it listens on %q", got)
	}

	run(t, pool, "CREATE ROLE analyst LOGIN PASSWORD 'hunter2'")
	pgtest.Open(t, server.URL()+"&user=analyst&password=hunter2")
	_, err := postgres.Open(t.Context(), server.URL()+"&user=analyst&password=wrong")
	wantError(t, err, "password authentication failed")

	run(t, pool, "CREATE TABLE once (word text PRIMARY KEY)")
	for _, statement := range []string{"INSERT INTO once VALUES ($1), ($1)", "SELECT $1::text::int"} {
		if _, err := pool.Exec(t.Context(), statement, "hunter2"); err == nil {
			t.Errorf("%s did not fail", statement)
		}
	}
	must(t, server.Stop())
	if all := fmt.Sprint(logs.All()); strings.Contains(all, "hunter2") || !strings.Contains(all, "database system is shut down") {
		t.Errorf("the log holds a value, or is cut short: %s", all)
	}
}

func TestPrivateServerKnowsEveryAlphabet(t *testing.T) {
	pool := pgtest.Open(t, pgtest.EmptyURL(t))
	run(t, pool, "CREATE EXTENSION pg_trgm")
	if !value[bool](t, pool, "SELECT cardinality(show_trgm('выручка')) = 8 AND cardinality(show_trgm('売上高')) = 4 AND 'ÉTÉ' ILIKE 'été'") {
		t.Error("letters outside ASCII are not letters")
	}
}

func TestPrivateServerLeavesAStrangeClusterAlone(t *testing.T) {
	for _, c := range []struct{ file, content, want string }{
		{"PG_VERSION", "99\n", "PostgreSQL 99, which made this data directory, was not found"},
		{"PG_VERSION", "9.6\n", "not a cluster of PostgreSQL 15 or later"},
		{"thesis.txt", "precious", "not a usable cluster"},
	} {
		dir := t.TempDir()
		path := filepath.Join(dir, "postgres", "data", c.file)
		must(t, os.MkdirAll(filepath.Dir(path), 0o700))
		must(t, os.WriteFile(path, []byte(c.content), 0o600))
		_, err := postgres.StartPrivate(t.Context(), dir, zap.NewNop())
		wantError(t, err, c.want)
		if got, err := os.ReadFile(path); string(got) != c.content {
			t.Errorf("%s now holds %q, %v", c.file, got, err)
		}
	}
}

func TestDefaultDataDir(t *testing.T) {
	usual := "/home/ana/.local/state/genietrail"
	if runtime.GOOS == "darwin" {
		usual = "/home/ana/Library/Application Support/genietrail"
	}
	t.Setenv("HOME", "/home/ana")
	for state, want := range map[string]string{"": usual, "relative": usual, "/state": "/state/genietrail"} {
		t.Setenv("XDG_STATE_HOME", state)
		if got, err := postgres.DefaultDataDir(); got != want || err != nil {
			t.Errorf("with XDG_STATE_HOME=%q: %q, %v; want %q", state, got, err, want)
		}
	}
	t.Setenv("HOME", "")
	t.Setenv("XDG_STATE_HOME", "")
	_, err := postgres.DefaultDataDir()
	wantError(t, err, "GENIETRAIL_DATA_DIR")
}
