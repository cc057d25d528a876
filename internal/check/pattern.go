package check

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/google/uuid"

	"github.com/genietrail/genietrail/internal/check/internal/db"
	"github.com/genietrail/genietrail/internal/optional"
	"github.com/genietrail/genietrail/internal/problem"
	"github.com/genietrail/genietrail/internal/trace"
)

const (
	patternDays    = 30
	maxPatternDays = 366
)

// Patterns says how widespread a trace's traits are in its project.
type Patterns struct {
	From     time.Time `json:"from"`
	To       time.Time `json:"to"`
	Turns    int64     `json:"turns" doc:"All of the project's turns in the window"`
	Patterns []Pattern `json:"patterns" nullable:"false"`
}

// Pattern counts the turns that share one trait with a trace, the trace itself included.
type Pattern struct {
	Kind   string       `json:"kind" enum:"failed_check,error_type,sql_shape,question_key" doc:"Also the filter of /traces that lists them"`
	Value  string       `json:"value"`
	Turns  int64        `json:"turns"`
	People int          `json:"people"`
	Rate   float64      `json:"rate" doc:"Their share of the project's turns"`
	Days   []PatternDay `json:"days" nullable:"false"`

	// Filter selects the turns.
	Filter trace.Filter `json:"-"`
}

// PatternDay is one UTC day of a Pattern.
type PatternDay struct {
	Day      time.Time `json:"day"`
	Turns    int64     `json:"turns"`
	AllTurns int64     `json:"all_turns"`
	Rate     *float64  `json:"rate" doc:"Null on a day without turns"`
}

// patternWindow fills in the ends that were left out. By default it is the last 30 days, or the 30 around an older trace.
func (s *Service) patternWindow(t *trace.Summary, from, to *time.Time) (since, before time.Time, err error) {
	before = s.today().Add(day)
	if from == nil && (t.OccurredAt.Before(before.Add(-patternDays*day)) || t.OccurredAt.After(before)) {
		before = t.OccurredAt.Truncate(day).Add(patternDays / 2 * day)
	}
	before = optional.Or(to, before)
	since = optional.Or(from, before.Add(-patternDays*day))
	if !since.Before(before) || before.Sub(since) > (maxPatternDays+1)*day {
		return since, before, problem.Invalid("from", "give a window in the past, of at most %d days", maxPatternDays)
	}
	return since, before, nil
}

// Patterns counts, by day, the turns that share a failed check, the error type, the SQL or the question with a trace.
func (s *Service) Patterns(ctx context.Context, scope trace.Scope, t *trace.Summary, from, to *time.Time) (Patterns, error) {
	since, before, err := s.patternWindow(t, from, to)
	if err != nil {
		return Patterns{}, err
	}
	traits, err := s.traitsOf(ctx, scope, t)
	if err != nil {
		return Patterns{}, err
	}
	days, err := db.New(s.Pool).TurnsByDay(ctx, t.ProjectID, since, before)
	if err != nil {
		return Patterns{}, fmt.Errorf("count the project's turns: %w", err)
	}
	all := Patterns{From: since, To: before, Patterns: traits}
	for _, d := range days {
		all.Turns += d.Turns
	}
	for i := range traits {
		p := &traits[i]
		p.Filter.ProjectID, p.Filter.From, p.Filter.To = t.ProjectID, since.Format(time.RFC3339Nano), before.Format(time.RFC3339Nano)
		askers, err := s.askersByDay(ctx, scope, t, p.Filter, since, before)
		if err != nil {
			return Patterns{}, fmt.Errorf("count the turns with the same %s: %w", p.Kind, err)
		}
		p.fill(days, askers)
		p.Rate = float64(p.Turns) / float64(max(all.Turns, 1))
	}
	return all, nil
}

func (s *Service) traitsOf(ctx context.Context, scope trace.Scope, t *trace.Summary) ([]Pattern, error) {
	checks, err := s.enabled(ctx, t.ProjectID)
	if err != nil {
		return nil, err
	}
	stored, err := db.New(s.Pool).ListResults(ctx, []uuid.UUID{t.ID})
	if err != nil {
		return nil, fmt.Errorf("read check results: %w", err)
	}
	var traits []Pattern
	for _, c := range checks {
		if len(stored) > 0 && slices.Contains(stored[0].Failed, c.id) && c.shownTo(scope, t.Private) {
			traits = append(traits, Pattern{Kind: "failed_check", Value: c.Name, Filter: trace.Filter{FailedCheck: c.Name}})
		}
	}
	if t.ErrorType != nil {
		traits = append(traits, Pattern{Kind: "error_type", Value: *t.ErrorType, Filter: trace.Filter{ErrorType: *t.ErrorType}})
	}
	if t.SQLShape != nil {
		shape := strconv.FormatInt(*t.SQLShape, 10)
		traits = append(traits, Pattern{Kind: "sql_shape", Value: shape, Filter: trace.Filter{SQLShape: shape}})
	}
	key := strconv.FormatInt(t.QuestionKey, 10)
	return append(traits, Pattern{Kind: "question_key", Value: key, Filter: trace.Filter{QuestionKey: key}}), nil
}

// askersByDay returns the asker of each turn that has the trait, by the day's Unix time.
func (s *Service) askersByDay(ctx context.Context, scope trace.Scope, t *trace.Summary, trait trace.Filter, since, before time.Time) (map[int64][]int64, error) {
	askers := map[int64][]int64{}
	if trait.FailedCheck != "" {
		rows, err := db.New(s.Pool).FailuresByDay(ctx, db.FailuresByDayParams{
			ProjectID: t.ProjectID, Name: trait.FailedCheck, Admin: scope.Admin, Since: since, Before: before,
		})
		for _, row := range rows {
			askers[row.Day.Unix()] = row.Askers
		}
		return askers, err
	}
	p := db.LookalikesByDayParams{ProjectID: t.ProjectID, Since: since, Before: before}
	switch {
	case trait.ErrorType != "":
		p.ErrorType = t.ErrorType
	case trait.SQLShape != "":
		p.SqlShape = t.SQLShape
	default:
		p.QuestionKey = &t.QuestionKey
	}
	rows, err := db.New(s.Pool).LookalikesByDay(ctx, p)
	for _, row := range rows {
		askers[row.Day.Unix()] = row.Askers
	}
	return askers, err
}

func (p *Pattern) fill(days []db.TurnsByDayRow, askers map[int64][]int64) {
	people := map[int64]bool{}
	for _, d := range days {
		counted := PatternDay{Day: d.Day, Turns: int64(len(askers[d.Day.Unix()])), AllTurns: d.Turns}
		if d.Turns > 0 {
			counted.Rate = new(float64(counted.Turns) / float64(d.Turns))
		}
		for _, person := range askers[d.Day.Unix()] {
			people[person] = true
		}
		p.Days, p.Turns = append(p.Days, counted), p.Turns+counted.Turns
	}
	p.People = len(people)
}
