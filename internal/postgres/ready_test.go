package postgres_test

import (
	"errors"
	"testing"

	"github.com/genietrail/genietrail/internal/postgres"
	"github.com/genietrail/genietrail/internal/postgres/pgtest"
)

func TestReadyKnowsItsSchema(t *testing.T) {
	t.Parallel()
	pool := pgtest.New(t)
	for _, step := range []struct {
		change string
		want   error
	}{
		{`SELECT`, nil},
		{`INSERT INTO goose_db_version (version_id, is_applied) VALUES (9999, true)`, postgres.ErrNewerSchema},
		{`DELETE FROM goose_db_version WHERE version_id = 9999`, nil},
		{`DELETE FROM goose_db_version WHERE version_id > 1`, postgres.ErrOlderSchema},
		{`DROP TABLE goose_db_version`, postgres.ErrOlderSchema},
	} {
		if _, err := pool.Exec(t.Context(), step.change); err != nil {
			t.Fatal(err)
		}
		if err := postgres.Ready(t.Context(), pool); !errors.Is(err, step.want) {
			t.Errorf("after %s: %v, want %v", step.change, err, step.want)
		}
	}
}
