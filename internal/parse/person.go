package parse

import (
	"regexp"
	"strings"
	"unicode"
)

var mailto = regexp.MustCompile(`(?i)^mailto:`)

// Person drops what comes along with a pasted name: spaces, quotes, invisible marks, mailto:, and the name before an <address>.
func Person(typed string) string {
	if _, address, found := strings.Cut(typed, "<"); found && strings.Contains(address, "@") {
		typed = address
	}
	typed = strings.TrimFunc(typed, func(r rune) bool {
		return unicode.In(r, unicode.White_Space, unicode.Cf, unicode.Quotation_Mark) || r == '>'
	})
	return mailto.ReplaceAllString(strings.Join(strings.Fields(typed), " "), "")
}
