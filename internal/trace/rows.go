package trace

import (
	"strings"
	"unicode"
)

// DropRows removes rows in all their forms: results, what other tools were given and returned, tables within texts, a
// rating's comment if it repeats a cell, other comments, and the attributes that we do not model. It changes the steps in place.
func (t *Trace) DropRows() {
	if t.RatingComment != nil && t.quotesRows(*t.RatingComment) {
		t.RatingComment = nil
	}
	t.Telemetry, t.Comments, t.Question = nil, nil, CutTables(t.Question, 0)
	for _, text := range []**string{&t.Answer, &t.Error, &t.RatingComment} {
		if *text != nil {
			*text = new(CutTables(**text, 0))
		}
	}
	for i := range t.Steps {
		step := &t.Steps[i]
		step.Span, step.Output.Rows, step.Output.Verdicts, step.Input.Arguments = nil, nil, nil, ""
		if step.Type == ToolStep {
			step.Output.Text = ""
		}
		for _, text := range append(step.Output.Texts(), &step.Input.Question) {
			*text = CutTables(*text, 0)
		}
	}
}

func (t *Trace) quotesRows(text string) bool {
	text = bareWords(text)
	for _, query := range t.Queries() {
		for _, row := range query.Output.Rows {
			for _, cell := range row {
				if cell != nil && strings.Contains(text, bareWords(*cell)) {
					return true
				}
			}
		}
	}
	return false
}

// bareWords returns a text's words in lower case, each between spaces. 48,210 is the same word as 48210.
func bareWords(text string) string {
	words := strings.FieldsFunc(strings.ToLower(strings.ReplaceAll(text, ",", "")), func(r rune) bool { return !unicode.In(r, unicode.Letter, unicode.Number) })
	return " " + strings.Join(words, " ") + " "
}
