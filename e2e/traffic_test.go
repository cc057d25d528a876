//go:build integration

package e2e

import (
	"context"
	"math/rand/v2"
	"sync"
	"time"

	fake "github.com/genietrail/genietrail/internal/fakeworkspace"
)

const trafficInterval = 100 * time.Millisecond

// traffic is simulated people at work in a workspace.
type traffic struct {
	*workspace
	random            *rand.Rand
	answered, running []*fake.Turn
}

// startTraffic plays traffic until stop, which also lets the running turns finish.
func (w *workspace) startTraffic(ctx context.Context, seed uint64) (stop func()) {
	t := traffic{workspace: w, random: rand.New(rand.NewPCG(seed, 1))}
	for _, truth := range w.Truth().Turns {
		t.answered = append(t.answered, w.Turn(truth.MessageID))
	}
	ctx, cancel := context.WithCancel(ctx)
	var playing sync.WaitGroup
	playing.Go(func() {
		for tick := time.Tick(trafficInterval); ctx.Err() == nil; <-tick {
			t.happen()
		}
		for _, turn := range t.running {
			turn.Finish(fake.Completed)
		}
	})
	return func() {
		cancel()
		playing.Wait()
	}
}

func (t *traffic) happen() {
	earlier := t.answered[t.random.IntN(len(t.answered))]
	switch n := t.random.IntN(100); {
	case n < 45:
		t.answered = append(t.answered, t.start(earlier.Conversation.Space, 0))
	case n < 60:
		t.answered = append(t.answered, earlier.Conversation.Ask(t.exchange()))
	case n < 70:
		slow := t.exchange()
		slow.Status = fake.ExecutingQuery
		t.running = append(t.running, earlier.Conversation.Ask(slow))
	case n < 80 && len(t.running) > 0:
		t.running[0].Finish([]fake.Status{fake.Completed, fake.Completed, fake.Failed}[n%3])
		t.running = t.running[1:]
	case n < 92:
		earlier.Rate([]fake.Rating{fake.Up, fake.Down}[n%2], marker+" comment")
	case n < 96:
		earlier.WithdrawRating()
	default:
		earlier.Regenerate(t.exchange())
	}
}
