package grounded

import (
	"cmp"
	"math"
	"math/bits"
	"slices"
)

// rowSet is some of a table's rows, in order. A table has one rowSet for the same rows.
type rowSet struct {
	rows []int
	bits []uint64
}

func (t *table) setOf(rows []int) *rowSet {
	hash := uint64(hashSeed)
	for _, row := range rows {
		hash = (hash ^ uint64(row+1)) * hashPrime
	}
	if set := t.sets[hash]; set != nil && slices.Equal(set.rows, rows) {
		return set
	}
	set := &rowSet{slices.Clone(rows), make([]uint64, len(t.Rows)/64+1)}
	for _, row := range rows {
		set.bits[row/64] |= 1 << (row % 64)
	}
	if t.sets == nil {
		t.sets = map[uint64]*rowSet{}
	}
	t.sets[hash] = set
	return set
}

func (t *table) allRows() *rowSet {
	if t.all == nil {
		rows := make([]int, len(t.Rows))
		for i := range rows {
			rows[i] = i
		}
		t.all = t.setOf(rows)
	}
	return t.all
}

func (t *table) oneRow(row int) *rowSet { return t.setOf(t.allRows().rows[row : row+1]) }

func (t *table) where(set *rowSet, keep func(row int) bool) *rowSet {
	t.scratch = t.scratch[:0]
	for _, row := range set.rows {
		if keep(row) {
			t.scratch = append(t.scratch, row)
		}
	}
	return t.setOf(t.scratch)
}

func (t *table) both(a, b *rowSet) *rowSet { return t.where(a, b.has) }

func (t *table) either(a, b *rowSet) *rowSet {
	return t.where(t.allRows(), func(row int) bool { return a.has(row) || b.has(row) })
}

func (t *table) without(a, b *rowSet) *rowSet {
	return t.where(a, func(row int) bool { return !b.has(row) })
}

// partition returns the rows of each key, unless there are more keys than most, or only one.
func (t *table) partition(set *rowSet, most int, keyOf func(row int) int) []*rowSet {
	var keys []int
	var parts [][]int
	for _, row := range set.rows {
		key := keyOf(row)
		i := slices.Index(keys, key)
		if i < 0 {
			if i = len(keys); i == most {
				return nil
			}
			keys, parts = append(keys, key), append(parts, nil)
		}
		parts[i] = append(parts[i], row)
	}
	if len(parts) < 2 {
		return nil
	}
	sets := make([]*rowSet, len(parts))
	for i, rows := range parts {
		sets[i] = t.setOf(rows)
	}
	return sets
}

func sorted(rows []int) []int {
	rows = slices.Clone(rows)
	slices.Sort(rows)
	return slices.Compact(rows)
}

func (s *rowSet) has(row int) bool { return s.bits[row/64]>>(row%64)&1 == 1 }

func (s *rowSet) single() bool { return len(s.rows) == 1 }

// How one set of rows lies to another.
const (
	equal  = "equal"
	within = "within"
	around = "around"
	apart  = "apart"
	across = "across"
)

func (s *rowSet) relationTo(other *rowSet) string {
	shared := 0
	for i, word := range s.bits {
		shared += bits.OnesCount64(word & other.bits[i])
	}
	switch {
	case s == other:
		return equal
	case shared == 0:
		return apart
	case shared == len(s.rows):
		return within
	case shared == len(other.rows):
		return around
	}
	return across
}

// summary describes a column's values in some rows.
type summary struct {
	count           int
	sum             float64
	lowest, topmost int // rows
	median          float64
}

type summaryKey struct {
	*rowSet
	*column
}

func (t *table) summarize(set *rowSet, c *column) summary {
	if len(set.rows) <= fewRows {
		return summarize(set.rows, c)
	}
	s, known := t.summaries[summaryKey{set, c}]
	if !known {
		if s = summarize(set.rows, c); t.summaries == nil {
			t.summaries = map[summaryKey]summary{}
		}
		t.summaries[summaryKey{set, c}] = s
	}
	return s
}

func summarize(rows []int, c *column) summary {
	s := summary{lowest: rows[0], topmost: rows[0], median: math.NaN()}
	for _, row := range rows {
		value := c.values[row]
		if math.IsNaN(value) {
			continue
		}
		if s.count == 0 || value < c.values[s.lowest] {
			s.lowest = row
		}
		if s.count == 0 || value > c.values[s.topmost] {
			s.topmost = row
		}
		s.count, s.sum = s.count+1, s.sum+value
	}
	if s.count == 0 {
		s.sum = math.NaN()
	}
	return s
}

func (t *table) median(set *rowSet, c *column) float64 {
	s := t.summarize(set, c)
	if math.IsNaN(s.median) && s.count > 0 {
		values := make([]float64, len(set.rows))
		for i, row := range set.rows {
			values[i] = c.values[row]
		}
		slices.Sort(values) // nulls come first
		values = values[len(values)-s.count:]
		if s.median = (values[s.count/2] + values[(s.count-1)/2]) / 2; len(set.rows) > fewRows {
			t.summaries[summaryKey{set, c}] = s
		}
	}
	return s.median
}

// ranked returns the rows that have a value in the column, the greatest first.
func (c *column) ranked(rows []int) []int {
	rows = slices.DeleteFunc(slices.Clone(rows), func(row int) bool { return math.IsNaN(c.values[row]) })
	slices.SortFunc(rows, func(a, b int) int { return cmp.Or(cmp.Compare(c.values[b], c.values[a]), a-b) })
	return rows
}

func (t *table) countLabels(set *rowSet, c *column) float64 {
	numbers := t.numberLabels(c.index)
	seen, count := make([]bool, len(t.Rows)+1), 0.0
	seen[0] = true
	for _, row := range set.rows {
		if !seen[numbers[row]] {
			seen[numbers[row]], count = true, count+1
		}
	}
	return count
}

// isUnique reports whether each row has its own label in the column.
func (t *table) isUnique(c *column) bool {
	labels := t.numberLabels(c.index)
	return int(labels[len(labels)-1]) == len(labels)
}

// position returns where a row stands in time, in the day if the dimension is of hours, or else in the result.
func (t *table) position(row int, dim dimension) int {
	switch {
	case !t.isDated() || dim.part == label && dim.column != 0:
		return row
	case dim.part == hour, dim.part == weekday:
		return t.dates[row][dim.part]
	}
	return t.dates[row].ordinal()
}

// ends returns the first and the last position of some rows.
func (t *table) ends(set *rowSet, dim dimension) (low, high int) {
	low, high = math.MaxInt, math.MinInt
	for _, row := range set.rows {
		low, high = min(low, t.position(row, dim)), max(high, t.position(row, dim))
	}
	return low, high
}

func (t *table) span(low, high int, dim dimension) *rowSet {
	return t.where(t.allRows(), func(row int) bool { return t.position(row, dim) >= low && t.position(row, dim) <= high })
}

// between returns two sets of rows and all between them.
func (t *table) between(a, b *rowSet, dim dimension) *rowSet {
	low, high := t.ends(t.either(a, b), dim)
	return t.span(low, high, dim)
}
