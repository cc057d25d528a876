package grounded

import (
	"strconv"
	"strings"
)

// isClaim reports whether a figure states an amount, and not a date, a time, a position or a name.
func (p *prose) isClaim(f *figure) bool {
	i := f.token
	if p.inIdentifier(f) {
		return false
	}
	if f.unit != plain || f.money || f.scale != 1 {
		return true
	}
	if p.isClockTime(f) || p.inTimeOrDate(i) || p.isPosition(i) || p.isScaleEnd(f) {
		return false
	}
	n, whole := p.integer(i)
	previous, next := p.near(i, -1), p.near(i, 1)
	switch {
	case previous.is(cueName) && p.isNamedBy(i):
		return false
	case !whole:
		return true
	case isYear(n), p.isDay(i), p.isHour(i), p.isSuperlativeCount(i):
		return false
	case next.is(cuePeriod) && (previous.is(cueRecent) || p.after(i) == "-"): // last 7 days, a 30-day window
		return false
	}
	return !previous.is(cueRank) || !isBlank(p.before(i)) && p.before(i) != "-"
}

// isClockTime knows "7.30 pm" and 14日, but not the German "am" and 671日 or 8時間, which are lengths of time.
func (p *prose) isClockTime(f *figure) bool {
	next := p.near(f.token, 1)
	if next.text == "年" {
		return f.meanings[0].step == 1 && !strings.HasPrefix(p.text[next.end:], "間")
	}
	return next.is(cueClock) && next.text != "am" && f.value() <= 31 && !strings.HasPrefix(p.text[next.end:], "間")
}

// isSuperlativeCount knows "the 25 busiest".
func (p *prose) isSuperlativeCount(i int) bool {
	next := p.near(i, 1)
	return strings.EqualFold(p.textOf(p.near(i, -1)), "the") && (next.is(cueRank) || strings.HasSuffix(p.textOf(next), "st"))
}

// integer returns the value of token i if it is nothing but digits.
func (p *prose) integer(i int) (int, bool) {
	t := &p.tokens[i]
	if !t.numeral || skipDigits(p.text, t.start) != t.end {
		return 0, false
	}
	n, err := strconv.Atoi(p.textOf(t))
	return n, err == nil
}

func isYear(n int) bool { return n >= 1950 && n <= 2060 }

// inIdentifier knows INC-20481, job_7, #42, 5th and 01f0.
func (p *prose) inIdentifier(f *figure) bool {
	before, previous := p.before(f.token), p.near(f.token, -1)
	if strings.HasSuffix(before, "#") || previous != noToken && (before == "_" || before == "." || before == "@") {
		return true
	}
	if before == "-" && previous != noToken && !previous.numeral && !previous.is(cueCurrency|cueUnit) && previous.scale == 0 {
		return true
	}
	next := p.near(f.last, 1)
	if after := p.text[f.end:]; strings.HasPrefix(after, "º") || strings.HasPrefix(after, ".º") || strings.HasPrefix(after, "° ") && !next.is(cueUnit) && f.value() < 10 {
		return true
	}
	return next != noToken && p.after(f.last) == "" && !next.is(cueUnit|cueCurrency) && p.text[next.start] < 0xe3 // not Chinese or Japanese
}

// inTimeOrDate knows 09:30, 9/30/2026 and 2026-08-15.
func (p *prose) inTimeOrDate(i int) bool {
	for _, side := range []int{-1, 1} {
		other := p.near(i, side)
		if !other.numeral {
			continue
		}
		a, wholeA := p.integer(i)
		b, wholeB := p.integer(i + side)
		if !wholeA || !wholeB {
			continue
		}
		switch p.before(max(i, i+side)) {
		case ":":
			return true
		case "/":
			if min(a, b) <= 12 && max(a, b) <= 31 || isYear(a) || isYear(b) {
				return true
			}
		case "-", "–":
			if isYear(b) || p.near(i, 2*side).numeral && p.before(max(i+side, i+2*side)) == "-" {
				return true
			}
		}
	}
	return false
}

// isPosition knows list numbers, numbered headings, citations and a table's rank column.
func (p *prose) isPosition(i int) bool {
	before, after := p.before(i), p.after(i)
	if strings.HasSuffix(strings.TrimSuffix(before, "^"), "[") && strings.HasPrefix(after, "]") {
		return true
	}
	n, whole := p.integer(i)
	if whole && n < 10 && strings.HasSuffix(before, "(") && strings.HasPrefix(after, ") ") && p.near(i, 1) != noToken && n <= 4 {
		return true
	}
	if p.sentences[p.tokens[i].sentence].header >= 0 {
		heading := p.heading(i)
		return whole && (len(heading) == 0 && p.tokens[i].cell <= 1 || len(heading) == 1 && heading[0].is(cueName) && !strings.HasSuffix(p.textOf(&heading[0]), "s"))
	}
	line := strings.LastIndexByte(before, '\n')
	if line < 0 {
		return false
	}
	marked := strings.HasPrefix(after, ".") || strings.HasPrefix(after, ")")
	return whole && n < 1000 && marked && p.tokens[i].start > p.answerAt-1 && !strings.HasPrefix(after, ".\n") && after != "." ||
		!whole && p.tokens[i].end-p.tokens[i].start == len("1.1") && strings.Contains(before[line:], "#")
}

// isScaleEnd knows "per 1,000", the 1 of "4 to 1" and of "1 in 14", and "4.3 out of 5".
func (p *prose) isScaleEnd(f *figure) bool {
	previous, value := p.near(f.token, -1), f.meanings[0].value
	if previous.is(cuePer) && f.meanings[0].roundStep() == value {
		return true
	}
	if value == 1 && (p.before(f.token) == ":" || previous.text == "to" && p.near(f.token, -2).numeral || p.near(f.token, 1).text == "in" && p.near(f.token, 2).numeral) {
		return true
	}
	outOf := p.before(f.token) == "/" || previous.is(cueOf) && strings.EqualFold(p.textOf(p.near(f.token, -2)), "out")
	return outOf && (value == 5 || value == 10 || value == 100)
}

// isNamedBy tells "week 42" and "invoice 700412" from "this week 42 orders" and "per store 1,200".
func (p *prose) isNamedBy(i int) bool {
	gap, determiner := p.before(i), p.near(i, -2)
	_, whole := p.integer(i)
	isVersion := p.near(i, -1).hash == versionHash
	return (whole || isVersion) && (gap == " " || gap == ". " && p.near(i, -1).is(cueAbbreviation)) &&
		!determiner.is(cuePer|cueRecent) && !strings.EqualFold(p.textOf(determiner), "this")
}

var versionHash = wordAt("version", 0).hash

// isDay knows "March 14", "14. März", "March 3-9" and "du 2 au 8 novembre".
func (p *prose) isDay(i int) bool {
	if n, whole := p.integer(i); !whole || n < 1 || n > 31 {
		return false
	}
	return p.leadsTo(i, 1, func(t *token) bool { return t.month > 0 }) || p.leadsTo(i, -1, func(t *token) bool { return t.month > 0 })
}

// isHour knows "7 am" and "4-7 pm".
func (p *prose) isHour(i int) bool {
	n, _ := p.integer(i)
	return n <= 24 && p.near(i, 2).text != "間" && p.leadsTo(i, 1, func(t *token) bool { return t.is(cueClock) })
}

// leadsTo reports whether only short numbers and linking words stand between token i and a wanted one on that side.
func (p *prose) leadsTo(i, side int, wanted func(*token) bool) bool {
	const reach = 5
	for offset := side; offset*side <= reach; offset += side {
		t := p.near(i, offset)
		if t == noToken || strings.ContainsAny(p.before(max(i+offset, i+offset-side)), ",:;(|") {
			return false
		}
		if wanted(t) {
			return side > 0 || offset == -1 || p.near(i, offset+1).numeral
		}
		if !t.is(cueLink) && (!t.numeral || t.end-t.start > 2) {
			return false
		}
	}
	return false
}
