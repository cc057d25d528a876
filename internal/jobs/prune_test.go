package jobs_test

import (
	"testing"
	"time"

	"github.com/genietrail/genietrail/internal/jobs"
	"github.com/genietrail/genietrail/internal/postgres/pgtest"
)

func TestRiverDeletesEndedJobs(t *testing.T) {
	t.Parallel()
	pool := pgtest.New(t)
	r := newReplica(t, pool, finish(pool))
	for _, state := range []string{"completed", "cancelled", "discarded"} {
		r.queue(jobs.Request{ConnectionID: state})
		_, err := pool.Exec(t.Context(), `UPDATE river_job SET state = $1, finalized_at = now() - interval '61 minutes' WHERE finalized_at IS NULL`, state)
		must(t, err)
	}
	r.start()
	for left, poll, deadline := 3, time.Tick(20*time.Millisecond), time.Now().Add(time.Minute); left > 0; <-poll {
		must(t, pool.QueryRow(t.Context(), "SELECT count(*) FROM river_job").Scan(&left))
		if time.Now().After(deadline) {
			t.Fatalf("%d jobs are left", left)
		}
	}
}
