// Package sheet writes CSV that a spreadsheet opens cleanly, and never evaluates.
package sheet

import (
	"encoding/csv"
	"io"
	"strings"
	"time"
)

// Writer writes rows of text.
type Writer struct{ csv *csv.Writer }

// New starts a sheet with its header.
func New(out io.Writer, header ...string) *Writer {
	w := &Writer{csv.NewWriter(out)}
	w.Row(header...)
	return w
}

// Row writes one row. A cell that a spreadsheet would take for a formula gets an apostrophe in front.
func (w *Writer) Row(cells ...string) {
	safe := make([]string, len(cells))
	for i, cell := range cells {
		safe[i] = cell
		if text := strings.TrimSpace(cell); text != "" && strings.ContainsRune("=+-@＝＋－＠", []rune(text[:min(len(text), 4)])[0]) {
			safe[i] = "'" + cell
		}
	}
	_ = w.csv.Write(safe) // Flush reports the error
}

// Flush writes out what is buffered, and returns the first error of any write.
func (w *Writer) Flush() error {
	w.csv.Flush()
	return w.csv.Error()
}

// Time is a time's cell. An unknown time is empty.
func Time(t *time.Time) string {
	if t == nil {
		return ""
	}
	return t.UTC().Format(time.RFC3339)
}
