package sensitive

import "strings"

// Mask replaces each sensitive value in text with its kind, such as [email].
func Mask(text string) string {
	var masked strings.Builder
	end := 0
	for _, match := range Find(text) {
		masked.WriteString(text[end:match.Start] + "[" + string(match.Kind) + "]")
		end = match.End
	}
	return masked.String() + text[end:]
}
