package postgres

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/jackc/pgx/v5"
	"go.uber.org/zap"

	"github.com/genietrail/genietrail/internal/postgres/internal/child"
)

const (
	// privateName names both our role and our database on the private server.
	privateName = "genietrail"
	// privatePort is only the ending of the socket's name.
	privatePort   = "5432"
	socketName    = ".s.PGSQL." + privatePort
	maxSocketPath = 103
	// stopPatience is the time for a clean shutdown. After it the server quits, and replays its log at the next start.
	stopPatience = 5 * time.Second
)

// Server is a PostgreSQL that runs as our child.
type Server struct {
	bin       string
	socketDir string
	process   *child.Process
	gateway   *Gateway
	releases  []func() error // run by Stop, last first
	stop      func() error
}

// DefaultDataDir returns the platform's usual place for a user's state.
func DefaultDataDir() (string, error) {
	if state := os.Getenv("XDG_STATE_HOME"); filepath.IsAbs(state) {
		return filepath.Join(state, "genietrail"), nil
	}
	home, err := os.UserHomeDir()
	if err != nil {
		return "", fmt.Errorf("find a data directory: %w; set GENIETRAIL_DATA_DIR", err)
	}
	if runtime.GOOS == "darwin" {
		return filepath.Join(home, "Library", "Application Support", "genietrail"), nil
	}
	return filepath.Join(home, ".local", "state", "genietrail"), nil
}

// StartPrivate starts a server on the cluster in dataDir, creating that on first use. It listens only on a Unix socket
// that other users cannot reach. ctx bounds the start alone: the server runs until Stop.
func StartPrivate(ctx context.Context, dataDir string, log *zap.Logger) (*Server, error) {
	s := &Server{}
	s.stop = sync.OnceValue(s.release)
	if err := s.start(ctx, dataDir, log); err != nil {
		return nil, errors.Join(fmt.Errorf("start the private PostgreSQL: %w", err), s.Stop())
	}
	return s, nil
}

// URL returns the address of our database, for Open and for psql. It holds no password.
func (s *Server) URL() string { return s.url(privateName) }

// Gateway returns the SQL login's way in.
func (s *Server) Gateway() *Gateway { return s.gateway }

// Done is closed when the server has ended, for whatever reason. Stop then tells why.
func (s *Server) Done() <-chan struct{} { return s.process.Done() }

// Stop shuts the server down and frees the data directory. It may be called more than once.
func (s *Server) Stop() error { return s.stop() }

func (s *Server) release() error {
	var errs []error
	for _, release := range slices.Backward(s.releases) {
		errs = append(errs, release())
	}
	if err := errors.Join(errs...); err != nil {
		return fmt.Errorf("the private PostgreSQL ended badly: %w", err)
	}
	return nil
}

func (s *Server) start(ctx context.Context, dataDir string, log *zap.Logger) error {
	dataDir, err := filepath.Abs(dataDir)
	if err != nil {
		return err
	}
	lock, err := lockDataDir(dataDir)
	if err != nil {
		return err
	}
	s.releases = append(s.releases, lock.Close)
	home, err := child.OpenDir(filepath.Join(dataDir, homeName))
	if err != nil {
		return err
	}
	s.releases = append(s.releases, home.Close)
	if err := reclaim(ctx, home, log); err != nil {
		return err
	}
	if s.bin, err = prepareCluster(ctx, home, log); err != nil {
		return err
	}
	socketDir, err := s.placeSocket(home)
	if err != nil {
		return err
	}
	cmd := home.Command(filepath.Join(s.bin, "postgres"), serverArguments(home, socketDir)...)
	if s.process, err = child.Start(ctx, cmd, "database system is ready to accept connections", serverLog(log)); err != nil {
		return fmt.Errorf("in %s: %w", home.Name(), err)
	}
	s.releases = append(s.releases, func() error { return s.process.Stop(stopPatience, syscall.SIGQUIT) })
	if err := s.createDatabase(ctx); err != nil {
		return err
	}
	s.gateway = &Gateway{socket: filepath.Join(s.socketDir, socketName), portPath: filepath.Join(dataDir, portFile)}
	s.releases = append(s.releases, s.gateway.stop)
	if err := s.gateway.resume(ctx); err != nil {
		log.Warn("the SQL login cannot connect: free its port and restart, or get a new URL with genietrail sql-url", zap.Error(err))
	}
	return nil
}

// socketDirOf chooses the socket's directory. Where home will not do, the choice is still the same at every start, so
// that a saved URL keeps working.
func socketDirOf(home string) string {
	// Both the server and its clients read the directory as a list.
	if len(filepath.Join(home, socketName)) <= maxSocketPath && !strings.ContainsAny(home, `,"`) {
		return home
	}
	sum := sha256.Sum256([]byte(home))
	return fmt.Sprintf("/tmp/genietrail-%x", sum[:8])
}

// placeSocket prepares the socket's directory, and returns the server's path to it.
func (s *Server) placeSocket(home *child.Dir) (string, error) {
	if s.socketDir = socketDirOf(home.Name()); s.socketDir == home.Name() {
		return home.Inside(), home.Chmod(0o700)
	}
	if err := home.MakePrivate(s.socketDir); err != nil {
		return "", err
	}
	s.releases = append(s.releases, func() error { return os.RemoveAll(s.socketDir) })
	return s.socketDir, nil
}

// serverArguments holds the settings that no configuration file may override.
func serverArguments(home *child.Dir, socketDir string) []string {
	return []string{
		"-D", filepath.Join(home.Inside(), clusterName),
		"--listen_addresses=",
		"--port=" + privatePort,
		"--unix_socket_directories=" + socketDir,
		"--logging_collector=off",
		"--log_destination=stderr",
		"--log_line_prefix=",
		"--lc_messages=C",
		// Errors quote the values that caused them, so they go to the client alone: here LOG ranks above ERROR.
		"--log_min_messages=log",
		"--log_min_error_statement=panic",
		"--log_error_verbosity=terse",
		"--log_statement=none",
		"--log_min_duration_statement=-1",
		"--log_parameter_max_length=0",
	}
}

func serverLog(log *zap.Logger) func(string) {
	return func(line string) {
		level := zap.DebugLevel
		if strings.HasPrefix(line, "PANIC") || strings.Contains(line, "could not") || strings.Contains(line, "terminated by signal") {
			level = zap.WarnLevel
		}
		// A client that hangs up, as one whose request was cancelled does, is no fault of the server's.
		if strings.Contains(line, " client") {
			level = zap.DebugLevel
		}
		log.Log(level, "private PostgreSQL", zap.String("line", line))
	}
}

func (s *Server) createDatabase(ctx context.Context) error {
	conn, err := pgx.Connect(ctx, s.url("postgres"))
	if err != nil {
		return err
	}
	defer conn.Close(ctx)
	var exists bool
	err = conn.QueryRow(ctx, `SELECT EXISTS (SELECT FROM pg_database WHERE datname = $1)`, privateName).Scan(&exists)
	if err != nil || exists {
		return err
	}
	_, err = conn.Exec(ctx, "CREATE DATABASE "+privateName)
	return err
}

func (s *Server) url(database string) string {
	return fmt.Sprintf("postgres://%s@/%s?host=%s&port=%s&sslmode=disable", privateName, database, escapeSocketDir(s.socketDir), privatePort)
}

// escapeSocketDir writes a directory as a URL's parameter. libpq does not read + as a space.
func escapeSocketDir(dir string) string {
	return strings.NewReplacer("+", "%20", "%2F", "/").Replace(url.QueryEscape(dir))
}
