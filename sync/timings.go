package sync

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"
	"golang.org/x/sync/errgroup"

	"github.com/genietrail/genietrail/connector"
	"github.com/genietrail/genietrail/internal/jobs"
	"github.com/genietrail/genietrail/internal/trace"
	"github.com/genietrail/genietrail/inventory"
	"github.com/genietrail/genietrail/sync/internal/db"
)

// Timings come from the query history, in one of two ways. A batch with enough new statements to be worth a request is
// timed before it is written. Other statements are queued with their turns, and timed together when the run has read all.
const (
	worthARequest = connector.MaxTimings / 2
	batchPatience = time.Second
	queuePatience = 15 * time.Second
	// A longer queue is left to the runs that follow.
	requestsPerRun = 50

	// After maxMisses requests in a row that showed nothing of a warehouse, it is left alone for shutFor.
	maxMisses      = 3
	shutFor        = 24 * time.Hour
	everyWarehouse = "*"
)

// noteStatements remembers the statements of a turn that were not in it before, while the history still has them.
func (r *read) noteStatements(t, stored *trace.Trace) {
	if r.startedAt.Sub(t.OccurredAt) >= connector.HistoryRetention {
		return
	}
	for _, query := range t.Queries() {
		id := query.Output.StatementID
		if id != "" && len(id) <= maxStatementID && (stored == nil || stored.Statement(id) == nil) {
			r.untimed = append(r.untimed, db.UntimedStatement{
				TraceID: t.ID, StatementID: id, ConversationKey: r.before.key, SpaceKey: r.before.spaceKey, OccurredAt: t.OccurredAt,
			})
		}
	}
}

// maxStatementID is the length of a UUID. A longer id is none, and could spoil the request for the others.
const maxStatementID = 36

func queueUntimed(ctx context.Context, q *db.Queries, reads []read) error {
	var rows db.AddUntimedParams
	for i := range reads {
		for _, u := range reads[i].untimed {
			rows.TraceIds, rows.StatementIds = append(rows.TraceIds, u.TraceID), append(rows.StatementIds, u.StatementID)
			rows.ConversationKeys, rows.SpaceKeys = append(rows.ConversationKeys, u.ConversationKey), append(rows.SpaceKeys, u.SpaceKey)
			rows.OccurredAt = append(rows.OccurredAt, u.OccurredAt)
		}
	}
	if len(rows.TraceIds) == 0 {
		return nil
	}
	return q.AddUntimed(ctx, rows)
}

func forgetUntimed(ctx context.Context, tx pgx.Tx, ids []uuid.UUID) error {
	return db.New(tx).ForgetUntimed(ctx, ids)
}

// timeableSpaces returns the run's spaces but for those whose statements the identity has lately been unable to see.
func (p *pass) timeableSpaces(ctx context.Context) ([]int64, error) {
	shut, err := db.New(p.Pool).ListShutWarehouses(ctx, p.conn.ID, maxMisses, p.Now().Add(-shutFor))
	return slices.DeleteFunc(p.spaceKeys(), func(key int64) bool {
		return slices.Contains(shut, everyWarehouse) || slices.Contains(shut, p.spaces[key].WarehouseID)
	}), err
}

// timeBatch times a batch that is not yet written. Once the history has let one batch down, the pass waits for it no more.
func (p *pass) timeBatch(ctx context.Context, batch []read) error {
	var untimed []db.UntimedStatement
	for i := range batch {
		untimed = append(untimed, batch[i].untimed...)
	}
	if len(untimed) < worthARequest || p.historyFailed.Load() {
		return nil
	}
	spaces, err := p.timeableSpaces(ctx)
	untimed = slices.DeleteFunc(untimed, func(u db.UntimedStatement) bool { return !slices.Contains(spaces, u.SpaceKey) })
	if err != nil || len(untimed) < worthARequest {
		return err
	}
	timings, failure := p.askHistory(ctx, untimed, batchPatience)
	if failure != nil || len(timings) == 0 {
		p.historyFailed.Store(true)
	}
	for i := range batch {
		r := &batch[i]
		setTimings(r.batch.Added, timings)
		setTimings(r.batch.Changed, timings)
		r.untimed = slices.DeleteFunc(r.untimed, func(u db.UntimedStatement) bool { return timings[u.StatementID].Final })
	}
	return nil
}

// askHistory returns what it has learnt, also with an error.
func (p *pass) askHistory(ctx context.Context, untimed []db.UntimedStatement, patience time.Duration) (map[string]connector.Timing, error) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	parts := slices.Collect(slices.Chunk(statementIDs(untimed), connector.MaxTimings))
	replies := make([]map[string]connector.Timing, len(parts))
	var group errgroup.Group
	group.SetLimit(p.conn.Concurrency())
	for i, ids := range parts {
		group.Go(func() (err error) {
			replies[i], err = p.client.Timings(ctx, ids)
			return err
		})
	}
	err, timings := group.Wait(), map[string]connector.Timing{}
	for _, reply := range replies {
		maps.Copy(timings, reply)
	}
	return timings, err
}

func statementIDs(untimed []db.UntimedStatement) []string {
	ids := make([]string, len(untimed))
	for i, u := range untimed {
		ids[i] = u.StatementID
	}
	return ids
}

// setTimings fills in the traces' queries, and returns the traces that gained a timing.
func setTimings(traces []trace.Trace, timings map[string]connector.Timing) (gained []trace.Trace) {
	for i := range traces {
		gains := false
		for _, query := range traces[i].Queries() {
			if timing := timings[query.Output.StatementID]; timing.Final && query.DurationMS == nil {
				query.DurationMS, query.QueueMS, query.ReadBytes, gains = timing.DurationMS, timing.QueueMS, timing.ReadBytes, true
			}
		}
		if gains {
			gained = append(gained, traces[i])
		}
	}
	return gained
}

// timeQueued times the queued statements. Those that the history did not have yet ride along with later ones, so they
// never cost a request. Timings are a nicety: whatever Databricks answers, the run and the connection are unaffected.
func (p *pass) timeQueued(ctx context.Context) error {
	q, oldest := db.New(p.Pool), p.Now().Add(-connector.HistoryRetention)
	for range requestsPerRun {
		spaces, err := p.timeableSpaces(ctx)
		if err != nil {
			return err
		}
		untimed, err := q.NextUntimed(ctx, spaces, oldest, connector.MaxTimings)
		if err != nil {
			return err
		}
		if len(untimed) == 0 || untimed[0].Tries > 0 {
			break
		}
		timings, failure := p.askHistory(ctx, untimed, queuePatience)
		if failure != nil {
			return p.noteHistoryFailure(ctx, failure)
		}
		if err := p.storeTimings(ctx, untimed, timings); err != nil {
			return err
		}
	}
	return q.DropOldUntimed(ctx, oldest)
}

// noteHistoryFailure stops the asking at a refusal, and at any other failure once it has come maxMisses times.
func (p *pass) noteHistoryFailure(ctx context.Context, failure error) error {
	misses := int32(maxMisses)
	if cause := connector.CauseOf(failure); cause == "" || cause == connector.CauseUnreachable || inventory.Passing(failure) {
		misses = 1
	}
	return p.noteMisses(ctx, db.New(p.Pool), []string{everyWarehouse}, misses)
}

func (p *pass) noteMisses(ctx context.Context, q *db.Queries, warehouses []string, misses int32) error {
	return q.NoteHistoryMisses(ctx, db.NoteHistoryMissesParams{ConnectionID: p.conn.ID, WarehouseIds: warehouses, Misses: misses, Now: p.Now()})
}

func (p *pass) storeTimings(ctx context.Context, asked []db.UntimedStatement, timings map[string]connector.Timing) error {
	timed := slices.DeleteFunc(slices.Clone(asked), func(u db.UntimedStatement) bool { return !timings[u.StatementID].Final })
	portions, err := p.Traces.Portions(ctx, traceIDs(timed))
	if err != nil {
		return err
	}
	rest := timed
	for _, some := range portions {
		if err := p.writeTimings(ctx, rest[:len(some)], timings); err != nil {
			return err
		}
		rest = rest[len(some):]
	}
	seen, unseen := map[string]bool{everyWarehouse: true}, map[string]bool{}
	for _, u := range asked {
		if _, known := timings[u.StatementID]; known {
			seen[p.spaces[u.SpaceKey].WarehouseID] = true
		} else if u.Tries == 0 {
			unseen[p.spaces[u.SpaceKey].WarehouseID] = true
		}
	}
	maps.DeleteFunc(unseen, func(warehouse string, _ bool) bool { return seen[warehouse] })
	// One statement each, outside a transaction: another run of the connection may be noting the same warehouses.
	q := db.New(p.Pool)
	if err := q.ForgetHistoryMisses(ctx, p.conn.ID, slices.Sorted(maps.Keys(seen))); err != nil {
		return err
	}
	if err := p.noteMisses(ctx, q, slices.Sorted(maps.Keys(unseen)), 1); err != nil {
		return err
	}
	return q.SettleUntimed(ctx, db.SettleUntimedParams{TraceIds: traceIDs(asked), Asked: statementIDs(asked), Timed: statementIDs(timed), MaxTries: maxMisses})
}

// writeTimings counts as a stored read of each conversation, so that a read under way, which was merged with the untimed
// traces, is done again.
func (p *pass) writeTimings(ctx context.Context, timed []db.UntimedStatement, timings map[string]connector.Timing) error {
	keys := make([]int64, len(timed))
	for i, u := range timed {
		keys[i] = u.ConversationKey
	}
	return p.inTx(ctx, func(tx pgx.Tx, q *db.Queries) (jobs.Progress, error) {
		if err := q.ReviseConversations(ctx, keys); err != nil {
			return jobs.Progress{}, err
		}
		stored, err := trace.ByIDIn(ctx, tx, traceIDs(timed))
		if err != nil {
			return jobs.Progress{}, err
		}
		_, err = p.Traces.Write(ctx, tx, trace.Batch{Changed: setTimings(stored, timings)})
		return jobs.Progress{}, err
	})
}

func traceIDs(untimed []db.UntimedStatement) []uuid.UUID {
	ids := make([]uuid.UUID, len(untimed))
	for i, u := range untimed {
		ids[i] = u.TraceID
	}
	return ids
}
