package check

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/google/uuid"

	"github.com/genietrail/genietrail/internal/check/internal/db"
	"github.com/genietrail/genietrail/internal/trace"
)

// Results returns, for each trace, the verdict of each check that is on in its project. The traces are as the scope sees
// them. Verdicts are the stored ones; their evidence is worked out anew, so that nothing of a trace is kept twice.
func (s *Service) Results(ctx context.Context, scope trace.Scope, traces []trace.Trace) ([][]Result, error) {
	checks, err := checksOf(ctx, s.Pool, traces)
	if err != nil {
		return nil, err
	}
	var all []Check
	for id := range checks {
		checks[id] = slices.DeleteFunc(checks[id], func(c Check) bool { return !c.Enabled })
		all = append(all, checks[id]...)
	}
	subjects, err := s.subjectsOf(ctx, traces, all)
	if err != nil {
		return nil, err
	}
	stored, err := s.storedResults(ctx, trace.IDsOf(traces))
	if err != nil {
		return nil, err
	}
	results := make([][]Result, len(traces))
	for i := range subjects {
		results[i] = stored[traces[i].ID].resultsOf(scope, checks[traces[i].ProjectID], &subjects[i])
	}
	return results, nil
}

// storedResult is what is kept of the checks on one trace.
type storedResult struct {
	passed, failed []int32
	judgements     []db.ListJudgementsRow
}

func (s *Service) storedResults(ctx context.Context, ids []uuid.UUID) (map[uuid.UUID]storedResult, error) {
	verdicts, err := db.New(s.Pool).ListResults(ctx, ids)
	if err != nil {
		return nil, fmt.Errorf("read check results: %w", err)
	}
	judgements, err := db.New(s.Pool).ListJudgements(ctx, ids)
	if err != nil {
		return nil, fmt.Errorf("read judgements: %w", err)
	}
	stored := map[uuid.UUID]storedResult{}
	for _, row := range verdicts {
		stored[row.TraceID] = storedResult{passed: row.Passed, failed: row.Failed}
	}
	for _, row := range judgements {
		result := stored[row.TraceID]
		result.judgements = append(result.judgements, row)
		stored[row.TraceID] = result
	}
	return stored, nil
}

func (stored storedResult) resultsOf(scope trace.Scope, checks []Check, t *subject) []Result {
	results := make([]Result, len(checks))
	for i, c := range checks {
		verdict := verdictOf(c, stored.passed, stored.failed)
		switch {
		case !c.shownTo(scope, t.Private):
			results[i] = notChecked("The turn is private, so this result is for admins only.")
		case c.Kind.Judged():
			results[i] = judgedResult(c, verdict, stored.judgements)
		default:
			results[i] = reconcile(verdict, tests{}.run(c, t), t.RowsExpired && !c.open())
		}
		results[i].Name, results[i].ModelJudged = c.Name, c.Kind.Judged()
	}
	return results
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
func reconcile(stored Verdict, fresh Result, rowsExpired bool) Result {
	switch {
	case stored == fresh.Verdict:
		return fresh
	case stored == NotChecked:
		return notChecked("The check has not been run on this turn yet.")
	case rowsExpired:
		return Result{Verdict: stored, Evidence: evidenceExpired}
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
