package insight

import (
	"context"
	"fmt"
	"time"

	"github.com/genietrail/genietrail/internal/insight/internal/db"
	"github.com/genietrail/genietrail/internal/trace"
	"github.com/genietrail/genietrail/inventory"
)

// effectSpan is how far a comparison reaches on each side of a change. Turns further off say more about other things.
const effectSpan = 30 * day

// Effect is how a space did on either side of a change to its configuration.
type Effect struct {
	Before *Period `json:"before" doc:"Under the version before, for its last 30 days at most; null for the first version"`
	After  Period  `json:"after" doc:"Under this version, for its first 30 days at most"`
}

// Period is the figures of a space between two times.
type Period struct {
	From time.Time `json:"from"`
	To   time.Time `json:"to" doc:"The period ends before this, which may lie ahead"`
	Figures
	FailedChecks map[string]Rate `json:"failed_checks" nullable:"false" doc:"By check: the turns that failed it, of those that it passed or failed"`
}

// Effects returns the effect of each version.
func (s *Service) Effects(ctx context.Context, scope trace.Scope, space inventory.Space, versions []inventory.Version) ([]Effect, error) {
	effects := make([]Effect, len(versions))
	var periods []*Period // newest first, as the versions are
	for i, v := range versions {
		effect := &effects[i]
		effect.After = Period{From: v.SeenAt, To: v.SeenAt.Add(effectSpan)}
		if v.ReplacedAt != nil && v.ReplacedAt.Before(effect.After.To) {
			effect.After.To = *v.ReplacedAt
		}
		periods = append(periods, &effect.After)
		if v.PreviousSeenAt != nil {
			effect.Before = &Period{From: v.SeenAt.Add(-min(v.SeenAt.Sub(*v.PreviousSeenAt), effectSpan)), To: v.SeenAt}
			periods = append(periods, effect.Before)
		}
	}
	if len(periods) == 0 {
		return effects, nil
	}
	return effects, s.fillPeriods(ctx, periods, selection{
		scope: scope, filter: trace.Filter{WorkspaceID: space.WorkspaceID, SpaceID: space.ID}, from: &periods[len(periods)-1].From, to: periods[0].To,
	})
}

func (s *Service) fillPeriods(ctx context.Context, periods []*Period, all selection) error {
	counts := make([]*census, len(periods))
	for i, p := range periods {
		counts[i] = newCensus(selection{filter: within(all.filter, &p.From, p.To), from: &p.From, to: p.To})
	}
	err := s.readBlocks(ctx, all, false, func(b packed) {
		for _, counted := range counts {
			counted.add(b)
		}
	})
	if err != nil {
		return err
	}
	for i, counted := range counts {
		periods[i].Figures = counted.total()
	}
	return s.fillFailedChecks(ctx, periods, all)
}

func (s *Service) fillFailedChecks(ctx context.Context, periods []*Period, all selection) error {
	query := db.CheckRatesInPeriodsParams{
		WorkspaceID: all.filter.WorkspaceID, SpaceID: all.filter.SpaceID, Admin: all.scope.Admin, ProjectIds: all.scope.ProjectIDs,
	}
	for _, p := range periods {
		p.FailedChecks, query.Starts, query.Ends = map[string]Rate{}, append(query.Starts, p.From), append(query.Ends, p.To)
	}
	rows, err := db.New(s.pool).CheckRatesInPeriods(ctx, query)
	if err != nil {
		return fmt.Errorf("count the failed checks around a change: %w", err)
	}
	for _, row := range rows {
		p := periods[row.N]
		p.FailedChecks[row.Name] = rate(row.Failed, row.Checked, p.Traces.and("failed_check="+row.Name), p.Traces)
	}
	return nil
}
