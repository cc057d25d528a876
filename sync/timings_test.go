package sync_test

import (
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	fake "github.com/genietrail/genietrail/internal/fakeworkspace"
	"github.com/genietrail/genietrail/internal/jobs"
	"github.com/genietrail/genietrail/internal/trace"
	"github.com/genietrail/genietrail/inventory"
)

func timingIn(t trace.Trace) []*int64 {
	query := t.Queries()[0]
	return []*int64{query.DurationMS, query.QueueMS, query.ReadBytes}
}

func trueTiming(turn *fake.Turn) []*int64 {
	timing := fake.TimingOf(turn.Truth().Queries[0].StatementID)
	return []*int64{new(timing.Duration.Milliseconds()), new(timing.Queued.Milliseconds()), &timing.ReadBytes}
}

func noTiming() []*int64 { return make([]*int64, 3) }

// historyRequests asks a question, syncs, and returns how often the history was asked.
func (s scene) historyRequests(space *fake.Space) (int, *fake.Turn) {
	turn := space.StartChat(s.Clock.Now()).Ask(fake.Answered("Riders by route", "North Sound carried 48,210."))
	return s.requests(fake.ListQueryHistory, func() { s.Sync() }), turn
}

func TestAFirstLoadIsTimedInFewRequests(t *testing.T) {
	s := newScene(t)
	var turns []*fake.Turn
	for i := range 40 {
		chat := s.space.StartChat(s.Clock.Ago(time.Duration(i+1) * time.Hour))
		for range 6 {
			exchange := fake.Answered("Riders by route", "North Sound carried 48,210.")
			exchange.At = s.Clock.Ago(time.Duration(i+1) * time.Hour)
			turns = append(turns, chat.Ask(exchange))
		}
	}
	if requests := s.requests(fake.ListQueryHistory, func() { s.Connect(inventory.Input{}) }); requests > 8 {
		t.Errorf("240 statements took %d requests", requests)
	}
	stored := s.Traces()
	for _, turn := range turns {
		equal(t, "timing", timingIn(stored[turn.ID]), trueTiming(turn))
	}
	var run jobs.Run
	equal(t, "requests of an idle sync", s.requests(fake.ListQueryHistory, func() { run = s.Sync() }), 0)
	equal(t, "turns updated", run.TurnsUpdated, 0)
	equal(t, "traces", s.Traces(), stored)
}

func TestATimingBelongsToItsStatement(t *testing.T) {
	s := newScene(t)
	turn := s.ask(time.Hour)
	s.Connect(inventory.Input{})
	first := trueTiming(turn)
	turn.Rate(fake.Down, "")
	turn.Rerun(0, [][]string{{"South", "1"}})
	equal(t, "requests", s.requests(fake.ListQueryHistory, func() { s.Sync() }), 0)
	equal(t, "timing beside the rows that the answer was based on", timingIn(s.Trace(turn)), first)

	s.Workspace.SetQueryHistory(fake.QueryHistory{Lag: time.Minute})
	turn.EditQuery(0, "SELECT 'West', 2", [][]string{{"West", "2"}})
	s.Sync()
	equal(t, "timing of edited SQL that the history has not settled", timingIn(s.Trace(turn)), noTiming())
	s.Clock.Advance(time.Minute)
	equal(t, "requests for it alone", s.requests(fake.ListQueryHistory, func() { s.Sync() }), 0)
	requests, _ := s.historyRequests(s.space)
	equal(t, "requests with the next question", requests, 1)
	equal(t, "timing of the edited SQL", timingIn(s.Trace(turn)), trueTiming(turn))
}

func TestStatementsOlderThanTheHistoryAreNotAskedFor(t *testing.T) {
	s := newScene(t)
	turn := s.ask(31 * day)
	equal(t, "requests", s.requests(fake.ListQueryHistory, func() { s.Connect(inventory.Input{InitialReach: new("60d")}) }), 0)
	equal(t, "timing", timingIn(s.Trace(turn)), noTiming())
}

func TestARefusedHistoryIsLeftAloneUntilTheCredentialChanges(t *testing.T) {
	s := newScene(t)
	s.Workspace.SetQueryHistory(fake.QueryHistory{Refused: true})
	turn := s.ask(time.Hour)
	equal(t, "requests", s.requests(fake.ListQueryHistory, func() { s.Connect(inventory.Input{}) }), 1)
	s.Workspace.SetQueryHistory(fake.QueryHistory{})
	s.Restart()
	requests, _ := s.historyRequests(s.space)
	equal(t, "requests after the refusal", requests, 0)
	equal(t, "timing", timingIn(s.Trace(turn)), noTiming())

	s.Update(inventory.Input{ClientID: new(fake.DefaultClientID), ClientSecret: new(fake.DefaultClientSecret)})
	s.Sync()
	equal(t, "timing with a new credential", timingIn(s.Trace(turn)), trueTiming(turn))
}

func TestAWarehouseThatShowsNothingIsTriedDaily(t *testing.T) {
	s := newScene(t)
	hidden := s.Workspace.AddSpace(fake.SpaceSpec{Title: "Trams", WarehouseID: "hidden"})
	s.Workspace.SetQueryHistory(fake.QueryHistory{Unseen: []string{"hidden"}})
	s.Connect(inventory.Input{})
	requests := make([]int, 5)
	var last *fake.Turn
	for i := range requests {
		requests[i], last = s.historyRequests(hidden)
	}
	equal(t, "requests", requests, []int{1, 1, 1, 0, 0})
	_, other := s.historyRequests(s.space)
	equal(t, "timing on another warehouse", timingIn(s.Trace(other)), trueTiming(other))

	s.Workspace.SetQueryHistory(fake.QueryHistory{})
	s.Pass(day)
	equal(t, "timing a day later", timingIn(s.Trace(last)), trueTiming(last))
}

func TestAFailingHistoryHarmsNeitherRunNorConnection(t *testing.T) {
	for _, status := range []int{http.StatusUnauthorized, http.StatusTooManyRequests, http.StatusInternalServerError} {
		t.Run(http.StatusText(status), func(t *testing.T) {
			s := newScene(t)
			s.Connect(inventory.Input{})
			s.reply(status, map[string]string{"/history/queries": `{"message":"no"}`})
			turn := s.ask(0)
			var run jobs.Run
			equal(t, "requests", s.requests(fake.ListQueryHistory, func() { run = s.Sync() }), 1)
			equal(t, "state", run.State, jobs.Succeeded)
			equal(t, "timing", timingIn(s.Trace(turn)), noTiming())
			conn, err := inventory.ConnectionIn(s.Ctx, s.Pool, s.ConnectionID)
			s.Must(err)
			equal(t, "status", conn.Status, inventory.StatusOK)
		})
	}
}

func TestTimingDoesNotUndoWhatWasStoredWhileTheHistoryWasAsked(t *testing.T) {
	s := newScene(t)
	turn := s.ask(time.Hour)
	var once atomic.Bool
	s.Workspace.Intercept(func(_ http.ResponseWriter, r *http.Request) bool {
		if strings.HasSuffix(r.URL.Path, "/history/queries") && !once.Swap(true) {
			if _, err := s.Pool.Exec(s.Ctx, "UPDATE traces SET private = true"); err != nil {
				t.Error(err)
			}
		}
		return false
	})
	s.Connect(inventory.Input{})
	stored := s.Trace(turn)
	equal(t, "private", stored.Private, true)
	equal(t, "timing", timingIn(stored), trueTiming(turn))
}

func TestAReadUnderWayDoesNotEraseATimingStoredMeanwhile(t *testing.T) {
	s := newScene(t)
	turn := s.ask(time.Hour)
	s.reply(http.StatusServiceUnavailable, map[string]string{"/history/queries": "{}"})
	s.Connect(inventory.Input{})
	turn.Rate(fake.Down, "")
	var once atomic.Bool
	s.Workspace.Intercept(func(_ http.ResponseWriter, r *http.Request) bool {
		// By now the sync holds the untimed trace. This backfill reads no conversation, and times what is queued.
		if strings.HasSuffix(r.URL.Path, "/list-comments") && !once.Swap(true) {
			run, err := s.App.Backfill(s.Ctx, s.Admin, s.ConnectionID, s.space.ID, "9d", "8d")
			if err == nil {
				_, _, err = s.App.Work(s.Ctx, run.ID)
			}
			if err != nil {
				t.Error(err)
			}
		}
		return false
	})
	equal(t, "reads of the conversation", s.requests(fake.ListMessages, func() { s.Sync() }), 2)
	equal(t, "rating", s.Trace(turn).Rating, new(trace.Down))
	equal(t, "timing", timingIn(s.Trace(turn)), trueTiming(turn))
}
