package alert_test

import (
	"context"
	"net/http"
	"strings"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/genietrail/genietrail/coverage"
	"github.com/genietrail/genietrail/internal/alert"
	fake "github.com/genietrail/genietrail/internal/fakeworkspace"
	"github.com/genietrail/genietrail/internal/page"
	"github.com/genietrail/genietrail/inventory"
)

const rejected = "Databricks rejects the credential of prod"

func TestADeadTokenOrAnOutageIsOneAlertAcross300Spaces(t *testing.T) {
	e, r, _ := setUp(t, 300)
	e.Connect(prod())
	r.hears()

	e.Workspace.RevokeCredential()
	e.Sync()
	start := r.hears(rejected)[0]
	equal(t, "link", start.Data.URL, publicURL+"/connections/"+e.ConnectionID+"#credential")
	equal(t, "count", start.Data.Subjects[0].Detail, "300 registered spaces not being read")
	e.Pass(3*time.Hour + time.Minute)
	r.hears()

	// Until the next sync the spaces are overdue, which is no news.
	e.Workspace.RotateCredential("dapi-new", "secret")
	e.Update(inventory.Input{Token: new("dapi-new")})
	equal(t, "alert of the end", r.hears("Cleared: " + rejected)[0].Data.AlertID, start.Data.AlertID)
	e.Pass(5 * time.Minute)
	r.hears()

	e.Workspace.SetIPBlocked(true)
	e.Sync()
	outage := r.hears("Syncs are failing for 300 spaces in prod")[0]
	equal(t, "counted and named", []int{outage.Data.Count, len(outage.Data.Subjects)}, []int{300, 10})
	e.Workspace.SetIPBlocked(false)
	e.Sync()
	r.hears("Cleared: Syncs are failing for 300 spaces in prod")
}

func TestSpacesThatFailOneByOneAreOneOutage(t *testing.T) {
	e, r, spaces := setUp(t, 3)
	e.Connect(prod())
	fail := func(failing ...*fake.Space) {
		e.Workspace.Intercept(func(w http.ResponseWriter, req *http.Request) bool {
			for _, space := range failing {
				if strings.Contains(req.URL.Path, space.ID) {
					w.WriteHeader(http.StatusInternalServerError)
					return true
				}
			}
			return false
		})
		e.Sync()
	}
	fail(spaces[0])
	r.hears("Syncs are failing for 1 space in prod")
	fail(spaces[:2]...)
	r.hears()
	e.Pass(2 * time.Hour)
	fail(spaces...)
	r.hears("Syncs are failing for 1 space in prod") // long after, it is news again
	fail()
	r.hears("Cleared: Syncs are failing for 2 spaces in prod", "Cleared: Syncs are failing for 1 space in prod")
}

func TestAnAlertStaysOpenWhileAnotherCauseHidesIt(t *testing.T) {
	e, r, spaces := setUp(t, 2)
	e.Connect(prod())
	spaces[0].SetCanManage(false)
	e.Sync()
	const lacks = "genietrail lacks CAN MANAGE on 1 space in prod"
	r.hears(lacks)
	e.Workspace.RevokeCredential()
	e.Sync()
	r.hears(rejected)
	e.Workspace.SetIPBlocked(true)
	e.Workspace.RestoreCredential()
	e.Sync()
	r.hears("Syncs are failing for 1 space in prod")
	e.Workspace.SetIPBlocked(false)
	e.Sync()
	r.hears("Cleared: Syncs are failing for 1 space in prod", "Cleared: "+rejected)
	spaces[0].SetCanManage(true)
	e.Scan()
	r.hears("Cleared: " + lacks)
}

func TestSpacesAwaitingApproval(t *testing.T) {
	e, r, spaces := setUp(t, 300)
	e.Connect(approving())
	r.hears("300 spaces awaiting approval in prod")
	late := e.Workspace.AddSpace(fake.SpaceSpec{Title: "Late"})
	e.Scan()
	equal(t, "named", r.hears("1 space awaiting approval in prod")[0].Data.Subjects[0].Name, "Late")

	_, err := e.App.Register(e.Ctx, e.Admin, e.ConnectionID, []string{late.ID, spaces[0].ID}, inventory.Target{})
	e.Must(err)
	r.hears("Cleared: 1 space awaiting approval in prod")
	firing, err := e.App.Alerts(e.Ctx, e.Admin, alert.Filter{State: " Firing"}, page.Request{})
	e.Must(err)
	equal(t, "open alerts, and their spaces", []int{len(firing.Items), len(firing.Items[0].Subjects)}, []int{1, 299})
	e.Update(inventory.Input{IgnoreRules: new("space*")})
	r.hears("Cleared: 300 spaces awaiting approval in prod")
}

func TestWhatPassesAtOnceIsNotAnnounced(t *testing.T) {
	e, r, _ := setUp(t, 1)
	e.Connect(approving())
	e.Update(inventory.Input{Policy: new("auto_register")})
	r.hears()
}

func TestARestartAfterADayRaisesNothing(t *testing.T) {
	e, r, _ := setUp(t, 2)
	e.Connect(prod())
	e.Restart()
	e.Pass(24 * time.Hour)
	r.hears()
}

func TestWithheldAnswersAlertOnlyWhenRecent(t *testing.T) {
	e, r, spaces := setUp(t, 1)
	ask := func(ago time.Duration) {
		chat := spaces[0].StartChat(e.Clock.Ago(ago))
		chat.Ask(fake.Answered("Secret question", "Secret answer"))
		chat.SetPrivate(true)
	}
	ask(2 * time.Hour)
	e.Workspace.SetChatSharing(fake.SharingOff)
	e.Connect(inventory.Input{Name: new("prod"), InitialReach: new("1h")})
	e.Await(e.App.Backfill(e.Ctx, e.Admin, e.ConnectionID, spaces[0].ID, "", ""))
	equal(t, "coverage", e.Space(spaces[0].ID).Coverage.State, coverage.ChatSharingDisabled)
	r.hears()
	ask(time.Minute)
	e.Sync()
	r.hears("Genie withholds the answers of 1 space in prod")
	e.Pass(48 * time.Hour)
	r.hears()
}

func TestRulesOfAProjectAndItsCopies(t *testing.T) {
	e, r, spaces := setUp(t, 2)
	e.Connect(prod())
	template := e.Space(spaces[0].ID).ProjectID
	r.edit(alert.CoverageLost, alert.RuleInput{ProjectID: project(*template)})
	r.edit(alert.CredentialRejected, alert.RuleInput{ProjectID: project(*template)})
	e.Update(inventory.Input{DefaultPolicyProjectID: project(*template)})
	spaces = append(spaces, e.Workspace.AddSpace(fake.SpaceSpec{Title: "Copy"}))
	e.Scan()

	e.Workspace.RevokeCredential()
	e.Sync()
	r.hears(rejected)
	e.Workspace.RestoreCredential()
	for _, space := range spaces {
		space.Unshare()
	}
	e.Scan()
	named := r.hears("Cleared: "+rejected, "genietrail no longer sees 2 spaces in prod")[1].Data.Subjects
	equal(t, "spaces", []string{named[0].Name, named[1].Name}, []string{"Copy", "Space 000"})
}

func TestARuleSwitchedOffClaimsNothingCleared(t *testing.T) {
	e, r, _ := setUp(t, 1)
	e.Connect(approving())
	r.hears("1 space awaiting approval in prod")
	r.edit(alert.AwaitingApproval, alert.RuleInput{Enabled: new(false)})
	r.hears()
	withdrawn, err := e.App.Alerts(e.Ctx, e.Admin, alert.Filter{State: "withdrawn"}, page.Request{})
	e.Must(err)
	equal(t, "withdrawn", len(withdrawn.Items), 1)
	r.edit(alert.AwaitingApproval, alert.RuleInput{Enabled: new(true)})
	r.hears("1 space awaiting approval in prod")
}

func TestReplicasAnnounceOnce(t *testing.T) {
	e, r, _ := setUp(t, 5)
	e.Connect(approving())
	e.Clock.Advance(10 * time.Second)
	replicas, ctx := errgroup.WithContext(context.Background())
	for range 6 {
		e.Restart()
		replica := e.App
		replicas.Go(func() error { return replica.Settle(ctx) })
	}
	e.Must(replicas.Wait())
	r.hears("5 spaces awaiting approval in prod")
}

func TestTheStatesAreCoveragesOwnInItsOrder(t *testing.T) {
	var want []string
	for _, state := range coverage.States() {
		if state.Gap() || state == coverage.NoLongerVisible {
			want = append(want, string(state))
		}
	}
	equal(t, "states", alert.States(), want)
}
