package check

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/genietrail/genietrail/internal/check/internal/db"
	"github.com/genietrail/genietrail/internal/trace"
)

// The tasks that wait in the backlog for an import to commit.
const (
	findRephrasings = "rephrasings"   // two imports at once cannot see each other's turns
	recheckNumbers  = "earlier_turns" // reading a conversation would hold the import up
	runExpressions  = "expressions"   // and so could these
)

const (
	backlogLease = time.Minute
)

// observe runs the built-in checks within the write, while the traces are at hand, and queues the rest.
func (s *Service) observe(ctx context.Context, tx pgx.Tx, batch trace.Batch) error {
	traces := slices.Concat(batch.Added, batch.Changed)
	checks, err := checksOf(ctx, tx, traces)
	if err != nil {
		return err
	}
	prepared, entries := tests{}, make([]entry, len(traces))
	backlog := map[string][]uuid.UUID{}
	for i := range traces {
		var tasks []string
		entries[i], tasks = firstLook(&subject{Trace: &traces[i]}, checks[traces[i].ProjectID], prepared)
		for _, task := range tasks {
			backlog[task] = append(backlog[task], traces[i].ID)
		}
	}
	if err := insert(ctx, tx, entries[:len(batch.Added)], checks); err != nil {
		return err
	}
	if err := dropOrphanedMarks(ctx, tx, batch.Changed); err != nil {
		return err
	}
	if _, err := update(ctx, tx, entries[len(batch.Added):], checks, true); err != nil {
		return err
	}
	if err := dropReasons(ctx, tx, batch.Changed); err != nil {
		return err
	}
	for task, ids := range backlog {
		if err := db.New(tx).AddBacklog(ctx, task, ids, s.Now()); err != nil {
			return fmt.Errorf("queue checks: %w", err)
		}
	}
	return s.queueJudgements(ctx, tx, traces, checks, func(Check) bool { return true })
}

// firstLook gives the verdicts that a trace alone allows, and the tasks that are left.
func firstLook(t *subject, checks []Check, prepared tests) (e entry, tasks []string) {
	e.Summary = &t.Summary
	for _, c := range checks {
		switch {
		case !c.Enabled:
		case c.Kind == Expression && !slices.Contains(tasks, runExpressions):
			tasks = append(tasks, runExpressions)
		case c.Kind == BuiltIn:
			result := prepared.run(c, t)
			if needsEarlierTurns(t, result) {
				tasks = append(tasks, recheckNumbers)
				continue
			}
			if c.Name == askedAgain && result.Verdict == Pass {
				tasks = append(tasks, findRephrasings)
			}
			e.add(c, result.Verdict)
		}
	}
	return e, tasks
}

// FinishBuiltIns does what imports have left of the built-in checks.
func (s *Service) FinishBuiltIns(ctx context.Context) error {
	return errors.Join(
		s.drain(ctx, findRephrasings, s.markRephrased),
		s.drain(ctx, recheckNumbers, func(ctx context.Context, ids []uuid.UUID) error { return s.recheck(ctx, ids, named(GroundedNumbers)) }),
	)
}

// RunExpressions runs the projects' own checks on the traces that imports have written.
func (s *Service) RunExpressions(ctx context.Context) error {
	return s.drain(ctx, runExpressions, func(ctx context.Context, ids []uuid.UUID) error {
		return s.recheck(ctx, ids, func(c Check) bool { return c.Kind == Expression })
	})
}

// drain works a task's backlog. A batch that fails, or whose replica dies, falls due again when its lease ends.
func (s *Service) drain(ctx context.Context, task string, do func(context.Context, []uuid.UUID) error) error {
	for {
		batch, err := db.New(s.Pool).ClaimBacklog(ctx, s.Now().Add(backlogLease), task, s.Now())
		if errors.Is(err, pgx.ErrNoRows) {
			return nil
		}
		if err == nil {
			err = do(ctx, batch.TraceIds)
		}
		if err == nil {
			err = db.New(s.Pool).DeleteBacklog(ctx, batch.ID)
		}
		if err != nil {
			return fmt.Errorf("work off the checks' backlog: %w", err)
		}
	}
}

func (s *Service) markRephrased(ctx context.Context, ids []uuid.UUID) error {
	rephrased, err := s.rephrasings(ctx, ids)
	if err != nil {
		return err
	}
	return s.recheck(ctx, slices.Collect(maps.Keys(rephrased)), named(askedAgain))
}

// recheck runs the chosen checks on stored traces. No lock is held while they run.
func (s *Service) recheck(ctx context.Context, ids []uuid.UUID, chosen func(Check) bool) error {
	prepared := tests{}
	portions, err := s.Traces.Portions(ctx, ids)
	if err != nil {
		return err
	}
	for _, ids := range portions {
		traces, err := s.Traces.ByID(ctx, ids)
		if err != nil {
			return err
		}
		checks, err := checksOf(ctx, s.Pool, traces)
		if err != nil {
			return err
		}
		entries, err := s.evaluate(ctx, traces, checks, chosen, prepared)
		if err != nil {
			return err
		}
		err = pgx.BeginFunc(ctx, s.Pool, func(tx pgx.Tx) error {
			if _, err := update(ctx, tx, entries, checks, false); err != nil {
				return err
			}
			return s.queueJudgements(ctx, tx, traces, checks, chosen)
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func (s *Service) evaluate(ctx context.Context, traces []trace.Trace, checks byProject, chosen func(Check) bool, prepared tests) ([]entry, error) {
	due := byProject{}
	for projectID, all := range checks {
		due[projectID] = slices.DeleteFunc(slices.Clone(all), func(c Check) bool { return !c.Enabled || c.Kind.Judged() || !chosen(c) })
	}
	subjects, err := s.subjectsOf(ctx, traces, slices.Concat(slices.Collect(maps.Values(due))...))
	if err != nil {
		return nil, err
	}
	entries := make([]entry, len(subjects))
	for i := range subjects {
		entries[i].Summary = &subjects[i].Summary
		for _, c := range due[subjects[i].ProjectID] {
			if err := ctx.Err(); err != nil {
				return nil, err
			}
			entries[i].add(c, prepared.run(c, &subjects[i]).Verdict)
		}
	}
	return entries, nil
}
