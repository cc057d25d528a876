package grounded

import (
	"math"
	"slices"
)

// formula makes one amount of one or two columns.
type formula struct {
	name    string
	support Support
	of      func(a, b float64) float64
	ratio   bool // it is a percentage times 100
	byRow   bool // its total is not the formula of the columns' totals
}

var (
	asItIs    = &formula{name: "column", of: func(a, _ float64) float64 { return a }}
	minus     = &formula{name: "a-b", support: Difference, of: func(a, b float64) float64 { return a - b }}
	gap       = &formula{name: "|a-b|", support: Difference, byRow: true, of: func(a, b float64) float64 { return math.Abs(a - b) }}
	plus      = &formula{name: "a+b", support: Total, of: func(a, b float64) float64 { return a + b }}
	product   = &formula{name: "a*b", support: Total, byRow: true, of: func(a, b float64) float64 { return a * b }}
	portion   = &formula{name: "a*b%", support: Share, byRow: true, of: func(a, b float64) float64 { return a * b / 100 }}
	remainder = &formula{name: "a*(1-b)", support: Difference, byRow: true, of: func(a, b float64) float64 { return a * (1 - b) }}
	lessened  = &formula{name: "a*(1-b%)", support: Difference, byRow: true, of: func(a, b float64) float64 { return a * (1 - b/100) }}
	quotient  = &formula{name: "a:b", support: Ratio, ratio: true, of: func(a, b float64) float64 { return a / b }}
	growth    = &formula{name: "a:b-1", support: Change, ratio: true, of: func(a, b float64) float64 { return (a - b) / math.Abs(b) }}
	partOf    = &formula{name: "a:(a+b)", support: Share, ratio: true, of: func(a, b float64) float64 { return a / (a + b) }}

	// These take b from the row before.
	step       = &formula{name: "step", support: Difference, byRow: true, of: minus.of}
	stepGrowth = &formula{name: "step growth", support: Change, byRow: true, ratio: true, of: growth.of}

	// These have a value only for a set of rows.
	weighted   = &formula{name: "weighted", support: Average}
	rowCount   = &formula{name: "rows", support: Count}
	labelCount = &formula{name: "labels", support: Count}
	perLabel   = &formula{name: "per label", support: Average}
)

// expression is a formula with its columns.
type expression struct {
	formula *formula
	a, b    *column
}

// aggregate makes one value of those in some rows.
type aggregate struct {
	name    string
	support Support
}

var (
	cell     = &aggregate{"cell", InRows} // of a single row; the others are for several
	total    = &aggregate{"total", Total}
	mean     = &aggregate{"mean", Average}
	median   = &aggregate{"median", Average}
	greatest = &aggregate{"greatest", InRows}
	least    = &aggregate{"least", InRows}
	spread   = &aggregate{"spread", Difference}
	anyCell  = &aggregate{"any cell", InRows}
	compound = &aggregate{"compound", Change} // the steady growth from the first row to the last

	aggregates = []*aggregate{cell, total, mean, greatest, least, median, spread, anyCell, compound}
)

// takes reports whether the expression has that aggregate.
func (e expression) takes(by *aggregate) bool {
	switch {
	case e.formula == weighted, e.formula == perLabel:
		return by == mean
	case e.formula.of == nil:
		return by == total
	case e.formula == step, e.formula == stepGrowth:
		return by == mean || by == greatest || by == least || by == cell
	case by == compound:
		return e.formula == asItIs
	}
	return true
}

func (t *table) evaluate(e expression, by *aggregate, set *rowSet) float64 {
	sum := func(c *column) float64 { return t.summarize(set, c).sum }
	switch {
	case e.formula == rowCount:
		return float64(len(set.rows))
	case e.formula == labelCount:
		return t.countLabels(set, e.a)
	case e.formula == perLabel:
		return sum(e.a) / t.countLabels(set, e.b)
	case e.formula == weighted:
		return sum(t.compute(expression{product, e.a, e.b})) / sum(e.b)
	case (by == cell || by == total) && e.b != nil && !e.formula.byRow:
		return e.formula.of(sum(e.a), sum(e.b))
	}
	c := t.compute(e)
	switch s := t.summarize(set, c); by {
	case mean:
		return s.sum / float64(s.count)
	case median:
		return t.median(set, c)
	case greatest:
		return c.values[s.topmost]
	case least:
		return c.values[s.lowest]
	case spread:
		return c.values[s.topmost] - c.values[s.lowest]
	case compound:
		return 100*math.Pow(c.values[set.rows[len(set.rows)-1]]/c.values[set.rows[0]], 1/float64(len(set.rows)-1)) - 100
	default:
		return s.sum
	}
}

// compute returns the expression's value in each row.
func (t *table) compute(e expression) *column {
	if e.formula == asItIs {
		return e.a
	}
	c := t.computed[e]
	if c == nil {
		c = &column{values: make([]float64, len(t.Rows))}
		for row, a := range e.a.values {
			b := math.NaN()
			if e.b != nil {
				b = e.b.values[row]
			} else if row > 0 {
				b = e.a.values[row-1]
			}
			if c.values[row] = e.formula.of(a, b); math.IsInf(c.values[row], 0) {
				c.values[row] = math.NaN()
			}
		}
		if t.computed == nil {
			t.computed = map[expression]*column{}
		}
		t.computed[e] = c
	}
	return c
}

// findRuns returns the totals of adjacent columns that could be of a kind, such as promoters, passives and detractors.
func (t *table) findRuns() []*column {
	const mostMeasures = 14
	if t.runs != nil || len(t.measures) > mostMeasures {
		return t.runs
	}
	t.runs = []*column{}
	for first, a := range t.measures {
		run := a
		for last := first + 1; last < len(t.measures) && !a.rate && !a.key && a.resembles(t.measures[last], 100); last++ {
			b := t.measures[last]
			run = &column{
				index: a.index, members: t.measures[first : last+1], values: slices.Clone(run.values),
				low: run.low + b.low, top: run.top + b.top, whole: run.whole && b.whole,
			}
			for row, value := range b.values {
				run.values[row] += value
			}
			t.runs = append(t.runs, run)
		}
	}
	return t.runs
}

// orderOf names how the values of one column lie to those of another.
func (t *table) orderOf(a, b *column) string {
	order, known := t.orders[[2]*column{a, b}]
	if known {
		return order
	}
	below, above := false, false
	for row, value := range a.values {
		below, above = below || value < b.values[row], above || value > b.values[row]
	}
	switch {
	case below && above && a.resembles(b, 2):
		order = "about the same"
	case below && above:
		order = "mixed"
	case below:
		order = [...]string{"a little below", "below", "well below", "far below"}[magnitudes(b.top/a.top)]
	default:
		order = [...]string{"a little above", "above", "well above", "far above"}[magnitudes(a.top/b.top)]
	}
	if t.orders == nil {
		t.orders = map[[2]*column]string{}
	}
	t.orders[[2]*column{a, b}] = order
	return order
}

func magnitudes(ratio float64) int {
	n, _ := slices.BinarySearch([]float64{1.6, 12, 300}, ratio)
	return n
}
