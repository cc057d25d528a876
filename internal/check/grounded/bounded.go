package grounded

import (
	"math"
	"slices"
)

// comparison is a way for a value to lie to a bound.
type comparison struct {
	name  string
	side  cue
	holds func(value, bound float64) bool
}

var comparisons = []comparison{
	{"above", cueOver, func(v, b float64) bool { return v > b }},
	{"at least", cueOver, func(v, b float64) bool { return v >= b }},
	{"below", cueUnder, func(v, b float64) bool { return v < b }},
	{"at most", cueUnder, func(v, b float64) bool { return v <= b }},
	{"exactly", 0, func(v, b float64) bool { return v == b }},
}

// addBounded adds the rows that are "above 80", "between 10 and 20" or "over 90% full".
func (s *subject) addBounded(scope *rowSet) {
	const mostBounds, mostNarrowed = 3, 4
	var earlier []*group // that meet one condition, which the next may narrow
	bounds := s.bounds()
	for _, g := range bounds[:min(len(bounds), mostBounds)] {
		first := len(s.groups)
		for _, c := range s.likely(mostPickers) {
			for _, bound := range c.boundsAt(g) {
				s.addCompared(scope, c.column, bound, reason{"bounded rows", c, g})
			}
		}
		if scope == s.all && (g.side != 0 || g.unit == percent) && !g.amountOnly() {
			s.addBoundedByFormula(g)
		}
		meeting := slices.Clone(s.groups[first:])
		rank(meeting)
		meeting = meeting[:min(len(meeting), mostNarrowed)]
		for _, a := range earlier {
			for _, b := range meeting {
				if a.by == b.by {
					s.Note("in one column", "", "")
				}
				s.add(s.both(a.rowSet, b.rowSet), reason{"twice bounded rows", b.by, g})
			}
		}
		if len(meeting) > 0 {
			earlier = meeting
		}
	}
}

// bounds returns the figures that could bound rows: those of the sentence and its intro, the nearest first, then the question's.
func (s *subject) bounds() (bounds []*figure) {
	for _, span := range []func() (int, int){s.sentenceSpan, s.headingSpan, s.introSpan, s.questionSpan} {
		first, end := span()
		from, _ := s.figureAt(first)
		to, _ := s.figureAt(end)
		for i := from; i < to; i++ {
			g := &s.figures[i]
			if g != s.f && !s.tokens[g.token].named && (g.side != 0 || g.isRound(2) && !g.amountOnly() || g.measure != nil && g.measure.aggregate.support == InRows && g.base != nil) {
				bounds = append(bounds, g)
			}
		}
	}
	return bounds
}

// boundsAt returns the values at which a figure could part the column's rows.
func (c *column) boundsAt(f *figure) (bounds []float64) {
	factors := append([]float64{1}, f.smaller...)
	if f.scale != 1 { // the rows may be in thousands
		factors = append(factors, 1/f.scale)
	}
	if f.unit == percent && c.mayBeFraction() {
		factors = append(factors, 0.01)
	}
	for _, meaning := range f.meanings {
		for _, factor := range factors {
			if value := meaning.value * f.scale * factor; value >= c.low && value <= c.top {
				bounds = append(bounds, value)
			}
		}
	}
	return bounds
}

func (s *subject) addCompared(scope *rowSet, c *column, bound float64, r reason) {
	g := r.bound
	signs := []float64{1}
	if c.values[s.summarize(s.all, c).lowest] < -bound {
		signs = append(signs, -1)
	}
	for _, sign := range signs {
		for _, how := range comparisons {
			if sign < 0 && how.side != cueOver && !g.minus || g.side != 0 && how.side == 0 {
				continue
			}
			s.noteScope(scope)
			s.noteBound(r, how, sign)
			s.add(s.where(scope, func(row int) bool { return how.holds(sign*c.values[row], bound) }), r)
		}
	}
}

func (s *subject) noteBound(r reason, how comparison, sign float64) {
	g := r.bound
	kind, _ := g.format()
	s.Note("bound", s.place(g.token), "")
	s.Note("bound", how.name, className(g.side))
	s.Note("bound of", kind, r.by.kind())
	if sign < 0 {
		s.Note("bound is negative", "", "")
	}
	if g.amountOnly() {
		s.Note("bound has a source", how.name, "")
	}
	for offset := 1; offset <= 3; offset++ {
		s.Note("bound after", s.near(g.token, -offset).stem(), how.name)
		s.Note("bound before", s.near(g.last, offset).stem(), how.name)
	}
	for _, offset := range []int{1, -1, 2, -2, 3, -3, 4, -4, -5} {
		if r.by.isNamedBy(s.near(g.token, offset)) {
			s.Note("bound names its column", bucket(max(offset, -offset)), "")
			break
		}
	}
}

// addBoundedByFormula adds the rows in which the ratio or the difference of two columns is beyond a bound.
func (s *subject) addBoundedByFormula(g *figure) {
	columns := s.likely(mostPickers - 1)
	for _, a := range columns {
		for _, b := range columns {
			for _, f := range []*formula{quotient, growth, minus} {
				if a == b || f == growth && g.unit != percent || f == minus && (g.unit == percent || !a.resembles(b.column, 10)) {
					continue
				}
				bound := g.value()
				if g.unit == percent {
					bound /= 100
				}
				c := s.compute(expression{f, a.column, b.column})
				if of := s.summarize(s.all, c); bound > c.values[of.lowest] && bound < c.values[of.topmost] {
					s.addCompared(s.all, c, bound, reason{"rows bounded by a formula", a, g})
				}
			}
		}
	}
}

// addSigned adds the rows that are "at a loss", "with no failures", "above average" or "over budget".
func (s *subject) addSigned(scope *rowSet) {
	columns := s.likely(mostPickers)
	for i, c := range columns {
		add := func(kind string, keep func(value float64, row int) bool) {
			s.noteScope(scope)
			s.add(s.where(scope, func(row int) bool { return keep(c.values[row], row) }), reason{kind: kind, by: c})
		}
		of := s.summarize(s.all, c.column)
		if c.values[of.lowest] <= 0 {
			add("negative rows", func(v float64, _ int) bool { return v < 0 })
			add("zero rows", func(v float64, _ int) bool { return v == 0 })
			add("positive rows", func(v float64, _ int) bool { return v > 0 })
		}
		if of.count < len(s.Rows) {
			add("null rows", func(v float64, _ int) bool { return math.IsNaN(v) })
			add("filled rows", func(v float64, _ int) bool { return !math.IsNaN(v) })
		}
		if scope == s.all && s.in.cues&(cueAverage|cueMedian) != 0 {
			add("rows above average", func(v float64, _ int) bool { return v > of.sum/float64(of.count) })
			add("rows below average", func(v float64, _ int) bool { return v < of.sum/float64(of.count) })
		}
		for _, other := range columns[:i] {
			if order := s.orderOf(c.column, other.column); c.rate == other.rate && (order == "mixed" || order == "about the same" || c.resembles(other.column, 4)) {
				s.addAgainstColumn(scope, c, other)
			}
		}
	}
}

// addAgainstColumn adds the rows that are "over budget" or "below their reorder point".
func (s *subject) addAgainstColumn(scope *rowSet, left, right *field) {
	if left.index > right.index {
		left, right = right, left
	}
	for _, how := range comparisons {
		s.noteScope(scope)
		s.Note("against a column", s.orderOf(left.column, right.column), "")
		s.Note("against a column", left.kind(), right.kind())
		if left.isNamedIn(s.tokens[s.first:s.end]) {
			s.Note("against a column", "both are named", "")
		}
		set := s.where(scope, func(row int) bool { return how.holds(left.values[row], right.values[row]) })
		s.add(set, reason{kind: "rows " + how.name + " a column", by: right})
	}
}
