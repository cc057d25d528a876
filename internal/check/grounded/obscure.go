package grounded

import (
	"slices"
	"unicode"
	"unicode/utf8"
)

var perHash, dayHash, weekHash = wordAt("per", 0).hash, wordAt("day", 0).hash, wordAt("week", 0).hash

// isObscure reports whether the figure's sentence has something that changes its working in a way that we do not follow.
func (c *checker) isObscure(f *figure) bool {
	in := c.sentences[c.tokens[f.token].sentence]
	named := c.namesRows(f)
	c.work += in.end - in.first
	for i := in.first; i < in.end; i++ {
		if c.mayQualify(i, named) && !c.anyTable(func(t *table) bool { return t.knows(c.prose, i) }) {
			return true
		}
	}
	return slices.ContainsFunc(c.neighbours(f, 0), func(g *figure) bool { return g.side != 0 && !c.isOnAColumn(g) })
}

func (c *checker) namesRows(f *figure) bool {
	in := c.sentences[c.tokens[f.token].sentence]
	return c.anyTable(func(t *table) bool {
		return slices.ContainsFunc(t.mentions, func(m mention) bool { return in.first <= m.first && m.first < in.end })
	})
}

// mayQualify reports whether token i could change which rows or which quantity its sentence is about.
func (c *checker) mayQualify(i int, named bool) bool {
	t, previous := &c.tokens[i], c.near(i, -1)
	switch {
	case t.is(cueBeyond|cuePeriod) && slices.ContainsFunc(c.tokens[:c.sentences[0].end], func(asked token) bool { return asked.start < c.answerAt && asked.hash == t.hash }):
		return false
	case t.is(cueBeyond):
		return true
	case t.end-t.start <= 2: // an article, which may look like a word of another language
		return false
	case t.hash == dayHash: // "12 days later", but not "below 1,200 on 30 days"
		return previous.numeral && c.sentences[t.sentence].cues&(cueOver|cueUnder|cueThan) == 0 && c.anyTable((*table).isDated)
	case t.is(cuePeriod): // Easter week
		counted := previous.is(cuePer|cueRecent) || previous.count > 0 || c.near(i, -2).is(cueRecent) || c.near(i, 1).is(cueFromTo) // year to date
		return !counted && c.anyTable((*table).isDated)
	case previous.hash == perHash: // "per approved claim", but not an average "per vehicle", which is a row
		return c.isStrange(i) && (c.cues&cueAverage == 0 || c.isModifier(i))
	case named:
		return false
	case t.count > 0: // the two coasts
		return !previous.is(cueRank) && !c.near(i, 1).is(cueRank) && !c.anyTable(func(rows *table) bool { return len(rows.Rows) == t.count })
	case t.is(cueLimit): // a target that the sentence does not state
		return !slices.ContainsFunc(c.neighbours(c.trial.figure, 0), (*figure).hasSource)
	}
	return c.sentences[t.sentence].cues&cueGerman == 0 && c.isStrangeName(i)
}

// isModifier reports whether the word after token i belongs with it.
func (c *checker) isModifier(i int) bool {
	next := c.near(i, 1)
	return next != noToken && c.after(i) == " " && !next.numeral && next.word == unknownWord && next.end-next.start > 2
}

// isOnAColumn reports whether a bound such as "above 10%" could apply to a column as it stands, and not to a ratio of two.
func (c *checker) isOnAColumn(bound *figure) bool {
	if c.near(bound.last, 1).is(cuePer) || c.near(bound.last, 2).is(cuePer) {
		return false
	}
	return bound.unit != percent || c.anyTable(func(t *table) bool {
		return slices.ContainsFunc(t.measures, func(col *column) bool { return col.rate || !col.whole && col.top <= 100 })
	})
}

// isStrangeName knows the "Dutch" in "the Dutch sites": a strange word with a capital, within a sentence.
func (c *checker) isStrangeName(i int) bool {
	text := c.textOf(&c.tokens[i])
	initial, size := utf8.DecodeRuneInString(text)
	second, _ := utf8.DecodeRuneInString(text[size:])
	return unicode.IsUpper(initial) && unicode.IsLower(second) && c.near(i, -1) != noToken && c.before(i) == " " && c.isStrange(i)
}
