package table_test

import (
	"encoding/json"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/genietrail/genietrail/coverage"
	"github.com/genietrail/genietrail/internal/apptest"
	fake "github.com/genietrail/genietrail/internal/fakeworkspace"
	"github.com/genietrail/genietrail/internal/jobs"
	"github.com/genietrail/genietrail/internal/postgres/pgtest"
	"github.com/genietrail/genietrail/internal/trace"
	"github.com/genietrail/genietrail/inventory"
	"github.com/genietrail/genietrail/sync/table"
)

const (
	day     = 24 * time.Hour
	service = fake.CompanyService
)

func TestMain(m *testing.M) { pgtest.Main(m) }

// scene is a connected workspace with an empty trace table, which is not yet turned on.
type scene struct {
	*apptest.Env
	*fake.TraceTable
}

func newScene(t *testing.T) scene {
	t.Parallel()
	return connect(apptest.New(t))
}

func connect(e *apptest.Env) scene {
	e.Connect(inventory.Input{Name: new("prod"), Policy: new("discover_only")})
	return scene{e, fake.NewTraceTable(e.Workspace)}
}

func usual() table.Input {
	return table.Input{Table: fake.SpansTable, WarehouseID: fake.DefaultWarehouseID, Services: []string{service}}
}

func (s scene) turnOn(in table.Input) table.Table {
	s.T.Helper()
	saved, err := s.App.SetTraceTable(s.Ctx, s.Admin, s.ConnectionID, in)
	s.Must(err)
	s.Settle()
	return saved
}

func (s scene) read() jobs.Run {
	s.T.Helper()
	s.Clock.Advance(time.Second)
	return s.Await(s.App.SyncTraceTable(s.Ctx, s.Admin, s.ConnectionID))
}

func (s scene) backfill(from, to string) jobs.Run {
	s.T.Helper()
	return s.Await(s.App.BackfillTraceTable(s.Ctx, s.Admin, s.ConnectionID, from, to))
}

// riders is a turn with one query, asked some time ago.
func (s scene) riders(ago time.Duration) fake.TracedTurn {
	exchange := fake.Answered("Riders by route", "North Sound carried 48,210.")
	return fake.TracedTurn{
		At: s.Clock.Ago(ago), Question: exchange.Question, Answer: exchange.Answer, Reasoning: exchange.Reasoning[0],
		Calls: []fake.Call{{Query: &exchange.Queries[0], Took: 2500 * time.Millisecond}},
	}
}

func (s scene) write(spans fake.Spans) fake.Spans {
	s.Write(spans...)
	return spans
}

// ask writes a turn of Genie One.
func (s scene) ask(ago time.Duration) fake.Spans { return s.write(s.Workspace.GenieOne(s.riders(ago))) }

func (s scene) stored(spans fake.Spans) trace.Trace {
	s.T.Helper()
	t, found := s.Traces()[spans.Root().TraceID]
	if !found {
		s.T.Fatalf("the trace of %q is not stored", spans.Root().Name)
	}
	return t
}

func (s scene) product(name string) coverage.Product {
	s.T.Helper()
	report, err := s.App.Coverage(s.Ctx, s.Admin)
	s.Must(err)
	for _, p := range report.Connections[0].Products {
		if p.Name == name {
			return p
		}
	}
	s.T.Fatalf("the report has no row for %s", name)
	return coverage.Product{}
}

// content is every stored trace as plain JSON values, less what depends on the installation and the time of import.
func (s scene) content() (plain map[string]any) {
	traces := s.Traces()
	for id, t := range traces {
		t.ProjectID, t.PipelineID, t.ImportedAt, t.UpdatedAt = "", "", time.Time{}, time.Time{}
		traces[id] = t
	}
	encoded, err := json.Marshal(traces)
	s.Must(err)
	s.Must(json.Unmarshal(encoded, &plain))
	return plain
}

func stepNames(t trace.Trace) (names []string) {
	for _, step := range t.Steps {
		names = append(names, step.Name)
	}
	return names
}

func equal[T any](t testing.TB, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func contains(t testing.TB, text, fragment string) {
	t.Helper()
	if !strings.Contains(text, fragment) {
		t.Errorf("%q lacks %q", text, fragment)
	}
}
