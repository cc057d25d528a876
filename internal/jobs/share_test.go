package jobs_test

import (
	"context"
	"fmt"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/genietrail/genietrail/internal/jobs"
	"github.com/genietrail/genietrail/internal/postgres/pgtest"
)

func TestOneConnectionsEndlessRunsLeaveWorkersForAnother(t *testing.T) {
	pool := pgtest.New(t)
	r := newReplica(t, pool, nil)
	r.Handle(chore, jobs.Worker{Background: true, Step: func(ctx context.Context, step *jobs.Step) (time.Duration, error) {
		if *step.ConnectionID == "busy" {
			<-ctx.Done()
			return 0, ctx.Err()
		}
		return 0, pgx.BeginFunc(ctx, pool, func(tx pgx.Tx) error { return step.Finish(ctx, tx, jobs.Succeeded, "") })
	}})
	for i := range 40 {
		r.queue(jobs.Request{ConnectionID: "busy", SpaceID: fmt.Sprint(i)})
	}
	other := r.queue(jobs.Request{ConnectionID: "other"})
	if run := r.start().awaitEnd(other); run.State != jobs.Succeeded {
		t.Errorf("the other connection's run has %s", run.State)
	}
}
