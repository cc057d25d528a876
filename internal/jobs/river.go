package jobs

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver/riverpgxv5"
	"github.com/riverqueue/river/rivertype"
	"go.uber.org/zap"
	"go.uber.org/zap/exp/zapslog"
	"go.uber.org/zap/zapcore"

	"github.com/genietrail/genietrail/internal/jobs/internal/db"
)

const (
	backgroundQueue = "background"

	// River rescues a job by its age alone, so a timeout short enough to recover from a dead replica would also kill the
	// read of a very long conversation. The timeout is therefore generous, and Rescue goes by the run's heartbeat.
	jobTimeout   = 2 * time.Hour
	silenceLimit = 15 * time.Second
)

type runArgs struct {
	RunID string `json:"run_id"`
	// Sharer is the connection whose share of the workers a background run counts against.
	Sharer *string `json:"sharer,omitempty"`
}

func (runArgs) Kind() string { return "run" }

func newRiver(r *Runner) (*river.Client[pgx.Tx], error) {
	workers := river.NewWorkers()
	river.AddWorker(workers, &runWorker{runner: r, shares: shares{byConnection: map[string]share{}}})
	client, err := river.NewClient(riverpgxv5.New(r.pool), &river.Config{
		Workers: workers,
		Queues:  map[string]river.QueueConfig{river.QueueDefault: {MaxWorkers: 64}, backgroundQueue: {MaxWorkers: backgroundWorkers}},
		// LISTEN does not work behind a pooler in transaction mode.
		PollOnly:                    true,
		FetchPollInterval:           200 * time.Millisecond,
		FetchCooldown:               20 * time.Millisecond,
		JobTimeout:                  jobTimeout,
		RescueStuckJobsAfter:        jobTimeout,
		CompletedJobRetentionPeriod: jobsKeptFor,
		CancelledJobRetentionPeriod: jobsKeptFor,
		DiscardedJobRetentionPeriod: jobsKeptFor,
		Logger:                      riverLogger(r.log),
	})
	if err != nil {
		return nil, fmt.Errorf("set up the job queue: %w", err)
	}
	return client, nil
}

// riverLogger lets each message through once a minute: while the database is down, River repeats one at every poll.
func riverLogger(log *zap.Logger) *slog.Logger {
	faults := log.WithOptions(zap.IncreaseLevel(zap.WarnLevel)).Core()
	return slog.New(zapslog.NewHandler(zapcore.NewSamplerWithOptions(faults, time.Minute, 1, 0)))
}

// Start works runs until Stop.
func (r *Runner) Start(ctx context.Context) error {
	if err := r.river.Start(context.WithoutCancel(ctx)); err != nil {
		return fmt.Errorf("start the job queue: %w", err)
	}
	return nil
}

// Stop interrupts the steps at work and waits for them. Their runs go on from their checkpoints, on any replica.
func (r *Runner) Stop(ctx context.Context) error {
	if err := r.river.StopAndCancel(ctx); err != nil {
		return fmt.Errorf("stop the job queue: %w", err)
	}
	return nil
}

func (r *Runner) assignJob(ctx context.Context, tx pgx.Tx, run Run) error {
	args, opts := runArgs{RunID: run.ID}, &river.InsertOpts{}
	if r.kinds[run.Kind].Background {
		args.Sharer, opts.Queue = run.ConnectionID, backgroundQueue
	}
	inserted, err := r.river.InsertTx(ctx, tx, args, opts)
	if err == nil {
		err = db.New(tx).AssignJob(ctx, inserted.Job.ID, run.ID)
	}
	if err != nil {
		return fmt.Errorf("queue the job of a %s run: %w", run.Kind, err)
	}
	return nil
}

// Rescue gives a new job to each run whose replica has fallen silent.
func (r *Runner) Rescue(ctx context.Context) error {
	return pgx.BeginFunc(ctx, r.pool, func(tx pgx.Tx) error {
		rows, err := db.New(tx).LockSilentRuns(ctx, silenceLimit.Seconds())
		if err != nil {
			return fmt.Errorf("find silent runs: %w", err)
		}
		for _, row := range rows {
			if err := r.rescue(ctx, tx, runOf(row)); err != nil {
				return err
			}
		}
		return nil
	})
}

func (r *Runner) rescue(ctx context.Context, tx pgx.Tx, run Run) error {
	job, err := r.river.JobGetTx(ctx, tx, run.jobID)
	if err != nil && !errors.Is(err, river.ErrNotFound) {
		return fmt.Errorf("read a run's job: %w", err)
	}
	if err == nil && job.FinalizedAt == nil && job.State != rivertype.JobStateRunning {
		return db.New(tx).AssignJob(ctx, run.jobID, run.ID) // it only waits for its turn
	}
	if run.State == Running {
		r.log.Warn("resuming a run whose replica fell silent", zap.String("run", run.ID))
	}
	return r.assignJob(ctx, tx, run)
}

type runWorker struct {
	river.WorkerDefaults[runArgs]
	runner *Runner
	shares shares
}

// Work never fails its job. River would count every failure in a long run's life against it, those of a database outage too.
func (w *runWorker) Work(ctx context.Context, job *river.Job[runArgs]) error {
	sharer := job.Args.Sharer
	if sharer != nil && !w.shares.take(*sharer) {
		return river.JobSnooze(shareWait)
	}
	ended, wait, err := w.runner.work(ctx, job.Args.RunID, job.ID)
	if sharer != nil {
		wait = max(wait, w.shares.give(*sharer))
	}
	switch {
	case ended:
		return nil
	case err != nil && errors.Is(ctx.Err(), context.Canceled):
		return river.JobSnooze(0) // this replica is stopping
	case err != nil:
		w.runner.log.Error("a step of a run failed", zap.String("run", job.Args.RunID), zap.Error(err))
		wait = max(wait, firstWait)
	}
	return river.JobSnooze(wait)
}
