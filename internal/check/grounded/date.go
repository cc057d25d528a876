package grounded

import (
	"math/bits"
	"slices"
	"strconv"
	"time"

	"github.com/genietrail/genietrail/internal/trace"
)

type datePart int

const (
	label datePart = iota
	year
	half
	quarter
	month
	week // counted from the first row
	day
	hour
	weekday
)

// date holds the parts of a date, or -1 for those that it lacks.
type date [weekday + 1]int

var noDate = date{-1, -1, -1, -1, -1, -1, -1, -1, -1}

func (d date) time() time.Time {
	return time.Date(d[year], time.Month(d[month]), d[day], 0, 0, 0, 0, time.UTC)
}

// ordinal returns a number that is greater for a later date.
func (d date) ordinal() int { return (((d[year]*5+d[quarter])*13+d[month])*32+d[day])*25 + d[hour] }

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
	if first := slices.MinFunc(dates, func(a, b date) int { return a.ordinal() - b.ordinal() }); first[day] > 0 {
		for row := range dates {
			dates[row][week] = int(dates[row].time().Sub(first.time()).Hours())/(7*24) + 1
		}
	}
	if t.dates == nil {
		t.dates = slices.Clone(dates)
	}
	for row := range dates { // a year and a month may stand in two columns
		for part, n := range dates[row] {
			if t.dates[row][part] < 0 {
				t.dates[row][part] = n
			}
		}
	}
	t.findPeriods(p, c, dates)
	return true
}

// barePart returns the part of a date that a column of whole numbers holds, or label.
func (c *column) barePart() datePart {
	switch {
	case c.values == nil || !c.whole:
		return label
	case isYear(int(c.low)) && isYear(int(c.top)):
		return year
	case c.top <= 4 && c.hasWord(" quarter qtr "):
		return quarter
	case c.top <= 12 && c.hasWord(" month monat mois mes "):
		return month
	case c.top <= 23 && c.hasWord(" hour stunde heure hora "):
		return hour
	}
	return label
}

// readDate reads 2026-03, 2026-Q1, 2026-03-14 and 2026-03-14T09:00, the name of a month or a day, or a number as the given bare part.
func readDate(cell string, bare datePart) (date, bool) {
	d := noDate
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
		if cell[5] == 'Q' || cell[5] == 'T' {
			d[quarter] = field(6, 7)
		}
	default:
		if name := wordAt(cell, 0); name.end == len(cell) {
			if name.lookUp(cell); name.month > 0 {
				d[month] = name.month
			} else if bits.OnesCount(name.days) == 1 {
				d[weekday] = bits.TrailingZeros(name.days)
			}
		}
	}
	if d[month] > 0 {
		d[quarter] = (d[month] + 2) / 3
	}
	if d[quarter] > 0 {
		d[half] = (d[quarter] + 1) / 2
	}
	if d[day] > 0 {
		d[weekday] = int(d.time().Weekday())
	}
	return d, bare != label || d[weekday] >= 0 || d[quarter] > 0 && d[quarter] <= 4
}

// oldestFirst turns a series around that starts with its latest date.
func oldestFirst(result *trace.Output) *trace.Output {
	t := &table{Output: result}
	for row := range result.Rows {
		d, ok := readDate(t.cell(row, 0), label)
		if !ok || d[year] < 0 || row > 0 && t.cell(row, 0) > t.cell(row-1, 0) {
			return result
		}
	}
	if len(result.Rows) < 2 || t.cell(0, 0) == t.cell(len(result.Rows)-1, 0) {
		return result
	}
	turned := *result
	turned.Rows = slices.Clone(result.Rows)
	slices.Reverse(turned.Rows)
	return &turned
}
