package grounded

import (
	"math"
	"slices"
	"strconv"
	"unicode"
	"unicode/utf8"
)

// rivalReach is the factor within which an anchored value could be what a wrong figure meant to state.
const rivalReach = 1.6

// isWrong decides whether the figure on trial, which has no source, is wrong or only beyond us. It is wrong if it is a slip of the pen
// from a value that the sentence points at. Otherwise we must have followed the whole sentence, and either it points at another value of
// that size, or no derivation at all gives the figure.
func (c *checker) isWrong() bool {
	t := c.trial
	others := c.neighbours(t.figure, 0)
	rivals := slices.DeleteFunc(t.anchored, func(r rival) bool {
		return slices.ContainsFunc(others, func(g *figure) bool { return nearlyEqual(g.exact, r.value) })
	})
	if slices.ContainsFunc(rivals, func(r rival) bool { return t.isSlipFrom(r.value) }) {
		return true
	}
	if !c.follows(t.figure) || slices.ContainsFunc(rivals, func(r rival) bool { return r.doubt == 0 && t.approximates(r.value) }) {
		return false
	}
	return !t.metAny() || slices.ContainsFunc(rivals, func(r rival) bool { return r.doubt == 0 && t.isNear(r.value) })
}

// follows reports whether we can account for all in the figure's sentence that may bear on it.
func (c *checker) follows(f *figure) bool {
	in := c.sentences[c.tokens[f.token].sentence]
	named := c.anyTable(func(t *table) bool {
		return slices.ContainsFunc(t.mentions, func(m mention) bool { return in.first <= m.first && m.first < in.end })
	})
	c.work += in.end - in.first
	for i := in.first; i < in.end; i++ {
		if c.mayQualify(i, named) && !c.anyTable(func(t *table) bool { return t.knows(c.prose, i) }) {
			return false
		}
	}
	others := c.neighbours(f, 0)
	if isParameter(f) && slices.ContainsFunc(others, func(g *figure) bool { return g.side == 0 }) {
		return false
	}
	return !slices.ContainsFunc(others, func(g *figure) bool {
		if g.side != 0 {
			return !c.isOnAColumn(g)
		}
		return g.isRound(1) && !g.hasSource()
	})
}

func (c *checker) anyTable(is func(*table) bool) bool { return slices.ContainsFunc(c.tables, is) }

// mayQualify reports whether token i could change which rows or which quantity its sentence is about.
func (c *checker) mayQualify(i int, named bool) bool {
	t, previous := &c.tokens[i], c.near(i, -1)
	switch {
	case t.is(cueBeyond):
		return true
	case t.end-t.start <= 2: // an article, which may look like a word of another language
		return false
	case t.hash == dayHash: // "12 days later", but not "below 1,200 on 30 days"
		return previous.numeral && c.sentences[t.sentence].cues&(cueOver|cueUnder|cueThan) == 0 && c.anyTable(func(t *table) bool { return t.dated })
	case t.is(cuePeriod): // Easter week
		return !previous.is(cuePer|cueRecent) && previous.count == 0 && !c.near(i, -2).is(cueRecent) && c.anyTable(func(t *table) bool { return t.dated })
	case previous.hash == perHash: // per approved claim
		return !t.numeral && !t.is(cueUnit|cueCurrency|cuePercent)
	case named:
		return false
	case t.count > 0: // the two coasts
		return !previous.is(cueRank) && !c.near(i, 1).is(cueRank) && !c.anyTable(func(rows *table) bool { return len(rows.Rows) == t.count })
	}
	return t.is(cueLimit) || c.sentences[t.sentence].cues&cueGerman == 0 && c.isStrangeName(i)
}

var perHash, dayHash = wordAt("per", 0).hash, wordAt("day", 0).hash

// isParameter knows the round number in "the busiest 10%" and "passed 10,000", which frames a claim and is not one.
func isParameter(f *figure) bool { return f.isRound(1) && f.value() >= 10 }

// isOnAColumn reports whether a bound such as "above 10%" could apply to a column as it stands, and not to a ratio of two.
func (c *checker) isOnAColumn(bound *figure) bool {
	if c.near(bound.last, 1).is(cuePer) || c.near(bound.last, 2).is(cuePer) {
		return false
	}
	return bound.unit != percent || c.anyTable(func(t *table) bool {
		return slices.ContainsFunc(t.measures, func(col *column) bool { return col.rate || !col.whole && col.top <= 100 })
	})
}

// isStrangeName knows the "Dutch" in "the Dutch sites": a capital within a sentence, on a word that the question did not use.
func (p *prose) isStrangeName(i int) bool {
	t := &p.tokens[i]
	initial, size := utf8.DecodeRuneInString(p.textOf(t))
	second, _ := utf8.DecodeRuneInString(p.textOf(t)[size:])
	return unicode.IsUpper(initial) && unicode.IsLower(second) && t.word == unknownWord && p.near(i, -1) != noToken && p.before(i) == " " &&
		!slices.ContainsFunc(p.tokens[:p.sentences[0].end], func(asked token) bool { return asked.start < p.answerAt && asked.stem == t.stem })
}

// knows reports whether token i is part of a column's name or of a row's label.
func (t *table) knows(p *prose, i int) bool {
	return slices.ContainsFunc(t.columns, func(c column) bool { return c.isNamedIn(p.tokens[i : i+1]) }) ||
		slices.ContainsFunc(t.mentions, func(m mention) bool { return m.first <= i && i < m.end })
}

// couldBe reports whether the figure's unit suits a kind of value: "2.6x" is a ratio, and "6 points" a difference.
func (f *figure) couldBe(kind Support) bool {
	return (f.unit != times || kind == Ratio) && (f.unit != points || kind == Difference)
}

// approximates reports whether a round figure could stand for the value, with a hedge in words that we do not know.
func (f *figure) approximates(value float64) bool {
	return f.hedge == 0 && slices.ContainsFunc(f.meanings, func(m decimal) bool {
		return m.hasAtMost(2) && m.roundStep() >= 100*m.step && math.Abs(m.value*f.scale-value) < value/10
	})
}

func (f *figure) isNear(value float64) bool {
	return slices.ContainsFunc(f.meanings, func(m decimal) bool {
		return value < m.value*f.scale*rivalReach && m.value*f.scale < value*rivalReach
	})
}

// isSlipFrom reports whether the figure is the value with its point moved or two digits swapped.
// The fewer its digits, the more of that is chance.
func (f *figure) isSlipFrom(value float64) bool {
	m := f.meanings[0]
	if m.hasAtMost(2) || value == 0 {
		return false
	}
	shift := math.Round(math.Log10(f.value() / value))
	written, right := strconv.FormatFloat(m.value/m.step, 'f', 0, 64), strconv.FormatFloat(value*math.Pow(10, shift)/f.scale/m.step, 'f', 0, 64)
	if shift != 0 || len(right) != len(written) {
		return right == written
	}
	var differ []int
	for i := range len(right) {
		if right[i] != written[i] {
			differ = append(differ, i)
		}
	}
	return len(differ) == 2 && differ[1] == differ[0]+1 && right[differ[0]] == written[differ[1]] && right[differ[1]] == written[differ[0]]
}
