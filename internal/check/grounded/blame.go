package grounded

import (
	"cmp"
	"math"
	"slices"
	"strconv"
)

// wrongAbove is the score above which a figure is unsupported. A lower one catches more errors and raises more false alarms;
// fitting prints both for several values.
const wrongAbove = -0.7

// isWrong judges the figure of a finished wide search. Whether its neighbours have a source is no evidence: the tuning cases have one
// error at most, and would teach that two figures without a source are both right.
func (s *search) isWrong(e *evidence) bool {
	if !slices.ContainsFunc(s.tables, func(t *table) bool { return len(t.Rows) > 0 }) { // there is no working that we could have missed
		return !e.hasSource() && !s.isFrame(e)
	}
	sheet := &s.blame
	sheet.Begin(s.models.blame, s.recorder.blame != nil)
	s.noteEvidence(e)
	s.noteMeaning("fitting", &s.best)
	s.noteMeaning("likeliest", &s.top)
	if s.best.support != "" && s.best.exact != s.top.exact {
		s.noteContrast(&s.best, &s.top)
	}
	wrong := sheet.In(sheet.Part(), "wrong", "")
	if s.recorder.blame != nil {
		return s.recorder.blame(s.f, sheet, wrong)
	}
	return wrong.Score > wrongAbove
}

// noteEvidence notes, for each quantity, the steps of a scale that it passes.
func (s *search) noteEvidence(e *evidence) {
	found := "nothing fits"
	if e.fit > e.otherwise() {
		found = "something fits"
	}
	right, log := e.ifRight(), math.Log
	for _, q := range []struct {
		name                  string
		value, from, to, step float64
	}{
		{"odds", log(e.ifWrong() / right / float64(1+s.claims)), -6, 12, 1},
		{"right against chance", log(right / e.coarseness), -12, 9, 1},
		{"fit", log(e.fit), -12, 0, 1},
		{"unfollowed", log(e.unfollowed), -13, 0, 1.5},
		{"coarseness", log(e.coarseness), -14, -1, 1.5},
		{"swapped against right", log(e.swapped / right), -3, 12, 1.5},
		{"shifted against right", log(e.shifted / right), -3, 12, 1.5},
		{"swapped against chance", log(e.swapped / e.coarseness), -2, 10, 2},
		{"shifted against chance", log(e.shifted / e.coarseness), -2, 10, 2},
		{"near", log(e.near), -5, 0, 1},
		{"around", log(e.around), -5, 0, 1},
		{"rival", e.rival, 0.1, 1, 0.2},
		{"claims", log(float64(s.claims)), 0.5, 2.6, 0.5},
	} {
		for i := 0; q.from+float64(i)*q.step < min(q.to, q.value); i++ {
			s.blame.Note(q.name, strconv.Itoa(i), "")
			s.blame.Note(q.name, strconv.Itoa(i), found)
		}
	}
	kind, digits := s.f.format()
	s.blame.Note("found", found, "")
	s.blame.Note("format", kind, "")
	s.blame.Note("format", "", digits)
	s.blame.Note("strange words", bucket(s.countInClause(func(t *token) bool { return t.strange })), "")
	if s.f.hedge != 0 {
		s.blame.Note("hedged", found, "")
	}
}

func (s *search) noteMeaning(which string, from *source) {
	m := from.measure
	s.blame.Note(which, "support", string(from.support))
	s.blame.Note(which, "operation", from.operation)
	if m == nil {
		return
	}
	unnamed, unused := 0, 0
	for _, c := range from.table.measures {
		if named := c.isNamedIn(s.tokens[s.first:s.end]); named && !m.uses(c) {
			unused++
		} else if !named && m.uses(c) {
			unnamed++
		}
	}
	s.blame.Note(which, "rows", from.kind)
	s.blame.Note(which, "out of", bucket(len(from.table.Rows)))
	s.blame.Note(which, "formula", m.formula.name)
	s.blame.Note(which, "aggregate", m.aggregate.name)
	s.blame.Note(which, "columns not named", bucket(unnamed))
	s.blame.Note(which, "columns not used", bucket(unused))
	s.noteDefiance(which, from)
}

// noteDefiance notes how a meaning sits with the plain words of the sentence: the rows that it names, its bounds, and "average".
func (s *search) noteDefiance(which string, from *source) {
	mentions := from.table.mentionsAt(s.first, s.end)
	for _, m := range mentions[:min(len(mentions), nearestMentions)] {
		if from.rows != nil && from.base == nil && !m.hint {
			s.blame.Note(which, s.place(m.first), from.rows.relationTo(m.set))
		}
	}
	for _, n := range s.neighbours {
		if n.side != 0 && n.isRound(2) && s.inSentence(n.token) && !n.amountOnly() {
			s.blame.Note(which, "beside a bound", from.kind)
		}
	}
	for i := s.first; i < s.end; i++ {
		if t := &s.tokens[i]; t.is(cueTotal|cueAverage|cueMedian|cueRest|cueRate|cueChange) && s.distance(i) <= inClause && !t.namesColumn {
			s.blame.Note(which, t.classes[0], cmp.Or(from.operation, from.measure.aggregate.name))
		}
	}
}

// noteContrast notes how the meaning that fits differs from the likeliest. Some differences are common mistakes, and others are ours.
func (s *search) noteContrast(fitting, likeliest *source) {
	s.blame.Note("operations", fitting.operation, likeliest.operation)
	a, b := fitting.measure, likeliest.measure
	if a == nil || b == nil || fitting.table != likeliest.table {
		return
	}
	s.blame.Note("formulas", a.formula.name, b.formula.name)
	s.blame.Note("aggregates", a.aggregate.name, b.aggregate.name)
	switch {
	case a.a == b.a && a.b == b.b:
		s.blame.Note("columns", "the same", "")
	case a.a == b.b && a.b == b.a:
		s.blame.Note("columns", "swapped", "")
	case a.a == b.a:
		s.blame.Note("columns", "the same a", "")
	case a.b == b.b && a.b != nil:
		s.blame.Note("columns", "the same b", "")
	}
	if fitting.rows != nil && likeliest.rows != nil {
		s.blame.Note("rows", fitting.rows.relationTo(likeliest.rows), "")
	}
	if fitting.base != nil && likeliest.base != nil {
		s.blame.Note("bases", fitting.base.relationTo(likeliest.base), "")
	}
}
