package pgtest

import (
	"crypto/rand"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/genietrail/genietrail/internal/postgres/internal/child"
)

// Few server connections, taken in turn, make anything that leans on a session fail quickly.
const pgbouncerConfig = `[databases]
pooled = host='%s' port=%d dbname=%s user=%s
[pgbouncer]
unix_socket_dir = %s
listen_port = 6432
auth_type = any
pool_mode = transaction
default_pool_size = 5
server_round_robin = 1
max_client_conn = 500
`

// PgBouncer starts a PgBouncer in transaction mode before the database at url, which is one from this package or of a
// private server, and returns the address to use instead. Tests that call it need the build tag integration.
func PgBouncer(t testing.TB, url string) string {
	t.Helper()
	program, err := exec.LookPath("pgbouncer")
	if err != nil {
		program = "/usr/sbin/pgbouncer" // not on an ordinary user's PATH in Debian
	}
	target, err := pgconn.ParseConfig(url)
	must(t, err)
	home, err := child.OpenDir(target.Host)
	must(t, err)
	defer home.Close()

	// Its own files go under /tmp, where a socket's path is short enough and the server's account can reach them.
	dir := filepath.Join("/tmp", "pgbouncer-"+rand.Text())
	must(t, home.MakePrivate(dir))
	t.Cleanup(func() { must(t, os.RemoveAll(dir)) })
	config := filepath.Join(dir, "pgbouncer.ini")
	must(t, os.WriteFile(config, fmt.Appendf(nil, pgbouncerConfig, home.Inside(), target.Port, target.Database, target.User, dir), 0o644))

	process, err := child.Start(t.Context(), home.Command(program, config), "process up", func(string) {})
	if err != nil {
		t.Fatal("pgtest: start PgBouncer (apt install pgbouncer): ", err)
	}
	// An interrupted PgBouncer waits for its clients, so it is killed, and its exit status says nothing.
	t.Cleanup(func() { _ = process.Stop(0, os.Kill) })
	return fmt.Sprintf("postgres://%s@/pooled?host=%s&port=6432&sslmode=disable", target.User, dir)
}
