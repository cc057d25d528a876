package check

import (
	"context"
	"fmt"
	"math"
	"time"

	"github.com/google/uuid"

	"github.com/genietrail/genietrail/internal/check/internal/db"
	"github.com/genietrail/genietrail/internal/optional"
	"github.com/genietrail/genietrail/internal/page"
)

// Unsteady is a question that got different SQL at different times.
type Unsteady struct {
	QuestionKey  int64     `json:"question_key,string"`
	Question     string    `json:"question"`
	Turns        int64     `json:"turns"`
	VariantCount int64     `json:"variant_count"`
	Variants     []Variant `json:"variants" nullable:"false" doc:"The four that were seen last, newest first"`
}

// Variant is one of the statements that a question got, but for its literals.
type Variant struct {
	SQLShape     int64     `json:"sql_shape,string"`
	SQL          string    `json:"sql" doc:"Of the newest turn"`
	TraceID      uuid.UUID `json:"trace_id"`
	Turns        int64     `json:"turns"`
	FirstAskedAt time.Time `json:"first_asked_at"`
	LastAskedAt  time.Time `json:"last_asked_at"`
}

// Unsteady returns a project's questions with more than one shape of SQL, the most asked first. Follow-ups are left
// out: what they mean depends on their conversation.
func (s *Service) Unsteady(ctx context.Context, projectID string, window Window, req page.Request) (page.List[Unsteady], error) {
	type position struct{ Turns, Key int64 }
	since, before, err := s.bounds(window)
	if err != nil {
		return page.List[Unsteady]{}, err
	}
	cursor, err := page.After[position](req)
	if err != nil {
		return page.List[Unsteady]{}, err
	}
	after := optional.Or(cursor, position{Turns: math.MaxInt64})
	rows, err := db.New(s.Pool).RankUnsteady(ctx, db.RankUnsteadyParams{
		ProjectID: projectID, Since: since, Before: before, AfterTurns: after.Turns, AfterKey: after.Key, Size: int32(req.Size() + 1),
	})
	if err != nil {
		return page.List[Unsteady]{}, fmt.Errorf("find questions with different SQL: %w", err)
	}
	questions := make([]Unsteady, len(rows))
	for i, row := range rows {
		questions[i] = Unsteady{QuestionKey: row.QuestionKey, Turns: row.Turns, VariantCount: row.Shapes, Variants: []Variant{}}
	}
	list := page.Cut(req, questions, func(q Unsteady) position { return position{q.Turns, q.QuestionKey} })
	return list, s.addVariants(ctx, list.Items, db.ListVariantsParams{ProjectID: projectID, Since: since, Before: before})
}

func (s *Service) addVariants(ctx context.Context, questions []Unsteady, p db.ListVariantsParams) error {
	byKey := map[int64]*Unsteady{}
	for i := range questions {
		byKey[questions[i].QuestionKey], p.QuestionKeys = &questions[i], append(p.QuestionKeys, questions[i].QuestionKey)
	}
	rows, err := db.New(s.Pool).ListVariants(ctx, p)
	if err != nil {
		return fmt.Errorf("read the questions' SQL: %w", err)
	}
	for _, row := range rows {
		q := byKey[row.QuestionKey]
		if q.Variants = append(q.Variants, Variant{row.SqlShape, row.Sql, row.ID, row.Turns, row.FirstAt, row.LastAt}); len(q.Variants) == 1 {
			q.Question = row.Question
		}
	}
	return nil
}
