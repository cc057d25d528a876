package grounded

import (
	"math"
	"slices"
)

const (
	mostLabels     = 24 // in a column that sorts rows into groups
	mostPaired     = 6  // likewise, of which an answer may lump any two together
	mostSubsetRows = 7
	mostPickers    = 5 // columns that rank or bound rows
)

// The kinds of group that others are made from.
const (
	topRows      = "top rows"
	firstRows    = "first rows"
	highestRow   = "highest row"
	labelledRows = "rows of a label"
)

// addDescribed adds the groups that a sentence can speak of without naming their rows.
func (s *subject) addDescribed() {
	if len(s.Rows) < 2 {
		return
	}
	named := slices.Clone(s.groups[1:min(len(s.groups), 9)])
	scopes := []*rowSet{s.all}
	for _, g := range named {
		if len(g.rows) > 2 && len(scopes) < 3 {
			scopes = append(scopes, g.rowSet)
		}
	}
	s.addSpans(named)
	for _, scope := range scopes {
		s.addExtremes(scope)
		s.addRanked(scope)
	}
	for _, g := range s.groups[1:] {
		if g.kind == topRows || g.kind == firstRows || g.kind == highestRow || slices.Contains(named, g) {
			s.Note("rest of", g.kind, "")
			s.add(s.without(s.all, g.rowSet), reason{kind: "the rest"})
		}
	}
	for _, scope := range scopes {
		for _, g := range named {
			if scope != s.all && g.relationTo(scope) == within {
				s.add(s.without(scope, g.rowSet), reason{kind: "the rest of a group"})
			}
		}
		s.addBounded(scope)
		s.addSigned(scope)
		s.addLabelled(scope)
	}
	s.addBoundedAndLabelled()
	s.addCalendar()
	s.addAnyRows()
}

// addSpans adds "since April", "through May", "from June 10 to June 20" and "the day before".
func (s *subject) addSpans(named []*group) {
	for i, g := range named {
		var dim dimension
		if at := slices.IndexFunc(s.namings, func(n naming) bool { return n.set == g.rowSet }); at >= 0 {
			dim = s.namings[at].dimension
		}
		low, high := s.ends(g.rowSet, dim)
		s.addByPosition(s.span(low, math.MaxInt, dim), "from named rows")
		s.addByPosition(s.span(math.MinInt, high, dim), "through named rows")
		s.addByPosition(s.span(high+1, math.MaxInt, dim), "after named rows")
		s.addByPosition(s.span(math.MinInt, low-1, dim), "before named rows")
		for _, other := range named[:i] {
			if g.relationTo(other.rowSet) == apart {
				s.addByPosition(s.between(g.rowSet, other.rowSet, dim), "between named rows")
			}
		}
		if row := g.rows[0]; g.single() {
			for _, step := range []struct {
				kind string
				by   int
			}{{"previous row", -1}, {"next row", 1}, {"a week before", -7}, {"a year before", -12}, {"four rows before", -4}} {
				if row+step.by >= 0 && row+step.by < len(s.Rows) && (s.isDated() || step.by >= -1) {
					s.addByPosition(s.oneRow(row+step.by), step.kind)
				}
			}
		}
	}
}

func (s *subject) addByPosition(set *rowSet, kind string) {
	if s.isDated() {
		s.Note("in time", kind, "")
	}
	s.add(set, reason{kind: kind})
}

func (s *subject) addExtremes(scope *rowSet) {
	for _, c := range s.likely(mostPickers) {
		of := s.summarize(scope, c.column)
		for i, kind := range []string{highestRow, "lowest row"} {
			s.noteScope(scope)
			s.add(s.oneRow([]int{of.topmost, of.lowest}[i]), reason{kind: kind, by: c})
		}
	}
	for i, kind := range []string{"first row", "last row", "second row", "last row but one"} {
		s.noteScope(scope)
		s.addByPosition(s.oneRow(scope.rows[[]int{0, len(scope.rows) - 1, 1, len(scope.rows) - 2}[i]]), kind)
	}
}

func (s *subject) noteScope(scope *rowSet) {
	if scope != s.all {
		s.Note("among named rows", "", "")
	}
}

// addRanked adds "the top 10", "the five largest", "the busiest 10%", "the last week" and "the second half".
func (s *subject) addRanked(scope *rowSet) {
	first, end := s.introSpan()
	for i := range s.end - s.first + end - first {
		at := s.first + i
		if at >= s.end {
			at += first - s.end
		}
		n := s.rowsCountedAt(at, len(scope.rows))
		if at == s.f.token || n < 2 || n >= len(scope.rows) || s.spent() {
			continue
		}
		add := func(rows []int, r reason) {
			s.noteScope(scope)
			s.Note("counted", s.place(at), "")
			s.Note("counted after", s.near(at, -1).stem(), "")
			s.Note("counted after", s.near(at, -1).stem(), r.kind)
			s.Note("counted before", s.near(at, 1).stem(), "")
			s.Note("counted before", s.near(at, 1).stem(), r.kind)
			s.add(s.setOf(sorted(rows)), r)
		}
		add(scope.rows[:n], reason{kind: firstRows})
		add(scope.rows[len(scope.rows)-n:], reason{kind: "last rows"})
		if 2*n < len(scope.rows) && s.isDated() {
			add(scope.rows[len(scope.rows)-2*n:len(scope.rows)-n], reason{kind: "rows before the last"})
		}
		for _, c := range s.likely(mostPickers) {
			s.work += 10 * len(scope.rows)
			if rows := c.column.ranked(scope.rows); n < len(rows) {
				add(rows[:n], reason{kind: topRows, by: c})
				add(rows[len(rows)-n:], reason{kind: "bottom rows", by: c})
			}
		}
	}
}

// rowsCountedAt returns how many rows out of some token i could stand for, or 0.
func (s *subject) rowsCountedAt(i, of int) int {
	t := &s.tokens[i]
	n, whole := s.integer(i)
	switch at, isFigure := s.figureAt(i); {
	case whole && isFigure && s.figures[at].unit == percent:
		if !s.figures[at].isRound(1) && n != 25 {
			return 0
		}
		return of * n / 100
	case whole && t.amount && !s.near(i, -1).is(cueArticle|cueRank|cueRest) && !s.near(i, 1).is(cueRank|cueExtreme):
		return 0
	case whole:
		return n
	case t.span == week && s.isDated():
		return 7
	case t.span == half:
		return of / 2
	}
	return t.count
}

// addLabelled adds the rows that share a label or a small number, and those of any two of a few labels.
func (s *subject) addLabelled(scope *rowSet) {
	for _, c := range s.fields {
		if c.members != nil || c.values != nil && !c.key && (!c.whole || c.top > mostLabels) || len(scope.rows) < 4 {
			continue
		}
		labels := s.numberLabels(c.index)
		parts := s.partition(scope, min(mostLabels, len(scope.rows)-1), func(row int) int { return int(labels[row]) })
		slices.SortStableFunc(parts, func(a, b *rowSet) int { return len(b.rows) - len(a.rows) })
		add := func(set *rowSet, kind string) {
			s.noteScope(scope)
			s.Note("one of", kind, bucket(len(parts)))
			s.add(set, reason{kind: kind, by: c})
		}
		for i, part := range parts {
			text := s.cell(part.rows[0], c.index)
			if words := wordsOf(text); len(words) == 1 && (len(parts) <= 3 || c.values != nil) {
				s.Note("label", words[0], "")
			}
			if c.values != nil && slices.ContainsFunc(s.tokens[s.first:s.end], func(t token) bool {
				return t.start != s.tokens[s.f.token].start && (t.text == text || t.count > 0 && float64(t.count) == c.values[part.rows[0]])
			}) {
				s.Note("label is stated", "", "")
			}
			s.Note("label by size", bucket(i), "")
			add(part, labelledRows)
			if len(parts) > 2 && len(parts) <= mostPaired && scope == s.all {
				add(s.without(scope, part), "all labels but one")
				for _, other := range parts[:i] {
					add(s.either(part, other), "rows of two labels")
				}
			}
		}
	}
}

// addBoundedAndLabelled adds the likeliest rows beyond a bound that also have some label: "busy stops with no shelter".
func (s *subject) addBoundedAndLabelled() {
	const most = 4
	likeliest := func(is func(*group) bool) []*group {
		groups := slices.DeleteFunc(slices.Clone(s.groups), func(g *group) bool { return !is(g) })
		rank(groups)
		return groups[:min(len(groups), most)]
	}
	labelled := likeliest(func(g *group) bool { return g.kind == labelledRows })
	for _, bounded := range likeliest(func(g *group) bool { return g.bound != nil }) {
		for _, g := range labelled {
			s.add(s.both(bounded.rowSet, g.rowSet), reason{"bounded rows of a label", g.by, bounded.bound})
		}
	}
}

// addCalendar adds the rows of each month, quarter, half, year and day of the week, and of weekends.
func (s *subject) addCalendar() {
	if !s.isDated() || len(s.Rows) < 4 {
		return
	}
	inTime := dimension{part: day}
	earliest, latest := s.ends(s.all, inTime)
	s.add(s.span(earliest, earliest, inTime), reason{kind: "earliest rows"})
	s.add(s.span(latest, latest, inTime), reason{kind: "latest rows"})
	for _, by := range []struct {
		kind string
		key  func(d date) int
	}{
		{"a year", func(d date) int { return d[year] }},
		{"a half", func(d date) int { return d[year]*4 + d[half] }},
		{"a quarter", func(d date) int { return d[year]*5 + d[quarter] }},
		{"a month", func(d date) int { return d[year]*13 + d[month] }},
		{"a week", func(d date) int { return d[week] }},
		{"a weekday", func(d date) int { return d[weekday] }},
		{"weekends or not", func(d date) int { return min(d[weekday]%6, 1) }},
		{"an hour", func(d date) int { return d[hour] }},
	} {
		parts := s.partition(s.all, min(mostLabels, len(s.Rows)-1), func(row int) int { return by.key(s.dates[row]) })
		for i, part := range parts {
			if i == 0 || i == len(parts)-1 {
				s.Note("period", by.kind, bucket(min(i, 1)))
			}
			s.Note("one of", "periods", bucket(len(parts)))
			s.add(part, reason{kind: by.kind})
		}
	}
}

// addAnyRows adds each row of a small result, each run from its start or to its end, and in a very small one any subset.
func (s *subject) addAnyRows() {
	n, all := len(s.Rows), s.all.rows
	for row := 0; row < n && n <= 2*fewRows; row++ {
		s.add(s.oneRow(row), reason{kind: "some row"})
	}
	for row := 1; row < n && n <= fewRows; row++ {
		s.add(s.setOf(all[:row]), reason{kind: "leading rows"})
		s.add(s.setOf(all[row:]), reason{kind: "trailing rows"})
	}
	for members := 1; n <= mostSubsetRows && members < 1<<n-1; members++ {
		if set := s.where(s.all, func(row int) bool { return members>>row&1 == 1 }); s.bySet[set] == nil {
			s.add(set, reason{kind: "some rows"})
		}
	}
	for row := 1; n > mostSubsetRows && n <= 12 && row < n; row++ {
		for other := range row {
			if set := s.setOf([]int{other, row}); s.bySet[set] == nil {
				s.add(set, reason{kind: "some rows"})
			}
		}
	}
}
