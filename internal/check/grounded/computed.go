package grounded

import (
	"math"
	"slices"
)

// computed is a column that the query could have had.
type computed struct {
	values  []float64
	support Support // Ratio or Difference
	doubt   doubt
}

// computedColumns returns the ratio and the difference of any two columns, and in a series the change from each row to the next.
func (s *subject) computedColumns(columns []*column) []computed {
	var all []computed
	add := func(x, y []float64, alike bool, d doubt) {
		if s.work += 3 * len(x); s.spent() {
			return
		}
		forward, backward, gap := make([]float64, len(x)), make([]float64, len(x)), make([]float64, len(x))
		for row := range x {
			forward[row], backward[row], gap[row] = x[row]/y[row], y[row]/x[row], x[row]-y[row]
		}
		if all = append(all, computed{forward, Ratio, d}, computed{backward, Ratio, d}); alike {
			all = append(all, computed{gap, Difference, d})
		}
	}
	for k, a := range columns {
		for _, b := range columns[:k] {
			add(a.values, b.values, a.resembles(b, 50), min(s.doubts[a.index], s.doubts[b.index]))
		}
		if s.isDated() {
			add(a.values, slices.Concat([]float64{math.NaN()}, a.values), true, s.doubts[a.index])
		}
	}
	return all
}

// offerComputed offers the least, the greatest, the mean and the median value of a computed column.
func (v *survey) offerComputed(c computed) {
	values := slices.DeleteFunc(c.values, func(value float64) bool { return math.IsNaN(value) || math.IsInf(value, 0) })
	if len(values) < 2 {
		return
	}
	offer := func(value float64, support Support, announced cue) {
		d := broadDoubt + c.doubt + unless(v.says(announced), 2)
		switch {
		case v.trial.unit == percent && c.support == Ratio:
			v.trial.offer(100*value, support, d)
			v.trial.offer(100*value-100, Change, d)
		case v.trial.unit != percent:
			v.trial.offer(value, support, d)
		}
	}
	offer(slices.Min(values), c.support, cueExtreme)
	offer(slices.Max(values), c.support, cueExtreme)
	var sum float64
	for _, value := range values {
		sum += value
	}
	offer(sum/float64(len(values)), Average, cueAverage)
	if v.says(cueMedian) {
		v.work += 10 * len(values)
		slices.Sort(values)
		offer((values[len(values)/2]+values[(len(values)-1)/2])/2, Average, cueMedian)
	}
}
