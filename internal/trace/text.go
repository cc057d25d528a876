package trace

import (
	"regexp"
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
	var text strings.Builder
	text.WriteString(fold(t.Question))
	for _, query := range t.Queries() {
		text.WriteString(queryMark + fold(query.Input.SQL))
	}
	if t.Answer != nil {
		text.WriteString(answerMark + fold(*t.Answer))
	}
	return withPairs(text.String())
}

// withPairs repeats, at the end, each pair of letters that stands before a character outside ASCII. A search for two
// letters can then ask the index for every trigram that starts with them: they are few if the third is ASCII.
func withPairs(text string) string {
	var pairs strings.Builder
	seen := map[[2]rune]bool{}
	var pair [2]rune
	for _, r := range text {
		if r >= utf8.RuneSelf && inWord(pair[0]) && inWord(pair[1]) && !seen[pair] {
			seen[pair] = true
			pairs.WriteString(pairMark + string(pair[:]))
		}
		pair = [2]rune{pair[1], r}
	}
	return text + pairs.String()
}

func inWord(r rune) bool { return unicode.In(r, unicode.Letter, unicode.Digit, unicode.Mark) }

// searchPhrase is what a user typed, as it would stand in a search text.
func searchPhrase(typed string) string {
	phrase := fold(typed)
	if len(phrase) > 2 && strings.HasPrefix(phrase, `"`) && strings.HasSuffix(phrase, `"`) {
		return phrase[1 : len(phrase)-1]
	}
	return phrase
}

// containing is the LIKE pattern for the texts that contain a phrase.
func containing(phrase string) string {
	return "%" + strings.NewReplacer(`\`, `\\`, "%", `\%`, "_", `\_`).Replace(phrase) + "%"
}

// hasTrigram matches a phrase that shows the start of a word, or two letters and what follows them.
var hasTrigram = regexp.MustCompile(`[^\pL\p{Nd}][\pL\p{Nd}]|[\pL\p{Nd}]{2}.`)

// trigramTerm is a condition that holds for every text that contains the phrase, and that the index can look up. There is
// none for a single letter or for symbols.
func trigramTerm(phrase string) (term, bool) {
	switch runes := []rune(phrase); {
	case len(runes) <= 3 && standsApart(runes[0]): // the index knows such a character only as a whole word
		return term{"t.search_text ~ ?", `(^|[\x01- ])` + regexp.QuoteMeta(phrase)}, true
	case len(runes) == 2 && inWord(runes[0]) && inWord(runes[1]):
		return term{"t.search_text ~ ?", phrase + `([\x01-\x7f]|$)`}, true
	}
	return term{"t.search_text LIKE ?", containing(phrase)}, hasTrigram.MatchString(phrase)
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
	for _, r := range cases.Fold().String(norm.NFKC.String(strings.ReplaceAll(text, "**", ""))) {
		if unicode.IsSpace(r) || unicode.IsControl(r) {
			gap = true
			continue
		}
		apart := standsApart(r)
		if (gap || apart) && folded.Len() > 0 {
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
