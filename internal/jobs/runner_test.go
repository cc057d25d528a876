package jobs_test

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"go.uber.org/zap"

	"github.com/genietrail/genietrail/internal/jobs"
	"github.com/genietrail/genietrail/internal/page"
	"github.com/genietrail/genietrail/internal/postgres/pgtest"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

const chore jobs.Kind = "chore"

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// replica is a Runner with one kind of run.
type replica struct {
	*jobs.Runner
	t    *testing.T
	pool *pgxpool.Pool
}

func newReplica(t *testing.T, pool *pgxpool.Pool, step jobs.Handler) replica {
	runner, err := jobs.New(pool, time.Now, zap.NewNop())
	must(t, err)
	runner.Handle(chore, jobs.Worker{Step: step})
	return replica{runner, t, pool}
}

func (r replica) start() replica {
	must(r.t, r.Start(r.t.Context()))
	r.t.Cleanup(func() { must(r.t, r.Stop(context.Background())) })
	return r
}

func (r replica) inTx(do func(pgx.Tx) error) {
	r.t.Helper()
	must(r.t, pgx.BeginFunc(r.t.Context(), r.pool, do))
}

func (r replica) queue(req jobs.Request) (run jobs.Run) {
	r.t.Helper()
	if req.Kind == "" {
		req.Kind = chore
	}
	r.inTx(func(tx pgx.Tx) (err error) {
		run, err = r.Queue(r.t.Context(), tx, req)
		return err
	})
	return run
}

func (r replica) reread(run jobs.Run) jobs.Run {
	r.t.Helper()
	run, err := r.Get(r.t.Context(), run.ID)
	must(r.t, err)
	return run
}

func (r replica) awaitEnd(run jobs.Run) jobs.Run {
	r.t.Helper()
	for poll, deadline := time.Tick(10*time.Millisecond), time.Now().Add(time.Minute); !run.State.Ended(); <-poll {
		if run = r.reread(run); time.Now().After(deadline) {
			r.t.Fatalf("the run is still %s", run.State)
		}
	}
	return run
}

func (r replica) silenceAll() {
	_, err := r.pool.Exec(r.t.Context(), "UPDATE runs SET alive_at = alive_at - interval '1 minute'")
	must(r.t, err)
}

func finish(pool *pgxpool.Pool) jobs.Handler {
	return func(ctx context.Context, step *jobs.Step) (time.Duration, error) {
		return 0, pgx.BeginFunc(ctx, pool, func(tx pgx.Tx) error { return step.Finish(ctx, tx, jobs.Succeeded, "") })
	}
}

// hang hands out each step, and holds it until it is interrupted.
func hang(steps chan<- *jobs.Step) jobs.Handler {
	return func(ctx context.Context, step *jobs.Step) (time.Duration, error) {
		steps <- step
		<-ctx.Done()
		return 0, ctx.Err()
	}
}

func recordTurn(ctx context.Context, pool *pgxpool.Pool, step *jobs.Step) error {
	return pgx.BeginFunc(ctx, pool, func(tx pgx.Tx) error { return step.Record(ctx, tx, jobs.Progress{TurnsImported: 1}) })
}

func TestOnlyAnIdenticalWaitingRunIsJoined(t *testing.T) {
	r := newReplica(t, pgtest.New(t), nil)
	requests := []jobs.Request{
		{ConnectionID: "a"}, {ConnectionID: "b"}, {ConnectionID: "a", SpaceID: "s"},
		{ConnectionID: "a", Params: jobs.Params{Full: true}}, {ConnectionID: "a", Kind: "other"},
	}
	var callers sync.WaitGroup
	for _, req := range slices.Repeat(requests, 3) {
		callers.Go(func() { r.queue(req) })
	}
	callers.Wait()
	var runs, riverJobs int
	must(t, r.pool.QueryRow(t.Context(), "SELECT (SELECT count(*) FROM runs), (SELECT count(*) FROM river_job)").Scan(&runs, &riverJobs))
	if runs != len(requests) || riverJobs != len(requests) {
		t.Errorf("%d runs with %d jobs, want %d of each", runs, riverJobs, len(requests))
	}
}

func TestARunWaitsForTheOneInItsLane(t *testing.T) {
	var worked []string
	r := newReplica(t, pgtest.New(t), func(_ context.Context, step *jobs.Step) (time.Duration, error) {
		worked = append(worked, step.ID)
		return 0, nil
	})
	work := func(run jobs.Run) {
		_, _, err := r.Work(t.Context(), run.ID)
		must(t, err)
	}
	first := r.queue(jobs.Request{})
	work(first)
	second, elsewhere := r.queue(jobs.Request{}), r.queue(jobs.Request{ConnectionID: "other"})
	if second.ID == first.ID {
		t.Fatal("a run that had started was joined")
	}
	work(second)
	work(elsewhere)
	r.inTx(func(tx pgx.Tx) error { return r.Cancel(t.Context(), tx, first.ID) })
	work(first)
	work(second)
	if want := []string{first.ID, elsewhere.ID, second.ID}; !slices.Equal(worked, want) {
		t.Errorf("worked %v, want %v", worked, want)
	}
}

func TestCancelAllKeepsToItsSpaceOrConnection(t *testing.T) {
	r := newReplica(t, pgtest.New(t), nil)
	for _, req := range []jobs.Request{{ConnectionID: "a"}, {ConnectionID: "a", SpaceID: "s"}, {ConnectionID: "b", SpaceID: "s"}, {}} {
		r.queue(req)
	}
	for i, spaceID := range []string{"s", ""} {
		r.inTx(func(tx pgx.Tx) error { return r.CancelAll(t.Context(), tx, "a", spaceID) })
		cancelled, err := r.List(t.Context(), jobs.Filter{States: []string{"cancelled"}}, page.Request{})
		must(t, err)
		if len(cancelled.Items) != i+1 || *cancelled.Items[0].SpaceID != "s" || *cancelled.Items[i].ConnectionID != "a" {
			t.Errorf("after cancelling space %q: %+v", spaceID, cancelled.Items)
		}
	}
}

func TestCancelInterruptsTheStepAndKeepsItFromStoring(t *testing.T) {
	steps, ended := make(chan *jobs.Step), make(chan bool)
	r := newReplica(t, pgtest.New(t), hang(steps))
	run := r.queue(jobs.Request{})
	go func() {
		done, _, err := r.Work(t.Context(), run.ID)
		ended <- done && err == nil
	}()
	step := <-steps
	r.inTx(func(tx pgx.Tx) error { return r.Cancel(t.Context(), tx, run.ID) })
	if err := recordTurn(t.Context(), r.pool, step); !errors.Is(err, jobs.ErrStopped) {
		t.Errorf("storing after the cancel gave %v", err)
	}
	if !<-ended || r.reread(run).State != jobs.Cancelled {
		t.Errorf("the run did not end as cancelled: %+v", r.reread(run))
	}
}

func TestAStoppedReplicasRunGoesOnElsewhere(t *testing.T) {
	pool, steps := pgtest.New(t), make(chan *jobs.Step)
	first := newReplica(t, pool, hang(steps)).start()
	run := first.queue(jobs.Request{})
	must(t, recordTurn(t.Context(), pool, <-steps))
	must(t, first.Stop(t.Context()))
	if run = newReplica(t, pool, finish(pool)).start().awaitEnd(run); run.State != jobs.Succeeded || run.TurnsImported != 1 {
		t.Errorf("got %+v", run)
	}
}

func TestRescueTakesARunFromASilentReplica(t *testing.T) {
	pool := pgtest.New(t)
	var before *jobs.Step
	silent := newReplica(t, pool, func(_ context.Context, step *jobs.Step) (time.Duration, error) {
		before = step
		return 0, nil
	})
	run := silent.queue(jobs.Request{})
	_, _, err := silent.Work(t.Context(), run.ID)
	must(t, err)
	rescue := func() error {
		must(t, silent.Rescue(t.Context()))
		return recordTurn(t.Context(), pool, before)
	}

	silent.silenceAll()
	if err := rescue(); err != nil {
		t.Errorf("a run whose job only waits for its turn was taken: %v", err)
	}
	_, err = pool.Exec(t.Context(), "UPDATE river_job SET state = 'running', attempt = 1, attempted_at = now()")
	must(t, err)
	if err := rescue(); err != nil {
		t.Errorf("a live run was taken: %v", err)
	}
	silent.silenceAll()
	if err := rescue(); !errors.Is(err, jobs.ErrStopped) {
		t.Errorf("the silent replica can still store: %v", err)
	}
	if run = newReplica(t, pool, finish(pool)).start().awaitEnd(run); run.State != jobs.Succeeded {
		t.Errorf("got %+v", run)
	}
}

func TestAFailingRunWaitsEverLongerAndThenFails(t *testing.T) {
	for name, step := range map[string]jobs.Handler{
		"error": func(context.Context, *jobs.Step) (time.Duration, error) { return 0, errors.New("inner detail") },
		"panic": func(context.Context, *jobs.Step) (time.Duration, error) { panic("inner detail") },
	} {
		t.Run(name, func(t *testing.T) {
			r := newReplica(t, pgtest.New(t), step)
			run := r.queue(jobs.Request{})
			var waits []time.Duration
			var total time.Duration
			for range jobs.Patience {
				_, wait, err := r.Work(t.Context(), run.ID)
				if run = r.reread(run); err == nil || run.State != jobs.Running || run.Error == nil {
					t.Fatalf("after %d failures: %v, %+v", len(waits)+1, err, run)
				}
				waits, total = append(waits, wait), total+wait
			}
			if waits[0] != time.Second || !slices.IsSorted(waits) || total.Round(time.Hour) != time.Hour {
				t.Errorf("the waits were %v", waits)
			}
			_, _, _ = r.Work(t.Context(), run.ID)
			if run = r.reread(run); run.State != jobs.Failed || strings.Contains(*run.Error, "inner detail") {
				t.Errorf("got %+v", run)
			}
		})
	}
}

func TestFailuresDoNotAddUpOverARunThatMakesProgress(t *testing.T) {
	pool := pgtest.New(t)
	r := newReplica(t, pool, func(ctx context.Context, step *jobs.Step) (time.Duration, error) {
		return 0, errors.Join(recordTurn(ctx, pool, step), errors.New("the connection broke"))
	})
	run := r.queue(jobs.Request{})
	for range 2 * jobs.Patience {
		if _, wait, _ := r.Work(t.Context(), run.ID); wait != time.Second {
			t.Fatalf("it waits %s: %+v", wait, r.reread(run))
		}
	}
}

func TestRiverTriesAFailedStepAgain(t *testing.T) {
	pool, failed := pgtest.New(t), false
	r := newReplica(t, pool, func(ctx context.Context, step *jobs.Step) (time.Duration, error) {
		if step.CountRequest(); !failed {
			failed = true
			return 0, errors.New("the connection broke")
		}
		return finish(pool)(ctx, step)
	}).start()
	if run := r.awaitEnd(r.queue(jobs.Request{})); run.State != jobs.Succeeded || run.Error != nil || run.Requests != 2 {
		t.Errorf("got %+v", run)
	}
}

func TestBackgroundRunsCannotHoldUpTheOthers(t *testing.T) {
	const many = 100
	pool, steps := pgtest.New(t), make(chan *jobs.Step, many)
	r := newReplica(t, pool, finish(pool))
	r.Handle("long", jobs.Worker{Step: hang(steps), Background: true})
	for i := range many {
		r.queue(jobs.Request{Kind: "long", SpaceID: strings.Repeat("s", i)})
	}
	r.start()
	<-steps
	r.awaitEnd(r.queue(jobs.Request{}))
}
