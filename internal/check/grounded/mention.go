package grounded

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
)

// mention is a place where the prose names some rows, by a label or by a part of a date.
type mention struct {
	first, end int // tokens
	dimension  dimension
	set        *rowSet
	prior      *rowSet // for a date, the period before
}

// dimension is a way to tell rows apart. Mentions in different dimensions narrow each other: "Spain in March".
type dimension struct {
	column int
	part   datePart
}

type datePart int

const (
	label datePart = iota
	year
	quarter
	month
	day
	hour
)

// date holds the parts of a date, or -1 for those that it lacks.
type date [hour + 1]int

const (
	longestLabel = 120
	mostMentions = 2000
)

// findMentions finds, once, where the prose names the table's rows.
func (t *table) findMentions(p *prose) {
	if t.mentions != nil {
		return
	}
	t.mentions = make([]mention, 0, 8)
	for i := range t.columns {
		if c := &t.columns[i]; len(t.Rows) > 0 && !t.findDates(p, c) && (c.values == nil || c.key) {
			t.findLabels(p, c)
		}
	}
	slices.SortStableFunc(t.mentions, func(a, b mention) int { return cmp.Or(a.first-b.first, b.end-a.end) })
	outer := mention{}
	t.mentions = slices.DeleteFunc(t.mentions, func(m mention) bool { // North, in North America
		within := m.end <= outer.end && m.end-m.first < outer.end-outer.first
		if m.end > outer.end {
			outer = m
		}
		return within
	})
}

func (t *table) findLabels(p *prose, c *column) {
	var named map[string]*rowSet
	for row := range t.Rows {
		cell := t.cell(row, c.index)
		if set := named[cell]; set != nil {
			set.rows = append(set.rows, row)
			continue
		}
		head, ok := nextToken(cell, 0)
		if !ok || len(cell) > longestLabel {
			continue
		}
		for next := p.buckets[head.hash%uint64(len(p.buckets))]; next > 0 && len(t.mentions) < mostMentions; next = p.tokens[next-1].previous {
			first := next - 1
			end := p.spells(first, cell, head)
			if end == 0 || head.numeral && head.end == len(cell) && !p.numberNames(first, c) {
				continue
			}
			if named == nil {
				named = map[string]*rowSet{}
			}
			if named[cell] == nil {
				named[cell] = &rowSet{rows: []int{row}}
			}
			t.mentions = append(t.mentions, mention{first: first, end: end, dimension: dimension{c.index, label}, set: named[cell]})
		}
	}
}

// spells returns the end of the tokens from i on that spell the cell, or 0.
func (p *prose) spells(i int, cell string, head token) int {
	for t, ok := head, true; ok; t, ok = nextToken(cell, t.end) {
		if i == len(p.tokens) || p.tokens[i].hash != t.hash {
			return 0
		}
		i++
	}
	return i
}

// numberNames reports whether the numeral at i is a name in the column, as in "store 12", and not just the same number.
func (p *prose) numberNames(i int, c *column) bool {
	const distinctiveDigits = 4
	if t := &p.tokens[i]; t.end-t.start >= distinctiveDigits || strings.HasSuffix(p.before(i), "#") {
		return true
	}
	return c.isNamedIn(p.heading(i)) && p.tokens[i].cell <= 1 || p.near(i, -1) != noToken && p.before(i) == " " && c.isNamedIn(p.tokens[i-1:i])
}

func (c *column) isNamedIn(tokens []token) bool {
	for i := range tokens {
		if slices.Contains(c.stems, tokens[i].stem) && !tokens[i].is(cueLink|cuePer) {
			return true
		}
	}
	return false
}

// findDates finds the mentions of a column of dates, and reports whether it is one.
func (t *table) findDates(p *prose, c *column) bool {
	bare := c.barePart()
	if _, ok := readDate(t.cell(len(t.Rows)/2, c.index), bare); !ok {
		return false
	}
	dates := make([]date, len(t.Rows))
	for row := range dates {
		dates[row], _ = readDate(t.cell(row, c.index), bare)
	}
	t.dates = dates
	named := map[[2]int]*rowSet{}
	period := func(part datePart, n int) *rowSet {
		key := [2]int{int(part), n}
		if named[key] == nil {
			named[key] = &rowSet{rows: filter(t.allRows().rows, func(row int) bool { return dates[row][part] == n })}
		}
		return named[key]
	}
	for i := range p.tokens {
		part, n := p.datePartAt(i)
		if part == label || len(t.mentions) == mostMentions {
			continue
		}
		if set := period(part, n); len(set.rows) > 0 && len(set.rows) < len(t.Rows) {
			t.mentions = append(t.mentions, mention{i, i + 1, dimension{c.index, part}, set, period(part, n-1)})
		}
	}
	return true
}

// barePart returns the part of a date that a column of whole numbers holds, or label.
func (c *column) barePart() datePart {
	switch {
	case c.values == nil || !c.whole:
		return label
	case isYear(int(c.low)) && isYear(int(c.top)):
		return year
	case c.top <= 4 && hasWord(c.name, " quarter qtr "):
		return quarter
	case c.top <= 12 && hasWord(c.name, " month monat mois mes "):
		return month
	case c.top <= 23 && hasWord(c.name, " hour stunde heure hora "):
		return hour
	}
	return label
}

// readDate reads 2026-03, 2026-Q1, 2026-03-14 and 2026-03-14T09:00, a month's name, or a number as the given bare part.
func readDate(cell string, bare datePart) (date, bool) {
	d := date{-1, -1, -1, -1, -1, -1}
	field := func(from, to int) int {
		if to > len(cell) || skipDigits(cell, from) != to {
			return -1
		}
		n, _ := strconv.Atoi(cell[from:to])
		return n
	}
	switch {
	case bare != label && cell != "":
		d[bare] = field(0, len(cell))
	case len(cell) >= len("2026-03") && cell[4] == '-' && isYear(field(0, 4)):
		d[year], d[month], d[day], d[hour] = field(0, 4), field(5, 7), field(8, 10), field(11, 13)
		if cell[5] == 'Q' {
			d[quarter] = field(6, 7)
		}
	default:
		if name := wordAt(cell, 0); name.end == len(cell) {
			name.lookUp()
			d[month] = name.month
		}
	}
	if d[month] > 0 {
		d[quarter] = (d[month] + 2) / 3
	}
	return d, bare != label || d[quarter] > 0 && d[quarter] <= 4
}

// datePartAt returns the part of a date that token i names, or label.
func (p *prose) datePartAt(i int) (datePart, int) {
	t := &p.tokens[i]
	if text := p.textOf(t); len(text) == 2 && text[0]|0x20 == 'q' && isDigit(text, 1) {
		return quarter, int(text[1] - '0')
	}
	if t.month > 0 {
		return month, t.month
	}
	n, whole := p.integer(i)
	if !whole {
		return label, 0
	}
	isoAfterYear := func(back int) bool {
		if p.near(i, -back) == noToken || p.before(i) != "-" {
			return false
		}
		y, _ := p.integer(i - back)
		return isYear(y)
	}
	switch next := p.textOf(p.near(i, 1)); {
	case isYear(n):
		return year, n
	case isoAfterYear(1), next == "月":
		return month, n
	case isoAfterYear(2), next == "日", p.isDay(i), p.after(i) == "" && (p.near(i, -1).month > 0 || p.near(i, 2).month > 0 || p.near(i, 3).month > 0):
		return day, n
	case p.after(i) == ":" && p.before(i) != ":":
		return hour, n
	case strings.EqualFold(next, "am"):
		return hour, n % 12
	case strings.EqualFold(next, "pm"):
		return hour, n%12 + 12
	}
	return label, 0
}

// knows reports whether token i is part of a column's name or of a row's label.
func (t *table) knows(p *prose, i int) bool {
	return t.hasColumnWord(p.tokens[i:i+1]) || t.mentionsToken(i)
}

func (t *table) hasColumnWord(words []token) bool {
	return slices.ContainsFunc(t.columns, func(c column) bool { return c.isNamedIn(words) })
}

func (t *table) mentionsToken(i int) bool {
	return slices.ContainsFunc(t.mentions, func(m mention) bool { return m.first <= i && i < m.end })
}
