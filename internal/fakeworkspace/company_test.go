package fakeworkspace_test

import (
	"strings"
	"sync"
	"testing"
	"time"

	fake "github.com/genietrail/genietrail/internal/fakeworkspace"
)

func TestCompanyHasItsGapsAndNoOthers(t *testing.T) {
	for seed := range uint64(10) {
		f := newFixture(t)
		f.now = f.now.Add(time.Duration(seed) * 17 * time.Hour)
		company := fake.NewCompany(f.Workspace, seed)
		truth := f.Truth()
		titles := map[string]string{}
		for _, space := range truth.Spaces {
			titles[space.ID] = space.Title
			if space.CanManage == (space.Title == "Treasury") {
				t.Errorf("%s: CanManage = %t", space.Title, space.CanManage)
			}
		}
		lastWeek, patchyGaps := 0.0, 0.0
		for _, turn := range truth.Turns {
			title, age := titles[turn.SpaceID], f.now.Sub(turn.AskedAt)
			if turn.UpdatedAt.After(f.now) || !strings.HasSuffix(turn.UserName, ".example") {
				t.Fatalf("%s: a turn by %q ends at %v", title, turn.UserName, turn.UpdatedAt)
			}
			if age > 7*day {
				continue
			}
			lastWeek++
			gap := turn.Private || len(turn.Queries) > 0 && turn.Queries[len(turn.Queries)-1].Expired
			switch {
			case title == "Procurement Spend":
				if gap && age < day {
					patchyGaps++
				}
			case title == "Store Operations (legacy)", gap != (title == "People Analytics"):
				t.Fatalf("%s has the turn %+v", title, turn)
			}
		}
		within(t, "turns", float64(len(truth.Turns)), 400, 600)
		within(t, "share in the last week", lastWeek/float64(len(truth.Turns)), 0.55, 0.8)
		within(t, "recent gaps in Procurement Spend", patchyGaps, 2, 20)
		within(t, "wrong answers", float64(len(company.WrongAnswers())), 5, 35)
	}
}

func TestCompanyStepsLeaveOneTurnRunning(t *testing.T) {
	f := newFixture(t)
	company := fake.NewCompany(f.Workspace, 1)
	kinds := map[fake.ChangeKind]int{}
	for range 200 {
		f.now = f.now.Add(5 * time.Second)
		changes := company.Step()
		for i, change := range changes {
			kinds[change.Kind]++
			if status := change.Turn.Truth().Status; status.Final() == (i == len(changes)-1) {
				t.Fatalf("change %d of %d (%s) left the status %s", i+1, len(changes), change.Kind, status)
			}
		}
	}
	if kinds[fake.Finished] != 199 || len(kinds) != 4 {
		t.Errorf("changes = %v, want 199 finished and some of every kind", kinds)
	}
}

func TestCompanyServesWhileItChanges(t *testing.T) {
	f := newFixture(t)
	company := fake.NewCompany(f.Workspace, 1)
	var group sync.WaitGroup
	for range 3 {
		group.Go(func() {
			for range 50 {
				changes := company.Step()
				turn := changes[len(changes)-1].Turn
				if turn.Truth().Reachable {
					f.expect(conversationsPath(turn.Conversation.Space)+"&page_size=100", 200, turn.Conversation.ID)
					f.expect(messagesPath(turn.Conversation)+"?page_size=100", 200, turn.ID)
				}
			}
		})
	}
	group.Wait()
}
