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
		end := skip(text, i, letter|digit)
		var match Match
		switch c := text[i]; {
		case classes[c]&letter != 0:
			match = matchWord(text, i)
		case c == '@':
			match = emailAround(text, i)
		case (end > i || c == '+' || c == '(') && mayStartDigits(text, i):
			match = matchDigits(text, i)
		}
		if match.End == 0 {
			i = max(i+1, end)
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

// matchWord returns the value that starts with the word at i. Its End is 0 if there is none.
func matchWord(text string, i int) Match {
	if end := tokenEnd(text, i); end > 0 {
		return Match{AccessToken, i, end}
	}
	return Match{IBAN, i, ibanEnd(text, i)}
}

// matchDigits is matchWord for a number.
func matchDigits(text string, i int) Match {
	var number digits
	if !number.read(text, i) {
		return Match{}
	}
	if end := number.cardEnd(text); end > 0 {
		return Match{Card, i, end}
	}
	return Match{Phone, i, number.phoneEnd(text)}
}
