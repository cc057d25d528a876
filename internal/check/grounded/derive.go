package grounded

import (
	"cmp"
	"math"
	"slices"
)

// offerMeasure offers a value in a column's own unit, which for a percentage may be a fraction.
func (t *trial) offerMeasure(o origin, c *column, value float64, support Support, d doubt) {
	if t.unit == percent || t.unit == points {
		if c.mayBeFraction() {
			t.offerFrom(o, value*100, support, d+unless(c.rate || c.low < 1, 1))
		}
		if t.unit == percent && !c.rate && (c.whole || c.top > 1000) {
			d += 2 + unless(c.low < 1000, maxDoubt)
		}
	}
	t.offerFrom(o, value, support, d)
}

// offerShare offers a part of a whole, unless the figure is plainly a change. A negative margin only looks like one.
func (t *trial) offerShare(part, whole float64, d doubt) {
	if share := 100 * part / whole; t.unit == percent && (t.direction == 0 || t.minus && share < 0) {
		t.offer(share, Share, d)
	}
}

// offerCells searches every cell of a table.
func (t *trial) offerCells(from *table, doubtOf func(row int) doubt) {
	for _, c := range from.measures {
		if c.low > t.to || c.top*100 < t.from {
			continue
		}
		t.offers += len(c.values)
		for row, value := range c.values {
			if size := math.Abs(value); t.broad || size <= t.to && (size >= t.from || t.unit != plain) {
				t.offerMeasure(origin{from, row}, c, value, InRows, doubtOf(row))
			}
		}
	}
}

// derive offers what follows from the table: first from the rows that the sentence names, then from those that it describes.
func (s *subject) derive() {
	if s.trial.couldCount() && s.RowCount != nil {
		s.trial.offer(float64(*s.RowCount), Count, s.age)
	}
	if len(s.Rows) == 0 {
		s.trial.offer(0, Count, s.age)
		return
	}
	if s.offerSelections(); s.trial.settled() {
		return
	}
	s.selectDescribed()
	s.offerSelections()
	// A sentence that names no row and announces nothing could be quoting any cell.
	d := s.age + unless(!s.named && !s.says(cueTotal|cueAverage|cueMedian|cueExtreme|cueChange) && !s.trial.couldCount() && s.trial.unit != percent, 3+unless(!s.trial.broad, 1))
	s.trial.offerCells(s.table, func(row int) doubt { return d + s.misfitCell(row) })
}

func (s *subject) offerSelections() {
	for _, offer := range []func(i int){s.offerSummaries, s.offerCounts, s.offerAcrossRows, s.offerAcrossColumns} {
		for i := range s.selections {
			if s.trial.settled() || s.spent() {
				return
			}
			offer(i)
		}
	}
}

// offerSummaries offers a selection's cells, totals, averages and extremes.
func (s *subject) offerSummaries(i int) {
	sel := s.selections[i]
	sel.doubt += s.misfit(sel.rows)
	s.work += len(sel.rows) * len(s.measures)
	for _, c := range s.measures {
		sum, d := s.summarize(sel.rowSet, c), sel.doubt+s.doubts[c.index]
		offer := func(value float64, support Support, extra doubt) {
			s.trial.offerMeasure(origin{}, c, value, support, d+extra)
		}
		if sum.count == 0 {
			continue
		}
		if s.trial.unit == percent && c.rate { // 87% on time is 13% late
			full := 100.0
			if c.top <= 1 {
				full = 1
			}
			offer(full-sum.mean(), Difference, unless(sum.count == 1, 2))
		}
		if sum.count == 1 {
			s.trial.offerMeasure(origin{}, c, sum.sum, InRows, sel.doubt)
			continue
		}
		offer(sum.sum, Total, unless(s.says(cueTotal) || i > 0, 1))
		offer(sum.mean(), Average, unless(s.says(cueAverage|cuePer) || c.rate || s.trial.hedge&cueAbout != 0, 2)+unless(s.lead&(cueMedian|cueAverage) != cueMedian, mistaken))
		if sum.count < len(sel.rows) { // nulls are not zeros
			offer(sum.sum/float64(len(sel.rows)), Average, mistaken)
		}
		if s.together {
			continue
		}
		offer(c.values[sum.topmost], InRows, unless(s.says(cueExtreme), 1))
		offer(c.values[sum.lowest], InRows, unless(s.says(cueExtreme), 1))
		if !s.named || s.says(cueExtreme) {
			offer(c.values[sum.topmost]-c.values[sum.lowest], Difference, unless(s.says(cueCompare) && s.says(cueExtreme), 2))
		}
		if s.says(cueMedian) {
			s.work += 10 * len(sel.rows)
			offer(c.median(sel.rows), Average, 0)
		}
		if s.says(cueAverage|cuePer) && s.says(cueChange) {
			first, last, steps := c.values[sel.rows[0]], c.values[sel.rows[len(sel.rows)-1]], float64(len(sel.rows)-1)
			offer((last-first)/steps, Average, 1)
			if s.trial.unit == percent {
				s.trial.offer((math.Pow(last/first, 1/steps)-1)*100, Change, d+1)
			}
		}
		if i > 0 {
			anyCell := unless(len(sel.rows) <= 3, 1+unless(!s.says(cueAverage|cueTotal) && !s.countsThings(), 2))
			for _, row := range sel.rows {
				offer(c.values[row], InRows, anyCell)
			}
		}
	}
}

// offerCounts offers how many rows a selection has, how many different labels, and the average for each label.
func (s *subject) offerCounts(i int) {
	sel := s.selections[i]
	sel.doubt += s.misfit(sel.rows)
	counts, averages := s.trial.couldCount() && float64(len(sel.rows)) >= s.trial.from, s.says(cueAverage|cuePer) && s.trial.unit == plain
	if counts {
		s.trial.offer(float64(len(sel.rows)), Count, sel.doubt)
	}
	if len(sel.rows) == 1 || !counts && !averages {
		return
	}
	for k := range s.columns {
		if c := &s.columns[k]; (c.values == nil || c.key) && (counts || s.doubts[k] == 0) {
			labels := float64(s.countLabels(sel.rows, k))
			if counts {
				s.trial.offer(labels, Count, sel.doubt+s.doubts[k])
			}
			for _, measure := range s.likelyColumns() {
				if averages && int(labels) < len(sel.rows) {
					s.trial.offer(s.summarize(sel.rowSet, measure).sum/labels, Average, sel.doubt+s.doubts[k]+s.doubts[measure.index])
				}
			}
		}
	}
}

func (s *subject) countLabels(rows []int, col int) int {
	s.work += 10 * len(rows)
	numbers := s.numberLabels(col)
	seen, count := make([]bool, len(s.Rows)+1), 0
	seen[0] = true
	for _, row := range rows {
		if !seen[numbers[row]] {
			seen[numbers[row]], count = true, count+1
		}
	}
	return count
}

// offerAcrossRows compares a selection with the others, column by column.
func (s *subject) offerAcrossRows(i int) {
	a, columns := s.selections[i], s.likelyColumns()
	for _, b := range s.selections[:i] {
		part, whole := a, b
		if len(part.rows) > len(whole.rows) {
			part, whole = b, a
		}
		if s.work += len(part.rows); whole.rowSet == s.all || isSubset(part.rows, whole.rows) {
			s.offerShares(part, whole, columns)
			continue
		}
		d := a.doubt + b.doubt + unless(s.says(cueChange|cueTotal) || s.trial.unit != plain, 1)
		if d > maxDoubt || min(s.misfit(a.rows), s.misfit(b.rows)) > 0 {
			continue
		}
		if len(whole.rows) > 1 {
			s.relate(float64(len(a.rows)), float64(len(b.rows)), nil, d+1)
		}
		for _, c := range columns {
			x, y := s.summarize(a.rowSet, c), s.summarize(b.rowSet, c)
			if x.sum*y.sum < 0 && len(whole.rows) > 1 { // nobody subtracts the losses from the gains
				continue
			}
			s.relate(x.sum, y.sum, c, d+s.doubts[c.index])
			s.addUp(x.sum, y.sum, d+s.doubts[c.index])
			if len(whole.rows) > 1 {
				s.relate(x.mean(), y.mean(), c, d+s.doubts[c.index]+unless(s.says(cueAverage) || c.rate, 2))
			}
		}
	}
}

func (s *subject) offerShares(part, whole selection, columns []*column) {
	d := part.doubt + unless(whole.rowSet == s.all || whole.doubt <= 1, 2) // a whole rightly leaves a dimension out
	d += s.misfit(part.rows) + unless(s.among == nil || len(whole.rows) <= len(s.among), mistaken)
	if len(part.rows) > 1 {
		s.trial.offerShare(float64(len(part.rows)), float64(len(whole.rows)), d+unless(s.wholes == nil && !s.ofAmount, mistaken))
	}
	for _, c := range columns {
		x, y := s.summarize(part.rowSet, c), s.summarize(whole.rowSet, c)
		if !s.isRateOf(c) {
			s.trial.offerShare(x.sum, y.sum, d+s.doubts[c.index]+unless(!c.rate, 2)+s.misfitWhole(c))
		}
		if s.says(cueAverage) && (s.says(cueChange) || s.trial.unit == times) {
			s.relate(x.mean(), y.mean(), c, part.doubt+whole.doubt+s.doubts[c.index]+s.misfit(part.rows))
		}
	}
}

// offerAcrossColumns relates a selection's columns to each other, and to the values that stand outside the table.
func (s *subject) offerAcrossColumns(i int) {
	sel, columns := s.selections[i], s.likelyColumns()
	sel.doubt += s.misfit(sel.rows)
	for k, a := range columns {
		x := s.summarize(sel.rowSet, a)
		run, alike := x.sum, true
		for j, b := range slices.Backward(columns[:k]) {
			y, d := s.summarize(sel.rowSet, b), sel.doubt+min(s.doubts[a.index], s.doubts[b.index])
			s.relateColumns(x.sum, y.sum, a, b, d)
			if len(sel.rows) > 1 && s.says(cueAverage) {
				s.offerWeighted(sel, a, b, d+1)
			}
			if run, alike = run+y.sum, alike && a.resembles(b, 50); alike && j < k-1 { // promoters, passives and detractors
				s.offerRun(sel, columns[j:k+1], run)
			}
		}
		for _, outside := range s.operands {
			if outside.table != s.table {
				s.relate(x.sum, outside.value, nil, sel.doubt+s.doubts[a.index]+outside.doubt+1)
				if small, large := bySize(x.sum, outside.value); !outside.rate && !a.rate {
					s.trial.offerShare(small, large, sel.doubt+s.doubts[a.index]+outside.doubt)
				}
			}
		}
	}
}

// offerRun offers the total of some adjacent columns, and the share of each in it.
func (s *subject) offerRun(sel selection, columns []*column, total float64) {
	if s.trial.unit != percent {
		s.trial.offer(total, Total, sel.doubt+1)
		return
	}
	for _, c := range columns {
		s.trial.offerShare(s.summarize(sel.rowSet, c).sum, total, sel.doubt+s.doubts[c.index]+1)
	}
}

func (s *subject) relateColumns(x, y float64, a, b *column, d doubt) {
	if a.rate != b.rate {
		return
	}
	part, whole := a, b
	if math.Abs(x) > math.Abs(y) {
		part, whole = b, a
	}
	if s.misfitWhole(whole) > 0 { // 120% of the budget
		s.trial.offerShare(max(x, y), min(x, y), d+1+s.misfitWhole(part))
		d += mistaken
	}
	s.relate(x, y, a, d)
	if s.trial.unit != percent {
		s.addUp(x, y, d)
		s.trial.offer(x*y, Total, d+unless(s.says(cueTotal), 1)+2)
		return
	}
	// One column is often a part of the other, whose rest is a margin; or the two are parts of a whole.
	small, large := bySize(x, y)
	s.trial.offerShare(small, large, d)
	statesPart, neitherNamed := !s.says(cueSubtracts) && part.isNamedIn(s.tokens[s.first:s.end]), s.doubts[a.index]+s.doubts[b.index] == 2
	s.trial.offerShare(large-small, large, d+1+unless(neitherNamed || s.allows(cueSubtracts), 1)+unless(!statesPart, mistaken))
	if a.resembles(b, 50) && s.wholes == nil {
		if s.doubts[a.index] <= s.doubts[b.index] { // of two parts, the one that is named
			s.trial.offerShare(x, x+y, d+1)
		}
		if s.doubts[b.index] <= s.doubts[a.index] {
			s.trial.offerShare(y, x+y, d+1)
		}
	}
	if s.trial.minus { // costs above revenue
		s.trial.offerShare(small-large, small, d+1)
	}
}

func bySize(x, y float64) (small, large float64) {
	if math.Abs(x) > math.Abs(y) {
		return y, x
	}
	return x, y
}

// offerWeighted offers the average of each column weighted by the other.
func (s *subject) offerWeighted(sel selection, a, b *column, d doubt) {
	s.work += len(sel.rows)
	product := s.sumOfProducts(sel.rowSet, a, b)
	s.trial.offerMeasure(origin{}, a, product/s.summarize(sel.rowSet, b).sum, Average, d)
	s.trial.offerMeasure(origin{}, b, product/s.summarize(sel.rowSet, a).sum, Average, d)
}

// relate offers what the sentence could be saying about two values, which are in the unit of the column if there is one.
func (c *checker) relate(x, y float64, in *column, d doubt) {
	t := c.trial
	if d > maxDoubt {
		return
	}
	small, large := bySize(x, y)
	gap, compares := x-y, unless(c.cues&cueChange != 0, 2)
	switch t.unit {
	case times:
		t.offer(large/small, Ratio, d)
		t.offer(small/large, Ratio, d+1)
	case percent:
		// A rise is measured from the smaller value, and a fall from the larger.
		direction := cmp.Or(t.direction, c.lead&(cueUp|cueDown))
		t.offer(100*gap/small, Change, d+compares+unless(direction != cueDown, mistaken))
		t.offer(100*gap/large, Change, d+compares+unless(direction != cueUp, mistaken))
		t.offerShare(small, large, d+1)
		t.offerShare(large, small, d+1)
		if in != nil && in.rate {
			t.offerMeasure(origin{}, in, gap, Difference, d+compares)
		}
	case points:
		if t.offer(gap, Difference, d); in != nil && in.mayBeFraction() {
			t.offer(100*gap, Difference, d)
		}
	case plain:
		compares = unless(c.cues&(cueChange|cueNet) != 0, 2)
		ratio := unless(c.cues&(cuePer|cueAverage) != 0, 2)
		if math.Abs(large) < 1000*math.Abs(small) { // or the one is lost in the rounding of the other
			t.offer(gap, Difference, d+compares)
		}
		t.offer(large/small, Ratio, d+ratio)
		t.offer(small/large, Ratio, d+ratio)
		if c.per > 1 {
			t.offer(c.per*small/large, Ratio, d)
		}
	}
}

// addUp offers the sum of two amounts that do not overlap.
func (c *checker) addUp(x, y float64, d doubt) {
	small, large := bySize(x, y)
	if c.trial.unit == plain && math.Abs(large) < 1000*math.Abs(small) && (c.lead&cueChange == 0 && c.cues&cueNet == 0 || c.cues&cueTotal != 0) {
		c.trial.offer(x+y, Total, d+unless(c.cues&cueTotal != 0, 3))
	}
}
