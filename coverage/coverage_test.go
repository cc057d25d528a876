package coverage_test

import (
	"encoding/csv"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/genietrail/genietrail/coverage"
	"github.com/genietrail/genietrail/internal/apptest"
	fake "github.com/genietrail/genietrail/internal/fakeworkspace"
	"github.com/genietrail/genietrail/internal/page"
	"github.com/genietrail/genietrail/internal/postgres/pgtest"
	"github.com/genietrail/genietrail/inventory"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

func newSpace(t *testing.T, title string) (*apptest.Env, *fake.Space) {
	t.Parallel()
	e := apptest.New(t)
	return e, e.Workspace.AddSpace(fake.SpaceSpec{Title: title})
}

func ask(space *fake.Space) *fake.Turn {
	return space.StartChat(time.Time{}).Ask(fake.Answered("Q", "A"))
}

func report(e *apptest.Env) coverage.Report {
	e.T.Helper()
	r, err := e.App.Coverage(e.Ctx, e.Admin)
	e.Must(err)
	return r
}

func TestASpacePassesThroughEveryState(t *testing.T) {
	e, space := newSpace(t, "sandbox-1")
	var passed []coverage.State
	want := func(state coverage.State, remedy string) {
		t.Helper()
		if got := e.Space(space.ID).Coverage; got.State != state || !strings.Contains(got.Remedy, remedy) {
			t.Fatalf("got %s (%s); want %s with %q", got.State, got.Remedy, state, remedy)
		}
		passed = append(passed, state)
	}
	e.Connect(inventory.Input{Policy: new("require_approval"), IgnoreRules: new("sandbox-*"), SyncPaused: new(true)})
	want(coverage.IgnoredByPolicy, `"sandbox-*"`)
	e.Update(inventory.Input{IgnoreRules: new("")})
	want(coverage.NotMonitored, "Register")
	e.Update(inventory.Input{Policy: new("auto_register")})
	want(coverage.AwaitingFirstSync, "paused")

	ask(space).Conversation.SetPrivate(true)
	e.Sync()
	want(coverage.ChatSharingDisabled, "chat sharing")
	e.Workspace.SetChatSharing(fake.SharingOn)
	e.Scan()
	e.Clock.Advance(72 * time.Hour)
	e.Sync() // it imports nothing, and so heals nothing
	want(coverage.PartialData, "1 of the last 1 turn")
	if link := e.Space(space.ID).Coverage.TracesURL; !strings.Contains(link, "partial=true") || !strings.Contains(link, space.ID) {
		t.Errorf("the link to the traces is %q", link)
	}
	ask(space)
	e.Sync()
	want(coverage.MonitoringActive, "")

	e.Workspace.SetIPBlocked(true)
	e.Sync()
	want(coverage.SyncFailing, "IP access list")
	e.Workspace.SetIPBlocked(false)
	space.SetCanManage(false)
	e.Sync()
	want(coverage.MissingCanManage, "CAN MANAGE")
	e.Workspace.RevokeCredential()
	e.Sync()
	want(coverage.AuthenticationError, "Replace")
	e.Workspace.RestoreCredential()
	space.Trash()
	e.Scan()
	want(coverage.NoLongerVisible, "kept")

	history, err := e.App.CoverageHistory(e.Ctx, e.Admin, e.ConnectionID, space.ID, page.Request{})
	e.Must(err)
	var kept []coverage.State
	for _, change := range slices.Backward(history.Items) {
		kept = append(kept, change.State)
	}
	if !slices.Equal(kept, passed) || len(passed) != len(coverage.States()) {
		t.Errorf("the history is %v; the space passed through %v", kept, passed)
	}
}

func TestABackfillOpensNoGapInAQuietSpace(t *testing.T) {
	const month = 30 * 24 * time.Hour
	e, space := newSpace(t, "Quiet")
	old := space.StartChat(e.Clock.Ago(month)).Ask(fake.Answered("Riders?", "Many."))
	e.Connect(inventory.Input{})
	e.Await(e.App.Backfill(e.Ctx, e.Admin, e.ConnectionID, space.ID, "", ""))
	e.Sync()
	if gaps, got := e.Trace(old).Gaps, e.Space(space.ID).Coverage; len(gaps) != 1 || got.State != coverage.MonitoringActive {
		t.Errorf("old history with the gaps %v gives %+v", gaps, got)
	}

	ask(space)
	e.Clock.Advance(month)
	e.Sync()
	if got := e.Space(space.ID).Coverage; got.State != coverage.PartialData {
		t.Errorf("rows that expired while the service was down give %+v", got)
	}
}

func TestTheViewNoticesThatTheServiceIsDown(t *testing.T) {
	for paused, want := range map[bool]string{false: "sync_failing", true: "monitoring_active"} {
		t.Run(want, func(t *testing.T) {
			e, space := newSpace(t, "Sales")
			e.Clock.Advance(-2 * time.Hour) // the view reads the real time, and by that two hours have passed since the sync
			e.Connect(inventory.Input{})
			e.Update(inventory.Input{SyncPaused: &paused})
			var state string
			e.Must(e.Pool.QueryRow(e.Ctx, "SELECT state FROM genie_coverage").Scan(&state))
			if state != want {
				t.Errorf("the view says %s", state)
			}
			e.Pass(2 * time.Hour)
			if got := e.Space(space.ID).Coverage; got.State != coverage.MonitoringActive || got.Paused != paused {
				t.Errorf("once the service is back: %+v", got)
			}
		})
	}
}

func TestTwoMissedSyncsAreAFailure(t *testing.T) {
	e, space := newSpace(t, "Sales")
	e.Connect(inventory.Input{})
	conn, err := inventory.ConnectionIn(e.Ctx, e.Pool, e.ConnectionID)
	e.Must(err)
	synced := e.Clock.Now()
	facts := coverage.Facts{Connection: conn, Space: e.Space(space.ID).Space, LastSyncedAt: synced, ProgressAt: synced}
	for after, want := range map[time.Duration]coverage.State{30 * time.Minute: coverage.MonitoringActive, 32 * time.Minute: coverage.SyncFailing} {
		if got := coverage.Judge(facts, synced.Add(after)).State; got != want {
			t.Errorf("%v after the last sync: %s; want %s", after, got, want)
		}
	}
}

func TestASpaceMayWaitForASyncThatIsBusyElsewhere(t *testing.T) {
	e, space := newSpace(t, "Sales")
	other := e.Workspace.AddSpace(fake.SpaceSpec{Title: "Stock"})
	e.Connect(inventory.Input{SyncSchedule: new("@every 1s")})
	for _, want := range []coverage.State{coverage.MonitoringActive, coverage.SyncFailing} {
		e.Clock.Advance(3 * time.Minute)
		run, err := e.App.Sync(e.Ctx, e.Admin, e.ConnectionID, other.ID, false)
		e.Must(err)
		_, _, err = e.App.Work(e.Ctx, run.ID)
		e.Must(err)
		if got := e.Space(space.ID).Coverage.State; got != want {
			t.Errorf("got %s; want %s", got, want)
		}
	}
}

func TestRegainingAccessIsNoFailure(t *testing.T) {
	e, space := newSpace(t, "Sales")
	e.Connect(inventory.Input{})
	space.SetCanManage(false)
	e.Sync()
	e.Pass(3 * time.Hour)
	space.SetCanManage(true)
	e.Scan()
	history, err := e.App.CoverageHistory(e.Ctx, e.Admin, e.ConnectionID, space.ID, page.Request{})
	e.Must(err)
	if got := history.Items; got[0].State != coverage.MonitoringActive || got[1].State != coverage.MissingCanManage {
		t.Errorf("the history, newest first, is %+v", got)
	}
}

func TestAFailedLookAtChatSharingKeepsWhatIsKnown(t *testing.T) {
	e, space := newSpace(t, "Sales")
	e.Workspace.SetChatSharing(fake.SharingOn)
	ask(space).Conversation.SetPrivate(true)
	e.Connect(inventory.Input{})
	e.Workspace.Intercept(func(w http.ResponseWriter, r *http.Request) bool {
		failing := strings.Contains(r.URL.Path, "/settings/")
		if failing {
			w.WriteHeader(http.StatusServiceUnavailable)
		}
		return failing
	})
	e.Scan()
	if got := e.Space(space.ID).Coverage.State; got != coverage.PartialData {
		t.Errorf("got %s; want %s", got, coverage.PartialData)
	}
}

func TestTheReportSaysWhatItCannotShow(t *testing.T) {
	e, space := newSpace(t, "Sales")
	for range 50 {
		ask(space)
	}
	e.Connect(inventory.Input{})
	if notes := report(e).Connections[0].Notes; len(notes) > 0 {
		t.Errorf("a healthy connection has notes: %v", notes)
	}
	e.Update(inventory.Input{MaxRequestsPerSecond: new(1.0), SyncSchedule: new("@every 10s"), RevisitMax: new("20s"), RevisitBudget: new(0)})
	if notes := strings.Join(report(e).Connections[0].Notes, ""); !strings.Contains(notes, "Raise max_requests_per_second to 3") {
		t.Errorf("with too low a ceiling, the notes are %q", notes)
	}
	e.Update(inventory.Input{SyncSchedule: new("@hourly")})
	if notes := strings.Join(report(e).Connections[0].Notes, ""); !strings.Contains(notes, "Syncs are 1h apart") {
		t.Errorf("with syncs further apart than revisit_max, the notes are %q", notes)
	}
	space.Unshare()
	e.Update(inventory.Input{MaxRequestsPerSecond: new(1000.0)})
	e.Scan()
	if r := report(e); !strings.Contains(strings.Join(r.Connections[0].Notes, ""), "sees no Genie spaces") || r.Total.Visible != 0 || r.Total.Turns != 50 {
		t.Errorf("with nothing visible, the report is %+v", r)
	}
}

func TestTitlesStayTextInEveryFormat(t *testing.T) {
	const title = "=cmd|' /c calc'!A1\n![x](http://example.test/x) <script>"
	e, _ := newSpace(t, title)
	e.Connect(inventory.Input{})
	r := report(e)
	var sheet, markdown strings.Builder
	e.Must(r.WriteCSV(&sheet))
	e.Must(r.WriteMarkdown(&markdown))

	rows, err := csv.NewReader(strings.NewReader(sheet.String())).ReadAll()
	e.Must(err)
	if got := rows[1][slices.Index(rows[0], "title")]; len(rows) != 2 || got != "'"+title {
		t.Errorf("the CSV has %d rows, and the title %q", len(rows), got)
	}
	if want := `| =cmd\|' /c calc'!A1 !\[x\](http://example.test/x) &lt;script\> |`; !strings.Contains(markdown.String(), want) {
		t.Errorf("the Markdown is:\n%s", markdown.String())
	}
}
