package table_test

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"github.com/genietrail/genietrail/internal/apptest"
	fake "github.com/genietrail/genietrail/internal/fakeworkspace"
	"github.com/genietrail/genietrail/inventory"
)

// traffic returns the rows of some turns of every kind, spread over two workspaces and across the ends of hours.
func traffic(s scene, random *rand.Rand, other *fake.Workspace) (spans fake.Spans, ratings []fake.Annotation) {
	var paused fake.Spans
	for i := range 18 {
		workspace := []*fake.Workspace{s.Workspace, other}[i%2]
		turn := s.riders(time.Duration(1+random.IntN(4))*time.Hour + time.Duration(random.IntN(6))*time.Second)
		turn.Documented, turn.User = random.IntN(2) == 0, fmt.Sprintf("user%d@simulated.example", i%3)
		turn.Calls = append(turn.Calls, fake.AssetCall("create_canvas", "Riders"))
		var made fake.Spans
		switch i % 3 {
		case 0:
			turn.AsksApproval, turn.Continues = "send_notification_email", paused
			made = workspace.GenieOne(turn)
			paused = made
		case 1:
			made = workspace.GenieCode(turn)
		default:
			made = workspace.Gateway(fake.GatewayCall{Service: service, At: turn.At, Model: "m", Input: "Hi", Output: "Hello", InputTokens: 3})
			downstream := made[0]
			downstream.ID, downstream.ParentID = "downstream", &made[0].ID
			made = append(fake.Spans{downstream}, made...)
		}
		if spans = append(spans, made...); i == 3 {
			spans = spans[:len(spans)-1] // its root never comes
		}
		for range random.IntN(4) {
			rating := fake.Thumb(made, random.IntN(2) == 0, fmt.Sprint(random.IntN(2)), s.Clock.Ago(time.Duration(random.IntN(3))*time.Minute))
			ratings = append(ratings, []fake.Annotation{rating, rating, rating.Removed(rating.UpdatedAt), rating.Deleted(rating.UpdatedAt)}[random.IntN(4)])
		}
	}
	return spans, ratings
}

func TestNoOrderLatenessRepeatOrRestartChangesTheTraces(t *testing.T) {
	for seed := range uint64(4) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			random := rand.New(rand.NewPCG(seed, 6))
			s, orderly := newScene(t), connect(apptest.New(t))
			orderly.Clock.Advance(s.Clock.Now().Sub(orderly.Clock.Now()))
			other, otherHost := s.AddWorkspace(fake.Options{WorkspaceID: "77"})
			spans, ratings := traffic(s, random, other)
			in := usual()
			in.AllWorkspaces = true
			orderly.Write(spans...)
			orderly.Annotate(ratings...)
			orderly.turnOn(in)

			s.TraceTable = fake.NewTraceTable(s.Workspace, other)
			s.turnOn(in)
			s.Connect(inventory.Input{Host: &otherHost})
			s.turnOn(in)
			var deliveries []func()
			for _, span := range spans {
				deliveries = append(deliveries, slices.Repeat([]func(){func() { s.Write(span) }}, 1+random.IntN(2))...)
			}
			for _, rating := range ratings {
				deliveries = append(deliveries, slices.Repeat([]func(){func() { s.Annotate(rating) }}, 1+random.IntN(2))...)
			}
			random.Shuffle(len(deliveries), func(i, j int) { deliveries[i], deliveries[j] = deliveries[j], deliveries[i] })
			for some := range slices.Chunk(deliveries, 20) {
				for _, deliver := range some {
					deliver()
				}
				breakAfter(random.Int32N(5), s.Workspace, other)
				s.Pass(time.Hour)
				if random.IntN(3) == 0 {
					s.Restart()
				}
			}
			s.Workspace.Intercept(nil)
			other.Intercept(nil)
			s.Pass(time.Hour)
			equal(t, "traces", s.content(), orderly.content())
			equal(t, "turns counted", s.product("Genie One").Turns+s.product("Genie Code").Turns+s.product(service).Turns, 18)
		})
	}
}

// breakAfter makes each workspace refuse every statement but its next few, so that a read ends half done.
func breakAfter(statements int32, workspaces ...*fake.Workspace) {
	for _, workspace := range workspaces {
		var seen atomic.Int32
		workspace.Intercept(func(w http.ResponseWriter, r *http.Request) bool {
			refused := r.Method == http.MethodPost && seen.Add(1) > statements
			if refused {
				w.WriteHeader(http.StatusBadRequest)
			}
			return refused
		})
	}
}
