package postgres

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"

	embedded "github.com/fergusstrange/embedded-postgres/v2"
	"go.uber.org/zap"

	"github.com/genietrail/genietrail/internal/postgres/internal/child"
)

const (
	// anyMajor asks for any version that we support.
	anyMajor = 0
	// preferredMajor is what we download or recommend for a new cluster.
	preferredMajor = 17
)

// installs says where PostgreSQL's programs may come from.
type installs struct {
	dirs     []string                // the preferred first
	download embedded.BinaryProvider // nil if we must not download
}

func machineInstalls() installs {
	found := installs{dirs: slices.DeleteFunc(filepath.SplitList(os.Getenv("PATH")), func(dir string) bool { return !filepath.IsAbs(dir) })}
	for _, pattern := range []string{
		"/usr/lib/postgresql/*/bin", // Debian, Ubuntu
		"/usr/pgsql-*/bin",          // Red Hat
		"/usr/libexec/postgresql*",  // Alpine
		"/usr/local/pgsql/bin",
		"/opt/homebrew/opt/postgresql*/bin",
		"/usr/local/opt/postgresql*/bin",
		"/Applications/Postgres.app/Contents/Versions/*/bin",
	} {
		matches, _ := filepath.Glob(pattern) // It fails only for a malformed pattern.
		slices.Reverse(matches)
		found.dirs = append(found.dirs, matches...)
	}
	// Root's cache is closed to the account that would run the programs, and root can install a package.
	if cache, err := os.UserCacheDir(); err == nil && os.Geteuid() != 0 {
		found.download = embedded.DownloadProvider{CacheDir: filepath.Join(cache, "genietrail")}
	}
	return found
}

// find returns a directory of programs of the given major version that home's account can run.
func (i installs) find(ctx context.Context, home *child.Dir, major int, log *zap.Logger) (string, error) {
	for _, dir := range i.dirs {
		if found, err := installedMajor(home, dir); err == nil && (found == major || major == anyMajor && found >= oldestMajor) {
			return dir, nil
		}
	}
	if i.download == nil {
		return "", notInstalled(major)
	}
	log.Info("PostgreSQL is not installed: using a downloaded build, which the first start fetches")
	dir, err := i.fetch(ctx, home, cmp.Or(major, preferredMajor))
	if err != nil {
		return "", fmt.Errorf("%w (a downloaded build did not work either: %w)", notInstalled(major), err)
	}
	return dir, nil
}

// fetch returns a build whose checksum the library pins, from the cache if it is there.
func (i installs) fetch(ctx context.Context, home *child.Dir, major int) (string, error) {
	version, ok := map[int]embedded.PostgresVersion{15: embedded.V15, 16: embedded.V16, 17: embedded.V17, 18: embedded.V18}[major]
	if !ok {
		return "", errors.New("there is none of that version")
	}
	build, err := i.download.Acquire(ctx, embedded.BinaryRequest{Version: version, GOOS: runtime.GOOS, GOARCH: runtime.GOARCH})
	if err != nil {
		return "", err
	}
	dir := filepath.Join(build.Dir, "bin")
	_, err = installedMajor(home, dir)
	// The lease only guards against pruning, and nothing prunes our cache.
	return dir, errors.Join(err, build.Release())
}

func installedMajor(home *child.Dir, dir string) (int, error) {
	if _, err := exec.LookPath(filepath.Join(dir, "initdb")); err != nil {
		return 0, err
	}
	output, err := home.Command(filepath.Join(dir, "postgres"), "--version").CombinedOutput()
	if err != nil {
		return 0, fmt.Errorf("%w: %s", err, output)
	}
	var major int
	_, err = fmt.Sscanf(string(output), "postgres (PostgreSQL) %d", &major)
	return major, err
}

func notInstalled(major int) error {
	need, apt := fmt.Sprintf("%d or later", oldestMajor), "postgresql"
	if major != anyMajor {
		need, apt = fmt.Sprintf("%d, which made this data directory,", major), fmt.Sprintf("postgresql-%d", major)
	}
	command := "`apt install " + apt + "` or `dnf install postgresql-server postgresql-contrib`"
	if runtime.GOOS == "darwin" {
		command = fmt.Sprintf("`brew install postgresql@%d`", cmp.Or(major, preferredMajor))
	}
	return fmt.Errorf("PostgreSQL %s was not found: install it with %s, or set GENIETRAIL_DATABASE_URL", need, command)
}
