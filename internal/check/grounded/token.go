package grounded

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// token is a word or a numeral.
type token struct {
	*word
	hash        uint64 // ignores case and a plural's s
	text        string // in lower case; see lookUp
	start, end  int
	numeral     bool
	named       bool // it is part of a mention
	namesColumn bool
	namesRow    bool // it names the first column, which holds labels
	asked       bool // the question has it too
	strange     bool // it is in neither the lexicon, the question nor the name of a column
	amount      bool // it is the numeral of a figure that states something

	sentence int
	cell     int // its column in a Markdown table
	previous int // 1 + the index of the token before it in its hash bucket
}

const (
	hashSeed  = 14695981039346656037
	hashPrime = 1099511628211
)

// nextToken returns the first token at or after i. Prose, cells and column names are all split by it.
func nextToken(text string, i int) (token, bool) {
	for i < len(text) {
		r, size := utf8.DecodeRuneInString(text[i:])
		switch {
		case isDigit(text, i):
			return numeralAt(text, i), true
		case isLetter(r):
			return wordAt(text, i), true
		}
		i += size
	}
	return token{start: len(text), end: len(text)}, false
}

func wordsOf(text string) (words []string) {
	for t, ok := nextToken(text, 0); ok; t, ok = nextToken(text, t.end) {
		words = append(words, strings.ToLower(text[t.start:t.end]))
	}
	return words
}

// akin reports whether a word of the prose could stand for a word of a name: "denial" for "denied", "revenue" for "rev",
// "Gesamtumsatz" for "umsatz".
func akin(said, named string) bool {
	const stem, shortest = 4, 3
	n := min(stem, len(named))
	return said == named || n >= shortest && len(said) >= n && said[:n] == named[:n] ||
		len(said) == shortest && len(named) == stem && named == said+"s" ||
		len(named) > stem && len(said) > len(named)+2 && strings.Contains(said, named)
}

func numeralAt(text string, start int) token {
	t := token{hash: hashSeed, start: start, end: numeralEnd(text, start), numeral: true}
	for i := start; i < t.end; i++ {
		t.hash = (t.hash ^ uint64(text[i])) * hashPrime
	}
	return t
}

// wordAt reads letters and any digits among them. In scripts that are written without spaces, each character is a word.
func wordAt(text string, start int) token {
	t := token{hash: hashSeed, start: start, end: start}
	var singular uint64
	length, last := 0, rune(0)
	for t.end < len(text) && !standsAlone(last) {
		r, size := utf8.DecodeRuneInString(text[t.end:])
		if !isLetter(r) && !isDigit(text, t.end) || length > 0 && standsAlone(r) {
			break
		}
		last, singular = unicode.ToLower(r), t.hash
		t.hash, t.end = (t.hash^uint64(last))*hashPrime, t.end+size
		length++
	}
	if last == 's' && length > 3 {
		t.hash = singular
	}
	return t
}

func isLetter(r rune) bool {
	if r < utf8.RuneSelf {
		return uint32(r|0x20)-'a' < 26
	}
	return unicode.IsLetter(r)
}

func standsAlone(r rune) bool { return r >= 0x3040 && r <= 0xd7af }

// lookUp gives a token of the text its spelling and its entry in the lexicon.
func (t *token) lookUp(text string) {
	t.text = strings.ToLower(text[t.start:t.end])
	if t.word = lexicon[t.hash]; t.word == nil {
		t.word = unknownWord
	}
}

func (t *token) is(c cue) bool { return t.cues&c != 0 }

// stem returns what the model knows the token by.
func (t *token) stem() string {
	const longest = 6
	if t.numeral {
		return "#"
	}
	text, letters := t.text, 0
	if len(text) > 3 {
		text = strings.TrimSuffix(text, "s")
	}
	for i := range text {
		if letters++; letters > longest {
			return text[:i]
		}
	}
	return text
}
