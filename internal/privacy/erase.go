package privacy

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/genietrail/genietrail/internal/jobs"
	"github.com/genietrail/genietrail/internal/privacy/internal/db"
	"github.com/genietrail/genietrail/internal/trace"
)

// Erasure is the kind of run that deletes a person's data.
const Erasure jobs.Kind = "erasure"

// Erase records that all which a person has asked or written until now is erased, and queues the run that deletes it. Once
// tx has committed, no write stores any of it.
func (s *Service) Erase(ctx context.Context, tx pgx.Tx, p Person) (jobs.Run, error) {
	if err := trace.Lock(ctx, tx); err != nil {
		return jobs.Run{}, err
	}
	erasure := db.Erasure{ID: uuid.NewString(), ErasedAt: s.Now(), Caveat: p.Caveat}
	if p.lastSeen.After(erasure.ErasedAt) { // Databricks' clock is ahead of ours
		erasure.ErasedAt = p.lastSeen
	}
	if err := record(ctx, db.New(tx), erasure, p); err != nil {
		return jobs.Run{}, err
	}
	return s.queue(ctx, tx, erasure.ID)
}

// record puts an erasure on each of a person's digests. The caller holds trace.Lock.
func record(ctx context.Context, q *db.Queries, erasure db.Erasure, p Person) error {
	rows := db.SaveErasureParams{ID: erasure.ID, ErasedAt: erasure.ErasedAt, Caveat: erasure.Caveat}
	for digest := range p.digests {
		rows.Digests = append(rows.Digests, digest[:])
	}
	if err := q.SaveErasure(ctx, rows); err != nil {
		return fmt.Errorf("record an erasure: %w", err)
	}
	return nil
}

func (s *Service) queue(ctx context.Context, tx pgx.Tx, erasureID string) (jobs.Run, error) {
	return s.Runs.Queue(ctx, tx, jobs.Request{Kind: Erasure, Params: jobs.Params{ErasureID: erasureID}})
}

// EraseStep does a whole erasure. It needs no checkpoint: what it has deleted is not found again.
func (s *Service) EraseStep(ctx context.Context, step *jobs.Step) (time.Duration, error) {
	erasure, p, err := s.takeUp(ctx, step.ErasureID)
	if err != nil {
		return 0, err
	}
	err = s.deleteAll(ctx, trace.AskerErased, func(tx pgx.Tx, q *db.Queries) ([]uuid.UUID, error) {
		ids, err := q.SomeTurnsOf(ctx, p.userIDs, erasure.ErasedAt, batchSize)
		if err != nil {
			return nil, err
		}
		return ids, step.Record(ctx, tx, jobs.Progress{TurnsDeleted: int64(len(ids))})
	})
	if err != nil {
		return 0, fmt.Errorf("delete a person's turns: %w", err)
	}
	updated, err := s.dropComments(ctx, p)
	if err == nil {
		err = s.Repack(ctx)
	}
	if err != nil {
		return 0, err
	}
	return 0, s.locked(ctx, func(tx pgx.Tx, _ *db.Queries) error {
		// A turn that was known by address at first, and then by id, has left the address behind without a trace.
		if err := trace.ForgetPeople(ctx, tx, p.userIDs); err != nil {
			return err
		}
		if err := step.Record(ctx, tx, jobs.Progress{TurnsUpdated: int64(updated)}); err != nil {
			return err
		}
		return step.Finish(ctx, tx, jobs.Succeeded, erasure.Caveat)
	})
}

// takeUp finds the person behind an erasure, and adds to it the ids and addresses that have since turned out to be theirs.
// It finds nobody if a later erasure has taken this one's place.
func (s *Service) takeUp(ctx context.Context, id string) (db.Erasure, Person, error) {
	p := Person{digests: map[trace.Digest]bool{}}
	r, err := s.roster(ctx)
	i := slices.IndexFunc(r.erasures, func(e db.Erasure) bool { return e.ID == id })
	if err != nil || i < 0 {
		return db.Erasure{}, p, err
	}
	erasure := r.erasures[i]
	p.digests[trace.Digest(erasure.Digest)] = true
	r.complete(&p)
	return erasure, p, s.locked(ctx, func(_ pgx.Tx, q *db.Queries) error { return record(ctx, q, erasure, p) })
}

func (s *Service) dropComments(ctx context.Context, p Person) (turns int, err error) {
	comments, err := db.New(s.Pool).CommentsOf(ctx, p.userIDs, true)
	if err != nil {
		return 0, fmt.Errorf("list a person's comments: %w", err)
	}
	ids := make([]uuid.UUID, len(comments))
	for i, comment := range comments {
		ids[i] = comment.TraceID
	}
	return s.Traces.Conform(ctx, slices.Compact(ids))
}

// FollowUp runs an erasure again once a look-up or a span has linked the person to an id or an address that it did not know.
// If that was erased too, the later erasure takes over the earlier.
func (s *Service) FollowUp(ctx context.Context) error {
	erasures, err := db.New(s.Pool).ListErasures(ctx)
	if err != nil || len(erasures) == 0 {
		return err
	}
	erased := map[trace.Digest]db.Erasure{}
	for _, erasure := range erasures {
		erased[trace.Digest(erasure.Digest)] = erasure
	}
	askers, err := db.New(s.Pool).ListAskers(ctx)
	for i := 0; i < len(askers) && err == nil; i++ {
		later, other := erased[trace.DigestOf(askers[i].UserID)], erased[trace.DigestOf(askers[i].Name)]
		if other.ErasedAt.After(later.ErasedAt) {
			later, other = other, later
		}
		if trace.IsAddress(askers[i].Name) && later.ID != other.ID {
			err = pgx.BeginFunc(ctx, s.Pool, func(tx pgx.Tx) error {
				_, err := s.queue(ctx, tx, later.ID)
				return err
			})
		}
	}
	return err
}
