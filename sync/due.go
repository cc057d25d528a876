package sync

import (
	"cmp"
	"math"
	"slices"
	"time"
)

// recent is the age up to which a conversation's first read belongs to a sync rather than to a catch-up.
const recent = 7 * 24 * time.Hour

// standing is what deciding needs to know of a known conversation. A time that it does not have is zero.
type standing struct {
	key                        int64
	activeAt, triedAt, retryAt time.Time
	completeFrom               time.Time
	unfinished                 bool
	unlisted                   bool // the last walk left it out, and it has not been asked for since
	hinted                     bool // the audit log has named it since it was last tried
}

// selection decides which conversations one sync reads. It is given each once, and keeps a few words of it.
type selection struct {
	now                 time.Time
	overlap, revisitMax time.Duration
	untilNext           time.Duration // the time until the next sync
	budget              int
	ceiling             float64

	warm []int64
	rest []candidate
}

type candidate struct {
	key           int64
	untried, idle float64 // in seconds
}

func (s *selection) consider(c standing) {
	warm := c.activeAt.After(s.now.Add(-s.overlap)) || c.unfinished || c.unlisted || c.hinted || !c.retryAt.IsZero() && !c.retryAt.After(s.now)
	switch {
	case warm, c.triedAt.IsZero() && !c.activeAt.Before(later(c.completeFrom, s.now.Add(-recent))):
		s.warm = append(s.warm, c.key)
	case !c.triedAt.IsZero():
		s.rest = append(s.rest, candidate{c.key, s.now.Sub(c.triedAt).Seconds(), max(s.now.Sub(c.activeAt).Seconds(), 1)})
	}
}

// due returns the warm conversations, the sweep's share, and the likeliest of the others.
func (s *selection) due() []int64 {
	slices.SortFunc(s.rest, func(a, b candidate) int { return cmp.Or(cmp.Compare(b.untried, a.untried), cmp.Compare(a.key, b.key)) })
	swept := s.sweepSize()
	others := s.rest[swept:]
	slices.SortFunc(others, func(a, b candidate) int {
		return cmp.Or(cmp.Compare(b.untried/b.idle, a.untried/a.idle), cmp.Compare(a.idle, b.idle), cmp.Compare(a.key, b.key))
	})
	keys := s.warm
	for _, c := range s.rest[:swept+min(s.budget, len(others))] {
		keys = append(keys, c.key)
	}
	return keys
}

// sweepSize is an even share of the rest, which is sorted longest unread first. The cycle is two syncs short of
// revisit_max, because a conversation may be read early in one sync and late in another.
//
// More than a share is overdue only after an outage. It is made up with half of the ceiling, so that new turns do not wait.
func (s *selection) sweepSize() int {
	cycle := max(s.revisitMax-2*s.untilNext, 0).Seconds()
	share := math.Ceil(float64(len(s.rest)) * s.untilNext.Seconds() / max(cycle, s.untilNext.Seconds()))
	overdue, _ := slices.BinarySearchFunc(s.rest, cycle, func(c candidate, cycle float64) int {
		if c.untried > cycle {
			return -1
		}
		return 1
	})
	const leastCatchUp = 1000
	room := max(s.ceiling*s.untilNext.Seconds()/2, leastCatchUp)
	return min(int(max(share, min(float64(overdue), room))), len(s.rest))
}

func later(a, b time.Time) time.Time {
	if a.After(b) {
		return a
	}
	return b
}
