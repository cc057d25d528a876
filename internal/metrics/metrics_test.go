package metrics_test

import (
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/genietrail/genietrail/internal/access"
	"github.com/genietrail/genietrail/internal/alert"
	"github.com/genietrail/genietrail/internal/api"
	"github.com/genietrail/genietrail/internal/apptest"
	"github.com/genietrail/genietrail/internal/export"
	fake "github.com/genietrail/genietrail/internal/fakeworkspace"
	"github.com/genietrail/genietrail/internal/postgres/pgtest"
	"github.com/genietrail/genietrail/inventory"
	"github.com/genietrail/genietrail/sync/table"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

func get(e *apptest.Env, path, token string) *httptest.ResponseRecorder {
	mux := http.NewServeMux()
	api.Mount(mux, e.App, e.Config.Log, "test")
	r, w := httptest.NewRequest(http.MethodGet, path, nil), httptest.NewRecorder()
	r.Header.Set("Authorization", "Bearer "+token)
	mux.ServeHTTP(w, r)
	return w
}

// scrape returns our own series, without their prefix.
func scrape(e *apptest.Env) map[string]float64 {
	e.T.Helper()
	reply, series := get(e, "/metrics", apptest.MetricsToken), map[string]float64{}
	if reply.Code != http.StatusOK {
		e.T.Fatalf("status %d: %s", reply.Code, reply.Body)
	}
	for line := range strings.Lines(reply.Body.String()) {
		if line, ours := strings.CutPrefix(strings.TrimSpace(line), "genietrail_"); ours {
			name, text, _ := strings.Cut(line, " ")
			value, err := strconv.ParseFloat(text, 64)
			e.Must(err)
			series[name] = value
		}
	}
	return series
}

func expect(e *apptest.Env, want map[string]float64) {
	e.T.Helper()
	got := scrape(e)
	maps.DeleteFunc(got, func(name string, _ float64) bool { _, wanted := want[name]; return !wanted })
	if diff := cmp.Diff(want, got); diff != "" {
		e.T.Errorf("series (-want +got):\n%s", diff)
	}
}

func addSales(e *apptest.Env) *fake.Turn {
	chat := e.Workspace.AddSpace(fake.SpaceSpec{Title: "Sales"}).StartChat(e.Clock.Ago(time.Hour))
	chat.Ask(fake.Answered("Riders?", "Many"))
	return chat.Ask(fake.Answered("And fuel?", "Little"))
}

func TestSeriesAreFixedAndFollowTheService(t *testing.T) {
	t.Parallel()
	e := apptest.New(t)
	names := slices.Sorted(maps.Keys(scrape(e)))

	turn := addSales(e)
	e.Workspace.AddSpace(fake.SpaceSpec{Title: "Treasury"}).SetCanManage(false)
	fake.NewTraceTable(e.Workspace).Write(e.Workspace.GenieOne(fake.TracedTurn{Question: "Riders?"})...)
	e.Connect(inventory.Input{})
	e.Await(e.App.Sync(e.Ctx, e.Admin, e.ConnectionID, "", false))
	_, err := e.App.SetTraceTable(e.Ctx, e.Admin, e.ConnectionID, table.Input{Table: fake.SpansTable, WarehouseID: fake.DefaultWarehouseID})
	e.Must(err)
	turn.Rate(fake.Down, "")
	e.Sync()
	e.Clock.Advance(time.Minute)
	expect(e, map[string]float64{
		`build_info{version="test"}`: 1, "ready": 1, "totals_read": 1,
		`spaces{state="monitoring_active"}`: 1, `spaces{state="missing_can_manage"}`: 1, `spaces{state="sync_failing"}`: 0,
		`connections{status="ok"}`: 1, `trace_tables{status="ok"}`: 1,
		`turns{source="genie_space"}`: 2, `turns{source="genie_one"}`: 1,
		`turn_writes_total{change="imported"}`: 3, `turn_writes_total{change="updated"}`: 1,
		`runs_total{kind="scan",state="succeeded"}`: 1,
		`sync_age_seconds{origin="spaces"}`:         60, `sync_age_seconds{origin="trace_tables"}`: 60,
		`completeness_lag_seconds{origin="spaces"}`: 60, `completeness_lag_seconds{origin="trace_tables"}`: 60,
		"databricks_request_duration_seconds_count": float64(e.Workspace.Requests().Total),
	})

	e.Clock.Advance(time.Hour) // no replica works, and so none has stored that coverage lapsed
	expect(e, map[string]float64{`spaces{state="sync_failing"}`: 1, `sync_age_seconds{origin="spaces"}`: 3660})
	e.Workspace.RevokeCredential()
	e.Settle()
	expect(e, map[string]float64{`connections{status="authentication_error"}`: 1, `runs_total{kind="scan",state="failed"}`: 1})
	e.Update(inventory.Input{SyncPaused: new(true)})
	expect(e, map[string]float64{`sync_age_seconds{origin="spaces"}`: 0})
	if diff := cmp.Diff(names, slices.Sorted(maps.Keys(scrape(e)))); diff != "" {
		t.Errorf("the data has changed which series there are:\n%s", diff)
	}

	e.Restart() // as another replica sees it
	expect(e, map[string]float64{`turns{source="genie_space"}`: 2, `turn_writes_total{change="imported"}`: 0})
}

func TestEachAttemptHasItsOutcome(t *testing.T) {
	t.Parallel()
	e := apptest.New(t)
	addSales(e)
	e.Connect(inventory.Input{})
	var attempts atomic.Int64
	e.Workspace.Intercept(func(w http.ResponseWriter, _ *http.Request) bool {
		status, fails := map[int64]int{1: http.StatusBadGateway, 2: http.StatusTooManyRequests, 3: http.StatusServiceUnavailable}[attempts.Add(1)]
		if fails {
			w.WriteHeader(status)
		}
		return fails
	})
	const ok, waited = `databricks_requests_total{outcome="ok"}`, "databricks_wait_seconds_total"
	before, run := scrape(e), e.Sync()
	expect(e, map[string]float64{
		ok: before[ok] + float64(run.Requests-3),
		`databricks_requests_total{outcome="throttled"}`: 1, `databricks_requests_total{outcome="unavailable"}`: 2,
	})
	if scrape(e)[waited] <= before[waited] {
		t.Error("no waiting was counted")
	}
}

func TestBacklog(t *testing.T) {
	t.Parallel()
	e := apptest.New(t)
	down := e.Serve(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusServiceUnavailable) }))
	_, err := e.App.CreateDestination(e.Ctx, e.Admin, export.Input{Kind: "otlp", URL: down + "/v1/traces", Settle: new("1s")})
	e.Must(err)
	_, err = e.App.CreateAlertChannel(e.Ctx, e.Admin, alert.ChannelInput{Kind: new("webhook"), URL: &down})
	e.Must(err)
	turn := addSales(e)
	e.Connect(inventory.Input{})
	turn.Conversation.Ask(fake.Answered("And delays?", "Few"))
	e.Clock.Advance(time.Minute)
	run, err := e.App.Sync(e.Ctx, e.Admin, e.ConnectionID, "", false)
	e.Must(err)
	expect(e, map[string]float64{`backlog{queue="runs"}`: 1, `backlog{queue="checks"}`: 0, `backlog{queue="exports"}`: 2})
	_, _, err = e.App.Work(e.Ctx, run.ID)
	e.Must(err)
	expect(e, map[string]float64{`backlog{queue="runs"}`: 0, `backlog{queue="checks"}`: 2, `backlog{queue="exports"}`: 3})

	e.Workspace.RevokeCredential()
	e.Sync()
	e.Pass(time.Minute)
	expect(e, map[string]float64{`backlog{queue="checks"}`: 0, `backlog{queue="alert_deliveries"}`: 1, `destinations{status="failing"}`: 1})
}

func TestMetricsTokenOpensNothingElse(t *testing.T) {
	t.Parallel()
	e := apptest.New(t)
	viewer, err := e.App.CreateToken(e.Ctx, e.Admin, access.TokenInput{Name: "ana", Role: "viewer"})
	e.Must(err)
	want := func(path, token string, status int) {
		t.Helper()
		if got := get(e, path, token).Code; got != status {
			t.Errorf("%s with %q: status %d, want %d", path, token, got, status)
		}
	}
	want("/metrics", "", http.StatusUnauthorized)
	want("/metrics", "wrong", http.StatusUnauthorized)
	want("/metrics", viewer.Secret, http.StatusForbidden)
	want("/metrics", apptest.AdminToken, http.StatusOK)
	want("/api/v1/me", apptest.MetricsToken, http.StatusUnauthorized)
	if _, err := e.App.Gate().SignIn(e.Ctx, apptest.MetricsToken); err == nil {
		t.Error("the metrics token signs in to the console")
	}
	e.Config.MetricsToken = ""
	e.Restart()
	want("/metrics", "", http.StatusUnauthorized)
}

func TestScrapeWithoutTheDatabase(t *testing.T) {
	t.Parallel()
	e := apptest.New(t)
	addSales(e)
	e.Connect(inventory.Input{})
	e.Pool.Close()
	expect(e, map[string]float64{"ready": 0, "totals_read": 0, `turn_writes_total{change="imported"}`: 2})
	if turns, reported := scrape(e)[`turns{source="genie_space"}`]; reported {
		t.Errorf("%v turns are reported, which nobody can know", turns)
	}
}
