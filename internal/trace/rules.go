package trace

import (
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/genietrail/genietrail/internal/trace/internal/db"
)

// Digest stands for a person's id or address in the record of an erasure. It needs no key, so none can be lost.
type Digest [sha256.Size]byte

// DigestOf returns the digest of an id or an address, whatever its case.
func DigestOf(who string) Digest {
	return sha256.Sum256([]byte("genietrail erasure\x00" + strings.ToLower(strings.TrimSpace(who))))
}

// IsAddress reports whether a name is an e-mail address. Unlike a display name, that is one person's alone.
func IsAddress(name string) bool {
	local, domain, found := strings.Cut(name, "@")
	return found && local != "" && domain != "" && !strings.Contains(name, " ")
}

// Rules say which turns may be stored, and in what form. The zero Rules allow everything.
type Rules struct {
	projects map[string]db.ListProjectRulesRow
	spaces   map[[2]string]time.Time // by workspace and space: what was asked before has expired
	erased   map[Digest]time.Time    // what the person asked or wrote until then is erased
}

// Rules returns the rules as they stand now.
func (s *Store) Rules(ctx context.Context) (Rules, error) {
	rules, err := s.rulesIn(ctx, s.pool)
	if err != nil {
		return Rules{}, fmt.Errorf("read the privacy rules: %w", err)
	}
	return rules, nil
}

func (s *Store) rulesIn(ctx context.Context, conn db.DBTX) (Rules, error) {
	q := db.New(conn)
	if exists, err := q.AnyRule(ctx); err != nil || !exists {
		return Rules{}, err
	}
	r := Rules{map[string]db.ListProjectRulesRow{}, map[[2]string]time.Time{}, map[Digest]time.Time{}}
	projects, err := q.ListProjectRules(ctx, s.now())
	if err != nil {
		return r, err
	}
	for _, project := range projects {
		r.projects[project.ProjectID] = project
	}
	spaces, err := q.ListExpiredSpaces(ctx)
	if err != nil {
		return r, err
	}
	for _, space := range spaces {
		r.spaces[[2]string{space.WorkspaceID, space.SpaceID}] = space.ExpiredBefore
	}
	erasures, err := q.ListErasures(ctx)
	for _, erasure := range erasures {
		r.erased[Digest(erasure.Digest)] = erasure.ErasedAt
	}
	return r, err
}

// Admits reports whether a turn may be stored: it has not expired, and its asker was not erased after asking it.
func (r Rules) Admits(t *Summary) bool { return !r.expires(t) && !r.erases(t) }

func (r Rules) expires(t *Summary) bool {
	isNew := t.ImportedAt.IsZero() // a stored turn answers to its own project, which may not be the space's
	return t.OccurredAt.Before(r.projects[t.ProjectID].KeptFrom) ||
		isNew && t.SpaceID != nil && t.OccurredAt.Before(r.spaces[[2]string{t.WorkspaceID, *t.SpaceID}])
}

func (r Rules) erases(t *Summary) bool {
	return t.UserID != nil && r.erasedSince(*t.UserID, t.OccurredAt) ||
		t.UserName != nil && IsAddress(*t.UserName) && r.erasedSince(*t.UserName, t.OccurredAt)
}

func (r Rules) erasedSince(who string, at time.Time) bool {
	if len(r.erased) == 0 {
		return false
	}
	until, erased := r.erased[DigestOf(who)]
	return erased && !at.After(until)
}

// Conform gives a trace, in place, the form in which it may be stored, and reports whether that changed it. Doing it again
// changes nothing. A trace that has lost its rows or been masked stays so under any rules, so that a re-read is a no-op.
func (r Rules) Conform(t *Trace) (changed bool) {
	if erased := func(c Comment) bool { return r.erasedSince(c.UserID, c.At) }; slices.ContainsFunc(t.Comments, erased) {
		t.Comments, changed = slices.DeleteFunc(slices.Clone(t.Comments), erased), true
	}
	project := r.projects[t.ProjectID]
	if t.RowsExpired || t.OccurredAt.Before(project.RowsFrom) {
		changed = changed || !t.RowsExpired
		t.expireRows()
	}
	if t.Masked || project.MaskSensitive {
		changed = t.mask() || changed
	}
	return changed
}

// admit returns what may be stored of a batch. The lock is taken before the rules are read, and held to the commit: a write
// either sees a new rule, or has committed before whoever made the rule, under Lock, looks for what it forbids.
func (s *Store) admit(ctx context.Context, tx pgx.Tx, batch Batch) (Batch, error) {
	if len(batch.Added)+len(batch.Changed) == 0 {
		return Batch{}, nil
	}
	if err := HoldRules(ctx, tx); err != nil {
		return Batch{}, err
	}
	rules, err := s.rulesIn(ctx, tx)
	if err != nil {
		return Batch{}, err
	}
	erased, err := rules.noteErased(ctx, db.New(tx), batch)
	return Batch{Added: rules.allowed(batch.Added, erased), Changed: rules.allowed(batch.Changed, erased)}, err
}

// allowed returns the traces that may be stored, in the form that they may have.
func (r Rules) allowed(traces []Trace, erased []uuid.UUID) []Trace {
	kept := make([]Trace, 0, len(traces))
	for i := range traces {
		if r.Admits(&traces[i].Summary) && !slices.Contains(erased, traces[i].ID) {
			kept = append(kept, traces[i])
			r.Conform(&kept[len(kept)-1])
		}
	}
	return kept
}

// noteErased notes the batch's turns that name an erased person, and returns those that were noted before. A turn may have
// been stored before its source said who asked, and a later span of it may not say so again.
func (r Rules) noteErased(ctx context.Context, q *db.Queries, batch Batch) ([]uuid.UUID, error) {
	if len(r.erased) == 0 {
		return nil, nil
	}
	var named, namedSpans, otherSpans []uuid.UUID
	for _, t := range slices.Concat(batch.Added, batch.Changed) {
		switch erased := r.erases(&t.Summary); {
		case erased && t.Telemetry != nil:
			named, namedSpans = append(named, t.ID), append(namedSpans, t.ID)
		case erased:
			named = append(named, t.ID)
		case t.Telemetry != nil:
			otherSpans = append(otherSpans, t.ID)
		}
	}
	if len(named)+len(otherSpans) == 0 {
		return nil, nil
	}
	if err := q.AddErasedTraces(ctx, named, namedSpans); err != nil {
		return nil, err
	}
	return q.ListErasedTraces(ctx, otherSpans)
}
