package pace

import "time"

// paddedSecond is a second, and the time by which one request's way to the workspace may be longer than another's.
const paddedSecond = time.Second + 27*time.Millisecond

// recent holds when this process's last requests left. Even slots alone would let a request that left late share a second
// with a whole ceiling of punctual ones.
type recent []time.Time

func (r *recent) add(now time.Time) {
	for len(*r) > 0 && now.Sub((*r)[0]) > paddedSecond {
		*r = (*r)[1:]
	}
	*r = append(*r, now)
}

func (r *recent) last() time.Time { return r.back(1) }

// roomAt is when one more request keeps within the ceiling.
func (r *recent) roomAt(perSecond int) time.Time { return r.back(perSecond).Add(paddedSecond) }

func (r *recent) back(n int) time.Time {
	if n > len(*r) {
		return time.Time{}
	}
	return (*r)[len(*r)-n]
}
