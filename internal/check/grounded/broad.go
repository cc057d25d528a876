package grounded

import (
	"math"
	"slices"
)

const (
	mostGroups     = 24 // labels in a column that sorts rows into groups
	mostSubsetRows = 7
	mostCompared   = 8
	// broadDoubt is what any broad derivation lacks: no word announces it.
	broadDoubt doubt = 2
)

// periods are how many of one unit of time make another.
var periods = [...]float64{3, 4, 7, 12, 24, 30, 31, 52, 60, 365}

// deriveBroadly offers, as a last resort, what takes two steps: a quantity made of one or two columns, for any plausible group of rows,
// and then its comparison between groups. The trial turns down whatever could be a coincidence.
func (s *subject) deriveBroadly() {
	if len(s.Rows) == 0 {
		return
	}
	s.selectDescribed()
	compared := slices.DeleteFunc(slices.Clone(s.selections), func(sel selection) bool { return sel.doubt > 1 })
	compared = compared[:min(len(compared), mostCompared)]
	for _, sel := range compared {
		compared = append(compared, selection{s.rest(sel.rowSet), sel.doubt + 1})
	}
	groups, columns := slices.Concat(compared, s.unnamedGroups()), s.likelyColumns()
	offer := func(d doubt, quantity func(*rowSet) float64) {
		s.offerQuantity(groups, len(compared), broadDoubt+d, quantity)
	}
	offer(0, func(set *rowSet) float64 { return float64(len(set.rows)) })
	s.relateRuns(columns)
	for k, a := range columns {
		sum := func(set *rowSet, c *column) float64 { return s.summarize(set, c).sum }
		offer(s.doubts[a.index], func(set *rowSet) float64 { return sum(set, a) })
		for _, b := range columns[:k] {
			d := min(s.doubts[a.index], s.doubts[b.index])
			offer(d, func(set *rowSet) float64 { return s.sumOfProducts(set, a, b) })
			offer(d, func(set *rowSet) float64 { return sum(set, a) / sum(set, b) })
			offer(d, func(set *rowSet) float64 { return sum(set, b) / sum(set, a) })
			s.offerExtremeRatios(a, b, d+unless(s.says(cueExtreme), 2))
			if a.resembles(b, 50) {
				offer(d, func(set *rowSet) float64 { return sum(set, a) - sum(set, b) })
				offer(d, func(set *rowSet) float64 { return sum(set, a) + sum(set, b) })
			}
		}
	}
}

// offerQuantity offers a quantity of each group, and compares it among the first few.
func (s *subject) offerQuantity(groups []selection, compared int, base doubt, quantity func(*rowSet) float64) {
	if s.spent() {
		return
	}
	whole, values := quantity(s.allRows()), make([]float64, len(groups))
	for i, g := range groups {
		s.work += len(g.rows)
		value, d := quantity(g.rowSet), base+g.doubt
		values[i] = value
		s.trial.offerShare(value, whole, d)
		if s.trial.unit == percent && math.Abs(value) < 2 {
			s.trial.offer(100*value, Share, d)
			s.trial.offer(100-100*value, Share, d+1)
		}
		if s.trial.unit == plain {
			s.offerAmount(value, Total, d)
			s.offerAmount(value/float64(len(g.rows)), Average, d+unless(s.says(cueAverage|cuePer), 1))
		}
		for j, other := range groups[:min(i, compared)] {
			if s.trial.unit == points {
				s.trial.offer(100*(value-values[j]), Difference, d+other.doubt)
			}
			s.relate(value, values[j], nil, d+other.doubt)
			if len(g.rows) != len(other.rows) && s.says(cueAverage) {
				s.relate(value/float64(len(g.rows)), values[j]/float64(len(other.rows)), nil, d+other.doubt)
			}
		}
	}
}

// relateRuns relates the total of some adjacent columns, such as kinds of cost, to each other column.
func (s *subject) relateRuns(columns []*column) {
	for first, a := range columns {
		run := s.summarize(s.allRows(), a).sum
		for last := first + 1; last < len(columns) && a.resembles(columns[last], 50); last++ {
			run += s.summarize(s.allRows(), columns[last]).sum
			for _, other := range slices.Concat(columns[:first], columns[last+1:]) {
				s.relate(run, s.summarize(s.allRows(), other).sum, nil, broadDoubt+s.doubts[other.index])
			}
		}
	}
}

// offerExtremeRatios offers the least and the greatest that one column is of another in any row.
func (s *subject) offerExtremeRatios(a, b *column, d doubt) {
	s.work += len(s.Rows)
	low, top := math.Inf(1), 0.0
	for row := range s.Rows {
		if ratio := math.Abs(a.values[row] / b.values[row]); ratio > 0 && !math.IsInf(ratio, 0) {
			low, top = min(low, ratio), max(top, ratio)
		}
	}
	for _, ratio := range []float64{low, top, 1 / low, 1 / top} {
		if s.trial.unit == percent {
			ratio *= 100
		}
		s.trial.offer(ratio, Ratio, broadDoubt+d)
	}
}

// offerAmount offers an amount as it is, and for another period if the sentence speaks of one.
func (s *subject) offerAmount(value float64, support Support, d doubt) {
	s.trial.offer(value, support, d)
	if s.says(cuePeriod) {
		for _, n := range periods {
			s.trial.offer(value*n, Total, d+1)
			s.trial.offer(value/n, Average, d+1)
		}
	}
}

func (s *subject) rest(set *rowSet) *rowSet {
	return &rowSet{rows: filter(s.allRows().rows, func(row int) bool { return !has(set.rows, row) })}
}

// unnamedGroups returns the rows that an answer may group in its own words: any few of a small result, or those that share a label.
func (s *subject) unnamedGroups() []selection {
	var groups []selection
	d := unless(!s.named, 1)
	if len(s.Rows) <= mostSubsetRows {
		for members := 1; members < 1<<len(s.Rows)-1; members++ {
			rows := filter(s.allRows().rows, func(row int) bool { return members>>row&1 == 1 })
			groups = append(groups, selection{&rowSet{rows: rows}, d + unless(len(rows) == 1, 1)})
		}
		return groups
	}
	for k := range s.columns {
		if c := &s.columns[k]; c.values == nil || c.key {
			for _, set := range s.groupsBy(k) {
				groups = append(groups, selection{set, d})
			}
		}
	}
	return groups
}

// groupsBy returns the rows of each label in a column, unless there are many labels.
func (t *table) groupsBy(col int) []*rowSet {
	var labels []string
	var sets []*rowSet
	for row := range t.Rows {
		i := slices.Index(labels, t.cell(row, col))
		if i < 0 {
			if i = len(labels); i == mostGroups {
				return nil
			}
			labels, sets = append(labels, t.cell(row, col)), append(sets, &rowSet{})
		}
		sets[i].rows = append(sets[i].rows, row)
	}
	return sets
}

func (s *subject) sumOfProducts(set *rowSet, a, b *column) float64 {
	var sum float64
	for _, row := range set.rows {
		if term := a.values[row] * b.values[row]; !math.IsNaN(term) {
			sum += term
		}
	}
	return sum
}
