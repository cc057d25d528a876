package sync_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/genietrail/genietrail/internal/apptest"
	fake "github.com/genietrail/genietrail/internal/fakeworkspace"
	"github.com/genietrail/genietrail/internal/trace"
	"github.com/genietrail/genietrail/inventory"
)

var (
	histories    = flag.Int("histories", 4, "how many random histories to play")
	firstHistory = flag.Int("first-history", 1, "the seed of the first")
)

// TestRandomHistories plays random events between syncs, and after each round holds the store to its promises.
func TestRandomHistories(t *testing.T) {
	for seed := *firstHistory; seed < *firstHistory+*histories; seed++ {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			h := newHistory(t, uint64(seed))
			for range 30 {
				for range 1 + h.random.IntN(5) {
					h.happen()
				}
				h.operate()
				h.check()
			}
			h.heal()
			h.check()
			h.checkConverged()
		})
	}
}

// history is a workspace, and all that has happened in it.
type history struct {
	*apptest.Env
	random   *rand.Rand
	settings inventory.Input
	spaces   []*fake.Space
	turns    []*fake.Turn
	serial   int
	diary    []string

	versions     map[string][]version // by message id, oldest first
	lastStored   map[string]trace.Trace
	completeFrom map[string]time.Time
	promisesKept int
}

// version is a turn as it stood from some time on.
type version struct {
	fake.TurnTruth
	since time.Time
}

func newHistory(t *testing.T, seed uint64) *history {
	h := &history{
		Env: apptest.New(t), random: rand.New(rand.NewPCG(seed, 0)),
		versions: map[string][]version{}, completeFrom: map[string]time.Time{},
	}
	n, coin := h.random.IntN, func() bool { return h.random.IntN(2) == 0 }
	switches := fake.Switches{
		Private: fake.PrivateLook(n(4)), Expiry: fake.ExpiryLook(n(6)), AgentAnswer: fake.AgentAnswerPlace(n(3)),
		ResultLifetime: oneOf(h, day, 7*day), AgentTypeAbsent: coin(), MessagesOldestFirst: coin(), TypedRows: coin(),
		Order:       oneOf(h, fake.NewestFirst, fake.NewestFirst, fake.OldestFirst),
		Paging:      fake.Paging{MaxSize: oneOf(h, 3, 5, 100), EmptyPages: n(4) == 0, Overlap: n(4) == 0},
		LastUpdated: fake.LastUpdatedLook(n(3)), DeletedIs403: coin(), NoManageIs404: coin(), UnsharedIs404: coin(),
	}
	h.Workspace.SetSwitches(switches)
	h.settings = inventory.Input{RevisitBudget: new(oneOf(h, 0, 2, 500)), InitialReach: new(oneOf(h, "2h", "7d"))}
	t.Cleanup(func() {
		if t.Failed() {
			t.Logf("switches %+v, budget %d, reach %s", switches, *h.settings.RevisitBudget, *h.settings.InitialReach)
			for _, line := range h.diary {
				t.Log(line)
			}
		}
	})
	for i := range 2 {
		h.spaces = append(h.spaces, h.Workspace.AddSpace(fake.SpaceSpec{Title: fmt.Sprint("Space ", i)}))
	}
	for range 12 {
		h.start(h.Clock.Ago(time.Duration(1+n(30*24)) * time.Hour))
	}
	h.record()
	h.Connect(h.settings)
	return h
}

func oneOf[T any](h *history, choices ...T) T { return choices[h.random.IntN(len(choices))] }

func (h *history) note(format string, args ...any) {
	h.diary = append(h.diary, h.Clock.Now().Format(time.DateTime)+" "+fmt.Sprintf(format, args...))
}

func (h *history) unique(prefix string) string {
	h.serial++
	return fmt.Sprint(prefix, h.serial)
}

func (h *history) exchange() fake.Exchange {
	exchange := fake.Answered(h.unique("question "), h.unique("answer "))
	exchange.Queries[0].SQL, exchange.Queries[0].Rows = h.unique("SELECT "), h.rows()
	if h.random.IntN(5) == 0 {
		exchange.Queries = slices.Insert(exchange.Queries, 0, fake.Query{SQL: h.unique("SELEC "), Error: "syntax error", Remark: "Retrying"})
	}
	exchange.Status = oneOf(h, fake.Completed, fake.Completed, fake.Completed, fake.Completed, fake.Failed, fake.Running, fake.ExecutingQuery)
	return exchange
}

func (h *history) rows() [][]string { return [][]string{{h.unique("route "), "1"}, {fake.Null, "2"}} }

func (h *history) start(at time.Time) {
	space := oneOf(h, h.spaces...)
	h.ask(oneOf(h, space.StartChat, space.StartChat, space.StartAgent)(at))
}

func (h *history) ask(conversation *fake.Conversation) {
	turn := conversation.Ask(h.exchange())
	h.turns = append(h.turns, turn)
	h.note("ask %s (%s) in %s, agent %v", turn.ID, turn.Truth().Status, conversation.ID, conversation.Agent)
}

// happen makes one thing happen in Databricks.
func (h *history) happen() {
	h.Clock.Advance(time.Second)
	turn := oneOf(h, h.turns...)
	truth, conversation, space := turn.Truth(), turn.Conversation, oneOf(h, h.spaces...)
	answered, last := truth.Status == fake.Completed, len(truth.Queries)-1
	events := []struct {
		name     string
		weight   int
		possible bool
		do       func()
	}{
		{"new conversation", 4, true, func() { h.start(h.Clock.Now()) }},
		{"follow-up", 5, true, func() { h.ask(conversation) }},
		{"finish", 20, !truth.Status.Final(), func() { turn.Finish(oneOf(h, fake.Completed, fake.Completed, fake.Failed)) }},
		{"rate", 4, truth.Status.Final(), func() { turn.Rate(oneOf(h, fake.Up, fake.Down), "") }},
		{"withdraw rating", 10, truth.Rating != "", turn.WithdrawRating},
		{"edit SQL", 1, answered, func() { turn.EditQuery(last, h.unique("SELECT "), h.rows()) }},
		{"re-run", 1, answered, func() { turn.Rerun(last, h.rows()) }},
		{"regenerate", 1, answered, func() {
			again := h.exchange()
			again.Status = fake.Completed
			turn.Regenerate(again)
		}},
		{"expire", 2, answered, turn.ExpireResults},
		{"make private", 2, true, func() { conversation.SetPrivate(true) }},
		{"share", 10, truth.Private, func() { conversation.SetPrivate(false) }},
		{"delete conversation", 1, true, conversation.Delete},
		{"revoke CAN MANAGE", 1, true, func() { space.SetCanManage(false) }},
		{"unshare the space", 1, h.random.IntN(3) == 0, space.Unshare},
		{"restore the space", 5, true, func() {
			space.Restore()
			space.SetCanManage(true)
		}},
	}
	var possible []int
	for i, event := range events {
		if event.possible {
			possible = append(possible, slices.Repeat([]int{i}, event.weight)...)
		}
	}
	event := events[oneOf(h, possible...)]
	h.note("%s: turn %s, conversation %s, space %s", event.name, turn.ID, conversation.ID, space.ID)
	event.do()
	h.record()
}

func (h *history) record() {
	for _, turn := range h.turns {
		h.versions[turn.ID] = append(h.versions[turn.ID], version{turn.Truth(), h.Clock.Now()})
	}
}

// operate lets the service work, well or badly.
func (h *history) operate() {
	h.Clock.Advance(time.Second)
	faults := fake.Faults{Seed: h.random.Uint64(), Rate: oneOf(h, 0, 0, 0, 0.3, 0.7), Kinds: []fake.Fault{
		fake.FaultServerError, fake.FaultDrop, fake.FaultCutJSON, oneOf(h, fake.FaultLoginPage, fake.FaultLoginRedirect, fake.FaultExpiredToken),
	}}
	space := oneOf(h, h.spaces...).ID
	action := oneOf(h, "sync", "sync", "sync", "sync", "sync", "sync", "outage", "backfill", "reconnect", "unregister", "restart")
	h.note("%s (space %s), failing %v", action, space, faults.Rate)
	if action != "reconnect" {
		h.Workspace.SetFaults(faults)
	}
	switch action {
	case "sync":
		h.Pass(oneOf(h, 15*time.Minute, 15*time.Minute, 2*time.Hour))
	case "outage":
		h.Pass(oneOf(h, 25*time.Hour, 9*day))
	case "backfill":
		if known, err := h.App.Space(h.Ctx, h.Admin, h.ConnectionID, space); err == nil && known.Registered() {
			h.Await(h.App.Backfill(h.Ctx, h.Admin, h.ConnectionID, space, oneOf(h, "", "20d", "12d"), oneOf(h, "", "", "10d")))
		}
	case "reconnect":
		h.Must(h.App.Disconnect(h.Ctx, h.Admin, h.ConnectionID))
		h.Clock.Advance(oneOf(h, time.Minute, 8*day))
		h.Connect(h.settings)
	case "unregister":
		if _, err := h.App.Unregister(h.Ctx, h.Admin, h.ConnectionID, []string{space}); err == nil {
			h.Pass(time.Hour)
			_, err = h.App.Register(h.Ctx, h.Admin, h.ConnectionID, []string{space}, inventory.Target{})
			h.Must(err)
			h.Settle()
		}
	case "restart":
		h.Restart()
		h.Pass(15 * time.Minute)
	}
	h.Workspace.SetFaults(fake.Faults{})
}

// heal gives all access back, and lets the ordinary schedule run for two days.
func (h *history) heal() {
	h.Clock.Advance(time.Second)
	h.note("heal")
	for _, space := range h.spaces {
		space.Restore()
		space.SetCanManage(true)
	}
	for _, turn := range h.turns {
		turn.Conversation.SetPrivate(false)
	}
	h.record()
	h.Pass(day)
	h.Pass(day)
}
