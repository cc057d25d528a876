package pace

import (
	"math"
	"time"
)

const (
	minRate = 0.5
	// margin is how far under a refused rate we settle.
	margin = 0.9
	// assumedBurst is how much of its rate a workspace is taken to let through at once, after a rest.
	assumedBurst = time.Second

	// minPause is the time in which every replica learns of a pause.
	minPause    = 2 * grantSpan
	maxOwnPause = 10 * time.Second
	maxPause    = 15 * time.Minute

	// A refusal adds one to the strain, and an accepted request takes relief off it. So the strain grows only while more
	// than one request in six is refused.
	relief    = 0.2
	maxStrain = 8
)

// hiddenLimit is what the 429s have shown of a limit that Databricks does not tell. It lies under the rate that was
// refused, and over the rate at which requests were accepted between two refusals.
type hiddenLimit struct {
	refusedRate float64 // 0 before the first 429
	// provenRate is the best rate that was kept up between two refusals. A stray 429 does not take us far below it.
	provenRate float64
	strain     float64

	since    time.Time // when the last refused request that said something new left
	accepted float64   // requests since then, less the refused ones
	pause    time.Duration
	heededAt time.Time // from when on every request that leaves knows of that refusal
}

// learn takes in a refusal at some rate, sets the pause, and returns the rate to go on at.
func (l *hiddenLimit) learn(now, sentAt time.Time, rate float64, retryAfter time.Duration) float64 {
	inFlight := min(math.Floor(rate*now.Sub(sentAt).Seconds())+1, max(l.accepted, 1)) // the refused one, and those after it
	accepted := max(l.accepted-inFlight, 0)
	achieved := min(accepted/max(sentAt.Sub(l.since), minPause).Seconds(), rate)

	if l.strain = max(l.strain-relief*accepted, 0); l.strain > maxStrain {
		l.provenRate, l.strain = l.provenRate/2, 0 // the limit has come down
	}
	first, stray := l.refusedRate == 0, rate <= l.provenRate
	if !first { // the first requests may have been a burst
		l.provenRate = max(0.99*l.provenRate, achieved) // it fades, for it may have been too high
	}
	var pause time.Duration
	switch {
	case accepted == 0 && !first:
		// Not even the first request got through, which says that the pause was too short, and little of the rate.
		rate, pause = 0.7*rate, min(2*l.pause, maxOwnPause)
	case stray:
		// More than this rate has been accepted, so it was not the cause. If the limit has come down, the strain will tell.
		l.refusedRate = 3 * l.provenRate
	default:
		l.refusedRate = rate
		rate = min(math.Sqrt(max(achieved, 1)*rate), margin*rate)
	}
	rate = max(rate, margin*l.provenRate, minRate)

	l.pause = max(pause, minPause, min(2*now.Sub(sentAt), time.Second), time.Duration(2/rate*float64(time.Second)))
	if retryAfter > 0 {
		l.pause = min(retryAfter, maxPause)
	}
	l.since, l.accepted, l.heededAt = sentAt, inFlight, now.Add(minPause)
	return rate
}

func (l *hiddenLimit) countRefusal() {
	l.accepted--
	l.strain++
}

// tolerated is the highest rate to try after some time without a refusal. It stays just under the refused rate, and
// then rises ever faster. The longer the pause that a refusal brings, the later it risks the next.
func (l *hiddenLimit) tolerated(calm time.Duration) float64 {
	patience := min(max(20*l.pause, 4*time.Second), 30*time.Second)
	return l.refusedRate * (margin + (1-margin)*math.Pow(max(calm, 0).Seconds()/patience.Seconds(), 3))
}

func (l *hiddenLimit) isNear(rate float64) bool { return rate < 1.2*l.refusedRate && l.refusedRate > 0 }
