package table_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/genietrail/genietrail/coverage"
	"github.com/genietrail/genietrail/internal/access"
	"github.com/genietrail/genietrail/internal/apptest"
	fake "github.com/genietrail/genietrail/internal/fakeworkspace"
	"github.com/genietrail/genietrail/internal/jobs"
	"github.com/genietrail/genietrail/internal/trace"
	"github.com/genietrail/genietrail/inventory"
	"github.com/genietrail/genietrail/sync/table"
)

func withAuditLog() table.Input {
	in := usual()
	in.AuditLog = true
	return in
}

func askIn(space *fake.Space, at time.Time) *fake.Turn {
	return space.StartChat(at).Ask(fake.Answered("Riders by route", "North Sound carried 48,210."))
}

// newIdleScene has a space with old conversations, of which a sync left to itself reads one: the sweep's share.
func newIdleScene(t *testing.T, lag time.Duration) (scene, []*fake.Turn) {
	t.Parallel()
	e := apptest.New(t)
	e.Workspace.SetSwitches(fake.Switches{Paging: fake.Paging{MaxSize: 5}}) // a listing of one page would find every deletion
	space, turns := e.Workspace.AddSpace(fake.SpaceSpec{Title: "Ferries"}), make([]*fake.Turn, 30)
	for i := range turns {
		turns[i] = askIn(space, e.Clock.Ago(time.Duration(50+i)*day))
	}
	e.Connect(inventory.Input{InitialReach: new("100d"), RevisitBudget: new(0), RevisitMax: new("30d"), SyncPaused: new(true)})
	e.Await(e.App.Sync(e.Ctx, e.Admin, e.ConnectionID, "", true))
	s := scene{e, fake.NewTraceTable(e.Workspace)}
	fake.NewAuditLog(e.Workspace, lag)
	s.turnOn(withAuditLog())
	return s, turns
}

func (s scene) report(caller access.Caller) coverage.Report {
	s.T.Helper()
	report, err := s.App.Coverage(s.Ctx, caller)
	s.Must(err)
	return report
}

func TestTheAuditLogMakesOldConversationsDueOnce(t *testing.T) {
	const lag = 5 * time.Hour
	s, turns := newIdleScene(t, lag)
	s.Clock.Advance(time.Hour)
	followUp := turns[10].Conversation.Ask(fake.Answered("And last year?", "41,000."))
	turns[11].Rate(fake.Down, "")
	turns[12].Conversation.Delete()
	s.Pass(lag - time.Hour)
	s.read()
	equal(t, "conversations read before the rows arrive", s.Sync().ConversationsRead, 1)

	s.Pass(time.Hour)
	s.Workspace.ResetRequests()
	s.read()
	equal(t, "statements", s.Workspace.Requests().Statements[fake.AuditTable], 1)
	equal(t, "conversations read", s.Sync().ConversationsRead, 3+1)
	equal(t, "the follow-up", s.Trace(followUp).Question, "And last year?")
	equal(t, "the rating", s.Trace(turns[11]).Rating, new(trace.Down))
	equal(t, "the deletion", s.Trace(turns[12]).DeletedAtSource, true)

	s.Pass(2 * time.Hour)
	s.read()
	equal(t, "conversations read after the same rows, and our own reads", s.Sync().ConversationsRead, 1)
}

func TestAnEventThatASyncHasSeenCostsNoRead(t *testing.T) {
	s, turns := newIdleScene(t, 0)
	turns[10].Conversation.Ask(fake.Answered("And last year?", "41,000."))
	s.Pass(2 * time.Hour)
	s.Await(s.App.Sync(s.Ctx, s.Admin, s.ConnectionID, "", true))
	s.read()
	equal(t, "conversations read", s.Sync().ConversationsRead, 1)
}

func TestBlindSpotsAreSpacesInUseThatTheIdentityCannotSee(t *testing.T) {
	s, turns := newIdleScene(t, 0)
	inUse := func(title string) *fake.Space {
		space := s.Workspace.AddSpace(fake.SpaceSpec{Title: title})
		askIn(space, s.Clock.Ago(2*time.Hour)).Conversation.Ask(fake.Answered("And last year?", "41,000."))
		askIn(space, s.Clock.Ago(time.Hour)).Rate(fake.Up, "")
		return space
	}
	hidden, lastUsed := inUse("Board"), s.Clock.Now()
	hidden.Unshare()
	inUse("Visible")
	inUse("Trashed").Trash()
	s.Scan()
	s.Clock.Advance(time.Minute)
	askIn(s.Workspace.AddSpace(fake.SpaceSpec{Title: "Made since the scan"}), s.Clock.Now())
	s.read()

	report := s.report(s.Admin)
	equal(t, "blind spots", report.Connections[0].BlindSpots, []coverage.BlindSpot{{
		SpaceID: hidden.ID, URL: s.Host + "/genie/rooms/" + hidden.ID + "?o=" + s.Workspace.ID, Questions: 3, Conversations: 2, LastActiveAt: lastUsed,
	}})
	var markdown, csv strings.Builder
	s.Must(report.WriteMarkdown(&markdown))
	s.Must(report.WriteCSV(&csv))
	contains(t, markdown.String(), hidden.ID+" | 3 | 2 |")
	contains(t, csv.String(), hidden.ID+`,,,blind_spot,"3 questions in 2 conversations`)

	viewer := access.Caller{Role: access.Viewer, ProjectIDs: []string{s.Trace(turns[0]).ProjectID}}
	equal(t, "a viewer's blind spots", s.report(viewer).Connections[0].BlindSpots, nil)

	s.Pass(8 * day)
	s.read()
	equal(t, "blind spots after an idle week", s.report(s.Admin).Connections[0].BlindSpots, []coverage.BlindSpot{})
	s.turnOn(usual())
	s.Workspace.ResetRequests()
	s.read()
	equal(t, "blind spots with the log off", s.report(s.Admin).Connections[0].BlindSpots, nil)
	equal(t, "statements with the log off", s.Workspace.Requests().Statements[fake.AuditTable], 0)
}

func TestAMissingGrantOnTheAuditLogIsNamedAndStopsNothingElse(t *testing.T) {
	s := newScene(t)
	fake.NewAuditLog(s.Workspace, 0)
	lacking := fake.Warehouse{Lacks: map[string]string{fake.AuditTable: "USE SCHEMA"}}
	s.Workspace.SetWarehouse(lacking)
	_, err := s.App.SetTraceTable(s.Ctx, s.Admin, s.ConnectionID, withAuditLog())
	contains(t, fmt.Sprint(err), "system.access.audit cannot be read")
	contains(t, fmt.Sprint(err), "USE SCHEMA is missing")

	s.Workspace.SetWarehouse(fake.Warehouse{})
	s.turnOn(withAuditLog())
	s.Workspace.SetWarehouse(lacking)
	spans := s.ask(time.Minute)
	equal(t, "state", s.read().State, jobs.Succeeded)
	equal(t, "question", s.stored(spans).Question, "Riders by route")
	notes := func() string { return strings.Join(s.report(s.Admin).Connections[0].Notes, " ") }
	contains(t, notes(), "USE SCHEMA is missing")
	s.Workspace.SetWarehouse(fake.Warehouse{})
	s.read()
	equal(t, "the note stays after the grant", strings.Contains(notes(), "audit"), false)
}
