package grounded

import (
	"slices"
	"strings"
)

// scope is what a figure's own clause settles about it in one table. Any other value is no source, however well it fits.
type scope struct {
	rowSets  [][]int   // it is about rows of one of these; none if the clause leaves that open
	together bool      // and about all of them
	bounded  bool      // they meet a condition
	among    []int     // the rows in "12% of the dogs"
	wholes   []*column // the columns in "12% of all visits"
	ofAmount bool      // "12% of revenue" is no share of a number of rows
}

// cueWidens holds the cues with which a clause turns from the rows that it names to others.
const cueWidens = cueRest | cueNot | cueSince | cueBeyond | cueWith

// misfit returns the doubt that a value of these rows has.
func (o *scope) misfit(rows []int) doubt {
	return unless(o.rowSets == nil || slices.ContainsFunc(o.rowSets, func(own []int) bool { return slices.Equal(rows, own) || !o.together && isSubset(rows, own) }), mistaken)
}

// misfitWhole returns the doubt that a share has whose whole is of the column.
func (o *scope) misfitWhole(c *column) doubt {
	return unless(len(o.wholes) == 0 || slices.Contains(o.wholes, c), mistaken)
}

// misfitCell returns the doubt that a cell has which was found by search.
func (s *subject) misfitCell(row int) doubt {
	summarizes := s.lead&(cueAverage|cueTotal) != 0 && !s.named && !s.says(cueExtreme) && len(s.Rows) > 1
	return max(s.misfit([]int{row}), unless(!summarizes, mistaken))
}

// readScope reads the figure's clause, which reaches to a break or another amount. A list of names is not broken.
func (s *subject) readScope() {
	in, f := s.sentences[s.tokens[s.trial.token].sentence], s.trial.figure
	inList := func(i int) bool {
		return s.mentionsToken(i-1) && (s.mentionsToken(i) || s.tokens[i].is(cueJoin) && s.mentionsToken(i+1))
	}
	breaksAt := func(i int) bool {
		return (s.tokens[i].is(cueJoin) || strings.ContainsAny(s.before(i), ",;)—、，")) && !inList(i)
	}
	for s.first = f.token; s.first > max(in.first, f.token-longestClause) && !breaksAt(s.first) && !s.isAmount(s.first-1); {
		s.first--
	}
	for s.end = f.last + 1; s.end < min(in.end, f.token+longestClause) && !breaksAt(s.end) && !s.isAmount(s.end); {
		s.end++
	}
	s.work += (s.end - s.first) * len(s.mentions) / 4
	var cues cue
	for i := s.first; i < s.end; i++ {
		if s.tokens[i].cues != 0 && !s.mentionsToken(i) {
			cues |= s.tokens[i].cues
		}
	}
	isWhole := s.near(f.token, -1).is(cueOf) || s.near(f.token, -2).is(cueOf) && s.near(f.token, -1).is(cueLink|cueTotal) // 12 of the 340
	if cues&cueWidens == 0 && !isWhole {
		s.readBounds(s.ownRows(cues))
	}
	if s.isShare(f) {
		s.readWhole()
	}
}

const longestClause = 32 // tokens on either side of a figure

// isAmount reports whether token i is a figure, and neither part of a name nor a bound.
func (c *checker) isAmount(i int) bool {
	if !c.tokens[i].numeral {
		return false
	}
	at, found := c.figureAt(i)
	return found && !c.figures[at].noClaim && (c.figures[at].side == 0 || !c.figures[at].isRound(2)) &&
		!c.anyTable(func(t *table) bool { return t.mentionsToken(i) })
}

// ownRows returns the rows that the clause names, or else those of a sentence that has just one subject.
func (s *subject) ownRows(cues cue) (own []int) {
	f := s.trial.figure
	named := slices.DeleteFunc(slices.Clone(s.mentionsIn(s.tokens[f.token].sentence)), func(m mention) bool {
		if m.dimension.part != label { // dates may be the ends of a span
			return m.first >= s.end || s.says(cueChange|cueFromTo|cueBetween|cueTotal|cueAverage)
		}
		return m.first >= s.end || s.tokens[m.end-1].end-s.tokens[m.first].start == 1 // grade A, or an article
	})
	if i := slices.IndexFunc(named, func(m mention) bool { return m.first >= s.first }); i >= 0 {
		named = named[i:]
	} else if len(named) == 0 || !s.keepsSubject(cues) {
		return nil
	}
	if named[0].first > f.token && (cues&cueChange != 0 || s.end < len(s.tokens) && s.isAmount(s.end)) { // 4.9 to North's 2.6
		return nil
	}
	for i, m := range named {
		options := s.optionsIn(m.dimension, named)
		s.together = s.together || len(options) > 1 && cues&cueTotal != 0 && cues&cueChange == 0
		if rows := options[len(options)-1].rows; i == 0 {
			own = rows
		} else {
			own = intersect(own, rows)
		}
	}
	return own
}

// keepsSubject reports whether a clause that names no rows goes on about those that its sentence has named.
func (s *subject) keepsSubject(cues cue) bool {
	for i := s.first; i < s.trial.token; i++ {
		if s.isStrange(i) {
			return false
		}
	}
	return s.trial.unit == plain && cues&(cueTotal|cueAverage|cueMedian|cueGroup|cueChange|cueQuantifier|cueOf) == 0 &&
		!s.says(cueWidens|cueCompare) && !s.namesBothSides()
}

// readBounds settles the rows: the named ones, and in a large result those of them that are "over 30 days late".
func (s *subject) readBounds(own []int) {
	for i := s.first; i < s.end && len(s.Rows) > fewRows; i++ {
		at, found := s.figureAt(i)
		if !found || i == s.trial.token || i > s.trial.token && s.trial.unit == plain && s.trial.value() > float64(len(s.Rows)) { // 900 hours over 40 visits
			continue
		}
		g := &s.figures[at]
		for _, c := range s.measures {
			if bound, ok := c.bound(g); ok && g.hedge != 0 && s.isOnAColumn(g) && c.values[s.summarize(s.allRows(), c).lowest] >= 0 {
				s.work += len(s.Rows)
				s.rowSets, s.bounded = append(s.rowSets, filter(s.allRows().rows, func(row int) bool {
					return (c.values[row] == bound || c.values[row] < bound == (g.side == cueUnder)) && (len(own) == 0 || has(own, row))
				})), true
			}
		}
	}
	if len(own) > 0 && !s.bounded {
		s.rowSets = [][]int{own}
	}
}

// readWhole reads what follows "12% of".
func (s *subject) readWhole() {
	const reach = 5
	of := s.trial.last + 1
	words := s.tokens[of:max(of, min(of+reach, s.end))]
	s.ofAmount = slices.ContainsFunc(words, func(t token) bool { return t.is(cueAmount) })
	for _, c := range s.measures {
		if !c.rate && c.isNamedIn(words[:min(len(words), reach-1)]) && !hasWord(c.name, " avg average mean median ") {
			s.wholes = append(s.wholes, c)
		}
	}
	for _, m := range s.mentionsIn(s.tokens[of].sentence) {
		if m.dimension.part == label && (m.first == of+1 || m.first == of+2 && s.tokens[of+1].is(cueLink|cueTotal)) {
			s.among = m.set.rows
		}
	}
}
