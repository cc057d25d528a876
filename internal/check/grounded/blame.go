package grounded

import (
	"cmp"
	"math"
	"slices"
	"strconv"
)

// The weights of the evidence that a figure without a source is wrong, which it is if they add up to more than 0.
// They come from a logistic regression on the tuning cases, cross-validated by question, and were then adjusted on the same cases.
const (
	weightNoSource    = 2
	weightNamed       = 3  // the sentence names rows
	weightAnnounced   = 4  // on top of weightRival, if that is the result of the very calculation that the sentence announces
	weightMixUp       = 3  // the figure is a value of other rows, or by another calculation, than the sentence states
	weightSlip        = 3  // from a rival, though that could be chance
	weightRareMatch   = -2 // on top of weightMatch
	weightCellMatch   = 3  // likewise, if the match is just some cell
	weightUnsourced   = -4 // another figure of the sentence has no source either
	weightObscure     = -5 // in place of weightRival
	weightRough       = -4
	weightStrangeWord = -1
)

// These weights depend on the doubt.
var (
	weightRival = [...]int{5, 2}                              // the sentence points at another value of that size
	weightMatch = [maxDoubt + 1]int{-13, -13, -10, -6, -3, 0} // a derivation gives the figure, though that could be chance
)

// rivalReach is the factor within which a value could be what a wrong figure meant to state.
const rivalReach = 1.6

// How likely a slip or a match may be to be chance.
const (
	certainSlip  = 0.01
	possibleSlip = 0.3
	rareMatch    = 0.3
)

// weigh judges the figure on trial after the broad search. A certain slip outweighs even a source, if that is far-fetched.
func (c *checker) weigh() {
	f, rivals := c.trial.figure, c.rivals()
	switch slip := f.slipChance(rivals); {
	case slip < certainSlip && (f.support == Unsupported || f.doubt >= broadDoubt):
		f.support = Unsupported
	case f.support == Unsupported && c.evidence(rivals, slip) <= 0:
		f.support = Unknown
	}
}

// rivals returns the values that the sentence points at and no other figure of it states, the least doubtful first.
func (c *checker) rivals() []rival {
	others := c.neighbours(c.trial.figure, 0)
	rivals := slices.DeleteFunc(c.trial.rivals, func(r rival) bool {
		return !(r.value > 0) || r.doubt >= broadDoubt && (c.trial.hasSource() || c.trial.isMetBy(r.value)) ||
			slices.ContainsFunc(others, func(g *figure) bool { return nearlyEqual(g.exact, r.value) })
	})
	slices.SortFunc(rivals, func(a, b rival) int { return cmp.Or(cmp.Compare(a.doubt, b.doubt), cmp.Compare(a.value, b.value)) })
	return slices.Compact(rivals)
}

// evidence adds up the weights that apply to the figure on trial.
func (c *checker) evidence(rivals []rival, slip float64) int {
	t, others := c.trial, c.neighbours(c.trial.figure, 0)
	unsourced := slices.DeleteFunc(slices.Clone(others), func(g *figure) bool { return g.side != 0 || g.hasSource() || g.aside && c.isOrdinal(g) })
	sum := weightNoSource
	add := func(weight int, applies bool) {
		if applies {
			sum += weight
		}
	}
	d, chance, found := t.leastDoubtful()
	strange := c.strangeWords(c.tokens[t.token].sentence)
	if found && (t.mixedUp > 1 || t.beatsMixUp(d)) {
		sum += weightMatch[d]
		add(weightRareMatch, chance < rareMatch)
		add(weightCellMatch, t.matches[d].support == InRows)
	}
	add(weightUnsourced, (found || strange > 0) && slices.ContainsFunc(unsourced, func(g *figure) bool { return !g.isRound(1) }))
	add(weightNamed, c.namesRows(t.figure) && !t.isRough())
	add(weightMixUp, t.mixedUp <= 1)
	if c.isObscure(t.figure) || slices.ContainsFunc(unsourced, func(g *figure) bool { return g.isRound(1) }) {
		sum += weightObscure
	} else if i := slices.IndexFunc(rivals, func(r rival) bool { return r.doubt <= 1 && t.isNear(r.value) }); i >= 0 {
		sum += weightRival[rivals[i].doubt]
		add(weightAnnounced, slices.ContainsFunc(rivals, func(r rival) bool { return r.doubt == 0 && t.isNear(r.value) && c.announces(r.support) }))
	}
	add(weightSlip, slip < possibleSlip)
	add(weightRough, t.isRough() || len(others) > 0 && !c.counts && t.isRound(1) && t.value() >= 10) // the busiest 10%
	add(weightStrangeWord*strange, c.anyTable(func(t *table) bool { return len(t.Rows) > 0 }))
	return sum
}

// isRough reports whether the figure is hedged, or so round that it may be, in words that we do not know.
func (f *figure) isRough() bool {
	return f.hedge != 0 || slices.ContainsFunc(f.meanings, func(m decimal) bool { return m.hasAtMost(2) && m.roundStep() >= 100*m.step })
}

// couldBe reports whether the figure's unit suits a kind of value: "2.6x" is a ratio, and "6 points" a difference.
func (f *figure) couldBe(kind Support) bool {
	return (f.unit != times || kind == Ratio) && (f.unit != points || kind == Difference)
}

// isNear reports whether some reading of the figure is of about the value's size.
func (t *trial) isNear(value float64) bool {
	return slices.ContainsFunc(t.readings, func(r reading) bool { return value < r.high*rivalReach && r.low < value*rivalReach })
}

// slipChance returns how likely it is to be chance that the figure is a slip of the pen from a rival, or 1 if it is none.
func (f *figure) slipChance(rivals []rival) float64 {
	for _, r := range rivals {
		for _, m := range f.meanings {
			if precision := m.slipFrom(r.value / f.scale); precision > 0 {
				asLikely, _ := slices.BinarySearchFunc(rivals, r.doubt+1, func(r rival, d doubt) int { return cmp.Compare(r.doubt, d) })
				alike := 0.0
				for _, other := range rivals[:asLikely] {
					if other.value < 3*r.value && r.value < 3*other.value {
						alike++
					}
				}
				return 2 * alike * precision / m.value
			}
		}
	}
	return 1
}

// slipFrom returns the precision at which a number of more than two digits is the value with its point moved or two digits swapped, or 0.
func (m decimal) slipFrom(value float64) float64 {
	if m.value < 100*m.step || m.hasAtMost(1) {
		return 0
	}
	if shift := math.Round(math.Log10(m.value / value)); shift != 0 {
		precision := min(m.roundStep(), m.step*math.Pow(10, max(shift, 0)))
		if math.Abs(m.value-value*math.Pow(10, shift)) <= precision/2 {
			return precision
		}
		return 0
	}
	written, right := strconv.FormatFloat(m.value/m.step, 'f', 0, 64), strconv.FormatFloat(value/m.step, 'f', 0, 64)
	for i := 0; i+1 < len(right) && len(written) == len(right); i++ {
		if written[i] != right[i] && written == right[:i]+right[i+1:i+2]+right[i:i+1]+right[i+2:] {
			return m.step
		}
	}
	return 0
}
