package turn

import (
	"regexp"
	"strings"

	"github.com/genietrail/genietrail/internal/trace"
)

const rowsLeftOut = "(rows left out)"

// tableRule is the line beneath a Markdown table's header.
var tableRule = regexp.MustCompile(`^\s*\|?\s*:?-+:?\s*(\|\s*:?-+:?\s*)*\|?\s*$`)

func isTableRule(line string) bool { return strings.Contains(line, "|") && tableRule.MatchString(line) }

func hasTable(text string) bool {
	for line := range strings.Lines(text) {
		if isTableRule(line) {
			return true
		}
	}
	return false
}

// cutTables holds the rows that Genie wrote into its texts to the same limits as the rows of a result.
func (d *draft) cutTables() {
	// What is stored under a more generous limit stays as it is.
	stored := map[string]string{}
	if d.Stored != nil {
		for _, step := range d.Stored.Steps {
			for _, text := range textsOf(&step.Output) {
				if cut := cutTables(*text, d.ResultRows); cut != *text {
					stored[cut] = *text
				}
			}
		}
	}
	outputs := []*trace.Output{&d.answer}
	for i := range d.trace.Steps {
		outputs = append(outputs, &d.trace.Steps[i].Output)
	}
	for _, out := range outputs {
		for _, text := range textsOf(out) {
			cut := cutTables(*text, d.ResultRows)
			if kept, ok := stored[cut]; ok {
				cut = kept
			}
			out.Truncated = out.Truncated || cut != *text
			*text = cut
		}
	}
}

func textsOf(out *trace.Output) []*string {
	texts := []*string{&out.Text, &out.Error}
	for _, list := range [][]string{out.EarlierTexts, out.ClarifyingQuestions} {
		for i := range list {
			texts = append(texts, &list[i])
		}
	}
	for i := range out.Thoughts {
		texts = append(texts, &out.Thoughts[i].Content)
	}
	return texts
}

// cutTables keeps the first rows of each Markdown table in text, and says where it left some out.
func cutTables(text string, maxRows int) string {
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
			if rows > maxRows || size > maxResultBytes {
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
