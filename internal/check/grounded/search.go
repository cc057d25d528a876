package grounded

import (
	"cmp"
	"math"
	"slices"

	"github.com/genietrail/genietrail/internal/check/grounded/choice"
)

// search lists what a figure's sentence could mean, and scores each meaning. A score never depends on the figure's value, which would
// let a wrong figure choose the meaning that suits it.
type search struct {
	view
	choice.Sheet
	blame    choice.Sheet
	reading  reading
	recorded bool // for fitting
	wide     bool
	widths   widths

	family        string // of the figure's unit
	operations    []*operation
	format, words choice.Table
	operands      []*operand
	sized         []sizing
	repeats       choice.Term

	candidates []candidate
	top        source // the likeliest meaning
	topScore   float32
	best       source // the likeliest that fits
	bestScore  float32
	depth      float32 // how far below the top a meaning still matters
}

// widths bound a search. Of two ranked lists it joins the ith with the jth only while i×j is within the width, and likewise for three.
type widths struct{ columns, measures, values, pairs, operands, withOperand int }

var (
	narrowWidths = widths{columns: 4, measures: 6, values: 12, pairs: 6, operands: 6}
	wideWidths   = widths{columns: 36, measures: 160, values: 600, pairs: 160, operands: 30, withOperand: 40}
)

// candidate is what weighing needs of a meaning.
type candidate struct {
	value      float64
	score, fit float32
}

// source is where a value comes from.
type source struct {
	support    Support
	exact      float64
	operation  string // that it is the result of, if any
	table      *table
	measure    *measure
	rows, base *rowSet // base is what the rows are compared with, or taken from
	reason             // for the rows
}

type ranked struct{ choice.Term }

func (r *ranked) score() float32 { return r.Score }

func rank[T interface{ score() float32 }](all []T) {
	slices.SortStableFunc(all, func(a, b T) int { return cmp.Compare(b.score(), a.score()) })
}

// run lists the meanings of a figure: in a narrow search only the few likeliest.
func (s *search) run(f *figure, wide bool) evidence {
	s.begin(f, wide)
	s.readOperands()
	tables := s.tables
	if wide {
		tables = slices.Concat(tables, s.joinedTables())
	}
	for _, t := range tables {
		if len(t.Rows) > 0 && !s.spent() {
			s.searchIn(t)
		}
	}
	s.offerOperands()
	return s.weigh()
}

func (s *search) begin(f *figure, wide bool) {
	s.look(f)
	s.reading.read(f, s.rowScale)
	s.Begin(s.models.meaning, s.recorded)
	s.operands, s.sized, s.candidates = s.operands[:0], s.sized[:0], s.candidates[:0]
	s.top, s.topScore, s.best, s.bestScore = source{}, -math.MaxFloat32, source{}, -math.MaxFloat32
	s.wide, s.widths, s.depth = wide, narrowWidths, 6
	if wide { // the more digits a figure has, the less likely a meaning that can explain it
		s.widths, s.depth = wideWidths, float32(min(11-math.Log(s.reading.coarseness), 22))
	}
	switch f.unit {
	case percent:
		s.family, s.operations = "relative", percentOperations
	case points:
		s.family, s.operations = "relative", pointOperations
	case plain, times:
		s.family, s.operations = "plain", plainOperations
	}
	s.noteFormat()
	s.format.Fill(&s.Sheet)
	s.noteWords()
	s.words.Fill(&s.Sheet)
	s.repeats = s.says("repeats a figure", "")
	s.work += 400 * (s.end - s.first + len(s.heading(f.token)))
}

// says scores how the words around the figure call for a slot.
func (s *search) says(name, role string) choice.Term { return s.words.In(name, role) }

// suits scores how the figure's format does.
func (s *search) suits(name, role string) choice.Term { return s.format.In(name, role) }

// matters reports whether a meaning of about that score could change the verdict. Fitting needs the others too, or it would not
// learn to keep them down.
func (s *search) matters(score float32) bool {
	const belowBest = 5
	return !s.spent() && (s.Recording() || score > s.topScore-s.depth && score > s.bestScore-belowBest)
}

// offer adds a meaning.
func (s *search) offer(t choice.Term, from source) { s.offerOneOf(t, from.exact, from, 1) }

// offerOneOf adds a meaning that has several values. It is scored by a typical one, and part of them are the one in its source.
func (s *search) offerOneOf(t choice.Term, typical float64, from source, part float64) {
	size := math.Abs(typical)
	if s.work += 20; !(size < math.MaxFloat64) {
		return
	}
	if !s.f.isRelative() && s.f.scale == 1 && s.f.smaller == nil {
		t = s.Sum(t, s.suits("value", shapeOf(size)))
	} else if s.f.isRelative() && size >= 100 {
		t = s.Sum(t, s.suits("100% or more", from.operation))
	}
	if size == 0 {
		t = s.Sum(t, s.suits("zero", ""))
	}
	if slices.ContainsFunc(s.neighbours, func(n neighbour) bool { return nearlyEqual(size, math.Abs(n.exact)) && n.hasSource() }) {
		t = s.Sum(t, s.repeats)
	}
	fit := part * s.reading.fit(math.Abs(from.exact))
	s.Option(t, fit)
	s.candidates = append(s.candidates, candidate{size, t.Score, float32(fit)})
	if t.Score > s.topScore {
		s.top, s.topScore = from, t.Score
	}
	if fit > 0 && t.Score+float32(math.Log(fit)) > s.bestScore {
		s.best, s.bestScore = from, t.Score+float32(math.Log(fit))
	}
}

func shapeOf(size float64) string {
	switch {
	case size == math.Trunc(size):
		return "whole"
	case size < 0.01:
		return "tiny"
	case size < 1:
		return "below 1"
	case size < 100:
		return "below 100"
	}
	return "100 or more"
}
