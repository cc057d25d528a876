package fakeworkspace_test

import (
	"reflect"
	"strings"
	"testing"
	"time"

	fake "github.com/genietrail/genietrail/internal/fakeworkspace"
)

func within(t *testing.T, name string, got, low, high float64) {
	t.Helper()
	if got < low || got > high {
		t.Errorf("%s = %.3f, want %g to %g", name, got, low, high)
	}
}

func TestEstateShape(t *testing.T) {
	const conversations = 3000
	f := newFixture(t)
	fake.NewEstate(f.Workspace, fake.EstateSpec{Conversations: conversations})
	truth := f.Truth()
	var agent, question, sql, answer float64
	for _, turn := range truth.Turns {
		query := turn.Queries[len(turn.Queries)-1]
		if turn.AskedAt.After(f.now) || turn.AskedAt.Before(f.now.Add(-180*day)) {
			t.Fatalf("a turn was asked at %v", turn.AskedAt)
		}
		if turn.Status == fake.Completed && (len(query.Rows) > 30 || !strings.Contains(turn.Answer, query.Rows[0][0])) {
			t.Fatalf("answer %q does not follow from %v", turn.Answer, query.Rows)
		}
		if turn.Agent {
			agent++
		}
		question, sql, answer = question+float64(len(turn.Question)), sql+float64(len(query.SQL)), answer+float64(len(turn.Answer))
	}
	turns := float64(len(truth.Turns))
	within(t, "turns per conversation", turns/conversations, 2.5, 2.5)
	within(t, "agent share", agent/turns, 0.08, 0.12)
	within(t, "question length", question/turns, 55, 70)
	within(t, "SQL length", sql/turns, 225, 275)
	within(t, "answer length", answer/turns, 170, 230)
	within(t, "share of the largest space", float64(truth.Spaces[0].Conversations)/conversations, 0.16, 0.23)
}

func TestEstateTraffic(t *testing.T) {
	const days = 20
	play := func(step time.Duration) (*fixture, []fake.Change) {
		f := newFixture(t)
		estate := fake.NewEstate(f.Workspace, fake.EstateSpec{Spaces: 3, Conversations: 500, Days: 30})
		var changes []fake.Change
		for end := f.now.Add(days * day); f.now.Before(end); {
			f.now = f.now.Add(step)
			changes = append(changes, estate.Play(f.now)...)
		}
		return f, changes
	}
	f, changes := play(15 * time.Minute)
	if atOnce, _ := play(days * day); !reflect.DeepEqual(f.Truth(), atOnce.Truth()) {
		t.Error("the traffic depends on how its span is cut")
	}

	kinds, soon := map[fake.ChangeKind]float64{}, 0.0
	for _, change := range changes {
		kinds[change.Kind]++
		turns := change.Turn.Conversation.Turns()
		for i, turn := range turns {
			if turn == change.Turn && change.Kind == fake.FollowUp && change.At.Sub(turns[i-1].Truth().AskedAt) < time.Hour {
				soon++
			}
		}
	}
	within(t, "new conversations a day", kinds[fake.NewConversation]/days, 103, 117)
	within(t, "follow-ups a day", kinds[fake.FollowUp]/days, 155, 175)
	within(t, "ratings a day", kinds[fake.Rated]/days, 23, 32)
	within(t, "follow-ups within the hour", soon/kinds[fake.FollowUp], 0.88, 0.92)
}

func BenchmarkBuildLargestSpace(b *testing.B) {
	for b.Loop() {
		fake.NewEstate(fake.New(fake.Options{}), fake.EstateSpec{Spaces: 1, Conversations: 200_000})
	}
}

func BenchmarkServeMessages(b *testing.B) {
	f := newFixture(b)
	conversations := fake.NewEstate(f.Workspace, fake.EstateSpec{Spaces: 1}).Spaces[0].Conversations()
	for i := 0; b.Loop(); i++ {
		f.get(messagesPath(conversations[i%len(conversations)]) + "?page_size=100")
	}
}
