// Package insight reports on the use and the quality of Genie over a window of time. Every figure is exact, is counted
// from the traces as they stand, and names the filter that lists the traces behind it.
package insight

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/genietrail/genietrail/internal/trace"
)

// Service computes insights.
type Service struct {
	pool   *pgxpool.Pool
	now    func() time.Time
	traces *trace.Store
}

// New returns a Service.
func New(pool *pgxpool.Pool, now func() time.Time, traces *trace.Store) *Service {
	return &Service{pool: pool, now: now, traces: traces}
}

// Report is the insights of one window.
type Report struct {
	From       *time.Time  `json:"from" doc:"Null for all history"`
	To         time.Time   `json:"to" doc:"The window ends before this"`
	Total      Figures     `json:"total"`
	Days       []Day       `json:"days" nullable:"false" doc:"In UTC, oldest first, quiet days too. A window of over a year starts at its first turn"`
	Questions  []Question  `json:"questions" nullable:"false" doc:"The ten most repeated"`
	Spaces     []SpaceRow  `json:"spaces" nullable:"false" doc:"Those with turns in the window, busiest first"`
	IdleSpaces []IdleSpace `json:"idle_spaces" nullable:"false" doc:"Registered, readable spaces with no turn in the window, by title"`
}

// Day is the figures of one day, or of the part of it that lies in the window.
type Day struct {
	Date string `json:"date" format:"date"`
	Figures
}

// Report returns the insights that the query asks for, over what the scope may see.
func (s *Service) Report(ctx context.Context, scope trace.Scope, query Query) (Report, error) {
	sel, err := query.selection(scope, s.now())
	if err != nil {
		return Report{}, err
	}
	counted := newCensus(sel)
	if err := s.readBlocks(ctx, sel, false, counted.add); err != nil {
		return Report{}, err
	}
	report := Report{From: sel.from, To: sel.to, Total: counted.total(), Days: counted.daily()}
	if report.Questions, err = s.repeatedQuestions(ctx, sel, &counted.questions); err != nil {
		return Report{}, err
	}
	report.Spaces, report.IdleSpaces, err = s.spaceRows(ctx, sel, counted.spaces)
	return report, err
}
