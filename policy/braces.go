package policy

import (
	"errors"
	"fmt"
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"
)

// expandBraces multiplies a glob out into at most limit globs without braces. The matcher backtracks over
// alternatives, which can take exponential time; without them it takes at worst the product of the two lengths.
func expandBraces(pattern string, nesting, limit int) ([]string, error) {
	before, group, after, err := cutBraces(pattern)
	if err != nil {
		return nil, err
	}
	if limit < 1 {
		return nil, fmt.Errorf("the rules stand for more than %d patterns, counting every choice in braces", maxAlternatives)
	}
	if before == pattern {
		return []string{pattern}, nil
	}
	if nesting == maxNesting {
		return nil, fmt.Errorf("braces are nested more than %d deep", maxNesting)
	}
	endings, err := expandBraces(after, nesting, limit)
	if err != nil {
		return nil, err
	}
	var expanded []string
	for _, choice := range splitAtCommas(group) {
		middles, err := expandBraces(choice, nesting+1, (limit-len(expanded))/len(endings))
		if err != nil {
			return nil, err
		}
		for _, middle := range middles {
			for _, ending := range endings {
				expanded = append(expanded, before+middle+ending)
			}
		}
	}
	return expanded, nil
}

// cutBraces cuts a glob around its first pair of braces. Without one, before is the whole glob.
func cutBraces(pattern string) (before, group, after string, err error) {
	open, depth := 0, 0
	for i, c := range punctuation(pattern) {
		switch c {
		case '{':
			if depth++; depth == 1 {
				open = i
			}
		case '}':
			if depth--; depth == 0 {
				return pattern[:open], pattern[open+1 : i], pattern[i+1:], nil
			} else if depth < 0 {
				return "", "", "", errors.New(`a } closes no {; write \} to match the character`)
			}
		}
	}
	if depth > 0 {
		return "", "", "", errors.New(`a { is never closed; write \{ to match the character`)
	}
	return pattern, "", "", nil
}

// splitAtCommas splits a list of globs at the commas outside braces, and trims each.
func splitAtCommas(list string) []string {
	var parts []string
	start, depth := 0, 0
	for i, c := range punctuation(list) {
		switch {
		case c == '{':
			depth++
		case c == '}' && depth > 0:
			depth--
		case c == ',' && depth == 0:
			parts = append(parts, trim(list[start:i]))
			start = i + 1
		}
	}
	return append(parts, trim(list[start:]))
}

// trim drops the spaces around a glob, but for a last one that is escaped.
func trim(pattern string) string {
	pattern = strings.TrimLeftFunc(pattern, unicode.IsSpace)
	trimmed := strings.TrimRightFunc(pattern, unicode.IsSpace)
	if backslashes := len(trimmed) - len(strings.TrimRight(trimmed, `\`)); backslashes%2 == 1 {
		_, size := utf8.DecodeRuneInString(pattern[len(trimmed):])
		return pattern[:len(trimmed)+size]
	}
	return trimmed
}

// punctuation yields the braces and commas of a glob that are neither escaped nor in a character class.
func punctuation(pattern string) iter.Seq2[int, byte] {
	return func(yield func(int, byte) bool) {
		inClass := false
		for i := 0; i < len(pattern); i++ {
			switch c := pattern[i]; c {
			case '\\':
				i++
			case '[', ']':
				inClass = c == '['
			case '{', '}', ',':
				if !inClass && !yield(i, c) {
					return
				}
			}
		}
	}
}
