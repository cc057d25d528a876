package grounded

import (
	"slices"
	"strings"
)

// cueGroup holds the cues that may pick out rows without naming them.
const cueGroup = cueExtreme | cueRest | cueRank | cueRecent | cueLimit | cueSince | cueBeyond | cueNot

const cueSubtracts = cueChange | cueNet | cueNot | cueRest

const mostStrangeWords = 2

// strangeWords counts, up to a few, the words in a sentence that are not in the lexicon, the question, the SQL or the rows' names and labels.
func (c *checker) strangeWords(sentence int) int {
	in := &c.sentences[sentence]
	if in.counted {
		return in.strange
	}
	for _, t := range c.tables {
		t.findMentions(c.prose)
	}
	in.counted = true
	for i := in.first; i < in.end && in.strange < mostStrangeWords; i++ {
		if c.isStrange(i) {
			in.strange++
		}
	}
	return in.strange
}

func (c *checker) isStrange(i int) bool {
	t := &c.tokens[i]
	if t.numeral || t.word != unknownWord || t.end-t.start <= 2 {
		return false
	}
	if c.givenStems == nil {
		c.readGivenStems()
	}
	_, given := slices.BinarySearch(c.givenStems, t.stem)
	return !given && !c.anyTable(func(rows *table) bool { return rows.mentionsToken(i) })
}

func (c *checker) readGivenStems() {
	c.givenStems = appendStems(make([]uint32, 0, 64), c.text[:c.answerAt])
	for k := range c.turns[0].Steps {
		c.givenStems = appendStems(c.givenStems, c.turns[0].Steps[k].Input.SQL)
	}
	for _, t := range c.tables {
		for k := range t.columns {
			c.givenStems = append(c.givenStems, t.columns[k].stems...)
		}
	}
	slices.Sort(c.givenStems)
}

// allows reports whether the sentence on trial could be announcing something: by one of the cues, or by a word that we do not know.
func (c *checker) allows(cues cue) bool {
	at := c.tokens[c.trial.token].sentence
	in := &c.sentences[at]
	return c.cues&cues != 0 || c.strangeWords(at) > 0 ||
		in.intro >= 0 && c.strangeWords(in.intro) > 0 || in.header >= 0 && c.strangeWords(in.header) > 0
}

// isOpen reports whether the sentence could be about rows that it does not name.
func (s *subject) isOpen() bool {
	in := s.sentences[s.tokens[s.trial.token].sentence]
	describes := func(t token) bool { return t.count > 0 || t.is(cueGroup) && !t.is(cueBetween) }
	return slices.ContainsFunc(s.tokens[in.first:in.end], describes) || !s.namesBothSides() && !s.isAboutAll() && s.allows(0)
}

// isAboutAll knows "across all 430 invoices", of a result with 430 rows.
func (s *subject) isAboutAll() bool {
	return s.trial.unit == plain && !s.trial.couldCount() && slices.ContainsFunc(s.neighbours(s.trial.figure, 0), func(g *figure) bool {
		return g.value() == float64(len(s.Rows)) && s.near(g.token, -1).is(cueTotal) && !s.near(g.token, -2).is(cueOf)
	})
}

// namesBothSides reports whether the sentence names two things of a kind, which leaves no comparison open.
func (s *subject) namesBothSides() bool {
	own := s.mentionsIn(s.tokens[s.trial.token].sentence)
	return slices.ContainsFunc(own, func(a mention) bool {
		return slices.ContainsFunc(own, func(b mention) bool { return a.dimension == b.dimension && a.set != b.set })
	})
}

// isRateOf knows "the return rate", which is a part of another column and not of all returns.
func (s *subject) isRateOf(c *column) bool {
	in := s.sentences[s.tokens[s.trial.token].sentence]
	for i := in.first + 1; i < s.trial.token && s.lead&cueRate != 0 && len(s.measures) > 1; i++ {
		if s.tokens[i].is(cueRate) && c.isNamedIn(s.tokens[i-1:i]) {
			return true
		}
	}
	return false
}

// isShare knows "12% of".
func (p *prose) isShare(f *figure) bool {
	return f.unit == percent && p.near(f.last, 1).is(cueOf) && !strings.Contains(p.after(f.last), ",")
}

// countsThings knows "40 bridges", where no column holds bridges.
func (s *subject) countsThings() bool {
	next := s.near(s.trial.last, 1)
	return s.trial.couldCount() && next != noToken && (!next.is(cueUnit) || next.is(cuePeriod) && s.isDated()) &&
		!slices.ContainsFunc(s.measures, func(c *column) bool { return c.isNamedIn([]token{*next}) })
}

// leadIn returns the cues in the figure's clause, up to it. The "weighted" of a column's name announces nothing.
func (c *checker) leadIn(f *figure) (cues cue) {
	for i := f.token - 1; c.near(i+1, -1) != noToken; i-- {
		t := &c.tokens[i]
		picksRows := t.is(cueAverage) && (c.near(i, -1).cues|c.near(i, -2).cues|c.near(i, -3).cues)&(cueOver|cueUnder|cueMore|cueLess) != 0 // above average
		if c.isAmount(i) || t.is(cueJoin) || picksRows || strings.ContainsAny(c.after(i), ",;(") {
			break
		}
		if t.is(cueRate|cueNet|cueNot|cueRest) ||
			t.is(cueAverage|cueMedian|cueTotal|cueChange) && !c.anyTable(func(rows *table) bool { return rows.hasColumnWord(c.tokens[i : i+1]) }) {
			cues |= t.cues
		}
	}
	return cues
}

// rulesOut reports whether the sentence on trial cannot mean a kind of derivation: it announces another, or none in words that are all known.
func (c *checker) rulesOut(kind Support) bool {
	switch {
	case c.counts:
		return kind != Count && kind != Total
	case kind == Average:
		return c.lead&cueTotal != 0 && c.cues&(cueAverage|cuePer|cueMedian|cueRate) == 0 && c.trial.unit == plain
	case kind == Change && c.trial.direction == 0 && c.isShare(c.trial.figure):
		return true
	case kind == Total:
		return c.lead&(cueAverage|cueTotal) == cueAverage
	case kind == Difference && c.trial.unit == plain:
		return !c.allows(cueSubtracts|cueLimit) || c.lead&(cueTotal|cueSubtracts) == cueTotal && c.strangeWords(c.tokens[c.trial.token].sentence) <= 1
	case kind == Change:
		return c.sentences[0].cues&cueChange == 0 && !c.allows(cueChange|cueLimit) // the question may ask for it
	}
	return false
}

// announces reports whether the words around the figure on trial promise that kind of derivation.
func (c *checker) announces(kind Support) bool {
	switch f := c.trial; kind {
	case Average:
		return (c.lead|c.near(f.last, 2).cues|c.near(f.last, 3).cues)&(cueAverage|cueMedian) != 0
	case Difference, Change:
		return f.direction != 0 || f.unit == points
	case Share:
		return c.isShare(f.figure)
	case Count:
		return c.counts
	case Total:
		return c.lead&cueTotal != 0
	}
	return false
}
