package check

import (
	"context"
	"fmt"
	"hash/fnv"
	"slices"
	"strconv"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/genietrail/genietrail/internal/check/internal/db"
	"github.com/genietrail/genietrail/internal/optional"
	"github.com/genietrail/genietrail/internal/trace"
)

// commentFinding is the name under which a turn with comments stands among the failed checks.
const commentFinding = "comment"

// entry is some checks' verdicts on one trace. The verdicts of the other checks stay as they are stored.
type entry struct {
	*trace.Summary
	evaluated, passed, failed []int32
}

func (e *entry) add(c Check, verdict Verdict) {
	e.evaluated = append(e.evaluated, c.id)
	switch verdict {
	case Pass:
		e.passed = append(e.passed, c.id)
	case Fail:
		e.failed = append(e.failed, c.id)
	case NotChecked:
	}
}

func (e *entry) withdraw(c Check) {
	for _, ids := range []*[]int32{&e.evaluated, &e.passed, &e.failed} {
		*ids = slices.DeleteFunc(*ids, func(id int32) bool { return id == c.id })
	}
}

// merge takes over the stored verdicts that the entry does not replace. Having been asked again is never undone: the
// entry may have been made without a look at the turns around it.
func (e *entry) merge(stored db.LockResultsRow, checks []Check) {
	for _, c := range checks {
		if e.RowsExpired && !c.open() && verdictOf(c, stored.Passed, stored.Failed) != NotChecked {
			e.withdraw(c) // the stored verdict had the rows to go by
		}
		replaced := slices.Contains(e.evaluated, c.id)
		switch {
		case slices.Contains(stored.Failed, c.id) && (!replaced || c.Name == askedAgain && !slices.Contains(e.failed, c.id)):
			e.passed = slices.DeleteFunc(e.passed, func(id int32) bool { return id == c.id })
			e.failed = append(e.failed, c.id)
		case slices.Contains(stored.Passed, c.id) && !replaced:
			e.passed = append(e.passed, c.id)
		}
	}
	slices.Sort(e.passed)
	slices.Sort(e.failed)
}

// insert stores the entries of new traces.
func insert(ctx context.Context, tx pgx.Tx, entries []entry, checks byProject) error {
	if len(entries) == 0 {
		return nil
	}
	rows := make([]db.AddResultsParams, len(entries))
	for i, e := range entries {
		rows[i] = db.AddResultsParams{
			TraceID: e.ID, OccurredAt: e.OccurredAt, Version: e.UpdatedAt, Private: e.Private, ProjectID: e.ProjectID,
			Passed: optional.OrEmpty(e.passed), Failed: optional.OrEmpty(e.failed),
		}
	}
	if _, err := db.New(tx).AddResults(ctx, rows); err != nil {
		return fmt.Errorf("store check results: %w", err)
	}
	return addFindings(ctx, tx, entries, checks)
}

// update merges entries into what is stored, and returns those that it took. It passes over a trace that is gone, and one
// that has changed since it was read, unless it is tx that changes it.
func update(ctx context.Context, tx pgx.Tx, entries []entry, checks byProject, changing bool) ([]entry, error) {
	if len(entries) == 0 {
		return nil, nil
	}
	byID, ids := map[uuid.UUID]entry{}, make([]uuid.UUID, len(entries))
	for i, e := range entries {
		byID[e.ID], ids[i] = e, e.ID
	}
	stored, err := db.New(tx).LockResults(ctx, ids)
	if err != nil {
		return nil, fmt.Errorf("lock check results: %w", err)
	}
	var taken []entry
	var p db.UpdateResultsParams
	for _, row := range stored {
		if e := byID[row.TraceID]; changing || row.Version.Equal(e.UpdatedAt) {
			e.merge(row, checks[e.ProjectID])
			taken = append(taken, e)
			p.TraceIds, p.OccurredAt, p.Versions = append(p.TraceIds, e.ID), append(p.OccurredAt, e.OccurredAt), append(p.Versions, e.UpdatedAt)
			p.Private, p.Passed, p.Failed = append(p.Private, e.Private), append(p.Passed, arrayText(e.passed)), append(p.Failed, arrayText(e.failed))
		}
	}
	if err := db.New(tx).UpdateResults(ctx, p); err != nil {
		return nil, fmt.Errorf("store check results: %w", err)
	}
	return taken, addFindings(ctx, tx, taken, checks)
}

// arrayText writes ids as an array's text, since PostgreSQL has no array of arrays that differ in length.
func arrayText(ids []int32) string {
	text := []byte{'{'}
	for i, id := range ids {
		if i > 0 {
			text = append(text, ',')
		}
		text = strconv.AppendInt(text, int64(id), 10)
	}
	return string(text) + "}"
}

func addFindings(ctx context.Context, tx pgx.Tx, entries []entry, checks byProject) error {
	var rows []db.AddFindingsParams
	add := func(t *trace.Summary, name string, open bool) {
		rows = append(rows, db.AddFindingsParams{
			TraceID: t.ID, OccurredAt: t.OccurredAt, QuestionKey: t.QuestionKey, Person: personOf(t),
			AdminsOnly: t.Private && !open, ProjectID: t.ProjectID, Name: name,
		})
	}
	for _, e := range entries {
		for _, c := range checks[e.ProjectID] {
			if slices.Contains(e.failed, c.id) {
				add(e.Summary, c.Name, c.open())
			}
		}
		praised := e.Rating != nil && *e.Rating == trace.Up
		if len(e.Comments) > 0 || e.RatingComment != nil && !praised {
			add(e.Summary, commentFinding, false)
		}
	}
	if len(rows) == 0 {
		return nil
	}
	if _, err := db.New(tx).AddFindings(ctx, rows); err != nil {
		return fmt.Errorf("store findings: %w", err)
	}
	return nil
}

// personOf tells askers apart. An unknown asker counts as one person per conversation.
func personOf(t *trace.Summary) int64 {
	if t.UserID == nil {
		return digest(t.ConversationID)
	}
	return digest(*t.UserID)
}

func digest(texts ...string) int64 {
	hash := fnv.New64a()
	for _, text := range texts {
		_, _ = hash.Write([]byte(text + "\x00"))
	}
	return int64(hash.Sum64() >> 1)
}
