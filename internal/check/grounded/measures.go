package grounded

import "github.com/genietrail/genietrail/internal/check/grounded/choice"

// measure is a value that any set of rows has.
type measure struct {
	expression
	aggregate *aggregate
	factor    float64     // 100, if it is a fraction that the figure states as a percentage
	first     choice.Part // of its first column
	ranked
}

func (m *measure) support(relative bool) Support {
	switch {
	case m.formula == asItIs || m.aggregate.support == Average:
		return m.aggregate.support
	case m.formula == quotient && relative:
		return Share
	}
	return m.formula.support
}

// class tells measures apart that the same words call for differently: "average" is the mean of an amount, but the total of a ratio.
func (m *measure) class() string {
	switch {
	case m.formula.of == nil:
		return m.formula.name
	case m.formula.ratio:
		return "ratio"
	case m.formula == asItIs && m.a.isPerUnit():
		return "level"
	}
	return "amount"
}

// mayBeRate reports whether the measure could be in percent.
func (m *measure) mayBeRate() bool {
	return m.factor == 100 || m.a != nil && (m.a.rate || m.a.top <= 1000)
}

// readMeasures ranks the likeliest measures.
func (s *subject) readMeasures() {
	bare := s.expressions()
	rank(bare)
	if s.wide {
		bare = append(bare, s.nested(bare)...)
		rank(bare)
	}
	type way struct {
		*aggregate
		ranked
	}
	ways := make([]*way, 0, len(aggregates))
	for _, by := range aggregates {
		if (by == cell || len(s.Rows) > 1) && (by != compound || s.f.unit == percent && s.isDated()) {
			ways = append(ways, &way{by, ranked{s.Sum(s.says(by.name, ""), s.suits(by.name, s.family))}})
		}
	}
	rank(ways)
	width := s.widths.measures
	if len(s.Rows) == 1 {
		width *= 3
	}
	for i, m := range bare[:min(len(bare), width)] {
		taken := 0
		for _, way := range ways {
			if !m.takes(way.aggregate) || way.aggregate == compound && m.factor != 1 {
				continue
			}
			if taken++; taken > 2 && taken*(i+1) > width {
				break
			}
			whole := *m
			whole.aggregate = way.aggregate
			whole.Term = s.Sum(m.Term, way.Term, s.In(m.first, "column", way.name), s.suits(m.formula.name, way.name), s.says(way.name, m.class()))
			s.measured = append(s.measured, &whole)
		}
	}
	rank(s.measured)
}
