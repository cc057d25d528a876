package trace

import (
	"slices"
	"strings"
	"unicode"
)

// DropRows removes rows in all their forms: results, what other tools were given and returned, tables within texts, a
// rating's comment if it repeats a cell, other comments, and the attributes that we do not model. It changes the steps in place.
func (t *Trace) DropRows() {
	if t.RatingComment != nil && t.quotesRows(*t.RatingComment) {
		t.RatingComment = nil
	}
	t.cutRows()
	t.Telemetry, t.Comments = nil, nil
	for i := range t.Steps {
		t.Steps[i].Span, t.Steps[i].Output.Verdicts = nil, nil
	}
}

// cutRows removes results, what other tools were given and returned, and the rows of the tables within texts.
func (t *Trace) cutRows() {
	for i := range t.Steps {
		step := &t.Steps[i]
		step.Output.Rows, step.Input.Arguments = nil, ""
		if step.Type == ToolStep {
			step.Output.Text = ""
		}
	}
	t.editProse(func(text string) string { return CutTables(text, 0) })
}

// expireRows removes the rows, and keeps what a later read needs to add to the trace. Rows that are not wanted are not
// missing, so their gaps go too, but for the one that says that the turn is private.
func (t *Trace) expireRows() {
	for i := range t.Steps {
		step := &t.Steps[i]
		if step.Span != nil && assetAction(step.Name) != "" {
			step.Output.AssetID = step.assetID()
		}
		if step.Output.Gap != Withheld {
			step.Output.Gap = ""
		}
	}
	t.cutRows()
	for _, span := range t.spans() {
		span.DropPayloads()
	}
	t.Gaps = slices.DeleteFunc(slices.Clone(t.Gaps), func(gap Gap) bool { return gap.Part == PartRows && gap.Reason != Withheld })
	t.RowsExpired = true
}

// editProse passes what people, Genie and its tools wrote through edit.
func (t *Trace) editProse(edit func(string) string) {
	for _, optional := range []**string{&t.Answer, &t.Error, &t.RatingComment} {
		if *optional != nil {
			*optional = new(edit(**optional))
		}
	}
	texts := []*string{&t.Question}
	for i := range t.Comments {
		texts = append(texts, &t.Comments[i].Text)
	}
	for i := range t.Steps {
		texts = append(append(texts, &t.Steps[i].Input.Question), t.Steps[i].Output.Texts()...)
	}
	if t.Telemetry != nil {
		for i := range t.Telemetry.Annotations {
			texts = append(texts, &t.Telemetry.Annotations[i].Comment)
		}
	}
	for _, text := range texts {
		*text = edit(*text)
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
