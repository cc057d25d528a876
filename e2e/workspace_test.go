//go:build integration || sdk

package e2e

import (
	"cmp"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	fake "github.com/genietrail/genietrail/internal/fakeworkspace"
	"github.com/genietrail/genietrail/internal/servicetest"
	"github.com/genietrail/genietrail/inventory"
)

// marker is in every question, answer, statement, cell and comment of a workspace, so that a leak can be searched for.
const marker = "confidential"

// workspace is a simulated workspace on a port of the test's process.
type workspace struct {
	*fake.Workspace
	url         string
	connections atomic.Int64 // open ones
	exchanges   atomic.Int64
}

// newWorkspace fails the test if a request outside the read-only set arrives.
func newWorkspace(t *testing.T, opts fake.Options) *workspace {
	opts.Switches.ResultLifetime = fake.Forever
	w := &workspace{Workspace: fake.New(opts)}
	server := httptest.NewUnstartedServer(w)
	server.Config.ConnState = func(_ net.Conn, state http.ConnState) {
		w.connections.Add(map[http.ConnState]int64{http.StateNew: 1, http.StateClosed: -1}[state])
	}
	server.Start()
	w.url = server.URL
	t.Cleanup(func() {
		server.Close()
		if violations := w.Requests().Violations; len(violations) > 0 {
			t.Errorf("requests outside the read-only set: %v", violations)
		}
	})
	return w
}

// exchange returns a turn that is like no other.
func (w *workspace) exchange() fake.Exchange {
	n := w.exchanges.Add(1)
	exchange := fake.Answered(fmt.Sprint(marker, " question ", n), fmt.Sprint(marker, " answer ", n))
	query := &exchange.Queries[0]
	query.SQL = fmt.Sprintf("SELECT route, riders FROM %s_%d", marker, n)
	query.Rows = [][]string{{marker + " cell", fmt.Sprint(n)}, {fake.Null, "37"}}
	return exchange
}

// start begins a conversation with one turn. Every fifth or so is in agent mode.
func (w *workspace) start(space *fake.Space, ago time.Duration) *fake.Turn {
	start := space.StartChat
	if w.exchanges.Load()%5 == 4 {
		start = space.StartAgent
	}
	return start(time.Now().Add(-ago)).Ask(w.exchange())
}

// addSpace adds a space with some conversations of the last hours, and some from before the default reach.
func (w *workspace) addSpace(recent, old int) *fake.Space {
	space := w.AddSpace(fake.SpaceSpec{Title: fmt.Sprint("Ferries ", len(w.Spaces())+1)})
	for i := range recent {
		w.start(space, 2*time.Hour+time.Duration(i)*time.Minute)
	}
	for i := range old {
		w.start(space, 8*day+time.Duration(i)*time.Hour)
	}
	return space
}

// stallAfter lets some requests for messages through and holds the rest. It closes the channel at the first that it holds.
func (w *workspace) stallAfter(count int64) <-chan struct{} {
	var seen atomic.Int64
	stalled := make(chan struct{})
	w.Intercept(func(_ http.ResponseWriter, r *http.Request) bool {
		if !strings.HasSuffix(r.URL.Path, "/messages") {
			return false
		}
		n := seen.Add(1)
		if n == count+1 {
			close(stalled)
		}
		if n > count {
			<-r.Context().Done()
		}
		return n > count
	})
	return stalled
}

// connect connects the workspace as a service principal, registers every space, and returns the connection's path.
func (w *workspace) connect(s *servicetest.Service, in inventory.Input) string {
	in.Host, in.ClientID, in.ClientSecret, in.Policy = &w.url, new(fake.DefaultClientID), new(fake.DefaultClientSecret), new("auto_register")
	in.MaxRequestsPerSecond = cmp.Or(in.MaxRequestsPerSecond, new(200.0))
	var conn struct{ ID string }
	s.Post("/connections", in, &conn)
	return "/connections/" + conn.ID
}
