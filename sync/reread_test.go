package sync_test

import (
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/genietrail/genietrail/coverage"
	fake "github.com/genietrail/genietrail/internal/fakeworkspace"
	"github.com/genietrail/genietrail/internal/jobs"
	"github.com/genietrail/genietrail/internal/trace"
	"github.com/genietrail/genietrail/inventory"
)

func TestUnchangedTurnsCostNoWriteAndNoResultRequest(t *testing.T) {
	s := newScene(t)
	fake.NewCompany(s.Workspace, 1)
	s.Connect(inventory.Input{})
	before := s.Traces()
	var run jobs.Run
	results := s.requests(fake.GetQueryResult, func() { run = s.Sync() })
	equal(t, "results asked for, turns imported and turns updated", []int64{int64(results), run.TurnsImported, run.TurnsUpdated}, []int64{0, 0, 0})
	equal(t, "requests that the run counts", run.Requests, int64(s.Workspace.Requests().Total))
	equal(t, "traces", s.Traces(), before)
	if run.ConversationsRead < 200 {
		t.Errorf("only %d conversations were read", run.ConversationsRead)
	}
}

func TestRatingsComeAndGo(t *testing.T) {
	s := newScene(t)
	turn := s.ask(6 * day)
	s.Connect(inventory.Input{})
	s.Pass(30 * day) // by now the turn is outside any reach, and its result has expired
	turn.Rate(fake.Up, "")
	equal(t, "turns updated", s.Sync().TurnsUpdated, 1)
	equal(t, "rating", s.Trace(turn).Rating, new(trace.Up))
	turn.WithdrawRating()
	s.Sync()
	equal(t, "rating", s.Trace(turn).Rating, nil)
	equal(t, "rows", rowsOf(s.Trace(turn)), usualRows())
}

func TestExpiryErasesNothing(t *testing.T) {
	for look := fake.ExpiryEmptyResponse; look <= fake.ExpiryBadRequest; look++ {
		t.Run(fmt.Sprint("look ", look), func(t *testing.T) {
			s := newScene(t)
			s.Workspace.SetSwitches(fake.Switches{Expiry: look})
			kept, missed := s.ask(2*time.Hour), s.ask(8*day)
			s.Connect(inventory.Input{InitialReach: new("30d")})
			before := s.Trace(kept)
			equal(t, "gaps of a result that we came too late for", s.Trace(missed).Gaps, gaps(trace.PartRows, trace.Expired))

			kept.ExpireResults()
			equal(t, "result requests", s.requests(fake.GetQueryResult, func() { s.Sync() }), 0)
			equal(t, "the trace", s.Trace(kept), before)
		})
	}
}

func TestRowsBelongToTheirStatement(t *testing.T) {
	s := newScene(t)
	rerun, edited, editedAndExpired := s.ask(2*time.Hour), s.ask(2*time.Hour), s.ask(2*time.Hour)
	s.Connect(inventory.Input{})
	other := [][]string{{"South Bay", "9"}}
	rerun.Rerun(0, other)
	edited.EditQuery(0, "SELECT 2", other)
	editedAndExpired.EditQuery(0, "SELECT 2", other)
	editedAndExpired.ExpireResults()
	s.Sync()
	equal(t, "rows after a re-run", rowsOf(s.Trace(rerun)), usualRows())
	equal(t, "rows after an edit", rowsOf(s.Trace(edited)), fake.Cells(other))
	equal(t, "rows after an edit whose result is gone", rowsOf(s.Trace(editedAndExpired)), nil)
	equal(t, "its gaps", s.Trace(editedAndExpired).Gaps, gaps(trace.PartRows, trace.Expired))
}

func TestANewAnswerCountsThoughItsResultHasExpired(t *testing.T) {
	s := newScene(t)
	s.Workspace.SetSwitches(fake.Switches{Expiry: fake.ExpiryStatus})
	longer := fake.Answered("Q", "First answer")
	longer.Chart = "Riders"
	turn := s.space.StartChat(s.Clock.Ago(2 * time.Hour)).Ask(longer)
	s.Connect(inventory.Input{})
	turn.Regenerate(fake.Answered("Q", "Second answer"))
	turn.ExpireResults()
	s.Sync()
	equal(t, "answer and status", []string{text(s.Trace(turn).Answer), s.Trace(turn).Status}, []string{"Second answer", "COMPLETED"})
}

func TestARerunThatFailsKeepsTheSuccess(t *testing.T) {
	s := newScene(t)
	turn := s.ask(2 * time.Hour)
	s.Connect(inventory.Input{})
	before := s.Trace(turn)
	for _, status := range []fake.Status{fake.Running, fake.Failed} {
		turn.Regenerate(fake.Exchange{Status: status})
		s.Sync()
		equal(t, "the trace while the turn is "+string(status), s.Trace(turn), before)
	}
}

func TestPrivateConversations(t *testing.T) {
	for look := fake.PrivateStripped; look <= fake.PrivateSQLEmptyResult; look++ {
		for _, agent := range []bool{false, true} {
			t.Run(fmt.Sprint("look ", look, " agent ", agent), func(t *testing.T) {
				s := newScene(t)
				s.Workspace.SetSwitches(fake.Switches{Private: look})
				start := map[bool]func(time.Time) *fake.Conversation{false: s.space.StartChat, true: s.space.StartAgent}[agent]
				ask := func() *fake.Turn { return start(s.Clock.Ago(time.Minute)).Ask(fake.Answered("Q", "A")) }
				shared, private := ask(), ask()
				private.Conversation.SetPrivate(true)
				s.Connect(inventory.Input{})
				s.wantState(coverage.PartialData)
				if got, stored := s.Traces()[private.ID]; stored != (look != fake.PrivateForbidden) || stored && (!got.Lacks(trace.Withheld) || !got.Private) {
					t.Errorf("the private turn is stored (%v) as %+v", stored, got.Summary)
				}

				want := s.Trace(shared)
				shared.Conversation.SetPrivate(true)
				s.Pass(2 * time.Hour)
				want.Private, want.UpdatedAt = true, s.Clock.Now()
				equal(t, "a stored turn that has turned private", s.Trace(shared), want)

				shared.Conversation.SetPrivate(false)
				private.Conversation.SetPrivate(false)
				s.Sync()
				for _, got := range []trace.Trace{s.Trace(shared), s.Trace(private)} {
					equal(t, "once shared", []any{got.Private, text(got.Answer), rowsOf(got), got.Gaps}, []any{false, "A", usualRows(), noGaps()})
				}
				s.wantState(coverage.MonitoringActive)
			})
		}
	}
}

func TestUnfinishedTurns(t *testing.T) {
	s := newScene(t)
	running := fake.Answered("Slow", "Done.")
	running.Status = fake.Running
	soon, stuck := s.space.StartChat(s.Clock.Ago(3*time.Hour)).Ask(running), s.space.StartChat(s.Clock.Ago(3*time.Hour)).Ask(running)
	s.Connect(inventory.Input{RevisitBudget: new(0), RevisitMax: new("365d")})
	equal(t, "traces while the turns run", len(s.Traces()), 0)

	soon.Finish(fake.Completed)
	s.Sync()
	equal(t, "answer", text(s.Trace(soon).Answer), "Done.")

	s.Pass(22 * time.Hour)
	equal(t, "after a day", []any{s.Trace(stuck).Status, s.Trace(stuck).Gaps}, []any{"ASKING_AI", gaps(trace.PartAnswer, trace.NeverFinished)})

	stuck.Finish(fake.Completed)
	s.Await(s.App.Sync(s.Ctx, s.Admin, s.ConnectionID, s.space.ID, true))
	got := s.Trace(stuck)
	equal(t, "once finished", []any{got.Status, got.Gaps, rowsOf(got)}, []any{"COMPLETED", noGaps(), usualRows()})
}

func TestUnavailableResultsAreRetriedWithBackoffForAWeek(t *testing.T) {
	s := newScene(t)
	turn := s.ask(2 * time.Hour)
	s.reply(http.StatusBadRequest, map[string]string{"/query-result": `{"error_code":"BAD_REQUEST"}`})
	s.Connect(inventory.Input{ScanPaused: new(true)})
	equal(t, "gaps", s.Trace(turn).Gaps, gaps(trace.PartRows, trace.Unavailable))
	tries := func(syncs int, every time.Duration) int {
		return s.requests(fake.GetQueryResult, func() {
			for range syncs {
				s.Pass(every)
			}
		})
	}
	equal(t, "tries at the next sync", tries(1, 15*time.Minute), 1)
	if n := tries(32, 6*time.Hour); n < 4 || n > 10 {
		t.Errorf("%d tries in 32 syncs over 8 days", n)
	}
	tries(2, 4*day)
	equal(t, "tries long after", tries(3, 10*day), 0)
}

func TestDeletedConversations(t *testing.T) {
	for _, as403 := range []bool{false, true} {
		t.Run(fmt.Sprint("refused with 403: ", as403), func(t *testing.T) {
			s := newScene(t)
			s.Workspace.SetSwitches(fake.Switches{DeletedIs403: as403, Paging: fake.Paging{MaxSize: 2}})
			for i := range 5 {
				s.ask(time.Duration(i+1) * 2 * time.Hour)
			}
			turn := s.ask(2 * day)
			s.Connect(inventory.Input{})
			turn.Conversation.Delete()
			s.Sync()
			equal(t, "deleted before a complete listing says so", s.Trace(turn).DeletedAtSource, false)
			s.Sync()
			got := s.Trace(turn)
			equal(t, "deleted, private and rows", []any{got.DeletedAtSource, got.Private, rowsOf(got)}, []any{true, as403, usualRows()})
			equal(t, "conversations read from then on", s.Sync().ConversationsRead, 5)
			s.wantState(coverage.MonitoringActive)

			turn.Conversation.Restore()
			s.Pass(day)
			equal(t, "deleted and private once it is back", []bool{s.Trace(turn).DeletedAtSource, s.Trace(turn).Private}, []bool{false, false})
		})
	}
}

func TestAnEarlierReadNeverOverwritesALaterOne(t *testing.T) {
	s := newScene(t)
	turn := s.ask(2 * time.Hour)
	s.Connect(inventory.Input{})
	turn.Rate(fake.Up, "")

	// The backfill sees the rating. Before it can store that, the rating is withdrawn and a sync finds the turn unchanged.
	var held atomic.Bool
	s.Workspace.Intercept(func(w http.ResponseWriter, r *http.Request) bool {
		if !strings.HasSuffix(r.URL.Path, "/messages") || held.Swap(true) {
			return false
		}
		s.Workspace.ServeHTTP(w, r) // too short a reply to leave the server before this handler returns
		turn.WithdrawRating()
		s.Sync()
		return true
	})
	run := s.Await(s.App.Backfill(s.Ctx, s.Admin, s.ConnectionID, s.space.ID, "", ""))
	equal(t, "state", run.State, jobs.Succeeded)
	equal(t, "rating", s.Trace(turn).Rating, nil)
}

func TestARunEndsThoughASyncOvertakesItsRead(t *testing.T) {
	for _, kind := range []string{"backfill", "full sync"} {
		t.Run(kind, func(t *testing.T) {
			s := newScene(t)
			old := s.ask(30 * day)
			s.Connect(inventory.Input{})
			began := s.Clock.Now()
			var reads atomic.Int64
			s.Workspace.Intercept(func(w http.ResponseWriter, r *http.Request) bool {
				if !strings.HasSuffix(r.URL.Path, "/messages") || reads.Add(1) > 1 {
					return false
				}
				s.Clock.Advance(time.Second)
				overtaking, err := s.App.Sync(s.Ctx, s.Admin, s.ConnectionID, "", false)
				s.Must(err)
				_, _, err = s.App.Work(s.Ctx, overtaking.ID)
				s.Must(err)
				return false
			})
			var run jobs.Run
			if kind == "backfill" {
				run = s.Await(s.App.Backfill(s.Ctx, s.Admin, s.ConnectionID, s.space.ID, "", ""))
				s.Trace(old)
				equal(t, "complete as of", s.Space(s.space.ID).CompleteAsOf, &began)
			} else {
				run = s.Await(s.App.Sync(s.Ctx, s.Admin, s.ConnectionID, s.space.ID, true))
			}
			equal(t, "state", run.State, jobs.Succeeded)
			equal(t, "reads by the run and the sync", reads.Load(), 2)
		})
	}
}
