package grounded

import (
	"slices"

	"github.com/genietrail/genietrail/internal/check/grounded/choice"
)

// expressions returns measures that lack their aggregate.
func (s *subject) expressions() []*measure {
	all, width := s.appendExpression(make([]*measure, 0, 32), rowCount, nil, nil, choice.Part{}), s.widths.columns
	if s.wide && len(s.Rows) == 1 { // there are no groups to try
		width *= 3
	}
	for i, a := range s.numeric[:min(len(s.numeric), width)] {
		all = s.appendExpression(all, asItIs, a, nil, choice.Part{})
		if s.isDated() && len(s.Rows) > 2 && s.wide {
			all = s.appendExpression(all, step, a, nil, choice.Part{})
			all = s.appendExpression(all, stepGrowth, a, nil, choice.Part{})
		}
		for j, b := range s.numeric[:min(len(s.numeric), width/(i+1))] {
			if i != j {
				pair := s.notePair(a.column, b.column)
				for _, f := range s.formulasOf(a.column, b.column) {
					all = s.appendExpression(all, f, a, b, pair)
				}
			}
		}
	}
	for _, c := range s.fields {
		if s.wide && (c.values == nil || c.key) && len(s.Rows) > 2 && !s.isUnique(c.column) {
			all = s.appendExpression(all, labelCount, c, nil, choice.Part{})
			for _, a := range s.likely(3) {
				all = s.appendExpression(all, perLabel, a, c, choice.Part{})
			}
		}
	}
	return all
}

// appendExpression appends a formula of up to two columns, once for each factor by which the figure could state it.
func (s *subject) appendExpression(all []*measure, f *formula, a, b *field, pair choice.Part) []*measure {
	m := &measure{expression: expression{formula: f}, factor: 1}
	var first, second choice.Term
	if a != nil {
		m.a, m.first, first = a.column, a.part, s.Sum(a.Term, s.In(a.part, f.name, "a"), s.says(a.kind(), "a"))
	}
	if b != nil {
		m.b, second = b.column, s.Sum(s.In(b.part, "column", "b"), s.In(b.part, f.name, "b"), s.In(pair, f.name, ""), s.says(b.kind(), "b"))
	}
	m.Term = s.Sum(first, second, s.says(f.name, ""), s.says(f.name, s.family), s.leavesOut(m.expression), s.asNeighbours(m.expression))
	all = append(all, m)
	also := func(factor float64, t choice.Term) {
		other := *m
		other.factor, other.Term = factor, s.Sum(m.Term, t)
		all = append(all, &other)
	}
	switch {
	case !s.f.isRelative():
	case f.ratio:
		if m.factor = 100; s.f.unit == points { // 2.2 points a match
			also(1, s.says("points of a score", ""))
		}
	case (f == asItIs || f == minus || f == weighted || f == step) && a.mayBeFraction():
		also(100, s.In(a.part, "fraction", ""))
		m.Term = s.Sum(m.Term, s.In(a.part, "no fraction", ""))
	}
	return all
}

// nested returns the likeliest differences and products, times or over a third column: the cost of unused seats, a net promoter score.
func (s *subject) nested(bare []*measure) (all []*measure) {
	const mostInner, mostOuter = 4, 6
	taken := map[*formula]int{}
	for _, inner := range bare {
		if inner.formula != minus && inner.formula != product || inner.factor != 1 || inner.a.members != nil || inner.b.members != nil {
			continue
		}
		if taken[inner.formula]++; taken[inner.formula] > mostInner {
			continue
		}
		for _, c := range s.numeric[:min(len(s.numeric), mostOuter)] {
			for _, f := range []*formula{product, quotient, minus} {
				if c.column == inner.a || c.column == inner.b || f == inner.formula || f != quotient && (c.members != nil || s.f.isRelative()) {
					continue
				}
				m := &measure{expression: expression{f, s.compute(inner.expression), c.column}, factor: 1}
				if slices.Contains(c.members, inner.a) && slices.Contains(c.members, inner.b) {
					s.Note("over its own whole", "", "")
					m.factor = 100 // a score is in percent, even without the sign
				}
				s.Note("third column", c.kind(), "")
				third := s.Sum(s.In(s.Part(), inner.formula.name, f.name), s.In(c.part, "column", "b"), s.In(c.part, f.name, "b"))
				m.Term = s.Sum(inner.Term, third, s.says("nested", ""), s.suits(inner.formula.name, f.name))
				if f == quotient && s.f.isRelative() {
					m.factor = 100
				}
				all = append(all, m)
			}
		}
	}
	return all
}

func (s *subject) formulasOf(a, b *column) []*formula {
	formulas := append(make([]*formula, 0, 8), quotient)
	if a.resembles(b, 1e4) {
		formulas = append(formulas, minus)
	}
	if s.f.isRelative() && a.resembles(b, 1e4) {
		formulas = append(formulas, growth)
	}
	if a.members != nil || b.members != nil {
		return formulas
	}
	if s.f.isRelative() && a.resembles(b, 1e4) {
		formulas = append(formulas, partOf)
	}
	if a.resembles(b, 1e4) && a.index < b.index {
		formulas = append(formulas, plus)
		if order := s.orderOf(a, b); order == "about the same" || order == "mixed" {
			formulas = append(formulas, gap)
		}
	}
	if len(s.Rows) > 1 && !b.rate {
		formulas = append(formulas, weighted)
	}
	switch {
	case a.rate:
	case b.rate && b.top > 1:
		formulas = append(formulas, portion, lessened)
	case b.rate:
		formulas = append(formulas, product, remainder)
	case a.index < b.index:
		formulas = append(formulas, product)
	}
	return formulas
}

// leavesOut scores that the figure's clause names columns which an expression does not use.
func (s *subject) leavesOut(e expression) (t choice.Term) {
	for _, c := range s.named {
		if !e.uses(c.column) {
			t = s.Sum(t, s.In(c.part, "left out", ""))
		}
	}
	return t
}

func (e expression) uses(c *column) bool {
	return slices.ContainsFunc([]*column{e.a, e.b}, func(own *column) bool { return own != nil && (own == c || slices.Contains(own.members, c)) })
}

// asNeighbours scores that other figures have the same expression.
func (s *subject) asNeighbours(e expression) choice.Term {
	for _, n := range s.neighbours {
		if n.measure != nil && n.measure.expression == e {
			s.Note("expression of a figure", n.place, n.alike)
		}
	}
	if e.formula == asItIs {
		return s.In(s.Part(), "same column", "")
	}
	return s.In(s.Part(), "same formula", "")
}
