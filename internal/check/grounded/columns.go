package grounded

import (
	"slices"
	"strings"

	"github.com/genietrail/genietrail/internal/check/grounded/choice"
)

// field is a column as the figure's sentence bears on it.
type field struct {
	*column
	part choice.Part
	ranked
}

// readFields describes each column, and ranks those that hold numbers.
func (s *subject) readFields() {
	for i := range s.columns {
		c := &s.columns[i]
		named := s.noteNaming(c)
		s.noteContents(c)
		if s.addField(c); named && c.values != nil {
			s.named = append(s.named, s.fields[i])
		}
	}
	if s.wide {
		for _, run := range s.findRuns() {
			s.noteRun(run)
			s.addField(run)
		}
	}
	s.numeric = slices.DeleteFunc(slices.Clone(s.fields), func(f *field) bool { return f.values == nil || f.key && s.f.money })
	rank(s.numeric)
}

func (s *subject) addField(c *column) {
	f := &field{column: c, part: s.Part()}
	f.Term = s.In(f.part, "column", "")
	s.fields = append(s.fields, f)
}

// likely returns the best few of the result's own columns of numbers.
func (s *subject) likely(n int) []*field {
	own := slices.DeleteFunc(slices.Clone(s.numeric), func(f *field) bool { return f.members != nil })
	return own[:min(n, len(own))]
}

// noteNaming notes the nearest word on either side that names the column, and any in the heading, the intro and the question.
func (s *subject) noteNaming(c *column) (named bool) {
	for _, side := range []int{-1, 1} {
		kind := "column"
		for i := s.f.token + side; i >= s.first && i < s.end; i += side {
			t := &s.tokens[i]
			if !t.namesColumn {
				continue
			}
			if c.isNamedBy(t) {
				s.Note(kind, s.place(i), s.howWellNamed(c, i))
				s.Note("column after", s.lead(i).stem(), "")
				s.Note("column before", s.near(i, 1).stem(), "")
				s.noteRoleOfName(c, i)
				named = true
				break
			}
			if slices.ContainsFunc(s.measures, func(other *column) bool { return other.isNamedBy(t) }) && !c.isNamedBy(s.near(i, side)) {
				kind = "column behind another"
			}
		}
	}
	for _, span := range []func() (int, int){s.headingSpan, s.introSpan, s.questionSpan} {
		first, end := span()
		if i := slices.IndexFunc(s.tokens[first:end], func(t token) bool { return t.namesColumn && c.isNamedBy(&t) }); i >= 0 {
			s.Note("column", s.place(first+i), s.howWellNamed(c, first+i))
		}
	}
	if !named {
		s.Note("column", "unnamed", "")
	}
	s.noteTopics(c)
	return named
}

// noteRoleOfName notes the kinds of word that stand around a column's name at token i.
func (s *subject) noteRoleOfName(c *column, i int) {
	first, last := i, i
	for c.isNamedBy(s.near(first, -1)) {
		first--
	}
	for c.isNamedBy(s.near(last, 1)) {
		last++
	}
	kind, _ := s.f.format()
	s.Note("column as", s.place(i), kind)
	for _, class := range s.lead(first).classes {
		s.Note("column after a class", class, "")
	}
	for _, class := range s.near(last, 1).classes {
		s.Note("column before a class", class, "")
	}
	for offset := -1; offset >= -4; offset-- { // per paying user
		if t := s.near(first, offset); t.is(cuePer|cueOf|cueThan) && s.distance(first+offset) <= inClause {
			s.Note("column governed by", t.classes[0], s.place(i))
			break
		}
	}
	if s.near(first, -1).numeral && first-1 != s.f.token {
		s.Note("column of another number", s.place(i), "")
	}
}

// noteTopics notes the words that are on the topic of the column's name, or on another.
func (s *subject) noteTopics(c *column) {
	for _, span := range []func() (int, int){s.sentenceSpan, s.headingSpan, s.introSpan} {
		for i, end := span(); i < end && c.topics != nil; i++ {
			t := &s.tokens[i]
			if t.topic == "" || t.named || c.isNamedBy(t) {
				continue
			}
			if slices.Contains(c.topics, t.topic) {
				s.Note("column's topic", s.place(i), "")
				s.Note("column's topic after", s.lead(i).stem(), "")
			}
			for _, topic := range c.topics {
				if s.distance(i) <= inClause || !s.inSentence(i) {
					s.Note("topics", topic, t.topic)
				}
			}
		}
	}
}

// howWellNamed tells whether the words around token i name another column as well as this one, or better.
func (s *subject) howWellNamed(c *column, i int) string {
	const reach = 3
	isExactly := func(c *column) bool {
		return slices.ContainsFunc(c.words, func(word string) bool { return wordAt(word, 0).hash == s.tokens[i].hash })
	}
	for k := range s.columns { // "claims" are the rows of the column claim, whatever was claimed
		if isExactly(&s.columns[k]) && !isExactly(c) {
			return "loosely"
		}
	}
	hits := func(c *column) (n int) {
		for offset := -reach; offset <= reach; offset++ {
			if c.isNamedBy(s.near(i, offset)) {
				n += 8
			}
		}
		return n - min(len(c.words), 7)
	}
	how := "alone"
	for _, other := range s.measures {
		if other != c && other.isNamedBy(&s.tokens[i]) {
			switch own, theirs := hits(c), hits(other); {
			case theirs > own:
				return "worse"
			case theirs == own:
				how = "as well"
			case how == "alone":
				how = "better"
			}
		}
	}
	return how
}

func (c *column) kind() string {
	switch {
	case c.values == nil:
		return "labels"
	case c.whole && isYear(int(c.low)) && isYear(int(c.top)):
		return "years"
	case c.key:
		return "keys"
	case c.top <= 1 && c.whole:
		return "flags"
	case c.top <= 1:
		return "fractions"
	case c.rate:
		return "rates"
	case c.isMoney() && c.isPerUnit():
		return "prices"
	case c.isMoney():
		return "sums of money"
	case slices.Contains(c.topics, "average"):
		return "averages"
	case c.whole && c.top <= 100:
		return "small counts"
	case c.whole && c.top < 1e5:
		return "counts"
	case c.whole:
		return "large counts"
	case c.top <= 100:
		return "small amounts"
	}
	return "amounts"
}

// isPerUnit reports whether the column holds rates, prices or averages, which do not add up.
func (c *column) isPerUnit() bool {
	return c.rate || slices.Contains(c.topics, "average") || slices.Contains(c.topics, "price")
}

func (c *column) isMoney() bool {
	return slices.ContainsFunc(c.topics, func(topic string) bool { return strings.Contains(moneyTopics, " "+topic+" ") })
}

func (s *subject) noteContents(c *column) {
	kind, digits := s.f.format()
	s.Note("holds", c.kind(), kind)
	s.Note("holds", c.kind(), digits)
	if c.values == nil {
		s.Note("column of labels", bucket(c.index), "")
		return
	}
	for _, word := range c.words {
		stem := (&token{text: word}).stem()
		s.Note("name", stem, "")
		s.Note("name", stem, kind)
	}
	for _, topic := range c.topics {
		s.Note("topic", topic, "")
		s.Note("topic", topic, kind)
	}
	if !c.unsorted && len(s.Rows) > 2 {
		s.Note("sorts the rows", "", "")
	}
	if len(s.measures) > 1 && !slices.ContainsFunc(s.measures, func(other *column) bool { return other.top > c.top }) {
		s.Note("largest column", kind, "")
	}
	at := slices.Index(s.measures, c)
	s.Note("position", bucket(at), bucket(len(s.measures)-1-at))
	for _, n := range s.neighbours {
		switch {
		case n.measure == nil:
		case n.measure.a == c && n.measure.b == nil:
			s.Note("column of a figure", n.place, n.alike)
			if next := s.near(s.f.last, 1); next.cues&^cueUnit == 0 && next != noToken && next.hash == s.near(n.last, 1).hash {
				s.Note("column of a figure with the same unit", "", "")
			}
		case n.measure.a == c:
			s.Note("first column of a figure", n.place, n.alike)
		case n.measure.b == c:
			s.Note("second column of a figure", n.place, n.alike)
		}
	}
}

func (s *subject) noteRun(run *column) {
	first, last := run.members[0], run.members[len(run.members)-1]
	named, alike := 0, "of mixed kinds"
	for _, c := range run.members {
		if c.isNamedIn(s.tokens[s.first:s.end]) {
			named++
		}
	}
	if !slices.ContainsFunc(run.members, func(c *column) bool { return c.whole != first.whole }) {
		alike = "of a kind"
	}
	if !slices.ContainsFunc(run.members, func(c *column) bool { return !c.sharesWord(first) }) {
		alike = "of a name"
	}
	left := bucket(len(s.measures) - len(run.members))
	s.Note("run", "", "")
	s.Note("run", bucket(len(run.members)), left)
	s.Note("run", alike, "")
	s.Note("run named", bucket(named), bucket(len(run.members)-named))
	if last == s.measures[len(s.measures)-1] {
		s.Note("run to the end", left, "")
	}
	for _, n := range s.neighbours {
		if n.measure != nil && (n.measure.a == run || n.measure.b == run) {
			s.Note("run of a figure", "", "")
		}
	}
}

func (c *column) sharesWord(other *column) bool {
	return slices.ContainsFunc(c.words, func(word string) bool { return slices.Contains(other.words, word) })
}

// notePair describes two columns that a formula could take.
func (s *subject) notePair(a, b *column) choice.Part {
	s.Note("pair", s.orderOf(a, b), "")
	s.Note("pair", a.kind(), b.kind())
	kind, digits := s.f.format()
	s.Note("pair as", s.orderOf(a, b), kind)
	s.Note("pair as", s.orderOf(a, b), digits)
	s.Note(kind, a.kind(), b.kind())
	for _, x := range a.topics {
		for _, y := range b.topics {
			s.Note("pair of topics", x, y)
		}
	}
	switch gap := b.index - a.index; {
	case slices.Contains(b.members, a):
		s.Note("pair", "a member of b", "")
	case slices.Contains(a.members, b):
		s.Note("pair", "b member of a", "")
	case gap > 0:
		s.Note("pair", "b follows", bucket(gap))
	default:
		s.Note("pair", "b precedes", bucket(-gap))
	}
	if a.sharesWord(b) {
		s.Note("pair", "of a name", "")
	}
	return s.Part()
}
