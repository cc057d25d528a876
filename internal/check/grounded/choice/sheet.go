package choice

// Sheet scores one decision at a time. Note a part's features, close it with Part, and add up parts in their slots.
type Sheet struct {
	model *Model
	rows  []row // the weights of each feature noted
	open  int32 // the first of the part that is not yet closed
	*record
}

// record is how a decision's scores came about, which fitting needs.
type record struct {
	features []Feature
	nodes    []node
	addends  []int32
	options  []option
}

// node is a part in a slot or, without a slot, a sum of the nodes in a span of the addends.
type node struct {
	Part
	slot Slot
}

type option struct {
	Term
	fit float32
}

// Part is some features.
type Part struct{ first, end int32 }

// Term is a score, or a part of one.
type Term struct {
	Score float32
	node  int32
}

// Begin starts a new decision. Only a recorded one can be given to a Trainer.
func (s *Sheet) Begin(m *Model, recorded bool) {
	s.model, s.rows, s.open = m, s.rows[:0], 0
	if r := s.record; !recorded {
		s.record = nil
	} else if r == nil {
		s.record = &record{nodes: []node{{}}} // the zero Term is an empty sum
	} else {
		*r = record{r.features[:0], r.nodes[:1], r.addends[:0], r.options[:0]}
	}
}

// Recording reports whether the decision is being recorded.
func (s *Sheet) Recording() bool { return s.record != nil }

// Note adds a feature to the next part.
func (s *Sheet) Note(a, b, c string) {
	row := s.model.weights[Feature{a, b, c}]
	if s.record != nil {
		s.features = append(s.features, Feature{a, b, c})
	} else if row == nil {
		return
	}
	s.rows = append(s.rows, row)
}

// Part returns the features noted since the last part.
func (s *Sheet) Part() Part {
	p := Part{s.open, int32(len(s.rows))}
	s.open = p.end
	return p
}

// Discard drops the features noted since the last part.
func (s *Sheet) Discard() { s.Part() }

// In scores a part in a slot.
func (s *Sheet) In(p Part, name, role string) (t Term) {
	if p.first == p.end {
		return t
	}
	slot := Slot{name, role}
	if i, known := s.model.slots[slot]; known {
		for _, row := range s.rows[p.first:p.end] {
			t.Score += row.in(i)
		}
	}
	if s.record != nil {
		t.node, s.nodes = int32(len(s.nodes)), append(s.nodes, node{p, slot})
	}
	return t
}

// Table is a part that is scored in many slots, which is quicker done all at once.
type Table struct {
	sheet  *Sheet
	part   Part
	scores []float32
	terms  map[Slot]Term // while recording
}

// Fill takes the features noted since the last part.
func (t *Table) Fill(s *Sheet) {
	t.sheet, t.part, t.terms = s, s.Part(), nil
	t.scores = append(t.scores[:0], make([]float32, len(s.model.slots))...)
	for _, row := range s.rows[t.part.first:t.part.end] {
		for _, w := range row {
			t.scores[w.slot] += w.value
		}
	}
	if s.record != nil {
		t.terms = map[Slot]Term{}
	}
}

// In scores the part in a slot.
func (t *Table) In(name, role string) (term Term) {
	slot := Slot{name, role}
	if t.terms != nil {
		if _, known := t.terms[slot]; !known {
			t.terms[slot] = t.sheet.In(t.part, name, role)
		}
		return t.terms[slot]
	}
	if i, known := t.sheet.model.slots[slot]; known {
		term.Score = t.scores[i]
	}
	return term
}

// Sum adds up terms.
func (s *Sheet) Sum(terms ...Term) (sum Term) {
	for _, t := range terms {
		sum.Score += t.Score
	}
	if s.record != nil {
		first := int32(len(s.addends))
		for _, t := range terms {
			if t.node != 0 {
				s.addends = append(s.addends, t.node)
			}
		}
		sum.node, s.nodes = int32(len(s.nodes)), append(s.nodes, node{Part: Part{first, int32(len(s.addends))}})
	}
	return sum
}

// Option records an option, with the probability that it would lead to what was observed.
func (s *Sheet) Option(t Term, fit float64) {
	if s.record != nil {
		s.options = append(s.options, option{t, float32(fit)})
	}
}
