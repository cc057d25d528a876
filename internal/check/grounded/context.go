package grounded

import (
	"strings"
)

// noteFormat notes how the figure is written, and the shape of what it is about.
func (s *search) noteFormat() {
	kind, digits := s.f.format()
	s.Note("always", "", "")
	s.Note("format", kind, "")
	s.Note("format", kind, digits)
	for _, c := range []cue{s.f.hedge, s.f.direction} {
		if c != 0 {
			s.Note("marked", kind, className(c))
		}
	}
	if len(s.tables) > 0 {
		t := s.tables[0]
		s.Note("rows", kind, bucket(len(t.Rows)))
		if len(t.Rows) > fewRows && len(t.measures) > 0 {
			s.Note("many rows", kind, digits)
		}
		s.Note("measures", kind, bucket(len(t.measures)))
		if t.isDated() {
			s.Note("dated", kind, "")
		}
	}
	s.Note("results", bucket(len(s.tables)), "")
}

// noteWords notes what the words around the figure say about its working.
func (s *search) noteWords() {
	f := s.f
	kind, _ := f.format()
	s.noteFormat()
	s.noteWord("previous", s.lead(f.token))
	s.noteWord("next", s.near(f.last, 1))
	s.Note("opening", s.lead(f.token-min(1, f.token-s.in.first)).stem(), s.near(f.token, -1).stem())
	s.Note("closing", s.near(f.last, 1).stem(), s.near(f.last, 2).stem())
	if at := strings.LastIndexAny(s.before(f.token), "(:,+-−/"); at >= 0 {
		s.Note("mark before", firstRune(s.before(f.token)[at:]), "")
	}
	if strings.HasPrefix(s.text[f.end:], "/") {
		s.Note("mark after", "/", "")
	}
	for i := s.first; i < s.end; i++ {
		if (i < f.token || i > f.last) && !s.tokens[i].named {
			s.noteWordAt(i)
		}
	}
	s.Note("strange words", bucket(s.countInClause(func(t *token) bool { return t.strange })), "")
	s.Note("names", bucket(s.countInClause(func(t *token) bool { return t.named })), "")
	s.Note("columns named", kind, s.columnsNamed())
	s.noteSurroundings()
}

// noteSurroundings notes the heading, the intro, the question, and how the figures nearby were worked out.
func (s *search) noteSurroundings() {
	for first, end := s.headingSpan(); first < end; first++ {
		s.noteWord("clause", &s.tokens[first])
		s.noteWord("heading", &s.tokens[first])
	}
	for first, end := s.introSpan(); first < end; first++ {
		s.noteWord("intro", &s.tokens[first])
	}
	for first, end := s.questionSpan(); first < end; first++ {
		for _, class := range s.tokens[first].classes {
			s.Note("class", "question", class)
		}
	}
	for _, n := range s.neighbours {
		if s.Note(n.alike, n.place, ""); n.operation != "" {
			s.Note(n.alike, n.place, n.operation)
		} else if n.measure != nil {
			s.Note(n.alike, n.place, n.measure.aggregate.name)
		}
	}
}

func (s *search) noteWordAt(i int) {
	t, side := &s.tokens[i], placesAfter[inClause]
	if i < s.f.token {
		side = placesBefore[inClause]
	}
	kind := "class"
	if t.namesColumn { // the "total" of total_revenue announces nothing
		kind = "class of a column"
	}
	for _, class := range t.classes {
		s.Note(kind, s.place(i), class)
		if s.distance(i) <= inClause {
			s.Note(kind, "clause", class)
		}
	}
	if t.numeral {
		return
	}
	if t.strange && s.isProperName(i) {
		s.Note("proper name", s.place(i), "")
	}
	next := s.near(i, 1)
	if s.distance(i) <= inClause && i+1 != s.f.token && next != noToken && !next.named && (t.cues != 0 || next.cues != 0 || s.after(i) == "") {
		s.Note("words", t.stem(), next.stem())
	}
	if t.namesRow {
		s.Note("what a row is", s.place(i), s.lead(i).stem())
	}
	if ending := []rune(t.text); len(ending) > 9 { // Monatsmittel
		s.Note("ending", string(ending[len(ending)-6:]), "")
	}
	if t.topic != "" && s.distance(i) <= inClause {
		s.Note("topic", side, t.topic)
	}
	if s.Note("word", "sentence", t.stem()); s.distance(i) <= inClause {
		s.Note("word", "clause", t.stem())
		s.Note("word", side, t.stem())
	}
}

func (s *search) noteWord(place string, t *token) {
	if t.named {
		s.Note("class", place, "a row")
		return
	}
	if t.namesColumn {
		s.Note("class", place, "a column")
	}
	if t.namesRow {
		s.Note("class", place, "what a row is")
	}
	s.Note("word", place, t.stem())
	for _, class := range t.classes {
		s.Note("class", place, class)
	}
}

// columnsNamed says how many columns of numbers the figure's clause names before it, and after it.
func (s *search) columnsNamed() string {
	var counts [2]int
	for _, t := range s.tables {
		for _, c := range t.measures {
			for i := s.first; i < s.end; i++ {
				if side := 0; s.distance(i) <= inClause && s.tokens[i].namesColumn && c.isNamedBy(&s.tokens[i]) {
					if i > s.f.token {
						side = 1
					}
					counts[side]++
					break
				}
			}
		}
	}
	return [...]string{"00", "01", "02", "10", "11", "12", "20", "21", "22"}[3*min(counts[0], 2)+min(counts[1], 2)]
}

func firstRune(text string) string {
	for i := range text {
		if i > 0 {
			return text[:i]
		}
	}
	return text
}

func className(c cue) string {
	class, _, _ := strings.Cut(cueWords[c&-c], " ")
	return class
}

// bucket names a count roughly.
func bucket(n int) string {
	switch {
	case n <= 3:
		return "0123"[n : n+1]
	case n <= 7:
		return "4-7"
	case n <= fewRows:
		return "8-20"
	case n <= 100:
		return "21-100"
	}
	return "many"
}
