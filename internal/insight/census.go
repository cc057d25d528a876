package insight

import (
	"maps"
	"math"
	"slices"
	"time"
)

const (
	microsPerDay = int64(day / time.Microsecond)
	year         = 366 * day
	unknownUser  = 0
)

// census counts each turn of a selection under its day, its space and its question.
type census struct {
	selection
	users     userNumbers
	days      map[int64]*tally // by days since the zero time
	spaces    map[spaceKey]*tally
	questions askings
}

func newCensus(sel selection) *census {
	return &census{selection: sel, users: newUserNumbers(), days: map[int64]*tally{}, spaces: map[spaceKey]*tally{}}
}

// userNumbers numbers users from 1, as they are met.
type userNumbers map[uint64]int32

func newUserNumbers() userNumbers { return userNumbers{0: unknownUser} }

func (n userNumbers) of(user uint64) int32 {
	number, met := n[user]
	if !met {
		number = int32(len(n))
		n[user] = number
	}
	return number
}

// micros returns the window in the unit of a turn's time.
func (sel selection) micros() (from, to int64) {
	if sel.from == nil {
		return math.MinInt64, sel.to.UnixMicro()
	}
	return sel.from.UnixMicro(), sel.to.UnixMicro()
}

func (c *census) add(b packed) {
	from, to := c.micros()
	space := tallyOf(c.spaces, b.spaceKey)
	for t := range b.turns.turns() {
		if t.at < from || t.at >= to {
			continue
		}
		user := c.users.of(t.user)
		space.add(user, t.marks, t.latency)
		tallyOf(c.days, dayNumber(t.at)).add(user, t.marks, t.latency)
		c.questions.add(asking{t.question, user, t.marks})
	}
}

// zeroTime is time.Time's, in microseconds since 1970.
const zeroTime = -62_135_596_800_000_000

func dayNumber(micros int64) int64 { return (micros - zeroTime) / microsPerDay }

func tallyOf[K comparable](tallies map[K]*tally, key K) *tally {
	t := tallies[key]
	if t == nil {
		t = &tally{}
		tallies[key] = t
	}
	return t
}

func (c *census) total() Figures { return sum(slices.Collect(maps.Values(c.days))).figures(c.filter) }

func (c *census) daily() []Day {
	last := dayNumber(c.to.UnixMicro() - 1)
	first := slices.Min(append(slices.Collect(maps.Keys(c.days)), last))
	if c.from != nil && c.to.Sub(*c.from) <= year {
		first = dayNumber(c.from.UnixMicro())
	}
	days := make([]Day, 0, last-first+1)
	for n := first; n <= last; n++ {
		start := time.UnixMicro(zeroTime + n*microsPerDay).UTC()
		from, to := start, start.Add(day)
		if c.from != nil && c.from.After(from) {
			from = *c.from
		}
		if c.to.Before(to) {
			to = c.to
		}
		days = append(days, Day{Date: start.Format(time.DateOnly), Figures: tallyOf(c.days, n).figures(within(c.filter, &from, to))})
	}
	return days
}
