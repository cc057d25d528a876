package postgres_test

import (
	"testing"
	"time"

	"github.com/genietrail/genietrail/internal/postgres"
	"github.com/genietrail/genietrail/internal/postgres/pgtest"
)

func TestEndAbandonedEndsOnlyOurSilentHoldersOfLocks(t *testing.T) {
	const write = "INSERT INTO projects (name, created_at) VALUES ('Ferries', now())"
	pool := pgtest.New(t)
	for name, c := range map[string]struct {
		statement string
		limit     time.Duration
		ended     bool
	}{
		"a write":           {write, 0, true},
		"an advisory lock":  {"SELECT pg_advisory_xact_lock_shared(1, -5)", 0, true},
		"a recent write":    {write, time.Hour, false},
		"a read":            {"SELECT count(*) FROM traces", 0, false},
		"another program's": {"SET LOCAL application_name = 'psql'; " + write, 0, false},
		"a migration":       {"SELECT pg_advisory_xact_lock(x'67656e696574726c'::bigint)", 0, false},
	} {
		tx, err := pool.Begin(t.Context())
		if err == nil {
			_, err = tx.Exec(t.Context(), c.statement)
		}
		if err != nil {
			t.Fatal(err)
		}
		// A session that has just replied may not be waiting yet, so one round can miss it.
		var ended int
		for range 3 {
			if ended, err = postgres.EndAbandoned(t.Context(), pool, c.limit); ended > 0 || err != nil {
				break
			}
		}
		if rollbackErr := tx.Rollback(t.Context()); err != nil || (ended > 0) != c.ended || !c.ended && rollbackErr != nil {
			t.Errorf("%s: %d ended (%v), and the rollback gave %v", name, ended, err, rollbackErr)
		}
	}
}
