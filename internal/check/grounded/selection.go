package grounded

import (
	"math"
	"slices"
)

// selection is some rows that a figure may be about.
type selection struct {
	*rowSet
	doubt doubt
}

const (
	nearestMentions = 6  // of a long sentence, to each figure
	lookBack        = 6  // sentences, for the subject of one that names none
	mostSelections  = 48 // for one figure
	fewRows         = 20 // in a table so small that any row may be meant
	fewColumns      = 6  // likewise
)

// subject is a figure's sentence as it bears on one table.
type subject struct {
	*checker
	*table
	scope
	first, end int // the tokens of the figure's clause
	cues       cue
	doubts     []doubt // of each column
	selections []selection
	named      bool // the sentence names rows
}

// scopeIn reads no more of the sentence than it takes to tell whether a cell fits.
func (c *checker) scopeIn(t *table) *subject {
	t.findMentions(c.prose)
	s := &subject{checker: c, table: t, cues: c.cuesOf(c.trial.figure)}
	s.named = len(s.mentionsIn(c.tokens[c.trial.token].sentence)) > 0
	s.readScope()
	return s
}

func (c *checker) subjectOf(t *table) *subject {
	p, i := c.prose, c.trial.token
	in := p.sentences[p.tokens[i].sentence]
	words, heading := p.tokens[in.first:in.end], p.heading(i)
	s := c.scopeIn(t)
	s.doubts, s.selections = make([]doubt, len(t.columns)), make([]selection, 0, 8)
	c.counts = s.bounded && s.countsThings() && c.trial.direction == 0 && !s.says(cueAverage|cueMedian|cuePer)
	anyNamed := false
	for k := range t.columns {
		isNamed := t.columns[k].isNamedIn(words) || t.columns[k].isNamedIn(heading)
		s.doubts[k], anyNamed = unless(isNamed, 1), anyNamed || isNamed && t.columns[k].values != nil
	}
	if !anyNamed && len(t.measures) <= fewColumns {
		for _, col := range t.measures {
			s.doubts[col.index] = 0
		}
	}
	for _, col := range t.measures {
		if col.rate && (c.trial.unit == percent || c.trial.unit == points) {
			s.doubts[col.index] = 0
		}
	}
	s.selectNamed()
	return s
}

// cuesOf returns what a figure's sentence, and its heading in a Markdown table, announce.
func (c *checker) cuesOf(f *figure) cue {
	in := &c.sentences[c.tokens[f.token].sentence]
	cues := in.cues | f.direction
	if in.intro >= 0 {
		cues |= c.sentences[in.intro].cues
	}
	for _, t := range c.heading(f.token) {
		cues |= t.cues
	}
	return cues
}

func (s *subject) says(c cue) bool { return s.cues&c != 0 }

func (s *subject) add(set *rowSet, d doubt) {
	if len(set.rows) == 0 {
		return
	}
	s.work += len(set.rows)
	for i := range s.selections {
		if known := &s.selections[i]; slices.Equal(known.rows, set.rows) {
			known.doubt = min(known.doubt, d+s.age)
			return
		}
	}
	if len(s.selections) < mostSelections {
		s.selections = append(s.selections, selection{set, d + s.age})
	}
}

// mentionsIn returns a sentence's mentions, at most the nearest few to the figure.
func (s *subject) mentionsIn(sentence int) []mention {
	from := func(token int) int {
		i, _ := slices.BinarySearchFunc(s.mentions, token, func(m mention, token int) int { return m.first - token })
		return i
	}
	in := s.mentions[from(s.sentences[sentence].first):from(s.sentences[sentence].end)]
	for len(in) > nearestMentions {
		if s.trial.token-in[0].first > in[len(in)-1].first-s.trial.token {
			in = in[1:]
		} else {
			in = in[:len(in)-1]
		}
	}
	return in
}

// selectNamed selects all rows, those that the sentence names or quotes from, and those that it takes over from an earlier one.
func (s *subject) selectNamed() {
	sentence := s.tokens[s.trial.token].sentence
	own := s.mentionsIn(sentence)
	s.add(s.allRows(), unless(!s.named || s.says(cueTotal|cueAverage), 1))
	s.combine(own, 0)
	for _, pin := range s.pins {
		if pin.table == s.table && pin.sentence == sentence {
			s.add(s.oneRow(pin.row), 0)
		}
	}
	if header := s.sentences[sentence].header; header >= 0 { // a pivot names rows in its headings
		inHeading := slices.DeleteFunc(slices.Clone(s.mentionsIn(header)), func(m mention) bool { return s.tokens[m.first].cell != s.tokens[s.trial.token].cell })
		s.combine(slices.Concat(own, inHeading), 0)
	}
	if intro := s.sentences[sentence].intro; intro >= 0 && len(s.mentionsIn(intro)) > 0 {
		s.combine(slices.Concat(own, s.mentionsIn(intro)), 0)
	}
	for earlier := sentence - 1; earlier >= max(0, sentence-lookBack); earlier-- {
		if inherited := s.mentionsIn(earlier); len(inherited) > 0 {
			s.combine(slices.Concat(own, inherited), unless(!s.named, 1))
			break
		}
	}
}

// combine selects each way to take at most one mention from each dimension. Leaving a dimension out is doubtful.
func (s *subject) combine(mentions []mention, d doubt) {
	type partial struct {
		set     *rowSet
		skipped bool
	}
	partials := []partial{{}}
	for i, m := range mentions {
		if slices.ContainsFunc(mentions[:i], func(seen mention) bool { return seen.dimension == m.dimension }) {
			continue
		}
		options := s.optionsIn(m.dimension, mentions)
		next := make([]partial, 0, len(partials)*(len(options)+1))
		for _, before := range partials[:min(len(partials), mostSelections)] {
			narrowed := false
			for _, set := range options {
				if before.set != nil {
					set = &rowSet{rows: intersect(before.set.rows, set.rows)}
				}
				if len(set.rows) > 0 {
					next, narrowed = append(next, partial{set, before.skipped}), true
				}
			}
			next = append(next, partial{before.set, before.skipped || narrowed})
		}
		partials = next
	}
	for _, found := range partials {
		if found.set != nil {
			s.add(found.set, d+unless(!found.skipped, 1))
		}
	}
}

// optionsIn returns the rows of each mention in a dimension, of all of them together, and of the span between two dates.
func (s *subject) optionsIn(dim dimension, mentions []mention) []*rowSet {
	var options []*rowSet
	var together []int
	var prior *rowSet
	for _, m := range mentions {
		if m.dimension == dim && !slices.Contains(options, m.set) {
			options, together, prior = append(options, m.set), append(together, m.set.rows...), m.prior
		}
	}
	if len(options) < 2 {
		if prior != nil && s.says(cueChange) && dim.part == finestPart(mentions) { // "fell in May" compares with April
			return append(options, prior)
		}
		return options
	}
	slices.Sort(together)
	together = slices.Compact(together)
	if dim.part != label && len(options) == 2 && s.says(cueTotal|cueAverage|cueFromTo) {
		options = append(options, &rowSet{rows: s.allRows().rows[together[0] : together[len(together)-1]+1]})
	}
	return append(options, &rowSet{rows: together})
}

func finestPart(mentions []mention) datePart {
	return slices.MaxFunc(mentions, func(a, b mention) int { return int(a.dimension.part - b.dimension.part) }).dimension.part
}

// selectDescribed selects the rows that the sentence describes without naming them.
func (s *subject) selectDescribed() {
	scopes := []selection{{s.allRows(), unless(!s.named, 1)}}
	for _, sel := range s.selections[1:] {
		if sel.doubt == s.age && len(sel.rows) > 1 && len(scopes) < 3 {
			scopes = append(scopes, selection{sel.rowSet, 0})
		}
	}
	for _, scope := range slices.Backward(scopes) {
		s.selectRanked(scope)
		s.selectBounded(scope)
	}
	if s.says(cueRest) {
		for _, sel := range s.selections[1:] {
			s.add(s.rest(sel.rowSet), sel.doubt)
		}
	}
	s.selectSpans()
	if !s.named || s.says(cueChange) && !s.namesBothSides() || s.isOpen() {
		s.selectProminent()
	}
}

// selectSpans selects "since April", "through May" and "from June 10 to June 20".
func (s *subject) selectSpans() {
	all := s.allRows().rows
	for _, sel := range s.selections {
		if s.isDated() && len(sel.rows) == 2 {
			s.add(&rowSet{rows: all[sel.rows[0] : sel.rows[1]+1]}, sel.doubt+1)
		}
	}
	for _, m := range s.mentionsIn(s.tokens[s.trial.token].sentence) {
		if m.dimension.part != label {
			d := unless(s.says(cueSince), 2)
			s.add(&rowSet{rows: all[m.set.rows[0]:]}, d)
			s.add(&rowSet{rows: all[:m.set.rows[len(m.set.rows)-1]+1]}, d)
			s.add(&rowSet{rows: all[:m.set.rows[0]]}, d+1)
			s.add(&rowSet{rows: all[m.set.rows[len(m.set.rows)-1]+1:]}, d+1)
		}
	}
}

// likelyColumns returns the measures that the sentence names, or all of a few.
func (s *subject) likelyColumns() []*column {
	if len(s.measures) <= fewColumns || len(s.measures) <= 2*fewColumns && (len(s.Rows) <= fewRows || s.trial.broad) {
		return s.measures
	}
	likely := slices.DeleteFunc(slices.Clone(s.measures), func(c *column) bool { return s.doubts[c.index] > 0 })
	return likely[:min(len(likely), 2*fewColumns)]
}

// selectRanked selects "the top 10", "the five largest" and "the last 7 days".
func (s *subject) selectRanked(scope selection) {
	in := s.sentences[s.tokens[s.trial.token].sentence]
	for i := in.first; i < in.end; i++ {
		n, whole := s.integer(i)
		if !whole {
			n = s.tokens[i].count
		}
		if s.tokens[i].hash == weekHash && s.near(i, -1).is(cueRank) {
			n = 7
		}
		if i == s.trial.token || n < 2 || n >= len(scope.rows) {
			continue
		}
		announced := s.near(i, -1).is(cueRank) || s.near(i, 1).is(cueRank) || s.isSuperlativeCount(i)
		if !announced && whole && !s.near(i, -1).is(cueLink) {
			continue
		}
		d := scope.doubt + unless(announced, 1)
		ends := func(rows []int, d doubt) {
			if n < len(rows) {
				s.add(&rowSet{rows: slices.Sorted(slices.Values(rows[:n]))}, d)
				s.add(&rowSet{rows: slices.Sorted(slices.Values(rows[len(rows)-n:]))}, d)
			}
		}
		ends(scope.rows, d)
		for _, c := range s.likelyColumns() {
			s.work += 10 * len(scope.rows)
			ends(c.ranked(scope.rows), d+s.doubts[c.index])
		}
		if s.spent() {
			return
		}
	}
}

// selectBounded selects "above 80", "grew", "at a loss" and "with no failures".
func (s *subject) selectBounded(scope selection) {
	where := func(d doubt, keep func(row int) bool) {
		s.work += len(scope.rows)
		if rows := filter(scope.rows, keep); len(rows) < len(scope.rows) {
			s.add(&rowSet{rows: rows}, scope.doubt+d)
		}
	}
	columns := s.likelyColumns()
	var earlier []selection // that meet one condition, which the next may narrow
	for _, f := range s.neighbours(s.trial.figure, 0) {
		first := len(s.selections)
		for _, c := range columns {
			bound, ok := c.bound(f)
			if !ok {
				continue
			}
			side, d := 1.0, s.doubts[c.index]-scope.doubt // the bound is anchor enough
			if f.side&cueUnder != 0 {
				side = -1
			}
			where(d, func(row int) bool { return side*c.values[row] > side*bound })
			where(d, func(row int) bool { return side*c.values[row] >= side*bound })
		}
		meeting := slices.Clone(s.selections[first:])
		for _, a := range earlier {
			for _, b := range meeting {
				s.add(&rowSet{rows: intersect(a.rows, b.rows)}, max(a.doubt, b.doubt)-s.age)
			}
		}
		if len(meeting) > 0 {
			earlier = meeting
		}
	}
	if s.isAboutAll() && !s.isOpen() {
		return
	}
	for i, c := range columns {
		where(1, func(row int) bool { return c.values[row] < 0 })
		where(s.doubts[c.index]+unless(s.says(cueQuantifier), 1), func(row int) bool { return c.values[row] == 0 || math.IsNaN(c.values[row]) })
		if s.trial.direction != 0 && s.trial.unit == percent { // a change, not a share of the rows
			continue
		}
		if where(1+s.doubts[c.index], func(row int) bool { return c.values[row] > 0 }); !s.says(cueUp | cueDown) {
			continue
		}
		if mean := s.summarize(s.allRows(), c).mean(); s.says(cueAverage) {
			where(s.doubts[c.index], func(row int) bool { return c.values[row] > mean })
			where(s.doubts[c.index], func(row int) bool { return c.values[row] < mean })
		}
		for _, other := range columns[:i] {
			if c.resembles(other, 4) {
				where(0, func(row int) bool { return c.values[row] > other.values[row] })
				where(0, func(row int) bool { return c.values[row] < other.values[row] })
			}
		}
	}
}

// bound returns the value at which "more than 500" would part the column's rows.
func (c *column) bound(f *figure) (float64, bool) {
	if f.side == 0 {
		return 0, false
	}
	for _, meaning := range f.meanings {
		value := meaning.value * f.scale
		if f.unit == percent && c.mayBeFraction() && value/100 >= c.low && value/100 <= c.top {
			return value / 100, true
		}
		if value >= c.low && value <= c.top {
			return value, true
		}
	}
	return 0, false
}

// selectProminent selects the rows that an answer may speak of in words that we do not recognise.
func (s *subject) selectProminent() {
	last := len(s.Rows) - 1
	for _, sel := range s.selections {
		if row := sel.rows[0]; len(sel.rows) == 1 && sel.doubt == 0 && (s.isDated() || s.says(cueChange)) {
			s.add(s.oneRow(max(row-1, 0)), unless(s.isDated(), 1)+1)
			s.add(s.oneRow(min(row+1, last)), 2)
		}
	}
	for _, c := range s.likelyColumns() {
		whole, d := s.summarize(s.allRows(), c), s.doubts[c.index]+unless(s.says(cueExtreme) && !s.named, 1)
		s.add(s.oneRow(whole.topmost), d)
		s.add(s.oneRow(whole.lowest), d)
	}
	for _, row := range []int{0, min(1, last), max(0, last-1), last} {
		s.add(s.oneRow(row), unless(!s.named, 1)+unless(s.isDated() && s.says(cueChange), 1))
	}
	if len(s.Rows) <= fewRows {
		for row := range s.Rows {
			s.add(s.oneRow(row), unless(len(s.Rows) <= 3 || len(s.Rows) <= 6 && !s.named, unless(!s.named, 1)+1))
		}
	}
}
