package grounded

import (
	"math"
	"slices"
)

// doubt counts the anchors that a candidate lacks: a row or a column that the sentence does not name, a derivation that no word
// announces, a rounding that no hedge excuses.
type doubt int

const maxDoubt doubt = 5

// mistaken is added to the doubt of a value that the sentence cannot mean. It is no source, but may explain a wrong figure.
const mistaken doubt = 100

// tolerableChance is, for each doubt, how likely it may be that a wrong figure would have met a candidate too.
var tolerableChance = [maxDoubt + 1]float64{math.Inf(1), 0.2, 0.08, 0.03, 0.01, 0.003}

// neighbourhood is how far from a figure, as a part of it, candidates are counted to estimate their density.
const neighbourhood = 0.25

const mostRivals = 2000

// reading is a span of values that a figure could stand for.
type reading struct {
	low, high float64
	doubt     doubt
	from, to  float64 // its neighbourhood
	chance    float64 // that one candidate in the neighbourhood falls within it
	// met holds, for each span as wide as this one in the neighbourhood, 1 + the least doubt of a candidate in it.
	met [256]uint8
}

// trial weighs the candidates for one figure.
type trial struct {
	*figure
	readings      []reading
	from, to      float64 // of all readings
	chance        [maxDoubt + 1]float64
	matches       [maxDoubt + 1]match
	offers        int
	leniency      float64
	rowScale      float64 // see table.scale
	broad         bool    // the last resort, which also collects rivals
	mixedUp       doubt   // the least of a mistaken value that fits
	farthestRival doubt   // a precise figure can be a slip from a doubtful value
	rulesOut      func(Support) bool
	rivals        []rival
}

// rival is a value that the figure's sentence points at.
type rival struct {
	value   float64
	doubt   doubt
	support Support
}

type match struct {
	support Support
	value   float64
	origin  origin
	doubt   doubt
	chance  float64 // its own part of the trial's
}

// origin is the row that a cell came from.
type origin struct {
	table *table
	row   int
}

func (t *trial) begin(f *figure) {
	*t = trial{
		figure: f, readings: t.readings[:0], rivals: t.rivals[:0], from: math.Inf(1), mixedUp: mistaken,
		leniency: t.leniency, rowScale: t.rowScale, rulesOut: t.rulesOut,
	}
	for _, d := range f.meanings {
		t.addReadings(d, f.scale, 0)
		if f.scale != 1 { // the rows may be in millions already, and 5 m may be metres
			t.addReadings(d, 1, 1)
		}
		if f.scale > t.rowScale && t.rowScale > 1 {
			t.addReadings(d, f.scale/t.rowScale, 1)
		}
		for _, factor := range f.smaller {
			t.addReadings(d, f.scale*factor, 1)
		}
	}
}

func (t *trial) addReadings(d decimal, scale float64, base doubt) {
	add := func(below, above float64, extra doubt) {
		const slack = 1e-12 // for the error in floating-point sums
		low, high := (d.value-below)*scale*(1-slack), (d.value+above)*scale*(1+slack)
		reach := max(d.value*scale*neighbourhood, high-low)
		r := reading{low: low, high: high, doubt: base + extra, from: d.value*scale - reach, to: d.value*scale + reach, chance: (high - low) / (2 * reach)}
		t.readings, t.from, t.to = append(t.readings, r), min(t.from, r.from), max(t.to, r.to)
	}
	half, round := d.step/2, d.roundStep()
	if t.hedge == 0 || !d.hasAtMost(3) {
		add(half, half, 0)
		if round > d.step && d.value >= 100 { // 42,000 for 41,877
			round = min(round, math.Pow10(int(math.Log10(d.value))-1))
			add(round/2, round/2, 1)
		} else {
			add(-half, d.step*0.99, 2) // cut off, not rounded
		}
		return
	}
	loose := round
	if math.Mod(math.Round(d.value/round), 5) == 0 && d.value > 5*round { // about 25, over 45,000
		round, loose = 5*round, 2.5*round
	}
	loose = max(half, min(loose, d.value/8))
	switch {
	case t.hedge&cueOver != 0:
		add(half, max(round, d.value/20), 0)
	case t.hedge&(cueUnder|cueNearly) != 0:
		add(max(loose, d.value/50), half, 0)
	default:
		add(loose, loose, 0)
	}
}

// offer puts forward a value that the figure might state. Signs are not compared: "fell by 7" states -7.
func (t *trial) offer(value float64, support Support, d doubt) {
	t.offerFrom(origin{}, value, support, d)
}

func (t *trial) offerFrom(o origin, value float64, support Support, d doubt) {
	t.offers++
	if value = math.Abs(value); value >= t.from && value <= t.to || t.seeksRival(support, d) {
		t.consider(o, value, support, d)
	}
}

func (t *trial) seeksRival(support Support, d doubt) bool {
	return t.broad && len(t.rivals) < mostRivals && (d <= t.farthestRival || support == InRows && d <= maxDoubt)
}

func (t *trial) consider(o origin, value float64, support Support, d doubt) {
	if d%mistaken > maxDoubt {
		return
	}
	if d >= mistaken || t.rulesOut(support) {
		if t.isMetBy(value) && !t.isRound(2) {
			t.mixedUp = min(t.mixedUp, d%mistaken)
		}
		return
	}
	if t.seeksRival(support, d) && t.couldBe(support) {
		t.rivals = append(t.rivals, rival{value, max(d, unless(o.table == nil, 2)), support}) // a cell with an origin was found by search
	}
	for i := range t.readings {
		r := &t.readings[i]
		total := d + r.doubt
		if total > maxDoubt || !(value >= r.from && value <= r.to) {
			continue
		}
		t.count(r, value, total)
		if value >= r.low && value <= r.high && t.matches[total].support == "" {
			t.matches[total] = match{support, value, o, total, r.chance}
		}
	}
}

func (t *trial) isMetBy(value float64) bool {
	return slices.ContainsFunc(t.readings, func(r reading) bool { return r.low <= value && value <= r.high })
}

// count adds a candidate to the chance of a coincidence. Candidates that would be quoted alike count once.
func (t *trial) count(r *reading, value float64, d doubt) {
	if r.chance*float64(len(r.met)-2) > 1 {
		width := r.high - r.low
		met := &r.met[int(math.Floor((value-r.low)/width)+math.Ceil((r.low-r.from)/width)+1)%len(r.met)]
		if known := doubt(*met) - 1; known > d {
			t.chance[known] -= r.chance
		} else if known >= 0 {
			return
		}
		*met = uint8(d + 1)
	}
	t.chance[d] += r.chance
}

// settled reports whether no further candidate could matter.
func (t *trial) settled() bool { return t.matches[0].support != "" }

// leastDoubtful returns the doubt of the best match, and how likely it is that a wrong figure would have met one as good.
func (t *trial) leastDoubtful() (d doubt, chance float64, found bool) {
	for d, m := range t.matches {
		if chance += t.chance[d]; m.support != "" {
			return doubt(d), chance, true
		}
	}
	return 0, 0, false
}

// best returns the least doubtful match that is unlikely to be a coincidence.
func (t *trial) best() (match, bool) {
	chance := 0.0
	for d, m := range t.matches {
		chance += t.chance[d]
		if d <= 1 { // a coarse figure, such as "3 minutes", is not held against itself
			chance -= m.chance
		}
		if m.support != "" && t.beatsMixUp(doubt(d)) && chance <= tolerableChance[d]*t.leniency {
			return m, true
		}
	}
	return match{}, false
}

// beatsMixUp reports whether a match explains the figure nearly as well as any mistake does.
func (t *trial) beatsMixUp(d doubt) bool { return d <= t.mixedUp+1 }

func unless(anchored bool, d doubt) doubt {
	if anchored {
		return 0
	}
	return d
}
