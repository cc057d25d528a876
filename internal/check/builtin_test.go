package check_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/genietrail/genietrail/internal/app"
	"github.com/genietrail/genietrail/internal/check"
	fake "github.com/genietrail/genietrail/internal/fakeworkspace"
	"github.com/genietrail/genietrail/inventory"
)

func TestEachBuiltInCheckFailsItsOwnCaseOnly(t *testing.T) {
	s := newScene(t)
	plain := func(change func(*fake.Exchange)) *fake.Turn {
		return s.ask(time.Hour, changed(fake.Answered("Riders by route", right), change))
	}
	good := plain(func(*fake.Exchange) {})
	cases := map[string]*fake.Turn{
		"grounded_numbers": plain(func(e *fake.Exchange) { e.Answer = wrong }),
		"failed_turn":      plain(func(e *fake.Exchange) { e.Status, e.Answer, e.Error = fake.Failed, "", "no" }),
		"recovered_error": plain(func(e *fake.Exchange) {
			e.Queries = append([]fake.Query{{SQL: "SELECT x", Error: "no x"}}, e.Queries...)
		}),
		"empty_result":   plain(func(e *fake.Exchange) { e.Queries[0].Rows, e.Answer = nil, "Nothing." }),
		"slow_turn":      plain(func(e *fake.Exchange) { e.Latency = 61 * time.Second }),
		"thumbs_down":    plain(func(*fake.Exchange) {}),
		"asked_again":    plain(func(e *fake.Exchange) { e.UserID = 7 }),
		"sensitive_data": plain(func(e *fake.Exchange) { e.Queries[0].Rows[1][0] = "kim@ferries.example" }),
	}
	cases["thumbs_down"].Rate(fake.Down, "")
	again := s.ask(58*time.Minute, changed(fake.Answered("Show riders for each route", right), func(e *fake.Exchange) { e.UserID = 7 }))
	s.syncAll()

	for name, turn := range cases {
		s.expect(good, name, check.Pass)
		if result := s.expect(turn, name, check.Fail); strings.Contains(result.Evidence, "kim@") || strings.Contains(result.Evidence, "changed") {
			t.Errorf("the evidence of %s is %q", name, result.Evidence)
		}
		if n := s.failing(s.Admin, strings.ToUpper(name)+" "); n != 1 {
			t.Errorf("%d turns fail %s, want 1", n, name)
		}
	}
	if figure := s.resultAs(s.Admin, cases["grounded_numbers"], "grounded_numbers").Figures[0]; wrong[figure.Start:figure.End] != "61,730" {
		t.Errorf("the marked figure is %+v", figure)
	}
	if got := s.resultAs(s.Admin, cases["asked_again"], "asked_again").Rephrasing; got != s.id(again) {
		t.Errorf("the rephrasing is %q", got)
	}
	var verdicts int
	s.Must(s.Pool.QueryRow(s.Ctx, "SELECT count(*) FROM genie_checks WHERE result = 'fail'").Scan(&verdicts))
	if verdicts != len(cases) {
		t.Errorf("the view has %d failures, want %d", verdicts, len(cases))
	}

	cases["thumbs_down"].WithdrawRating()
	s.syncAll()
	s.expect(cases["thumbs_down"], "thumbs_down", check.Pass)
	if n := s.failing(s.Admin, "thumbs_down"); n != 0 {
		t.Errorf("%d turns still fail after the rating was withdrawn", n)
	}
}

func TestChecksThatLackRowsSayNotChecked(t *testing.T) {
	s := newScene(t)
	s.Update(inventory.Input{ResultRows: new(0)})
	s.add(failsWhen("has_blank", `any(queries, any(.rows, "" in #))`))
	turn := s.ask(time.Hour, fake.Answered("Riders by route", wrong))
	s.syncAll()
	for _, name := range []string{"grounded_numbers", "sensitive_data", "has_blank"} {
		s.expect(turn, name, check.NotChecked)
	}
}

func TestAWithheldAnswerIsNotCalledMissing(t *testing.T) {
	s := newScene(t)
	turn := s.ask(time.Hour, fake.Answered("Riders by route", wrong))
	turn.Conversation.SetPrivate(true)
	s.syncAll()
	if result := s.expect(turn, "grounded_numbers", check.NotChecked); !strings.Contains(result.Evidence, "withheld") {
		t.Errorf("the evidence is %q", result.Evidence)
	}
}

func TestSensitiveCellsAreJudgedByTheirColumn(t *testing.T) {
	s := newScene(t)
	holding := func(column, cell string) *fake.Turn {
		return s.ask(time.Hour, changed(fake.Answered("List each "+column, "Here they are."), func(e *fake.Exchange) {
			e.Queries[0].Columns, e.Queries[0].Rows = []fake.Column{{Name: column}}, [][]string{{cell}}
		}))
	}
	id, card, phone := holding("order_id", "4539148803436467"), holding("paid_with", "4539148803436467"), holding("phone", "4155550132")
	s.syncAll()
	s.expect(id, "sensitive_data", check.Pass)
	s.expect(card, "sensitive_data", check.Fail)
	s.expect(phone, "sensitive_data", check.Fail)
}

func TestAFollowUpMayRepeatAnEarlierFigure(t *testing.T) {
	s := newScene(t)
	first := s.ask(time.Hour, fake.Answered("Riders by route", right))
	followUp := func(question, answer string) *fake.Turn {
		return first.Conversation.Ask(changed(fake.Answered(question, answer), func(e *fake.Exchange) {
			e.At, e.Queries[0].Rows = s.Clock.Ago(30*time.Minute), [][]string{{"South Bay", "912"}}
		}))
	}
	repeats, invents := followUp("And the south?", "South Bay had 912, against 48,210."), followUp("And now?", "South Bay had 912, against 61,730.")
	bare := followUp("And the north?", "Before, the score was 48,210.")
	s.syncAll()
	s.expect(bare, "grounded_numbers", check.Pass)
	s.expect(repeats, "grounded_numbers", check.Pass)
	s.expect(invents, "grounded_numbers", check.Fail)
}

func TestAskedAgainIsTheSameInAnyOrderOfArrival(t *testing.T) {
	asked := []struct {
		ago      time.Duration
		user     int64
		question string
		want     check.Verdict
	}{
		{60 * time.Minute, 7, "Riders by route last week", check.Fail},
		{57 * time.Minute, 7, "How many riders did each route have last week?", check.Pass},
		{56 * time.Minute, 8, "Riders by route last week", check.Pass},
		{40 * time.Minute, 7, "Riders by route last week", check.Pass},
	}
	for _, order := range [][]int{{0, 1, 2, 3}, {3, 2, 1, 0}, {1, 3, 0, 2}} {
		t.Run(fmt.Sprint(order), func(t *testing.T) {
			s, turns := newScene(t), make([]*fake.Turn, len(asked))
			s.Update(inventory.Input{Overlap: new("24h")})
			for _, i := range order {
				turns[i] = s.ask(asked[i].ago, changed(fake.Answered(asked[i].question, right), func(e *fake.Exchange) { e.UserID = asked[i].user }))
				s.syncAll()
			}
			turns[0].Rate(fake.Up, "") // a change must not lose the verdict
			s.syncAll()
			for i, turn := range turns {
				s.expect(turn, "asked_again", asked[i].want)
			}
		})
	}
}

func TestNewProjectsStartFromTheTemplateOnlyWhenRegisteredByPolicy(t *testing.T) {
	s := newScene(t)
	template, err := s.App.CreateProject(s.Ctx, s.Admin, app.NewProject{Name: "Template"})
	s.Must(err)
	_, err = s.App.CreateCheck(s.Ctx, s.Admin, template.ID, failsWhen("No-Star", `sql contains "*"`))
	s.Must(err)
	_, err = s.App.UpdateCheck(s.Ctx, s.Admin, template.ID, "slow_turn", check.Input{Enabled: new(false)})
	s.Must(err)
	var settings inventory.Input
	s.Must(json.Unmarshal([]byte(`{"default_policy_project_id": "`+template.ID+`"}`), &settings))
	s.Update(settings)
	byPolicy := s.Workspace.AddSpace(fake.SpaceSpec{Title: "Buses"})
	s.Scan()
	s.Update(inventory.Input{Policy: new("require_approval")})
	byHand := s.Workspace.AddSpace(fake.SpaceSpec{Title: "Trams"})
	s.Scan()
	_, err = s.App.Register(s.Ctx, s.Admin, s.ConnectionID, []string{byHand.ID}, inventory.Target{})
	s.Must(err)

	for space, copied := range map[*fake.Space]bool{byPolicy: true, byHand: false, s.space: false} {
		checks, err := s.App.Checks(s.Ctx, s.Admin, *s.Space(space.ID).ProjectID)
		s.Must(err)
		own := slices.ContainsFunc(checks, func(c check.Rate) bool { return c.Name == "no_star" && c.FailsWhen != "" })
		off := slices.ContainsFunc(checks, func(c check.Rate) bool { return !c.Enabled })
		if own != copied || off != copied || len(checks) < 8 {
			t.Errorf("copied is %t, but the checks are %+v", copied, checks)
		}
	}
	s.refused(s.App.DeleteCheck(s.Ctx, s.Admin, template.ID, "slow_turn"), http.StatusConflict)
}

func TestAViewerLearnsNothingOfAPrivateAnswer(t *testing.T) {
	s := newScene(t)
	s.add(failsWhen("north", `answer contains "North"`))
	turn := s.ask(time.Hour, fake.Answered("Riders by route", wrong))
	turn.Rate(fake.Down, "Not 61,730")
	turn.Comment(0, "61,730 is too many")
	s.syncAll()
	if s.failing(s.viewer, "north") != 1 || len(s.queue(s.viewer, "")[0].Examples[0].Comments) != 2 {
		t.Fatal("the viewer should see everything while the turn is shared")
	}
	turn.Conversation.SetPrivate(true)
	s.syncAll()

	for name, want := range map[string]int{"north": 0, "grounded_numbers": 0, "comment": 0, "thumbs_down": 1} {
		if got := s.failing(s.viewer, name); got != want || s.failing(s.Admin, name) != 1 {
			t.Errorf("the viewer finds %d turns under %s, want %d, and the admin 1", got, name, want)
		}
	}
	shown, err := s.App.Trace(s.Ctx, s.viewer, s.id(turn))
	s.Must(err)
	patterns, err := s.App.Patterns(s.Ctx, s.viewer, s.id(turn), check.Window{})
	s.Must(err)
	rest, _ := json.Marshal([]any{shown.Detail, patterns, s.queue(s.viewer, "all")})
	for _, secret := range []string{"61,730", `"north"`, "grounded_numbers"} {
		if strings.Contains(string(rest), secret) {
			t.Errorf("the viewer is shown %s in %s", secret, rest)
		}
	}
	s.Must(pgx.BeginFunc(s.Ctx, s.Pool, func(tx pgx.Tx) error {
		var leaks int
		_, err := tx.Exec(s.Ctx, "GRANT SELECT ON genie_turns, genie_checks TO PUBLIC; SET LOCAL ROLE pg_read_all_settings") // any role without the tables
		s.Must(err)
		err = tx.QueryRow(s.Ctx, "SELECT count(comments) + count(rating_comment) + (SELECT count(*) FROM genie_checks) FROM genie_turns").Scan(&leaks)
		if leaks > 0 {
			t.Errorf("the SQL views show %d comments and verdicts", leaks)
		}
		return err
	}))
	rates, err := s.App.Checks(s.Ctx, s.viewer, s.project)
	s.Must(err)
	for i, result := range shown.Checks {
		open := slices.Contains([]string{"failed_turn", "slow_turn", "thumbs_down", "asked_again"}, result.Name)
		if open != (result.Verdict != check.NotChecked) || open != (rates[i].Checked == 1) || result.Figures != nil {
			t.Errorf("the viewer gets %+v and %+v", result, rates[i])
		}
	}
}
