package table_test

import (
	"context"
	"net/http"
	"strings"
	"testing"
	"time"

	fake "github.com/genietrail/genietrail/internal/fakeworkspace"
	"github.com/genietrail/genietrail/internal/jobs"
	"github.com/genietrail/genietrail/internal/problem"
	"github.com/genietrail/genietrail/internal/trace"
	"github.com/genietrail/genietrail/inventory"
	"github.com/genietrail/genietrail/sync/table"
)

func TestATableIsCheckedBeforeItIsSaved(t *testing.T) {
	s := newScene(t)
	lacks := func(grant string) fake.Warehouse {
		return fake.Warehouse{Lacks: map[string]string{fake.SpansTable: grant}}
	}
	const id = fake.DefaultWarehouseID
	for _, c := range []struct {
		table, warehouse string
		behaviour        fake.Warehouse
		field, words     string
	}{
		{"spans", id, fake.Warehouse{}, "table", "full name"},
		{"a.b.c; DROP TABLE d", id, fake.Warehouse{}, "table", "full name"},
		{"main.other.spans", id, fake.Warehouse{}, "table", "not found"},
		{fake.AnnotationsTable, id, fake.Warehouse{}, "table", "other columns"},
		{fake.SpansTable, id, lacks("USE CATALOG"), "table", "USE CATALOG is missing"},
		{fake.SpansTable, id, lacks("USE SCHEMA"), "table", "USE SCHEMA is missing"},
		{fake.SpansTable, id, lacks("SELECT"), "table", "SELECT is missing"},
		{fake.SpansTable, "", fake.Warehouse{}, "warehouse_id", "HTTP path"},
		{fake.SpansTable, "0123", fake.Warehouse{}, "warehouse_id", "none with that id"},
		{fake.SpansTable, id, fake.Warehouse{CannotUse: true}, "warehouse_id", "lacks CAN USE"},
	} {
		s.Workspace.SetWarehouse(c.behaviour)
		_, err := s.App.SetTraceTable(s.Ctx, s.Admin, s.ConnectionID, table.Input{Table: c.table, WarehouseID: c.warehouse})
		if !problem.Is(err, http.StatusUnprocessableEntity) {
			t.Fatalf("%s: got %v, want a 422", c.words, err)
		}
		equal(t, c.words, problem.As(err).Field, c.field)
		contains(t, err.Error(), c.words)
	}
	_, err := s.App.TraceTable(s.Ctx, s.Admin, s.ConnectionID)
	equal(t, "still off", problem.Is(err, http.StatusNotFound), true)
}

func TestPastedNamesReachTheSameTable(t *testing.T) {
	s := newScene(t)
	for _, pasted := range [][2]string{
		{" Main.`ai-gateway`.Unity_Gateway_OTel_Spans\r\n", "/sql/1.0/warehouses/" + fake.DefaultWarehouseID},
		{s.Host + "/explore/data/main/ai-gateway/unity_gateway_otel_spans?o=48151623", s.Host + "/sql/warehouses/" + fake.DefaultWarehouseID + "?o=1"},
	} {
		saved := s.turnOn(table.Input{Table: pasted[0], WarehouseID: pasted[1], Services: []string{" b ", "", "Genie One", "b"}})
		equal(t, "settings", append([]string{saved.Name, saved.WarehouseID}, saved.Services...), []string{fake.SpansTable, fake.DefaultWarehouseID, "b"})
	}
}

func TestTheWarehouseIsWokenOnlyWhenTheTableIsOnAndDue(t *testing.T) {
	s := newScene(t)
	s.ask(time.Hour)
	statementsIn := func(d time.Duration) map[string]int {
		s.Workspace.ResetRequests()
		s.Pass(d)
		return s.Workspace.Requests().Statements
	}
	none, oneEach := map[string]int{}, map[string]int{fake.SpansTable: 1, fake.AnnotationsTable: 1}
	equal(t, "off by default", statementsIn(day), none)
	s.turnOn(usual())
	equal(t, "turns of the first read", len(s.Traces()), 1)
	equal(t, "within the hour", statementsIn(59*time.Minute), none)
	equal(t, "with nothing new", statementsIn(2*time.Minute), oneEach)
	s.Update(inventory.Input{SyncPaused: new(true)})
	equal(t, "paused", statementsIn(2*time.Hour), none)
	s.Update(inventory.Input{SyncPaused: new(false)})
	s.Must(s.App.TurnTraceTableOff(s.Ctx, s.Admin, s.ConnectionID))
	s.ask(0)
	equal(t, "turned off", statementsIn(30*day), none)
	s.turnOn(usual())
	equal(t, "turns after a month off", len(s.Traces()), 2)
}

func TestAnAwkwardWarehouseLosesNothing(t *testing.T) {
	s := newScene(t)
	s.turnOn(usual())
	for range 40 {
		s.ask(time.Hour) // all at one time, so that pages end among equal times
	}
	huge := s.riders(2 * time.Hour)
	huge.Calls = []fake.Call{{Tool: "read_file", Result: strings.Repeat("x", 30_000)}}
	cut := s.write(s.Workspace.GenieOne(huge))
	s.Workspace.SetWarehouse(fake.Warehouse{ColdPolls: 3, ChunkRows: 3, InlineLimit: 20_000})
	s.Workspace.SetFaults(fake.Faults{Rate: 0.1, Seed: 1, Kinds: []fake.Fault{fake.FaultServerError, fake.FaultDrop, fake.FaultCutJSON}})
	equal(t, "run", s.read().State, jobs.Succeeded)
	steps := 0
	for _, stored := range s.Traces() {
		steps += len(stored.Steps)
	}
	equal(t, "steps", steps, 41*3)
	equal(t, "gaps of a span past the inline limit", s.stored(cut).Gaps, []trace.Gap{{Part: trace.PartSteps, Reason: trace.Truncated}})
	calls := s.Workspace.Requests().ByEndpoint
	equal(t, "polled and fetched chunks", calls[fake.GetStatement] >= 3 && calls[fake.GetChunk] > 0, true)
}

func TestPagesThatTheByteLimitCutsAreFollowed(t *testing.T) {
	s := newScene(t)
	var turns []fake.Spans
	for _, size := range []int{5 << 20, 3 << 20, 3 << 20} {
		turn := s.riders(time.Hour)
		turn.Calls = []fake.Call{{Tool: "read_file", Result: strings.Repeat("x", size)}}
		turns = append(turns, s.write(s.Workspace.GenieOne(turn)))
	}
	s.turnOn(usual())
	for _, turn := range turns {
		output := s.stored(turn).Steps[1].Output
		equal(t, "kept", len(output.Text), trace.MaxResultBytes)
		equal(t, "flagged", output.Truncated, true)
	}
}

func TestAStatementThatNobodyWaitsForIsCancelled(t *testing.T) {
	s := newScene(t)
	s.Workspace.SetWarehouse(fake.Warehouse{ColdPolls: 1000})
	ctx, cancel := context.WithCancel(s.Ctx)
	defer cancel()
	s.Workspace.Intercept(func(_ http.ResponseWriter, r *http.Request) bool {
		if r.Method == http.MethodGet {
			cancel()
		}
		return false
	})
	_, err := s.App.SetTraceTable(ctx, s.Admin, s.ConnectionID, usual())
	equal(t, "failed", err != nil, true)
	equal(t, "cancellations", s.Workspace.Requests().ByEndpoint[fake.CancelStatement], 1)
}

func TestAFailureThatComesAsHTTP200FailsTheRunAndQuotesNoRow(t *testing.T) {
	s := newScene(t)
	s.turnOn(usual())
	turn := s.ask(time.Hour)
	s.Workspace.SetWarehouse(fake.Warehouse{Failure: "[CAST_INVALID_INPUT] The value 'North Sound' cannot be cast."})
	run := s.read()
	equal(t, "state", run.State, jobs.Failed)
	contains(t, *run.Error, "CAST_INVALID_INPUT")
	equal(t, "quotes the row", strings.Contains(*run.Error, "North Sound"), false)
	s.Workspace.SetWarehouse(fake.Warehouse{})
	s.read()
	s.stored(turn)
}

func TestTheFirstReadReachesAWeekAndABackfillTheRest(t *testing.T) {
	s := newScene(t)
	s.ask(6 * day)
	older := s.ask(9 * day)
	s.ask(40 * day)
	s.Annotate(fake.Thumb(older, false, "", s.Clock.Ago(8*day)))
	s.turnOn(usual())
	equal(t, "first read", len(s.Traces()), 1)
	equal(t, "a window that does not join up", s.backfill("30d", "20d").TurnsImported, 0)
	equal(t, "leaves the reach", s.product("Genie One").CompleteFrom.UTC(), s.Clock.Ago(7*day))
	equal(t, "a window", s.backfill("10d", "").TurnsImported, 1)
	equal(t, "its rating", s.stored(older).Rating, new(trace.Down))
	equal(t, "reach", s.product("Genie One").CompleteFrom.UTC(), s.Clock.Ago(10*day))
	equal(t, "all history", s.backfill("", "").TurnsImported, 1)

	// What comes later than the overlaps is for a backfill to find.
	s.Annotate(fake.Thumb(older, true, "", s.Clock.Ago(5*day)))
	again := s.backfill("", "")
	equal(t, "imported and updated again", []int64{again.TurnsImported, again.TurnsUpdated}, []int64{0, 1})
}

func TestOnlyOurWorkspaceAndTheNamedServicesAreRead(t *testing.T) {
	s := newScene(t)
	other, _ := s.AddWorkspace(fake.Options{WorkspaceID: "77"})
	s.ask(time.Hour)
	theirs := s.write(other.GenieOne(s.riders(time.Hour)))
	s.write(s.Workspace.Gateway(fake.GatewayCall{Service: "payroll-bot", Model: "m", At: s.Clock.Ago(5 * day)}))
	in := usual()
	s.turnOn(in)
	equal(t, "by default", len(s.Traces()), 1)
	in.AllWorkspaces = true
	s.turnOn(in)
	equal(t, "their workspace", s.stored(theirs).WorkspaceID, "77")
	equal(t, "turns", s.product("Genie One").Turns, 2)
	s.Pass(10 * day)
	in.Services = []string{"payroll-bot"}
	s.turnOn(in)
	equal(t, "a service named later is read from the reach", len(s.Traces()), 3)
}
