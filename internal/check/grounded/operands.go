package grounded

import (
	"math"
	"slices"
	"strconv"

	"github.com/genietrail/genietrail/internal/check/grounded/choice"
)

// operation makes one value of two.
type operation struct {
	name      string
	support   Support
	of        func(x, y float64) float64
	symmetric bool
	rates     [2]bool // which of x and y are percentages
	scales    bool
	ofRows    bool // it also compares two groups
}

var (
	plainOperations = []*operation{
		{name: "x-y", support: Difference, of: minus.of, ofRows: true},
		{name: "x:y", support: Ratio, of: quotient.of, scales: true, ofRows: true},
		{name: "score", support: Difference, of: minus.of, rates: [2]bool{true, true}}, // promoters less detractors
		{name: "x+y", support: Total, of: plus.of, symmetric: true},
		{name: "x*y", support: Total, of: product.of, scales: true, symmetric: true},
		{name: "x*y%", support: Share, of: portion.of, rates: [2]bool{false, true}},
		{name: "x*(1-y%)", support: Difference, of: lessened.of, rates: [2]bool{false, true}},
		{name: "x*(1+y%)", support: Total, of: func(x, y float64) float64 { return x * (1 + y/100) }, rates: [2]bool{false, true}},
	}
	share             = &operation{name: "share", support: Share, of: func(x, y float64) float64 { return 100 * x / y }, ofRows: true}
	pointsApart       = &operation{name: "x%-y%", support: Difference, of: minus.of, rates: [2]bool{true, true}, ofRows: true}
	pointOperations   = []*operation{pointsApart, plainOperations[0]}
	percentOperations = []*operation{
		share,
		{name: "change", support: Change, of: func(x, y float64) float64 { return 100 * growth.of(x, y) }, ofRows: true},
		pointsApart,
		{name: "x%+y%", support: Total, of: plus.of, symmetric: true, rates: [2]bool{true, true}},
		{name: "x:(x+y)", support: Share, of: func(x, y float64) float64 { return 100 * partOf.of(x, y) }},
	}
)

// takes reports whether an operand can be the operation's x, or on side 1 its y.
func (op *operation) takes(o *operand, side int) bool {
	return o.rate == op.rates[side] && (!o.factor || op.scales && side == 1)
}

// operand is a value from outside a table that a figure may be worked out from.
type operand struct {
	value  float64
	quoted float64 // as the answer rounded it
	rate   bool
	table  *table // that it is a total of
	stated bool
	factor bool // it only multiplies or divides
	part   choice.Part
	ranked
}

// readOperands ranks the figures nearby that have a source or are round, the question's, the lengths of the periods that the
// sentence speaks of, and where there are several results their totals.
func (s *search) readOperands() {
	for _, n := range s.neighbours {
		if n.hasSource() || n.isRound(2) && s.inSentence(n.token) {
			s.Note("operand", n.place, n.alike)
			s.Note("operand from", string(n.support), "")
			s.addFigure(n.figure)
		}
	}
	if s.wide {
		s.readFurtherOperands()
	}
	rank(s.operands)
}

func (s *search) readFurtherOperands() {
	for i := 0; i < min(len(s.figures), mostNeighbours) && s.figures[i].start < s.answerAt; i++ {
		if g := &s.figures[i]; !isYear(int(g.value())) {
			s.Note("operand", "question", "")
			s.addFigure(g)
		}
	}
	for i := s.first; i < s.end; i++ {
		t := &s.tokens[i]
		if at, found := s.figureAt(i); found && s.figures[at].noClaim && !t.named && !isYear(int(s.figures[at].value())) {
			s.Note("operand that is no claim", s.place(i), "")
			s.addFigure(&s.figures[at])
		}
		if t.count > 0 {
			s.Note("operand in words", s.place(i), "")
			s.addConstant(float64(t.count))
		}
		for _, n := range t.periods {
			s.Note("period", s.place(i), s.near(i, -1).stem())
			s.Note("period", t.stem(), strconv.Itoa(int(n)))
			s.addConstant(n)
		}
	}
	for _, n := range []float64{100, 1000, 60, 1e6} {
		s.Note("constant", strconv.Itoa(int(n)), s.near(s.f.last, 1).stem())
		s.Note("constant", "", "")
		s.addConstant(n)
	}
	for _, t := range s.tables {
		for _, c := range t.measures[:min(len(t.measures), 2*mostPickers)] {
			if len(s.tables) > 1 && len(t.Rows) > 0 && (!c.rate || len(t.Rows) == 1) {
				(&subject{search: s, table: t}).noteNaming(c)
				s.Note("total of a result", bucket(len(t.Rows)), "")
				sum := t.summarize(t.allRows(), c).sum
				s.addOperand(&operand{value: sum, quoted: sum, rate: c.rate, table: t})
			}
		}
	}
}

func (s *search) addFigure(g *figure) {
	kind, _ := g.format()
	s.Note("operand is", kind, "")
	s.Note("operand after", s.lead(g.token).stem(), "")
	s.Note("operand before", s.near(g.last, 1).stem(), "")
	o := &operand{value: g.value(), quoted: g.value(), rate: g.unit == percent, stated: true}
	if g.hasSource() {
		o.value = math.Abs(g.exact)
	}
	if len(g.meanings) > 1 && (!g.hasSource() || o.value > 30*o.quoted) { // 1.000 is a thousand
		o.quoted = max(g.meanings[0].value, g.meanings[1].value) * g.scale
	}
	if !g.hasSource() || o.value > 2*o.quoted || o.quoted > 2*o.value { // the rows are in another unit
		o.value = o.quoted
	}
	s.addOperand(o)
}

func (s *search) addConstant(n float64) {
	if s.f.isRelative() || slices.ContainsFunc(s.operands, func(o *operand) bool { return o.value == n }) {
		s.Discard()
		return
	}
	s.addOperand(&operand{value: n, quoted: n, factor: true})
}

func (s *search) addOperand(o *operand) {
	o.part = s.Part()
	o.Term = s.In(o.part, "operand", "")
	s.operands = append(s.operands, o)
}

// offerOperands offers what follows from two operands.
func (s *search) offerOperands() {
	base := s.says("two operands", "")
	for i, x := range s.operands {
		for j, y := range s.operands[:min(len(s.operands), s.widths.operands/(i+1))] {
			for _, op := range s.operations {
				if i == j || !x.stated && !y.stated || op.symmetric && i > j && !y.factor || !op.takes(x, 0) || !op.takes(y, 1) {
					continue
				}
				roles := s.Sum(x.Term, y.Term, s.In(x.part, op.name, "x"), s.In(y.part, op.name, "y"))
				sum := s.Sum(base, roles, s.says(op.name, ""), s.suits(op.name, "two operands"), s.sizes(op, x.value, y.value))
				exact := op.of(x.value, y.value)
				from := source{support: op.support, exact: exact, operation: op.name}
				if s.reading.fit(math.Abs(exact)) == 0 { // the answer may have worked with its own rounded figures
					from.exact = op.of(x.quoted, y.quoted)
				}
				s.offerOneOf(sum, exact, from, 1)
			}
		}
	}
}

// sizes scores how the two values of an operation compare, such as that a change is a fall.
func (s *search) sizes(op *operation, x, y float64) choice.Term {
	order := "rises"
	if x < y {
		order = "falls"
	}
	size := "alike"
	switch ratio := math.Abs(x / y); {
	case ratio > 300, ratio < 1.0/300:
		size = "far apart"
	case ratio > 12, ratio < 1.0/12:
		size = "apart"
	}
	for _, known := range s.sized {
		if known.operation == op && known.order == order && known.size == size {
			return known.Term
		}
	}
	t := s.Sum(s.says(order, ""), s.suits(op.name, order), s.suits(op.name, size))
	s.sized = append(s.sized, sizing{op, order, size, t})
	return t
}

type sizing struct {
	*operation
	order, size string
	choice.Term
}
