package privacy

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/google/uuid"

	"github.com/genietrail/genietrail/internal/parse"
	"github.com/genietrail/genietrail/internal/privacy/internal/db"
	"github.com/genietrail/genietrail/internal/problem"
	"github.com/genietrail/genietrail/internal/trace"
)

const maxNameBytes = 320

// Person is one person under all their ids and addresses, with what is stored of them.
type Person struct {
	IDs       []string `json:"ids" nullable:"false"`
	Addresses []string `json:"addresses" nullable:"false"`
	Turns     int64    `json:"turns"`
	Comments  int      `json:"comments" doc:"On other people's turns"`
	Caveat    string   `json:"caveat,omitempty" doc:"Why some of their turns may not have been found"`

	digests  map[trace.Digest]bool
	userIDs  []string  // as their traces and comments spell them
	lastSeen time.Time // their newest turn or comment, by Databricks' clock
}

// add takes an id or an address for the person's.
func (p *Person) add(who string) {
	list := &p.IDs
	if who = strings.ToLower(who); trace.IsAddress(who) {
		list = &p.Addresses
	}
	if !slices.Contains(*list, who) {
		*list, p.digests[trace.DigestOf(who)] = append(*list, who), true
	}
}

// roster is everyone whom the database knows of.
type roster struct {
	askers     []db.ListAskersRow
	commenters []string
	erasures   []db.Erasure
}

func (s *Service) roster(ctx context.Context) (r roster, err error) {
	q := db.New(s.Pool)
	if r.askers, err = q.ListAskers(ctx); err == nil {
		r.commenters, err = q.ListCommenters(ctx)
	}
	if err == nil {
		r.erasures, err = q.ListErasures(ctx)
	}
	if err != nil {
		return r, fmt.Errorf("list the people who are known: %w", err)
	}
	return r, nil
}

// keysOf returns what identifies an asker. A display name does not, since two people may share one.
func keysOf(asker db.ListAskersRow) []string {
	if trace.IsAddress(asker.Name) {
		return []string{asker.UserID, asker.Name}
	}
	return []string{asker.UserID}
}

// complete adds all that the roster links to what is known of a person.
func (r roster) complete(p *Person) {
	known := func(who string) bool { return p.digests[trace.DigestOf(who)] }
	for grown := true; grown; {
		before := len(p.digests)
		p.userIDs = []string{}
		r.addErased(p)
		for _, asker := range r.askers {
			if keys := keysOf(asker); slices.ContainsFunc(keys, known) {
				p.userIDs = append(p.userIDs, asker.UserID)
				for _, key := range keys {
					p.add(key)
				}
			}
		}
		grown = len(p.digests) > before
	}
	for _, id := range r.commenters {
		if known(id) {
			p.add(id)
			p.userIDs = append(p.userIDs, id)
		}
	}
}

// addErased adds the digests under which the person was erased before.
func (r roster) addErased(p *Person) {
	for _, theirs := range r.erasures {
		if !p.digests[trace.Digest(theirs.Digest)] {
			continue
		}
		for _, other := range r.erasures {
			if other.ID == theirs.ID {
				p.digests[trace.Digest(other.Digest)] = true
			}
		}
	}
}

// knows reports whether an id or an address is on the roster.
func (r roster) knows(who string) bool {
	same := func(other string) bool { return strings.EqualFold(who, other) }
	return slices.ContainsFunc(r.askers, func(a db.ListAskersRow) bool { return slices.ContainsFunc(keysOf(a), same) }) ||
		slices.ContainsFunc(r.commenters, same) ||
		slices.ContainsFunc(r.erasures, func(e db.Erasure) bool { return trace.Digest(e.Digest) == trace.DigestOf(who) })
}

// named returns the ids of the askers who have a display name.
func (r roster) named(name string) (ids []string) {
	for _, asker := range r.askers {
		if !trace.IsAddress(name) && strings.EqualFold(parse.Person(asker.Name), name) && !strings.EqualFold(asker.UserID, name) {
			ids = append(ids, asker.UserID)
		}
	}
	slices.Sort(ids)
	return slices.Compact(ids)
}

// caveat says where turns of the person may be hiding under an id or an address that we could not link to them.
func (r roster) caveat(p *Person) string {
	switch {
	case len(p.IDs) == 0 && (len(r.commenters) > 0 || slices.ContainsFunc(r.askers, func(a db.ListAskersRow) bool { return !trace.IsAddress(a.Name) })):
		return "No workspace gave this person's id, and some people are known only by theirs. If the person used a Genie space, repeat this with their id."
	case len(p.Addresses) == 0 && slices.ContainsFunc(r.askers, func(a db.ListAskersRow) bool { return trace.IsAddress(a.UserID) }):
		return "No workspace gave this person's e-mail address, and some people are known only by theirs. Repeat this with their address."
	}
	return ""
}

// Identify finds the person with an id, an address or a display name. It asks the workspaces for what the database lacks.
func (s *Service) Identify(ctx context.Context, typed string) (Person, error) {
	who := strings.ToLower(parse.Person(typed))
	if who == "" || len(who) > maxNameBytes || strings.ContainsFunc(who, unicode.IsControl) {
		return Person{}, problem.Invalid("user", "give one person's id or e-mail address")
	}
	r, err := s.roster(ctx)
	if err != nil {
		return Person{}, err
	}
	p := Person{IDs: []string{}, Addresses: []string{}, digests: map[trace.Digest]bool{}}
	known, namesakes := r.knows(who), r.named(who)
	switch {
	case len(namesakes) > 1:
		return Person{}, problem.Invalid("user", "%d people have this name: give one of their ids, %s", len(namesakes), strings.Join(namesakes, " or "))
	case len(namesakes) == 1:
		p.add(namesakes[0])
	}
	if known || len(namesakes) == 0 {
		p.add(who)
	}
	r.complete(&p)
	found, unanswered, err := s.askWorkspaces(ctx, p)
	if err != nil {
		return Person{}, err
	}
	if !known && len(namesakes)+len(found) == 0 {
		return Person{}, unknown(unanswered)
	}
	for _, key := range found {
		p.add(key)
	}
	r.complete(&p)
	p.Caveat = r.caveat(&p)
	return p, s.count(ctx, &p)
}

func unknown(unanswered []string) error {
	if len(unanswered) > 0 {
		return problem.Invalid("user", "no stored turn or comment has this id or name, and %s would not say whether it is a user's: "+
			"give the user_id that one of the person's traces shows", strings.Join(unanswered, ", "))
	}
	return problem.Invalid("user", "no stored turn or comment has this id or name, and no connected workspace knows it: give the person's id or whole e-mail address")
}

func (s *Service) count(ctx context.Context, p *Person) error {
	turns, err := db.New(s.Pool).SummarizeTurns(ctx, p.userIDs)
	if err != nil {
		return fmt.Errorf("count a person's turns: %w", err)
	}
	comments, err := s.Comments(ctx, *p)
	p.Turns, p.Comments, p.lastSeen = turns.Turns, len(comments), turns.Newest
	for _, c := range comments {
		if c.Comment.At.After(p.lastSeen) {
			p.lastSeen = c.Comment.At
		}
	}
	return err
}

// Turns returns the ids of a person's traces, oldest first.
func (s *Service) Turns(ctx context.Context, p Person) ([]uuid.UUID, error) {
	ids, err := db.New(s.Pool).TurnsOf(ctx, p.userIDs)
	if err != nil {
		return nil, fmt.Errorf("list a person's turns: %w", err)
	}
	return ids, nil
}

// Comment is what a person wrote on someone else's turn.
type Comment struct {
	TraceID uuid.UUID     `json:"trace_id"`
	Comment trace.Comment `json:"comment"`
}

// Comments returns a person's comments on other people's turns.
func (s *Service) Comments(ctx context.Context, p Person) ([]Comment, error) {
	rows, err := db.New(s.Pool).CommentsOf(ctx, p.userIDs, false)
	if err != nil {
		return nil, fmt.Errorf("list a person's comments: %w", err)
	}
	comments := make([]Comment, len(rows))
	for i, row := range rows {
		comments[i].TraceID = row.TraceID
		if err := json.Unmarshal(row.Comment, &comments[i].Comment); err != nil {
			return nil, fmt.Errorf("read a comment: %w", err)
		}
	}
	return comments, nil
}
