package postgres

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"time"

	"go.uber.org/zap"

	"github.com/genietrail/genietrail/internal/postgres/internal/child"
)

const orphanPatience = time.Minute

// ErrInUse means that another process has the data directory.
var ErrInUse = errors.New("another genietrail is using")

// lockDataDir keeps other instances out of dataDir until the file is closed or this process ends.
func lockDataDir(dataDir string) (*os.File, error) {
	if err := os.MkdirAll(dataDir, 0o700); err != nil {
		return nil, err
	}
	file, err := os.OpenFile(filepath.Join(dataDir, "lock"), os.O_CREATE|os.O_RDWR, 0o600)
	if err != nil {
		return nil, err
	}
	locked, err := tryLock(file)
	if locked {
		return file, nil
	}
	if err == nil {
		err = fmt.Errorf("%w %s: stop it, choose another --data-dir, or give replicas one GENIETRAIL_DATABASE_URL", ErrInUse, dataDir)
	}
	return nil, errors.Join(err, file.Close())
}

// reclaim locks home. Every process of a server inherits that lock, so finding it taken proves that the server of a
// killed instance lives on, which the process id in a file could not. That server is stopped first.
func reclaim(ctx context.Context, home *child.Dir, log *zap.Logger) error {
	if locked, err := tryLock(home.File); locked || err != nil {
		return err
	}
	log.Info("stopping the PostgreSQL that an earlier run left behind")
	interruptOrphan(home)
	ctx, cancel := context.WithTimeout(ctx, orphanPatience)
	defer cancel()
	if err := poll(ctx, func() (bool, error) { return tryLock(home.File) }); err != nil {
		return fmt.Errorf("wait for an earlier run's PostgreSQL in %s to end: %w", home.Name(), err)
	}
	return nil
}

// interruptOrphan reports no failure: a server without its file or its first process is ending by itself.
func interruptOrphan(home *child.Dir) {
	content, _ := os.ReadFile(filepath.Join(home.Name(), clusterName, "postmaster.pid"))
	firstLine, _, _ := strings.Cut(string(content), "\n")
	pid, _ := strconv.Atoi(firstLine)
	if group, err := syscall.Getpgid(pid); err == nil && pid > 1 && group == pid {
		_ = syscall.Kill(pid, syscall.SIGINT)
	}
}

func tryLock(file *os.File) (bool, error) {
	switch err := syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB); {
	case errors.Is(err, syscall.EWOULDBLOCK):
		return false, nil
	case err != nil:
		return false, fmt.Errorf("lock %s: %w", file.Name(), err)
	}
	return true, nil
}
