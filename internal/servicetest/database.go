package servicetest

import (
	"os"
	"testing"

	"go.uber.org/zap"

	"github.com/genietrail/genietrail/internal/postgres"
)

// DurableURL starts a PostgreSQL for this test alone, as `genietrail serve` would, and returns the address of its empty
// database. Unlike pgtest's, it has fsync on.
func DurableURL(t testing.TB) string {
	t.Helper()
	dir, err := os.MkdirTemp("", "servicetest-pg-") // the server's account cannot enter t.TempDir
	must(t, err)
	t.Cleanup(func() { must(t, os.RemoveAll(dir)) })
	server, err := postgres.StartPrivate(t.Context(), dir, zap.NewNop())
	must(t, err)
	t.Cleanup(func() { _ = server.Stop() }) // a last checkpoint that is cut short loses nothing that we want
	return server.URL()
}
