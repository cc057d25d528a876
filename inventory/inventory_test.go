package inventory_test

import (
	"io"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/genietrail/genietrail/coverage"
	"github.com/genietrail/genietrail/internal/apptest"
	fake "github.com/genietrail/genietrail/internal/fakeworkspace"
	"github.com/genietrail/genietrail/internal/jobs"
	"github.com/genietrail/genietrail/internal/page"
	"github.com/genietrail/genietrail/internal/postgres/pgtest"
	"github.com/genietrail/genietrail/internal/problem"
	"github.com/genietrail/genietrail/inventory"
	"github.com/genietrail/genietrail/policy"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

// withSpaces returns a service that is not yet connected, and the ids of the workspace's spaces.
func withSpaces(t *testing.T, titles ...string) (*apptest.Env, []string) {
	t.Parallel()
	e := apptest.New(t)
	var ids []string
	for _, title := range titles {
		ids = append(ids, e.Workspace.AddSpace(fake.SpaceSpec{Title: title}).ID)
	}
	return e, ids
}

func equal[T any](t testing.TB, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func wantRegistrations(e *apptest.Env, ids []string, want ...policy.Registration) {
	e.T.Helper()
	var got []policy.Registration
	for _, id := range ids {
		got = append(got, e.Space(id).Registration)
	}
	equal(e.T, "registrations", got, want)
}

func wantRefusal(t testing.TB, err error, status int, mention string) {
	t.Helper()
	if !problem.Is(err, status) || !strings.Contains(err.Error(), mention) {
		t.Errorf("got %v; want a %d that mentions %q", err, status, mention)
	}
}

func register(e *apptest.Env, target inventory.Target, ids ...string) error {
	_, err := e.App.Register(e.Ctx, e.Admin, e.ConnectionID, ids, target)
	return err
}

func TestPoliciesAndRules(t *testing.T) {
	e, ids := withSpaces(t, "Sales", "Sandbox-Ann", "HR")
	e.Workspace.Space(ids[0]).StartChat(time.Time{}).Ask(fake.Answered("Q", "A"))
	e.Connect(inventory.Input{Policy: new("discover_only"), IgnoreRules: new("sandbox-*")})
	wantRegistrations(e, ids, policy.Discovered, policy.Ignored, policy.Discovered)
	e.Update(inventory.Input{Policy: new("Require Approval")})
	wantRegistrations(e, ids, policy.AwaitingApproval, policy.Ignored, policy.AwaitingApproval)
	e.Sync()
	equal(t, "conversations read while nothing is registered", e.Workspace.Requests().ByEndpoint[fake.ListMessages], 0)

	wantRefusal(t, register(e, inventory.Target{}, ids[0], ids[1]), http.StatusConflict, "sandbox-*")
	wantRefusal(t, register(e, inventory.Target{}, ids[0], "nope"), http.StatusNotFound, "nope")
	wantRegistrations(e, ids, policy.AwaitingApproval, policy.Ignored, policy.AwaitingApproval)

	_, err := e.App.Unregister(e.Ctx, e.Admin, e.ConnectionID, ids[2:])
	e.Must(err)
	e.Update(inventory.Input{Policy: new("auto_register"), IgnoreRules: new("hr")})
	wantRegistrations(e, ids, policy.Registered, policy.Registered, policy.Ignored)
	equal(t, "turns of the first sync", e.Space(ids[0]).Turns, 1)
	e.Update(inventory.Input{IgnoreRules: new("old *")})
	wantRegistrations(e, ids, policy.Registered, policy.Registered, policy.OptedOut)

	e.Workspace.Space(ids[0]).Rename("Old sales")
	e.Scan()
	renamed := e.Space(ids[0])
	equal(t, "a registered space that a rule now matches", []any{renamed.Registration, renamed.MatchingRule}, []any{policy.Registered, "old *"})
}

func TestProjects(t *testing.T) {
	e, ids := withSpaces(t, "Sales", "Sales", "HR")
	e.Connect(inventory.Input{Policy: new("require_approval")})
	e.Must(register(e, inventory.Target{}, ids[0], ids[1]))
	first := e.Space(ids[0])
	wantRefusal(t, register(e, inventory.Target{ProjectID: "nope"}, ids[2]), http.StatusUnprocessableEntity, "project_id")
	wantRefusal(t, register(e, inventory.Target{ProjectID: *first.ProjectID, PipelineID: *e.Space(ids[1]).PipelineID}, ids[2]),
		http.StatusUnprocessableEntity, "pipeline_id")
	e.Must(register(e, inventory.Target{ProjectID: " " + strings.ToUpper(*first.ProjectID)}, ids[2]))
	equal(t, "the attached space's pipeline", e.Space(ids[2]).PipelineID, first.PipelineID)

	_, err := e.App.Unregister(e.Ctx, e.Admin, e.ConnectionID, ids[:1])
	e.Must(err)
	e.Must(register(e, inventory.Target{}, ids[0]))
	equal(t, "the project after registering again", e.Space(ids[0]).ProjectID, first.ProjectID)

	projects, err := e.App.Projects(e.Ctx, e.Admin)
	e.Must(err)
	var names []string
	for _, project := range projects {
		names = append(names, project.Name+"/"+project.Pipelines[0].Name)
	}
	equal(t, "projects", names, []string{"Databricks Genie - Sales/default", "Databricks Genie - Sales/default"})
}

func TestASpaceIsGoneOnlyWhenUnlistedAndRefused(t *testing.T) {
	e, ids := withSpaces(t, "Trashed", "Unshared", "Skipped")
	e.Connect(inventory.Input{})
	spaces := e.Workspace.Spaces()
	spaces[0].Trash()
	spaces[1].Unshare()
	spaces[2].SkipInList()
	states := func() (all []coverage.State) {
		for _, id := range ids {
			all = append(all, e.Space(id).Coverage.State)
		}
		return all
	}
	const active, gone = coverage.MonitoringActive, coverage.NoLongerVisible

	e.Workspace.Intercept(func(w http.ResponseWriter, _ *http.Request) bool {
		w.Header().Set("Content-Type", "text/html")
		_, _ = io.WriteString(w, "<html>Sign in</html>")
		return true
	})
	if run := e.Scan(); run.State != jobs.Failed || !strings.Contains(*run.Error, "not a Databricks workspace") {
		t.Errorf("a scan that met a login page is %s", run.State)
	}
	equal(t, "states after a failed listing", states(), []coverage.State{active, active, active})

	e.Workspace.Intercept(nil)
	e.Sync() // it is refused two spaces, and asks for a scan
	equal(t, "states", states(), []coverage.State{gone, gone, active})

	spaces[0].Restore()
	spaces[0].StartChat(time.Time{}).Ask(fake.Answered("Q", "A"))
	e.Scan()
	equal(t, "states once one is back", states(), []coverage.State{active, gone, active})
	equal(t, "its turns", e.Space(ids[0]).Turns, 1)
}

func TestSchedules(t *testing.T) {
	e, _ := withSpaces(t, "Sales")
	e.Connect(inventory.Input{})
	seen := map[jobs.Kind]int{}
	wantNew := func(when string, scans, syncs int) {
		t.Helper()
		for kind, want := range map[jobs.Kind]int{"scan": scans, "sync": syncs} {
			runs, err := e.App.Runs(e.Ctx, e.Admin, jobs.Filter{Kind: string(kind)}, page.Request{})
			e.Must(err)
			equal(t, "new runs of "+string(kind)+" "+when, len(runs.Items)-seen[kind], want)
			seen[kind] = len(runs.Items)
		}
	}
	wantNew("on connecting", 1, 1)
	for range 12 {
		e.Pass(10*time.Minute + time.Second)
	}
	wantNew("in two hours", 2, 8)
	e.Restart()
	e.Pass(72 * time.Hour)
	wantNew("after an outage", 1, 1)

	e.Update(inventory.Input{SyncPaused: new(true), ScanSchedule: new("@every 1s")})
	e.Pass(time.Hour)
	wantNew("while the sync is paused", 1, 0)
	e.Update(inventory.Input{ScanPaused: new(true)})
	e.Sync()
	wantNew("by hand", 0, 1)
	e.Update(inventory.Input{SyncPaused: new(false)})
	wantNew("on resuming", 0, 1)
}

func TestPausingTakesBackAScheduledSyncThatWaits(t *testing.T) {
	for joined, want := range map[bool]jobs.State{false: jobs.Cancelled, true: jobs.Succeeded} {
		t.Run(string(want), func(t *testing.T) {
			e, _ := withSpaces(t, "Sales")
			e.Connect(inventory.Input{})
			e.Clock.Advance(time.Hour)
			// A scan and a sync are due. The pause comes while the scan is at work and the sync waits.
			var paused atomic.Bool
			e.Workspace.Intercept(func(http.ResponseWriter, *http.Request) bool {
				if paused.Swap(true) {
					return false
				}
				if joined {
					_, err := e.App.Sync(e.Ctx, e.Admin, e.ConnectionID, "", false)
					e.Must(err)
				}
				_, err := e.App.UpdateConnection(e.Ctx, e.Admin, e.ConnectionID, inventory.Input{SyncPaused: new(true)})
				e.Must(err)
				return false
			})
			e.Settle()
			runs, err := e.App.Runs(e.Ctx, e.Admin, jobs.Filter{Kind: "sync"}, page.Request{})
			e.Must(err)
			equal(t, "the waiting sync", runs.Items[0].State, want)
		})
	}
}
