package servicetest

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"
)

// The secrets of every Service, so that several can share a database.
const (
	AdminToken = "gtr_admin-token-of-the-tests"
	SecretKey  = "dGhlIHNlY3JldCBrZXkgb2YgdGhlIHRlc3RzIDAxMjM="
)

const (
	startPatience = 2 * time.Minute
	logTail       = 8 << 10
)

// Service is a running `genietrail serve`. Its methods that return no error fail the test on one.
type Service struct {
	// URL is the service's origin, on a free port.
	URL string
	// Token is sent with each call. It starts as AdminToken.
	Token string

	t      testing.TB
	cmd    *exec.Cmd
	client *http.Client
	log    logBuffer
	done   chan struct{}
	exit   error // set before done is closed
}

// Start starts the service on a database and waits until it is ready. It is killed when the test ends. Each of env is
// NAME=value; the caller's own GENIETRAIL_ and DATABRICKS_ variables are not passed on.
func Start(t testing.TB, databaseURL string, env ...string) *Service {
	t.Helper()
	return Launch(t, []string{"serve"}, append(Environment(databaseURL), env...)...).Ready()
}

// Environment returns the variables that put a service on an external database.
func Environment(databaseURL string) []string {
	return []string{"GENIETRAIL_DATABASE_URL=" + databaseURL, "GENIETRAIL_ADMIN_TOKEN=" + AdminToken, "GENIETRAIL_SECRET_KEY=" + SecretKey}
}

// Launch is Start for any command that serves, with no settings but env and a free port. It waits for nothing.
func Launch(t testing.TB, args []string, env ...string) *Service {
	t.Helper()
	s := &Service{
		Token: AdminToken, t: t, cmd: exec.CommandContext(context.Background(), Binary(t), args...),
		client: &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 64}},
		log:    logBuffer{url: make(chan string, 1)}, done: make(chan struct{}),
	}
	s.cmd.Env = slices.Concat(neutralEnvironment(), []string{"GENIETRAIL_LISTEN=127.0.0.1:0"}, env)
	s.cmd.Stdout, s.cmd.Stderr, s.cmd.SysProcAttr = &s.log, &s.log, endWithParent()
	must(t, s.cmd.Start())
	go func() {
		defer close(s.done)
		s.exit = s.cmd.Wait()
	}()
	t.Cleanup(s.cleanUp)
	return s
}

// Ready waits until a launched `serve` answers.
func (s *Service) Ready() *Service {
	t := s.t
	t.Helper()
	select {
	case s.URL = <-s.log.url:
	case <-s.done:
		t.Fatalf("servicetest: the service ended before it was ready: %v", s.exit)
	case <-time.After(startPatience):
		t.Fatal("servicetest: the service did not become ready")
	}
	must(t, s.request(t.Context(), http.MethodGet, "/readyz", nil, nil))
	return s
}

func neutralEnvironment() []string {
	return slices.DeleteFunc(os.Environ(), func(entry string) bool {
		return strings.HasPrefix(entry, "GENIETRAIL_") || strings.HasPrefix(entry, "DATABRICKS_")
	})
}

func (s *Service) cleanUp() {
	s.Kill()
	s.client.CloseIdleConnections()
	if log := s.Log(); s.t.Failed() {
		s.t.Logf("the end of the log of process %d:\n%s", s.PID(), log[max(len(log)-logTail, 0):])
	}
}

// PID returns the process id.
func (s *Service) PID() int { return s.cmd.Process.Pid }

// Log returns all that the service has written, one JSON object a line.
func (s *Service) Log() string { return s.log.String() }

// Done is closed when the process has ended, for whatever reason.
func (s *Service) Done() <-chan struct{} { return s.done }

// Terminate sends SIGTERM, waits for the end, and returns an error unless the exit was clean.
func (s *Service) Terminate() error { return s.Signal(syscall.SIGTERM) }

// Signal is Terminate with another signal.
func (s *Service) Signal(signal os.Signal) error {
	return errors.Join(s.cmd.Process.Signal(signal), s.Wait())
}

// Wait waits for the end, and returns an error unless the exit was clean.
func (s *Service) Wait() error {
	select {
	case <-s.done:
		return s.exit
	case <-time.After(startPatience):
		s.t.Fatal("servicetest: the service did not end")
		return nil
	}
}

// Kill sends SIGKILL, unless the process has ended, and waits for the end.
func (s *Service) Kill() {
	_ = s.cmd.Process.Kill()
	<-s.done
}

// logBuffer keeps the log, and picks the service's address from it.
type logBuffer struct {
	url chan string

	mu      sync.Mutex
	text    bytes.Buffer
	started bool
}

func (b *logBuffer) Write(p []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.text.Write(p)
	for line := range bytes.Lines(b.text.Bytes()) {
		if b.started {
			break
		}
		var entry struct{ Msg, URL string }
		if b.started = json.Unmarshal(line, &entry) == nil && entry.Msg == "genietrail is ready"; b.started {
			b.url <- entry.URL
		}
	}
	return len(p), nil
}

func (b *logBuffer) String() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.text.String()
}
