package grounded

import (
	"slices"

	"github.com/genietrail/genietrail/internal/check/grounded/choice"
	"github.com/genietrail/genietrail/internal/trace"
)

// checker holds what one check has learned.
type checker struct {
	*prose
	models   *models
	recorder recorder
	figures  []figure // of the question, then of the answer
	claims   int      // how many of them state something
	turns    []*trace.Trace
	tables   []*table
	literals []literal // see findLiteral
	joined   []*table  // see joinedTables
	rowScale float64   // what the rows' numbers are in, such as thousands
}

// recorder is shown the decisions of one of the models, while that is being fitted.
type recorder struct {
	meaning func(*choice.Sheet)
	blame   func(f *figure, sheet *choice.Sheet, wrong choice.Term) (isWrong bool)
}

// judge sets the support of each figure. The cheap ways go first, and the sources that they find help the wide search with the rest.
func (c *checker) judge(claims []*figure) {
	claims = c.prepare(claims)
	s := &search{view: view{checker: c}}
	for _, f := range claims {
		f.sure = f.sure || !c.spent() && s.findPlainly(f)
	}
	if c.recorder.meaning != nil || slices.ContainsFunc(claims, func(f *figure) bool { return !f.sure }) {
		for _, t := range c.tables {
			t.findHints(c.prose)
		}
	}
	for _, f := range claims {
		if !f.sure && !c.spent() {
			s.searchNarrowly(f)
		}
	}
	unsure := slices.DeleteFunc(slices.Clone(claims), func(f *figure) bool { return f.sure })
	for i := len(unsure) - 1; i > 0 && !c.spent(); i-- { // so that the first ones have the later ones to go by
		if e := s.run(unsure[i], true); e.isLikely() {
			unsure[i].adopt(s.best)
		}
	}
	s.recorded = c.recorder.meaning != nil
	for _, f := range claims {
		if !f.sure {
			s.searchWidely(f)
		} else if s.recorded && (f.measure != nil || f.operation != "") {
			s.run(f, true)
			c.recorder.meaning(&s.Sheet)
		}
	}
}

func (s *search) searchNarrowly(f *figure) {
	switch e := s.run(f, false); {
	case e.isSure() && !s.picksRows(): // a narrow search does not try the rows that words describe
		f.adopt(s.best)
		f.sure = true
	case s.findLiteral(f):
		f.sure = true
	case e.hasSource():
		f.adopt(s.best)
	}
}

func (s *search) searchWidely(f *figure) {
	f.source = source{support: Unknown}
	if s.spent() {
		return
	}
	e := s.run(f, true)
	if s.recorded {
		s.recorder.meaning(&s.Sheet)
	}
	switch {
	case !e.hasSource() && s.findInTexts(f), s.spent():
	case !e.isSure() && s.boundsNeighbour():
		f.aside = true
	case s.isWrong(&e):
		if !e.hasSource() || !s.findInTexts(f) { // without a source, the texts have been searched already
			f.support = Unsupported
		}
	case e.hasSource() && (s.best.measure == nil || s.best.measure.aggregate != anyCell || !s.isFrame(&e)):
		f.adopt(s.best)
	default:
		f.aside = s.isFrame(&e)
	}
}

// adopt takes a source. An extreme is about its one row, and has the rows that it was taken from as its base.
func (f *figure) adopt(from source) {
	if m := from.measure; m != nil && from.operation == "" && (m.aggregate == greatest || m.aggregate == least) {
		of := from.table.summarize(from.rows, from.table.compute(m.expression))
		row := of.topmost
		if m.aggregate == least {
			row = of.lowest
		}
		from.rows, from.base = from.table.oneRow(row), from.rows
	}
	f.source = from
}

// boundsNeighbour reports whether another figure was found to be about the rows on one side of this one.
func (s *search) boundsNeighbour() bool {
	return s.f.isRound(2) && slices.ContainsFunc(s.neighbours, func(n neighbour) bool { return n.bound == s.f })
}

const smallCount = 10

// isFrame knows the 80 in "12 were above 80" and the 3 in "3 regions stand out", which state nothing if they have no source.
func (s *search) isFrame(e *evidence) bool {
	f, likely := s.f, e.frame*e.roundness > e.otherwise()/2
	if f.side != 0 && f.isRound(2) {
		return likely || slices.ContainsFunc(s.neighbours, func(n neighbour) bool { return s.inSentence(n.token) })
	}
	return f.couldCount() && f.value() <= smallCount && f.smaller == nil && (likely || len(s.tables) > 0 && int(f.value()) <= max(len(s.tables[0].Rows), 3))
}
