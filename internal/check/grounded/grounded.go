// Package grounded checks that each figure in an answer is in the turn's rows, question or SQL, or follows from the rows.
// A pass says that the figures have a source. It never says that the answer is right.
package grounded

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/genietrail/genietrail/internal/trace"
)

// Status is the outcome of a check.
type Status string

// The statuses.
const (
	Pass       Status = "pass"
	Fail       Status = "fail"
	NotChecked Status = "not_checked"
)

// Support says where a figure comes from.
type Support string

// The kinds of support.
const (
	Unsupported     Support = "unsupported"
	Unknown         Support = "unknown" // rows that we do not hold, or a derivation that we cannot follow, could explain it
	InRows          Support = "rows"
	InQuestion      Support = "question"
	InSQL           Support = "sql"
	InEarlierAnswer Support = "earlier_answer"
	Total           Support = "total"
	Average         Support = "average"
	Count           Support = "count"
	Difference      Support = "difference"
	Share           Support = "share"
	Change          Support = "change"
	Ratio           Support = "ratio"
)

// Figure is a number that the answer states, at Answer[Start:End] with its currency sign and unit.
type Figure struct {
	Start   int     `json:"start"`
	End     int     `json:"end"`
	Support Support `json:"support"`
}

// Verdict is the outcome for one answer. It quotes neither the answer nor the rows.
type Verdict struct {
	Status  Status
	Reason  string   // one sentence
	Figures []Figure // in the answer's order
}

const (
	longestAnswer = 256 << 10
	mostEarlier   = 3
)

// Check judges the figures in a trace's answer. The last few earlier turns of its conversation, oldest first, are further sources.
func Check(t *trace.Trace, earlier ...*trace.Trace) Verdict {
	return (&checker{models: fitted()}).check(t, earlier)
}

func (c *checker) check(t *trace.Trace, earlier []*trace.Trace) Verdict {
	switch {
	case t.Answer == nil:
		return Verdict{Status: NotChecked, Reason: "The turn has no answer."}
	case isTooLong(t):
		return Verdict{Status: NotChecked, Reason: "The answer is too long to check."}
	}
	c.prose = readProse(t.Question, *t.Answer)
	c.figures = c.readFigures()
	claims := make([]*figure, 0, len(c.figures))
	for i := range c.figures {
		if f := &c.figures[i]; f.start >= c.answerAt && !f.noClaim {
			claims = append(claims, f)
		}
	}
	if len(claims) > 0 {
		c.readTurns(t, earlier[max(0, len(earlier)-mostEarlier):])
		c.judge(claims)
	}
	return c.verdict(slices.DeleteFunc(claims, func(f *figure) bool { return f.noClaim || f.aside }))
}

func isTooLong(t *trace.Trace) bool {
	return t.Answer != nil && len(t.Question)+len(*t.Answer) > longestAnswer
}

func (c *checker) readTurns(t *trace.Trace, earlier []*trace.Trace) {
	c.turns = append([]*trace.Trace{t}, earlier...)
	for i, turn := range c.turns {
		origin := earlierResult
		if i == 0 || len(t.Queries()) == 0 {
			origin = ownResult
		}
		for k := range turn.Steps {
			if result := &turn.Steps[k].Output; result.HasResult() || result.RowCount != nil {
				c.tables = append(c.tables, newTable(result, origin))
			}
		}
	}
}

func (c *checker) verdict(claims []*figure) Verdict {
	if len(claims) == 0 {
		return Verdict{Status: NotChecked, Reason: "The answer states no figure."}
	}
	v, lack := Verdict{Figures: make([]Figure, len(claims))}, c.lack()
	unsupported, unknown := 0, 0
	for i, f := range claims {
		if f.support == Unsupported && lack != "" {
			f.support = Unknown
		}
		v.Figures[i] = Figure{f.start - c.answerAt, f.end - c.answerAt, f.support}
		switch f.support {
		case Unsupported:
			unsupported++
		case Unknown:
			unknown++
		}
	}
	switch {
	case unsupported > 0:
		v.Status, v.Reason = Fail, fmt.Sprintf("Found no source in the rows, the question or the SQL for %s.", some(unsupported, len(claims)))
	case unknown > 0:
		v.Status, v.Reason = NotChecked, fmt.Sprintf("Could not check %s: %s.", some(unknown, len(claims)), cmp.Or(lack, c.obstacle()))
	default:
		v.Status, v.Reason = Pass, "Every figure has a source in the rows, the question or the SQL."
	}
	return v
}

func (c *checker) obstacle() string {
	if c.spent() {
		return "the answer and its rows are too large"
	}
	return "the working could not be followed, and the rows do not contradict it"
}

func some(n, of int) string {
	if of == 1 {
		return "the answer's figure"
	}
	return fmt.Sprintf("%d of the answer's %d figures", n, of)
}

// lack says why we do not hold all that the answer could rest on, or nothing if we do. A turn without a query rests on earlier ones.
func (c *checker) lack() string {
	if slices.ContainsFunc(c.turns, func(t *trace.Trace) bool {
		return isTooLong(t) || slices.ContainsFunc(t.Steps, func(s trace.Step) bool { return !s.Output.HasResult() && len(s.Output.Text) > longestAnswer })
	}) {
		return "an earlier answer or a tool's output is too long"
	}
	queried := false
	for i, turn := range c.turns {
		for k := range turn.Steps {
			if step := &turn.Steps[k]; step.IsQuery() && step.Output.Error == "" {
				if lack := lackOf(&step.Output); lack != "" {
					return lack
				}
				queried = true
			}
		}
		if len(turn.Gaps) > 0 {
			return "part of the turn is missing"
		}
		if queried && i == 0 {
			break
		}
	}
	if !queried {
		return "the turn has no query result"
	}
	return ""
}

func lackOf(result *trace.Output) string {
	switch {
	case result.Gap == trace.Expired:
		return "the rows had expired"
	case result.Gap == trace.Withheld:
		return "the rows were withheld"
	case result.Gap != "":
		return "the rows could not be read"
	case !result.HasResult() && (result.RowCount == nil || *result.RowCount > 0):
		return "the rows were not kept"
	case result.Truncated, result.RowCount != nil && *result.RowCount > int64(len(result.Rows)):
		return "the rows were cut"
	}
	return ""
}
