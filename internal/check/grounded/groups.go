package grounded

import (
	"slices"

	"github.com/genietrail/genietrail/internal/check/grounded/choice"
)

// group is some rows that a figure may be about, with the best reason to think so.
type group struct {
	*rowSet
	reason
	why       choice.Part
	relations choice.Part
	ranked
}

// reason is how a group was picked.
type reason struct {
	kind  string
	by    *field  // the column that picked it
	bound *figure // the figure that bounds it
}

const fewRows = 20 // in a table so small that any row may be meant

// readGroups ranks the groups that the sentence names, and in a wide search those that it could be describing.
func (s *subject) readGroups() {
	s.readNamings()
	s.add(s.allRows(), reason{kind: "all rows"})
	s.addNamed()
	for _, n := range s.neighbours {
		if n.table == s.table && n.rows != nil {
			s.add(n.rows, reason{kind: "rows of a figure"})
			s.add(n.base, reason{kind: "base of a figure"})
		}
	}
	if s.wide {
		s.addListed()
		s.addDescribed()
	}
	for _, g := range s.groups {
		s.noteRelations(g.rowSet)
		g.relations = s.Part()
		g.Term = s.Sum(g.Term, s.In(g.relations, "group", ""))
	}
	rank(s.groups)
}

// add takes the features noted so far as part of the reason.
func (s *subject) add(set *rowSet, r reason) {
	if set == nil || len(set.rows) == 0 || set == s.all && len(s.groups) > 0 {
		s.Discard()
		return
	}
	s.work += len(s.Rows)
	s.Note("picked", r.kind, bucket(len(s.Rows)))
	for _, n := range s.neighbours {
		if n.side != 0 && n.figure != r.bound && s.inSentence(n.token) && !n.amountOnly() {
			s.Note("ignores a bound", n.place, s.aptness(n.figure))
			s.Note("ignores a bound", "", s.aptness(n.figure))
		}
	}
	g := &group{rowSet: set, reason: r, why: s.Part()}
	if g.Term = s.Sum(s.In(g.why, "group", ""), s.says(r.kind, "")); r.by != nil {
		g.Term = s.Sum(g.Term, s.In(r.by.part, "picks", ""), s.In(r.by.part, "picks", r.kind))
	}
	if known := s.bySet[set]; known == nil {
		s.groups, s.bySet[set] = append(s.groups, g), g
	} else if g.Score > known.Score {
		*known = *g
	}
}

func (t *table) extentOf(set *rowSet) string {
	switch {
	case set == t.all:
		return "every row"
	case set.single():
		return "one row"
	}
	return "several rows"
}

// aptness tells a figure that could part the rows from one that is just hedged.
func (s *subject) aptness(g *figure) string {
	switch {
	case !g.isRound(2):
		return "precise"
	case len(s.Rows) > 2 && slices.ContainsFunc(s.measures, func(c *column) bool { return c.boundsAt(g) != nil }):
		return "among the values"
	}
	return "beyond the values"
}

// amountOnly knows the 48,000 in "over 48,000 riders", which is a rounded value and bounds nothing.
func (f *figure) amountOnly() bool { return f.measure != nil && (f.sure || !f.isRound(2)) }

// inRole returns the likeliest groups for a role, with their scores in it.
func (s *subject) inRole(role string, most int) []*group {
	groups := make([]*group, min(len(s.groups), 2*most))
	for i := range groups {
		g := *s.groups[i]
		g.Term = s.Sum(g.Term, s.In(g.why, "group", role), s.In(g.relations, "group", role), s.says(s.extentOf(g.rowSet), role))
		groups[i] = &g
	}
	rank(groups)
	return groups[:min(len(groups), most)]
}

// noteRelations notes how some rows lie to those that are named, and to those of the other figures.
func (s *subject) noteRelations(set *rowSet) {
	size := bucket(len(set.rows))
	if set == s.all {
		size = "all"
	}
	s.Note("size", size, bucket(len(s.Rows)))
	for _, n := range s.namings {
		relation := set.relationTo(n.set)
		s.Note(n.kind, n.place, relation)
		if !s.inSentence(n.first) || n.hint {
			continue
		}
		lead := s.lead(n.first)
		s.Note("named after", lead.stem(), relation)
		for _, class := range lead.classes {
			s.Note("named after a class", class, relation)
		}
		s.Note("named before", s.near(n.end-1, 1).stem(), relation)
		if s.isTaken(n.mention) {
			s.Note("taken", n.place, relation)
		}
	}
	for _, n := range s.neighbours {
		if n.table == s.table && n.rows != nil {
			s.Note(n.alike, n.place, set.relationTo(n.rows))
			if n.base != nil {
				s.Note("base of a figure", n.place, set.relationTo(n.base))
			}
		}
	}
	for i := s.first; i < s.end && len(set.rows) > 1; i++ {
		if n, whole := s.integer(i); i != s.f.token && (whole && n == len(set.rows) || s.tokens[i].count == len(set.rows)) {
			s.Note("as many as", s.place(i), "")
		}
	}
}

// isTaken reports whether a like figure of the sentence is about the rows of a mention.
func (s *subject) isTaken(m *mention) bool {
	return slices.ContainsFunc(s.neighbours, func(n neighbour) bool {
		if n.table != s.table || n.rows == nil || n.alike != "like" || !s.inSentence(n.token) {
			return false
		}
		relation := n.rows.relationTo(m.set)
		return relation == equal || relation == within
	})
}
