package insight

import (
	"context"
	"encoding/binary"
	"fmt"
	"iter"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"

	"github.com/genietrail/genietrail/internal/insight/internal/db"
)

// turn is what a block holds of one trace. The SQL function insight_pack writes it.
type turn struct {
	at       int64 // microseconds since 1970
	question int64
	user     uint64 // a hash of the id; 0 if the asker is unknown
	latency  int32  // negative if unknown
	marks    marks
}

type marks uint8

const (
	failed marks = 1 << iota
	rated
	ratedDown
	queried
	emptyResult
	markCombinations
	followUp = markCombinations // no figure counts it, so a tally leaves it out
)

const (
	turnSize      = 29
	postgresEpoch = 946_684_800_000_000
	weeksPerPack  = 500
)

type block []byte

func (b block) turns() iter.Seq[turn] {
	return func(yield func(turn) bool) {
		for ; len(b) >= turnSize; b = b[turnSize:] {
			if !yield(turn{
				at: int64(binary.BigEndian.Uint64(b)) + postgresEpoch, question: int64(binary.BigEndian.Uint64(b[8:])),
				user: binary.BigEndian.Uint64(b[16:]), latency: int32(binary.BigEndian.Uint32(b[24:])), marks: marks(b[28]),
			}) {
				return
			}
		}
	}
}

// packed is the turns of one week, project, space and source.
type packed struct {
	spaceKey
	source string
	turns  block
	labels pgtype.DriverBytes // a line for each turn, if they were asked for
}

// selectBlocks packs the changed weeks as it goes, so that it is never out of date. It is not among the generated
// queries because those hold all their rows at once.
const selectBlocks = `
WITH changed AS (SELECT DISTINCT week, project_id FROM insight_changes)
SELECT workspace_id, coalesce(space_id, ''), source, turns, CASE WHEN $9 THEN labels END FROM (
	SELECT week, project_id, workspace_id, space_id, source, turns, labels FROM insight_blocks b
	WHERE (week, project_id) NOT IN (SELECT week, project_id FROM changed)
	UNION ALL
	SELECT c.week, c.project_id, p.* FROM changed c, insight_pack(c.week, c.project_id) p) b
WHERE week > coalesce($1::timestamptz - interval '168 hours', '-infinity') AND week < $2
	AND ($3 OR project_id = ANY ($4::text[])) AND ($5 = '' OR project_id = $5)
	AND ($6 = '' OR workspace_id = $6) AND ($7 = '' OR space_id = $7) AND ($8 = '' OR source = $8)`

// readBlocks visits the blocks that may hold turns of the selection. A block is valid only during its visit.
func (s *Service) readBlocks(ctx context.Context, sel selection, withLabels bool, visit func(packed)) error {
	var (
		b     packed
		turns pgtype.DriverBytes
	)
	f := sel.filter
	rows, _ := s.pool.Query(ctx, selectBlocks,
		sel.from, sel.to, sel.scope.Admin, sel.scope.ProjectIDs, f.ProjectID, f.WorkspaceID, f.SpaceID, f.Source, withLabels)
	_, err := pgx.ForEachRow(rows, []any{&b.workspaceID, &b.spaceID, &b.source, &turns, &b.labels}, func() error {
		b.turns = block(turns)
		visit(b)
		return nil
	})
	if err != nil {
		return fmt.Errorf("read the turns for insights: %w", err)
	}
	return nil
}

// Pack renews the blocks of the weeks in which traces were added, changed or deleted. Reports are right without it, but
// slower.
func (s *Service) Pack(ctx context.Context) error {
	for more := true; more; {
		err := pgx.BeginFunc(ctx, s.pool, func(tx pgx.Tx) error {
			packed, err := packSome(ctx, db.New(tx))
			more = packed == weeksPerPack
			return err
		})
		if err != nil {
			return fmt.Errorf("pack turns for insights: %w", err)
		}
	}
	return nil
}

// packSome reads the traces after it took the changes, so a write that it misses has left a change for the next time.
func packSome(ctx context.Context, queries *db.Queries) (int, error) {
	if locked, err := queries.LockBlocks(ctx); !locked {
		return 0, err
	}
	changes, err := queries.TakeChanges(ctx, weeksPerPack)
	if len(changes) == 0 {
		return 0, err
	}
	weeks, projects := make([]time.Time, len(changes)), make([]string, len(changes))
	for i, change := range changes {
		weeks[i], projects[i] = change.Week, change.ProjectID
	}
	return len(changes), queries.PackBlocks(ctx, weeks, projects)
}
