package inventory_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/genietrail/genietrail/internal/access"
	"github.com/genietrail/genietrail/internal/app"
	"github.com/genietrail/genietrail/internal/apptest"
	fake "github.com/genietrail/genietrail/internal/fakeworkspace"
	"github.com/genietrail/genietrail/internal/insight"
	"github.com/genietrail/genietrail/internal/jobs"
	"github.com/genietrail/genietrail/internal/page"
	"github.com/genietrail/genietrail/inventory"
)

func versionsOf(e *apptest.Env, spaceID string) []app.SpaceVersion {
	e.T.Helper()
	list, err := e.App.SpaceVersions(e.Ctx, e.Admin, e.ConnectionID, spaceID, page.Request{})
	e.Must(err)
	return list.Items
}

func TestVersionsAndTheRatesAroundThem(t *testing.T) {
	e, ids := withSpaces(t, "Sales")
	space := e.Workspace.Space(ids[0])
	first := fake.SpaceConfig{Tables: []string{"main.orders"}, Instructions: "Use net revenue.\nRound to cents."}
	space.Configure(first)
	ask := func(exchange fake.Exchange) *fake.Turn {
		e.Clock.Advance(time.Minute)
		return space.StartChat(e.Clock.Ago(time.Second)).Ask(exchange)
	}
	good, bad := fake.Answered("Q", "A"), fake.Exchange{Question: "Q", Status: fake.Failed, Error: "no"}
	early := ask(good)
	e.Connect(inventory.Input{})
	underFirst := ask(good)
	underFirst.Rate(fake.Up, "")
	space.Configure(fake.SpaceConfig{Tables: []string{"main.orders", "main.returns"}, Instructions: "Use gross revenue.\nRound to cents."})
	unnoticed := ask(good)
	e.Scan()
	underSecond := ask(bad)
	ask(good).Rate(fake.Down, "")
	e.Sync()

	var named []int64
	for _, turn := range []*fake.Turn{early, underFirst, unnoticed, underSecond} {
		shown, err := e.App.Trace(e.Ctx, e.Admin, e.Trace(turn).ID.String())
		e.Must(err)
		if named = append(named, 0); shown.SpaceVersion != nil {
			named[len(named)-1] = shown.SpaceVersion.Number
		}
	}
	equal(t, "the traces' versions", named, []int64{0, 1, 1, 2})

	versions := versionsOf(e, space.ID)
	equal(t, "changes", versions[0].Changes, []inventory.Change{
		{Section: "Instructions", Action: "changed", Removed: []string{"Use net revenue."}, Added: []string{"Use gross revenue."}},
		{Section: "Tables", Name: "main.returns", Action: "added", Removed: []string{}, Added: []string{}},
	})
	rates := func(p insight.Period) string {
		return fmt.Sprintf("failed %d/%d, down %d/%d", p.Failure.Count, p.Failure.Of, p.ThumbsDown.Count, p.ThumbsDown.Of)
	}
	equal(t, "before", rates(*versions[0].Before), "failed 0/2, down 0/1")
	equal(t, "after", rates(versions[0].After), "failed 1/2, down 1/1")
	checked := versions[0].After.FailedChecks["failed_turn"]
	equal(t, "a check after", []int64{checked.Count, checked.Of}, []int64{1, 2})
	equal(t, "before the first", versions[1].Before, nil)

	space.Configure(first)
	e.Scan()
	versions = versionsOf(e, space.ID)
	equal(t, "an undone edit", []any{versions[0].Number, versions[0].Hash}, []any{int64(3), versions[2].Hash})
	_, err := e.App.SpaceConfiguration(e.Ctx, access.Caller{Role: access.Viewer}, e.ConnectionID, space.ID, 1)
	wantRefusal(t, err, http.StatusNotFound, "connection")
}

func TestAConfigurationIsReadWhenItsSpaceChangesAndDaily(t *testing.T) {
	e, ids := withSpaces(t, "Sales", "HR", "sandbox")
	e.Clock.Advance(time.Minute)
	wantReads := func(when string, want int) {
		t.Helper()
		equal(t, "reads "+when, e.Workspace.Requests().ByEndpoint[fake.GetSpace], want)
		e.Workspace.ResetRequests()
	}
	e.Connect(inventory.Input{IgnoreRules: new("sandbox")})
	wantReads("at first", 2)
	e.Pass(time.Hour)
	wantReads("with no change", 0)
	e.Workspace.Space(ids[0]).Rename("Revenue")
	e.Scan()
	wantReads("after a renaming", 1)
	e.Pass(24 * time.Hour)
	wantReads("a day later", 2)
	equal(t, "versions", len(versionsOf(e, ids[0])), 1)
}

func TestARefusedConfigurationIsNoErrorAndAFailedOneIsTriedAgain(t *testing.T) {
	e, ids := withSpaces(t, "Refused", "Failing")
	e.Workspace.Intercept(func(w http.ResponseWriter, r *http.Request) bool {
		if !r.URL.Query().Has("include_serialized_space") {
			return false
		}
		if strings.HasSuffix(r.URL.Path, ids[0]) {
			http.Error(w, `{"error_code": "PERMISSION_DENIED", "message": "You need \"Can Edit\" permission"}`, http.StatusForbidden)
		} else {
			w.WriteHeader(http.StatusInternalServerError)
		}
		return true
	})
	e.Connect(inventory.Input{})
	run := e.Scan()
	if run.State != jobs.Succeeded || !strings.Contains(*run.Error, "configuration of 1 of the spaces") {
		t.Errorf("the scan %s with %q, want a success that names one failure", run.State, *run.Error)
	}
	e.Workspace.Intercept(nil)
	e.Scan()
	equal(t, "versions", []int{len(versionsOf(e, ids[0])), len(versionsOf(e, ids[1]))}, []int{0, 1})
}
