package sync_test

import (
	"fmt"
	"net/http"
	"runtime/debug"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/genietrail/genietrail/coverage"
	fake "github.com/genietrail/genietrail/internal/fakeworkspace"
	"github.com/genietrail/genietrail/internal/jobs"
	"github.com/genietrail/genietrail/inventory"
)

// cursorOnly turns off every way of finding a conversation but the listing.
func cursorOnly() inventory.Input {
	return inventory.Input{RevisitBudget: new(0), RevisitMax: new("365d"), ScanPaused: new(true)}
}

func (s scene) fill(conversations int) {
	for i := range conversations {
		s.ask(time.Duration(i+1) * 2 * time.Hour)
	}
}

func TestASyncPagesOnlyDownToTheCursor(t *testing.T) {
	s := newScene(t)
	s.Workspace.SetSwitches(fake.Switches{Paging: fake.Paging{MaxSize: 4}})
	s.fill(40)
	s.Connect(cursorOnly())
	s.ask(2 * time.Hour)                // stamped just as the cursor
	s.ask(2*time.Hour + 50*time.Minute) // visible late, within the overlap
	var run jobs.Run
	equal(t, "pages", s.requests(fake.ListConversations, func() { run = s.Sync() }), 1)
	equal(t, "turns imported", run.TurnsImported, 2)
	equal(t, "turns imported by the next sync", s.Sync().TurnsImported, 0)
	equal(t, "traces", len(s.Traces()), 42)
}

func TestAConversationFromTheFutureDoesNotMoveTheCursor(t *testing.T) {
	s := newScene(t)
	s.Workspace.SetSwitches(fake.Switches{Paging: fake.Paging{MaxSize: 2}})
	s.fill(4)
	s.ask(-30 * day)
	s.Connect(cursorOnly())
	s.Clock.Advance(5 * time.Minute)
	for i := range 5 {
		s.ask(time.Duration(i) * time.Minute)
	}
	equal(t, "turns imported", s.Sync().TurnsImported, 5)
}

func TestListsThatMisbehaveLoseNothing(t *testing.T) {
	for name, switches := range map[string]fake.Switches{
		"oldest first":        {Order: fake.OldestFirst},
		"one to a page":       {Order: fake.OldestFirst, Paging: fake.Paging{MaxSize: 1}},
		"by activity":         {Order: fake.LatestActivityFirst},
		"shuffled":            {Order: fake.Shuffled},
		"no times":            {CreatedAbsent: true},
		"empty pages":         {Paging: fake.Paging{EmptyPages: true}},
		"overlapping pages":   {Paging: fake.Paging{Overlap: true}},
		"seconds and old ids": {Seconds: true, LegacyMessageIDs: true, UserIDsAsStrings: true, Novelties: true},
	} {
		t.Run(name, func(t *testing.T) {
			s := newScene(t)
			if switches.Paging.MaxSize == 0 {
				switches.Paging.MaxSize = 3
			}
			s.Workspace.SetSwitches(switches)
			s.fill(12)
			s.Connect(cursorOnly())
			s.Clock.Advance(10 * time.Minute)
			for i := range 7 {
				s.ask(time.Duration(i) * time.Minute)
			}
			s.Sync()
			equal(t, "traces", len(s.Traces()), 19)
			s.wantState(coverage.MonitoringActive)
		})
	}
}

func TestAListingThatRepeatsItsTokenIsIncomplete(t *testing.T) {
	s := newScene(t)
	s.Workspace.SetSwitches(fake.Switches{Paging: fake.Paging{MaxSize: 2}})
	s.fill(5)
	old := s.ask(3 * day)
	s.Connect(inventory.Input{ScanPaused: new(true)})
	asOf := s.Space(s.space.ID).CompleteAsOf

	s.Workspace.SetSwitches(fake.Switches{Paging: fake.Paging{MaxSize: 2, RepeatToken: true, Only: []fake.Endpoint{fake.ListConversations}}})
	old.Conversation.Delete()
	s.Clock.Advance(day)
	for i := range 6 {
		s.ask(time.Duration(i) * 3 * time.Hour)
	}
	s.Settle()
	s.wantState(coverage.SyncFailing)
	equal(t, "complete_as_of", s.Space(s.space.ID).CompleteAsOf, asOf)
	equal(t, "marked as deleted", s.Trace(old).DeletedAtSource, false)

	s.Workspace.SetSwitches(fake.Switches{Paging: fake.Paging{MaxSize: 2}})
	s.Sync()
	equal(t, "traces", len(s.Traces()), 12)
	s.wantState(coverage.MonitoringActive)
}

func TestOneBadConversationOrSpaceStopsNoOther(t *testing.T) {
	s := newScene(t)
	good, bad := s.ask(2*time.Hour), s.ask(3*time.Hour)
	broken := s.Workspace.AddSpace(fake.SpaceSpec{Title: "Broken"})
	s.reply(http.StatusOK, map[string]string{bad.Conversation.ID + "/messages": `{"messages":"secret question"}`, broken.ID + "/conversations": `null`})
	s.Connect(cursorOnly())
	run := s.Sync()
	s.Trace(good)
	if message := text(run.Error); run.State != jobs.Succeeded || run.ConversationsFailed != 1 ||
		!strings.Contains(message, broken.ID) || !strings.Contains(message, bad.Conversation.ID) || strings.Contains(message, "secret") {
		t.Errorf("the run is %s with %d failed: %s", run.State, run.ConversationsFailed, message)
	}
	s.wantState(coverage.PartialData)
	equal(t, "complete_as_of", s.Space(s.space.ID).CompleteAsOf, nil)
	equal(t, "the broken space", s.Space(broken.ID).Coverage.State, coverage.SyncFailing)

	s.Workspace.Intercept(nil)
	s.Pass(15 * time.Minute)
	s.Trace(bad)
	s.wantState(coverage.MonitoringActive)
}

func TestContentThatPostgreSQLRejectsFailsOnlyItsConversation(t *testing.T) {
	s := newScene(t)
	s.fill(6)
	bad := s.ask(time.Hour)
	var unindexable strings.Builder
	for i := range 2000 {
		fmt.Fprintf(&unindexable, "%x", i*i*2654435761)
	}
	s.reply(http.StatusOK, map[string]string{bad.Conversation.ID + "/messages": `{"messages":[{"message_id":"m1","status":"FAILED","user_id":"` + unindexable.String() + `"}]}`})
	s.Connect(cursorOnly())
	equal(t, "traces", len(s.Traces()), 6)
	s.wantState(coverage.PartialData)
}

func TestAPanicFailsOnlyItsConversation(t *testing.T) {
	for name, site := range map[string]string{"in a read": ".(*pass).visit(", "in the write": ".(*Store).Write("} {
		t.Run(name, func(t *testing.T) {
			s := newScene(t)
			turn := s.ask(time.Hour)
			var broken atomic.Bool
			broken.Store(true)
			s.Config.Now = func() time.Time { // the one dependency that a test can make panic
				if broken.Load() && strings.Contains(string(debug.Stack()), site) {
					panic("secret question")
				}
				return s.Clock.Now()
			}
			s.Restart()
			s.Connect(cursorOnly())
			run := s.Sync()
			if message := text(run.Error); run.ConversationsFailed != 1 || !strings.Contains(message, "listing_test.go:") || strings.Contains(message, "secret") {
				t.Errorf("the run is %s with %d failed: %s", run.State, run.ConversationsFailed, message)
			}
			s.wantState(coverage.PartialData)

			broken.Store(false)
			s.Pass(15 * time.Minute)
			s.Trace(turn)
		})
	}
}
