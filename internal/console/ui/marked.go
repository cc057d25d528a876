package ui

import (
	"context"
	"io"
	"strings"

	"github.com/a-h/templ"
)

// Span is a part of a text, by byte offsets.
type Span struct{ Start, End int }

// Characters that Unicode reserves for a program's own use carry the marks through Markdown.
const markStart, markEnd = "\uFDD0", "\uFDD1"

// Marked is Markdown with some spans marked as faulty. They are in order, and do not overlap.
func Marked(text string, spans []Span) templ.Component {
	var marked strings.Builder
	plain, end := strings.NewReplacer(markStart, "", markEnd, ""), 0
	for _, span := range spans {
		marked.WriteString(plain.Replace(text[end:span.Start]) + markStart + plain.Replace(text[span.Start:span.End]) + markEnd)
		end = span.End
	}
	marked.WriteString(plain.Replace(text[end:]))
	return templ.ComponentFunc(func(ctx context.Context, w io.Writer) error {
		var html strings.Builder
		if err := Markdown(marked.String()).Render(ctx, &html); err != nil {
			return err
		}
		// The tag has no quotes, so it stays inert should it fall within an attribute.
		_, err := strings.NewReplacer(markStart, `<mark class=bad title="No source was found for this figure">`, markEnd, "</mark>").WriteString(w, html.String())
		return err
	})
}
