package alert_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/genietrail/genietrail/internal/alert"
	"github.com/genietrail/genietrail/internal/apptest"
	"github.com/genietrail/genietrail/internal/check"
	fake "github.com/genietrail/genietrail/internal/fakeworkspace"
	"github.com/genietrail/genietrail/internal/problem"
	"github.com/genietrail/genietrail/inventory"
)

const failing = "The check failed_turn fails too often in 1 project"

// ask adds turns, each by another person.
func ask(e *apptest.Env, space *fake.Space, ago time.Duration, good, bad int) {
	for i := range good + bad {
		turn := fake.Answered("Confidential question", "Confidential answer")
		if i >= good {
			turn = fake.Exchange{Question: "Confidential question", Status: fake.Failed, Error: "Confidential error"}
		}
		turn.UserID = int64(1000 + len(space.Conversations()))
		space.StartChat(e.Clock.Ago(ago)).Ask(turn)
	}
}

func TestARateAroundItsThresholdIsAnnouncedOnce(t *testing.T) {
	e, r, spaces := setUp(t, 2)
	e.Connect(prod())
	add := func(good, bad int) {
		ask(e, spaces[0], time.Minute, good, bad)
		e.Sync()
	}
	add(14, 4)
	r.hears() // too few
	add(2, 0)
	r.hears() // 4 of 20 does not pass 20%
	add(0, 1)
	start := r.hears(failing)[0]
	equal(t, "counts", start.Data.Subjects[0].Detail, "5 of 21 turns (23.8%) in the last 24h")
	if text := fmt.Sprintf("%+v", start); strings.Contains(text, "Confidential") {
		t.Errorf("the message holds conversation content: %s", text)
	}
	add(9, 0)
	r.hears() // 5 of 30
	add(0, 2)
	r.hears() // 7 of 32
	add(15, 0)
	r.hears("Cleared: " + failing) // 7 of 47
	add(0, 5)
	r.hears(failing)

	e.Workspace.RevokeCredential()
	e.Pass(25 * time.Hour)
	r.hears(rejected) // no turn arrives, so nothing says that the rate fell
	e.Workspace.RestoreCredential()
	e.Sync()
	r.hears("Cleared: "+rejected, "Cleared: "+failing)
}

func TestSwitchingACheckOffClearsNothing(t *testing.T) {
	e, r, spaces := setUp(t, 1)
	e.Connect(prod())
	ask(e, spaces[0], time.Minute, 0, 25)
	e.Sync()
	project := r.hears(failing)[0].Data.Subjects[0].ID
	_, err := e.App.UpdateCheck(e.Ctx, e.Admin, project, "failed_turn", check.Input{Enabled: new(false)})
	e.Must(err)
	r.hears()
	_, err = e.App.UpdateCheck(e.Ctx, e.Admin, project, "failed_turn", check.Input{Enabled: new(true)})
	e.Must(err)
	r.hears(failing) // so the first one had ended
}

func TestOldTurnsRaiseNothing(t *testing.T) {
	e, r, spaces := setUp(t, 2)
	ask(e, spaces[0], 48*time.Hour, 0, 25)
	ask(e, spaces[1], 100*time.Hour, 0, 25)
	e.Connect(inventory.Input{InitialReach: new("3d")})
	r.hears()

	// Not even with a window that reaches back to what a backfill adds.
	r.edit(alert.CheckFailureRate, alert.RuleInput{ProjectID: project(*e.Space(spaces[1].ID).ProjectID), Settings: alert.Settings{Window: new("1 week")}})
	run := e.Await(e.App.Backfill(e.Ctx, e.Admin, e.ConnectionID, spaces[1].ID, "", ""))
	equal(t, "turns backfilled", run.TurnsImported, 25)
	r.hears()

	r.edit(alert.CheckFailureRate, alert.RuleInput{ProjectID: project(""), Settings: alert.Settings{Check: new("slow_turn")}})
	r.hears()
	r.edit(alert.CheckFailureRate, alert.RuleInput{Settings: alert.Settings{Check: new(" Failed_Turn")}})
	r.hears(failing)
	for _, typed := range []string{"Failed turn", "failed-turn"} { // as a filter and the checks' own routes take it
		r.edit(alert.CheckFailureRate, alert.RuleInput{Settings: alert.Settings{Check: &typed}})
		equal(t, "the check of "+typed, *r.rule(alert.CheckFailureRate).Check, "failed_turn")
	}
	_, err := e.App.UpdateAlertRule(e.Ctx, e.Admin, r.rule(alert.CheckFailureRate).ID, alert.RuleInput{Settings: alert.Settings{Check: new("failed_trun")}})
	if refusal := problem.As(err); refusal == nil || !strings.Contains(refusal.Detail, "failed_turn") {
		t.Errorf("got %v, want a refusal that lists the checks", err)
	}
}
