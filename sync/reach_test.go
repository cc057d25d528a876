package sync_test

import (
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/genietrail/genietrail/coverage"
	fake "github.com/genietrail/genietrail/internal/fakeworkspace"
	"github.com/genietrail/genietrail/internal/jobs"
	"github.com/genietrail/genietrail/internal/problem"
	"github.com/genietrail/genietrail/inventory"
)

func (s scene) backfill(from, to string) jobs.Run {
	s.T.Helper()
	s.Clock.Advance(time.Second)
	return s.Await(s.App.Backfill(s.Ctx, s.Admin, s.ConnectionID, s.space.ID, from, to))
}

func TestTheReachGoesByTheTurnNotItsConversation(t *testing.T) {
	s := newScene(t)
	old := s.ask(30 * day)
	followUp := fake.Answered("And yesterday?", "Fewer.")
	followUp.At = s.Clock.Ago(day)
	yesterday := old.Conversation.Ask(followUp)
	s.Connect(cursorOnly())
	s.Trace(yesterday)
	space := s.Space(s.space.ID)
	equal(t, "turns", space.Turns, 1)
	equal(t, "complete from and as of", []time.Time{*space.CompleteFrom, *space.CompleteAsOf}, []time.Time{s.Clock.Ago(7 * day), s.Clock.Now()})
}

func TestAPauseStopsTheCatchUpAndResumingFinishesIt(t *testing.T) {
	s := newScene(t)
	old := s.ask(30 * day).Conversation
	followUp := fake.Answered("And yesterday?", "Fewer.")
	followUp.At = s.Clock.Ago(day)
	yesterday := old.Ask(followUp)
	var pause sync.Once
	s.Workspace.Intercept(func(_ http.ResponseWriter, r *http.Request) bool {
		if strings.Contains(r.URL.Path, old.ID) {
			pause.Do(func() {
				_, err := s.App.UpdateConnection(s.Ctx, s.Admin, s.ConnectionID, inventory.Input{SyncPaused: new(true)})
				s.Must(err)
			})
		}
		return false
	})
	s.Connect(cursorOnly())
	equal(t, "traces while paused", len(s.Traces()), 0)
	s.Update(inventory.Input{SyncPaused: new(false)})
	s.Trace(yesterday)
}

func TestAnOutageOrADisconnectLeavesNoHole(t *testing.T) {
	s := newScene(t)
	s.ask(time.Hour)
	s.Connect(inventory.Input{IgnoreRules: new("sandbox-*")})
	before := s.Space(s.space.ID)
	s.Must(s.App.Disconnect(s.Ctx, s.Admin, s.ConnectionID))
	s.Clock.Advance(40 * day)
	s.ask(39 * day)
	s.Connect(inventory.Input{Policy: new("discover_only")})

	after := s.Space(s.space.ID)
	equal(t, "what was decided", []any{after.Registration, after.ProjectID, after.CompleteFrom}, []any{before.Registration, before.ProjectID, before.CompleteFrom})
	equal(t, "turns", after.Turns, 2)
}

func TestTheSweepKeepsRevisitMaxInEvenShares(t *testing.T) {
	s := newScene(t)
	var turns []*fake.Turn
	for i := range 120 {
		turns = append(turns, s.ask(2*day+time.Duration(i)*time.Hour))
	}
	s.Connect(inventory.Input{RevisitBudget: new(0), RevisitMax: new("3h"), ScanPaused: new(true)})
	for i, turn := range turns {
		if i%10 == 0 {
			turn.Rate(fake.Down, "")
		}
	}
	for round := range 24 {
		const share, rated = 12, 12
		if reads := s.requests(fake.ListMessages, func() { s.Pass(15 * time.Minute) }); reads > share+rated {
			t.Fatalf("sync %d read %d conversations", round, reads)
		}
		if age := s.Clock.Now().Sub(*s.Space(s.space.ID).CompleteAsOf); age+15*time.Minute > 3*time.Hour {
			t.Fatalf("after sync %d, a conversation has gone unread for %v", round, age)
		}
	}
	var found int
	s.Must(s.Pool.QueryRow(s.Ctx, "SELECT count(*) FROM genie_turns WHERE rating = 'down'").Scan(&found))
	equal(t, "ratings found", found, 12)
}

func TestTheBudgetGoesToTheRecentlyActive(t *testing.T) {
	s := newScene(t)
	recent := s.ask(2 * time.Hour)
	for i := range 30 {
		s.ask(3*day + time.Duration(i)*time.Hour)
	}
	s.Connect(inventory.Input{RevisitBudget: new(2), RevisitMax: new("365d")})
	followUp := recent.Conversation.Ask(fake.Answered("And fuel?", "Less."))
	equal(t, "conversations read: the budget, and one of the sweep", s.requests(fake.ListMessages, func() { s.Pass(15 * time.Minute) }), 3)
	s.Trace(followUp)
}

func TestBackfillWindows(t *testing.T) {
	s := newScene(t)
	oldest, middle := s.ask(40*day), s.ask(20*day)
	followUp := fake.Answered("Later", "Yes.")
	followUp.At = s.Clock.Ago(25 * day)
	inOldConversation := oldest.Conversation.Ask(followUp)
	s.ask(10 * day)
	s.Connect(cursorOnly())
	before := s.Space(s.space.ID)

	equal(t, "turns imported", s.backfill("30d", "15d").TurnsImported, 2)
	s.Trace(middle)
	s.Trace(inOldConversation)
	after := s.Space(s.space.ID)
	equal(t, "progress after a window that leaves a hole", []*time.Time{after.CompleteFrom, after.CompleteAsOf, after.LastSyncedAt},
		[]*time.Time{before.CompleteFrom, before.CompleteAsOf, before.LastSyncedAt})

	equal(t, "turns imported", s.backfill("30d", "").TurnsImported, 1)
	equal(t, "complete_from after one that joins up", *s.Space(s.space.ID).CompleteFrom, s.Clock.Ago(30*day))

	all := s.backfill("", "")
	equal(t, "progress", all.Progress, jobs.Progress{Requests: all.Requests, ConversationsTotal: 3, ConversationsRead: 3, TurnsImported: 1})
	equal(t, "complete_from after all history", *s.Space(s.space.ID).CompleteFrom, oldest.Truth().AskedAt)
	again := s.backfill("", "")
	equal(t, "turns written by a repeat", again.TurnsImported+again.TurnsUpdated, 0)
}

func TestABackfillThatFallsShortClaimsNothing(t *testing.T) {
	s := newScene(t)
	good, bad := s.ask(20*day), s.ask(21*day)
	s.Connect(cursorOnly())
	before := s.Space(s.space.ID).CompleteFrom
	s.reply(http.StatusOK, map[string]string{bad.Conversation.ID + "/messages": `[]`})
	run, err := s.App.Backfill(s.Ctx, s.Admin, s.ConnectionID, s.space.ID, "", "")
	for run = s.Await(run, err); !run.State.Ended(); run = s.Await(run, nil) {
		s.Clock.Advance(time.Hour)
	}
	equal(t, "state and failures", []any{run.State, run.ConversationsFailed}, []any{jobs.Failed, int64(1)})
	equal(t, "complete_from", s.Space(s.space.ID).CompleteFrom, before)
	s.Trace(good)
}

func TestUnregisteringStopsReadingAtOnce(t *testing.T) {
	s := newScene(t)
	for i := range 20 {
		s.ask(10*day + time.Duration(i)*time.Hour)
	}
	s.Connect(inventory.Input{})
	unregister := sync.OnceFunc(func() {
		if _, err := s.App.Unregister(s.Ctx, s.Admin, s.ConnectionID, []string{s.space.ID}); err != nil {
			t.Error(err)
		}
	})
	s.Workspace.Intercept(func(_ http.ResponseWriter, r *http.Request) bool {
		if strings.HasSuffix(r.URL.Path, "/messages") {
			unregister()
		}
		return false
	})
	equal(t, "the backfill", s.backfill("", "").State, jobs.Cancelled)
	equal(t, "traces", len(s.Traces()), 0)
	s.wantState(coverage.NotMonitored)
	equal(t, "conversations read afterwards", s.requests(fake.ListMessages, func() { s.Pass(day) }), 0)
	if _, err := s.App.Sync(s.Ctx, s.Admin, s.ConnectionID, s.space.ID, true); !problem.Is(err, http.StatusConflict) {
		t.Errorf("syncing the space gave %v", err)
	}
	var left int
	s.Must(s.Pool.QueryRow(s.Ctx, "SELECT (SELECT count(*) FROM run_reads) + (SELECT count(*) FROM run_checkpoints)").Scan(&left))
	equal(t, "rows left of the cancelled run's checkpoint", left, 0)
}

func TestABackfillReadsAKnownConversationThatItsListingSkips(t *testing.T) {
	s := newScene(t)
	skipped := s.ask(20 * day)
	s.Connect(cursorOnly())
	s.reply(http.StatusOK, map[string]string{"/conversations": `{}`})
	s.backfill("", "")
	s.Trace(skipped)
}
