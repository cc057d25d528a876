package sensitive

import (
	"slices"
	"strings"
)

// class is a set of kinds of byte.
type class uint8

const (
	digit class = 1 << iota
	lower
	upper
	hex
	urlSafe   // the alphabet of base64url
	localPart // of an email address
	hostPart
	inNumber // digits, and the bytes of what may part them

	letter = lower | upper
)

var classes = func() (table [256]class) {
	const digits, lowers, uppers = "0123456789", "abcdefghijklmnopqrstuvwxyz", "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
	const alphanumerics = digits + lowers + uppers
	for class, members := range map[class]string{
		digit: digits, lower: lowers, upper: uppers, hex: digits + "abcdef",
		urlSafe: alphanumerics + "-_", localPart: alphanumerics + "._%+-'", hostPart: alphanumerics + ".-",
		inNumber: digits + "+()-./ \u00a0\u202f",
	} {
		for _, c := range []byte(members) {
			table[c] |= class
		}
	}
	return table
}()

// is reports whether text has a byte of the class at i, which may lie outside it.
func is(text string, i int, c class) bool {
	return uint(i) < uint(len(text)) && classes[text[i]]&c != 0
}

// isOneOf reports whether text has one of the bytes at i, which may lie outside it.
func isOneOf(text string, i int, set string) bool {
	return uint(i) < uint(len(text)) && strings.IndexByte(set, text[i]) >= 0
}

// skip returns the end of the run of a class that starts at i.
func skip(text string, i int, c class) int {
	for is(text, i, c) {
		i++
	}
	return i
}

// spaceAt returns the length of the space at i, be it a no-break one, or 0.
func spaceAt(text string, i int) int {
	switch rest := text[i:]; {
	case strings.HasPrefix(rest, " "):
		return 1
	case strings.HasPrefix(rest, "\u00a0"):
		return len("\u00a0")
	case strings.HasPrefix(rest, "\u202f"):
		return len("\u202f")
	}
	return 0
}

// labelled reports whether one of the words names the value at i, as in `phone: `, `"order_id" = ` or `phone number is `.
func labelled(text string, i int, words ...string) bool {
	const reach = 40
	before := text[max(0, i-reach):i]
	for n := 0; n < 3 && before != ""; n++ {
		before = strings.TrimRight(before, " :=#.*_'\"`")
		start := strings.LastIndexAny(before, " \t\n_.,;:?&({'\"`*") + 1
		word := before[start:]
		named := func(name string) bool { return strings.EqualFold(word, name) }
		if slices.ContainsFunc(words, named) {
			return true
		}
		if !named("is") && !named("number") && !named("no") {
			return false
		}
		before = before[:start]
	}
	return false
}
