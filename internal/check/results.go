package check

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/genietrail/genietrail/internal/check/internal/db"
	"github.com/genietrail/genietrail/internal/trace"
)

// Results returns the verdict of each check that is on in a trace's project. The trace is as the scope sees it.
// Verdicts are the stored ones; their evidence is worked out anew, so that nothing of a trace is kept twice.
func (s *Service) Results(ctx context.Context, scope trace.Scope, t trace.Trace) ([]Result, error) {
	checks, err := s.enabled(ctx, t.ProjectID)
	if err != nil {
		return nil, err
	}
	subjects, err := s.subjectsOf(ctx, []trace.Trace{t}, checks)
	if err != nil {
		return nil, err
	}
	stored, err := db.New(s.Pool).GetResults(ctx, t.ID)
	if err != nil && !errors.Is(err, pgx.ErrNoRows) {
		return nil, fmt.Errorf("read check results: %w", err)
	}
	judgements, err := db.New(s.Pool).ListJudgements(ctx, t.ID)
	if err != nil {
		return nil, fmt.Errorf("read judgements: %w", err)
	}
	results := make([]Result, len(checks))
	for i, c := range checks {
		verdict := verdictOf(c, stored.Passed, stored.Failed)
		switch {
		case !c.shownTo(scope, t.Private):
			results[i] = notChecked("The turn is private, so this result is for admins only.")
		case c.Kind.Judged():
			results[i] = judgedResult(c, verdict, judgements)
		default:
			results[i] = reconcile(verdict, tests{}.run(c, &subjects[0]))
		}
		results[i].Name, results[i].ModelJudged = c.Name, c.Kind.Judged()
	}
	return results, nil
}

func verdictOf(c Check, passed, failed []int32) Verdict {
	switch {
	case slices.Contains(failed, c.id):
		return Fail
	case slices.Contains(passed, c.id):
		return Pass
	}
	return NotChecked
}

// reconcile gives a stored verdict the evidence of a fresh result, if they agree.
func reconcile(stored Verdict, fresh Result) Result {
	switch stored {
	case fresh.Verdict:
		return fresh
	case NotChecked:
		return notChecked("The check has not been run on this turn yet.")
	}
	return Result{Verdict: stored, Evidence: "The check, or what it looks at, has changed since this verdict. Run it over history to renew it."}
}

// Rate is a check with its verdicts over a window.
type Rate struct {
	Check
	Checked int64        `json:"checked" doc:"The turns that passed or failed"`
	Failed  int64        `json:"failed"`
	Labels  []TopicCount `json:"topic_counts,omitempty"`
}

// TopicCount is how many turns a judge gave a label.
type TopicCount struct {
	Topic string `json:"topic"`
	Turns int64  `json:"turns"`
}

// Rates returns all of a project's checks, each with its verdicts on the turns asked since a time.
func (s *Service) Rates(ctx context.Context, scope trace.Scope, projectID string, since time.Time) ([]Rate, error) {
	checks, err := load(ctx, s.Pool, projectID)
	if err != nil {
		return nil, err
	}
	counts, err := db.New(s.Pool).CountResults(ctx, projectID, since)
	if err != nil {
		return nil, fmt.Errorf("count check results: %w", err)
	}
	rates := make([]Rate, len(checks[projectID]))
	for i, c := range checks[projectID] {
		rates[i].Check = c
		for _, count := range counts {
			if verdict := verdictOf(c, count.Passed, count.Failed); verdict != NotChecked && c.shownTo(scope, count.Private) {
				rates[i].Checked += count.Turns
				if verdict == Fail {
					rates[i].Failed += count.Turns
				}
			}
		}
		if c.Kind == Topics {
			topics, err := db.New(s.Pool).CountTopics(ctx, c.id, since)
			if err != nil {
				return nil, fmt.Errorf("count topics: %w", err)
			}
			for _, topic := range topics {
				rates[i].Labels = append(rates[i].Labels, TopicCount(topic))
			}
		}
	}
	return rates, nil
}
