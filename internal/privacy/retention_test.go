package privacy_test

import (
	"testing"
	"time"

	"github.com/genietrail/genietrail/internal/app"
	"github.com/genietrail/genietrail/internal/check"
	fake "github.com/genietrail/genietrail/internal/fakeworkspace"
	"github.com/genietrail/genietrail/internal/privacy"
	"github.com/genietrail/genietrail/inventory"
)

func TestExpiredTurnsAreDeletedAndStayGone(t *testing.T) {
	s := newScene(t)
	old := s.ask(5*day, exchange(secret))
	old.Conversation.Ask(exchange("oak"))
	s.table.Write(s.traced(5*day, "", exchange(secret))...)
	s.connect()
	s.Pass(time.Hour)
	equal(t, "turns by default", len(s.Traces()), 3)

	change := privacy.Change{AllProjects: true, Retention: new(" 3 Days"), DryRun: true}
	equal(t, "turns that a dry run would delete", s.change(change).TurnsToDelete, 2)
	equal(t, "turns after it", len(s.Traces()), 3)
	change.DryRun = false
	equal(t, "turns to delete", s.change(change).TurnsToDelete, 2)
	s.holdsNone(secret)
	horizon := s.Clock.Ago(3 * day)

	for _, retention := range []string{"3d", "Forever"} {
		s.change(privacy.Change{AllProjects: true, Retention: &retention})
		equal(t, "turns written under "+retention, s.readAll(), 0)
		if space := s.Space(s.space.ID); space.Turns != 1 || space.CompleteFrom.Before(horizon) || space.CompleteFrom.After(s.Clock.Ago(3*day)) {
			t.Errorf("under %s the space has %d turns, and is complete from %v", retention, space.Turns, space.CompleteFrom)
		}
	}
	report, err := s.App.Coverage(s.Ctx, s.Admin)
	s.Must(err)
	for _, product := range report.Connections[0].Products {
		if product.Turns != 0 || product.CompleteFrom.Before(horizon) {
			t.Errorf("%s has %d turns, and is complete from %v", product.Name, product.Turns, product.CompleteFrom)
		}
	}

	project, err := s.App.CreateProject(s.Ctx, s.Admin, app.NewProject{Name: "Elsewhere"})
	s.Must(err)
	_, err = s.App.Register(s.Ctx, s.Admin, s.ConnectionID, []string{s.space.ID}, inventory.Target{ProjectID: project.ID})
	s.Must(err)
	s.readAll()
	s.holdsNone(secret)
	if from := s.Space(s.space.ID).CompleteFrom; !from.After(old.Truth().AskedAt) {
		t.Errorf("in another project the space is complete from %v", from)
	}
}

func TestRetentionTakesManyBatchesAndOnlyItsProject(t *testing.T) {
	s := newScene(t)
	chat := s.space.StartChat(s.Clock.Ago(2 * time.Hour))
	for range 600 {
		chat.Ask(fake.Exchange{At: s.Clock.Ago(2 * time.Hour), Question: "Mail " + anaAddress, Answer: "| a |\n|---|\n| " + secret + " |"})
	}
	s.Workspace.AddSpace(fake.SpaceSpec{Title: "Trams"}).StartChat(s.Clock.Ago(2 * time.Hour)).Ask(exchange("oak"))
	s.connect()
	ours := []string{*s.Space(s.space.ID).ProjectID}
	s.change(privacy.Change{ProjectIDs: ours, MaskSensitive: new(true)})
	s.change(privacy.Change{ProjectIDs: ours, RowsRetention: new("1h"), Retention: new("1d")})
	s.holdsNone(secret, anaAddress)
	s.Pass(day)
	equal(t, "turns left", len(s.Traces()), 1)
}

func TestExpiredRowsAreNoGapAndCostNothing(t *testing.T) {
	const cell = "larchwood"
	for name, fromTheStart := range map[string]bool{"stored first": false, "never stored": true} {
		t.Run(name, func(t *testing.T) {
			s := newScene(t)
			e := exchange("oak")
			e.Queries[0].Rows = [][]string{{cell, "48210"}}
			chat := s.ask(2*day, e)
			fresh := s.ask(time.Hour, exchange("oak"))
			s.table.Write(s.traced(2*day, "", e)...)
			silent := e
			silent.Answer = ""
			s.ask(2*day, silent)
			e.Answer += "\n\n| route | riders |\n|---|---|\n| " + cell + " | 48210 |\n"
			e.Tools = []fake.ToolCall{{Name: "describe", Arguments: `{"of": "` + cell + `"}`, Output: cell}}
			agent := s.space.StartAgent(s.Clock.Ago(2 * day)).Ask(e)
			change, verdict := privacy.Change{AllProjects: true, NewProjects: true, RowsRetention: new("1d")}, check.NotChecked
			if fromTheStart {
				s.change(change)
				s.connect()
			} else {
				s.connect()
				s.judgeQuotes("It is not " + cell)
				equal(t, "where the cell is", s.holding(cell), []string{"judgements", "trace_steps", "traces"})
				equal(t, "turns that lose rows", s.change(change).TurnsLosingRows, 4)
				equal(t, "the judge's verdict", s.result(chat, "judged").Verdict, check.Fail)
				_, err := s.Pool.Exec(s.Ctx, "DELETE FROM judgements WHERE trace_id = $1", s.Trace(fresh).ID) // it has the same reason
				s.Must(err)
				verdict = check.Pass
			}
			s.holdsNone(cell)

			s.change(privacy.Change{AllProjects: true, RowsRetention: new("forever")})
			s.Workspace.ResetRequests()
			equal(t, "turns written", s.readAll(), 0)
			equal(t, "results fetched", s.Workspace.Requests().ByEndpoint[fake.GetQueryResult], 0)
			chat.Rate(fake.Down, "Wrong")
			equal(t, "turns written for a rating", s.readAll(), 1)
			s.holdsNone(cell)
			for _, stored := range s.Traces() {
				equal(t, "gaps", len(stored.Gaps), 0)
				equal(t, "results in the context", len(stored.Context()), map[bool]int{true: 1}[stored.MessageID == fresh.ID])
			}
			for _, turn := range []*fake.Turn{chat, agent} {
				equal(t, "grounded_numbers", s.result(turn, check.GroundedNumbers).Verdict, verdict)
			}
			equal(t, "thumbs_down", s.result(chat, "thumbs_down").Verdict, check.Fail)
		})
	}
}

func TestDeletionsInGenieAreFollowedOnRequest(t *testing.T) {
	s := newScene(t)
	before, after := s.ask(time.Hour, exchange(secret)), s.ask(time.Hour, exchange(secret))
	private := s.ask(time.Hour, exchange("oak"))
	s.connect()
	before.Conversation.Delete()
	private.Conversation.SetPrivate(true)
	s.readAll()
	equal(t, "marked as deleted", s.Trace(before).DeletedAtSource, true)
	equal(t, "turns to delete", s.change(privacy.Change{AllProjects: true, FollowDeletions: new(true)}).TurnsToDelete, 1)
	after.Conversation.Delete()
	s.readAll()
	s.holdsNone(secret)
	equal(t, "turns left", s.Space(s.space.ID).Turns, 1)
	after.Conversation.Restore()
	s.readAll()
	equal(t, "turns once one is back", s.Space(s.space.ID).Turns, 2)
}

func TestSettingsThatWouldMisleadAreRefused(t *testing.T) {
	s := newScene(t)
	for _, c := range []struct {
		change       privacy.Change
		field, cause string
	}{
		{privacy.Change{AllProjects: true, Retention: new("6m")}, "retention", "from 1h"},
		{privacy.Change{AllProjects: true, Retention: new("0")}, "retention", "forever"},
		{privacy.Change{AllProjects: true, RowsRetention: new("")}, "rows_retention", "forever"},
		{privacy.Change{AllProjects: true, Retention: new("7d"), RowsRetention: new("8d")}, "rows_retention", "longer than 7d"},
		{privacy.Change{AllProjects: true}, "retention", "give a setting"},
		{privacy.Change{Retention: new("7d")}, "project_ids", "choose"},
		{privacy.Change{ProjectIDs: []string{""}, Retention: new("7d")}, "project_ids", "no project"},
	} {
		_, err := s.App.ChangePrivacy(s.Ctx, s.Admin, c.change)
		refused(t, err, c.field, c.cause)
	}
}
