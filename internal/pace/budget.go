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
	// What was learnt of that limit is forgotten after so long without a request.
	idleAfter = time.Minute
)

// budget is the state that all replicas share for one connection. Its times are the database's.
type budget struct {
	nextSlot, pausedUntil time.Time
	rate                  float64
	limit                 hiddenLimit
}

// grant is a series of evenly spaced times at which one request each may leave.
type grant struct {
	next      time.Time
	interval  time.Duration
	slots     int
	perSecond int // the ceiling, rounded up
	// even forbids making up for a late request with an early one, which a workspace that allows no burst would refuse.
	even bool
}

// earliest is when the next slot may be used, given when the last request left.
func (g *grant) earliest(lastSent time.Time) time.Time {
	if g.even {
		return latest(g.next, lastSent.Add(g.interval*19/20))
	}
	return g.next
}

// demand is what a process tells the budget when it draws.
type demand struct {
	sent   int // requests since it last told
	wanted int // slots; those that it leaves unused are lost to the other replicas
}

func (b *budget) grant(now time.Time, ceiling float64, d demand) grant {
	if b.wake(now) {
		d.sent = 0
	}
	b.limit.accepted += float64(d.sent)
	b.rate = min(b.risen(now, float64(d.sent)), ceiling*headroom)
	g := grant{
		next:      latest(b.nextSlot, b.pausedUntil),
		interval:  time.Duration(math.Ceil(float64(time.Second) / b.rate)),
		slots:     max(1, min(d.wanted, int(b.rate*grantSpan.Seconds()))),
		perSecond: int(math.Ceil(ceiling)),
		even:      b.limit.isNear(b.rate),
	}
	if now.Sub(g.next) > lateness { // within it, a slow draw costs no slot
		g.next = now
	}
	b.nextSlot = g.next.Add(g.interval * time.Duration(g.slots))
	return g
}

// wake starts afresh after a rest, and reports whether it did.
func (b *budget) wake(now time.Time) bool {
	rested := now.Sub(latest(b.nextSlot, b.pausedUntil)) > idleAfter
	if rested {
		*b = budget{rate: startRate, limit: hiddenLimit{since: now.Add(-assumedBurst)}}
	}
	return rested
}

// risen is the rate after some more requests. It rises only with use, so it stays near a rate that has been tried.
func (b *budget) risen(now time.Time, sent float64) float64 {
	if b.limit.refusedRate == 0 {
		return max(b.rate+2*sent, startRate) // a tenth with each full grant
	}
	// By 1% with each request, but by 10% to 30% a second: a refusal takes time to come back.
	risen := b.rate + sent*min(max(0.01*b.rate, 0.1), 0.3)
	return max(min(risen, b.limit.tolerated(now.Sub(b.pausedUntil))), b.rate)
}

// throttle takes in a 429 to a request that left at sentAt.
func (b *budget) throttle(now, sentAt time.Time, retryAfter time.Duration, sent int) {
	b.wake(now)
	b.limit.accepted += float64(sent)
	// The requests in flight are refused together. Only one that left after the last pause says anything new.
	if !sentAt.Before(b.limit.heededAt) {
		b.rate = b.limit.learn(now, sentAt, b.rate, retryAfter)
		b.pausedUntil = latest(b.pausedUntil, now.Add(b.limit.pause))
	}
	b.limit.countRefusal()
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
