package grounded

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/genietrail/genietrail/internal/trace"
)

// table is a query's result.
type table struct {
	*trace.Output
	age      doubt // 1 if it belongs to an earlier turn
	columns  []column
	measures []*column // the columns that hold numbers

	mentions []mention // see findMentions
	dates    []date    // of each row, if a column holds dates; likewise
	all      *rowSet
}

// column is a column of labels, or of numbers.
type column struct {
	index    int
	name     string
	stems    []uint32  // of its name
	values   []float64 // NaN for a null; nil for labels
	low, top float64   // the least and greatest size of a value
	labels   []int32   // see numberLabels
	whole    bool
	rate     bool // its name or its cells say that it holds percentages
	key      bool // its numbers may be names, such as years and ids
}

const (
	rateNames = " pct percent percentage perc rate ratio share margin growth change "
	keyNames  = " id no nr num number code key year yr fy month week quarter day hour zip "
)

func newTable(result *trace.Output, d doubt) *table {
	width := len(result.Columns)
	if len(result.Rows) > 0 {
		width = max(width, len(result.Rows[0]))
	}
	t := &table{Output: result, age: d, columns: make([]column, width), measures: make([]*column, 0, width)}
	stems := make([]uint32, 0, 2*width)
	for i := range t.columns {
		c := &t.columns[i]
		if c.index = i; i < len(result.Columns) {
			c.name = result.Columns[i].Name
			c.stems = appendStems(stems, c.name)
			stems = c.stems[len(c.stems):]
		}
		if t.readNumbers(c) {
			c.rate = c.rate || !c.whole && c.top <= 1 || strings.Contains(c.name, "%") || c.top < 1e4 && hasWord(c.name, rateNames)
			c.key = c.whole && hasWord(c.name, keyNames)
			t.measures = append(t.measures, c)
		}
	}
	return t
}

// scale returns what a column's name says that its numbers are in, such as millions for "assets_musd", or 1.
func (t *table) scale() float64 {
	for _, c := range t.measures {
		switch {
		case hasWord(c.name, " m mm mn mio million millions musd meur mgbp usdm eurm "):
			return 1e6
		case hasWord(c.name, " k tsd thousand thousands 000 kusd keur kgbp teur "):
			return 1e3
		}
	}
	return 1
}

func (t *table) isDated() bool { return t.dates != nil }

func hasWord(name, spacedWords string) bool {
	for t, ok := nextToken(name, 0); ok; t, ok = nextToken(name, t.end) {
		if strings.Contains(spacedWords, " "+strings.ToLower(name[t.start:t.end])+" ") {
			return true
		}
	}
	return false
}

func (t *table) cell(row, col int) string {
	if cells := t.Rows[row]; col < len(cells) && cells[col] != nil {
		return *cells[col]
	}
	return ""
}

// numberLabels returns, for each row, a number that only rows with the same cell share, or 0 for a null.
func (t *table) numberLabels(col int) []int32 {
	c := &t.columns[col]
	if c.labels == nil {
		c.labels = make([]int32, len(t.Rows))
		known := map[string]int32{"": 0}
		for row := range t.Rows {
			n, found := known[t.cell(row, col)]
			if !found {
				n = int32(len(known))
				known[t.cell(row, col)] = n
			}
			c.labels[row] = n
		}
	}
	return c.labels
}

// readNumbers fills in a column's values, unless most of its cells are not numbers.
func (t *table) readNumbers(c *column) bool {
	numbers, texts := 0, 0
	c.low, c.whole = math.Inf(1), true
	for row := range t.Rows {
		cell := t.cell(row, c.index)
		value, ok := cellNumber(cell)
		if !ok {
			if cell != "" {
				texts++
			}
			if texts > 2+numbers {
				break
			}
			continue
		}
		if numbers++; c.values == nil {
			c.values = slices.Repeat([]float64{math.NaN()}, len(t.Rows))
		}
		c.values[row], c.low, c.top = value, min(c.low, math.Abs(value)), max(c.top, math.Abs(value))
		c.whole, c.rate = c.whole && value == math.Trunc(value), c.rate || cell[len(cell)-1] == '%'
	}
	if texts > numbers {
		c.values = nil
	}
	return c.values != nil
}

// cellNumber reads a cell as Databricks writes numbers, or as a query may format them: "$1,234.50", "12.5%".
func cellNumber(cell string) (float64, bool) {
	const exactDigits = 15
	if cell != "" && len(cell) <= exactDigits && skipDigits(cell, 0) == len(cell) { // most cells, and much faster
		return appendDigits(0, cell), true
	}
	bare := strings.TrimSuffix(cell, "%")
	negative := strings.HasPrefix(bare, "-")
	if !isDigit(bare, 0) {
		bare = strings.TrimLeft(bare, "-+$€£¥₹ ")
	}
	if !isDigit(bare, 0) || numeralEnd(bare, 0) != len(bare) {
		return 0, false
	}
	value, err := strconv.ParseFloat(bare, 64)
	if err != nil {
		meanings, n := readNumeral(bare)
		if value = meanings[0].value; n == 0 {
			return 0, false
		}
	}
	if negative {
		value = -value
	}
	return value, true
}

// rowSet is some of a table's rows, in order.
type rowSet struct {
	rows      []int
	summaries []summary // by column, filled on demand
}

// summary describes a column's values in some rows.
type summary struct {
	known           bool
	count           int
	sum             float64
	lowest, topmost int // rows
}

func (s summary) mean() float64 { return s.sum / float64(s.count) }

func (t *table) allRows() *rowSet {
	if t.all == nil {
		t.all = &rowSet{rows: make([]int, len(t.Rows))}
		for i := range t.all.rows {
			t.all.rows[i] = i
		}
	}
	return t.all
}

func (t *table) oneRow(row int) *rowSet { return &rowSet{rows: t.allRows().rows[row : row+1]} }

func (t *table) summarize(set *rowSet, c *column) summary {
	if len(set.rows) == 1 {
		return summarize(set.rows, c)
	}
	if set.summaries == nil {
		set.summaries = make([]summary, len(t.columns))
	}
	if !set.summaries[c.index].known {
		set.summaries[c.index] = summarize(set.rows, c)
	}
	return set.summaries[c.index]
}

func summarize(rows []int, c *column) summary {
	s := summary{known: true}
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

// ranked returns the rows that have a value in the column, the greatest first.
func (c *column) ranked(rows []int) []int {
	rows = filter(rows, func(row int) bool { return !math.IsNaN(c.values[row]) })
	slices.SortStableFunc(rows, func(a, b int) int { return cmp.Compare(c.values[b], c.values[a]) })
	return rows
}

func (c *column) median(rows []int) float64 {
	rows = c.ranked(rows)
	return (c.values[rows[len(rows)/2]] + c.values[rows[(len(rows)-1)/2]]) / 2
}

// resembles reports whether two columns could hold the same kind of amount.
func (c *column) resembles(other *column, within float64) bool {
	return c.rate == other.rate && c.top < within*other.top && other.top < within*c.top
}

// mayBeFraction reports whether the column could hold 0.12 for 12%.
func (c *column) mayBeFraction() bool { return c.top <= 1 || !c.whole && c.low < 2 && c.top < 50 }

func filter(rows []int, keep func(row int) bool) []int {
	kept := make([]int, 0, len(rows)/2+1)
	for _, row := range rows {
		if keep(row) {
			kept = append(kept, row)
		}
	}
	return kept
}

func has(rows []int, row int) bool {
	_, found := slices.BinarySearch(rows, row)
	return found
}

func intersect(a, b []int) []int {
	if len(a) > len(b) {
		a, b = b, a
	}
	return filter(a, func(row int) bool { return has(b, row) })
}

func isSubset(a, b []int) bool {
	return len(a) < len(b) && !slices.ContainsFunc(a, func(row int) bool { return !has(b, row) })
}
