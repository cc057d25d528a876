package main

import (
	"fmt"
	"net/url"
	"strings"
	"time"

	"github.com/genietrail/genietrail/internal/app"
	"github.com/genietrail/genietrail/internal/check"
	"github.com/genietrail/genietrail/internal/check/grounded"
	"github.com/genietrail/genietrail/internal/optional"
	"github.com/genietrail/genietrail/internal/trace"
)

// trace prints a trace in the order one reviews it, with up to maxRows of each result.
func (s screen) trace(t app.Trace, patterns check.Patterns, maxRows int) {
	s.say(bold, "Question")
	s.indented(2, normal, t.Question)
	for _, agent := range t.Steps {
		for _, node := range agent.Steps {
			s.step(node.Step, maxRows)
		}
	}
	if t.Error != nil || t.ErrorType != nil {
		s.heading("Error", optional.OrZero(t.ErrorType))
		s.indented(2, red, optional.OrZero(t.Error))
	}
	s.checks(t.Checks, optional.OrZero(t.Answer))
	s.patterns(patterns, t.ProjectID)
	s.blank()
	s.table(factsOf(t.Summary))
}

// checks gives the evidence of those that failed, and only the names of the others.
func (s screen) checks(results []check.Result, answer string) {
	if len(results) == 0 {
		return
	}
	t, others := newFields(), map[check.Verdict][]string{}
	t.indent = 2
	for _, result := range results {
		name := result.Name
		if result.ModelJudged {
			name += " (model-judged)"
		}
		if result.Verdict == check.Fail {
			t.add(red, string(check.Fail), name+": "+result.Evidence)
			for _, figure := range result.Figures {
				if figure.Support == grounded.Unsupported && figure.End <= len(answer) {
					t.add(red, "", "unsupported: "+answer[figure.Start:figure.End])
				}
			}
		} else {
			others[result.Verdict] = append(others[result.Verdict], name)
		}
	}
	for _, verdict := range []check.Verdict{check.Pass, check.NotChecked} {
		t.field(string(verdict), strings.Join(others[verdict], ", "))
	}
	s.heading("Checks", "")
	s.table(t)
}

// patterns says how many turns share each trait of a trace, and gives the flags that list them.
func (s screen) patterns(all check.Patterns, projectID string) {
	traits := map[string]string{"failed_check": "failed check", "error_type": "error", "sql_shape": "SQL", "question_key": "question"}
	t := newTable(column{title: "SAME"}, column{"TURNS", numbers}, column{"PEOPLE", numbers}, column{"SHARE", numbers}, column{title: "FLAG"})
	t.indent = 2
	for _, p := range all.Patterns {
		t.add(normal, traits[p.Kind], number(p.Turns), number(p.People), fmt.Sprintf("%.1f%%", 100*p.Rate),
			"--"+strings.ReplaceAll(p.Kind, "_", "-")+"="+url.QueryEscape(p.Value))
	}
	from, last := all.From.UTC().Format(time.DateOnly), all.To.UTC().Add(-time.Second).Format(time.DateOnly)
	s.heading("How widespread", fmt.Sprintf("of the project's %s from %s to %s", count(all.Turns, "turn"), from, last))
	s.table(t)
	s.unwrapped().indented(2, faint, fmt.Sprintf("To list them: genietrail traces --project %s --from %s --to %s FLAG", projectID, from, last))
}

func (s screen) heading(title, detail string) {
	s.blank()
	s.say(bold, "%s", strings.TrimSuffix(title+": "+detail, ": "))
}

func (s screen) step(step trace.Step, maxRows int) {
	in, out := step.Input, step.Output
	paragraph := func(look style, lead string, texts ...string) {
		for _, text := range texts {
			if text != "" {
				s.indented(2, look, lead+text)
			}
		}
	}
	switch {
	case step.Name == trace.ReasoningStep:
		s.heading("Reasoning (text that the model generated)", "")
		paragraph(faint, "", out.Text)
	case step.IsQuery():
		s.heading("Query", in.Title)
		s.unwrapped().indented(2, normal, in.SQL) // a break in a comment or a string would change it
		for _, p := range in.Parameters {
			paragraph(faint, ":"+p.Name+" = ", p.Value)
		}
		s.result(out, maxRows)
	case step.Name == trace.ChartStep:
		s.heading("Chart", in.Title)
	case step.Name == trace.AnswerStep:
		s.heading("Answer", "")
		paragraph(faint, "Before it corrected itself: ", out.EarlierTexts...)
		paragraph(normal, "", out.Text)
		paragraph(normal, "Genie asks: ", out.ClarifyingQuestions...)
		paragraph(faint, "Suggested: ", out.SuggestedQuestions...)
	default:
		s.heading("Tool", step.Name)
		paragraph(faint, "", in.Arguments)
		paragraph(normal, "", out.Text)
	}
	paragraph(red, "Error: ", out.Error)
}

func (s screen) result(out trace.Output, maxRows int) {
	switch {
	case out.Gap != "":
		s.indented(2, yellow, "The rows are missing: "+string(out.Gap)+".")
		return
	case !out.HasResult() && out.Text != "":
		s.blank()
		s.indented(2, normal, out.Text)
		return
	case !out.HasResult():
		return
	}
	shown := out.Rows
	if maxRows > 0 {
		shown = shown[:min(len(shown), maxRows)]
	}
	t := &table{indent: 2}
	for _, c := range out.Columns {
		t.columns = append(t.columns, column{c.Name, kindOf(c)})
	}
	for _, values := range shown {
		cells := make([]string, len(t.columns))
		for i := range min(len(cells), len(values)) {
			if cells[i] = "NULL"; values[i] != nil {
				cells[i] = *values[i]
			}
		}
		t.add(normal, cells...)
	}
	s.blank()
	s.table(t)
	total := max(optional.OrZero(out.RowCount), int64(len(out.Rows)))
	text := count(total, "row")
	if out.Truncated {
		text = fmt.Sprintf("%s kept, and more left out", count(len(out.Rows), "row"))
	}
	if len(shown) < len(out.Rows) {
		text += fmt.Sprintf("; %d shown, --rows 0 shows all", len(shown))
	}
	s.indented(2, faint, "("+text+")")
}

func kindOf(c trace.Column) kind {
	name, _, _ := strings.Cut(c.Type, "(")
	if isAny(name, "tinyint", "smallint", "int", "bigint", "long", "float", "double", "decimal") {
		return numbers
	}
	return names
}

func factsOf(t trace.Summary) *table {
	asked, latency := "unknown", "unknown"
	if t.AskedAt != nil {
		asked = stamp(t.AskedAt) + " UTC"
	}
	if t.LatencyMS != nil {
		latency = (time.Duration(*t.LatencyMS) * time.Millisecond).String()
	}
	facts := newFields()
	facts.field("space", t.AgentName)
	facts.field("user", askerOf(t))
	facts.field("asked", asked)
	facts.field("status", t.Status)
	facts.field("latency", latency)
	facts.field("rating", string(optional.OrZero(t.Rating)))
	facts.field("comment", optional.OrZero(t.RatingComment))
	for _, gap := range t.Gaps {
		facts.add(yellow, "gap", fmt.Sprintf("%s: %s", gap.Part, gap.Reason))
	}
	if t.Private {
		facts.field("private", "Genie now withholds this turn, so its answer and rows are for admins only.")
	}
	if t.DeletedAtSource {
		facts.field("deleted", "The conversation has been deleted in Databricks.")
	}
	if t.RowsExpired {
		facts.field("rows", "They have expired under the project's retention.")
	}
	if t.Masked {
		facts.field("masked", "Sensitive values stand as their kind, such as [email].")
	}
	facts.field("id", t.ID.String())
	facts.field("conversation", t.ConversationID)
	facts.field("message", t.MessageID)
	facts.field("link", optional.OrZero(t.URL))
	return facts
}
