package grounded

import (
	"math"
	"slices"
)

const (
	mostCompared = 8
	// broadDoubt is what any broad derivation lacks: no word announces it.
	broadDoubt doubt = 2
	// farthestDoubt is where the survey stops, since beyond it the candidates are too many to tell anything.
	farthestDoubt doubt = 4
)

// survey is the last resort for a figure, and tries what takes several steps: a quantity made of one or two columns, for any plausible
// group of rows, then converted or compared between groups. The trial turns down whatever could be a coincidence.
type survey struct {
	*subject
	groups     []group
	compared   int       // the first groups, which the sentence points at
	parameters []*figure // round numbers nearby, which may be a rate, a target or a divisor
	periods    []float64 // see word
}

// quantity is something that any group of rows has.
type quantity struct {
	of      func(*rowSet) float64
	support Support // Ratio if it does not add up over rows
	doubt   doubt
	noShare bool
}

func (s *subject) deriveBroadly() {
	if len(s.Rows) == 0 || s.trial.settled() {
		return
	}
	s.selectDescribed()
	columns := s.likelyColumns()
	computed := s.computedColumns(columns)
	v := s.newSurvey()
	v.gatherGroups(columns, computed)
	for _, q := range s.quantities(columns) {
		if !s.spent() {
			v.offerQuantity(q)
		}
	}
	s.relateRuns(columns)
	for _, c := range computed {
		v.offerComputed(c)
	}
}

func (s *subject) newSurvey() *survey {
	v := &survey{subject: s}
	for _, f := range s.neighbours(s.trial.figure, 1) {
		if f.isRound(2) && f.value() > 0 {
			v.parameters = append(v.parameters, f)
		}
	}
	in := s.sentences[s.tokens[s.trial.token].sentence]
	for i := in.first; i < in.end; i++ {
		if !s.near(i, -1).numeral { // in "20 years old" it is a unit
			v.periods = append(v.periods, s.tokens[i].periods...)
		}
	}
	slices.Sort(v.periods)
	v.periods = slices.Compact(v.periods)
	return v
}

func (s *subject) quantities(columns []*column) []quantity {
	sum := func(set *rowSet, c *column) float64 { return s.summarize(set, c).sum }
	all := []quantity{{of: func(set *rowSet) float64 { return float64(len(set.rows)) }, support: Count, noShare: s.wholes != nil || s.ofAmount}}
	for k, a := range columns {
		all = append(all, quantity{func(set *rowSet) float64 { return sum(set, a) }, Total, s.doubts[a.index], s.isRateOf(a) || s.misfitWhole(a) > 0})
		for _, b := range columns[:k] {
			add := func(support Support, of func(*rowSet) float64) {
				all = append(all, quantity{of: of, support: support, doubt: min(s.doubts[a.index], s.doubts[b.index]), noShare: s.wholes != nil})
			}
			add(Total, func(set *rowSet) float64 { return s.sumOfProducts(set, a, b) })
			if s.misfitWhole(b) == 0 {
				add(Ratio, func(set *rowSet) float64 { return sum(set, a) / sum(set, b) })
			}
			if s.misfitWhole(a) == 0 {
				add(Ratio, func(set *rowSet) float64 { return sum(set, b) / sum(set, a) })
			}
			if a.resembles(b, 1000) && s.allows(cueChange|cueNet|cueNot) {
				add(Difference, func(set *rowSet) float64 { return sum(set, a) - sum(set, b) })
			}
			if a.resembles(b, 50) && (s.says(cueTotal) || !s.says(cueNet) && s.allows(0)) {
				add(Total, func(set *rowSet) float64 { return sum(set, a) + sum(set, b) })
			}
		}
	}
	return all
}

// offerQuantity offers a quantity of each group, and compares it among the first few.
func (v *survey) offerQuantity(q quantity) {
	values := make([]float64, len(v.groups))
	compares := v.says(cueChange) || v.trial.unit == points || v.trial.unit == times
	for i, g := range v.groups {
		d := broadDoubt + q.doubt + g.doubt
		if (d > farthestDoubt || g.misfit > 0 && !compares) && i >= v.compared {
			continue
		}
		v.work += len(g.rows)
		values[i] = q.of(g.rowSet)
		if q.support == Ratio {
			v.offerRatio(values[i], d+g.misfit)
		} else {
			v.offerAmount(q, g, values[i], values[g.within], d+g.misfit)
		}
		for j := 0; j < min(i, v.compared) && (i < v.compared || compares); j++ {
			v.compare(q, g, v.groups[j], values[i], values[j], d+v.groups[j].doubt)
		}
		if g.second {
			v.compare(q, g, v.groups[i-1], values[i], values[i-1], d)
		}
	}
}

func (v *survey) offerAmount(q quantity, g group, value, whole float64, d doubt) {
	if !q.noShare && (v.among == nil || len(v.groups[g.within].rows) <= len(v.among)) {
		v.trial.offerShare(value, whole, d)
	}
	v.offerConverted(value, q.support, d)
	if len(g.rows) > 1 {
		v.offerConverted(value/float64(len(g.rows)), Average, d+unless(v.says(cueAverage|cuePer), 1))
	}
}

func (v *survey) offerRatio(value float64, d doubt) {
	t := v.trial
	v.offerConverted(value, Ratio, d)
	if t.unit == plain && v.per > 1 {
		t.offer(value*v.per, Ratio, d)
	} else if t.unit == plain {
		t.offer(value*1000, Ratio, d+2) // per mille
	}
	if t.unit == points && t.scale < 1 { // basis points
		t.offer(100*value, Share, d)
	}
	if t.unit == percent && math.Abs(value) < 10 {
		t.offerShare(value, 1, d)
		if (value > 1) == (t.direction == cueUp) && t.direction != 0 {
			t.offer(100*value-100, Change, d)
		}
		t.offerShare(1-value, 1, d+unless(v.allows(cueNot|cueNet|cueRest), 1))
	}
}

func (v *survey) compare(q quantity, a, b group, x, y float64, d doubt) {
	if d > farthestDoubt || min(a.misfit, b.misfit) > 0 || x*y < 0 && len(a.rows)+len(b.rows) > 2 {
		return
	}
	if v.trial.unit == points && q.support == Ratio {
		v.trial.offer(100*(x-y), Difference, d)
	}
	v.relate(x, y, nil, d)
	if q.support != Ratio && len(a.rows) != len(b.rows) {
		v.relate(x/float64(len(a.rows)), y/float64(len(b.rows)), nil, d+unless(v.says(cueAverage), 1))
	}
}

// offerConverted offers a value as it is, for a period that the sentence speaks of, and worked with the round numbers nearby.
func (v *survey) offerConverted(value float64, support Support, d doubt) {
	t := v.trial
	if t.unit == plain {
		t.offer(value, support, d)
		for _, n := range v.periods {
			t.offer(value*n, support, d+1)
			t.offer(value/n, Average, d)
		}
	}
	for _, p := range v.parameters {
		if n := p.value(); p.unit != percent {
			v.relate(value, n, nil, d+1)
			if t.unit == plain {
				t.offer(value*n, Total, d+1)
			}
		} else if t.unit == plain {
			t.offer(value*n/100, Share, d+1)
			t.offer(value*(1+n/100), Total, d+1)
			t.offer(value*(1-n/100), Difference, d+1)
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

func (s *subject) rest(set *rowSet) *rowSet {
	return &rowSet{rows: filter(s.allRows().rows, func(row int) bool { return !has(set.rows, row) })}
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
