package sensitive

import (
	"encoding/json"
	"regexp"
	"strings"
)

// Mask replaces each sensitive value in text with its kind, such as [email]. Masking its result changes nothing.
func Mask(text string) string {
	// Within JSON, an escape such as \n would hide the value after it.
	if strings.Contains(text, `\`) && json.Valid([]byte(text)) {
		text = MaskJSON(text)
	}
	// A value may be recognised only once its neighbour has gone. The bound keeps the time linear.
	const rounds = 4
	for range rounds {
		matches := Find(text)
		if matches == nil {
			break
		}
		text = replace(text, matches)
	}
	return text
}

// Mask is [Mask] for a cell of the column.
func (c Column) Mask(cell string) string {
	if skip(cell, 0, digit) == len(cell) {
		return replace(cell, c.Find(cell))
	}
	return Mask(cell)
}

func replace(text string, matches []Match) string {
	if matches == nil {
		return text
	}
	var masked strings.Builder
	end := 0
	for _, match := range matches {
		masked.WriteString(text[end:match.Start] + "[" + string(match.Kind) + "]")
		end = match.End
	}
	return masked.String() + text[end:]
}

var jsonString = regexp.MustCompile(`"(?:[^"\\]|\\.)*"`)

// MaskJSON masks the strings in a JSON document, which stays valid.
func MaskJSON(document string) string {
	return jsonString.ReplaceAllStringFunc(document, func(literal string) string {
		var text string
		_ = json.Unmarshal([]byte(literal), &text) // the document is valid
		masked := Mask(text)
		if masked == text {
			return literal
		}
		encoded, _ := json.Marshal(masked) // any string can be
		return string(encoded)
	})
}

var maskedValue = regexp.MustCompile(`\[(?:` + string(Email+"|"+Phone+"|"+Card+"|"+IBAN+"|"+AccessToken) + `)\]`)

// FindMasks returns the places in text where Mask has replaced a value.
func FindMasks(text string) (masks []Match) {
	if !strings.Contains(text, "[") {
		return nil
	}
	for _, at := range maskedValue.FindAllStringIndex(text, -1) {
		masks = append(masks, Match{Kind(text[at[0]+1 : at[1]-1]), at[0], at[1]})
	}
	return masks
}
