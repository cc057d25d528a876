package check

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"
	"golang.org/x/sync/errgroup"

	"github.com/genietrail/genietrail/internal/check/internal/db"
	"github.com/genietrail/genietrail/internal/optional"
	"github.com/genietrail/genietrail/internal/secret"
	"github.com/genietrail/genietrail/internal/trace"
)

const (
	judgesAtOnce     = 4
	judgementLease   = 2 * judgeTimeout
	maxJudgeAttempts = 5
)

// sampled goes by the trace's id, which is a hash, so every replica and every run picks the same turns.
func sampled(id uuid.UUID, rate float64) bool {
	return float64(binary.BigEndian.Uint32(id[:])) < rate*(math.MaxUint32+1)
}

// queueJudgements notes what the chosen judges have not yet seen of the sampled traces, and drops their verdicts on what
// they saw before.
func (s *Service) queueJudgements(ctx context.Context, tx pgx.Tx, traces []trace.Trace, checks byProject, chosen func(Check) bool) error {
	judges := func(c Check) bool { return c.Enabled && c.Kind.Judged() && chosen(c) }
	if !slices.ContainsFunc(traces, func(t trace.Trace) bool { return slices.ContainsFunc(checks[t.ProjectID], judges) }) {
		return nil
	}
	judge, err := db.New(tx).GetJudge(ctx)
	if err != nil || !judge.Enabled {
		return err
	}
	p := db.QueueJudgementsParams{Now: s.Now()}
	for i := range traces {
		for _, c := range checks[traces[i].ProjectID] {
			if t := &traces[i]; judges(c) && !t.RowsExpired && sampled(t.ID, judge.SampleRate) {
				digest := promptFor(c, &subject{Trace: t}, judge.SendRows).digest()
				p.TraceIds, p.CheckIds, p.Digests = append(p.TraceIds, t.ID), append(p.CheckIds, c.id), append(p.Digests, digest)
			}
		}
	}
	queued, err := db.New(tx).QueueJudgements(ctx, p)
	if err != nil {
		return fmt.Errorf("queue judgements: %w", err)
	}
	outdated := map[uuid.UUID][]int32{}
	for _, row := range queued {
		outdated[row.TraceID] = append(outdated[row.TraceID], row.CheckID)
	}
	var entries []entry
	for i := range traces {
		if ids := outdated[traces[i].ID]; ids != nil {
			entries = append(entries, entry{Summary: &traces[i].Summary, evaluated: ids})
		}
	}
	_, err = update(ctx, tx, entries, checks, false)
	return err
}

// RunJudges asks the model about the turns that wait for it, newest first.
func (s *Service) RunJudges(ctx context.Context) error {
	for {
		judge, err := db.New(s.Pool).GetJudge(ctx)
		switch {
		case err != nil:
			return fmt.Errorf("read the judge's settings: %w", err)
		case !judge.Enabled:
			return db.New(s.Pool).DropJudgements(ctx, "The judge was turned off.", s.Now())
		case judge.CountedDay.Equal(s.today()) && judge.Requests >= judge.DailyCap:
			return db.New(s.Pool).DropJudgements(ctx, capReached, s.Now())
		case judge.PausedUntil.After(s.Now()) || secret.Lost(judge.Endpoint):
			return nil
		}
		claimed, err := db.New(s.Pool).ClaimJudgements(ctx, s.Now().Add(judgementLease), s.Now(), judgesAtOnce)
		if err != nil || len(claimed) == 0 {
			return err
		}
		var group errgroup.Group
		for _, job := range claimed {
			group.Go(func() error { return s.judgeOne(ctx, judge, job) })
		}
		if err := group.Wait(); err != nil {
			return err
		}
	}
}

const capReached = "The judge's daily cap was reached."

func (s *Service) judgeOne(ctx context.Context, judge db.Judge, job db.ClaimJudgementsRow) error {
	traces, err := s.Traces.Outgoing(ctx, []uuid.UUID{job.TraceID})
	if err != nil || len(traces) == 0 {
		return err
	}
	checks, err := checksOf(ctx, s.Pool, traces)
	if err != nil {
		return err
	}
	t, result := &subject{Trace: &traces[0]}, notChecked("The check was turned off.")
	c := Check{id: job.CheckID}
	if i := slices.IndexFunc(checks[t.ProjectID], func(c Check) bool { return c.id == job.CheckID && c.Enabled }); i >= 0 {
		c = checks[t.ProjectID][i]
		result, err = s.ask(ctx, judge, c, promptFor(c, t, judge.SendRows))
	}
	down, isOutage := errors.AsType[outage](err)
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case errors.Is(err, errCapReached):
		result = notChecked(capReached)
	case isOutage:
		if err := db.New(s.Pool).PauseJudge(ctx, down.Error(), s.Now()); err != nil || job.Attempts < maxJudgeAttempts {
			return err
		}
		result = notChecked("The judge kept failing: " + down.Error() + ".")
	case err != nil:
		return err
	case result.Verdict != NotChecked:
		if err := db.New(s.Pool).ResumeJudge(ctx); err != nil {
			return fmt.Errorf("note that the judge answers: %w", err)
		}
	}
	return s.storeJudgement(ctx, job, c, result, checks)
}

// storeJudgement locks the trace's results first, as an import does. A trace that has changed in what was judged has
// another digest by then, and stays queued.
func (s *Service) storeJudgement(ctx context.Context, job db.ClaimJudgementsRow, c Check, result Result, checks byProject) error {
	traces, err := s.Traces.ByID(ctx, []uuid.UUID{job.TraceID})
	if err != nil || len(traces) == 0 {
		return err
	}
	e := entry{Summary: &traces[0].Summary}
	e.add(c, result.Verdict)
	p := db.SettleJudgementParams{
		TraceID: job.TraceID, CheckID: job.CheckID, Digest: job.Digest, Reason: result.Evidence, Judged: result.Verdict != NotChecked,
		Topic: optional.NonZero(result.Topic),
	}
	tx, err := s.Pool.Begin(ctx)
	if err != nil {
		return fmt.Errorf("store a judgement: %w", err)
	}
	defer tx.Rollback(ctx)
	if taken, err := update(ctx, tx, []entry{e}, checks, false); err != nil || len(taken) == 0 {
		return err
	}
	if settled, err := db.New(tx).SettleJudgement(ctx, p); err != nil || settled == 0 {
		return err
	}
	return tx.Commit(ctx)
}

func judgedResult(c Check, verdict Verdict, judgements []db.ListJudgementsRow) Result {
	i := slices.IndexFunc(judgements, func(j db.ListJudgementsRow) bool { return j.CheckID == c.id })
	switch {
	case i < 0:
		return notChecked("The turn was not sent to the judge: it is outside the sample, or came before the judge was on.")
	case judgements[i].DueAt != nil:
		return notChecked("The turn is waiting for the judge.")
	}
	return Result{Verdict: verdict, Evidence: judgements[i].Reason, Topic: optional.OrZero(judgements[i].Topic)}
}
