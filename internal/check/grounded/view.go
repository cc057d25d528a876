package grounded

import (
	"sort"
	"strings"
	"unicode"
	"unicode/utf8"
)

// view is the prose as it looks from one figure.
type view struct {
	*checker
	f          *figure
	in         *sentence
	first, end int     // the tokens of its sentence that are near enough to matter
	distances  []uint8 // of those tokens
	neighbours []neighbour
}

// neighbour is another figure that bears on the one in view.
type neighbour struct {
	*figure
	place string
	alike string // whether it is written as the one in view is
}

// How far a token of the sentence is from the figure.
const (
	adjoining = iota
	inClause
	pastBreak
	pastFigure
	pastBoth
	far
)

var (
	placesBefore = [...]string{"just before", "before", "before a break", "before a figure", "before both", "far before"}
	placesAfter  = [...]string{"just after", "after", "after a break", "after a figure", "after both", "far after"}
)

const (
	longestReach   = 40 // tokens on either side of a figure
	mostNeighbours = 5  // likewise, figures
)

func (v *view) look(f *figure) {
	c := v.checker
	in := &c.sentences[c.tokens[f.token].sentence]
	*v = view{c, f, in, max(in.first, f.token-longestReach), min(in.end, f.last+longestReach), v.distances[:0], v.neighbours[:0]}
	v.distances = append(v.distances, make([]uint8, v.end-v.first)...)
	v.measureDistances(f.token, -1)
	v.measureDistances(f.last, 1)
	at, _ := c.figureAt(f.token)
	for _, side := range []int{-1, 1} {
		found := 0
		for i := at + side; i >= 0 && i < len(c.figures) && (i-at)*side <= 4*mostNeighbours; i += side {
			g := &c.figures[i]
			away := (c.tokens[g.token].sentence - c.tokens[f.token].sentence) * side
			if g.start < c.answerAt || away > 1 {
				break
			}
			switch {
			case g.noClaim:
			case away == 1 && c.rankInSentence(i) == c.rankInSentence(at) && c.isListed(f) && c.isListed(g):
				v.addNeighbour(g, "in line")
			case found < mostNeighbours && (away == 0 || side < 0 && found < 2):
				v.addNeighbour(g, v.place(g.token))
				found++
			}
		}
	}
}

func (v *view) measureDistances(from, side int) {
	broken, figures := false, 0
	for i := from + side; i >= v.first && i < v.end; i += side {
		t := &v.tokens[i]
		broken = broken || strings.ContainsAny(v.before(max(i, i-side)), ",;—、，|") || side > 0 && strings.Contains(v.before(i), ")") || side < 0 && strings.Contains(v.after(i), ")")
		d := inClause
		switch {
		case figures > 1:
			d = far
		case figures == 1 && broken:
			d = pastBoth
		case figures == 1:
			d = pastFigure
		case broken:
			d = pastBreak
		case (i-from)*side <= 2:
			d = adjoining
		}
		v.distances[i-v.first] = uint8(d)
		if broken = broken || t.is(cueJoin); t.amount {
			figures++
		}
	}
}

func (v *view) addNeighbour(g *figure, place string) {
	alike := "unlike"
	if f := v.f; g.unit == f.unit && g.money == f.money {
		if alike = "like"; (g.meanings[0].step < 1) != (f.meanings[0].step < 1) {
			alike = "somewhat like"
		}
	}
	v.neighbours = append(v.neighbours, neighbour{g, place, alike})
}

func (c *checker) figureAt(token int) (int, bool) {
	return sort.Find(len(c.figures), func(i int) int { return token - c.figures[i].token })
}

// rankInSentence counts the figures before the nth in its sentence.
func (c *checker) rankInSentence(n int) (rank int) {
	for i := c.sentences[c.tokens[c.figures[n].token].sentence].first; i < c.figures[n].token && rank < longestReach; i++ {
		if c.tokens[i].amount {
			rank++
		}
	}
	return rank
}

func (p *prose) isListed(f *figure) bool { return p.sentences[p.tokens[f.token].sentence].listed }

func (v *view) distance(i int) int {
	if i < v.first || i >= v.end {
		return far
	}
	return int(v.distances[i-v.first])
}

// countInClause counts the tokens of the figure's clause that are of a kind.
func (v *view) countInClause(is func(*token) bool) (n int) {
	for i := v.first; i < v.end; i++ {
		if v.distance(i) <= inClause && is(&v.tokens[i]) {
			n++
		}
	}
	return n
}

func (v *view) inSentence(i int) bool { return i >= v.in.first && i < v.in.end }

// place names where token i stands.
func (v *view) place(i int) string {
	switch t := &v.tokens[i]; {
	case v.inSentence(i) && v.in.header >= 0 && !t.amount:
		return "row"
	case v.inSentence(i) && i < v.f.token:
		return placesBefore[v.distance(i)]
	case v.inSentence(i):
		return placesAfter[v.distance(i)]
	case t.start < v.answerAt:
		return "question"
	case t.sentence == v.in.header:
		return "heading"
	case t.sentence == v.in.intro:
		return "intro"
	}
	return "earlier"
}

func (v *view) sentenceSpan() (first, end int) { return v.first, v.end }

// headingSpan returns the tokens that head the figure's column in a Markdown table.
func (v *view) headingSpan() (first, end int) { return v.headingAt(v.f.token) }

// introSpan returns the last tokens of the sentence that leads into the figure's list or table.
func (v *view) introSpan() (first, end int) {
	if v.in.intro < 0 {
		return 0, 0
	}
	in := v.sentences[v.in.intro]
	return max(in.first, in.end-longestReach), in.end
}

func (v *view) questionSpan() (first, end int) { return 0, v.questionEnd() }

func (p *prose) questionEnd() (end int) {
	for end < min(len(p.tokens), longestReach) && p.tokens[end].start < p.answerAt {
		end++
	}
	return end
}

// lead returns the word that governs token i: the "than" in "than the North".
func (p *prose) lead(i int) *token {
	const reach = 4
	offset := -1
	for t := p.near(i, offset); offset > -reach; t = p.near(i, offset) {
		hedges, article := t.is(cueAbout|cueNearly) && p.tokens[i].numeral, t.is(cueArticle) && !t.is(cueOf) && !p.tokens[i].numeral
		if !hedges && !article && (t.text != "in" || !p.near(i, offset-1).is(cueThan)) {
			break
		}
		offset--
	}
	return p.near(i, offset)
}

// isProperName knows the "Dutch" in "the Dutch sites": a word with a capital, within a sentence.
func (p *prose) isProperName(i int) bool {
	initial, _ := utf8.DecodeRuneInString(p.text[p.tokens[i].start:])
	return unicode.IsUpper(initial) && p.near(i, -1) != noToken && p.sentences[p.tokens[i].sentence].cues&cueGerman == 0
}
