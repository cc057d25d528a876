package privacy_test

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/genietrail/genietrail/internal/apptest"
	"github.com/genietrail/genietrail/internal/check"
	fake "github.com/genietrail/genietrail/internal/fakeworkspace"
	"github.com/genietrail/genietrail/internal/jobs"
	"github.com/genietrail/genietrail/internal/postgres/pgtest"
	"github.com/genietrail/genietrail/internal/privacy"
	"github.com/genietrail/genietrail/internal/problem"
	"github.com/genietrail/genietrail/inventory"
	"github.com/genietrail/genietrail/sync/table"
)

const day = 24 * time.Hour

func TestMain(m *testing.M) { pgtest.Main(m) }

// scene is a service that is not yet connected, and a workspace with one space and a trace table.
type scene struct {
	*apptest.Env
	space *fake.Space
	table *fake.TraceTable
}

func newScene(t *testing.T) scene {
	t.Parallel()
	e := apptest.New(t)
	return scene{e, e.Workspace.AddSpace(fake.SpaceSpec{Title: "Ferries"}), fake.NewTraceTable(e.Workspace)}
}

func (s scene) connect() {
	s.T.Helper()
	s.Connect(inventory.Input{InitialReach: new("60d")})
	_, err := s.App.SetTraceTable(s.Ctx, s.Admin, s.ConnectionID, table.Input{Table: fake.SpansTable, WarehouseID: fake.DefaultWarehouseID})
	s.Must(err)
	s.Settle()
}

// exchange has one word in every part of it.
func exchange(word string) fake.Exchange {
	e := fake.Answered("Riders of "+word, "North Sound, "+word+", carried 48,210.")
	e.Queries[0].SQL += " HAVING owner = '" + word + "'"
	e.Queries[0].Rows = [][]string{{word, "48210"}}
	return e
}

func (s scene) ask(ago time.Duration, e fake.Exchange) *fake.Turn {
	return s.space.StartChat(s.Clock.Ago(ago)).Ask(e)
}

func (s scene) traced(ago time.Duration, user string, e fake.Exchange) fake.Spans {
	return s.Workspace.GenieOne(fake.TracedTurn{
		At: s.Clock.Ago(ago), User: user, Question: e.Question, Answer: e.Answer, Calls: []fake.Call{{Query: &e.Queries[0], Took: time.Second}},
	})
}

func (s scene) change(c privacy.Change) privacy.Effect {
	s.T.Helper()
	effect, err := s.App.ChangePrivacy(s.Ctx, s.Admin, c)
	s.Must(err)
	s.Settle()
	return effect
}

// readAll reads every source again in every way, and returns how many turns that wrote.
func (s scene) readAll() (written int64) {
	s.T.Helper()
	s.Clock.Advance(time.Second)
	_, err := s.Pool.Exec(s.Ctx, "DELETE FROM trace_table_hours") // as when each hour has gained a span
	s.Must(err)
	for _, run := range []jobs.Run{
		s.Await(s.App.Sync(s.Ctx, s.Admin, s.ConnectionID, "", true)),
		s.Await(s.App.Backfill(s.Ctx, s.Admin, s.ConnectionID, s.space.ID, "", "")),
		s.Await(s.App.SyncTraceTable(s.Ctx, s.Admin, s.ConnectionID)),
		s.Await(s.App.BackfillTraceTable(s.Ctx, s.Admin, s.ConnectionID, "", "")),
	} {
		equal(s.T, "the state of a "+string(run.Kind), run.State, jobs.Succeeded)
		written += run.TurnsImported + run.TurnsUpdated
	}
	return written
}

// holding returns the tables in which a text stands, in any case, as text or as bytes.
func (s scene) holding(text string) (tables []string) {
	s.T.Helper()
	s.Must(s.Pool.QueryRow(s.Ctx, `SELECT array_agg(tablename ORDER BY tablename) FROM pg_tables,
		lower(query_to_xml(format('SELECT t::text FROM %I.%I t', schemaname, tablename), false, false, '')::text) dump
		WHERE schemaname NOT IN ('pg_catalog', 'information_schema') AND (strpos(dump, lower($1)) > 0 OR strpos(dump, encode(convert_to($1, 'UTF8'), 'hex')) > 0)`,
		text).Scan(&tables))
	return tables
}

func (s scene) holdsNone(texts ...string) {
	s.T.Helper()
	for _, text := range texts {
		if tables := s.holding(text); tables != nil {
			s.T.Errorf("%q is in %v", text, tables)
		}
		for _, entry := range s.Logs.All() {
			if logged := entry.Message + cmp.Diff(entry.ContextMap(), nil); strings.Contains(logged, text) {
				s.T.Errorf("%q is in the log: %s", text, logged)
			}
		}
	}
}

func (s scene) result(turn *fake.Turn, name string) check.Result {
	s.T.Helper()
	shown, err := s.App.Trace(s.Ctx, s.Admin, s.Trace(turn).ID.String())
	s.Must(err)
	for _, result := range shown.Checks {
		if result.Name == name {
			return result
		}
	}
	s.T.Fatalf("the turn has no result of %s", name)
	return check.Result{}
}

// judgeQuotes has a model judge every turn of the space, and give the reason.
func (s scene) judgeQuotes(reason string) {
	s.T.Helper()
	url := s.Serve(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_, _ = w.Write([]byte(`{"choices": [{"message": {"content": "{\"verdict\": \"fail\", \"reason\": \"` + reason + `\"}"}}]}`))
	}))
	_, err := s.App.SetJudge(s.Ctx, s.Admin, check.JudgeInput{Enabled: new(true), URL: &url, Model: new("m"), SampleRate: new(1.0), SendRows: new(true)})
	s.Must(err)
	project := *s.Space(s.space.ID).ProjectID
	_, err = s.App.CreateCheck(s.Ctx, s.Admin, project, check.Input{Name: "judged", Kind: "groundedness"})
	s.Must(err)
	s.Await(s.App.RunCheck(s.Ctx, s.Admin, project, "judged", "", ""))
	s.Settle()
}

func equal[T any](t testing.TB, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func refused(t testing.TB, err error, field, fragment string) {
	t.Helper()
	if refusal := problem.As(err); refusal == nil || refusal.Status != http.StatusUnprocessableEntity || refusal.Field != field || !strings.Contains(refusal.Detail, fragment) {
		t.Errorf("got %v; want a refusal of %s with %q", err, field, fragment)
	}
}
