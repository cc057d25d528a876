package jobs

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/riverqueue/river"
	"go.uber.org/zap"

	"github.com/genietrail/genietrail/internal/jobs/internal/db"
	"github.com/genietrail/genietrail/internal/optional"
	"github.com/genietrail/genietrail/internal/page"
	"github.com/genietrail/genietrail/internal/problem"
)

// Runner queues, works and lists runs.
type Runner struct {
	pool  *pgxpool.Pool
	now   func() time.Time
	log   *zap.Logger
	river *river.Client[pgx.Tx]
	kinds map[Kind]Worker
	meter Meter
}

// Worker does one kind of run.
type Worker struct {
	Step Handler
	// Background runs have workers of their own, so that any number of them cannot hold up the others.
	Background bool
}

// New returns a Runner that works no run until Start.
func New(pool *pgxpool.Pool, now func() time.Time, log *zap.Logger) (*Runner, error) {
	r := &Runner{pool: pool, now: now, log: log, kinds: map[Kind]Worker{}, meter: unmetered{}}
	var err error
	r.river, err = newRiver(r)
	return r, err
}

// Handle registers the worker for a kind. Call it before Queue or Start.
func (r *Runner) Handle(kind Kind, worker Worker) {
	r.kinds[kind] = worker
	r.meter.Handles(kind)
}

// Request describes a run. ConnectionID and SpaceID may be empty.
type Request struct {
	Kind                  Kind
	ConnectionID, SpaceID string
	Params                Params
	// Supersedes deletes the identical runs that have ended. It is for runs outside any connection that are so frequent
	// that they would bury the others.
	Supersedes bool
	// Scheduled says that a schedule asks for the run, and not a person.
	Scheduled bool
}

// encode returns the parameters as they are stored, and the lane of the runs that would do the same work.
func (req Request) encode() (params, lane string, err error) {
	encoded, err := json.Marshal(req.Params)
	if err != nil {
		return "", "", fmt.Errorf("encode the run's parameters: %w", err)
	}
	return string(encoded), fmt.Sprintf("%s/%s/%s/%s", req.Kind, req.ConnectionID, req.SpaceID, encoded), nil
}

// Queue adds a run that starts after tx commits. If an identical one is still waiting, it returns that one.
func (r *Runner) Queue(ctx context.Context, tx pgx.Tx, req Request) (Run, error) {
	params, lane, err := req.encode()
	if err != nil {
		return Run{}, err
	}
	row, err := db.New(tx).QueueRun(ctx, db.QueueRunParams{
		Kind: string(req.Kind), ConnectionID: optional.NonZero(req.ConnectionID), SpaceID: optional.NonZero(req.SpaceID), Params: params,
		Lane: lane, Scheduled: req.Scheduled, Now: r.now(),
	})
	if err != nil {
		return Run{}, fmt.Errorf("queue a %s run: %w", req.Kind, err)
	}
	if req.Supersedes {
		if err := db.New(tx).DeleteEndedRuns(ctx, row.Lane); err != nil {
			return Run{}, fmt.Errorf("delete the earlier %s runs: %w", req.Kind, err)
		}
	}
	run := runOf(row)
	if run.jobID == 0 {
		err = r.assignJob(ctx, tx, run)
	}
	return run, err
}

// Get returns one run.
func (r *Runner) Get(ctx context.Context, id string) (Run, error) {
	row, err := db.New(r.pool).GetRun(ctx, id)
	if errors.Is(err, pgx.ErrNoRows) {
		return Run{}, problem.NotFound("run", id)
	}
	if err != nil {
		return Run{}, fmt.Errorf("read a run: %w", err)
	}
	return runOf(row), nil
}

// Filter narrows a list of runs.
type Filter struct {
	ConnectionID string   `query:"connection_id"`
	SpaceID      string   `query:"space_id"`
	Kind         string   `query:"kind"`
	States       []string `query:"state" enum:"queued,running,succeeded,failed,cancelled"`
}

// List returns runs, newest first.
func (r *Runner) List(ctx context.Context, filter Filter, req page.Request) (page.List[Run], error) {
	before, err := page.Before(req)
	if err != nil {
		return page.List[Run]{}, err
	}
	rows, err := db.New(r.pool).ListRuns(ctx, db.ListRunsParams{
		ConnectionID: filter.ConnectionID, SpaceID: filter.SpaceID, Kind: filter.Kind,
		States: optional.OrEmpty(filter.States), Before: before, Size: int32(req.Size() + 1),
	})
	if err != nil {
		return page.List[Run]{}, fmt.Errorf("list runs: %w", err)
	}
	runs := make([]Run, len(rows))
	for i, row := range rows {
		runs[i] = runOf(row)
	}
	return page.Cut(req, runs, func(run Run) int64 { return run.position }), nil
}

// Cancel ends a run unless it has ended. Once tx commits, the run stores nothing more.
func (r *Runner) Cancel(ctx context.Context, tx pgx.Tx, id string) error {
	return r.cancel(ctx, tx, db.CancelRunsParams{ID: id})
}

// Abandon cancels a step's run, because what it was to work on is gone.
func (r *Runner) Abandon(ctx context.Context, step *Step) error {
	return pgx.BeginFunc(ctx, r.pool, func(tx pgx.Tx) error { return r.Cancel(ctx, tx, step.ID) })
}

// Finish is Step.Finish for a step that has nothing to commit along with it.
func (r *Runner) Finish(ctx context.Context, step *Step, state State, message string) error {
	return pgx.BeginFunc(ctx, r.pool, func(tx pgx.Tx) error { return step.Finish(ctx, tx, state, message) })
}

// CancelAll ends the runs of one space, or of the whole connection when spaceID is empty.
func (r *Runner) CancelAll(ctx context.Context, tx pgx.Tx, connectionID, spaceID string) error {
	return r.cancel(ctx, tx, db.CancelRunsParams{ConnectionID: connectionID, SpaceID: spaceID})
}

// CancelKind ends a connection's runs of one kind.
func (r *Runner) CancelKind(ctx context.Context, tx pgx.Tx, connectionID string, kind Kind) error {
	return r.cancel(ctx, tx, db.CancelRunsParams{ConnectionID: connectionID, Kind: string(kind)})
}

// Unschedule cancels the run that waits for req, unless a person has asked for it too.
func (r *Runner) Unschedule(ctx context.Context, tx pgx.Tx, req Request) error {
	_, lane, err := req.encode()
	if err != nil {
		return err
	}
	if err := db.New(tx).CancelScheduledRun(ctx, r.now(), lane); err != nil {
		return fmt.Errorf("cancel a scheduled %s: %w", req.Kind, err)
	}
	return nil
}

func (r *Runner) cancel(ctx context.Context, tx pgx.Tx, which db.CancelRunsParams) error {
	which.Now = r.now()
	if err := db.New(tx).CancelRuns(ctx, which); err != nil {
		return fmt.Errorf("cancel runs: %w", err)
	}
	return nil
}
