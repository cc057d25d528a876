package export

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"sync/atomic"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"
	"golang.org/x/sync/errgroup"

	"github.com/genietrail/genietrail/internal/export/internal/db"
	"github.com/genietrail/genietrail/internal/jobs"
	"github.com/genietrail/genietrail/internal/outbound"
	"github.com/genietrail/genietrail/internal/problem"
	"github.com/genietrail/genietrail/internal/trace"
)

const (
	// holdIncomplete is the longest that a trace waits for a part that is being retried.
	holdIncomplete = 24 * time.Hour
	perRequest     = 100
	// tooManyForChance is the number of rejections in a row that point at the receiver, not at the traces.
	tooManyForChance = 10
)

// parcel is a trace on its way, as the destination may see it.
type parcel struct {
	trace.Trace
	db.DueExportsRow
	feedback string // the digest, taken before anything was left out
}

func idsOf(group []parcel) []uuid.UUID {
	ids := make([]uuid.UUID, len(group))
	for i := range group {
		ids[i] = group[i].TraceID
	}
	return ids
}

// receiver speaks one kind's protocol.
type receiver interface {
	// split divides parcels into the groups that one request each can carry.
	split(parcels []parcel) [][]parcel
	// send delivers a group. It returns a *rejection or an *outage for what the receiver is to blame for.
	send(ctx context.Context, group []parcel) error
	test(ctx context.Context) error
}

// rejection says that the receiver will not take what was sent.
type rejection struct {
	reason string
	// partly says that it may have taken some of it, so that sending any part again could double that.
	partly bool
}

func (r *rejection) Error() string { return r.reason }

// outage says that the receiver takes nothing for now. Its text holds nothing that the receiver wrote.
type outage struct {
	error
	retryAfter time.Duration
}

func (o *outage) Unwrap() error { return o.error }

func (s *Service) receiverOf(d destination) receiver {
	if Kind(d.Kind) == Openlayer {
		return openlayer{s, d}
	}
	return otlp{s, d.address}
}

// requestsAtOnce is one while the receiver fails, and for Openlayer, where two requests might each make the same project.
func (d destination) requestsAtOnce() int {
	if Kind(d.Kind) == Openlayer || d.Failures > 0 {
		return 1
	}
	return 4
}

// QueueDue starts a delivery for each destination that has traces due.
func (s *Service) QueueDue(ctx context.Context) error {
	ids, err := db.New(s.Pool).DueDestinations(ctx, s.Now(), s.Now().Add(-holdIncomplete))
	if err != nil {
		return fmt.Errorf("find the destinations that are due: %w", err)
	}
	for _, id := range ids {
		err = errors.Join(err, pgx.BeginFunc(ctx, s.Pool, func(tx pgx.Tx) error {
			_, err := s.Runs.Queue(ctx, tx, jobs.Request{Kind: Delivery, Params: jobs.Params{DestinationID: id}, Supersedes: true})
			return err
		}))
	}
	return err
}

// DeliverStep sends a destination's due traces, until there are none or the receiver fails.
func (s *Service) DeliverStep(ctx context.Context, step *jobs.Step) (time.Duration, error) {
	for {
		d, err := s.find(ctx, s.Pool, step.DestinationID) // afresh each time, so that a change applies at once
		var parcels []parcel
		if err == nil && !d.Paused && !d.NextAttemptAt.After(s.Now()) {
			parcels, err = s.due(ctx, d)
		}
		if err != nil && !problem.Is(err, http.StatusNotFound) {
			return 0, err
		}
		if len(parcels) == 0 {
			return 0, s.Runs.Finish(ctx, step, jobs.Succeeded, "")
		}
		if d.lost() {
			return 0, s.backOff(ctx, step, d, &outage{error: errors.New(addressLost)})
		}
		err = s.deliverAll(ctx, step, d, parcels)
		if down, ok := errors.AsType[*outage](err); ok && ctx.Err() == nil {
			return 0, s.backOff(ctx, step, d, down)
		}
		if err != nil {
			return 0, err
		}
	}
}

// due loads the next traces. Those with rows are large, so they come fewer at a time.
func (s *Service) due(ctx context.Context, d destination) ([]parcel, error) {
	const maxBytes = 16 << 20
	rows, err := db.New(s.Pool).DueExports(ctx, db.DueExportsParams{
		DestinationID: d.ID, SettledBefore: s.Now().Add(-d.settle()), HeldBefore: s.Now().Add(-holdIncomplete),
		Size: int32(perRequest * d.requestsAtOnce()),
	})
	if err != nil {
		return nil, fmt.Errorf("read the destination's backlog: %w", err)
	}
	ids := make([]uuid.UUID, len(rows))
	for i, row := range rows {
		ids[i] = row.TraceID
	}
	portions, err := s.Traces.Portions(ctx, ids)
	if err != nil {
		return nil, err
	}
	var parcels []parcel
	size := 0
	for _, some := range portions {
		loaded, err := s.pack(ctx, d, some, rows[:len(some)])
		if rows = rows[len(some):]; err != nil {
			return nil, err
		}
		for _, p := range loaded {
			parcels, size = append(parcels, p), size+p.Size()
		}
		if size > maxBytes {
			break
		}
	}
	return parcels, nil
}

// pack loads traces in order and as the destination may see them, and takes those that are deleted, or about to be, out of the backlog.
func (s *Service) pack(ctx context.Context, d destination, ids []uuid.UUID, rows []db.DueExportsRow) ([]parcel, error) {
	traces, err := s.Traces.Outgoing(ctx, ids)
	if err != nil {
		return nil, err
	}
	var parcels []parcel
	var gone []uuid.UUID
	for _, row := range rows {
		i := slices.IndexFunc(traces, func(t trace.Trace) bool { return t.ID == row.TraceID })
		if i < 0 {
			gone = append(gone, row.TraceID)
			continue
		}
		p := parcel{traces[i], row, feedbackOf(&traces[i].Summary)}
		if p.Redact(); !d.IncludeRows {
			p.DropRows()
		}
		parcels = append(parcels, p)
	}
	if len(gone) > 0 {
		if err := pgx.BeginFunc(ctx, s.Pool, func(tx pgx.Tx) error { return forget(ctx, tx, gone) }); err != nil {
			return nil, fmt.Errorf("take deleted traces out of the backlog: %w", err)
		}
	}
	return parcels, nil
}

// deliverAll treats a receiver that rejects a whole round as down, or it would have the backlog set aside within minutes.
func (s *Service) deliverAll(ctx context.Context, step *jobs.Step, d destination, parcels []parcel) error {
	var requests errgroup.Group
	var rejected atomic.Int64
	var failed atomic.Bool
	requests.SetLimit(d.requestsAtOnce())
	for _, group := range s.receiverOf(d).split(parcels) {
		requests.Go(func() error {
			if failed.Load() { // those under way go on: to break them off would leave it unknown whether they arrived
				return nil
			}
			n, err := s.deliver(ctx, step, d, group)
			if rejected.Add(int64(n)); err != nil {
				failed.Store(true)
			}
			return err
		})
	}
	if err := requests.Wait(); err != nil {
		return err
	}
	if int(rejected.Load()) == len(parcels) && len(parcels) >= tooManyForChance {
		return &outage{error: errors.New("the receiver rejects every trace: see the reasons of those that were set aside")}
	}
	return nil
}

// deliver sends a group, and halves one that is rejected until the traces at fault stand alone.
func (s *Service) deliver(ctx context.Context, step *jobs.Step, d destination, group []parcel) (rejected int, err error) {
	step.CountRequest()
	err = s.receiverOf(d).send(ctx, group)
	refusal, _ := errors.AsType[*rejection](err)
	switch {
	case err == nil:
		return 0, s.record(ctx, step, d, group, "")
	case refusal == nil:
		return 0, s.putLast(ctx, d, group, err)
	case refusal.partly:
		return 0, s.record(ctx, step, d, group, refusal.reason)
	case len(group) == 1:
		return 1, s.record(ctx, step, d, group, refusal.reason)
	}
	if rejected, err = s.deliver(ctx, step, d, group[:len(group)/2]); err != nil {
		return rejected, err
	}
	more, err := s.deliver(ctx, step, d, group[len(group)/2:])
	return rejected + more, err
}

// putLast moves a group that failed behind the others that are due, in case it is what makes the receiver fail.
func (s *Service) putLast(ctx context.Context, d destination, group []parcel, failure error) error {
	ids := idsOf(group)
	err := s.changeExports(ctx, ids, func(q *db.Queries) error { return q.PutLast(ctx, s.Now().Add(-d.settle()), d.ID, ids) })
	if err != nil {
		return fmt.Errorf("reorder the destination's backlog: %w", err)
	}
	return failure
}

// record goes on briefly during a shutdown: what has arrived and is not recorded would be sent twice.
func (s *Service) record(ctx context.Context, step *jobs.Step, d destination, group []parcel, rejection string) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 10*time.Second)
	defer cancel()
	outcomes := db.SetOutcomesParams{DestinationID: d.ID, TakesUpdates: Kind(d.Kind) == Openlayer}
	var sent int64
	for _, p := range group {
		outcomes.Ids, outcomes.Versions = append(outcomes.Ids, p.TraceID), append(outcomes.Versions, p.Version)
		outcomes.Ratings, outcomes.Rejections = append(outcomes.Ratings, p.feedback), append(outcomes.Rejections, rejection)
		if !p.Sent {
			sent++
		}
	}
	err := s.changeExports(ctx, outcomes.Ids, func(q *db.Queries) error {
		if err := q.SetOutcomes(ctx, outcomes); err != nil {
			return err
		}
		if rejection != "" {
			return q.CountRejection(ctx, d.ID)
		}
		return q.SetDelivered(ctx, s.Now(), sent, d.ID)
	})
	if err != nil {
		return fmt.Errorf("record a delivery of run %s: %w", step.ID, err)
	}
	return nil
}

func (s *Service) backOff(ctx context.Context, step *jobs.Step, d destination, down *outage) error {
	wait := max(outbound.BackOff(time.Second, d.Failures), down.retryAfter)
	return pgx.BeginFunc(ctx, s.Pool, func(tx pgx.Tx) error {
		err := db.New(tx).SetFailed(ctx, db.SetFailedParams{ID: d.ID, Now: s.Now(), Message: down.Error(), NextAttemptAt: s.Now().Add(wait)})
		if err != nil {
			return fmt.Errorf("record that a destination fails: %w", err)
		}
		return step.Finish(ctx, tx, jobs.Failed, down.Error())
	})
}

// TestResult is how a receiver took a test.
type TestResult struct {
	OK    bool    `json:"ok"`
	Error *string `json:"error"`
}

// Test tries a destination with nothing from any conversation. If that works, its backlog is tried at once.
func (s *Service) Test(ctx context.Context, id string) (TestResult, error) {
	d, err := s.find(ctx, s.Pool, id)
	if err != nil {
		return TestResult{}, err
	}
	if d.lost() {
		return TestResult{Error: new(addressLost)}, nil
	}
	if failure := s.receiverOf(d).test(ctx); failure != nil {
		return TestResult{Error: new(failure.Error())}, nil //nolint:nilerr // the failure is the result
	}
	if err := db.New(s.Pool).Hasten(ctx, s.Now(), id); err != nil {
		return TestResult{}, fmt.Errorf("have the destination tried again: %w", err)
	}
	return TestResult{OK: true}, nil
}
