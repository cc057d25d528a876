package check_test

import (
	"net/http"
	"slices"
	"testing"
	"time"

	"github.com/genietrail/genietrail/internal/access"
	"github.com/genietrail/genietrail/internal/apptest"
	"github.com/genietrail/genietrail/internal/check"
	fake "github.com/genietrail/genietrail/internal/fakeworkspace"
	"github.com/genietrail/genietrail/internal/page"
	"github.com/genietrail/genietrail/internal/postgres/pgtest"
	"github.com/genietrail/genietrail/internal/problem"
	"github.com/genietrail/genietrail/internal/trace"
	"github.com/genietrail/genietrail/inventory"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

const (
	right = "North Sound carried 48,210 riders."
	wrong = "North Sound carried 61,730 riders."
)

// scene is a service with one registered space, and a viewer of its project.
type scene struct {
	*apptest.Env
	space   *fake.Space
	project string
	viewer  access.Caller
	people  int64
}

func newScene(t *testing.T) *scene {
	t.Parallel()
	s := &scene{Env: apptest.New(t)}
	s.space = s.Workspace.AddSpace(fake.SpaceSpec{Title: "Ferries", CreatedAt: s.Clock.Ago(1000 * time.Hour)})
	s.Connect(inventory.Input{SyncPaused: new(true)})
	s.project = *s.Space(s.space.ID).ProjectID
	s.viewer = access.Caller{Name: "curator", Role: access.Viewer, ProjectIDs: []string{s.project}}
	return s
}

// ask starts a conversation some time ago, by a new person unless the exchange names one.
func (s *scene) ask(ago time.Duration, exchange fake.Exchange) *fake.Turn {
	if exchange.UserID == 0 {
		s.people++
		exchange.UserID = 1000 + s.people
	}
	return s.space.StartChat(s.Clock.Ago(ago)).Ask(exchange)
}

func (s *scene) syncAll() {
	s.Clock.Advance(time.Second)
	s.Await(s.App.Sync(s.Ctx, s.Admin, s.ConnectionID, "", true))
}

func (s *scene) id(turn *fake.Turn) string { return s.Trace(turn).ID.String() }

func (s *scene) resultAs(caller access.Caller, turn *fake.Turn, name string) check.Result {
	s.T.Helper()
	t, err := s.App.Trace(s.Ctx, caller, s.id(turn))
	s.Must(err)
	i := slices.IndexFunc(t.Checks, func(r check.Result) bool { return r.Name == name })
	if i < 0 {
		s.T.Fatalf("no result named %s among %+v", name, t.Checks)
	}
	return t.Checks[i]
}

func (s *scene) expect(turn *fake.Turn, name string, want check.Verdict) check.Result {
	s.T.Helper()
	got := s.resultAs(s.Admin, turn, name)
	if got.Verdict != want || got.Evidence == "" {
		s.T.Errorf("%s of %q is %s (%s), want %s", name, turn.Truth().Question, got.Verdict, got.Evidence, want)
	}
	return got
}

func (s *scene) failing(caller access.Caller, name string) int {
	s.T.Helper()
	list, err := s.App.Traces(s.Ctx, caller, trace.Filter{FailedCheck: name}, page.Request{Limit: page.MaxLimit})
	s.Must(err)
	return len(list.Items)
}

func (s *scene) add(in check.Input) {
	s.T.Helper()
	_, err := s.App.CreateCheck(s.Ctx, s.Admin, s.project, in)
	s.Must(err)
}

func (s *scene) queue(caller access.Caller, state string) []check.Group {
	s.T.Helper()
	list, err := s.App.ReviewQueue(s.Ctx, caller, s.project, check.QueueFilter{State: state}, page.Request{})
	s.Must(err)
	return list.Items
}

func (s *scene) refused(err error, status int) {
	s.T.Helper()
	if !problem.Is(err, status) {
		s.T.Errorf("got %v, want %s", err, http.StatusText(status))
	}
}

func failsWhen(name, expression string) check.Input {
	return check.Input{Name: name, Settings: check.Settings{FailsWhen: expression}}
}

func changed(exchange fake.Exchange, change func(*fake.Exchange)) fake.Exchange {
	change(&exchange)
	return exchange
}
