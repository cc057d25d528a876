package jobs

import (
	"context"
	"time"

	"github.com/genietrail/genietrail/internal/jobs/internal/db"
)

const (
	runsKeptFor = 30 * 24 * time.Hour
	// River's own cleaner deletes jobs. One that has ended says nothing that its run does not.
	jobsKeptFor = time.Hour
)

// Prune deletes up to size runs that ended long ago.
func (r *Runner) Prune(ctx context.Context, size int32) (deleted int64, err error) {
	return db.New(r.pool).PruneRuns(ctx, r.now().Add(-runsKeptFor), size)
}
