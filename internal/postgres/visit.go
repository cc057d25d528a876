package postgres

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"go.uber.org/zap"

	"github.com/genietrail/genietrail/internal/postgres/internal/child"
)

// Visit lets PostgreSQL's client programs at a private database.
type Visit struct {
	bin, socketDir string
	started        *Server // nil if the service's own is running
}

// RequirePrivate fails unless dataDir holds a cluster.
func RequirePrivate(dataDir string) error {
	_, err := os.Stat(filepath.Join(dataDir, homeName, clusterName))
	if errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("there is no private database in %s", dataDir)
	}
	return err
}

// VisitPrivate finds the server that is running on dataDir, or else starts one until End.
func VisitPrivate(ctx context.Context, dataDir string, log *zap.Logger) (*Visit, error) {
	server, err := StartPrivate(ctx, dataDir, log)
	if err == nil {
		return &Visit{bin: server.bin, socketDir: server.socketDir, started: server}, nil
	}
	if !errors.Is(err, ErrInUse) {
		return nil, err
	}
	if err := RequirePrivate(dataDir); err != nil { // its owner is still making it
		return nil, err
	}
	path, err := filepath.Abs(filepath.Join(dataDir, homeName))
	if err != nil {
		return nil, err
	}
	home, err := child.OpenDir(path)
	if err != nil {
		return nil, err
	}
	defer home.Close()
	bin, err := prepareCluster(ctx, home, log)
	return &Visit{bin: bin, socketDir: socketDirOf(path)}, err
}

// Command prepares a program that connects to our database by default. The server's own programs come before the PATH's.
func (v *Visit) Command(ctx context.Context, program string, args ...string) *exec.Cmd {
	if own, err := exec.LookPath(filepath.Join(v.bin, program)); err == nil {
		program = own
	}
	cmd := exec.CommandContext(ctx, program, args...)
	// Variables that are meant for another server, such as PGSERVICE, would win over ours.
	cmd.Env = slices.DeleteFunc(os.Environ(), func(entry string) bool { return strings.HasPrefix(entry, "PG") })
	cmd.Env = append(cmd.Env, "PGHOST="+v.socketDir, "PGPORT="+privatePort, "PGUSER="+privateName, "PGDATABASE="+privateName)
	return cmd
}

// End stops the server if the visit started it.
func (v *Visit) End() error {
	if v.started == nil {
		return nil
	}
	return v.started.Stop()
}
