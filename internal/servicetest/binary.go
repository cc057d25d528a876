// Package servicetest runs the real genietrail binary as a child process, for tests and benchmarks. A package that uses
// it needs
//
//	func TestMain(m *testing.M) { servicetest.Main(m) }
//
// which also does the work of pgtest.Main.
package servicetest

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"

	"github.com/genietrail/genietrail/internal/postgres/pgtest"
)

// built is the test process's binary. Main sets it, and the first test that needs the binary builds it.
var built func() (path string, err error)

// Main runs the tests and exits.
func Main(m *testing.M) { os.Exit(Run(m)) }

// Run runs the tests, removes the binary, and returns the exit code. It is for a TestMain that has more to do.
func Run(m *testing.M) int {
	dir, err := os.MkdirTemp("", "servicetest-")
	if err != nil {
		fmt.Fprintln(os.Stderr, "servicetest:", err)
		return 1
	}
	defer os.RemoveAll(dir)
	built = sync.OnceValues(func() (string, error) { return build(filepath.Join(dir, "genietrail")) })
	return pgtest.Run(m)
}

// Binary returns the path of genietrail, built from this checkout.
func Binary(t testing.TB) string {
	t.Helper()
	if built == nil {
		t.Fatal("servicetest: add to this package: func TestMain(m *testing.M) { servicetest.Main(m) }")
	}
	path, err := built()
	must(t, err)
	return path
}

func build(path string) (string, error) {
	cmd := exec.CommandContext(context.Background(), "go", "build", "-buildvcs=false", "-o", path, "github.com/genietrail/genietrail/cmd/genietrail")
	if output, err := cmd.CombinedOutput(); err != nil {
		return "", fmt.Errorf("build genietrail: %w\n%s", err, output)
	}
	return path, nil
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal("servicetest: ", err)
	}
}
