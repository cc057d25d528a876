// Package wording fits counts and users' text into our own sentences.
package wording

import (
	"fmt"
	"strings"
)

// Count writes a number with a noun whose plural ends in s, such as "1 turn" or "3 turns".
func Count[N int | int64](n N, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// Clip shortens a text to one line of at most limit characters.
func Clip(text string, limit int) string {
	runes := []rune(strings.Join(strings.Fields(text), " "))
	if len(runes) > limit {
		runes = append(runes[:limit-1], '…')
	}
	return string(runes)
}
