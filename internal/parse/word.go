package parse

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Word reads a keyword or one of our ids, whatever its case.
func Word(typed string) string { return strings.ToLower(strings.TrimSpace(typed)) }

// SnakeCase reads the name of a check or a state, whatever its case and whether its words are joined by spaces, hyphens
// or underscores.
func SnakeCase(typed string) string {
	return strings.Join(strings.Fields(strings.ReplaceAll(strings.ToLower(typed), "-", " ")), "_")
}

// Name reads what someone calls a thing, as one line of at most limit characters. Empty stays empty.
func Name(typed string, limit int) (string, error) {
	name := strings.Join(strings.Fields(typed), " ")
	if utf8.RuneCountInString(name) > limit {
		return "", fmt.Errorf("a name has at most %d characters", limit)
	}
	return name, nil
}

// Pasted drops the spaces, invisible marks and quotes that come along with a copied value.
func Pasted(text string) string {
	return strings.TrimFunc(text, func(r rune) bool {
		return unicode.In(r, unicode.White_Space, unicode.Cf, unicode.Quotation_Mark) || r == '<' || r == '>'
	})
}
