package grounded

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/genietrail/genietrail/internal/trace"
)

// Where a table comes from.
const (
	ownResult     = "own"
	earlierResult = "earlier"
	joinedResults = "joined"
)

// table is a query's result.
type table struct {
	*trace.Output
	origin   string // see the constants
	columns  []column
	measures []*column // the columns that hold numbers

	labelled []*column // those that hold names
	mentions []mention // see findMentions
	dates    []date    // of each row, if a column holds dates; likewise

	all       *rowSet
	sets      map[uint64]*rowSet // by a hash of their rows
	scratch   []int
	summaries map[summaryKey]summary
	computed  map[expression]*column
	runs      []*column // see findRuns
	orders    map[[2]*column]string
}

// column is a column of labels, or of numbers.
type column struct {
	index    int
	name     string
	words    []string  // of its name
	topics   []string  // of those words
	members  []*column // that it is the sum of, if it is no column of the result
	values   []float64 // NaN for a null; nil for labels
	low, top float64   // the least and greatest size of a value
	labels   []int32   // see numberLabels
	whole    bool
	unsorted bool
	rate     bool // its name or its cells say that it holds percentages
	key      bool // its numbers may be names, such as years and ids
}

const (
	rateNames = " pct percent percentage perc rate ratio share margin growth change "
	keyNames  = " id no nr num number code key zip "
	timeNames = " year yr fy month week quarter day hour "
)

func newTable(result *trace.Output, origin string) *table {
	result = oldestFirst(result)
	width := len(result.Columns)
	if len(result.Rows) > 0 {
		width = max(width, len(result.Rows[0]))
	}
	t := &table{Output: result, origin: origin, columns: make([]column, width), measures: make([]*column, 0, width)}
	for i := range t.columns {
		c := &t.columns[i]
		if c.index = i; i < len(result.Columns) {
			c.name = result.Columns[i].Name
			c.words = wordsOf(c.name)
			for _, name := range c.words {
				if known := lexicon[wordAt(name, 0).hash]; known != nil && known.topic != "" && !slices.Contains(c.topics, known.topic) {
					c.topics = append(c.topics, known.topic)
				}
			}
		}
		if t.readNumbers(c) {
			c.rate = c.rate || !c.whole && c.top <= 1 || strings.Contains(c.name, "%") || c.top < 1e4 && c.hasWord(rateNames)
			c.key = c.whole && (c.isNamedAsKey() || i == 0 && c.isSerial())
			t.measures = append(t.measures, c)
		}
	}
	t.dateColumns()
	return t
}

// dateColumns tells the earlier from the later of columns such as sales_2025 and sales_2026.
func (t *table) dateColumns() {
	yearOf := func(c *column) (year int) {
		for _, word := range c.words {
			if n, err := strconv.Atoi(strings.TrimLeft(word, "fyq")); err == nil && (isYear(n) || word[0] > '9') {
				year = n
			}
		}
		return year
	}
	for _, c := range t.measures {
		if own := yearOf(c); own > 0 && slices.ContainsFunc(t.measures, func(other *column) bool { return yearOf(other) > own }) {
			c.topics = append(c.topics, "previous")
		} else if own > 0 {
			c.topics = append(c.topics, "current")
		}
	}
}

func (t *table) isDated() bool { return t.dates != nil }

// isSerial reports whether the column numbers its rows, as one of lots or levels does.
func (c *column) isSerial() bool {
	const fewest = 5
	for row := 1; row < len(c.values); row++ {
		if !(c.values[row] > c.values[row-1]) {
			return false
		}
	}
	return len(c.values) >= fewest && c.top-c.low < 4*float64(len(c.values))
}

// isNamedAsKey knows order_no and fiscal_week, but not num_orders or revenue_last_week.
func (c *column) isNamedAsKey() bool {
	if len(c.words) == 0 {
		return false
	}
	last := " " + c.words[len(c.words)-1] + " "
	return c.hasWord(" id ") || strings.Contains(keyNames, last) ||
		strings.Contains(timeNames, last) && (len(c.words) == 1 || c.top < 2100 && !c.isMoney() && !c.hasWord(" per last this "))
}

func (c *column) hasWord(spacedWords string) bool {
	return slices.ContainsFunc(c.words, func(word string) bool { return strings.Contains(spacedWords, " "+word+" ") })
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
			if cell != "" && cell != "NaN" && strings.TrimPrefix(cell, "-") != "Infinity" {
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
		c.unsorted = c.unsorted || row > 0 && value > c.values[row-1]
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

// resembles reports whether two columns could hold the same kind of amount.
func (c *column) resembles(other *column, within float64) bool {
	return c.rate == other.rate && c.top < within*other.top && other.top < within*c.top
}

// mayBeFraction reports whether the column could hold 0.12 for 12%.
func (c *column) mayBeFraction() bool { return c.top <= 1 || !c.whole && c.low < 2 && c.top < 50 }
