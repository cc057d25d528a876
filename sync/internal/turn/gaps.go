package turn

import (
	"slices"

	"github.com/genietrail/genietrail/internal/trace"
)

func (d *draft) addGaps() {
	t := &d.trace
	if d.malformed() {
		t.AddGap(trace.PartTurn, trace.Unavailable)
	}
	if !trace.Final(t.Status) {
		if !d.Message.Malformed {
			t.AddGap(trace.PartAnswer, trace.NeverFinished)
		}
		return
	}
	if d.Agent == ItemsRefused {
		t.AddGap(trace.PartSteps, trace.Withheld)
	}
	if d.Agent == ItemsFailed {
		t.AddGap(trace.PartSteps, trace.Unavailable)
	}
	if reason := d.whyNoAnswer(); reason != "" {
		t.AddGap(trace.PartAnswer, reason)
	}
	for _, query := range t.Queries() {
		if query.Output.Gap != "" && t.Lacks(trace.Withheld) && !d.hasProse() && !d.requestFailed && !query.Output.HasResult() {
			query.Output.Gap = trace.Withheld
		}
		if query.Output.Gap != "" {
			t.AddGap(trace.PartRows, query.Output.Gap)
		}
	}
}

// whyNoAnswer returns the reason why a turn that succeeded has no answer, or nothing if it needs none.
func (d *draft) whyNoAnswer() trace.Reason {
	if d.hasProse() || !trace.Succeeded(d.trace.Status) || d.malformed() {
		return ""
	}
	queries := d.trace.Queries()
	withheld := slices.ContainsFunc(queries, func(q *trace.Step) bool { return q.Output.Gap == trace.Withheld })
	noRows := len(queries) > 0 && !slices.ContainsFunc(queries, func(q *trace.Step) bool { return q.Output.HasResult() }) &&
		queries[len(queries)-1].Output.Gap != ""
	empty := !slices.ContainsFunc(d.trace.Steps, func(s trace.Step) bool { return s.Name != trace.AnswerStep })
	tooSoon := d.Now.Sub(d.trace.OccurredAt) < tooSoonToExpire
	wasWithheld := d.Stored != nil && d.Stored.Lacks(trace.Withheld)

	switch {
	case d.Agent == ItemsFailed:
		return trace.Unavailable
	case d.Agent == ItemsRefused || withheld:
		return trace.Withheld
	case empty && d.trace.Status == trace.ResultExpired && !wasWithheld:
		return trace.Expired
	case empty && (len(d.Items) == 0 || len(d.Message.Attachments) == 0):
		return trace.Withheld
	case noRows && !d.requestFailed && (wasWithheld || tooSoon && d.trace.Status == trace.Completed):
		return trace.Withheld
	case d.Agent == ItemsRead:
		return trace.Unavailable
	}
	return ""
}
