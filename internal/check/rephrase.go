package check

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/google/uuid"

	"github.com/genietrail/genietrail/internal/check/internal/db"
)

// asking is one turn's question.
type asking struct {
	id       uuid.UUID
	at       time.Time
	question string
}

// rephrasings finds each pair of a question and its first rephrasing in which one of the traces has a part, by the
// question's trace. Looking both ways is what makes the order of import irrelevant.
func (s *Service) rephrasings(ctx context.Context, ids []uuid.UUID) (map[uuid.UUID]*asking, error) {
	rows, err := db.New(s.Pool).Neighbours(ctx, ids)
	if err != nil {
		return nil, fmt.Errorf("find the askers' other questions: %w", err)
	}
	found := map[uuid.UUID]*asking{}
	for _, row := range rows {
		first, second := asking{row.ID, row.OccurredAt, row.Question}, asking{row.OtherID, row.OtherAt, row.OtherQuestion}
		if second.at.Before(first.at) {
			first, second = second, first
		}
		if known := found[first.id]; known != nil && !second.at.Before(known.at) {
			continue
		}
		if row.SameConversation && corrects(second.question) || rephrases(first.question, second.question) {
			found[first.id] = &second
		}
	}
	return found, nil
}

// corrects reports whether a follow-up opens by rejecting the answer before it.
func corrects(question string) bool {
	opening := strings.ReplaceAll(strings.ToLower(strings.TrimSpace(question)), "’", "'")
	return slices.ContainsFunc([]string{
		"no,", "no i ", "i meant", "i mean ", "that's wrong", "that is wrong", "that's not ", "that is not ", "not what i", "try again",
	}, func(phrase string) bool { return strings.HasPrefix(opening, phrase) })
}

const (
	maxComparedWords = 100
	minSharedWords   = 2
	minOverlap       = 0.55 // twice the shared words, over the words of both
)

// rephrases reports whether the second question asks for what the first did. Asking the same of another period, name or
// column is exploring, not rephrasing.
func rephrases(first, second string) bool {
	a, b := wordsOf(first), wordsOf(second)
	onlyA, onlyB := without(a, b), without(b, a)
	shared := len(a) - len(onlyA)
	if shared < minSharedWords || float64(2*shared) < minOverlap*float64(len(a)+len(b)) {
		return false
	}
	if len(onlyA) == 0 || len(onlyB) == 0 {
		return true
	}
	specific := func(w word) bool { return w.specific }
	aboutAnother := slices.ContainsFunc(onlyA, specific) && slices.ContainsFunc(onlyB, specific)
	return !aboutAnother && !swapsOnePart(a, b, shared)
}

// swapsOnePart reports whether all the shared words stand before and after a single place where the questions differ.
func swapsOnePart(a, b []word, shared int) bool {
	before, after := 0, 0
	for before < shared && a[before].stem == b[before].stem {
		before++
	}
	for before+after < shared && a[len(a)-1-after].stem == b[len(b)-1-after].stem {
		after++
	}
	return before+after == shared
}

type word struct {
	stem     string
	specific bool // a number, a period or a name
}

// wordsOf returns the words of a question that carry meaning, each once. A Chinese or Japanese character counts as one.
func wordsOf(question string) []word {
	var spaced strings.Builder
	for _, r := range question {
		switch {
		case r > unicode.MaxLatin1 && unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana):
			spaced.WriteString(" " + string(r) + " ")
		case unicode.IsLetter(r) || unicode.IsNumber(r) || unicode.IsMark(r):
			spaced.WriteRune(r)
		default:
			spaced.WriteByte(' ')
		}
	}
	var words []word
	for i, typed := range strings.Fields(spaced.String()) {
		lower := strings.ToLower(typed)
		w := word{stem: strings.TrimSuffix(lower, "s")}
		w.specific = i > 0 && lower != typed || strings.ContainsFunc(typed, unicode.IsNumber) || isPeriod(w.stem)
		if !isFiller(lower) && len(words) < maxComparedWords && !has(words, w) {
			words = append(words, w)
		}
	}
	return words
}

func has(words []word, w word) bool {
	return slices.ContainsFunc(words, func(other word) bool { return other.stem == w.stem })
}

func without(words, others []word) []word {
	return slices.DeleteFunc(slices.Clone(words), func(w word) bool { return has(others, w) })
}

func isFiller(lower string) bool {
	switch lower {
	case "a", "an", "the", "our", "my", "me", "us", "we", "i", "you", "it", "that", "s", "please", "can", "could", "would",
		"show", "give", "tell", "list", "get", "see", "want", "need", "what", "which", "how", "much", "many", "is", "are", "was", "were",
		"do", "does", "did", "have", "has", "had", "of", "in", "for", "by", "per", "each", "to", "on", "at", "from", "with", "and", "as", "about":
		return true
	}
	return false
}

func isPeriod(stem string) bool {
	switch stem {
	case "today", "yesterday", "day", "week", "month", "quarter", "year", "last", "thi", "next", "january", "february", "march",
		"april", "may", "june", "july", "august", "september", "october", "november", "december":
		return true
	}
	return false
}
