package grounded

import (
	"fmt"
	"strings"

	"github.com/genietrail/genietrail/internal/trace"
)

// query makes a step from a header and rows of comma-separated cells. An empty cell is null.
func query(sql string, lines ...string) trace.Step {
	step := trace.Step{Type: trace.ToolStep, Name: trace.QueryStep, Input: trace.Input{SQL: sql}}
	for name := range strings.SplitSeq(lines[0], ",") {
		step.Output.Columns = append(step.Output.Columns, trace.Column{Name: name})
	}
	step.Output.Rows, step.Output.RowCount = [][]*string{}, new(int64(len(lines)-1))
	for _, line := range lines[1:] {
		var row []*string
		for cell := range strings.SplitSeq(line, ",") {
			if row = append(row, &cell); cell == "" {
				row[len(row)-1] = nil
			}
		}
		step.Output.Rows = append(step.Output.Rows, row)
	}
	return step
}

func turn(question, answer string, steps ...trace.Step) *trace.Trace {
	return &trace.Trace{Summary: trace.Summary{Question: question, Answer: &answer, Status: trace.Completed}, Steps: steps}
}

// marked writes each figure of an answer as «figure:support».
func marked(answer string, v Verdict) string {
	var b strings.Builder
	at := 0
	for _, f := range v.Figures {
		b.WriteString(answer[at:f.Start] + "«" + answer[f.Start:f.End] + ":" + string(f.Support) + "»")
		at = f.End
	}
	return b.String() + answer[at:]
}

type rate struct{ hits, of int }

func (r *rate) count(hit bool) {
	if r.of++; hit {
		r.hits++
	}
}

func (r rate) percent() float64 { return 100 * float64(r.hits) / float64(r.of) }
func (r rate) String() string   { return fmt.Sprintf("%d of %d (%.1f%%)", r.hits, r.of, r.percent()) }
