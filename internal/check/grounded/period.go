package grounded

import "strings"

// period is a date as the prose gives it, such as "March 14" or "Q3 2026".
type period struct {
	date
	first, end int // tokens
	finest     datePart
}

// findPeriods adds the mentions of a column of dates.
func (t *table) findPeriods(p *prose, c *column, dates []date) {
	add := func(m mention) {
		if len(m.set.rows) > 0 && m.set != t.all && len(t.mentions) < mostMentions {
			t.mentions = append(t.mentions, m)
		}
	}
	known := map[date]*rowSet{}
	during := func(d date) *rowSet {
		if known[d] == nil {
			p.work += 2 * len(t.Rows)
			known[d] = t.where(t.allRows(), func(row int) bool { return dates[row].isIn(d) })
		}
		return known[d]
	}
	p.work += 10 * (len(p.tokens) + len(t.Rows))
	for _, at := range p.periods() {
		d, finest := at.date, label
		for part, n := range d { // rows of months cannot be told apart by their day
			if dates[len(dates)/2][part] < 0 {
				d[part] = -1
			} else if n >= 0 {
				finest = datePart(part)
			}
		}
		if finest != label && !p.spent() {
			m := mention{first: at.first, end: at.end, dimension: dimension{c.index, finest}, set: during(d), prior: during(d.before(finest))}
			if d[year] > 0 && finest != year {
				m.yearBefore = during(d.before(year))
			}
			add(m)
		}
	}
	for i := 0; i < len(p.tokens) && len(t.mentions) < mostMentions && !p.spent(); i++ {
		among := func(part datePart, bits uint) {
			p.work += len(t.Rows)
			set := t.where(t.allRows(), func(row int) bool { return dates[row][part] >= 0 && bits>>dates[row][part]&1 == 1 })
			add(mention{first: i, end: i + 1, dimension: dimension{c.index, part}, set: set})
		}
		if days := p.tokens[i].days; days != 0 {
			among(weekday, days)
		} else if months := p.tokens[i].months; months != 0 {
			among(month, months<<1)
		}
	}
}

func (d date) isIn(period date) bool {
	for part, n := range period {
		if n >= 0 && d[part] != n {
			return false
		}
	}
	return true
}

// before returns the period that is one earlier in a part.
func (d date) before(part datePart) date {
	if d[part]--; d[part] == 0 && part > year && part <= month {
		if d[part] = [...]int{half: 2, quarter: 4, month: 12}[part]; d[year] > 0 {
			d[year]--
		}
	}
	return d
}

// periods returns the dates in the prose. The ends of "March 3-9" and of "April to June 2026" share what only one of them says.
func (p *prose) periods() (all []period) {
	for i := range p.tokens {
		part, n := p.datePartAt(i)
		if part == label {
			continue
		}
		if k := len(all) - 1; k >= 0 && all[k].date[part] < 0 && p.continuesDate(all[k].end, i) {
			all[k].date[part], all[k].end, all[k].finest = n, i+1, max(all[k].finest, part)
		} else {
			all = append(all, period{noDate, i, i + 1, part})
			all[k+1].date[part] = n
		}
	}
	for k := 1; k < len(all); k++ {
		a, b := &all[k-1], &all[k]
		if a.finest == b.finest && b.first-a.end <= 1 && p.tokens[a.first].sentence == p.tokens[b.first].sentence {
			for part := range a.finest {
				a.date[part], b.date[part] = orElse(a.date[part], b.date[part]), orElse(b.date[part], a.date[part])
			}
		}
	}
	return all
}

func orElse(n, other int) int {
	if n < 0 {
		return other
	}
	return n
}

// continuesDate reports whether token i belongs to a date that ends before it, as in "the third quarter of 2026".
func (p *prose) continuesDate(end, i int) bool {
	if i-end > 2 || p.near(i, end-i-1) == noToken {
		return false
	}
	for _, t := range p.tokens[end:i] {
		if !t.is(cueOf|cueClock) && t.span == label && t.text != "de" && t.text != "st" && t.text != "th" && t.text != "nd" && t.text != "rd" {
			return false
		}
	}
	return true
}

// datePartAt returns the part of a date that token i names, or label.
func (p *prose) datePartAt(i int) (datePart, int) {
	t := &p.tokens[i]
	if len(t.text) == 2 && isDigit(t.text, 1) && strings.ContainsAny(t.text, "qth") {
		if t.text[0] == 'h' {
			return half, int(t.text[1] - '0')
		}
		return quarter, int(t.text[1] - '0')
	}
	if t.ordinal > 0 {
		for offset := 1; offset <= 4; offset++ { // from the first to the second quarter
			if next := p.near(i, offset); next.span != label && (offset == 1 || p.near(i, offset-1).ordinal > 0) {
				return next.span, t.ordinal
			}
		}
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
