package trace

import (
	"encoding/json"

	"github.com/genietrail/genietrail/internal/sensitive"
)

// mask replaces the sensitive values in a trace, and reports whether there were any. Who asked is left as it is.
func (t *Trace) mask() (changed bool) {
	note := func(text, masked string) string {
		changed, t.Masked = changed || masked != text, t.Masked || sensitive.FindMasks(masked) != nil
		return masked
	}
	edit := func(text string) string { return note(text, sensitive.Mask(text)) }
	t.editProse(edit)
	for i := range t.Steps {
		for _, text := range t.Steps[i].particulars() {
			*text = edit(*text)
		}
		t.Steps[i].Output.EachCell(func(column sensitive.Column, cell **string) {
			if masked := note(**cell, column.Mask(**cell)); masked != **cell {
				*cell = new(masked)
			}
		})
	}
	if t.Telemetry != nil {
		for i, citation := range t.Telemetry.Citations { // a path in a workspace holds its owner's address
			t.Telemetry.Citations[i].Identifier = edit(citation.Identifier)
		}
	}
	editJSON := func(raw json.RawMessage) json.RawMessage {
		return json.RawMessage(note(string(raw), sensitive.MaskJSON(string(raw))))
	}
	for _, span := range t.spans() {
		for key, value := range span.Attributes {
			span.Attributes[key] = editJSON(value)
		}
		for _, raw := range []*json.RawMessage{&span.Events, &span.Links, &span.Resource} {
			*raw = editJSON(*raw)
		}
	}
	return changed
}

// particulars returns the texts of a step that editProse passes over.
func (s *Step) particulars() []*string {
	texts := []*string{&s.Input.SQL, &s.Input.Title, &s.Input.Description, &s.Input.Arguments}
	for i := range s.Input.Parameters {
		texts = append(texts, &s.Input.Parameters[i].Value)
	}
	for i := range s.Output.SuggestedQuestions {
		texts = append(texts, &s.Output.SuggestedQuestions[i])
	}
	for i := range s.Output.Columns { // a pivot makes names of values
		texts = append(texts, &s.Output.Columns[i].Name)
	}
	for i := range s.Output.Verdicts {
		texts = append(texts, &s.Output.Verdicts[i].DryRunReason)
	}
	return texts
}

// EachCell visits the cells that are not null, each with its column, which tells an order id from a card number.
func (o *Output) EachCell(visit func(column sensitive.Column, cell **string)) {
	var columns []sensitive.Column
	for _, row := range o.Rows {
		for i := range row {
			if i == len(columns) {
				name := ""
				if i < len(o.Columns) {
					name = o.Columns[i].Name
				}
				columns = append(columns, sensitive.NewColumn(name, o.Rows, i))
			}
			if row[i] != nil {
				visit(columns[i], &row[i])
			}
		}
	}
}
