package postgres

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"

	"go.uber.org/zap"

	"github.com/genietrail/genietrail/internal/postgres/internal/child"
)

const (
	homeName    = "postgres"
	clusterName = "data"
	// draftName is where a cluster is built. It is never served, so it alone may be erased.
	draftName = "data.incomplete"
)

// Our role needs no password, because only our user and root can reach the socket.
const accessRules = `local all ` + privateName + ` trust
local all all scram-sha-256
`

// tuning replaces initdb's postgresql.conf. ALTER SYSTEM overrides it.
const tuning = `max_connections = 200
shared_buffers = 256MB
work_mem = 16MB
maintenance_work_mem = 128MB
max_wal_size = 2GB
random_page_cost = 1.1
jit = off
timezone = 'UTC'
log_checkpoints = off
`

// prepareCluster makes sure that home holds a cluster, and returns the directory of the programs that can run it.
func prepareCluster(ctx context.Context, home *child.Dir, log *zap.Logger) (string, error) {
	// A Root, because home's account could otherwise plant a link for us to write through.
	root, err := os.OpenRoot(home.Name())
	if err != nil {
		return "", err
	}
	defer root.Close()
	major, err := clusterMajor(root)
	if err != nil {
		return "", err
	}
	bin, err := machineInstalls().find(ctx, home, major, log)
	if err != nil || major != anyMajor {
		return bin, err
	}
	log.Info("creating the private database", zap.String("directory", home.Name()))
	if err := createCluster(ctx, home, root, bin); err != nil {
		return "", fmt.Errorf("create a cluster in %s: %w", home.Name(), err)
	}
	return bin, nil
}

// clusterMajor returns the PostgreSQL version that made the cluster, or anyMajor if there is none yet.
func clusterMajor(root *os.Root) (int, error) {
	if _, err := root.Lstat(clusterName); errors.Is(err, fs.ErrNotExist) {
		return anyMajor, nil
	}
	dir := filepath.Join(root.Name(), clusterName)
	content, err := os.ReadFile(filepath.Join(dir, "PG_VERSION"))
	if err != nil {
		return 0, fmt.Errorf("%s is not a usable cluster; restore it, or move it away to start empty: %w", dir, err)
	}
	major, err := strconv.Atoi(strings.TrimSpace(string(content)))
	if err != nil || major < oldestMajor {
		return 0, fmt.Errorf("%s is not a cluster of PostgreSQL %d or later; restore it, or move it away to start empty", dir, oldestMajor)
	}
	return major, nil
}

func createCluster(ctx context.Context, home *child.Dir, root *os.Root, bin string) error {
	if err := root.RemoveAll(draftName); err != nil {
		return err
	}
	// Sorting by bytes keeps indexes valid when the C library changes. Character classes must know every alphabet, or
	// pg_trgm and ILIKE see only ASCII.
	ctype := "C.UTF-8"
	if runtime.GOOS == "darwin" {
		ctype = "en_US.UTF-8"
	}
	initdb := home.Command(filepath.Join(bin, "initdb"), "--pgdata", filepath.Join(home.Inside(), draftName),
		"--username", privateName, "--encoding", "UTF8", "--locale", "C", "--lc-ctype", ctype,
		"--auth", "reject", "--data-checksums", "--no-instructions")
	if err := child.Run(ctx, initdb); err != nil {
		return fmt.Errorf("initdb: %w", err)
	}
	for name, content := range map[string]string{"pg_hba.conf": accessRules, "postgresql.conf": tuning} {
		if err := overwrite(root, filepath.Join(draftName, name), content); err != nil {
			return err
		}
	}
	if err := root.Rename(draftName, clusterName); err != nil {
		return err
	}
	// A rename that a power cut undid would turn real data back into a draft.
	return home.Sync()
}

// overwrite keeps the file's owner and mode.
func overwrite(root *os.Root, name, content string) error {
	file, err := root.OpenFile(name, os.O_WRONLY|os.O_TRUNC, 0)
	if err != nil {
		return err
	}
	_, err = file.WriteString(content)
	return errors.Join(err, file.Sync(), file.Close())
}
