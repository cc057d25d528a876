//go:build integration

package postgres_test

import (
	"context"
	"log/slog"
	"testing"
	"time"

	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver/riverpgxv5"

	"github.com/genietrail/genietrail/internal/postgres/pgtest"
)

func TestPgBouncerQueries(t *testing.T) {
	exerciseQueries(t, pgtest.Open(t, pgtest.PgBouncer(t, pgtest.EmptyURL(t))))
}

func TestPgBouncerMigrations(t *testing.T) {
	migrateTogether(t, pgtest.PgBouncer(t, pgtest.EmptyURL(t)))
}

type echoArgs struct {
	Text string `json:"text"`
}

func (echoArgs) Kind() string { return "echo" }

func TestPgBouncerJobs(t *testing.T) {
	ctx := t.Context()
	pool := pgtest.Open(t, pgtest.PgBouncer(t, pgtest.URL(t)))
	workers := river.NewWorkers()
	river.AddWorker(workers, river.WorkFunc(func(context.Context, *river.Job[echoArgs]) error { return nil }))
	client, err := river.NewClient(riverpgxv5.New(pool), &river.Config{
		Logger:   slog.New(slog.DiscardHandler),
		PollOnly: true,
		Queues:   map[string]river.QueueConfig{river.QueueDefault: {MaxWorkers: 8}},
		Workers:  workers,
	})
	must(t, err)
	completed, unsubscribe := client.Subscribe(river.EventKindJobCompleted)
	defer unsubscribe()
	must(t, client.Start(ctx))
	defer func() { must(t, client.Stop(ctx)) }()

	_, err = client.Insert(ctx, echoArgs{"one"}, &river.InsertOpts{UniqueOpts: river.UniqueOpts{ByArgs: true}})
	must(t, err)
	_, err = client.InsertManyFast(ctx, []river.InsertManyParams{{Args: echoArgs{"two"}}})
	must(t, err)
	for range 2 {
		select {
		case <-completed:
		case <-time.After(time.Minute):
			t.Fatal("a job was never completed")
		}
	}
	if got := value[string](t, pool, "SELECT string_agg(args->>'text', ' ' ORDER BY id) FROM river_job WHERE state = 'completed'"); got != "one two" {
		t.Errorf("completed jobs = %q", got)
	}
}
