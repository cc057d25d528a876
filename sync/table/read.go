package table

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/genietrail/genietrail/connector"
	"github.com/genietrail/genietrail/internal/jobs"
	"github.com/genietrail/genietrail/internal/pace"
	"github.com/genietrail/genietrail/internal/problem"
	"github.com/genietrail/genietrail/inventory"
	"github.com/genietrail/genietrail/sync/internal/span"
	"github.com/genietrail/genietrail/sync/table/internal/db"
)

const (
	// A span or a rating that arrives more than its overlap after its time is found only by a backfill.
	spanOverlap   = 7 * 24 * time.Hour
	ratingOverlap = 24 * time.Hour
	// Hours are read together up to this many spans, which bounds what each statement has to sort.
	spansPerRange = 20_000
)

// reading is one run over a table.
type reading struct {
	*Service
	step    *jobs.Step
	conn    inventory.Connection
	table   Table
	client  *connector.Client
	targets map[span.Product]inventory.Target
}

// Step does a whole sync or backfill. The hours that it has read are its checkpoint.
func (s *Service) Step(ctx context.Context, step *jobs.Step, conn inventory.Connection) (wait time.Duration, err error) {
	r := &reading{Service: s, step: step, conn: conn}
	if r.table, err = s.Get(ctx, conn.ID); problem.Is(err, http.StatusNotFound) { // it was turned off
		return 0, s.Runs.Abandon(ctx, step)
	} else if err != nil {
		return 0, err
	}
	priority := pace.Sync
	if step.Kind == Backfill {
		priority = pace.Backfill
	}
	if r.client, err = s.Inventory.Client(conn, step, priority); err != nil {
		return 0, err
	}
	if r.targets, err = productTargets(ctx, s.Pool); err != nil {
		return 0, err
	}
	startedAt := s.Now()
	from, to := r.window(startedAt)
	earliest, failure := r.readSpans(ctx, from, to)
	if failure == nil {
		failure = r.readRatings(ctx, from)
	}
	if failure == nil && step.Kind == Sync && r.table.AuditLog {
		failure = r.readAuditLog(ctx)
	}
	if failure != nil && connector.CauseOf(failure) == "" {
		return 0, failure
	}
	return 0, pgx.BeginFunc(ctx, s.Pool, func(tx pgx.Tx) error {
		if err := conn.HoldAlone(ctx, tx); err != nil {
			return err
		}
		if step.From == nil {
			from = earliest
		}
		return r.finish(ctx, tx, startedAt, from, to, failure)
	})
}

// window returns the whole hours that the run covers. A sync looks a day ahead, for clocks that run fast.
func (r *reading) window(now time.Time) (from, to time.Time) {
	from, to = r.table.CompleteFrom, now.Add(24*time.Hour)
	if asOf := r.table.CompleteAsOf; asOf != nil && asOf.Add(-spanOverlap).After(from) {
		from = asOf.Add(-spanOverlap)
	}
	if r.step.Kind == Backfill {
		from = time.Unix(0, 0)
	}
	if r.step.From != nil {
		from = *r.step.From
	}
	if r.step.To != nil {
		to = *r.step.To
	}
	return from.Truncate(time.Hour), to.Add(time.Hour - 1).Truncate(time.Hour)
}

// readSpans reads the hours that have changed, and returns the first hour that has spans, or to if none has.
func (r *reading) readSpans(ctx context.Context, from, to time.Time) (earliest time.Time, err error) {
	census, err := r.client.Census(ctx, r.table.selection(), from, to)
	if err != nil || len(census) == 0 {
		return to, err
	}
	rows, err := db.New(r.Pool).ListHours(ctx, r.table.workspaceID, from)
	if err != nil {
		return to, fmt.Errorf("read which hours are stored: %w", err)
	}
	read := map[connector.Hour]bool{}
	for _, row := range rows {
		read[connector.Hour{Start: row.Hour.UTC(), Spans: row.Spans, LastRecord: row.LastRecord}] = true
	}
	for _, hours := range changedRanges(census, read) {
		start, end := hours[0].Start, hours[len(hours)-1].Start.Add(time.Hour)
		err := r.client.Spans(ctx, r.table.selection(), start, end, func(spans []connector.Span) error { return r.storeSpans(ctx, spans) })
		if err == nil {
			err = r.storeHours(ctx, hours)
		}
		if err != nil {
			return to, err
		}
	}
	return census[0].Start, nil
}

// changedRanges groups the hours that are not as they were last read into runs of neighbours.
func changedRanges(census []connector.Hour, read map[connector.Hour]bool) [][]connector.Hour {
	var ranges [][]connector.Hour
	var room int64
	for _, hour := range census {
		switch {
		case read[hour]:
			room = 0
		case hour.Spans <= room:
			ranges[len(ranges)-1], room = append(ranges[len(ranges)-1], hour), room-hour.Spans
		default:
			ranges, room = append(ranges, []connector.Hour{hour}), spansPerRange-hour.Spans
		}
	}
	return ranges
}

// readRatings goes on without ratings when their table is missing or not granted: it may not exist before the first one.
func (r *reading) readRatings(ctx context.Context, windowStart time.Time) error {
	startedAt := r.Now()
	table, err := r.Get(ctx, r.conn.ID) // reading spans may have moved the time back
	if err != nil {
		return err
	}
	from := table.ratingsFrom
	if r.step.Kind == Backfill && windowStart.Before(from) {
		from = windowStart
	}
	failure := r.client.Feedback(ctx, table.selection(), from, func(changes []connector.Feedback) error {
		return r.storeRatings(ctx, changes)
	})
	if failure != nil && !slices.Contains([]connector.Cause{connector.CauseNoTable, connector.CauseGrant}, connector.CauseOf(failure)) {
		return failure
	}
	return r.inTx(ctx, func(_ pgx.Tx, q *db.Queries) (jobs.Progress, error) {
		if failure != nil {
			return jobs.Progress{}, q.SetRatingsFailed(ctx, failure.Error(), table.workspaceID)
		}
		return jobs.Progress{}, q.SetRatingsRead(ctx, table.ratingsRound, startedAt.Add(-ratingOverlap), table.workspaceID)
	})
}

func (r *reading) finish(ctx context.Context, tx pgx.Tx, startedAt, from, to time.Time, failure error) (err error) {
	q, state, message := db.New(tx), jobs.Succeeded, ""
	if failure != nil {
		state, message = jobs.Failed, failure.Error()
	}
	switch {
	case connector.CauseOf(failure) == connector.CauseCredential:
		err = inventory.RecordStatus(ctx, tx, r.conn.ID, failure)
	case failure != nil && r.step.Kind == Sync:
		err = q.SetFailed(ctx, db.SetFailedParams{WorkspaceID: r.table.workspaceID, Cause: string(connector.CauseOf(failure)), Error: message, Now: r.Now()})
	case failure == nil && r.step.Kind == Sync:
		err = q.SetRead(ctx, startedAt, r.Now(), r.table.workspaceID)
	case failure == nil:
		err = q.ExtendReach(ctx, from, r.table.workspaceID, to)
	}
	if err != nil {
		return fmt.Errorf("store the outcome of reading the trace table: %w", err)
	}
	if err := r.Changed(ctx, tx, r.conn.ID); err != nil {
		return err
	}
	return r.step.Finish(ctx, tx, state, message)
}
