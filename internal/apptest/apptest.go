// Package apptest runs the whole service for a test: on real PostgreSQL, against a simulated workspace, in virtual time.
// A package that uses it needs pgtest.Main.
package apptest

import (
	"context"
	"net/http"
	"net/http/httptest"
	"sync"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
	"go.uber.org/zap"
	"go.uber.org/zap/zaptest/observer"

	"github.com/genietrail/genietrail/connector"
	"github.com/genietrail/genietrail/coverage"
	"github.com/genietrail/genietrail/internal/access"
	"github.com/genietrail/genietrail/internal/app"
	"github.com/genietrail/genietrail/internal/fakeworkspace"
	"github.com/genietrail/genietrail/internal/jobs"
	"github.com/genietrail/genietrail/internal/page"
	"github.com/genietrail/genietrail/internal/postgres/pgtest"
	"github.com/genietrail/genietrail/internal/secret"
	"github.com/genietrail/genietrail/internal/trace"
	"github.com/genietrail/genietrail/inventory"
)

// The tokens of every Env.
const (
	AdminToken   = "gtr_admin-token-of-the-tests"
	MetricsToken = "metrics-token-of-the-tests"
)

// Clock is virtual time. It moves only when told to.
type Clock struct {
	mu  sync.Mutex
	now time.Time
}

// NewClock returns a Clock that stands at the start of this hour.
func NewClock() *Clock { return &Clock{now: time.Now().UTC().Truncate(time.Hour)} }

// Now returns the time.
func (c *Clock) Now() time.Time {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.now
}

// Advance moves the time on.
func (c *Clock) Advance(d time.Duration) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.now = c.now.Add(d)
}

// Ago returns the time d before now.
func (c *Clock) Ago(d time.Duration) time.Time { return c.Now().Add(-d) }

// Env is one service with one simulated workspace. Its methods fail the test on any error.
type Env struct {
	T     testing.TB
	Ctx   context.Context
	Clock *Clock
	Pool  *pgxpool.Pool
	Logs  *observer.ObservedLogs
	App   *app.App
	Admin access.Caller

	Workspace *fakeworkspace.Workspace
	Host      string
	// ConnectionID is that of the last Connect.
	ConnectionID string

	Config app.Config
}

// New starts a service with no connection. The test fails if the workspace sees a request outside the read-only set.
func New(t testing.TB) *Env {
	t.Helper()
	core, logs := observer.New(zap.DebugLevel)
	key, err := secret.ParseKey(secret.NewKey())
	e := &Env{
		T: t, Ctx: t.Context(), Clock: NewClock(), Pool: pgtest.New(t), Logs: logs, Admin: access.Operator(),
	}
	e.Must(err)
	e.Config = app.Config{
		Pool: e.Pool, Now: e.Clock.Now, Log: zap.New(core), Key: key, AdminToken: AdminToken, MetricsToken: MetricsToken, Version: "test",
		Connector: connector.Options{Now: e.Clock.Now, RetryWait: time.Millisecond},
	}
	e.Workspace, e.Host = e.AddWorkspace(fakeworkspace.Options{})
	e.Restart()
	return e
}

// AddWorkspace serves another simulated workspace on the Env's clock, and returns it with its address.
func (e *Env) AddWorkspace(opts fakeworkspace.Options) (*fakeworkspace.Workspace, string) {
	opts.Now = e.Clock.Now
	workspace := fakeworkspace.New(opts)
	e.T.Cleanup(func() {
		if violations := workspace.Requests().Violations; len(violations) > 0 {
			e.T.Errorf("requests outside the read-only set: %v", violations)
		}
	})
	return workspace, e.Serve(workspace)
}

// Serve serves a handler until the test ends, and returns its address.
func (e *Env) Serve(handler http.Handler) string {
	server := httptest.NewServer(handler)
	e.T.Cleanup(server.Close)
	return server.URL
}

// Restart replaces the App with a new one on the same database, as a new process would.
func (e *Env) Restart() {
	e.T.Helper()
	var err error
	e.App, err = app.New(e.Ctx, e.Config)
	e.Must(err)
	e.T.Cleanup(e.App.Close)
}

// Must fails the test if err is not nil.
func (e *Env) Must(err error) {
	e.T.Helper()
	if err != nil {
		e.T.Fatal(err)
	}
}

// Connect connects the workspace and settles. Unless in says otherwise, every space is registered and the ceiling is lifted.
func (e *Env) Connect(in inventory.Input) {
	e.T.Helper()
	if in.Host == nil {
		in.Host = &e.Host
	}
	if in.Token == nil && in.ClientID == nil {
		in.Token = new(fakeworkspace.DefaultToken)
	}
	if in.Policy == nil {
		in.Policy = new("auto_register")
	}
	if in.MaxRequestsPerSecond == nil {
		in.MaxRequestsPerSecond = new(10_000.0)
	}
	conn, err := e.App.Connect(e.Ctx, e.Admin, in)
	e.Must(err)
	e.ConnectionID = conn.ID
	e.Settle()
}

// Update changes the connection and settles.
func (e *Env) Update(in inventory.Input) {
	e.T.Helper()
	_, err := e.App.UpdateConnection(e.Ctx, e.Admin, e.ConnectionID, in)
	e.Must(err)
	e.Settle()
}

// Settle does all the work that is due.
func (e *Env) Settle() {
	e.T.Helper()
	e.Must(e.App.Settle(e.Ctx))
}

// Pass lets time go by at one stroke, as if the service had been down, and settles.
func (e *Env) Pass(d time.Duration) {
	e.T.Helper()
	e.Clock.Advance(d)
	e.Settle()
}

// Await settles, and returns the run as it ended. It takes the results of the call that queued the run.
func (e *Env) Await(run jobs.Run, err error) jobs.Run {
	e.T.Helper()
	e.Must(err)
	e.Settle()
	run, err = e.App.RunByID(e.Ctx, e.Admin, run.ID)
	e.Must(err)
	return run
}

// Sync lets a second pass, and syncs the connection by hand.
func (e *Env) Sync() jobs.Run {
	e.T.Helper()
	e.Clock.Advance(time.Second)
	return e.Await(e.App.Sync(e.Ctx, e.Admin, e.ConnectionID, "", false))
}

// Scan lets a second pass, and scans the connection by hand.
func (e *Env) Scan() jobs.Run {
	e.T.Helper()
	e.Clock.Advance(time.Second)
	return e.Await(e.App.Scan(e.Ctx, e.Admin, e.ConnectionID))
}

// Space returns a space of the connection, with its coverage.
func (e *Env) Space(id string) coverage.Space {
	e.T.Helper()
	space, err := e.App.Space(e.Ctx, e.Admin, e.ConnectionID, id)
	e.Must(err)
	return space
}

// Traces returns every stored trace whole, by message id. The test fails if a turn is stored twice.
func (e *Env) Traces() map[string]trace.Trace {
	e.T.Helper()
	store, all := trace.NewStore(e.Pool, e.Clock.Now), map[string]trace.Trace{}
	for req := (page.Request{Limit: page.MaxLimit}); ; {
		list, err := e.App.Traces(e.Ctx, e.Admin, trace.Filter{}, req)
		e.Must(err)
		whole, err := store.ByID(e.Ctx, trace.IDs(list.Items))
		e.Must(err)
		for _, t := range whole {
			if _, twice := all[t.MessageID]; twice {
				e.T.Fatalf("turn %s is stored twice", t.MessageID)
			}
			all[t.MessageID] = t
		}
		if req.Cursor = list.NextCursor; req.Cursor == "" {
			return all
		}
	}
}

// Trace returns the stored trace of a turn.
func (e *Env) Trace(turn *fakeworkspace.Turn) trace.Trace {
	e.T.Helper()
	t, stored := e.Traces()[turn.ID]
	if !stored {
		e.T.Fatalf("the turn %q is not stored", turn.Truth().Question)
	}
	return t
}
