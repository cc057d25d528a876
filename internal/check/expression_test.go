package check_test

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/genietrail/genietrail/internal/check"
	fake "github.com/genietrail/genietrail/internal/fakeworkspace"
	"github.com/genietrail/genietrail/internal/jobs"
)

func TestExpressionsAreRefusedWithTheirPosition(t *testing.T) {
	s := newScene(t)
	for expression, want := range map[string]string{
		"status == 'FAILED' and\r\n  anwser == ''":  "line 2, column 3: unknown name anwser",
		"status = 'FAILED'":                         "write ==",
		"partial AND follow_up":                     "write and",
		"(partial Or follow_up)":                    "write or",
		"query_count >":                             "line 1, column 13",
		"query_count":                               "expected bool",
		"len(answer + answer) > 0":                  "column 12: + only adds numbers",
		"let a = answer; a == ''":                   "no variables",
		"len(repeat(answer, 1000000)) > 0":          "column 5",
		"reduce(1..99, #acc * 2, 1) > 0":            "reduce",
		"len(map(queries, .sql)) > 0":               "map",
		"[queries, queries] == []":                  "only literal",
		"answer matches question":                   "short pattern",
		"answer matches '(a|bc){900}'":              "short pattern",
		"answer matches '('":                        "missing closing",
		strings.Repeat("true or ", 200) + "true":    "nodes",
		strings.Repeat("(", 5000):                   "at most 2000",
		"any($env['que' + 'ries'], len(.rows) > 0)": "$env",
	} {
		_, err := s.App.CreateCheck(s.Ctx, s.Admin, s.project, failsWhen("own", expression))
		if s.refused(err, http.StatusUnprocessableEntity); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.60q: got %v, want %q", expression, err, want)
		}
	}
	_, err := s.App.CreateCheck(s.Ctx, s.viewer, s.project, failsWhen("own", "true"))
	s.refused(err, http.StatusForbidden)
	_, err = s.App.TryCheck(s.Ctx, s.viewer, s.project, failsWhen("own", "true"))
	s.refused(err, http.StatusForbidden)
}

func TestTryingSavesNothing(t *testing.T) {
	s := newScene(t)
	s.ask(time.Hour, fake.Answered("Riders by route", right))
	s.syncAll()
	for expression, want := range map[string]check.Verdict{
		`lower(sql) matches "sum\\(" and not (sql contains "LIMIT")`:   check.Fail,
		`any(queries, .row_count > 1 and "route" in .columns)`:         check.Fail,
		`all(queries, {all(.rows, {float(#[1]) + 1 > 38})})`:           check.Pass,
		`status in ["FAILED", "CANCELLED"] or latency_ms + 1 > 30_000`: check.Pass,
		`count(tools, # == "execute_sql") > 1`:                         check.Pass,
		`queries[5].sql == ""`:                                         check.NotChecked,
		`len(1..100000000) > 0`:                                        check.NotChecked,
	} {
		trial, err := s.App.TryCheck(s.Ctx, s.Admin, s.project, failsWhen("", expression))
		if err != nil || len(trial.Turns) != 1 || trial.Turns[0].Verdict != want {
			t.Errorf("%s: got %+v and %v, want %s", expression, trial, err, want)
		}
	}
	trial, err := s.App.TryCheck(s.Ctx, s.Admin, s.project, check.Input{Name: "slow_turn", Settings: check.Settings{SlowAfter: "2 seconds"}})
	checks, _ := s.App.Checks(s.Ctx, s.Admin, s.project)
	if err != nil || trial.Failed != 1 || len(checks) != 8 || s.failing(s.Admin, "slow_turn") != 0 {
		t.Errorf("got %+v and %v, with %d checks", trial, err, len(checks))
	}
}

func TestABrokenOrEndlessExpressionStopsNothing(t *testing.T) {
	s := newScene(t)
	const rows = "queries[0].rows"
	s.add(failsWhen("endless", "any("+rows+", any("+rows+", any("+rows+", any("+rows+", false))))"))
	s.add(failsWhen("broken", "int(question) > 0"))
	s.add(failsWhen("sound", "query_count == 1"))
	turn := s.ask(time.Hour, changed(fake.Answered("Mail kim@ferries.example", right), func(e *fake.Exchange) {
		for range 900 {
			e.Queries[0].Rows = append(e.Queries[0].Rows, []string{"a", "1"})
		}
	}))
	s.syncAll()
	s.expect(turn, "sound", check.Fail)
	if result := s.expect(turn, "endless", check.NotChecked); !strings.Contains(result.Evidence, "took longer") {
		t.Errorf("the evidence is %q", result.Evidence)
	}
	if result := s.expect(turn, "broken", check.NotChecked); strings.Contains(result.Evidence, "kim@") {
		t.Errorf("the evidence repeats an address: %q", result.Evidence)
	}
}

func TestAChangedCheckIsRunOverHistory(t *testing.T) {
	s := newScene(t)
	const turns = 520 // more than one batch
	chat := s.space.StartChat(s.Clock.Ago(30 * time.Hour))
	for i := range turns {
		chat.Ask(fake.Exchange{At: s.Clock.Ago(time.Duration(turns-i) * time.Minute), Question: strings.Repeat("x", 1+i%2), Answer: "Yes."})
	}
	s.syncAll()
	s.add(failsWhen("short", "len(question) == 1"))
	s.expect(chat.Turns()[0], "short", check.NotChecked)

	cancelled, err := s.App.RunCheck(s.Ctx, s.Admin, s.project, "short", "", "")
	s.Must(err)
	if run := s.Await(s.App.CancelRun(s.Ctx, s.Admin, cancelled.ID)); run.State != jobs.Cancelled || s.failing(s.Admin, "short") != 0 {
		t.Errorf("the cancelled run is %+v", run)
	}
	run := s.Await(s.App.RunCheck(s.Ctx, s.Admin, s.project, "short", "", ""))
	if run.State != jobs.Succeeded || run.TurnsTotal != turns || run.TurnsChecked != turns || s.failing(s.Admin, "short") != turns/2 {
		t.Errorf("the run is %+v, and %d turns fail", run, s.failing(s.Admin, "short"))
	}

	_, err = s.App.UpdateCheck(s.Ctx, s.Admin, s.project, "short", failsWhen("", "false"))
	s.Must(err)
	if run := s.Await(s.App.RunCheck(s.Ctx, s.Admin, s.project, "short", "101m", "")); run.TurnsChecked != 100 || s.failing(s.Admin, "short") != turns/2-50 {
		t.Errorf("the run over a window is %+v, and %d turns fail", run, s.failing(s.Admin, "short"))
	}
	s.Must(s.App.DeleteCheck(s.Ctx, s.Admin, s.project, "short"))
	s.add(failsWhen("short", "true"))
	if s.expect(chat.Turns()[0], "short", check.NotChecked); s.failing(s.Admin, "short") != 0 {
		t.Error("a new check has the verdicts of a deleted one")
	}
}
