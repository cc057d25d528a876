package fakeworkspace

import (
	"math/rand/v2"
	"time"
)

func newRandom(seed uint64) *rand.Rand {
	return rand.New(rand.NewPCG(seed, scramble(seed+1))) //nolint:gosec // A simulation has to be repeatable.
}

func pick[T any](random *rand.Rand, choices []T) T { return choices[random.IntN(len(choices))] }

// between draws a duration from low to high, both included.
func between(random *rand.Rand, low, high time.Duration) time.Duration {
	return low + time.Duration(random.Int64N(int64(high-low)+1))
}
