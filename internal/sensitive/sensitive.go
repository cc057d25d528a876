// Package sensitive finds email addresses, phone numbers, payment cards, IBANs and access tokens in text.
// It runs over every cell of every result, so it prefers missing an ambiguous value to flagging business data.
package sensitive

// Kind is a kind of sensitive value.
type Kind string

// The kinds.
const (
	Email       Kind = "email"
	Phone       Kind = "phone"
	Card        Kind = "card"
	IBAN        Kind = "iban"
	AccessToken Kind = "access_token"
)

// Match is a sensitive value at text[Start:End].
type Match struct {
	Kind       Kind
	Start, End int
}

const shortestValue = len("a@b.cc")

// Find returns the sensitive values in text, in order and without overlap. It takes linear time, and allocates nothing
// when there are none.
func Find(text string) []Match {
	if len(text) < shortestValue {
		return nil
	}
	var matches []Match
	for i := 0; i < len(text); {
		match, found := matchAt(text, i)
		if !found {
			i = max(i+1, skip(text, i, letter|digit))
			continue
		}
		// An address is seen at its @, so it swallows what was found in its local part.
		for len(matches) > 0 && matches[len(matches)-1].End > match.Start {
			match.Start = min(match.Start, matches[len(matches)-1].Start)
			matches = matches[:len(matches)-1]
		}
		matches, i = append(matches, match), match.End
	}
	return matches
}

// matchAt tries the detectors that could fire at i, which is the start of a word or a punctuation mark.
func matchAt(text string, i int) (Match, bool) {
	switch c := text[i]; {
	case classes[c]&letter != 0:
		if end := tokenEnd(text, i); end > 0 {
			return Match{AccessToken, i, end}, true
		}
		end := ibanEnd(text, i)
		return Match{IBAN, i, end}, end > 0
	case classes[c]&digit != 0 || c == '+' || c == '(':
		number, ok := digitsAt(text, i)
		if !ok {
			return Match{}, false
		}
		if end := number.cardEnd(text); end > 0 {
			return Match{Card, i, end}, true
		}
		end := number.phoneEnd(text)
		return Match{Phone, i, end}, end > 0
	case c == '@':
		return emailAround(text, i)
	}
	return Match{}, false
}
