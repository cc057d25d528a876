package trace

import (
	"regexp"
	"slices"
	"strings"
)

const (
	// MaxResultBytes bounds the rows that are kept of one query.
	MaxResultBytes = 1 << 20

	rowsLeftOut = "(rows left out)"
)

// tableRule is the line beneath a Markdown table's header.
var tableRule = regexp.MustCompile(`^\s*\|?\s*:?-+:?\s*(\|\s*:?-+:?\s*)*\|?\s*$`)

func isTableRule(line string) bool { return strings.Contains(line, "|") && tableRule.MatchString(line) }

// HasTable reports whether text holds a Markdown table.
func HasTable(text string) bool { return slices.ContainsFunc(strings.Split(text, "\n"), isTableRule) }

// HasCutTable reports whether CutTables has left rows out of text.
func HasCutTable(text string) bool { return strings.Contains(text, rowsLeftOut) }

// CutTables keeps the first rows of each Markdown table in text, and says where it left some out.
func CutTables(text string, maxRows int) string {
	if !strings.Contains(text, "|") {
		return text
	}
	var kept strings.Builder
	var inTable, cut bool
	var rows, size int
	for line := range strings.Lines(text) {
		switch {
		case !inTable:
			inTable, cut, rows, size = isTableRule(line), false, 0, 0
		case !strings.Contains(line, "|"):
			inTable = false
		default:
			rows, size = rows+1, size+len(line)
			if rows > maxRows || size > MaxResultBytes {
				if !cut {
					kept.WriteString("\n" + rowsLeftOut + "\n")
				}
				cut = true
				continue
			}
		}
		kept.WriteString(line)
	}
	return kept.String()
}

// Table is a Markdown table: its header's line, and its rows' lines.
type Table struct {
	Header string
	Rows   []string
}

// FirstTable returns the first Markdown table in text, or nil, and the text around it.
func FirstTable(text string) (table *Table, around string) {
	lines := strings.Split(text, "\n")
	rule := slices.IndexFunc(lines, isTableRule)
	if rule < 1 {
		return nil, text
	}
	end := rule + 1
	for end < len(lines) && strings.Contains(lines[end], "|") {
		end++
	}
	return &Table{Header: lines[rule-1], Rows: lines[rule+1 : end]}, strings.TrimSpace(strings.Join(slices.Concat(lines[:rule-1], lines[end:]), "\n"))
}

// Within returns the table as a result, up to maxRows and MaxResultBytes. Markdown has no NULL, so every cell is text.
func (t *Table) Within(maxRows int) (columns []Column, rows [][]*string, cut bool) {
	for _, name := range cells(t.Header) {
		columns = append(columns, Column{Name: *name})
	}
	rows = [][]*string{}
	size := 0
	for _, line := range t.Rows {
		if size += len(line); len(rows) == maxRows || size > MaxResultBytes {
			return columns, rows, true
		}
		rows = append(rows, cells(line))
	}
	return columns, rows, false
}

func cells(line string) []*string {
	const escapedBar = "\x00" // which stored text never holds
	line = strings.TrimSpace(strings.ReplaceAll(line, `\|`, escapedBar))
	var row []*string
	for cell := range strings.SplitSeq(strings.TrimSuffix(strings.TrimPrefix(line, "|"), "|"), "|") {
		row = append(row, new(strings.ReplaceAll(strings.TrimSpace(cell), escapedBar, "|")))
	}
	return row
}
