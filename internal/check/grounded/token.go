package grounded

import (
	"unicode"
	"unicode/utf8"
)

// token is a word or a numeral.
type token struct {
	*word
	hash       uint64 // ignores case and a plural's s
	stem       uint32 // the hash of its first letters
	start, end int
	numeral    bool

	sentence int
	cell     int // its column in a Markdown table
	previous int // 1 + the index of the token before it in its hash bucket
}

const (
	hashSeed   = 14695981039346656037
	hashPrime  = 1099511628211
	stemLength = 4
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

func appendStems(stems []uint32, text string) []uint32 {
	for t, ok := nextToken(text, 0); ok; t, ok = nextToken(text, t.end) {
		stems = append(stems, t.stem)
	}
	return stems
}

func numeralAt(text string, start int) token {
	t := token{hash: hashSeed, start: start, end: numeralEnd(text, start), numeral: true}
	for i := start; i < t.end; i++ {
		t.hash = (t.hash ^ uint64(text[i])) * hashPrime
	}
	t.stem = uint32(t.hash)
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
		if length++; length == stemLength {
			t.stem = uint32(t.hash)
		}
	}
	if last == 's' && length > 3 {
		t.hash, length = singular, length-1
	}
	if length < stemLength {
		t.stem = uint32(t.hash)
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

// lookUp gives the token its entry in the lexicon.
func (t *token) lookUp() {
	if t.word = lexicon[t.hash]; t.word == nil {
		t.word = unknownWord
	}
}

func (t *token) is(c cue) bool { return t.cues&c != 0 }
