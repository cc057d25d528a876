package trace

import (
	"context"
	"fmt"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/genietrail/genietrail/internal/page"
)

const (
	week = 7 * 24 * time.Hour
	// glanceRows is how many of the newest traces are tried before the search index is.
	glanceRows = 1500
	// maxHits is how many matches one look-up in the search index may fetch, unless the page is larger.
	maxHits = 2500

	newestFirst = " ORDER BY t.occurred_at DESC, t.id DESC"
)

type position struct {
	At time.Time
	ID uuid.UUID
}

// List returns the traces that the filter selects and the scope may see, newest first.
func (s *Store) List(ctx context.Context, scope Scope, filter Filter, req page.Request) (page.List[Summary], error) {
	where, err := filter.conditions(scope, s.now())
	if err != nil {
		return page.List[Summary]{}, err
	}
	after, err := page.After[position](req)
	if err != nil {
		return page.List[Summary]{}, err
	}
	var summaries []Summary
	err = pgx.BeginTxFunc(ctx, s.pool, pgx.TxOptions{IsoLevel: pgx.RepeatableRead, AccessMode: pgx.ReadOnly}, func(tx pgx.Tx) error {
		f := &finder{tx: tx, where: where, before: after, want: req.Size() + 1}
		if err := f.find(ctx); err != nil {
			return err
		}
		rows, _ := tx.Query(ctx, selectSummary()+" FROM traces t WHERE t.id = ANY ($1::uuid[])"+newestFirst, f.found)
		summaries, err = pgx.CollectRows(rows, func(row pgx.CollectableRow) (summary Summary, err error) {
			err = scanSummary(row, &summary)
			if !scope.Admin {
				summary.Redact()
			}
			return summary, err
		})
		return err
	})
	if err != nil {
		return page.List[Summary]{}, fmt.Errorf("list traces: %w", err)
	}
	return page.Cut(req, summaries, func(last Summary) position { return position{last.OccurredAt, last.ID} }), nil
}

// finder finds the newest traces that meet some conditions. Walking back in time is quick when many do, and the search
// index when few do. The planner cannot tell which it is for a piece of text, or for filters that go together, so the
// finder tries each way with a bound on its work.
type finder struct {
	tx     pgx.Tx
	where  *conditions
	want   int
	found  []uuid.UUID
	before *position // found holds all that there is down to here; nil at the start of the list
}

func (f *finder) find(ctx context.Context) error {
	if c := f.where; c.phrase == "" && (len(c.terms) == 0 || len(c.clauses) > 0) {
		return f.walk(ctx, f.remaining())
	}
	newest, err := f.glance(ctx)
	if err != nil || f.missing() == 0 || f.before == nil {
		return err
	}
	if f.where.phrase != "" {
		terms, err := f.textTerms(ctx, f.where.phrase)
		if err != nil {
			return err
		}
		if f.where.terms = append(f.where.terms, terms...); len(f.where.terms) == 0 {
			return f.walk(ctx, f.remaining())
		}
	}
	return f.search(ctx, newest)
}

// search takes the rest from the search index. It looks back twice as far as the matches since newest suggest.
func (f *finder) search(ctx context.Context, newest time.Time) error {
	// The look-ups use the index whatever the statistics say, and are too short to gain from workers or compiling.
	if _, err := f.tx.Exec(ctx, "SET LOCAL enable_seqscan = off; SET LOCAL max_parallel_workers_per_gather = 0; SET LOCAL jit = off"); err != nil {
		return err
	}
	var oldest time.Time
	err := f.tx.QueryRow(ctx, "SELECT greatest(min(occurred_at), $1) FROM traces", f.where.from).Scan(&oldest)
	for tries := 0; err == nil && tries < 2 && len(f.found) > 0; tries++ {
		reach := 2 * float64(newest.Sub(f.before.At)) * float64(f.missing()) / float64(len(f.found))
		if reach < float64(f.before.At.Sub(oldest)) {
			err = f.collect(ctx, f.before.At.Add(-time.Duration(reach)).Truncate(week))
		}
	}
	if err != nil {
		return err
	}
	return f.collect(ctx, oldest.Truncate(week))
}

func (f *finder) missing() int { return f.want - len(f.found) }

// remaining returns the conditions for the traces that have not been looked at.
func (f *finder) remaining() *conditions {
	c := f.where.clone()
	if f.before != nil {
		c.addBound("(t.occurred_at, t.id) < (?::timestamptz, "+c.bind(f.before.ID)+"::uuid)", f.before.At)
	}
	return c
}

// take keeps the first of the hits, as many as are missing.
func (f *finder) take(hits []position) {
	for _, hit := range hits[:min(len(hits), f.missing())] {
		f.found = append(f.found, hit.ID)
	}
}

func (f *finder) positions(ctx context.Context, query string, args []any) ([]position, error) {
	rows, _ := f.tx.Query(ctx, query, args...)
	return pgx.CollectRows(rows, func(row pgx.CollectableRow) (p position, err error) {
		err = row.Scan(&p.At, (*[16]byte)(&p.ID))
		return p, err
	})
}

// walk leaves the way to the planner, which has every index but the search index.
func (f *finder) walk(ctx context.Context, c *conditions) error {
	hits, err := f.positions(ctx, fmt.Sprintf("SELECT t.occurred_at, t.id FROM traces t WHERE %s%s LIMIT %d", c, newestFirst, f.missing()), c.args)
	f.take(hits)
	return err
}

// glance tries the newest traces, and leaves f.before nil if there are no others. It returns the time of the first.
func (f *finder) glance(ctx context.Context) (newest time.Time, err error) {
	c := f.remaining()
	rows, _ := f.tx.Query(ctx, fmt.Sprintf(`SELECT * FROM (
			SELECT t.occurred_at, t.id, (%[1]s) IS TRUE AS hit, row_number() OVER () AS n
			FROM (SELECT * FROM traces t WHERE %[2]s LIMIT %[3]d) t) t
		WHERE hit OR n IN (1, %[3]d) LIMIT %[4]d`, allOf(c.indexed), allOf(c.bounds, c.clauses)+newestFirst, glanceRows, f.want+1), c.args...)
	var (
		at   position
		hit  bool
		n    int
		hits []position
	)
	_, err = pgx.ForEachRow(rows, []any{&at.At, (*[16]byte)(&at.ID), &hit, &n}, func() error {
		if n == 1 {
			newest = at.At
		}
		if hit {
			hits = append(hits, at)
		}
		return nil
	})
	f.take(hits)
	if f.before = nil; n == glanceRows {
		f.before = &at
	}
	return newest, err
}

// collect takes the matches back to the start of a week from the search index. Where they are too many to fetch and
// sort, it splits the time, down to a week that is so full of them that walking it is quick.
func (f *finder) collect(ctx context.Context, start time.Time) error {
	if f.missing() == 0 || *f.before == (position{At: start}) || f.before.At.Before(start) {
		return nil
	}
	latest := f.before.At.Truncate(week)
	if f.before.ID == uuid.Nil {
		latest = latest.Add(-week)
	}
	c := f.remaining()
	c.addBound("t.occurred_at >= ?", start)
	limit := max(maxHits, 2*f.want)
	hits, err := f.lookUp(ctx, c.clone(), start, latest, limit)
	switch {
	case err != nil:
	case len(hits) < limit:
		f.take(hits)
	case !start.Before(latest):
		err = f.walk(ctx, c)
	default:
		for _, next := range splits(start, latest, hits[0].At, hits[f.missing()-1].At) {
			if err := f.collect(ctx, next); err != nil {
				return err
			}
		}
	}
	f.before = &position{At: start}
	return err
}

// splits divides the weeks from start to latest, given some of their matches: the newest, and one that fills the page.
// The middle bounds the steps where the index hands out the oldest first.
func splits(start, latest, newest, enough time.Time) []time.Time {
	newest, enough = newest.Truncate(week), enough.Truncate(week)
	switch middle := start.Add(latest.Sub(start) / 2).Truncate(week).Add(week); {
	case !enough.Before(middle):
		return []time.Time{enough}
	case newest.Before(middle):
		return []time.Time{middle, newest.Add(week), newest, enough}
	}
	return []time.Time{newest.Add(week), newest, enough}
}

// lookUp returns matches from the search index, newest first: all, or any that fill the limit. OFFSET 0 keeps the other indexes out of it.
func (f *finder) lookUp(ctx context.Context, c *conditions, start, latest time.Time, limit int) ([]position, error) {
	if latest.Sub(start) < maxAlternatives*week {
		var weeks []time.Time
		for w := start; !w.After(latest); w = w.Add(week) {
			weeks = append(weeks, w)
		}
		c.terms = append(c.terms, term{weekColumn + " && ?::timestamptz[]", weeks})
	}
	terms := make([]string, len(c.terms))
	for i, t := range c.terms {
		terms[i] = c.fill(t.clause, t.value)
	}
	return f.positions(ctx, fmt.Sprintf(`SELECT * FROM (
		SELECT t.occurred_at, t.id FROM (SELECT * FROM traces t WHERE %s OFFSET 0) t WHERE %s LIMIT %d) t`+newestFirst,
		allOf(terms), c, limit), c.args)
}
