// Package pgtest gives each test a database of its own on a real PostgreSQL. A package that uses it needs
//
//	func TestMain(m *testing.M) { pgtest.Main(m) }
package pgtest

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/url"
	"os"
	"strings"
	"sync"
	"testing"

	"github.com/jackc/pgx/v5/pgxpool"
	"go.uber.org/zap"

	"github.com/genietrail/genietrail/internal/postgres"
)

// shared is the test binary's server. Run sets it, and the first test that needs a database starts it.
var shared *server

type server struct {
	start    func() error
	template func() (string, error)
	dir      string
	process  *postgres.Server
	admin    *pgxpool.Pool
}

// Main runs the tests and exits.
func Main(m *testing.M) { os.Exit(Run(m)) }

// Run runs the tests, removes the server, and returns the exit code. It is for a TestMain that has more to do.
func Run(m *testing.M) int {
	shared = &server{}
	shared.start = sync.OnceValue(shared.boot)
	shared.template = sync.OnceValues(shared.buildTemplate)
	code := m.Run()
	if err := shared.remove(); err != nil {
		fmt.Fprintln(os.Stderr, "pgtest:", err)
		return 1
	}
	return code
}

// New returns a pool on a fresh, migrated database.
func New(t testing.TB) *pgxpool.Pool {
	t.Helper()
	return Open(t, URL(t))
}

// URL returns the address of a fresh, migrated database, which is dropped when the test ends.
func URL(t testing.TB) string {
	t.Helper()
	s := started(t)
	template, err := s.template()
	must(t, err)
	return s.database(t, template)
}

// EmptyURL is like URL, but the database has no schema.
func EmptyURL(t testing.TB) string {
	t.Helper()
	return started(t).database(t, "template0")
}

// Open returns a pool that is closed when the test ends.
func Open(t testing.TB, url string) *pgxpool.Pool {
	t.Helper()
	pool, err := postgres.Open(t.Context(), url)
	must(t, err)
	t.Cleanup(pool.Close)
	return pool
}

func started(t testing.TB) *server {
	t.Helper()
	if shared == nil {
		t.Fatal("pgtest: add to this package: func TestMain(m *testing.M) { pgtest.Main(m) }")
	}
	must(t, shared.start())
	return shared
}

func (s *server) boot() (err error) {
	ctx := context.Background()
	if s.dir, err = os.MkdirTemp("", "pgtest-"); err != nil {
		return err
	}
	if s.process, err = postgres.StartPrivate(ctx, s.dir, zap.NewNop()); err != nil {
		return err
	}
	if s.admin, err = postgres.Open(ctx, s.process.URL()); err != nil {
		return err
	}
	for _, statement := range []string{
		"ALTER SYSTEM SET fsync = off",
		"ALTER SYSTEM SET full_page_writes = off",
		"SELECT pg_reload_conf()",
	} {
		if _, err := s.admin.Exec(ctx, statement); err != nil {
			return err
		}
	}
	return nil
}

func (s *server) buildTemplate() (string, error) {
	const name = "migrated"
	ctx := context.Background()
	if _, err := s.admin.Exec(ctx, "CREATE DATABASE "+name); err != nil {
		return "", err
	}
	pool, err := postgres.Open(ctx, s.url(name))
	if err != nil {
		return "", err
	}
	defer pool.Close()
	return name, postgres.Migrate(ctx, pool)
}

func (s *server) database(t testing.TB, template string) string {
	t.Helper()
	name := "test_" + strings.ToLower(rand.Text())
	_, err := s.admin.Exec(t.Context(), "CREATE DATABASE "+name+" TEMPLATE "+template+" STRATEGY file_copy")
	must(t, err)
	t.Cleanup(func() {
		_, err := s.admin.Exec(context.Background(), "DROP DATABASE "+name+" WITH (FORCE)")
		must(t, err)
	})
	return s.url(name)
}

func (s *server) url(database string) string {
	address, _ := url.Parse(s.process.URL()) // boot has connected to it.
	address.Path = "/" + database
	return address.String()
}

func (s *server) remove() error {
	if s.admin != nil {
		s.admin.Close()
	}
	var err error
	if s.process != nil {
		err = s.process.Stop()
	}
	return errors.Join(err, os.RemoveAll(s.dir))
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal("pgtest: ", err)
	}
}
