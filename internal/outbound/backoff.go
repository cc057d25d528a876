package outbound

import (
	"math/rand/v2"
	"time"
)

const maxBackOff = 5 * time.Minute

// BackOff is how long to leave a failing receiver alone. The wait doubles with each failure before this one, and up to a
// fifth is taken off it by chance, so that senders that failed together do not return together.
func BackOff(first time.Duration, failedBefore int32) time.Duration {
	wait := min(first<<min(failedBefore, 10), maxBackOff)
	return wait - rand.N(wait/5)
}
