package pace

import (
	"context"
	"errors"
	"slices"
	"testing"
	"testing/synctest"
)

func TestTurnsGoByPriorityAndThenByArrival(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var lock turns
		if err := lock.take(t.Context(), Backfill); err != nil {
			t.Fatal(err)
		}
		impatient, giveUp := context.WithCancel(t.Context())
		var served []int
		for i, priority := range []Priority{Backfill, FullSync, Sync, Sync, Backfill, Sync} {
			ctx := t.Context()
			if i == 3 {
				ctx = impatient
			}
			go func() {
				if err := lock.take(ctx, priority); !errors.Is(err, context.Canceled) {
					served = append(served, i)
					lock.release()
				}
			}()
			synctest.Wait()
		}
		giveUp()
		synctest.Wait()
		if n := lock.waiters(); n != 5 {
			t.Errorf("%d waiters, want 5", n)
		}
		lock.release()
		synctest.Wait()
		if want := []int{2, 5, 1, 0, 4}; !slices.Equal(served, want) || lock.held {
			t.Errorf("served %v, want %v; still held: %t", served, want, lock.held)
		}
	})
}
