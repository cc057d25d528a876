package servicetest

import (
	"fmt"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"go.uber.org/zap"

	"github.com/genietrail/genietrail/internal/postgres"
)

// Database is a PostgreSQL for one test alone, run as `genietrail serve` would. Unlike pgtest's, it has fsync on.
type Database struct {
	t      testing.TB
	dir    string
	server *postgres.Server
}

// DurableURL returns the address of a new, empty Database.
func DurableURL(t testing.TB) string {
	t.Helper()
	return NewDatabase(t).URL()
}

// NewDatabase starts an empty Database.
func NewDatabase(t testing.TB) *Database {
	t.Helper()
	d := &Database{t: t, dir: DataDir(t)}
	d.Start()
	t.Cleanup(d.Stop)
	return d
}

// DataDir returns a data directory that is removed when the test ends. Unlike t.TempDir, it is short enough to hold the
// database's socket.
func DataDir(t testing.TB) string {
	t.Helper()
	dir, err := os.MkdirTemp("", "servicetest-pg-")
	must(t, err)
	t.Cleanup(func() { must(t, os.RemoveAll(dir)) })
	return dir
}

// URL returns the database's address, which stays the same across restarts.
func (d *Database) URL() string { return d.server.URL() }

// Start starts the server again after Stop or Crash.
func (d *Database) Start() {
	d.t.Helper()
	server, err := postgres.StartPrivate(d.t.Context(), d.dir, zap.NewNop())
	must(d.t, err)
	d.server = server
}

// Stop shuts the server down. A last checkpoint that is cut short loses nothing.
func (d *Database) Stop() { _ = d.server.Stop() }

// Crash ends the server without a checkpoint, so that its next start replays the log.
func (d *Database) Crash() {
	d.t.Helper()
	content, err := os.ReadFile(filepath.Join(d.dir, "postgres", "data", "postmaster.pid"))
	must(d.t, err)
	var pid int
	_, err = fmt.Sscan(string(content), &pid)
	must(d.t, err)
	must(d.t, syscall.Kill(pid, syscall.SIGQUIT))
	<-d.server.Done()
	d.Stop()
}
