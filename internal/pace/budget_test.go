package pace

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"golang.org/x/time/rate"
	"pgregory.net/rapid"
)

var dawn = time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)

// simulation is a process with endless work, in virtual time.
type simulation struct {
	ceiling             float64
	latency, retryAfter time.Duration
	refuses             func(at time.Time) bool

	budget            budget
	now               time.Time
	refusals          []time.Time // when each of those still on their way back left
	unreported        int
	accepted, refused int
}

// run goes on for a while, and returns that while's accepted requests a second and its share of refused ones.
func (s *simulation) run(d time.Duration) (throughput, refusedShare float64) {
	s.now = latest(s.now, dawn)
	s.accepted, s.refused = 0, 0
	for end := s.now.Add(d); s.now.Before(end); {
		g := s.budget.grant(s.now, s.ceiling, demand{sent: s.unreported, wanted: math.MaxInt})
		for s.unreported = 0; g.slots > 0; g.slots, g.next = g.slots-1, g.next.Add(g.interval) {
			s.advance(latest(s.now, g.next))
			if s.now.Before(s.budget.pausedUntil) {
				break
			}
			s.send()
		}
	}
	return float64(s.accepted) / d.Seconds(), float64(s.refused) / float64(s.accepted+s.refused)
}

func (s *simulation) advance(to time.Time) {
	for ; len(s.refusals) > 0 && !s.refusals[0].Add(s.latency).After(to); s.refusals = s.refusals[1:] {
		s.budget.throttle(s.refusals[0].Add(s.latency), s.refusals[0], s.retryAfter, s.unreported)
		s.unreported = 0
	}
	s.now = to
}

func (s *simulation) send() {
	if s.unreported++; s.refuses(s.now) {
		s.refused++
		s.refusals = append(s.refusals, s.now)
	} else {
		s.accepted++
	}
}

func bucket(limit float64, burst int) func(time.Time) bool {
	limiter := rate.NewLimiter(rate.Limit(limit), burst)
	return func(at time.Time) bool { return !limiter.AllowN(at, 1) }
}

// window allows so many requests in each second of the clock.
func window(limit int) func(time.Time) bool {
	counts := map[int64]int{}
	return func(at time.Time) bool {
		counts[at.Unix()]++
		return counts[at.Unix()] > limit
	}
}

func never(time.Time) bool { return false }

// eachWorkspace runs a test with quick and slow replies, with and without Retry-After.
func eachWorkspace(t *testing.T, name string, test func(*testing.T, *simulation)) {
	for _, latency := range []time.Duration{time.Millisecond, 50 * time.Millisecond, 400 * time.Millisecond} {
		for _, retryAfter := range []time.Duration{0, time.Second} {
			t.Run(fmt.Sprintf("%s, latency %s, Retry-After %s", name, latency, retryAfter), func(t *testing.T) {
				test(t, &simulation{latency: latency, retryAfter: retryAfter})
			})
		}
	}
}

func TestTheCeilingIsUsed(t *testing.T) {
	for _, ceiling := range []float64{0.1, 15, 300, 10_000} {
		s := simulation{ceiling: ceiling, refuses: never}
		if throughput, _ := s.run(10 * time.Minute); throughput < 0.95*ceiling || throughput > ceiling {
			t.Errorf("%.2f requests a second under a ceiling of %g", throughput, ceiling)
		}
	}
}

func TestAHiddenLimitIsFound(t *testing.T) {
	for _, c := range []struct{ ceiling, limit int }{{15, 5}, {10_000, 5}, {100, 50}, {10_000, 50}, {500, 300}, {10_000, 300}} {
		limit := float64(c.limit)
		for kind, workspace := range map[string]func() func(time.Time) bool{
			"no burst":         func() func(time.Time) bool { return bucket(limit, 1) },
			"a second's burst": func() func(time.Time) bool { return bucket(limit, c.limit) },
			"fixed windows":    func() func(time.Time) bool { return window(c.limit) },
		} {
			eachWorkspace(t, fmt.Sprintf("%d under %d, %s", c.limit, c.ceiling, kind), func(t *testing.T, s *simulation) {
				s.ceiling, s.refuses = float64(c.ceiling), workspace()
				if throughput, refused := s.run(max(3*time.Minute, 7500*time.Second/time.Duration(c.limit))); throughput < 0.8*limit || refused >= 0.05 {
					t.Errorf("%.1f requests a second, and %.1f%% refused", throughput, 100*refused)
				}
			})
		}
	}
}

func TestALimitThatComesDownIsFollowed(t *testing.T) {
	for _, lower := range []int{10, 100, 220} {
		eachWorkspace(t, fmt.Sprint("from 300 to ", lower), func(t *testing.T, s *simulation) {
			s.ceiling, s.refuses = 1000, bucket(300, 300)
			s.run(time.Minute)
			s.refuses = bucket(float64(lower), lower)
			s.run(time.Minute)
			if throughput, refused := s.run(2 * time.Minute); throughput < 0.8*float64(lower) || refused >= 0.1 {
				t.Errorf("%.1f requests a second, and %.1f%% refused", throughput, 100*refused)
			}
		})
	}
}

func TestStrayRefusalsDoNotCollapseTheRate(t *testing.T) {
	for _, ceiling := range []float64{15, 300} {
		for share, leastUse := range map[float64]float64{0.002: 0.5, 0.01: 0.5, 0.05: 0.15} {
			eachWorkspace(t, fmt.Sprintf("%g of %g", share, ceiling), func(t *testing.T, s *simulation) {
				random := rand.New(rand.NewPCG(1, 2))
				s.ceiling, s.refuses = ceiling, func(time.Time) bool { return random.Float64() < share }
				// What is left of the ceiling if each refusal costs its pause and nothing more.
				possible := 1 / (1/ceiling + share*cmp.Or(s.retryAfter, max(minPause, 2*s.latency)).Seconds())
				s.run(5 * time.Minute)
				if throughput, _ := s.run(5 * time.Minute); throughput < leastUse*possible {
					t.Errorf("%.1f requests a second, where the pauses leave %.1f", throughput, possible)
				}
			})
		}
	}
}

func TestTheRateRecovers(t *testing.T) {
	for name, trouble := range map[string]func() func(time.Time) bool{
		"a limit of 5":       func() func(time.Time) bool { return bucket(5, 5) },
		"everything refused": func() func(time.Time) bool { return bucket(0, 0) },
	} {
		eachWorkspace(t, name, func(t *testing.T, s *simulation) {
			s.ceiling, s.refuses = 15, never
			s.run(time.Minute)
			s.refuses = trouble()
			if s.run(time.Minute); s.refused > 70 {
				t.Errorf("%d requests were refused in a minute", s.refused)
			}
			s.refuses = never
			s.run(time.Minute)
			if throughput, _ := s.run(10 * time.Second); throughput < 0.95*s.ceiling {
				t.Errorf("%.1f requests a second, a minute after the trouble", throughput)
			}
		})
	}
}

// Replicas draw at any moments, use each slot as late as they may or on time, and are refused now and then.
func TestNoSecondExceedsTheCeilingOrAPause(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		ceiling := rapid.SampledFrom([]int{1, 2, 15, 40, 41, 300, 10_000}).Draw(t, "ceiling")
		random := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
		refusalChance := rapid.SampledFrom([]float64{0, 0.02, 0.5}).Draw(t, "refusal chance")
		var b budget
		var sent []time.Time
		now, retryAt := dawn, dawn
		for range 200 {
			g := b.grant(now, float64(ceiling), demand{sent: random.IntN(500), wanted: random.IntN(600)})
			if g.next.Before(retryAt) {
				t.Fatalf("a slot lies %s before the end of a Retry-After", retryAt.Sub(g.next))
			}
			late := lateness * time.Duration(random.IntN(2))
			for i := range g.slots {
				sent = append(sent, g.next.Add(g.interval*time.Duration(i)+late))
			}
			now = latest(now, g.next).Add(time.Duration(random.Int64N(int64(grantSpan))))
			if random.Float64() < refusalChance {
				retryAfter := time.Duration(random.IntN(3)) * time.Second
				b.throttle(now, now.Add(-time.Duration(random.Int64N(int64(time.Second)))), retryAfter, 1)
				if retryAfter > 0 {
					retryAt = latest(retryAt, now.Add(retryAfter))
				}
			}
		}
		slices.SortFunc(sent, time.Time.Compare)
		for i := ceiling; i < len(sent); i++ {
			if span := sent[i].Sub(sent[i-ceiling]); span < time.Second {
				t.Fatalf("%d requests left within %s", ceiling+1, span)
			}
		}
	})
}

func TestAGrantIsNoLargerThanTheDemand(t *testing.T) {
	var b budget
	if g := b.grant(dawn, 1000, demand{wanted: 3}); g.slots != 3 {
		t.Errorf("3 slots were wanted, and %d granted", g.slots)
	}
}
