package grounded

import (
	"math"

	"github.com/genietrail/genietrail/internal/check/grounded/choice"
)

// subject is a search in one table. A meaning is a measure of a group: as it is, against that of another group, or with an operand.
type subject struct {
	*search
	*table
	base     choice.Term
	fields   []*field
	named    []*field // in the sentence
	numeric  []*field
	namings  []naming
	groups   []*group
	bySet    map[*rowSet]*group
	measured []*measure
}

func (s *search) searchIn(t *table) {
	in := &subject{search: s, table: t, bySet: map[*rowSet]*group{}}
	s.work += len(t.columns) * (s.end - s.first)
	in.readFields()
	in.readGroups()
	in.readMeasures()
	s.Note("result", t.origin, bucket(min(len(in.namings), 1)))
	in.base = s.In(s.Part(), "result", "")
	alone := in.inRole("alone", s.widths.values)
	in.offerValues(alone)
	if len(t.Rows) > 1 {
		in.offerPairs()
	}
	if s.wide {
		in.offerWithOperands(alone)
	}
}

func (s *subject) valueOf(m *measure, g *group) float64 {
	s.work += len(g.rows) / 8
	return m.factor * s.evaluate(m.expression, m.aggregate, g.rowSet)
}

// use scores a measure for a use.
func (s *subject) use(m *measure, name string) choice.Term {
	return s.Sum(s.base, m.Term, s.In(m.first, "use", name), s.suits(m.formula.name, name), s.suits(m.aggregate.name, name), s.says(name, m.class()))
}

// appliesTo reports whether a group has the measure by itself.
func (m *measure) appliesTo(g *group) bool {
	return g.single() == (m.aggregate == cell) || m.formula == rowCount
}

func (s *subject) offerValues(groups []*group) {
	name := "stated " + s.family
	stated, negative := s.says(name, ""), s.says("negative", "")
	for i, m := range s.measured {
		if s.f.unit == percent && !m.mayBeRate() {
			continue
		}
		use, tried := s.Sum(s.use(m, name), stated), 0
		var complement choice.Term
		if s.f.unit == percent {
			complement = s.Sum(s.says("complement", ""), s.suits("complement", m.formula.name))
		}
		for _, g := range groups {
			if !m.appliesTo(g) {
				continue
			}
			if tried++; tried*(i+1) > s.widths.values || !s.matters(use.Score+g.Score) {
				break
			}
			t := s.Sum(use, g.Term, s.match(m, g))
			from := source{support: m.support(s.f.isRelative()), table: s.table, measure: m, rows: g.rowSet, reason: g.reason}
			if m.aggregate == anyCell {
				s.offerAnyCell(t, from)
				continue
			}
			if from.exact = s.valueOf(m, g); from.exact < 0 {
				t = s.Sum(t, negative)
			}
			s.offer(t, from)
			if s.f.unit == percent && from.exact > 0 && from.exact < 100 { // 87% on time is 13% late
				from.support, from.exact, from.operation = Difference, 100-from.exact, "complement"
				s.offer(s.Sum(t, complement), from)
			}
		}
	}
}

// match scores a measure for a group, such as a count for the rows that meet a condition.
func (s *subject) match(m *measure, g *group) choice.Term {
	name := m.aggregate.name
	if m.formula == rowCount {
		name = rowCount.name
	}
	return s.Sum(s.In(g.relations, "measured", name), s.In(g.why, "measured", name), s.pickedBy(m, g))
}

// pickedBy scores that a measure is of the very column that picked a group.
func (s *subject) pickedBy(m *measure, g *group) choice.Term {
	if g.by == nil || g.by.column != m.a {
		return choice.Term{}
	}
	return s.suits("picked by its column", g.kind)
}

// offerAnyCell offers that the figure is the measure of some row of a group. It is about that row if only one fits.
func (s *subject) offerAnyCell(t choice.Term, from source) {
	m, rows := from.measure, from.rows.rows
	c := s.compute(m.expression)
	s.work += len(rows)
	typical, fitting := m.factor*c.values[s.summarize(from.rows, c).topmost], 0
	for _, row := range rows {
		if value := m.factor * c.values[row]; s.reading.fit(math.Abs(value)) > fitCutOff {
			if fitting++; fitting == 1 {
				from.exact, from.rows = value, s.oneRow(row)
			} else {
				from.rows = nil
			}
		}
	}
	s.offerOneOf(t, typical, from, float64(fitting)/float64(len(rows)))
}
