package jobs

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"runtime/debug"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5"
	"go.uber.org/zap"

	"github.com/genietrail/genietrail/internal/jobs/internal/db"
	"github.com/genietrail/genietrail/internal/optional"
	"github.com/genietrail/genietrail/internal/problem"
)

const (
	heartbeat = 500 * time.Millisecond
	laneWait  = 250 * time.Millisecond

	firstWait   = time.Second
	longestWait = 5 * time.Minute
	// Patience is the number of setbacks in a row whose waits add up to about an hour.
	Patience = 20

	anyJob = 0
)

// ErrStopped says that the run was cancelled, or handed to another replica, while a step was at work on it.
var ErrStopped = errors.New("the run has stopped")

// Handler does one step of a run, from the run's checkpoint, and must be safe to call twice. It ends the run with
// Step.Finish; otherwise it is called again, after the wait that it returns. An error is taken to be passing, and
// postpones the run.
type Handler func(ctx context.Context, step *Step) (wait time.Duration, err error)

// Step is a run while a handler works on it.
type Step struct {
	Run
	// Background is that of its kind's Worker.
	Background bool

	now      func() time.Time
	requests atomic.Int64 // not yet stored
}

// CountRequest adds one to the run's requests.
func (s *Step) CountRequest() { s.requests.Add(1) }

// Record adds to the run's counts. It returns ErrStopped if the run is no longer this step's, and the caller must then
// roll tx back. It locks the run, so call it last.
func (s *Step) Record(ctx context.Context, tx pgx.Tx, p Progress) error { return s.add(ctx, tx, p) }

func (s *Step) add(ctx context.Context, conn db.DBTX, p Progress) error {
	return stoppedIfNone(db.New(conn).AddProgress(ctx, db.AddProgressParams{
		ID: s.ID, JobID: s.jobID, Requests: p.Requests, ConversationsTotal: p.ConversationsTotal,
		ConversationsRead: p.ConversationsRead, ConversationsRefused: p.ConversationsRefused,
		ConversationsFailed: p.ConversationsFailed, TurnsImported: p.TurnsImported, TurnsUpdated: p.TurnsUpdated,
		TurnsTotal: p.TurnsTotal, TurnsChecked: p.TurnsChecked, TurnsDeleted: p.TurnsDeleted,
	}))
}

// Finish ends the run when tx commits. The message, which may be empty, is shown as the run's error.
func (s *Step) Finish(ctx context.Context, tx pgx.Tx, state State, message string) error {
	return stoppedIfNone(db.New(tx).FinishRun(ctx, db.FinishRunParams{
		ID: s.ID, JobID: s.jobID, State: string(state), Error: optional.NonZero(message), Now: s.now(), Requests: s.requests.Swap(0),
	}))
}

// Postpone notes a setback, shows its reason as the run's error, and returns how long to wait, which doubles each time.
// After more than patience setbacks with no conversation or turn stored between them it returns 0, and the caller should
// fail the run.
func (s *Step) Postpone(ctx context.Context, tx pgx.Tx, reason string, patience int) (time.Duration, error) {
	setbacks, err := db.New(tx).PostponeRun(ctx, "Waiting to try again: "+reason, s.ID, s.jobID)
	switch {
	case errors.Is(err, pgx.ErrNoRows):
		return 0, ErrStopped
	case err != nil:
		return 0, fmt.Errorf("postpone the run: %w", err)
	case int(setbacks) > patience:
		return 0, nil
	}
	return min(firstWait<<min(setbacks-1, Patience), longestWait), nil
}

func stoppedIfNone(updated int64, err error) error {
	if err != nil {
		return fmt.Errorf("update the run: %w", err)
	}
	if updated == 0 {
		return ErrStopped
	}
	return nil
}

// Work does the next step of a run, as River does, for tests that live in virtual time. Unless the run has ended, it
// returns how long to wait before the next step.
func (r *Runner) Work(ctx context.Context, id string) (ended bool, wait time.Duration, err error) {
	return r.work(ctx, id, anyJob)
}

// work also reports the run as ended if it was rescued and has another job.
func (r *Runner) work(ctx context.Context, id string, jobID int64) (ended bool, wait time.Duration, err error) {
	row, err := db.New(r.pool).StartRun(ctx, r.now(), id, jobID)
	switch {
	case errors.Is(err, pgx.ErrNoRows):
		wait = laneWait
	case err != nil:
		return false, 0, fmt.Errorf("start a run: %w", err)
	default:
		step := &Step{Run: runOf(row), Background: r.kinds[Kind(row.Kind)].Background, now: r.now}
		if wait, err = r.step(ctx, step); err != nil {
			return false, r.setBack(ctx, step), err
		}
	}
	run, err := r.Get(ctx, id)
	if err == nil && run.jobID == row.JobID { // this step alone has added to it
		r.meter.Stored(run.TurnsImported-row.TurnsImported, run.TurnsUpdated-row.TurnsUpdated)
	}
	switch {
	case problem.Is(err, http.StatusNotFound), err == nil && jobID != anyJob && jobID != run.jobID:
		return true, 0, nil
	case err == nil && run.State.Ended():
		r.logEnd(run)
		r.meter.Ended(run)
		return true, 0, nil
	}
	return false, wait, err
}

// setBack postpones a run whose step has failed, or ends it. That cannot be stored while the database is down or the
// replica is stopping, so neither counts against the run.
func (r *Runner) setBack(ctx context.Context, step *Step) (wait time.Duration) {
	const reason = "genietrail failed at this run, and its log has the cause"
	_ = pgx.BeginFunc(ctx, r.pool, func(tx pgx.Tx) (err error) {
		if wait, err = step.Postpone(ctx, tx, reason, Patience); err != nil || wait > 0 {
			return err
		}
		return step.Finish(ctx, tx, Failed, reason)
	})
	return wait
}

func (r *Runner) step(ctx context.Context, step *Step) (wait time.Duration, err error) {
	worker, known := r.kinds[step.Kind]
	if !known {
		return 0, fmt.Errorf("this version of genietrail has no runs of the kind %q", step.Kind)
	}
	stepCtx, stop := context.WithCancelCause(ctx)
	beating := make(chan struct{})
	go func() {
		defer close(beating)
		r.beat(ctx, stepCtx.Done(), step, stop)
	}()
	defer func() {
		stop(nil)
		<-beating
		if panicked := recover(); panicked != nil {
			err = fmt.Errorf("panic: %v\n%s", panicked, debug.Stack())
		}
	}()

	wait, err = worker.Step(stepCtx, step)
	if errors.Is(err, ErrStopped) || errors.Is(context.Cause(stepCtx), ErrStopped) {
		return 0, nil
	}
	return wait, err
}

// beat shows that the step is alive and stores its request count, until done. It stops a step whose run is gone.
func (r *Runner) beat(ctx context.Context, done <-chan struct{}, step *Step, stop context.CancelCauseFunc) {
	ticker := time.NewTicker(heartbeat)
	defer ticker.Stop()
	for last := false; !last; {
		select {
		case <-done:
			last = true
		case <-ticker.C:
		}
		requests := step.requests.Swap(0)
		if last && requests == 0 {
			return
		}
		if err := step.add(ctx, r.pool, Progress{Requests: requests}); errors.Is(err, ErrStopped) {
			stop(err)
		} else if err != nil {
			step.requests.Add(requests)
		}
	}
}

func (r *Runner) logEnd(run Run) {
	level := zap.InfoLevel
	if run.Error != nil {
		level = zap.WarnLevel
	}
	fields := []zap.Field{
		zap.String("run", run.ID), zap.Int64("requests", run.Requests), zap.Int64("conversations_read", run.ConversationsRead),
		zap.Int64("turns_imported", run.TurnsImported), zap.Int64("turns_updated", run.TurnsUpdated),
	}
	for _, field := range []struct {
		name  string
		value *string
	}{{"connection", run.ConnectionID}, {"space", run.SpaceID}, {"error", run.Error}} {
		if field.value != nil {
			fields = append(fields, zap.String(field.name, *field.value))
		}
	}
	r.log.Log(level, fmt.Sprintf("%s %s", run.Kind, run.State), fields...)
}
