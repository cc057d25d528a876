package grounded

import (
	"math"
	"slices"
	"time"
)

const (
	mostGroups     = 24 // labels in a column that sorts rows into groups
	mostPaired     = 6  // likewise, of which an answer may lump any two together
	mostSubsetRows = 7
)

// group is some rows that the survey tries.
type group struct {
	selection
	misfit doubt // see scope
	within int   // the group that it is a share of
	second bool  // of two that are each other's opposite, such as weekdays and weekends
}

// gatherGroups collects all rows, those that the sentence points at, and those that it could be describing in its own words.
func (v *survey) gatherGroups(columns []*column, computed []computed) {
	for i, sel := range v.selections {
		if i == 0 || sel.doubt <= 1 && len(v.groups) < mostCompared {
			v.addGroup(sel.rows, sel.doubt, 0)
		}
	}
	pointedAt, open := v.groups, v.isOpen()
	for _, g := range pointedAt {
		if open {
			v.addGroup(v.rest(g.rowSet).rows, g.doubt+1, 0)
		}
	}
	v.compared = len(v.groups)
	for i, g := range pointedAt {
		if open && (i == 0 || i <= 2 && g.doubt == 0 && v.named && len(g.rows) > mostSubsetRows) {
			v.addUnnamed(i, unless(i > 0 || !v.named, 1))
		}
	}
	if v.isDated() && len(v.Rows) > mostSubsetRows && (open || len(v.periods) > 0) {
		v.addCalendar()
	}
	v.addBounded(columns, computed)
}

func (v *survey) addGroup(rows []int, d doubt, within int) {
	if len(rows) > 0 {
		v.groups = append(v.groups, group{selection: selection{&rowSet{rows: rows}, d}, within: within, misfit: v.misfit(rows)})
	}
}

func (v *survey) addParts(parts [][]int, d doubt, within int) {
	for _, rows := range parts {
		v.addGroup(rows, d, within)
	}
	if len(parts) == 2 {
		v.groups[len(v.groups)-1].second = true
	}
}

// addUnnamed adds any few rows of a small group, or those of a large one that share a label or a small number.
func (v *survey) addUnnamed(within int, d doubt) {
	all := v.groups[within].rows
	if len(all) <= mostSubsetRows {
		for members := 1; members < 1<<len(all)-1; members++ {
			rows := filter(all, func(row int) bool { return members>>row&1 == 1 })
			extendsNamed := len(v.selections) > 1 && isSubset(v.selections[1].rows, rows) // "Proposal or later"
			v.addGroup(rows, d+unless(len(rows) == 1 || v.named && extendsNamed, 1), within)
		}
		return
	}
	for k := range v.columns {
		c := &v.columns[k]
		if c.values != nil && !c.key && (!c.whole || c.top > mostGroups) {
			continue
		}
		v.work += len(all)
		parts := groupBy(all, func(row int) string { return v.cell(row, k) })
		v.addParts(parts, d+unless(c.values == nil || v.doubts[k] == 0, 1), within)
		for i := 0; i < len(parts) && len(parts) > 2 && len(parts) <= mostPaired && c.values == nil; i++ {
			for _, other := range parts[:i] {
				v.addGroup(slices.Concat(parts[i], other), d+1, within)
			}
			if len(parts) > 3 {
				v.addGroup(slices.Concat(slices.Delete(slices.Clone(parts), i, i+1)...), d+1, within)
			}
		}
	}
}

// groupBy returns the rows of each key, unless there are many keys or only one.
func groupBy[K comparable](rows []int, keyOf func(row int) K) (parts [][]int) {
	var keys []K
	for _, row := range rows {
		key := keyOf(row)
		i := slices.Index(keys, key)
		if i < 0 {
			if i = len(keys); i == mostGroups {
				return nil
			}
			keys, parts = append(keys, key), append(parts, nil)
		}
		parts[i] = append(parts[i], row)
	}
	if len(parts) == 1 {
		return nil
	}
	return parts
}

// addCalendar adds the rows of each month, quarter, half, season and day of the week, and of weekends.
func (v *survey) addCalendar() {
	by := func(keyOf func(d date) int) {
		v.addParts(groupBy(v.allRows().rows, func(row int) int { return keyOf(v.dates[row]) }), 1, 0)
	}
	by(func(d date) int { return d[month] })
	by(func(d date) int { return d[quarter] })
	by(func(d date) int { return (d[quarter] + 1) / 2 })
	by(func(d date) int { return d[month] % 12 / 3 })
	if v.dates[0][day] > 0 && v.says(cueBeyond) {
		weekday := func(d date) int {
			return int(time.Date(d[year], time.Month(d[month]), d[day], 0, 0, 0, 0, time.UTC).Weekday())
		}
		by(weekday)
		by(func(d date) int { return min(weekday(d)%6, 1) })
	}
}

// addBounded adds the rows on either side of a round number in the sentence, in any column or computed one.
func (v *survey) addBounded(columns []*column, computed []computed) {
	limit := len(v.groups) + mostSelections
	split := func(values []float64, bound float64, d doubt) {
		if v.work += len(values); len(v.groups) < limit {
			parts := groupBy(filter(v.allRows().rows, func(row int) bool { return !math.IsNaN(values[row]) }), func(row int) bool { return values[row] > bound })
			v.addParts(parts, d, 0)
		}
	}
	for _, p := range v.parameters {
		if v.tokens[p.token].sentence != v.tokens[v.trial.token].sentence {
			continue
		}
		for _, c := range columns {
			split(c.values, p.value(), v.doubts[c.index])
			split(c.values, -p.value(), v.doubts[c.index])
		}
		for _, c := range computed {
			if p.unit != percent {
				split(c.values, p.value(), c.doubt+1)
			} else if c.support == Ratio {
				split(c.values, p.value()/100, c.doubt)
			}
		}
	}
}
