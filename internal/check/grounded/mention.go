package grounded

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
)

// mention is a place where the prose names some rows, by a label or by a part of a date.
type mention struct {
	first, end int // tokens
	dimension  dimension
	set        *rowSet
	prior      *rowSet // for a date, the period before
	yearBefore *rowSet // likewise, the same period a year earlier
	hint       bool    // by a word of the label, not by all of it
}

// dimension is a way to tell rows apart. Mentions in different dimensions narrow each other: "Spain in March".
type dimension struct {
	column int
	part   datePart
}

const (
	longestLabel = 120
	mostMentions = 2000
)

// findMentions finds where the prose names the table's rows.
func (t *table) findMentions(p *prose) {
	for i := range t.columns {
		if c := &t.columns[i]; len(t.Rows) > 0 && !p.spent() && !t.findDates(p, c) && (c.values == nil || c.key) {
			t.findLabels(p, c)
			if c.values == nil {
				t.labelled = append(t.labelled, c)
			}
		}
	}
	for i := range t.mentions {
		m := &t.mentions[i]
		m.set = t.setOf(m.set.rows)
		for k := m.first; k < m.end; k++ {
			p.tokens[k].named = true
		}
	}
	t.sortMentions()
}

func (t *table) sortMentions() {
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

// mentionsAt returns the mentions that start within a span of tokens.
func (t *table) mentionsAt(first, end int) []mention {
	from := func(token int) int {
		i, _ := slices.BinarySearchFunc(t.mentions, token, func(m mention, token int) int { return m.first - token })
		return i
	}
	return t.mentions[from(first):from(end)]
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
		for next := p.buckets[head.hash%uint64(len(p.buckets))]; next > 0 && len(t.mentions) < mostMentions && !p.spent(); next = p.tokens[next-1].previous {
			first := next - 1
			p.work += 4
			end := p.spells(first, cell, head)
			if end == 0 || end == first+1 && p.isArticleA(first) || head.numeral && head.end == len(cell) && !p.numberNames(first, c) {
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
		if p.work += 4; i == len(p.tokens) || p.tokens[i].hash != t.hash {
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
	if p.near(i, -1).is(cueLink) && p.near(i, -2).numeral { // stores 12 and 14
		i -= 2
	}
	return c.isNamedIn(p.heading(i)) && p.tokens[i].cell <= 1 || p.near(i, -1) != noToken && p.before(i) == " " && c.isNamedIn(p.tokens[i-1:i])
}

func (c *column) isNamedIn(tokens []token) bool {
	return slices.ContainsFunc(tokens, func(t token) bool { return c.isNamedBy(&t) })
}

func (c *column) isNamedBy(t *token) bool {
	return !t.is(cueLink) && (!t.is(cuePer) || t.is(cueRate)) && slices.ContainsFunc(c.words, func(word string) bool { return akin(t.text, word) })
}

// findHints finds the words that are akin to a part of some labels, such as "Oakfield" for "Oakfield Clinic".
func (t *table) findHints(p *prose) {
	for _, c := range t.labelled {
		t.findHintsIn(p, c)
	}
	t.sortMentions()
}

func (t *table) findHintsIn(p *prose, c *column) {
	const mostHinted = 60 // labels
	var words []string
	rows := map[string][]int{}
	for _, set := range t.partition(t.allRows(), mostHinted, func(row int) int { return int(t.numberLabels(c.index)[row]) }) {
		if cell := t.cell(set.rows[0], c.index); len(cell) <= longestLabel {
			own := wordsOf(cell)
			if number := strings.TrimLeftFunc(cell, unicode.IsLetter); len(own) == 1 && number != cell && isDigit(number, 0) { // week 25 for W25
				own = append(own, strings.TrimLeft(number, "0"))
			}
			for _, word := range own {
				if rows[word] == nil {
					words = append(words, word)
				}
				rows[word] = append(rows[word], set.rows...)
			}
		}
	}
	for i := 0; i < len(p.tokens) && len(t.mentions) < mostMentions && len(words) > 0 && !p.spent(); i++ {
		said := &p.tokens[i]
		p.work += len(words)
		if len(said.text) < 2 && !said.numeral || said.is(cueLink|cuePer|cueOf|cueJoin|cueGerman|cueWith|cueArticle) || said.named {
			continue
		}
		at := slices.Index(words, said.text)
		if at < 0 && !said.numeral {
			at = slices.IndexFunc(words, func(word string) bool { return len(word) > 2 && akin(said.text, word) })
		}
		if at >= 0 {
			if set := t.setOf(sorted(rows[words[at]])); set != t.all {
				t.mentions = append(t.mentions, mention{first: i, end: i + 1, dimension: dimension{c.index, label}, set: set, hint: true})
			}
		}
	}
}

// isArticleA tells "A store sold" from "grade A" and "A and B".
func (p *prose) isArticleA(i int) bool {
	next := p.near(i, 1)
	return p.tokens[i].text == "a" && !p.isProperName(i) && p.after(i) == " " && next != noToken && !next.is(cueJoin|cuePlain|cueExtreme|cueChange)
}

// isHomonym reports whether the mention could just as well be an article or a number.
func (p *prose) isHomonym(m *mention) bool {
	return m.hint || m.end == m.first+1 && len(p.tokens[m.first].text) == 1 && !p.isProperName(m.first)
}
