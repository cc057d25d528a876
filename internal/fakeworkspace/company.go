package fakeworkspace

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"sync"
	"time"
)

// Company is the demo's simulated company, an outdoor-gear retailer with twelve spaces and a month of history.
// Its people, questions and figures are made up. Besides healthy spaces and two sandboxes, it has:
//
//   - "Treasury", where the identity lacks CAN MANAGE;
//   - "People Analytics", whose conversations are all private;
//   - "Procurement Spend", with some private conversations and some results that expired early;
//   - "Store Operations (legacy)", idle for three weeks;
//   - two spaces called "Sales Pipeline".
//
// Its people also use Genie One, Genie Code and CompanyService, whose spans are in SpansTable.
type Company struct {
	workspace *Workspace

	mu      sync.Mutex
	random  *rand.Rand
	teams   []*team
	recent  []*thread // the live ones that a follow-up may land on
	running *thread
	outcome Status // of the running turn
	wrong   []*Turn
	steps   int
	traced  *tracedTraffic
}

// department describes a space of the company.
type department struct {
	title, description, instructions string
	conversations                    int
	condition                        condition
	topics                           []topic
	scripts                          []Exchange // each is asked three times in the history
	sellsBrands                      bool       // its tables have a brand, and people ask for some in vain
}

type condition int

const (
	healthy condition = iota
	unmanaged
	allPrivate
	patchy
	idle
)

type team struct {
	*department
	space  *Space
	people []int64
}

// thread is a conversation with what it was last about.
type thread struct {
	team         *team
	conversation *Conversation
	userID       int64
	report       report
	last         *Turn
	misquoted    bool // the last answer has a wrong figure
}

// NewCompany fills the workspace with the company, whose history ends now. Unless Switches.ResultLifetime is set,
// it becomes 8 days, so that a first sync of the last week meets no expired result in a healthy space.
func NewCompany(w *Workspace, seed uint64) *Company {
	switches := w.Switches()
	switches.ResultLifetime = cmp.Or(switches.ResultLifetime, 8*day)
	w.SetSwitches(switches)

	const teamSize, shared = 9, 4 // neighbouring teams share people
	c := &Company{workspace: w, random: newRandom(seed)}
	people := w.addPeople(len(departments)*(teamSize-shared) + shared)
	now := w.now()
	for i, d := range departments {
		t := &team{department: d, people: people[i*(teamSize-shared):][:teamSize]}
		t.space = w.AddSpace(SpaceSpec{
			Title: d.title, Description: d.description, Config: d.config(),
			CreatedAt: now.Add(-between(c.random, 40*day, 300*day)),
		})
		if d.condition == unmanaged {
			t.space.SetCanManage(false)
		}
		c.teams = append(c.teams, t)
		c.addHistory(t, now)
	}
	c.traced = newTracedTraffic(w, seed, people)
	return c
}

// WrongAnswers returns the turns whose answer misquotes a figure from its rows, on purpose.
func (c *Company) WrongAnswers() []*Turn {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.Clone(c.wrong)
}

// Step adds a little live traffic and returns it. It finishes the turn that the last Step left running, now and then
// rates it, and asks a new question or a follow-up, which it leaves running. The time between two calls is thus that
// turn's latency: call it every few seconds. The twentieth call also edits the first space's instructions.
func (c *Company) Step() []Change {
	c.mu.Lock()
	defer c.mu.Unlock()
	now := c.workspace.now()
	var changes []Change
	if th := c.running; th != nil {
		th.last.Finish(c.outcome)
		changes = append(changes, Change{Finished, now, th.last})
		if c.react(th, now) {
			changes = append(changes, Change{Rated, now, th.last})
		}
	}
	if c.steps++; c.steps == 20 {
		config := c.teams[0].config()
		config.Instructions += "\n" + laterInstruction
		c.teams[0].space.Configure(config)
	}
	c.traced.add(now.Add(-20 * time.Second))
	return append(changes, c.askLive(now))
}

func (c *Company) askLive(now time.Time) Change {
	const remembered = 12
	kind := FollowUp
	var exchange Exchange
	if len(c.recent) > 0 && c.random.IntN(5) < 2 {
		c.running = pick(c.random, c.recent)
		exchange = c.followUp(c.running, now)
	} else {
		kind, c.running = NewConversation, c.start(c.busyTeam(), now, c.random.IntN(7) == 0)
		exchange = c.opening(c.running, now)
		c.recent = append(c.recent[max(0, len(c.recent)-remembered):], c.running)
	}
	c.outcome, exchange.Status = cmp.Or(exchange.Status, Completed), Running
	c.ask(c.running, exchange, now)
	return Change{kind, now, c.running.last}
}

// busyTeam picks a team that is not idle, the likelier the longer its history.
func (c *Company) busyTeam() *team {
	for {
		if t := pick(c.random, c.teams); t.condition != idle && c.random.IntN(busiest) < t.conversations {
			return t
		}
	}
}

func (d *department) config() SpaceConfig {
	config := SpaceConfig{Instructions: d.instructions}
	for i := range d.topics {
		t := &d.topics[i]
		if !slices.Contains(config.Tables, t.table) {
			config.Tables = append(config.Tables, t.table)
		}
		sample := report{topic: t, period: period{phrase: "last month"}}
		config.SampleQuestions = append(config.SampleQuestions, sample.fill(t.questions[0]))
	}
	return config
}

func (c *Company) addHistory(t *team, now time.Time) {
	for i := range t.conversations {
		at := c.pastTime(t, now)
		th := c.start(t, at, i%7 == 3)
		c.ask(th, c.opening(th, at), at)
		c.react(th, at.Add(time.Minute))
		for n := 0; n < 3 && c.random.IntN(100) < 45; n++ {
			at = at.Add(between(c.random, 2*time.Minute, 5*time.Minute))
			c.ask(th, c.followUp(th, at), at)
			c.react(th, at.Add(time.Minute))
		}
		if t.condition == patchy && i%6 == 0 {
			th.last.ExpireResults()
		}
	}
	for _, script := range slices.Repeat(t.scripts, 3) {
		at := c.pastTime(t, now)
		c.ask(c.start(t, at, false), script, at)
	}
	if t.condition == patchy {
		c.addGaps(t, now)
	}
}

// addGaps makes sure that the space's newest turns are a mix: withheld, expired and whole.
func (c *Company) addGaps(t *team, now time.Time) {
	for hours := 1; hours <= 3; hours++ {
		at := now.Add(-time.Duration(hours) * time.Hour)
		th := c.start(t, at, false)
		th.report = report{topic: &t.topics[0], period: periodsAt(at)[lastMonth]}
		c.ask(th, th.report.tell().exchange(c.random, th.report.fill(t.topics[0].questions[0]), false), at)
		th.conversation.SetPrivate(hours == 2)
		if hours == 3 {
			th.last.ExpireResults()
		}
	}
}

// pastTime draws when a conversation began: mostly in the last week and in office hours, and early enough to be over.
func (c *Company) pastTime(t *team, now time.Time) time.Time {
	for {
		age := between(c.random, 30*time.Minute, pick(c.random, []time.Duration{day, 7 * day, 7 * day, 30 * day, 30 * day}))
		if t.condition == idle {
			age = between(c.random, 21*day, 30*day)
		}
		at := now.Add(-age).UTC()
		atWork := at.Hour() >= 7 && at.Hour() < 22 && at.Weekday() != time.Saturday && at.Weekday() != time.Sunday
		if atWork || c.random.IntN(3) == 0 {
			return at
		}
	}
}

func (c *Company) start(t *team, at time.Time, agent bool) *thread {
	th := &thread{team: t, userID: t.people[min(c.random.IntN(len(t.people)), c.random.IntN(len(t.people)))]}
	if agent {
		th.conversation = t.space.StartAgent(at)
	} else {
		th.conversation = t.space.StartChat(at)
	}
	if t.condition == allPrivate || t.condition == patchy && c.random.IntN(4) == 0 {
		th.conversation.SetPrivate(true)
	}
	return th
}

func (c *Company) ask(th *thread, exchange Exchange, at time.Time) {
	exchange.At, exchange.UserID = at, th.userID
	th.last = th.conversation.Ask(exchange)
	if th.misquoted {
		c.wrong = append(c.wrong, th.last)
	}
}

// react may rate the thread's last turn, and tells whether it did. Most wrong answers go unrated.
func (c *Company) react(th *thread, at time.Time) (rated bool) {
	defer c.workspace.write()()
	t, at := th.last, c.workspace.stamp(at)
	troubled := th.misquoted || th.report.unfiltered || t.status != Completed
	switch n := c.random.IntN(100); {
	case troubled && n < 35 && t.status == Completed:
		t.rate(Down, pick(c.random, complaints), at)
		t.comment(0, pick(c.random, reviewRequests), at)
	case troubled && n < 35, n < 3:
		t.rate(Down, "", at)
	case !troubled && n < 18:
		t.rate(Up, pick(c.random, praise), at)
	default:
		return false
	}
	return true
}
