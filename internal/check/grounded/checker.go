package grounded

import (
	"slices"
	"sort"

	"github.com/genietrail/genietrail/internal/trace"
)

// checker holds what one check has learned.
type checker struct {
	*prose
	figures    []figure // of the question, then of the answer
	turns      []*trace.Trace
	tables     []*table
	literals   []literal // see findLiteral
	givenStems []uint32  // see isStrange
	joined     []*table  // see joinedTables
	loosened   bool      // see findLooseMentions
	pins       []pin
	work       int // roughly, values looked at

	// For the figure on trial.
	trial    *trial
	cues     cue
	lead     cue     // see leadIn
	counts   bool    // it is a number of rows that meet a condition
	per      float64 // the 100 in "per 100 km"
	operands []operand
}

// pin is a row that a sentence points at by quoting one of its cells.
type pin struct {
	origin
	sentence int
}

// operand is an established value that a figure may be worked out from.
type operand struct {
	value  float64
	quoted float64 // as the answer rounded it
	rate   bool
	doubt  doubt
	table  *table // that it is a cell or a total of, if known
}

const (
	mostWork     = 10_000_000
	mostOperands = 12
	// An answer ranges freely over a small result, and names its rows loosely.
	smallResultLeniency = 2
	smallCount          = 10
)

func (c *checker) spent() bool { return c.work > mostWork }

// judge sets the support of each figure. What is quoted goes first, since the rest may be worked out from it.
func (c *checker) judge(claims []*figure) {
	c.trial.leniency = 1
	if !slices.ContainsFunc(c.tables, func(t *table) bool { return len(t.Rows) > fewRows }) {
		c.trial.leniency = smallResultLeniency
	}
	for _, f := range claims {
		c.try(f, c.lookUp)
	}
	c.readRowScale(claims)
	for range 2 {
		failed, retry := false, false
		for _, f := range claims {
			if f.support != Unsupported || f.noClaim {
				continue
			}
			c.try(f, c.derive)
			failed, retry = failed || f.support == Unsupported, retry || failed && f.support != Unsupported
		}
		if !retry {
			break
		}
	}
	c.judgeUnsourced(claims)
}

// readRowScale prepares for an answer in billions about rows in millions.
func (c *checker) readRowScale(claims []*figure) {
	if slices.ContainsFunc(claims, func(f *figure) bool { return f.scale >= 1e6 && !f.hasSource() }) {
		for _, t := range c.tables {
			c.trial.rowScale = max(c.trial.rowScale, t.scale())
		}
	}
}

// judgeUnsourced sets aside what turns out to be no claim, and gives the rest a broad search and a verdict.
func (c *checker) judgeUnsourced(claims []*figure) {
	c.trial.leniency = 1
	for _, f := range claims {
		f.aside = f.support == Unsupported && !f.noClaim && (c.isCondition(f) || c.isSmallCount(f))
	}
	for _, f := range claims {
		if f.support != Unsupported || f.noClaim || f.aside {
			continue
		}
		if c.try(f, c.deriveBroadly); f.support != Unknown {
			c.weigh()
		}
	}
}

func (c *checker) try(f *figure, search func()) {
	if !c.spent() {
		c.trial.begin(f)
		c.cues, c.lead, c.counts = 0, 0, false
		search()
		c.work += c.trial.offers
	}
	if m, found := c.trial.best(); found && c.trial.figure == f {
		f.support, f.exact, f.doubt = m.support, m.value, m.doubt
		if m.origin.table != nil && !f.isRound(2) {
			c.pins = append(c.pins, pin{m.origin, c.tokens[f.token].sentence})
		}
	} else if c.spent() {
		f.support = Unknown
	}
}

// lookUp seeks the figure as it stands: in a small result, in a large one if it is precise enough, in the question or in the SQL.
// A cell that does not fit the figure's clause is left for derive to weigh.
func (c *checker) lookUp() {
	for _, t := range c.tables {
		c.trial.offerCells(t, func(int) doubt { return t.age + unless(len(t.Rows) <= fewRows, 3) })
	}
	if m, found := c.trial.best(); found && len(m.origin.table.Rows) > 1 {
		if c.lead = c.leadIn(c.trial.figure); c.scopeIn(m.origin.table).misfitCell(m.origin.row) > 0 {
			c.trial.begin(c.trial.figure)
		}
	}
	if _, found := c.trial.best(); !found {
		c.findLiteral()
	}
}

func (c *checker) derive() {
	f := c.trial.figure
	c.cues, c.lead, c.per = c.cuesOf(f), c.leadIn(f), c.baseOf(f)
	c.gatherOperands(f)
	for _, t := range c.tables {
		if c.trial.settled() || c.spent() {
			return
		}
		c.work += len(t.columns) * (c.sentences[c.tokens[f.token].sentence].end - c.sentences[c.tokens[f.token].sentence].first)
		s := c.subjectOf(t)
		if s.inLabel(f) {
			f.noClaim = true
			return
		}
		s.derive()
	}
	c.relateOperands()
	if _, found := c.trial.best(); !found {
		c.findInTexts(f)
	}
}

func (c *checker) deriveBroadly() {
	c.trial.broad, c.trial.farthestRival = true, 1+unless(c.trial.isRound(3), 1)+unless(c.trial.isRound(4), 1)
	c.findLooseMentions()
	c.derive()
	for _, t := range c.tables {
		if !c.spent() {
			c.subjectOf(t).deriveBroadly()
		}
	}
	for _, t := range c.joinedTables() {
		if !c.spent() {
			c.subjectOf(t).derive()
		}
	}
}

// baseOf returns the number that the figure's sentence gives its rates per, or 0.
func (c *checker) baseOf(f *figure) float64 {
	in := c.sentences[c.tokens[f.token].sentence]
	for i := in.first + 1; i < in.end; i++ {
		if t := &c.tokens[i]; t.numeral && (c.tokens[i-1].is(cuePer) || c.before(i) == "/" && !c.tokens[i-1].numeral) {
			meanings, _ := readNumeral(c.textOf(t))
			return max(meanings[0].value, meanings[1].value) * max(c.near(i, 1).scale, 1)
		}
	}
	return 0
}

// inLabel reports whether the figure is part of a name, such as "27 inch Monitor".
func (s *subject) inLabel(f *figure) bool {
	return slices.ContainsFunc(s.mentionsIn(s.tokens[f.token].sentence), func(m mention) bool {
		return m.dimension.part == label && m.first <= f.token && f.token < m.end
	})
}

func (c *checker) figureAt(token int) (int, bool) {
	return sort.Find(len(c.figures), func(i int) int { return token - c.figures[i].token })
}

// neighbours returns the other figures, at most the nearest few, in a figure's sentence and in that many before it.
func (c *checker) neighbours(f *figure, back int) []*figure {
	at, _ := c.figureAt(f.token)
	sentence := c.tokens[f.token].sentence
	var found []*figure
	for i := max(0, at-mostOperands/2); i < min(len(c.figures), at+mostOperands/2); i++ {
		if g := &c.figures[i]; g != f && !g.noClaim && c.tokens[g.token].sentence <= sentence && c.tokens[g.token].sentence >= sentence-back {
			found = append(found, g)
		}
	}
	return found
}

// gatherOperands collects the supported figures nearby, the question's, and where there are several results their totals.
func (c *checker) gatherOperands(f *figure) {
	c.operands = c.operands[:0]
	for _, g := range c.neighbours(f, 1) {
		if g.hasSource() && g.start >= c.answerAt {
			sameSentence := c.tokens[g.token].sentence == c.tokens[f.token].sentence
			c.operands = append(c.operands, operand{value: g.exact, quoted: g.value(), rate: g.unit == percent, doubt: unless(sameSentence, 1)})
		}
	}
	for i := 0; i < len(c.figures) && c.figures[i].start < c.answerAt && len(c.operands) < mostOperands; i++ {
		if g := &c.figures[i]; !g.noClaim {
			c.operands = append(c.operands, operand{value: g.value(), quoted: g.value(), rate: g.unit == percent})
		}
	}
	for _, t := range c.tables {
		for _, col := range t.measures {
			if len(c.tables) > 1 && len(c.operands) < 2*mostOperands && !col.rate {
				sum := t.summarize(t.allRows(), col).sum
				c.operands = append(c.operands, operand{value: sum, quoted: sum, doubt: t.age + unless(len(t.Rows) == 1, 1), table: t})
			}
		}
	}
}

// relateOperands offers what follows from the figures that the answer has already established.
func (c *checker) relateOperands() {
	t := c.trial
	rates := &column{rate: true, low: 100, top: 100}
	for i, a := range c.operands {
		if a.table != nil {
			continue
		}
		if a.rate && t.unit == percent {
			t.offer(100-a.value, Difference, a.doubt+1)
		}
		for _, b := range c.operands[:i] {
			d := max(a.doubt, b.doubt)
			if a.rate != b.rate {
				if t.unit == plain {
					t.offer(a.value*b.value/100, Share, d+1)
				}
				continue
			}
			var in *column
			if a.rate {
				in = rates
			}
			c.relate(a.value, b.value, in, d)
			c.addUp(a.value, b.value, d)
			if a.quoted != a.value || b.quoted != b.value {
				c.relate(a.quoted, b.quoted, in, d+1)
			}
			if !a.rate {
				t.offerShare(min(a.value, b.value), max(a.value, b.value), d)
			} else if t.unit == percent {
				t.offer(a.value+b.value, Total, d+unless(c.cues&cueTotal != 0, 2))
			}
		}
	}
}

// isCondition knows the 80 in "12 readings were above 80", which picks rows and states nothing.
func (c *checker) isCondition(f *figure) bool {
	counts := c.cuesOf(f)&cueQuantifier != 0 || len(c.neighbours(f, 0)) > 0
	if !counts || f.side == 0 || !f.isRound(2) {
		return false
	}
	return slices.ContainsFunc(c.tables, func(t *table) bool {
		return slices.ContainsFunc(t.measures, func(col *column) bool {
			widened := *col // "all are above 80" may lie just outside the values
			widened.low, widened.top = col.low/2, col.top*2
			_, parts := widened.bound(f)
			return parts
		})
	})
}

// isSmallCount knows the 3 in "3 regions stand out", which is no more checkable than "three".
func (c *checker) isSmallCount(f *figure) bool {
	return f.couldCount() && f.value() <= smallCount && f.meanings[0].step == 1 && f.smaller == nil &&
		slices.ContainsFunc(c.tables, func(t *table) bool { return f.value() <= float64(max(len(t.Rows), 3)) })
}

func (c *checker) anyTable(is func(*table) bool) bool { return slices.ContainsFunc(c.tables, is) }
