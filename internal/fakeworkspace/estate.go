package fakeworkspace

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"time"
)

// EstateSpec sizes an estate. The zero value is the reference estate.
type EstateSpec struct {
	Seed          uint64
	Spaces        int // default 100; the nth is about 1/n the size of the first
	Conversations int // default 20,000, with exactly 2.5 turns each on average and about a tenth in agent mode
	Days          int // of history, up to now; default 180
	Users         int // default 300
}

// The estate's shape and traffic. They are assumptions, not measurements.
const (
	followUpsPerConversation = 1.5
	agentShare               = 0.1
	ratedShare               = 0.1 // of turns

	// Beyond this many turns, new ones repeat the text and rows of earlier ones, which bounds memory.
	distinctExchanges = 100_000
)

// Estate is a generated history of many spaces, with its traffic. Its results expire like any others: set
// Switches.ResultLifetime to Forever for a first load with every row.
type Estate struct {
	// Spaces are the estate's spaces, largest first.
	Spaces []*Space

	workspace *Workspace // its lock guards the rest
	spec      EstateSpec
	random    *rand.Rand
	users     []int64
	names     []string
	weights   []float64            // cumulative, by space
	exchanges map[bool][]*Exchange // by agent mode
	all       []*Conversation
	activity  []*Turn // by key
	nextEvent time.Time
}

// NewEstate fills the workspace with an estate whose history ends now. The same spec and time give the same estate.
func NewEstate(w *Workspace, spec EstateSpec) *Estate {
	spec.Spaces, spec.Conversations = cmp.Or(spec.Spaces, 100), cmp.Or(spec.Conversations, 20_000)
	spec.Days, spec.Users = cmp.Or(spec.Days, 180), cmp.Or(spec.Users, 300)
	e := &Estate{
		workspace: w, spec: spec, random: newRandom(spec.Seed),
		users: w.addPeople(spec.Users), names: allNames(), exchanges: map[bool][]*Exchange{},
	}
	now := w.stamp(time.Time{})
	start := now.Add(-time.Duration(spec.Days) * day)
	e.addSpaces(start)

	defer w.write()()
	e.addHistory(start, now)
	e.nextEvent = now.Add(e.pause())
	return e
}

// Name returns a name from the estate's questions, SQL and rows, for searching. The name of rank n is about 1/(n+1)
// as frequent as that of rank 0, and there are 32,768. The word "revenue" is more common than any.
func (e *Estate) Name(rank int) string { return e.names[rank] }

// Neglect makes the estate as untidy as a real one: every tenth space is a sandbox, and every fifteenth, from the seventh
// on, does not give the identity CAN MANAGE.
func (e *Estate) Neglect() {
	for i, space := range e.Spaces {
		switch number := i + 1; {
		case number%10 == 0:
			space.Rename(fmt.Sprintf("Sandbox %03d", number))
		case number%15 == 7:
			space.SetCanManage(false)
		}
	}
}

func allNames() []string {
	n := len(nameSyllables)
	names := make([]string, n*n*n)
	for rank := range names {
		const odd = 12_345 // Multiplying by it permutes the ranks, so that common names do not all look alike.
		i := (rank + 1) * odd % len(names)
		names[rank] = capitalized(nameSyllables[i%n] + nameSyllables[i/n%n] + nameSyllables[i/n/n])
	}
	return names
}

func (e *Estate) addSpaces(at time.Time) {
	total := 0.0
	for i := range e.spec.Spaces {
		domain := estateDomains[i%len(estateDomains)]
		e.Spaces = append(e.Spaces, e.workspace.AddSpace(SpaceSpec{
			Title:       fmt.Sprintf("%s analytics %03d", capitalized(domain), i+1),
			Description: "Simulated questions about " + domain + ".",
			CreatedAt:   at,
			Config:      SpaceConfig{Tables: []string{"main." + domain + ".orders"}},
		}))
		total += 1 / float64(i+1)
		e.weights = append(e.weights, total)
	}
}

func (e *Estate) addHistory(start, now time.Time) {
	offsets := make([]time.Duration, e.spec.Conversations)
	for i := range offsets {
		offsets[i] = between(e.random, 0, now.Sub(start))
	}
	slices.Sort(offsets)
	followUps := int(followUpsPerConversation * float64(len(offsets)))
	for i, offset := range offsets {
		t := e.startConversation(start.Add(offset))
		for {
			if e.random.Float64() < ratedShare {
				e.rate(t, t.askedAt)
			}
			// The follow-ups and the conversations still to come are drawn like lots, so the total is exact.
			if followUps == 0 || e.random.IntN(followUps+len(offsets)-i-1) >= followUps {
				break
			}
			followUps--
			t = e.ask(t.Conversation, t.askedAt.Add(e.idleTime(now.Sub(t.askedAt))))
		}
	}
	sortByKey(e.activity)
}

// idleTime draws how long a conversation of the history lay idle before a follow-up.
func (e *Estate) idleTime(available time.Duration) time.Duration {
	band := idleBands[e.idleBand()]
	if band.from >= available {
		band = idleBands[0]
	}
	return between(e.random, band.from, min(band.to, available))
}

func (e *Estate) startConversation(at time.Time) *Turn {
	index, _ := slices.BinarySearch(e.weights, e.random.Float64()*e.weights[len(e.weights)-1])
	c := e.Spaces[index].start(at, e.random.Float64() < agentShare)
	e.all = append(e.all, c)
	return e.ask(c, at)
}

func (e *Estate) ask(c *Conversation, at time.Time) *Turn {
	t := c.ask(e.exchange(c.Agent, at), e.workspace.stamp(at), cmp.Or(c.owner, e.users[e.skewed(len(e.users))]))
	e.activity = append(e.activity, t)
	return t
}

// rate always changes the turn: a second rating reverses the first.
func (e *Estate) rate(t *Turn, at time.Time) {
	down := e.random.IntN(4) == 0
	if t.feedback != nil {
		down = t.feedback.Rating != Down
	}
	if down {
		t.rate(Down, pick(e.random, complaints), at)
	} else {
		t.rate(Up, "", at)
	}
}

// skewed draws a rank below n, with a chance that falls about as 1/(rank+1).
func (e *Estate) skewed(n int) int { return int(math.Pow(float64(n+1), e.random.Float64())) - 1 }

func (e *Estate) exchange(agent bool, at time.Time) *Exchange {
	if pool := e.exchanges[agent]; len(e.exchanges[true])+len(e.exchanges[false]) >= distinctExchanges {
		return pick(e.random, pool)
	}
	account := e.names[e.skewed(len(e.names))]
	r := report{topic: e.topic(account), period: pick(e.random, periodsAt(at))}
	question := r.fill(pick(e.random, estateQuestions)) + account + pick(e.random, []string{"?", ""})
	exchange := r.tell().exchange(e.random, question, agent)
	switch n := e.random.IntN(100); {
	case n < 2:
		r.fail(&exchange)
	case n < 5:
		r.stumble(&exchange)
	}
	e.exchanges[agent] = append(e.exchanges[agent], &exchange)
	return &exchange
}

func (e *Estate) topic(account string) *topic {
	const maxRows = 30
	rows := 1 + int(maxRows*math.Pow(e.random.Float64(), 2))
	labels := make([]string, 0, rows)
	for len(labels) < rows {
		if name := e.names[e.skewed(len(e.names))]; !slices.Contains(labels, name) {
			labels = append(labels, name)
		}
	}
	measure := pick(e.random, estateMeasures)
	return &topic{
		table:      "main." + pick(e.random, estateDomains) + "." + pick(e.random, estateTables),
		dateColumn: "booked_on", filter: "account = '" + account + "' AND NOT is_test",
		dimension: pick(e.random, estateDimensions), labels: labels,
		measure: measure.name, expression: measure.expression, unit: measure.unit, low: measure.low, high: measure.high,
	}
}
