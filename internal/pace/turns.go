package pace

import (
	"context"
	"slices"
	"sync"
)

// Priority orders the requests that wait within one process.
type Priority int

// The priorities, from the first served to the last.
const (
	Sync Priority = iota
	FullSync
	Backfill
	priorities
)

// maxPassedOver keeps syncs that take the whole ceiling from holding up the other runs for ever.
const maxPassedOver = 9

// turns is a lock that goes to the longest waiter of the highest priority, unless another has been passed over too often.
type turns struct {
	mu         sync.Mutex
	held       bool
	waiting    [priorities][]chan struct{}
	passedOver [priorities]int
}

func (t *turns) take(ctx context.Context, priority Priority) error {
	t.mu.Lock()
	if !t.held {
		t.held = true
		t.mu.Unlock()
		return nil
	}
	mine := make(chan struct{})
	t.waiting[priority] = append(t.waiting[priority], mine)
	t.mu.Unlock()

	select {
	case <-mine:
		return nil
	case <-ctx.Done():
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if i := slices.Index(t.waiting[priority], mine); i >= 0 {
		t.waiting[priority] = slices.Delete(t.waiting[priority], i, i+1)
	} else {
		t.handOn() // the turn came just as the wait was given up
	}
	return ctx.Err()
}

func (t *turns) waiters() (n int) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, queue := range t.waiting {
		n += len(queue)
	}
	return n
}

func (t *turns) release() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.handOn()
}

func (t *turns) handOn() {
	next := -1
	for priority, queue := range t.waiting {
		if len(queue) == 0 {
			continue
		}
		if t.passedOver[priority]++; next < 0 || t.passedOver[priority] > maxPassedOver {
			next = priority
		}
	}
	if t.held = next >= 0; t.held {
		close(t.waiting[next][0])
		t.waiting[next], t.passedOver[next] = t.waiting[next][1:], 0
	}
}
