package check

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/genietrail/genietrail/internal/check/internal/db"
	"github.com/genietrail/genietrail/internal/jobs"
	"github.com/genietrail/genietrail/internal/optional"
	"github.com/genietrail/genietrail/internal/parse"
	"github.com/genietrail/genietrail/internal/problem"
	"github.com/genietrail/genietrail/internal/trace"
)

// History is the kind of the run that applies a check to a project's stored turns.
const History jobs.Kind = "check"

const (
	historyBatch   = 500
	batchesPerStep = 20
	trialSize      = 200
	judgeTrialSize = 3
)

func endOfTime() time.Time { return time.Date(9999, 1, 1, 0, 0, 0, 0, time.UTC) }

// HistoryRequest describes the run of a check over the turns asked in a window, whose ends may be nil.
func HistoryRequest(ctx context.Context, tx pgx.Tx, projectID, name string, from, to *time.Time) (jobs.Request, error) {
	c, err := find(ctx, tx, projectID, name)
	if err != nil {
		return jobs.Request{}, err
	}
	if !c.Enabled {
		return jobs.Request{}, problem.Conflict("%s is off: turn it on first", c.Name)
	}
	if c.Kind.Judged() {
		_, err = judgeIfOn(ctx, tx)
	}
	return jobs.Request{Kind: History, Params: jobs.Params{ProjectID: projectID, Check: c.Name, From: from, To: to}}, err
}

func judgeIfOn(ctx context.Context, conn db.DBTX) (db.Judge, error) {
	judge, err := db.New(conn).GetJudge(ctx)
	if err == nil && !judge.Enabled {
		err = problem.Conflict("no judge is on: set one up in the judge's settings first")
	}
	return judge, err
}

// HistoryStep checks the next turns of a History run, newest first.
func (s *Service) HistoryStep(ctx context.Context, step *jobs.Step) (time.Duration, error) {
	next := db.NewestTracesParams{ProjectID: step.ProjectID, Since: optional.OrZero(step.From), Before: optional.Or(step.To, endOfTime()), Size: historyBatch}
	var progress jobs.Progress
	cursor, err := db.New(s.Pool).GetCursor(ctx, step.ID)
	if errors.Is(err, pgx.ErrNoRows) {
		progress.TurnsTotal, err = db.New(s.Pool).CountTraces(ctx, next.ProjectID, next.Since, next.Before)
	} else {
		next.Before, next.BeforeID = cursor.OccurredAt, cursor.TraceID
	}
	if err != nil {
		return 0, fmt.Errorf("find where the run stands: %w", err)
	}
	for range batchesPerStep {
		ids, err := s.newest(ctx, &next)
		if err == nil {
			err = s.recheck(ctx, ids, named(step.Check))
		}
		if err != nil {
			return 0, err
		}
		progress.TurnsChecked = int64(len(ids))
		err = pgx.BeginFunc(ctx, s.Pool, func(tx pgx.Tx) error {
			if err := db.New(tx).SaveCursor(ctx, step.ID, next.Before, next.BeforeID); err != nil {
				return fmt.Errorf("note where the run stands: %w", err)
			}
			if err := step.Record(ctx, tx, progress); err != nil || len(ids) == historyBatch {
				return err
			}
			return step.Finish(ctx, tx, jobs.Succeeded, "")
		})
		if err != nil || len(ids) < historyBatch {
			return 0, err
		}
		progress = jobs.Progress{}
	}
	return 0, nil
}

// newest returns the next page of a project's traces, and moves next on.
func (s *Service) newest(ctx context.Context, next *db.NewestTracesParams) (ids []uuid.UUID, err error) {
	rows, err := db.New(s.Pool).NewestTraces(ctx, *next)
	if err != nil {
		return nil, fmt.Errorf("list the project's traces: %w", err)
	}
	for _, row := range rows {
		ids, next.Before, next.BeforeID = append(ids, row.ID), row.OccurredAt, row.ID
	}
	return ids, nil
}

// Trial is what a check would make of a project's newest turns.
type Trial struct {
	Passed     int         `json:"passed"`
	Failed     int         `json:"failed"`
	NotChecked int         `json:"not_checked"`
	Turns      []TrialTurn `json:"turns" nullable:"false" doc:"Newest first"`
}

// TrialTurn is one turn of a Trial.
type TrialTurn struct {
	TraceID  uuid.UUID `json:"trace_id"`
	Question string    `json:"question"`
	Result
}

// Try runs a new check, or a change to an existing one, on a project's newest turns. It stores nothing.
func (s *Service) Try(ctx context.Context, projectID string, in Input) (Trial, error) {
	c, err := s.candidate(ctx, projectID, in)
	if err != nil {
		return Trial{}, err
	}
	next, prepared := db.NewestTracesParams{ProjectID: projectID, Before: endOfTime(), Size: trialSize}, tests{}
	run := func(t *subject) (Result, error) { return prepared.run(c, t), ctx.Err() }
	if c.Kind.Judged() {
		judge, err := judgeIfOn(ctx, s.Pool)
		if err != nil {
			return Trial{}, err
		}
		next.Size, run = judgeTrialSize, func(t *subject) (Result, error) { return s.tryJudge(ctx, judge, c, t) }
	}
	ids, err := s.newest(ctx, &next)
	if err != nil {
		return Trial{}, err
	}
	trial := Trial{Turns: []TrialTurn{}}
	portions, err := s.Traces.Portions(ctx, ids)
	if err != nil {
		return Trial{}, err
	}
	for _, ids := range portions {
		traces, err := s.Traces.Outgoing(ctx, ids)
		if err == nil {
			slices.Reverse(traces)
			err = s.tryOn(ctx, &trial, c, traces, run)
		}
		if err != nil {
			return Trial{}, err
		}
	}
	return trial, nil
}

func (s *Service) candidate(ctx context.Context, projectID string, in Input) (Check, error) {
	checks, err := load(ctx, s.Pool, projectID)
	if err != nil {
		return Check{}, err
	}
	if i := slices.IndexFunc(checks[projectID], named(parse.SnakeCase(in.Name))); i >= 0 {
		return in.change(checks[projectID][i])
	}
	if in.Name == "" {
		in.Name = "trial"
	}
	return in.newCheck()
}

func (s *Service) tryOn(ctx context.Context, trial *Trial, c Check, traces []trace.Trace, run func(*subject) (Result, error)) error {
	subjects, err := s.subjectsOf(ctx, traces, []Check{c})
	if err != nil {
		return err
	}
	counts := map[Verdict]*int{Pass: &trial.Passed, Fail: &trial.Failed, NotChecked: &trial.NotChecked}
	for i := range subjects {
		result, err := run(&subjects[i])
		if err != nil {
			return err
		}
		result.Name, result.ModelJudged = c.Name, c.Kind.Judged()
		trial.Turns = append(trial.Turns, TrialTurn{TraceID: traces[i].ID, Question: traces[i].Question, Result: result})
		*counts[result.Verdict]++
	}
	return nil
}

func (s *Service) tryJudge(ctx context.Context, judge db.Judge, c Check, t *subject) (Result, error) {
	result, err := s.ask(ctx, judge, c, promptFor(c, t, judge.SendRows))
	if _, isOutage := errors.AsType[outage](err); isOutage || errors.Is(err, errCapReached) {
		return Result{}, problem.Conflict("the judge gave no verdict: %v", err)
	}
	return result, err
}
