package inventory

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// maxDepth is where a configuration's nesting stops being spelt out, and shows as JSON.
const maxDepth = 6

// Part is one entry of a configuration in readable form: a table, an instruction, an example.
type Part struct {
	Section string `json:"section"`
	Name    string `json:"name" doc:"Empty for a part that has none, such as the instructions"`
	Text    string `json:"text"`

	id string
}

// partsOf reads serialized_space without a schema, so that an edit shows also in a field that Databricks adds later.
// It leaves out what changes with no edit: the format's version, ids, the order of entries and how a text is split.
func partsOf(content string) []Part {
	var root map[string]any
	decoder := json.NewDecoder(strings.NewReader(content))
	decoder.UseNumber()
	if decoder.Decode(&root) != nil {
		return []Part{{Section: "Configuration", Text: content}}
	}
	delete(root, "version")
	parts := collect([]Part{}, nil, root)
	slices.SortFunc(parts, func(a, b Part) int {
		return cmp.Or(strings.Compare(a.Section, b.Section), strings.Compare(a.Name, b.Name), strings.Compare(a.Text, b.Text))
	})
	return parts
}

func collect(parts []Part, path []string, value any) []Part {
	if object, ok := value.(map[string]any); ok && len(path) < maxDepth {
		for key, child := range object {
			parts = collect(parts, append(slices.Clip(path), key), child)
		}
		return parts
	}
	entries, isList := objectsIn(value)
	for _, entry := range entries {
		id, _ := entry["id"].(string)
		name := takeName(entry)
		parts = append(parts, Part{Section: sectionName(path), Name: name, Text: strings.Join(describe(entry, 0), "\n"), id: id})
	}
	if text := textOf(path[len(path)-1], value); !isList && text != "" {
		parts = append(parts, Part{Section: sectionName(path), Text: text})
	}
	return parts
}

func sectionName(path []string) string {
	known := map[string]string{
		"config.sample_questions":               "Sample questions",
		"data_sources.tables":                   "Tables",
		"data_sources.metric_views":             "Metric views",
		"instructions.text_instructions":        "Instructions",
		"instructions.example_question_sqls":    "Example SQL",
		"instructions.sql_functions":            "SQL functions",
		"instructions.join_specs":               "Joins",
		"instructions.sql_snippets.filters":     "Filters",
		"instructions.sql_snippets.expressions": "Expressions",
		"instructions.sql_snippets.measures":    "Measures",
		"benchmarks.questions":                  "Benchmarks",
	}
	key := strings.Join(path, ".")
	return cmp.Or(known[key], key)
}

// objectsIn returns the entries of a list that holds nothing but objects.
func objectsIn(value any) (entries []map[string]any, ok bool) {
	list, ok := value.([]any)
	for _, item := range list {
		entry, isObject := item.(map[string]any)
		if !isObject {
			return nil, false
		}
		entries = append(entries, entry)
	}
	return entries, ok
}

// takeName returns what people know an entry by, and removes that field from it.
func takeName(entry map[string]any) string {
	left, _ := entry["left"].(map[string]any)
	right, _ := entry["right"].(map[string]any)
	if left["identifier"] != nil && right["identifier"] != nil {
		return textOf("", left["identifier"]) + " and " + textOf("", right["identifier"])
	}
	for _, key := range []string{"identifier", "column_name", "question", "display_name", "alias", "name"} {
		if name := textOf(key, entry[key]); name != "" {
			delete(entry, key)
			return name
		}
	}
	return ""
}

// describe returns an entry's fields as lines. A line of a nested entry carries its name, so that it can stand alone in a change.
func describe(entry map[string]any, depth int) (lines []string) {
	delete(entry, "id")
	for _, key := range slices.Sorted(maps.Keys(entry)) {
		label, value := strings.ReplaceAll(key, "_", " "), entry[key]
		nested, isList := objectsIn(value)
		if object, ok := value.(map[string]any); ok {
			nested = []map[string]any{object}
		}
		switch text := textOf(key, value); {
		case len(nested) > 0 && depth < maxDepth:
			lines = append(lines, describeEach(strings.TrimSuffix(label, " configs"), nested, depth+1)...)
		case text == "" || isList && len(nested) == 0:
		case key == "content" || key == "sql":
			lines = append(lines, text)
		default:
			lines = append(lines, label+": "+text)
		}
	}
	return lines
}

func describeEach(label string, entries []map[string]any, depth int) (lines []string) {
	for _, entry := range entries {
		prefix := strings.TrimSpace(label + " " + takeName(entry))
		if len(prefix) > 200 { // it is repeated on every line
			lines, prefix = append(lines, prefix), "…"
		}
		fields := describe(entry, depth)
		if len(fields) == 0 {
			lines = append(lines, prefix)
		}
		for _, field := range fields {
			lines = append(lines, prefix+" › "+field)
		}
	}
	slices.Sort(lines)
	return lines
}

// textOf joins a list of strings, which is how Databricks sends most text.
func textOf(key string, value any) string {
	list, isList := value.([]any)
	if !isList {
		list = []any{value}
	}
	pieces, separator := make([]string, len(list)), ""
	for i, item := range list {
		switch item := item.(type) {
		case nil:
		case string:
			pieces[i] = item
		default:
			raw, _ := json.Marshal(item) // it was decoded from JSON
			pieces[i], separator = string(raw), ", "
		}
	}
	if key == "synonyms" {
		separator = ", "
	}
	return strings.TrimSpace(strings.ReplaceAll(strings.Join(pieces, separator), "\r\n", "\n"))
}

func hashOf(parts []Part) string {
	sum := sha256.New()
	for _, part := range parts {
		fmt.Fprintf(sum, "%q%q%q", part.Section, part.Name, part.Text)
	}
	return hex.EncodeToString(sum.Sum(nil))
}
