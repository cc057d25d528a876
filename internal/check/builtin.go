package check

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/genietrail/genietrail/internal/check/grounded"
	"github.com/genietrail/genietrail/internal/sensitive"
	"github.com/genietrail/genietrail/internal/trace"
)

// The built-in checks. GroundedNumbers is the one whose result has figures.
const (
	GroundedNumbers = "grounded_numbers"
	failedTurn      = "failed_turn"
	recoveredError  = "recovered_error"
	emptyResult     = "empty_result"
	slowTurn        = "slow_turn"
	thumbsDown      = "thumbs_down"
	askedAgain      = "asked_again"
	sensitiveData   = "sensitive_data"
)

func builtIns() []Check {
	var checks []Check
	for _, name := range []string{GroundedNumbers, failedTurn, recoveredError, emptyResult, slowTurn, thumbsDown, askedAgain, sensitiveData} {
		c := Check{Name: name, Kind: BuiltIn, Enabled: true}
		if name == slowTurn {
			c.SlowAfter = "60s"
		}
		checks = append(checks, c)
	}
	return checks
}

// Description says when the check fails.
func (c Check) Description() string {
	switch c.Kind {
	case Expression:
		return "Fails when " + c.FailsWhen
	case Groundedness:
		return "A model finds a claim in the answer that the rows do not support."
	case Relevance:
		return "A model finds that the answer does not address the question."
	case Rubric:
		return "A model finds that the answer does not meet this: " + c.Rubric
	case Topics:
		return "Never fails. A model labels the question: " + strings.Join(c.Topics, ", ")
	}
	return map[string]string{
		GroundedNumbers: "A figure in the answer is not in the rows, the question or the SQL, and does not follow from the rows.",
		failedTurn:      "The turn ended in an error, or never ended.",
		recoveredError:  "A step failed, and Genie went on to answer.",
		emptyResult:     "The last query returned no rows.",
		slowTurn:        "The turn took longer than " + c.SlowAfter + ".",
		thumbsDown:      "Someone rated the answer down.",
		askedAgain:      "The same person asked again or rephrased within five minutes.",
		sensitiveData:   "The turn holds an email address, a phone or card number, an IBAN or an access token.",
	}[c.Name]
}

func checkNumbers(t *subject) Result {
	if t.numbers != nil {
		return *t.numbers
	}
	if t.Answer == nil && t.Lacks(trace.Withheld) {
		return notChecked("Genie withheld the answer.")
	}
	holdsRows := func(step trace.Step) bool {
		return step.IsQuery() && (step.Output.HasResult() || step.Output.Text != "")
	}
	if t.Answer != nil && !t.hasAllRows() && !slices.ContainsFunc(t.Steps, holdsRows) { // reading the answer is most of the cost
		return notChecked("The rows behind the answer are not held.")
	}
	verdict := grounded.Check(t.Trace, t.earlier...)
	if why := t.whyAltered(); verdict.Status == grounded.Fail && why != "" {
		return notChecked(why)
	}
	return Result{Verdict: Verdict(verdict.Status), Evidence: verdict.Reason, Figures: verdict.Figures}
}

func checkFailure(t *subject) Result {
	switch {
	case t.Status == trace.Failed && t.ErrorType != nil:
		return fail("The turn failed with " + *t.ErrorType + ".")
	case t.Status == trace.Failed:
		return fail("The turn failed.")
	case t.Lacks(trace.NeverFinished):
		return fail("The turn never finished.")
	case t.Status == trace.Cancelled:
		return pass("The turn was cancelled.")
	case !trace.Final(t.Status):
		return notChecked("How the turn ended is not known.")
	}
	return pass("The turn completed.")
}

func checkRecovery(t *subject) Result {
	if !trace.Succeeded(t.Status) {
		return notChecked("The turn did not complete.")
	}
	queries := t.Queries()
	for i := range t.Steps {
		step := &t.Steps[i]
		// A chat turn shows no error for a query that Genie replaced: the query only never got a statement.
		replaced := step.IsQuery() && step != queries[len(queries)-1] && step.Output.StatementID == "" &&
			!step.Output.HasResult() && step.Output.Text == "" && !t.RowsExpired && queries[len(queries)-1].Output.StatementID != ""
		if step.Output.Error != "" || replaced {
			return fail(fmt.Sprintf("Step %d failed, and Genie went on to complete the turn.", i+1))
		}
	}
	if t.lacks(trace.PartTurn, trace.PartSteps) || t.RowsExpired && len(queries) > 1 {
		return notChecked("Some of the turn's steps are missing.")
	}
	return pass("No step failed.")
}

func checkEmptiness(t *subject) Result {
	queries := t.Queries()
	switch {
	case t.EmptyResult:
		return fail("The last query returned no rows.")
	case len(queries) == 0 || !trace.Succeeded(t.Status):
		return notChecked("The turn has no result.")
	}
	if last := queries[len(queries)-1].Output; len(last.Rows) == 0 && (last.RowCount == nil || *last.RowCount == 0) {
		return notChecked("How many rows the last query returned is not known.")
	}
	return pass("The last query returned rows.")
}

func checkLatency(t *subject, limit time.Duration) Result {
	if t.LatencyMS == nil {
		return notChecked("Genie did not say how long the turn took.")
	}
	if took := time.Duration(*t.LatencyMS) * time.Millisecond; took > limit {
		return fail(fmt.Sprintf("The turn took %v; the limit is %v.", took, limit))
	}
	return pass("The turn kept within the limit.")
}

func checkRating(t *subject) Result {
	if t.Rating != nil && *t.Rating == trace.Down {
		return fail("Someone rated the answer down.")
	}
	return pass("Nobody has rated the answer down.")
}

func checkRephrasing(t *subject) Result {
	switch {
	case t.UserID == nil || t.AskedAt == nil:
		return notChecked("Who asked, or when, is not known.")
	case t.rephrasing == nil:
		return pass("The asker has not asked it again.")
	}
	after := t.rephrasing.at.Sub(t.OccurredAt).Round(time.Second)
	return Result{Verdict: Fail, Evidence: fmt.Sprintf("The asker asked again %v later.", after), Rephrasing: t.rephrasing.id.String()}
}

func checkSensitive(t *subject) Result {
	var found []string
	note := func(place string, matches []sensitive.Match) {
		for _, match := range matches {
			if sighting := string(match.Kind) + " in " + place; !slices.Contains(found, sighting) {
				found = append(found, sighting)
			}
		}
	}
	look := func(place string, text *string) {
		if text != nil {
			note(place, sensitive.Find(*text))
			if t.Masked {
				note(place+" (masked)", sensitive.FindMasks(*text))
			}
		}
	}
	look("the question", &t.Question)
	look("the answer", t.Answer)
	look("the error", t.Error)
	look("a comment", t.RatingComment)
	for i := range t.Comments {
		look("a comment", &t.Comments[i].Text)
	}
	for i := range t.Steps {
		lookInStep(&t.Steps[i], look)
		t.Steps[i].Output.EachCell(func(column sensitive.Column, cell **string) {
			note("the rows", column.Find(**cell))
			if t.Masked {
				note("the rows (masked)", sensitive.FindMasks(**cell))
			}
		})
	}
	switch {
	case len(found) > 0:
		return fail("Found: " + strings.ReplaceAll(strings.Join(found, ", "), "_", " ") + ".")
	case len(t.Gaps) > 0 || !t.hasAllRows():
		return notChecked("None was found, but rows or other parts of the turn are not held.")
	}
	return pass("None was found.")
}

func lookInStep(step *trace.Step, look func(place string, text *string)) {
	look("the SQL", &step.Input.SQL)
	for i := range step.Input.Parameters {
		look("the SQL", &step.Input.Parameters[i].Value)
	}
	look("a step", &step.Input.Arguments)
	look("a step", &step.Output.Error)
	if step.Name != trace.AnswerStep && !step.Output.HasResult() { // otherwise the text repeats the answer or the rows
		look("a step", &step.Output.Text)
	}
}
