package trace

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
)

// Folding turns control characters into spaces, so no search can match across these marks.
const (
	pairMark   = "\x1d"
	queryMark  = "\x1e"
	answerMark = "\x1f"
)

func searchText(t *Trace) string {
	parts := []string{fold(t.Question)}
	for _, query := range t.Queries() {
		parts = append(parts, queryMark, fold(query.Input.SQL))
	}
	if t.Answer != nil {
		parts = append(parts, answerMark, fold(*t.Answer))
	}
	text := strings.Join(parts, "")
	return withPairs(text) + strings.Join(symbolNames(text), "")
}

// symbolNames spells each symbol in a text as three letters, since the index holds only letters. They are capitals, which
// no folded phrase can match. Symbols may share a name.
func symbolNames(text string) (names []string) {
	const everyday = ".,()_'`=<>*-?"
	for _, r := range text {
		if r >= 'a' && r <= 'z' || !unicode.IsPunct(r) && !unicode.IsSymbol(r) || strings.ContainsRune(everyday, r) {
			continue
		}
		if name := string([]rune{'Q', 'A' + r/26%26, 'A' + r%26}); !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

// withPairs repeats, at the end, each pair of letters that stands before a character outside ASCII, and closes the text
// with a mark. Every pair then occurs before some ASCII character, so a search for two letters has few trigrams to try.
func withPairs(text string) string {
	var pairs strings.Builder
	seen := map[[2]rune]bool{}
	var pair [2]rune
	for _, r := range text {
		if r >= utf8.RuneSelf && isPair(pair) && !seen[pair] {
			seen[pair] = true
			pairs.WriteString(string(pair[:]) + pairMark)
		}
		pair = [2]rune{pair[1], r}
	}
	return text + pairMark + pairs.String()
}

func isPair(pair [2]rune) bool {
	return max(pair[0], pair[1]) <= lastPairLetter && unicode.In(pair[0], unicode.Letter, unicode.Digit) && unicode.In(pair[1], unicode.Letter, unicode.Digit)
}

// searchPhrase is what a user typed, as it would stand in a search text.
func searchPhrase(typed string) string {
	phrase := fold(typed)
	if len(phrase) > 2 && strings.HasPrefix(phrase, `"`) && strings.HasSuffix(phrase, `"`) {
		return fold(phrase[1 : len(phrase)-1])
	}
	return phrase
}

// containing is the LIKE pattern for the texts that contain a phrase.
func containing(phrase string) string {
	return "%" + strings.NewReplacer(`\`, `\\`, "%", `\%`, "_", `\_`).Replace(phrase) + "%"
}

func standsApart(r rune) bool {
	return r > unicode.MaxLatin1 && unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul)
}

// fold makes text match whatever its case, its Unicode form, its quotation marks and its white space. It drops
// Markdown's emphasis, which a reader does not see. Chinese, Japanese and Korean words are often shorter than a trigram,
// so their characters are spaced apart, which lets the index find each one.
func fold(text string) string {
	var folded strings.Builder
	folded.Grow(len(text))
	gap := false
	for _, r := range foldCase(strings.ReplaceAll(text, "**", "")) {
		if unicode.IsSpace(r) || unicode.IsControl(r) {
			gap = true
			continue
		}
		apart := standsApart(r)
		if apart || gap && folded.Len() > 0 {
			folded.WriteByte(' ')
		}
		switch r {
		case '‘', '’':
			r = '\''
		case '“', '”':
			r = '"'
		}
		folded.WriteRune(r)
		gap = apart
	}
	return folded.String()
}

func foldCase(text string) string {
	for i := range len(text) {
		if text[i] >= utf8.RuneSelf {
			return cases.Fold().String(norm.NFKC.String(text))
		}
	}
	return strings.ToLower(text) // the same for ASCII, and several times as fast
}
