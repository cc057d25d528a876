package jobs

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5"
	"go.uber.org/zap"

	"github.com/genietrail/genietrail/internal/jobs/internal/db"
)

const (
	heartbeat = 500 * time.Millisecond
	laneWait  = 250 * time.Millisecond
)

// ErrStopped says that the run was cancelled, or handed to another replica, while a step was at work on it.
var ErrStopped = errors.New("the run has stopped")

// Handler does one step of a run, from the run's checkpoint, and must be safe to call twice. It ends the run with
// Step.Finish; otherwise it is called again, after the wait that it returns. An error is taken to be passing, and the
// step is tried again a few times.
type Handler func(ctx context.Context, step *Step) (wait time.Duration, err error)

// Step is a run while a handler works on it.
type Step struct {
	Run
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
	}))
}

// Finish ends the run when tx commits. The message, which may be empty, is shown as the run's error.
func (s *Step) Finish(ctx context.Context, tx pgx.Tx, state State, message string) error {
	return stoppedIfNone(db.New(tx).FinishRun(ctx, db.FinishRunParams{
		ID: s.ID, JobID: s.jobID, State: string(state), Error: orNil(message), Now: s.now(), Requests: s.requests.Swap(0),
	}))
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

// Work does the next step of a run. River calls it; so do tests that live in virtual time. Unless the run has ended, it
// returns how long to wait before the next step.
func (r *Runner) Work(ctx context.Context, id string) (ended bool, wait time.Duration, err error) {
	row, err := db.New(r.pool).StartRun(ctx, r.now(), id)
	switch {
	case errors.Is(err, pgx.ErrNoRows):
		wait = laneWait
	case err != nil:
		return false, 0, fmt.Errorf("start a run: %w", err)
	default:
		if wait, err = r.step(ctx, &Step{Run: runOf(row), now: r.now}); err != nil {
			return false, 0, err
		}
	}
	run, err := r.Get(ctx, id)
	if run.State.Ended() && err == nil {
		r.logEnd(run)
		return true, 0, nil
	}
	return false, wait, err
}

func (r *Runner) step(ctx context.Context, step *Step) (time.Duration, error) {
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
	}()

	wait, err := worker.Step(stepCtx, step)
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
