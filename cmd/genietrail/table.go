package main

import (
	"fmt"
	"strings"

	"github.com/rivo/uniseg"
)

const (
	gutter       = "  "
	minWidth     = 10 // of a column that has been narrowed
	minProse     = 32 // with less room than this, prose goes beneath its row
	proseIndent  = 4
	widestInPipe = 80 // of a column of names, so that one long name cannot push all the rows apart
)

// kind says how a column is laid out.
type kind int

const (
	whole   kind = iota // never cut: ids, states and times
	numbers             // never cut, aligned to the right
	names               // cut when the screen is too narrow
	prose               // only as the last column, the tail: wrapped
	extra               // only as the tail: left out when there is no room
)

type column struct {
	title string
	kind  kind
}

type row struct {
	look  style
	cells []string
}

type table struct {
	columns []column
	rows    []row
	indent  int
}

func newTable(columns ...column) *table { return &table{columns: columns} }

func (t *table) add(look style, cells ...string) {
	for i := range cells {
		cells[i] = plain(cells[i])
	}
	t.rows = append(t.rows, row{look, cells})
}

// table prints t, beneath its columns' titles if they have any.
func (s screen) table(t *table) {
	header := row{look: faint}
	for _, c := range t.columns {
		header.cells = append(header.cells, plain(c.title))
	}
	rows := append([]row{header}, t.rows...)
	widths := t.fit(rows, s.width)
	beside := t.tailFits(rows, widths, s.width)
	for i, r := range rows {
		start, tail := t.align(r, widths), strings.Join(r.cells[len(widths):], "")
		lines := []string{start}
		switch {
		case beside:
			lines = s.hang(start, tail)
		case i > 0 && tail != "" && t.columns[len(widths)].kind == prose:
			lines = append(lines, s.hang(strings.Repeat(" ", t.indent+proseIndent), tail)...)
		}
		for _, line := range lines {
			if line = strings.TrimRight(line, " "); line != "" || i > 0 {
				fmt.Fprintln(s.out, s.paint(r.look, line))
			}
		}
	}
}

// align returns a row without its tail.
func (t *table) align(r row, widths []int) string {
	line := strings.Repeat(" ", t.indent)
	for i, width := range widths {
		cell := clip(r.cells[i], width)
		padding := strings.Repeat(" ", max(width-uniseg.StringWidth(cell), 0))
		if t.columns[i].kind == numbers {
			line += padding + cell + gutter
		} else {
			line += cell + padding + gutter
		}
	}
	return line
}

func widest(rows []row, i int) (width int) {
	for _, r := range rows {
		width = max(width, uniseg.StringWidth(r.cells[i]))
	}
	return width
}

// tailFits reports whether the last column, if it is prose or extra, has room beside the others.
func (t *table) tailFits(rows []row, widths []int, screenWidth int) bool {
	if screenWidth == 0 || len(widths) == len(t.columns) {
		return true
	}
	needed := widest(rows, len(widths))
	if t.columns[len(widths)].kind == prose {
		needed = min(needed, minProse)
	}
	return uniseg.StringWidth(t.align(rows[0], widths))+needed <= screenWidth
}

// fit returns the width of each column but the tail. It narrows the widest names first.
func (t *table) fit(rows []row, screenWidth int) []int {
	var widths []int
	total := t.indent - len(gutter)
	for i, c := range t.columns {
		if c.kind == prose || c.kind == extra {
			break
		}
		width := widest(rows, i)
		if c.kind == names {
			width = min(width, max(screenWidth, widestInPipe))
		}
		widths, total = append(widths, width), total+width+len(gutter)
	}
	for ; screenWidth > 0 && total > screenWidth; total-- {
		victim := -1
		for i, width := range widths {
			if t.columns[i].kind == names && width > minWidth && (victim < 0 || width > widths[victim]) {
				victim = i
			}
		}
		if victim < 0 {
			break
		}
		widths[victim]--
	}
	return widths
}

// hang wraps text beside start.
func (s screen) hang(start, text string) []string {
	used := uniseg.StringWidth(start)
	lines := wrap(text, s.room(used))
	for i := range lines {
		lines[i], start = start+lines[i], strings.Repeat(" ", used)
	}
	return lines
}

// newFields returns a table of labels and values.
func newFields() *table { return newTable(column{}, column{kind: prose}) }

// field adds a label and its value, unless that is empty.
func (t *table) field(label, value string) {
	if value != "" {
		t.add(normal, label, value)
	}
}
