package span

import (
	"cmp"
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/genietrail/genietrail/internal/trace"
)

var (
	rowCount  = regexp.MustCompile(`(?i)\brow[ _]?count\W{1,4}(\d[\d,]*)|\b(\d[\d,]*) rows?\b|\brows(?: returned)?:\s*(\d[\d,]*)`)
	assetTool = regexp.MustCompile(`(?i)create|edit|update|save|publish|delete|trash`)
	assetID   = regexp.MustCompile(`(?i)\b[0-9a-f]{32}\b|\b[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}\b|\b\d{13,19}\b`)
)

// result makes a step's output of a tool's result. Databricks documents no form for it, beyond that a query's has a row
// count and a Markdown table, so it may be text or a JSON object with text in it.
func (r *reader) result(sent string, isQuery bool) trace.Output {
	var out trace.Output
	text := sent
	var fields map[string]json.RawMessage
	if json.Unmarshal([]byte(sent), &fields) == nil {
		var lines []string
		for _, name := range slices.Sorted(maps.Keys(fields)) {
			lines = append(lines, name+":\n"+textOf(fields[name]))
		}
		if unpacked := strings.ReplaceAll(strings.Join(lines, "\n\n"), "\x00", ""); trace.HasTable(unpacked) {
			text = unpacked // within JSON, the table's rows could be neither counted nor cut
		}
	}
	table, around := trace.FirstTable(text)
	if match := rowCount.FindStringSubmatch(around); match != nil && isQuery {
		if n, err := strconv.ParseInt(strings.ReplaceAll(cmp.Or(match[1:]...), ",", ""), 10, 64); err == nil {
			out.RowCount = &n
		}
	}
	if r.resultRows == 0 {
		return out
	}
	if isQuery && table != nil {
		text = around
		out.Columns, out.Rows, out.Truncated = table.Within(r.resultRows)
		out.RowCount = cmp.Or(out.RowCount, new(int64(len(table.Rows))))
		out.Truncated = out.Truncated || r.Cut || *out.RowCount > int64(len(out.Rows))
	} else if isQuery && out.RowCount != nil && *out.RowCount == 0 {
		out.Rows = [][]*string{}
	}
	out.Text = strings.ToValidUTF8(r.prose(text[:min(len(text), trace.MaxResultBytes)]), "")
	out.Truncated = out.Truncated || out.Text != text
	return out
}
