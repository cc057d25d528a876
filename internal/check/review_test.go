package check_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/genietrail/genietrail/internal/access"
	"github.com/genietrail/genietrail/internal/check"
	fake "github.com/genietrail/genietrail/internal/fakeworkspace"
	"github.com/genietrail/genietrail/internal/page"
	"github.com/genietrail/genietrail/internal/trace"
)

func TestTheQueueQuotesNoPraise(t *testing.T) {
	s := newScene(t)
	s.ask(time.Hour, fake.Answered("Riders by route", wrong)).Rate(fake.Up, "Thanks")
	s.syncAll()
	if queue := s.queue(s.viewer, ""); len(queue) != 1 || len(queue[0].Examples[0].Comments) != 0 {
		t.Errorf("the queue is %+v", queue)
	}
}

func TestAFollowUpInTheQueueSaysWhatItFollows(t *testing.T) {
	s := newScene(t)
	for _, question := range []string{"Riders by route", "Fares by route"} {
		first := s.ask(time.Hour, fake.Answered(question, right))
		first.Conversation.Ask(changed(fake.Answered("Top 3?", wrong), func(e *fake.Exchange) { e.At = s.Clock.Ago(30 * time.Minute) }))
	}
	s.syncAll()
	var openings []string
	for _, group := range s.queue(s.viewer, "") {
		for _, example := range group.Examples {
			if group.Question == "Top 3?" {
				openings = append(openings, example.OpeningQuestion)
			} else if example.OpeningQuestion != "" {
				t.Errorf("%q follows nothing, but is said to follow %q", group.Question, example.OpeningQuestion)
			}
		}
	}
	if slices.Sort(openings); !slices.Equal(openings, []string{"Fares by route", "Riders by route"}) {
		t.Errorf("got %q", openings)
	}
}

func TestAMistypedCheckIsNoCleanResult(t *testing.T) {
	s := newScene(t)
	_, err := s.App.Traces(s.Ctx, s.viewer, trace.Filter{FailedCheck: "grounded_number"}, page.Request{})
	if s.refused(err, http.StatusUnprocessableEntity); err == nil || !strings.Contains(err.Error(), "include grounded_numbers") {
		t.Errorf("got %v", err)
	}
	if n := s.failing(s.viewer, "Grounded numbers") + s.failing(s.viewer, "comment"); n != 0 {
		t.Errorf("%d turns fail, of none", n)
	}
}

func TestTheQueueRanksByPeopleAndReopensOnRecurrence(t *testing.T) {
	s := newScene(t)
	for hours := range 3 {
		s.ask(time.Duration(hours+1)*time.Hour, changed(fake.Answered("Fuel by ship", wrong), func(e *fake.Exchange) { e.UserID = 7 }))
	}
	s.ask(5*time.Hour, fake.Answered("Riders by route", wrong))
	s.ask(4*time.Hour, fake.Answered("Show the riders per route?", right)).Rate(fake.Down, "Too few")
	s.ask(time.Hour, fake.Answered("Fares", right)).Rate(fake.Up, "Thanks")
	s.syncAll()
	states := func(state string) (lines []string) {
		for _, g := range s.queue(s.viewer, state) {
			lines = append(lines, fmt.Sprint(g.Question, " ", g.State, " ", g.People, " ", g.Findings))
		}
		return lines
	}
	want := []string{"Show the riders per route? open 2 [{comment 1} {grounded_numbers 1} {thumbs_down 1}]", "Fuel by ship open 1 [{grounded_numbers 3}]"}
	if got := states(""); !slices.Equal(got, want) {
		t.Fatalf("the queue is %q", got)
	}
	first, err := s.App.ReviewQueue(s.Ctx, s.viewer, s.project, check.QueueFilter{}, page.Request{Limit: 1})
	s.Must(err)
	second, err := s.App.ReviewQueue(s.Ctx, s.viewer, s.project, check.QueueFilter{}, page.Request{Limit: 1, Cursor: first.NextCursor})
	if err != nil || second.Items[0].Question != "Fuel by ship" || second.NextCursor != "" {
		t.Errorf("the second page is %+v, %v", second, err)
	}

	key := fmt.Sprint(first.Items[0].QuestionKey)
	_, err = s.App.MarkHandled(s.Ctx, access.Caller{Role: access.Viewer}, s.project, key, "")
	s.refused(err, http.StatusNotFound)
	_, err = s.App.MarkHandled(s.Ctx, s.viewer, s.project, "12", "")
	s.refused(err, http.StatusNotFound)
	_, err = s.App.MarkHandled(s.Ctx, s.viewer, s.project, key, " Added an example query. ")
	s.Must(err)
	s.ask(500*time.Hour, fake.Answered("Riders by route", right)).Rate(fake.Down, "")
	s.Await(s.App.Backfill(s.Ctx, s.Admin, s.ConnectionID, s.space.ID, "", ""))
	handled := s.queue(s.viewer, "handled")
	if len(states("")) != 1 || handled[0].People != 3 || handled[0].Handling.Note != "Added an example query." || handled[0].Handling.By != "curator" {
		t.Fatalf("after a backfill the handled groups are %+v", handled)
	}

	s.Clock.Advance(time.Hour)
	s.ask(time.Minute, fake.Answered("Riders by route", wrong))
	s.syncAll()
	if got := states(""); !strings.HasPrefix(got[0], "Riders by route reopened 4") {
		t.Errorf("after a recurrence the queue is %q", got)
	}
	s.Must(s.App.Reopen(s.Ctx, s.viewer, s.project, key))
	_, err = s.App.UpdateCheck(s.Ctx, s.Admin, s.project, "grounded_numbers", check.Input{Enabled: new(false)})
	if got := states("all"); err != nil || !slices.Equal(got, []string{"Show the riders per route? open 2 [{thumbs_down 2} {comment 1}]"}) {
		t.Errorf("with a check off the queue is %q, %v", got, err)
	}
}

func withSQL(question, answer, sql string) fake.Exchange {
	return changed(fake.Answered(question, answer), func(e *fake.Exchange) { e.Queries[0].SQL = sql })
}

func TestQuestionsWithDifferentSQLAreListed(t *testing.T) {
	s := newScene(t)
	for i, sql := range []string{"SELECT net FROM t WHERE y = 1", "select net from t where y = 2", "SELECT gross FROM t WHERE y = 1"} {
		ago := time.Duration(10-i) * time.Hour
		s.ask(ago, withSQL("Revenue", right, sql)).Conversation.Ask(withSQL("top 3?", right, sql))
		s.ask(ago, withSQL("Fares", right, fmt.Sprintf("SELECT fare FROM t LIMIT %d", i)))
	}
	s.syncAll()
	list, err := s.App.UnsteadyQuestions(s.Ctx, s.viewer, s.project, check.Window{}, page.Request{})
	if err != nil || len(list.Items) != 1 {
		t.Fatalf("got %+v, %v", list, err)
	}
	q := list.Items[0]
	if q.Question != "Revenue" || q.Turns != 3 || len(q.Variants) != 2 || q.Variants[1].SQL != "select net from t where y = 2" || q.Variants[1].Turns != 2 {
		t.Errorf("got %+v", q)
	}
}

func TestPatternsCountWhatTheirFiltersList(t *testing.T) {
	s := newScene(t)
	turn := s.ask(time.Hour, withSQL("Riders by route", wrong, "SELECT a FROM t WHERE y = 1"))
	s.ask(49*time.Hour, withSQL("Fuel", wrong, "SELECT b FROM t"))
	s.ask(49*time.Hour, withSQL("riders by route?", right, "SELECT a FROM t WHERE y = 2"))
	s.ask(73*time.Hour, withSQL("Fares", right, "SELECT a FROM t WHERE y = 3"))
	failed := s.ask(time.Hour, fake.Exchange{Question: "Delays", Status: fake.Failed, Error: "no", ErrorType: "TABLES_MISSING_EXCEPTION"})
	old := s.ask(900*time.Hour, withSQL("Riders by route", wrong, "SELECT a FROM t WHERE y = 4"))
	s.syncAll()
	s.Await(s.App.Backfill(s.Ctx, s.Admin, s.ConnectionID, s.space.ID, "", ""))

	for turn, want := range map[*fake.Turn]string{
		turn:   "5: failed_check 2 sql_shape 3 question_key 2",
		failed: "5: failed_check 1 error_type 1 question_key 1",
		old:    "1: sql_shape 1 question_key 1",
	} {
		all, err := s.App.Patterns(s.Ctx, s.viewer, s.id(turn), check.Window{})
		s.Must(err)
		got := fmt.Sprint(all.Turns, ":")
		for _, p := range all.Patterns {
			got += fmt.Sprint(" ", p.Kind, " ", p.Turns)
			listed, err := s.App.Traces(s.Ctx, s.viewer, p.Filter, page.Request{})
			if err != nil || len(listed.Items) != int(p.Turns) || p.People != int(p.Turns) || len(p.Days) != 30 {
				t.Errorf("%+v lists %d turns, %v", p, len(listed.Items), err)
			}
		}
		if got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
	all, err := s.App.Patterns(s.Ctx, s.viewer, s.id(turn), check.Window{})
	s.Must(err)
	days := all.Patterns[0].Days
	day := days[slices.IndexFunc(days, func(d check.PatternDay) bool { return d.Turns > 0 })]
	if *day.Rate != 0.5 || days[0].Rate != nil {
		t.Errorf("the days are %+v", days)
	}
}

func TestTheDemosWrongAnswersAreFound(t *testing.T) {
	s := newScene(t)
	company := fake.NewCompany(s.Workspace, 1)
	s.Scan()
	s.syncAll()
	stored, found := s.Traces(), 0
	for _, turn := range company.WrongAnswers() {
		if t, ok := stored[turn.ID]; ok {
			shown, err := s.App.Trace(s.Ctx, s.Admin, t.ID.String())
			if s.Must(err); shown.Checks[0].Verdict == check.Fail {
				found++
			}
		}
	}
	if flagged := s.failing(s.Admin, "grounded_numbers"); found < 3 || flagged != found {
		t.Errorf("%d planted errors were found, and %d answers flagged", found, flagged)
	}
	for _, name := range []string{"failed_turn", "recovered_error", "empty_result", "slow_turn", "thumbs_down", "asked_again", "sensitive_data", "comment"} {
		if s.failing(s.Admin, name) == 0 {
			t.Errorf("the demo has nothing to find under %s", name)
		}
	}
}
