package pace

import (
	"math"
	"time"
)

const (
	// A slot may be used up to lateness after its time. Headroom leaves room for that within any one second.
	lateness = 25 * time.Millisecond
	headroom = 0.97

	grantSpan = 50 * time.Millisecond

	// A high ceiling is approached from startRate, so that a lower limit in Databricks is met before it is far exceeded.
	startRate = 200
	rampUp    = 1.1
	idleAfter = 5 * time.Second

	defaultPause = 500 * time.Millisecond
	maxPause     = 15 * time.Minute
	minRate      = 0.5
	probeAfter   = 20 * time.Second
)

// budget is the state that all replicas share for one connection. Its times are the database's.
type budget struct {
	nextSlot, pausedUntil, throttledAt time.Time
	rate                               float64
	refusedRate                        float64 // the rate at the last 429, or 0
}

// grant is a series of evenly spaced times at which one request each may leave.
type grant struct {
	next     time.Time
	interval time.Duration
	slots    int
}

func (b *budget) grant(now time.Time, ceiling float64) grant {
	if now.Sub(b.nextSlot) > idleAfter {
		b.rate = 0
	}
	b.rate = min(max(b.rate*rampUp, startRate), ceiling*headroom, b.tolerated(now))
	g := grant{
		next:     latest(b.nextSlot, b.pausedUntil, now.Add(-lateness/5)),
		interval: time.Duration(float64(time.Second) / b.rate),
		slots:    max(1, int(b.rate*grantSpan.Seconds())),
	}
	b.nextSlot = g.next.Add(g.interval * time.Duration(g.slots))
	return g
}

// tolerated stays just under the rate that was refused, reaches it after probeAfter, and then rises ever faster.
func (b *budget) tolerated(now time.Time) float64 {
	if b.refusedRate == 0 {
		return math.Inf(1)
	}
	elapsed := max(now.Sub(b.pausedUntil), 0).Seconds() / probeAfter.Seconds()
	return max(b.refusedRate*(0.9+0.1*math.Pow(elapsed, 3)), minRate)
}

func (b *budget) throttle(now time.Time, retryAfter time.Duration) {
	// The requests in flight are refused together. Only the first of them says anything new about the rate.
	if now.After(b.pausedUntil) {
		b.refusedRate = b.rate
		if now.Sub(b.pausedUntil) < probeAfter/4 {
			b.refusedRate *= 0.8 // the last step down was far from enough
		}
		b.throttledAt = now
	}
	if retryAfter <= 0 {
		retryAfter = defaultPause
	}
	b.pausedUntil = latest(b.pausedUntil, now.Add(min(retryAfter, maxPause)))
}

func latest(first time.Time, others ...time.Time) time.Time {
	for _, t := range others {
		if t.After(first) {
			first = t
		}
	}
	return first
}
