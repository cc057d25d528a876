package main

import (
	"fmt"
	"io"
	"strings"
	"text/tabwriter"
	"unicode"

	"github.com/genietrail/genietrail/coverage"
)

func printCoverage(out io.Writer, report coverage.Report) {
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	for _, section := range report.Connections {
		_, _ = fmt.Fprintf(table, "%s: %d spaces visible, %d registered, %d turns\n\nSPACE\tCOVERAGE\tTURNS\tREMEDY\n",
			plain(section.Name), section.Visible, section.Registered, section.Turns)
		for _, space := range section.Spaces {
			_, _ = fmt.Fprintf(table, "%s\t%s\t%d\t%s\n", plain(space.Title), space.Coverage.State, space.Turns, plain(space.Coverage.Remedy))
		}
	}
	_ = table.Flush()
}

// plain keeps users' text on one line, and from steering the terminal.
func plain(text string) string {
	return strings.Join(strings.FieldsFunc(text, func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) }), " ")
}
