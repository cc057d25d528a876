package grounded

import (
	"slices"
	"strings"
)

// naming is a mention that bears on the figure.
type naming struct {
	*mention
	kind, place string
}

const (
	nearestMentions = 8
	lookBack        = 6  // sentences, for the subject of one that names none
	mostNamed       = 40 // groups, for one figure
)

// readNamings takes the nearest mentions of the figure's sentence, and those of its heading, its intro and an earlier sentence.
func (s *subject) readNamings() {
	own := s.mentionsAt(s.first, s.end)
	for len(own) > nearestMentions {
		if s.f.token-own[0].first > own[len(own)-1].first-s.f.token {
			own = own[1:]
		} else {
			own = own[:len(own)-1]
		}
	}
	s.addNamings(own)
	s.addNamings(s.mentionsAt(s.headingSpan()))
	s.addNamings(s.mentionsAt(s.introSpan()))
	sentence := s.tokens[s.f.token].sentence
	for at := sentence - 1; at >= max(0, sentence-lookBack); at-- {
		in := &s.sentences[at]
		earlier := s.mentionsAt(in.first, in.end)
		if at == s.in.intro && len(earlier) > 0 {
			break
		}
		if len(earlier) > 0 && (!in.listed || !s.in.listed || len(own) == 0) && at != s.in.header {
			s.addNamings(earlier[max(0, len(earlier)-nearestMentions/2):])
			break
		}
	}
}

func (s *subject) addNamings(mentions []mention) {
	for i := range mentions[:min(len(mentions), nearestMentions)] {
		m := &mentions[i]
		n := naming{m, "named", s.place(m.first)}
		if m.end <= s.f.token && s.inSentence(m.first) {
			n.place = s.place(m.end - 1)
		}
		behind := func(other mention) bool {
			before := other.first < s.f.token
			return other.dimension == m.dimension && other.set != m.set && (other.first > m.first) == before && (m.first < s.f.token) == before
		}
		switch {
		case m.set == s.all, m.first == s.f.token && m.hint:
			continue
		case m.hint && s.tokens[m.first].numeral:
			n.kind = "hinted by a number"
		case s.isHomonym(m):
			n.kind = "hinted"
		case s.isInList(mentions, i):
			n.kind = "listed"
		case slices.ContainsFunc(mentions, behind):
			n.kind = "named behind another"
		case m.dimension.part != label:
			n.kind = "dated"
		}
		s.namings = append(s.namings, n)
	}
}

// isInList knows "Spain, Italy and France".
func (p *prose) isInList(mentions []mention, i int) bool {
	return i > 0 && p.areListed(&mentions[i-1], &mentions[i]) || i+1 < len(mentions) && p.areListed(&mentions[i], &mentions[i+1])
}

func (p *prose) areListed(a, b *mention) bool {
	if a.dimension != b.dimension || a.set == b.set || b.first-a.end > 3 || b.first < a.end {
		return false
	}
	between := p.tokens[a.end:b.first]
	return len(between) == 0 || slices.ContainsFunc(between, func(t token) bool { return t.is(cueJoin | cueOr | cueWith | cueLink) }) &&
		!slices.ContainsFunc(between, func(t token) bool { return t.amount || t.is(cueThan|cueFromTo) })
}

// pick is some rows that names lead to.
type pick struct {
	*rowSet
	kind string
	link [2]string // the words before and between two names
}

const namedRows = "named rows"

// addNamed adds each way to take at most one pick from each dimension: "Spain", "March" and "Spain in March".
func (s *subject) addNamed() {
	picks := []pick{{rowSet: s.allRows(), kind: namedRows}}
	for i, n := range s.namings {
		if slices.ContainsFunc(s.namings[:i], func(seen naming) bool { return seen.dimension == n.dimension }) {
			continue
		}
		options := s.picksIn(slices.DeleteFunc(slices.Clone(s.namings[i:]), func(m naming) bool { return m.dimension != n.dimension }))
		for _, before := range picks {
			for _, option := range options {
				p := option
				if before.kind != namedRows {
					p = before
				}
				p.rowSet = s.both(option.rowSet, before.rowSet)
				if len(p.rows) > 0 && len(picks) < mostNamed && !slices.ContainsFunc(picks, func(known pick) bool { return known.rowSet == p.rowSet }) {
					picks = append(picks, p)
				}
			}
		}
	}
	for _, p := range picks[1:] {
		if p.link != [2]string{} {
			s.Note("names after", p.link[0], p.kind)
			s.Note("names linked by", p.link[1], p.kind)
		}
		s.add(p.rowSet, reason{kind: p.kind})
	}
}

// picksIn returns, for the namings of one dimension, each name, the periods before it, each list and range of names, and all together.
func (s *subject) picksIn(namings []naming) (picks []pick) {
	list, every := namings[0].set, namings[0].set
	for i, m := range namings {
		if picks = append(picks, pick{rowSet: m.set, kind: namedRows}); m.prior != nil {
			picks = append(picks, pick{rowSet: m.prior, kind: "period before"})
		}
		if m.yearBefore != nil {
			picks = append(picks, pick{rowSet: m.yearBefore, kind: "period a year before"})
		}
		if i == 0 {
			continue
		}
		last := namings[i-1].mention
		link := [2]string{s.lead(last.first).stem(), s.near(last.end-1, 1).stem()}
		if m.first == last.end {
			link[1] = firstRune(strings.TrimSpace(s.before(m.first)))
		}
		if s.areListed(last, m.mention) {
			list = s.either(list, m.set)
			picks = append(picks, pick{list, "listed rows", link})
		} else {
			list = m.set
		}
		if gap := m.first - last.end; gap >= 0 && gap <= 2 && last.set != m.set {
			picks = append(picks, pick{s.between(last.set, m.set, m.dimension), "range of names", link})
		}
		if s.tokens[m.first].sentence == s.tokens[namings[0].first].sentence {
			every = s.either(every, m.set)
		}
	}
	return append(picks, pick{rowSet: every, kind: "all named rows"})
}

// addListed adds all the rows that the latest list or table names, and those of the sentence's other figures.
func (s *subject) addListed() {
	const longestList = 30
	var rows []int
	at := s.tokens[s.f.token].sentence - 1
	for skipped := 0; at >= 0 && !s.sentences[at].listed && skipped < 2; skipped++ {
		at--
	}
	for end := at - longestList; at >= max(0, end) && s.sentences[at].listed; at-- {
		if named := s.mentionsAt(s.sentences[at].first, s.sentences[at].end); len(named) > 0 {
			rows = append(rows, named[0].set.rows...)
		}
	}
	s.add(s.setOf(sorted(rows)), reason{kind: "rows of the list"})
	rows = nil
	for _, n := range s.neighbours {
		if n.table == s.table && n.rows != nil && n.rows != s.all {
			rows = append(rows, n.rows.rows...)
		}
	}
	s.add(s.setOf(sorted(rows)), reason{kind: "rows of the figures"})
}
