package postgres

import (
	"context"
	"crypto/hmac"
	"crypto/pbkdf2"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"fmt"
	"net"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/genietrail/genietrail/internal/problem"
)

const (
	// loginPrefix and the database's oid name the login's role. Roles belong to the whole server, and an oid to one database.
	loginPrefix = "genietrail_reader_"
	// loginLock is the key of an advisory lock: "geniesql" in ASCII. Two grants on one view at once would fail.
	loginLock       = 0x67656e696573716c
	loginTimeout    = "60s"
	loginSessions   = 20
	scramIterations = 4096

	insufficientPrivilege = "42501"
)

// Login is a read-only login to the SQL views.
type Login struct {
	URL              string   `json:"url" doc:"For psql and most drivers. It holds the password"`
	Host             string   `json:"host"`
	Port             int      `json:"port"`
	Database         string   `json:"database"`
	User             string   `json:"user"`
	Password         string   `json:"password" doc:"Shown once"`
	SSLMode          string   `json:"sslmode"`
	Views            []string `json:"views" nullable:"false"`
	StatementTimeout string   `json:"statement_timeout"`
}

// reader is the login's role in this database.
type reader struct {
	name, database, schema, owner string
	exists                        bool
}

func quoted(name ...string) string { return pgx.Identifier(name).Sanitize() }

func lockReader(ctx context.Context, tx pgx.Tx) (r reader, err error) {
	if _, err := tx.Exec(ctx, `SELECT pg_advisory_xact_lock($1)`, int64(loginLock)); err != nil {
		return r, err
	}
	err = tx.QueryRow(ctx, `SELECT $1 || d.oid, d.datname, current_schema(), current_user, EXISTS (SELECT FROM pg_roles WHERE rolname = $1 || d.oid)
		FROM pg_database d WHERE d.datname = current_database()`, loginPrefix).Scan(&r.name, &r.database, &r.schema, &r.owner, &r.exists)
	return r, err
}

// RotateLogin makes the login, or gives it a new password. gateway is the way into the private server, and nil for another.
func RotateLogin(ctx context.Context, tx pgx.Tx, gateway *Gateway) (Login, error) {
	r, err := lockReader(ctx, tx)
	if err != nil {
		return Login{}, r.explain(err)
	}
	config := tx.Conn().Config().Config
	login := Login{
		Host: config.Host, Port: int(config.Port), Database: config.Database, SSLMode: sslMode(config),
		User: r.name, Password: strings.ToLower(rand.Text()), StatementTimeout: loginTimeout,
	}
	if err := r.admit(ctx, tx, login.Password); err != nil {
		return Login{}, r.explain(err)
	}
	r.exists = true
	if login.Views, err = r.grantViews(ctx, tx); err != nil {
		return Login{}, r.explain(err)
	}
	if gateway != nil {
		login.Host = loopback
		if login.Port, err = gateway.Open(ctx); err != nil {
			return Login{}, err
		}
	}
	if login.Database == "" {
		login.Database = r.database
	}
	login.URL = login.url()
	return login, nil
}

func (r reader) admit(ctx context.Context, tx pgx.Tx, password string) error {
	verifier, err := scramVerifier(password)
	if err != nil {
		return err
	}
	role := quoted(r.name)
	statements := []string{
		fmt.Sprintf("ALTER ROLE %s LOGIN CONNECTION LIMIT %d PASSWORD '%s' VALID UNTIL 'infinity'", role, loginSessions, verifier),
		// A role may change its own defaults, so they are put back at each rotation.
		fmt.Sprintf("ALTER ROLE %s RESET ALL", role),
		fmt.Sprintf("ALTER ROLE %s IN DATABASE %s RESET ALL", role, quoted(r.database)),
		fmt.Sprintf("ALTER ROLE %s SET default_transaction_read_only = on", role),
		fmt.Sprintf("ALTER ROLE %s SET statement_timeout = '%s'", role, loginTimeout),
		fmt.Sprintf("ALTER ROLE %s SET idle_in_transaction_session_timeout = '%s'", role, loginTimeout),
		fmt.Sprintf("ALTER ROLE %s SET search_path = %s", role, quoted(r.schema)),
		fmt.Sprintf("GRANT CONNECT ON DATABASE %s TO %s", quoted(r.database), role),
		fmt.Sprintf("GRANT USAGE ON SCHEMA %s TO %s", quoted(r.schema), role),
		fmt.Sprintf("GRANT %s TO CURRENT_USER", role), // a member may end the role's sessions
	}
	if !r.exists {
		statements = slices.Insert(statements, 0, "CREATE ROLE "+role)
	}
	_, err = tx.Exec(ctx, strings.Join(statements, ";\n"))
	return err
}

// grantViews lets the role, if it exists, read every genie_ view, and returns their names. It takes them from the login
// of any other database, whose grants come along when that database is copied or restored.
func (r reader) grantViews(ctx context.Context, tx pgx.Tx) (views []string, err error) {
	rows, _ := tx.Query(ctx, `SELECT c.relname::text, ARRAY(
			SELECT DISTINCT g.rolname::text FROM aclexplode(c.relacl) a JOIN pg_roles g ON g.oid = a.grantee WHERE starts_with(g.rolname, $2))
		FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
		WHERE n.nspname = $1 AND c.relkind = 'v' AND starts_with(c.relname, 'genie_') AND pg_has_role(c.relowner, 'USAGE')
		ORDER BY 1`, r.schema, loginPrefix)
	var (
		view       string
		readers    []string
		statements []string
	)
	_, err = pgx.ForEachRow(rows, []any{&view, &readers}, func() error {
		views = append(views, view)
		if r.exists && !slices.Contains(readers, r.name) {
			statements = append(statements, fmt.Sprintf("GRANT SELECT ON %s TO %s", quoted(r.schema, view), quoted(r.name)))
		}
		for _, other := range readers {
			if other != r.name {
				statements = append(statements, fmt.Sprintf("REVOKE ALL ON %s FROM %s", quoted(r.schema, view), quoted(other)))
			}
		}
		return nil
	})
	if err == nil && len(statements) > 0 {
		_, err = tx.Exec(ctx, strings.Join(statements, ";\n"))
	}
	return views, err
}

// refreshLogin follows a migration, which may have added a view or replaced one.
func refreshLogin(ctx context.Context, pool *pgxpool.Pool) error {
	err := pgx.BeginFunc(ctx, pool, func(tx pgx.Tx) error {
		r, err := lockReader(ctx, tx)
		if err == nil {
			_, err = r.grantViews(ctx, tx)
		}
		return err
	})
	if err != nil {
		return fmt.Errorf("grant the views to the SQL login: %w", err)
	}
	return nil
}

// RevokeLogin keeps the login from connecting until the next RotateLogin, and returns its role's name.
func RevokeLogin(ctx context.Context, tx pgx.Tx) (string, error) {
	r, err := lockReader(ctx, tx)
	if err == nil && r.exists {
		_, err = tx.Exec(ctx, "ALTER ROLE "+quoted(r.name)+" NOLOGIN PASSWORD NULL")
	}
	if err != nil {
		return "", r.explain(err)
	}
	return r.name, nil
}

// EndLoginSessions ends the sessions that an earlier password opened. Call it once the change has committed.
func EndLoginSessions(ctx context.Context, pool *pgxpool.Pool) error {
	_, err := pool.Exec(ctx, `SELECT pg_terminate_backend(a.pid, 1000) FROM pg_stat_activity a
		WHERE a.usename = (SELECT $1 || d.oid FROM pg_database d WHERE d.datname = current_database())`, loginPrefix)
	if err != nil {
		return fmt.Errorf("end the SQL login's sessions: %w", err)
	}
	return nil
}

func (r reader) explain(err error) error {
	if refusal, ok := errors.AsType[*pgconn.PgError](err); !ok || refusal.Code != insufficientPrivilege {
		return fmt.Errorf("change the SQL login: %w", err)
	}
	grant := fmt.Sprintf("ALTER ROLE %s CREATEROLE;", quoted(r.owner))
	if r.exists {
		grant += fmt.Sprintf(" GRANT %s TO %s WITH ADMIN OPTION;", quoted(r.name), quoted(r.owner))
	}
	return problem.Conflict("genietrail's database role may not manage the login's role. Have the server's administrator run: %s", grant)
}

// scramVerifier is what the server stores of a password (RFC 5802). Sending it keeps the password out of the server's log.
func scramVerifier(password string) (string, error) {
	salt := []byte(rand.Text())
	salted, err := pbkdf2.Key(sha256.New, password, salt, scramIterations, sha256.Size)
	if err != nil {
		return "", err
	}
	key := func(name string) []byte {
		mac := hmac.New(sha256.New, salted)
		mac.Write([]byte(name))
		return mac.Sum(nil)
	}
	stored, encode := sha256.Sum256(key("Client Key")), base64.StdEncoding.EncodeToString
	return fmt.Sprintf("SCRAM-SHA-256$%d:%s$%s:%s", scramIterations, encode(salt), encode(stored[:]), encode(key("Server Key"))), nil
}

// sslMode asks of the login's clients what our own connection does.
func sslMode(config pgconn.Config) string {
	switch tls := config.TLSConfig; {
	case slices.ContainsFunc(config.Fallbacks, func(f *pgconn.FallbackConfig) bool { return (f.TLSConfig == nil) != (tls == nil) }):
		return "prefer"
	case tls == nil:
		return "disable"
	case !tls.InsecureSkipVerify:
		return "verify-full"
	case tls.VerifyPeerCertificate != nil:
		return "verify-ca"
	}
	return "require"
}

func (l Login) url() string {
	port := strconv.Itoa(l.Port)
	address := url.URL{
		Scheme: "postgres", User: url.UserPassword(l.User, l.Password), Host: net.JoinHostPort(l.Host, port),
		Path: "/" + l.Database, RawQuery: "sslmode=" + l.SSLMode,
	}
	if strings.HasPrefix(l.Host, "/") {
		address.Host, address.RawQuery = "", fmt.Sprintf("host=%s&port=%s&%s", escapeSocketDir(l.Host), port, address.RawQuery)
	}
	return address.String()
}
