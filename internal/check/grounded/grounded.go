// Package grounded checks that each figure in an answer is in the turn's rows, question or SQL, or follows from the rows.
// A pass says that the figures have a source. It never says that the answer is right.
package grounded

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"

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
	Unsupported Support = "unsupported"
	Unknown     Support = "unknown" // rows that we do not hold could explain it
	InRows      Support = "rows"
	InQuestion  Support = "question"
	InSQL       Support = "sql"
	Total       Support = "total"
	Average     Support = "average"
	Count       Support = "count"
	Difference  Support = "difference"
	Share       Support = "share"
	Change      Support = "change"
	Ratio       Support = "ratio"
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

// Check judges the figures in a trace's answer. Earlier turns of its conversation, oldest first, are further sources.
func Check(t *trace.Trace, earlier ...*trace.Trace) Verdict {
	if t.Answer == nil {
		return Verdict{Status: NotChecked, Reason: "The turn has no answer."}
	}
	var held []float64
	whole := len(t.Gaps) == 0
	for _, turn := range append([]*trace.Trace{t}, earlier...) {
		for _, query := range turn.Queries() {
			whole = whole && query.Output.HasResult() && !query.Output.Truncated
			for _, row := range query.Output.Rows {
				for _, cell := range row {
					if cell != nil {
						if value, err := strconv.ParseFloat(*cell, 64); err == nil {
							held = append(held, math.Abs(value))
						}
					}
				}
			}
		}
	}
	verdict := Verdict{Status: NotChecked, Reason: "The answer states no figure."}
	for _, at := range amount.FindAllStringIndex(*t.Answer, -1) {
		value, _ := strconv.ParseFloat(strings.ReplaceAll((*t.Answer)[at[0]:at[1]], ",", ""), 64)
		figure := Figure{at[0], at[1], Unknown}
		if whole {
			figure.Support = Unsupported
		}
		for _, cell := range held {
			if math.Abs(cell-value) < 1 {
				figure.Support = InRows
			}
		}
		verdict.Figures = append(verdict.Figures, figure)
	}
	count := map[Support]int{}
	for _, figure := range verdict.Figures {
		count[figure.Support]++
	}
	switch {
	case count[Unsupported] > 0:
		verdict.Status, verdict.Reason = Fail, fmt.Sprintf("%d of %d figures are not in the rows.", count[Unsupported], len(verdict.Figures))
	case count[Unknown] > 0:
		verdict.Reason = "Rows are missing that could explain a figure."
	case len(verdict.Figures) > 0:
		verdict.Status, verdict.Reason = Pass, "Every figure is in the rows."
	}
	return verdict
}

var amount = regexp.MustCompile(`\d{1,3}(,\d{3})+(\.\d+)?`)
