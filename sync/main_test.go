package sync_test

import (
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/genietrail/genietrail/coverage"
	"github.com/genietrail/genietrail/internal/apptest"
	fake "github.com/genietrail/genietrail/internal/fakeworkspace"
	"github.com/genietrail/genietrail/internal/postgres/pgtest"
	"github.com/genietrail/genietrail/internal/trace"
)

const day = 24 * time.Hour

func TestMain(m *testing.M) { pgtest.Main(m) }

// scene is a service that is not yet connected, and a workspace with one space.
type scene struct {
	*apptest.Env
	space *fake.Space
}

func newScene(t *testing.T) scene {
	t.Parallel()
	e := apptest.New(t)
	return scene{e, e.Workspace.AddSpace(fake.SpaceSpec{Title: "Ferries"})}
}

// ask starts a chat some time ago, with one answered turn.
func (s scene) ask(ago time.Duration) *fake.Turn {
	return s.space.StartChat(s.Clock.Ago(ago)).Ask(fake.Answered("Riders by route", "North Sound carried 48,210."))
}

// reply answers by hand every request whose path ends in one of the keys.
func (s scene) reply(status int, bodies map[string]string) {
	s.Workspace.Intercept(func(w http.ResponseWriter, r *http.Request) bool {
		for suffix, body := range bodies {
			if strings.HasSuffix(r.URL.Path, suffix) {
				w.Header().Set("Content-Type", "application/json")
				w.WriteHeader(status)
				_, _ = io.WriteString(w, body)
				return true
			}
		}
		return false
	})
}

// requests returns how often an endpoint is called while do runs.
func (s scene) requests(endpoint fake.Endpoint, do func()) int {
	s.Workspace.ResetRequests()
	do()
	return s.Workspace.Requests().ByEndpoint[endpoint]
}

func (s scene) wantState(want coverage.State) {
	s.T.Helper()
	if got := s.Space(s.space.ID).Coverage; got.State != want {
		s.T.Errorf("the coverage is %s (%s); want %s", got.State, got.Remedy, want)
	}
}

func equal[T any](t testing.TB, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func gaps(part trace.Part, reason trace.Reason) []trace.Gap {
	return []trace.Gap{{Part: part, Reason: reason}}
}

func noGaps() []trace.Gap { return []trace.Gap{} }

func stepNames(t trace.Trace) []string {
	var names []string
	for _, step := range t.Steps {
		names = append(names, step.Name)
	}
	return names
}

// rowsOf returns the rows of a trace's last query.
func rowsOf(t trace.Trace) [][]*string {
	queries := t.Queries()
	if len(queries) == 0 {
		return nil
	}
	return queries[len(queries)-1].Output.Rows
}

func usualRows() [][]*string { return fake.Cells(fake.Answered("", "").Queries[0].Rows) }

func text(s *string) string {
	if s == nil {
		return ""
	}
	return *s
}
