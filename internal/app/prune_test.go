package app_test

import (
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/jackc/pgx/v5"

	"github.com/genietrail/genietrail/coverage"
	"github.com/genietrail/genietrail/internal/alert"
	"github.com/genietrail/genietrail/internal/apptest"
	"github.com/genietrail/genietrail/internal/export"
	fake "github.com/genietrail/genietrail/internal/fakeworkspace"
	"github.com/genietrail/genietrail/internal/jobs"
	"github.com/genietrail/genietrail/internal/page"
	"github.com/genietrail/genietrail/internal/postgres/pgtest"
	"github.com/genietrail/genietrail/inventory"
	"github.com/genietrail/genietrail/sync/table"
)

const day = 24 * time.Hour

func TestMain(m *testing.M) { pgtest.Main(m) }

// rowCounts counts the rows of every table there is.
func rowCounts(e *apptest.Env) map[string]int {
	e.T.Helper()
	rows, _ := e.Pool.Query(e.Ctx, `SELECT tablename FROM pg_tables WHERE schemaname = current_schema`)
	tables, err := pgx.CollectRows(rows, pgx.RowTo[string])
	e.Must(err)
	counts := map[string]int{}
	for _, name := range tables {
		var count int
		e.Must(e.Pool.QueryRow(e.Ctx, "SELECT count(*) FROM "+name).Scan(&count))
		counts[name] = count
	}
	return counts
}

func connectSales(e *apptest.Env) *fake.Space {
	sales := e.Workspace.AddSpace(fake.SpaceSpec{Title: "Sales"})
	sales.StartChat(e.Clock.Ago(time.Hour)).Ask(fake.Answered("Riders?", "Many"))
	e.Connect(inventory.Input{})
	return sales
}

func TestAYearOfIdlingAddsNoRow(t *testing.T) {
	t.Parallel()
	e := apptest.New(t)
	receiver := e.Serve(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	_, err := e.App.CreateAlertChannel(e.Ctx, e.Admin, alert.ChannelInput{Kind: new("webhook"), URL: &receiver})
	e.Must(err)
	_, err = e.App.CreateDestination(e.Ctx, e.Admin, export.Input{Kind: "otlp", URL: receiver + "/v1/traces"})
	e.Must(err)
	fake.NewTraceTable(e.Workspace).Write(e.Workspace.GenieOne(fake.TracedTurn{Question: "Riders?"})...)
	connectSales(e)
	fake.NewAuditLog(e.Workspace, 0)
	_, err = e.App.SetTraceTable(e.Ctx, e.Admin, e.ConnectionID, table.Input{Table: fake.SpansTable, WarehouseID: fake.DefaultWarehouseID, AuditLog: true})
	e.Must(err)

	// Nobody asks Genie anything. Each month someone signs in, and the credential fails and is mended.
	idle := func(months int) map[string]int {
		for range months {
			_, err := e.App.Gate().SignIn(e.Ctx, apptest.AdminToken)
			e.Must(err)
			e.Workspace.RevokeCredential()
			e.Pass(15 * day)
			e.Pass(time.Hour)
			e.Workspace.RestoreCredential()
			e.Pass(16 * day)
			e.Pass(time.Hour)
		}
		counts := rowCounts(e)
		delete(counts, "river_job") // River works and deletes its jobs in real time: see TestRiverDeletesEndedJobs in jobs
		return counts
	}
	first, settled := idle(1), idle(4)
	if diff := cmp.Diff(settled, idle(12)); diff != "" {
		t.Errorf("rows before (-) and after (+) a year:\n%s", diff)
	}
	for _, name := range []string{"coverage_changes", "alerts", "alert_deliveries"} {
		if settled[name] <= first[name] {
			t.Errorf("the idle months add nothing to %s, so its size proves nothing", name)
		}
	}
	if settled["traces"] != 2 || settled["sessions"] != 0 || settled["audit_log"] != first["audit_log"] {
		t.Errorf("pruning took or left the wrong rows: %v", settled)
	}
}

func runKinds(e *apptest.Env) (kinds []string) {
	runs, err := e.App.Runs(e.Ctx, e.Admin, jobs.Filter{}, page.Request{})
	e.Must(err)
	for _, run := range runs.Items {
		if run.SpaceID != nil {
			run.Kind += " of the space"
		}
		kinds = append(kinds, string(run.Kind))
	}
	slices.Sort(kinds)
	return kinds
}

func TestPruningKeepsTheLastRunsAndThePresentState(t *testing.T) {
	t.Parallel()
	e := apptest.New(t)
	sales := connectSales(e)
	e.Await(e.App.Backfill(e.Ctx, e.Admin, e.ConnectionID, sales.ID, "", ""))
	e.Scan()
	last := e.Sync()
	e.Update(inventory.Input{ScanPaused: new(true), SyncPaused: new(true)})
	all, space := runKinds(e), e.Space(sales.ID)
	if e.Pass(29 * day); !slices.Equal(runKinds(e), all) {
		t.Errorf("of the runs %v, only %v are left within the month", all, runKinds(e))
	}

	// More than one batch.
	_, err := e.Pool.Exec(e.Ctx, `INSERT INTO runs (kind, params, lane, state, created_at, finished_at)
		SELECT 'delivery', '{}', '', 'succeeded', $1, $1 FROM generate_series(1, 5001)`, e.Clock.Ago(31*day))
	e.Must(err)
	e.Pass(400 * day)
	if got, want := runKinds(e), []string{"backfill of the space", "scan", "sync", "sync of the space"}; !slices.Equal(got, want) {
		t.Errorf("the runs left are %v, want %v", got, want)
	}
	_, err = e.App.RunByID(e.Ctx, e.Admin, last.ID)
	e.Must(err)
	history, err := e.App.CoverageHistory(e.Ctx, e.Admin, e.ConnectionID, sales.ID, page.Request{})
	e.Must(err)
	if len(history.Items) != 1 || history.Items[0].State != coverage.MonitoringActive || e.Space(sales.ID).Coverage != space.Coverage {
		t.Errorf("the history is %+v, and the coverage %+v", history.Items, e.Space(sales.ID).Coverage)
	}

	e.Must(e.App.Disconnect(e.Ctx, e.Admin, e.ConnectionID))
	if e.Pass(time.Hour); len(runKinds(e)) > 0 {
		t.Errorf("a connection that is gone keeps the runs %v", runKinds(e))
	}
}

func TestPruningClearsWhatACancelledRunLeft(t *testing.T) {
	t.Parallel()
	e := apptest.New(t)
	sales := connectSales(e)
	e.Workspace.Intercept(func(w http.ResponseWriter, r *http.Request) bool {
		fails := strings.HasSuffix(r.URL.Path, "/messages")
		if fails {
			w.WriteHeader(http.StatusServiceUnavailable)
		}
		return fails
	})
	e.Await(e.App.Backfill(e.Ctx, e.Admin, e.ConnectionID, sales.ID, "", ""))
	if rowCounts(e)["run_reads"] == 0 {
		t.Fatal("the backfill has nothing left to read")
	}
	e.Must(e.App.Disconnect(e.Ctx, e.Admin, e.ConnectionID))
	e.Pass(31 * day)
	for name, count := range rowCounts(e) {
		if strings.HasPrefix(name, "run") && count > 0 {
			t.Errorf("%s keeps %d rows", name, count)
		}
	}
}
