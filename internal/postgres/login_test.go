package postgres_test

import (
	"fmt"
	"net"
	"net/url"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"go.uber.org/zap"

	"github.com/genietrail/genietrail/internal/postgres"
	"github.com/genietrail/genietrail/internal/postgres/pgtest"
)

func tryRotate(t *testing.T, pool *pgxpool.Pool, gateway *postgres.Gateway) (login postgres.Login, err error) {
	err = pgx.BeginFunc(t.Context(), pool, func(tx pgx.Tx) (err error) {
		login, err = postgres.RotateLogin(t.Context(), tx, gateway)
		return err
	})
	if err == nil {
		err = postgres.EndLoginSessions(t.Context(), pool)
	}
	return login, err
}

func rotate(t *testing.T, pool *pgxpool.Pool, gateway *postgres.Gateway) postgres.Login {
	t.Helper()
	login, err := tryRotate(t, pool, gateway)
	must(t, err)
	return login
}

func refused(t *testing.T, address, want string) {
	t.Helper()
	_, err := postgres.Open(t.Context(), address)
	wantError(t, err, want)
}

func TestLoginReadsTheViewsAndNothingElse(t *testing.T) {
	pool := pgtest.New(t)
	login := rotate(t, pool, nil)
	reader := pgtest.Open(t, login.URL)
	for _, view := range []string{"genie_turns", "genie_steps", "genie_coverage"} {
		if run(t, reader, "SELECT * FROM "+view); !slices.Contains(login.Views, view) {
			t.Errorf("%s is not among %v", view, login.Views)
		}
	}
	reachable := value[[]string](t, reader, `SELECT array_agg(relname::text ORDER BY relname) FROM pg_class WHERE relnamespace = 'public'::regnamespace
		AND has_table_privilege(oid, 'SELECT, INSERT, UPDATE, DELETE, TRUNCATE, REFERENCES, TRIGGER')`)
	if !slices.Equal(reachable, login.Views) {
		t.Errorf("it has rights on %v, and the views are %v", reachable, login.Views)
	}
	for statement, want := range map[string]string{
		"SELECT credential FROM connections":                             "permission denied",
		"CREATE TEMP TABLE mine ()":                                      "read-only",
		"SET TRANSACTION READ WRITE; CREATE TABLE public.mine ()":        "permission denied",
		"SET TRANSACTION READ WRITE; DELETE FROM traces":                 "permission denied",
		"SET TRANSACTION READ WRITE; ALTER VIEW genie_turns RENAME TO x": "must be owner",
	} {
		_, err := reader.Exec(t.Context(), statement)
		wantError(t, err, want)
	}
	if got := value[string](t, reader, "SHOW statement_timeout"); got != "1min" {
		t.Errorf("statement_timeout = %s", got)
	}

	run(t, pool, "CREATE VIEW genie_later AS SELECT 1; CREATE VIEW genies AS SELECT 1")
	must(t, postgres.Migrate(t.Context(), pool))
	run(t, reader, "SELECT * FROM genie_later")
	_, err := reader.Exec(t.Context(), "SELECT * FROM genies")
	wantError(t, err, "permission denied")
}

func TestRotatingAndRevokingEndTheOldLogin(t *testing.T) {
	pool := pgtest.New(t)
	first := rotate(t, pool, nil)
	session, err := pgx.Connect(t.Context(), first.URL)
	must(t, err)
	defer session.Close(t.Context())
	_, err = session.Exec(t.Context(), "SET TRANSACTION READ WRITE; ALTER ROLE CURRENT_USER SET statement_timeout = 0")
	must(t, err)

	second := rotate(t, pool, nil)
	refused(t, first.URL, "password authentication failed")
	if session.Ping(t.Context()) == nil {
		t.Error("the old password's session lives on")
	}
	if got := value[string](t, pgtest.Open(t, second.URL), "SHOW statement_timeout"); got != "1min" {
		t.Errorf("statement_timeout = %s", got)
	}
	must(t, pgx.BeginFunc(t.Context(), pool, func(tx pgx.Tx) error {
		_, err := postgres.RevokeLogin(t.Context(), tx)
		return err
	}))
	refused(t, second.URL, "password authentication failed")
}

func withDatabase(t *testing.T, address, database string) string {
	parsed, err := url.Parse(address)
	must(t, err)
	parsed.Path = path.Join("/", database)
	return parsed.String()
}

func TestACopiedDatabaseDoesNotShareTheLogin(t *testing.T) {
	address := pgtest.URL(t)
	original := pgtest.Open(t, address)
	login := rotate(t, original, nil)
	original.Close()
	admin, name := pgtest.New(t), "copy_of_"+login.Database
	run(t, admin, fmt.Sprintf("CREATE DATABASE %s TEMPLATE %s", name, login.Database))
	copied := pgtest.Open(t, withDatabase(t, address, name))
	must(t, postgres.Migrate(t.Context(), copied))

	_, err := pgtest.Open(t, withDatabase(t, login.URL, name)).Exec(t.Context(), "SELECT FROM genie_turns")
	wantError(t, err, "permission denied")
	if other := rotate(t, copied, nil); other.User == login.User {
		t.Errorf("both logins are %s", login.User)
	}
	run(t, pgtest.Open(t, login.URL), "SELECT FROM genie_turns")
}

func TestLoginNamesTheGrantThatItNeeds(t *testing.T) {
	address := pgtest.EmptyURL(t)
	admin := pgtest.Open(t, address)
	database := admin.Config().ConnConfig.Database
	owner := "owner_of_" + database
	run(t, admin, fmt.Sprintf("CREATE ROLE %s LOGIN PASSWORD 'x'; ALTER DATABASE %s OWNER TO %[1]s", owner, database))
	pool := pgtest.Open(t, address+"&password=x&user="+owner)
	must(t, postgres.Migrate(t.Context(), pool))

	_, err := tryRotate(t, pool, nil)
	wantError(t, err, "CREATEROLE")
	_, grant, _ := strings.Cut(err.Error(), "run: ")
	run(t, admin, grant)
	run(t, pgtest.Open(t, rotate(t, pool, nil).URL), "SELECT FROM genie_turns")
	rotate(t, pool, nil) // with a session to end
}

func TestGatewayAdmitsOnlyTheLoginAndKeepsItsPort(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	server, pool := startPrivate(t, dir, zap.NewNop())
	run(t, pool, "CREATE VIEW genie_one AS SELECT 1")
	login := rotate(t, pool, server.Gateway())
	address := fmt.Sprintf("127.0.0.1:%d", login.Port)
	if !strings.Contains(login.URL, "@"+address+"/genietrail") {
		t.Fatalf("the URL is %s", login.URL)
	}
	run(t, pgtest.Open(t, strings.Replace(login.URL, "disable", "prefer", 1)), "SELECT FROM genie_one")
	refused(t, login.URL+"&password=wrong", "password authentication failed")
	refused(t, login.URL+"&user=genietrail", "admits only")
	refused(t, withDatabase(t, login.URL, "postgres"), "admits only")

	must(t, server.Stop())
	server, _ = startPrivate(t, dir, zap.NewNop())
	run(t, pgtest.Open(t, login.URL), "SELECT FROM genie_one")

	must(t, server.Stop())
	squatter, err := net.Listen("tcp", address)
	must(t, err)
	defer squatter.Close()
	server, pool = startPrivate(t, dir, zap.NewNop())
	moved := rotate(t, pool, server.Gateway())
	run(t, pgtest.Open(t, moved.URL), "SELECT FROM genie_one")

	must(t, server.Gateway().Shut())
	refused(t, moved.URL, "connection refused")
}
