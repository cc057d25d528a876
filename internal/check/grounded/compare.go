package grounded

import "github.com/genietrail/genietrail/internal/check/grounded/choice"

// offerPairs offers a measure of one group against that of another.
func (s *subject) offerPairs() {
	width := s.widths.pairs
	for _, op := range s.operations {
		if !op.ofRows {
			continue
		}
		roles := [2]string{"x", "y"}
		if op == share {
			roles = [2]string{"part", "whole"}
		}
		xs, ys := s.inRole(roles[0], width), s.inRole(roles[1], width)
		uses, base := s.usesIn(op, width, false), s.Sum(s.says(op.name, ""), s.says("two groups", ""), s.suits(op.name, "two groups"))
		for i, x := range xs {
			for j, y := range ys[:min(len(ys), width/(i+1))] {
				if len(uses) == 0 || !s.matters(base.Score+x.Score+y.Score+uses[0].Score+unscored) {
					break
				}
				if x.rowSet != y.rowSet {
					s.offerPair(op, x, y, s.Sum(base, x.Term, y.Term, s.lie(op, x, y)), uses, width/(i+1)/(j+1))
				}
			}
		}
	}
}

// unscored is what the terms that are not yet known may add to a score.
const unscored = 2

func (s *subject) offerPair(op *operation, x, y *group, pair choice.Term, uses []*measure, most int) {
	for _, m := range uses {
		if (x.single() && y.single()) != (m.aggregate == cell) {
			continue
		}
		if most--; most < 0 || !s.matters(pair.Score+m.Score+unscored) {
			return
		}
		a, b := s.valueOf(m, x), s.valueOf(m, y)
		from := source{op.support, op.of(a, b), op.name, s.table, m, x.rowSet, y.rowSet, x.reason}
		s.offer(s.Sum(pair, m.Term, s.sizes(op, a, b), s.pickedBy(m, x), s.pickedBy(m, y)), from)
	}
}

// usesIn returns the likeliest measures for an operation, with their scores in it.
func (s *subject) usesIn(op *operation, most int, withOperand bool) []*measure {
	uses := make([]*measure, 0, min(most, len(s.measured)))
	for _, m := range s.measured[:min(len(s.measured), 2*most)] {
		switch by := m.aggregate; {
		case by == anyCell, by == compound, by == spread, op.rates[0] && !m.mayBeRate():
		case !withOperand && (by == greatest || by == least): // the rows of the extremes are groups
		default:
			use := *m
			use.Term = s.use(m, op.name)
			uses = append(uses, &use)
		}
	}
	rank(uses)
	return uses
}

// lie scores how two groups lie to each other.
func (s *subject) lie(op *operation, x, y *group) choice.Term {
	relation := x.relationTo(y.rowSet)
	s.Note("lie", relation, "")
	s.Note("kinds", x.kind, y.kind)
	if relation == apart {
		order, time := "x first", ""
		if x.rows[0] > y.rows[0] {
			order = "y first"
		}
		if s.isDated() {
			if time = "x later"; s.dates[x.rows[0]].ordinal() <= s.dates[y.rows[0]].ordinal() {
				time = "x no later"
			}
		}
		s.Note("lie", order, time)
		if x.rows[0] == y.rows[len(y.rows)-1]+1 || y.rows[0] == x.rows[len(x.rows)-1]+1 {
			s.Note("adjacent", order, time)
		}
		if len(x.rows) == len(y.rows) {
			s.Note("same size", "", "")
		}
		if len(x.rows)+len(y.rows) == len(s.Rows) {
			s.Note("all rows between them", "", "")
		}
		if x.single() != y.single() {
			s.Note("one against several", "", "")
		}
	}
	if x.by != nil && x.by == y.by {
		s.Note("picked by one column", "", "")
	}
	return s.In(s.Part(), "lie", op.name)
}

// offerWithOperands offers a measure of a group worked with a value from outside the table.
func (s *subject) offerWithOperands(groups []*group) {
	width := s.widths.withOperand
	for _, op := range s.operations {
		uses, base := s.usesIn(op, width, true), s.Sum(s.says(op.name, ""), s.says("an operand", ""), s.suits(op.name, "an operand"))
		for k, o := range s.operands {
			for side, role := range []string{"x", "y"} {
				if o.table == s.table || !op.takes(o, side) || side == 0 && (op.symmetric || op.rates[0] != op.rates[1]) {
					continue
				}
				with := s.Sum(base, o.Term, s.In(o.part, op.name, role), s.In(o.part, "with rows", ""))
				s.offerWithOperand(op, o, side, with, uses[:min(len(uses), width/(k+1))], groups, width/(k+1))
			}
		}
	}
}

func (s *subject) offerWithOperand(op *operation, o *operand, side int, with choice.Term, uses []*measure, groups []*group, width int) {
	for i, m := range uses {
		tried := 0
		for _, g := range groups {
			if !m.appliesTo(g) {
				continue
			}
			if tried++; tried*(i+1) > width || !s.matters(with.Score+m.Score+g.Score+unscored) {
				break
			}
			x, y := s.valueOf(m, g), o.value
			if side == 0 {
				x, y = y, x
			}
			from := source{op.support, op.of(x, y), op.name, s.table, m, g.rowSet, nil, g.reason}
			s.offer(s.Sum(with, m.Term, g.Term, s.sizes(op, x, y)), from)
		}
	}
}
