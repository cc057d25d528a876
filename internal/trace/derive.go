package trace

import (
	"hash/fnv"
	"slices"
	"strings"
	"unicode"

	"github.com/genietrail/genietrail/internal/optional"
)

// derive sets the fields that follow from the others, so that no source has to.
func (t *Trace) derive() {
	t.Gaps, t.Steps = optional.OrEmpty(t.Gaps), optional.OrEmpty(t.Steps)
	queries := t.Queries()
	t.QueryCount, t.QuestionKey, t.EmptyResult = len(queries), questionKey(t.Question), false
	t.SQLShape = nil
	for _, query := range slices.Backward(queries) {
		if query.Input.SQL != "" {
			t.SQLShape = new(sqlShape(query.Input.SQL))
			break
		}
	}
	if len(queries) > 0 {
		last := queries[len(queries)-1].Output
		t.EmptyResult = last.RowCount != nil && *last.RowCount == 0 && last.Error == "" && Succeeded(t.Status)
	}
}

// questionKey is the same for questions that differ only in case, punctuation and the English words that carry no meaning
// in a question. Numbers and the order of words count: "sales in 2025" is not "sales in 2026".
func questionKey(question string) int64 {
	key := fnv.New64a()
	words := strings.FieldsFunc(fold(question), func(r rune) bool { return unicode.IsSpace(r) || unicode.IsPunct(r) })
	for _, word := range words {
		switch word {
		case "a", "an", "the", "our", "my", "me", "us", "i", "you", "please", "can", "could", "show", "give", "tell", "list",
			"what", "s", "is", "are", "was", "were":
			continue
		case "per":
			word = "by"
		}
		_, _ = key.Write([]byte(word + " "))
	}
	return int64(key.Sum64() >> 1)
}
