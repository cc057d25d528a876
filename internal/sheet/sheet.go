// Package sheet writes CSV that a spreadsheet opens cleanly, and never evaluates.
package sheet

import (
	"encoding/csv"
	"io"
	"strings"
	"time"
	"unicode/utf16"
	"unicode/utf8"
)

// Writer writes rows of text.
type Writer struct{ csv *csv.Writer }

// New starts a sheet with its header.
func New(out io.Writer, header ...string) *Writer {
	w := &Writer{csv.NewWriter(out)}
	w.Row(header...)
	return w
}

// Row writes one row.
func (w *Writer) Row(cells ...string) {
	safe := make([]string, len(cells))
	for i, cell := range cells {
		safe[i] = fit(asText(cell))
	}
	_ = w.csv.Write(safe) // Flush reports the error
}

// asText puts an apostrophe before a cell that a spreadsheet would take for a formula, or for a number that it must round.
func asText(cell string) string {
	const maxDigits = 15
	text := strings.TrimSpace(cell)
	first, _ := utf8.DecodeRuneInString(text)
	if strings.ContainsRune("=+-@＝＋－＠", first) || len(text) > maxDigits && strings.Trim(text, "0123456789") == "" {
		return "'" + cell
	}
	return cell
}

// fit cuts a cell to what Excel holds, which it counts in UTF-16. It would spill the rest into the rows below.
func fit(cell string) string {
	const maxLength, mark = 32767, " (cut)"
	length, end := 0, 0
	for i, r := range cell {
		if length <= maxLength-len(mark) {
			end = i
		}
		if length += utf16.RuneLen(r); length > maxLength {
			return cell[:end] + mark
		}
	}
	return cell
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
