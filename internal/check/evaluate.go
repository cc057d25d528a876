package check

import (
	"context"
	"slices"

	"github.com/genietrail/genietrail/internal/optional"
	"github.com/genietrail/genietrail/internal/parse"
	"github.com/genietrail/genietrail/internal/trace"
)

// subject is a trace with what the checks need to know of the turns around it.
type subject struct {
	*trace.Trace
	earlier      []*trace.Trace // loaded only when the trace's own rows do not explain its figures
	lacksEarlier bool           // and with them, whether there were more
	rephrasing   *asking
	numbers      *Result // what checking its figures gave, if the earlier turns cannot change that
}

func (t *subject) lacks(parts ...trace.Part) bool {
	return slices.ContainsFunc(t.Gaps, func(gap trace.Gap) bool { return slices.Contains(parts, gap.Part) })
}

// mayFollowUp is true of every turn from a source that does not say which turn opened its conversation.
func (t *subject) mayFollowUp() bool { return t.FollowUp || t.Source != trace.GenieSpace }

// hasAllRows reports whether the whole result of every query that ran is held.
func (t *subject) hasAllRows() bool {
	return !t.lacks(trace.PartTurn, trace.PartSteps, trace.PartRows) && !slices.ContainsFunc(t.Steps, func(step trace.Step) bool {
		out := step.Output
		ran := step.IsQuery() && trace.Succeeded(t.Status) && out.Error == "" && (out.StatementID != "" || out.RowCount != nil)
		return out.Truncated || ran && !out.HasResult() || t.RowsExpired && step.Type == trace.ToolStep
	})
}

// test is a check that needs no model, ready to run.
type test func(*subject) Result

func (c Check) test() test {
	switch c.Name {
	case GroundedNumbers:
		return checkNumbers
	case failedTurn:
		return checkFailure
	case recoveredError:
		return checkRecovery
	case emptyResult:
		return checkEmptiness
	case slowTurn:
		limit, _ := parse.Duration(c.SlowAfter) // it was read when it was saved
		return func(t *subject) Result { return checkLatency(t, limit) }
	case thumbsDown:
		return checkRating
	case askedAgain:
		return checkRephrasing
	case sensitiveData:
		return checkSensitive
	}
	rule, err := compileRule(c.FailsWhen)
	if err != nil {
		return func(*subject) Result { return notChecked("The expression no longer compiles.") }
	}
	return rule.test
}

// tests prepares each check once for a batch of traces.
type tests map[int32]test

func (ts tests) run(c Check, t *subject) (result Result) {
	defer func() {
		if recover() != nil { // one odd turn must not stop an import
			result = notChecked("The check broke down on this turn.")
		}
		result.Name = c.Name
	}()
	if ts[c.id] == nil {
		ts[c.id] = c.test()
	}
	return ts[c.id](t)
}

// subjectsOf looks up the turns around stored traces, as far as the checks need them.
func (s *Service) subjectsOf(ctx context.Context, traces []trace.Trace, checks []Check) ([]subject, error) {
	subjects := make([]subject, len(traces))
	for i := range traces {
		subjects[i].Trace = &traces[i]
	}
	if slices.ContainsFunc(checks, named(askedAgain)) {
		rephrased, err := s.rephrasings(ctx, trace.IDsOf(traces))
		if err != nil {
			return nil, err
		}
		for i := range subjects {
			subjects[i].rephrasing = rephrased[traces[i].ID]
		}
	}
	if at := slices.IndexFunc(checks, named(GroundedNumbers)); at >= 0 {
		for i := range subjects {
			t := &subjects[i]
			if !t.mayFollowUp() {
				continue
			}
			if result := (tests{}).run(checks[at], t); !needsEarlierTurns(t, result) {
				t.numbers = &result
			} else if err := s.addEarlierTurns(ctx, t); err != nil {
				return nil, err
			}
		}
	}
	return subjects, nil
}

// needsEarlierTurns reports whether a result may change once the conversation is known: a follow-up's answer often
// repeats a figure from before.
func needsEarlierTurns(t *subject, result Result) bool {
	return t.mayFollowUp() && result.Name == GroundedNumbers && result.Verdict != Pass && len(result.Figures) > 0
}

func (s *Service) addEarlierTurns(ctx context.Context, t *subject) error {
	turns, err := s.Traces.InConversation(ctx, t.WorkspaceID, optional.OrZero(t.SpaceID), t.ConversationID)
	if err != nil {
		return err
	}
	for i := range turns {
		if turn := &turns[i]; turn.OccurredAt.Before(t.OccurredAt) {
			if !t.Private { // viewers see this verdict, so it may not rest on private rows
				turn.Redact()
			}
			t.earlier = append(t.earlier, turn)
		}
	}
	t.lacksEarlier, err = s.lacksEarlierTurn(ctx, &t.Summary, turns)
	return err
}

func named(name string) func(Check) bool { return func(c Check) bool { return c.Name == name } }
