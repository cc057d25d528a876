package sync

import (
	"context"
	"errors"
	"math/rand/v2"
	"sync"
	"testing"
	"testing/synctest"
	"time"
)

// Each conversation needs several large results before it gives any back. synctest fails the test if they deadlock.
func TestMemoryIsBoundedAndEveryConversationFinishes(t *testing.T) {
	const limit, mostResults = 4 * reservation, 6
	for seed := range uint64(20) {
		synctest.Test(t, func(t *testing.T) {
			m := newMemory(limit)
			var readers sync.WaitGroup
			for i := range uint64(40) {
				readers.Go(func() {
					random, claim := rand.New(rand.NewPCG(seed, i)), m.claim()
					defer claim.release()
					for range 1 + random.IntN(mostResults) {
						if err := claim.reserve(t.Context()); err != nil {
							t.Error(err)
						}
						time.Sleep(time.Duration(random.IntN(100))) // in the bubble's virtual time
						claim.add(random.IntN(reservation))
						m.mu.Lock()
						if m.used > limit+mostResults*reservation {
							t.Errorf("%d bytes are held, more than the limit and one conversation", m.used)
						}
						m.mu.Unlock()
					}
				})
			}
			readers.Wait()
			if m.used != 0 || m.overdrawn != nil {
				t.Errorf("%d bytes are still held; overdrawn: %t", m.used, m.overdrawn != nil)
			}
		})
	}
}

func TestAWaitForMemoryEndsWithItsRun(t *testing.T) {
	m := newMemory(0)
	ctx, cancel := context.WithCancel(t.Context())
	if err := m.claim().reserve(ctx); err != nil {
		t.Fatalf("the first claim may overdraw, but got %v", err)
	}
	cancel()
	if err := m.claim().reserve(ctx); !errors.Is(err, context.Canceled) {
		t.Errorf("the second claim got %v", err)
	}
}
