// Package postgres opens the connection pool, migrates the schema, and runs a private server for those who have none.
package postgres

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgtype"
	"github.com/jackc/pgx/v5/pgxpool"
)

const (
	oldestMajor    = 15
	poolSize       = 16
	connectTimeout = 10 * time.Second
	pingTimeout    = 5 * time.Second
)

// Open connects to the database at url and checks that it is one we can use. Sessions and scanned times are in UTC.
//
// The pool works behind a transaction pooler, as long as callers keep nothing in a session beyond a transaction: no
// SET, session advisory lock, temporary table, named statement or LISTEN.
func Open(ctx context.Context, url string) (*pgxpool.Pool, error) {
	config, err := poolConfig(url)
	if err != nil {
		return nil, err
	}
	pool, err := pgxpool.NewWithConfig(ctx, config)
	if err != nil {
		return nil, fmt.Errorf("open the database: %w", err)
	}
	if err := checkServer(ctx, pool); err != nil {
		pool.Close()
		return nil, err
	}
	return pool, nil
}

func poolConfig(url string) (*pgxpool.Config, error) {
	config, err := parseURL(strings.TrimSpace(url))
	if err != nil {
		return nil, err
	}
	if !strings.Contains(url, "pool_max_conns") {
		config.MaxConns = poolSize
	}
	if !strings.Contains(url, "pool_ping_timeout") {
		config.PingTimeout = pingTimeout
	}
	conn := config.ConnConfig
	if !strings.Contains(url, "default_query_exec_mode") {
		// One round trip a query, with typed binary parameters, and no named statement for a pooler to lose.
		conn.DefaultQueryExecMode = pgx.QueryExecModeCacheDescribe
	}
	if conn.ConnectTimeout == 0 {
		conn.ConnectTimeout = connectTimeout
	}
	if conn.RuntimeParams["application_name"] == "" {
		conn.RuntimeParams["application_name"] = "genietrail"
	}
	conn.RuntimeParams["timezone"] = "UTC"
	conn.RuntimeParams["client_encoding"] = "UTF8"
	config.AfterConnect = registerTypes
	return config, nil
}

// parseURL never repeats url: in a malformed one, nobody can tell which part is the password.
func parseURL(url string) (*pgxpool.Config, error) {
	const form = "write postgres://USER:PASSWORD@HOST:PORT/DATABASE, and percent-encode the password or put it in PGPASSWORD"
	config, err := pgxpool.ParseConfig(url)
	if file, ok := errors.AsType[*fs.PathError](err); ok {
		return nil, fmt.Errorf("the database URL names a file that cannot be read: %w", file)
	}
	if err != nil {
		return nil, errors.New("the database URL or one of its options is not valid: " + form)
	}
	if spillsPassword(&config.ConnConfig.Config) {
		return nil, errors.New("the database URL is ambiguous: " + form)
	}
	return config, nil
}

// spillsPassword reports whether an unescaped @ or / in the password, or a wrong scheme, made the parser take part of
// it for a host, a database or an option, all of which connection errors show.
func spillsPassword(config *pgconn.Config) bool {
	for name, value := range config.RuntimeParams {
		if strings.ContainsAny(name, "@:") || strings.Contains(value, "@") && name != "application_name" {
			return true
		}
	}
	isSocket := strings.HasPrefix(config.Host, "/")
	return strings.Contains(config.Database, "@") || !isSocket && strings.Contains(config.Host, "@")
}

func registerTypes(_ context.Context, conn *pgx.Conn) error {
	for arrayOID, element := range map[uint32]*pgtype.Type{
		pgtype.TimestamptzArrayOID: {Name: "timestamptz", OID: pgtype.TimestamptzOID, Codec: &pgtype.TimestamptzCodec{ScanLocation: time.UTC}},
		pgtype.UUIDArrayOID:        {Name: "uuid", OID: pgtype.UUIDOID, Codec: uuidCodec{}},
	} {
		conn.TypeMap().RegisterType(element)
		conn.TypeMap().RegisterType(&pgtype.Type{Name: "_" + element.Name, OID: arrayOID, Codec: &pgtype.ArrayCodec{ElementType: element}})
	}
	return nil
}

func checkServer(ctx context.Context, pool *pgxpool.Pool) error {
	var (
		major    int
		encoding string
	)
	err := pool.QueryRow(ctx, `SELECT current_setting('server_version_num')::int / 10000, current_setting('server_encoding')`).
		Scan(&major, &encoding)
	switch {
	case err != nil:
		return fmt.Errorf("reach the database: %w", err)
	case major < oldestMajor:
		return fmt.Errorf("the database server is PostgreSQL %d, and genietrail needs %d or later", major, oldestMajor)
	case encoding != "UTF8":
		return fmt.Errorf("the database's encoding is %s, and genietrail needs UTF8; make one with: "+
			"CREATE DATABASE genietrail ENCODING 'UTF8' TEMPLATE template0", encoding)
	}
	return nil
}
