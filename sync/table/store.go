package table

import (
	"context"
	"maps"
	"slices"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/genietrail/genietrail/connector"
	"github.com/genietrail/genietrail/internal/jobs"
	"github.com/genietrail/genietrail/internal/trace"
	"github.com/genietrail/genietrail/sync/internal/span"
	"github.com/genietrail/genietrail/sync/table/internal/db"
)

func (r *reading) storeSpans(ctx context.Context, spans []connector.Span) error {
	byTrace := map[uuid.UUID][]connector.Span{}
	for _, s := range spans {
		id := span.ProductOf(s.Service).TraceID(s.TraceID)
		byTrace[id] = append(byTrace[id], s)
	}
	return r.write(ctx, slices.Collect(maps.Keys(byTrace)), func(id uuid.UUID, stored *trace.Trace) (trace.Trace, bool) {
		if stored == nil {
			first := byTrace[id][0]
			target := r.targets[span.ProductOf(first.Service)]
			stored = new(span.Start(first, target.ProjectID, target.PipelineID))
		}
		return span.Add(*stored, byTrace[id], r.conn.ResultRows)
	})
}

// storeRatings drops the ratings of turns that we do not hold: another workspace's, or one that is still to arrive, whose
// hour will then have its ratings read again.
func (r *reading) storeRatings(ctx context.Context, changes []connector.Feedback) error {
	byTrace := map[uuid.UUID][]connector.Feedback{}
	for _, change := range changes {
		for product := range r.targets {
			id := product.TraceID(change.TraceID)
			byTrace[id] = append(byTrace[id], change)
		}
	}
	return r.write(ctx, slices.Collect(maps.Keys(byTrace)), func(id uuid.UUID, stored *trace.Trace) (trace.Trace, bool) {
		if stored == nil {
			return trace.Trace{}, false
		}
		return span.Rate(*stored, byTrace[id])
	})
}

// write gives each trace, or nil for one that is not stored, to change, and stores those that it changed.
func (r *reading) write(ctx context.Context, ids []uuid.UUID, change func(uuid.UUID, *trace.Trace) (trace.Trace, bool)) error {
	portions, err := r.Traces.Portions(ctx, ids)
	if err != nil {
		return err
	}
	for _, some := range portions {
		err := r.inTx(ctx, func(tx pgx.Tx, q *db.Queries) (jobs.Progress, error) {
			if err := q.LockTraces(ctx); err != nil {
				return jobs.Progress{}, err
			}
			found, err := trace.ByIDIn(ctx, tx, some)
			if err != nil {
				return jobs.Progress{}, err
			}
			stored := map[uuid.UUID]*trace.Trace{}
			for i := range found {
				stored[found[i].ID] = &found[i]
			}
			var batch trace.Batch
			for _, id := range some {
				switch t, changed := change(id, stored[id]); {
				case changed && stored[id] == nil:
					batch.Added = append(batch.Added, t)
				case changed && isNews(*stored[id], t):
					batch.Changed = append(batch.Changed, t)
				}
			}
			batch, err = r.Traces.Write(ctx, tx, batch)
			return jobs.Progress{TurnsImported: int64(len(batch.Added)), TurnsUpdated: int64(len(batch.Changed))}, err
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// isNews tells a change from a rating that only seems new, because its comment is stored masked or without its rows.
func isNews(stored, changed trace.Trace) bool {
	if !stored.Masked && !stored.RowsExpired {
		return true
	}
	trace.Rules{}.Conform(&changed)
	return !trace.Equal(stored, changed)
}

func (r *reading) storeHours(ctx context.Context, hours []connector.Hour) error {
	read := db.SaveHoursParams{WorkspaceID: r.table.workspaceID, Now: r.Now()}
	for _, hour := range hours {
		read.Hours, read.Spans, read.LastRecords = append(read.Hours, hour.Start), append(read.Spans, hour.Spans), append(read.LastRecords, hour.LastRecord)
	}
	return r.inTx(ctx, func(_ pgx.Tx, q *db.Queries) (jobs.Progress, error) { return jobs.Progress{}, q.SaveHours(ctx, read) })
}

func (r *reading) inTx(ctx context.Context, work func(pgx.Tx, *db.Queries) (jobs.Progress, error)) error {
	return r.Inventory.Commit(ctx, r.conn, r.step, func(tx pgx.Tx) (jobs.Progress, error) { return work(tx, db.New(tx)) })
}
