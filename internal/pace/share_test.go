package pace

import "testing"

func TestBusySyncsLeaveTheOthersATenthEach(t *testing.T) {
	const queued = 100
	turns := turns{held: true}
	for priority := range priorities {
		for range queued {
			turns.waiting[priority] = append(turns.waiting[priority], make(chan struct{}))
		}
	}
	for range queued + 1 {
		turns.release()
	}
	for priority, want := range map[Priority]int{Sync: 81, FullSync: 10, Backfill: 10} {
		if got := queued - len(turns.waiting[priority]); got != want {
			t.Errorf("priority %d had %d turns; want %d", priority, got, want)
		}
	}
}
