package grounded

import (
	"math"
	"slices"
)

// cueWorking holds the cues with which a clause turns from a row's own cells to other rows, or to a calculation.
const cueWorking = cueTotal | cueAverage | cueMedian | cueRest | cueSince | cueMore | cueLess | cueNet | cueNot | cuePer

// findPlainly seeks the figure where its words leave no doubt, which needs no weighing. Most figures are found so.
func (s *search) findPlainly(f *figure) bool {
	s.look(f)
	s.reading.read(f, s.rowScale)
	s.work += 40 * (s.end - s.first + len(s.heading(f.token)))
	return slices.ContainsFunc(s.tables, s.findQuote) || slices.ContainsFunc(s.tables, s.findTotal) || s.findShare()
}

// findQuote seeks the figure in the one row that its clause is about.
func (s *search) findQuote(t *table) bool {
	for _, row := range s.quotableRows(t) {
		var best source // two columns may round to the figure
		for _, c := range t.measures {
			factor := s.quotes(c, c.values[row.rows[0]])
			value := factor * c.values[row.rows[0]]
			if factor > 0 && s.mayMean(t, c, cueWorking) && (best.table == nil || s.f.distanceTo(value) < s.f.distanceTo(best.exact)) {
				best = source{support: InRows, exact: value, table: t, measure: plainly(c, cell, factor), rows: row}
			}
		}
		if best.table != nil {
			s.f.source = best
			return true
		}
	}
	return false
}

func (f *figure) distanceTo(value float64) float64 { return math.Abs(math.Abs(value) - f.value()) }

// findTotal knows "Revenue came to $8.21M", where the clause has no word that could pick rows.
func (s *search) findTotal(t *table) bool {
	if len(t.Rows) < 2 || s.f.unit != plain || s.f.isRound(2) || s.in.listed || !s.isAboutAllRows() {
		return false
	}
	for _, c := range t.measures {
		if sum := t.summarize(t.allRows(), c).sum; s.reading.fit(math.Abs(sum)) >= fitRounded && s.mayMean(t, c, cueWorking&^cueTotal) {
			s.f.source = source{support: Total, exact: sum, table: t, measure: plainly(c, total, 1), rows: t.all}
			return true
		}
	}
	return false
}

// findShare knows the 16.1% in "Spain led with 37,396, or 16.1% of the total".
func (s *search) findShare() bool {
	if len(s.neighbours) == 0 || s.f.unit != percent || s.f.direction != 0 || !s.isAboutAllRows() {
		return false
	}
	part := s.neighbours[0]
	if part.token > s.f.token || !s.inSentence(part.token) || part.measure == nil || part.measure.aggregate != cell || !s.mayMean(part.table, part.measure.a, cueWorking&^cueTotal) {
		return false
	}
	value := share.of(part.exact, part.table.summarize(part.table.allRows(), part.measure.a).sum)
	if s.reading.fit(value) < fitRounded || !s.near(s.f.last, 1).is(cueOf) {
		return false
	}
	s.f.source = source{Share, value, share.name, part.table, plainly(part.measure.a, total, 1), part.rows, part.table.all, reason{}}
	return true
}

func plainly(c *column, by *aggregate, factor float64) *measure {
	return &measure{expression: expression{formula: asItIs, a: c}, aggregate: by, factor: factor}
}

// isAboutAllRows reports whether the figure's clause names no rows, and has no word that could describe some.
func (s *search) isAboutAllRows() bool {
	return !s.picksRows() && s.countInClause(func(t *token) bool { return t.named || t.strange || t.is(cueChange) }) == 0
}

// picksRows reports whether the figure's clause may describe rows, in words that the question does not have.
func (s *search) picksRows() bool {
	dated := slices.ContainsFunc(s.tables, (*table).isDated)
	return s.countInClause(func(t *token) bool {
		picks := t.is(cueRest|cueNot|cueBeyond|cueLimit|cueUnder|cueThan) && !t.is(cueLink) || t.count > 0 || t.numeral && !t.amount
		return (picks || dated && t.is(cueSince|cueRecent)) && !t.asked && !t.named
	}) > 0
}

// quotes returns the factor by which the figure states a cell, or 0.
func (s *search) quotes(c *column, value float64) float64 {
	switch value = math.Abs(value); {
	case c.key && s.f.money:
	case s.reading.fit(value) >= fitRounded && (s.f.unit != percent || c.rate || !c.whole):
		return 1
	case s.f.unit == percent && c.mayBeFraction() && s.reading.fit(100*value) >= fitRounded:
		return 100
	}
	return 0
}

// quotableRows returns a result's only row, or else the row that is named before the figure and the one that is named just after it.
func (s *search) quotableRows(t *table) (rows []*rowSet) {
	if len(t.Rows) == 1 {
		return []*rowSet{t.allRows()}
	}
	mentions := t.mentionsAt(s.first, s.end)
	after, _ := slices.BinarySearchFunc(mentions, s.f.token, func(m mention, token int) int { return m.first - token })
	for _, side := range []struct{ from, step, reach int }{{after - 1, -1, pastBreak}, {after, 1, inClause}} {
		row, dimensions := t.allRows(), []dimension{}
		for i := side.from; i >= 0 && i < len(mentions) && !row.single(); i += side.step {
			m := &mentions[i]
			if s.distance(m.first) > side.reach && s.in.header < 0 || s.isInList(mentions, i) {
				break
			}
			if !m.hint && !slices.Contains(dimensions, m.dimension) {
				row, dimensions = t.both(m.set, row), append(dimensions, m.dimension)
			}
		}
		if row.single() {
			rows = append(rows, row)
		}
	}
	return rows
}

// mayMean reports whether the figure's clause leaves a column open: it has none of the cues of other working, and names either that column or none.
func (s *search) mayMean(t *table, c *column, working cue) bool {
	named, other, works := false, false, false
	for _, span := range []func() (int, int){s.sentenceSpan, s.headingSpan} {
		for i, end := span(); i < end; i++ {
			switch word := &s.tokens[i]; {
			case word.named, s.inSentence(i) && s.distance(i) > inClause:
			case word.namesColumn && c.isNamedBy(word):
				named = true
			default:
				other = other || word.namesColumn && slices.ContainsFunc(t.measures, func(o *column) bool { return o.isNamedBy(word) })
				works = works || word.is(working)
			}
		}
	}
	if len(t.Rows) == 1 && !other && (named || len(t.measures) == 1) { // the query did the calculation
		return true
	}
	return !works && (named || !other)
}
