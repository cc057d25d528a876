package fakeworkspace

import (
	"time"
)

// Change is something that simulated traffic did.
type Change struct {
	Kind ChangeKind
	At   time.Time
	Turn *Turn
}

// ChangeKind says what happened to a Change's turn.
type ChangeKind string

// The kinds of change.
const (
	NewConversation ChangeKind = "new-conversation"
	FollowUp        ChangeKind = "follow-up"
	Rated           ChangeKind = "rated"
	Finished        ChangeKind = "finished"
)

type idleBand struct {
	percent  int
	from, to time.Duration
}

// newPerDay is how many conversations Play starts in a day.
const newPerDay = 110

// idleBands say how long the conversation that gets a follow-up or a rating has gone without a turn.
var idleBands = []idleBand{{90, 0, time.Hour}, {7, time.Hour, day}, {2, day, 7 * day}, {1, 0, Forever}}

const (
	ratingsPerConversation = ratedShare * (1 + followUpsPerConversation)
	eventsPerConversation  = 1 + followUpsPerConversation + ratingsPerConversation
)

// Play plays the traffic from where it last stopped (at first, the end of the history) up to a time, and returns its
// changes in order. Move the clock there too. How a span is cut into calls makes no difference.
//
// For each new conversation there are 1.5 follow-ups and 0.25 ratings. They land on a conversation whose last turn
// is under an hour old (90%), under a day (7%), under a week (2%) or of any age (1%). Every new turn is already final.
func (e *Estate) Play(until time.Time) []Change {
	defer e.workspace.write()()
	var changes []Change
	for ; !e.nextEvent.After(until); e.nextEvent = e.nextEvent.Add(e.pause()) {
		changes = append(changes, e.happen(e.workspace.stamp(e.nextEvent)))
	}
	return changes
}

func (e *Estate) pause() time.Duration {
	return time.Duration(e.random.ExpFloat64() * float64(day) / (newPerDay * eventsPerConversation))
}

func (e *Estate) happen(at time.Time) Change {
	if draw := e.random.Float64() * eventsPerConversation; draw >= 1 {
		switch c := e.revisited(at); {
		case c.deleted || len(c.turns) == 0:
		case draw < 1+followUpsPerConversation:
			return Change{FollowUp, at, e.ask(c, at)}
		default:
			t := c.turns[len(c.turns)-1]
			e.rate(t, at)
			return Change{Rated, at, t}
		}
	}
	return Change{NewConversation, at, e.startConversation(at)}
}

func (e *Estate) idleBand() int {
	n := e.random.IntN(100)
	for i, band := range idleBands {
		if n -= band.percent; n < 0 {
			return i
		}
	}
	return len(idleBands) - 1
}

// revisited picks the conversation that someone returns to, from the next band if the drawn one holds none.
func (e *Estate) revisited(now time.Time) *Conversation {
	for _, band := range idleBands[e.idleBand() : len(idleBands)-1] {
		from, _ := search(e.activity, key{Rank: now.Add(-band.to).UnixMilli() + 1})
		to, _ := search(e.activity, key{Rank: now.Add(-band.from).UnixMilli() + 1})
		var idle []*Conversation
		for _, t := range e.activity[from:to] {
			if t.askedAt.Equal(t.Conversation.activeAt) {
				idle = append(idle, t.Conversation)
			}
		}
		if len(idle) > 0 {
			return pick(e.random, idle)
		}
	}
	return pick(e.random, e.all)
}
