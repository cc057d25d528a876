package app_test

import (
	"context"
	"errors"
	"testing"
	"time"

	"github.com/genietrail/genietrail/internal/apptest"
	"github.com/genietrail/genietrail/internal/postgres"
)

func TestReplicaStopsOnceANewerReleaseHasMigrated(t *testing.T) {
	t.Parallel()
	e := apptest.New(t)
	_, err := e.Pool.Exec(e.Ctx, `INSERT INTO goose_db_version (version_id, is_applied) VALUES (9999, true)`)
	e.Must(err)
	ctx, cancel := context.WithTimeout(e.Ctx, 20*time.Second)
	defer cancel()
	if err := e.App.Watch(ctx); !errors.Is(err, postgres.ErrNewerSchema) {
		t.Errorf("the watch ended with %v", err)
	}
}
