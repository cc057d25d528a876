package sensitive_test

import (
	"encoding/json"
	"testing"

	"github.com/genietrail/genietrail/internal/sensitive"
)

func TestMaskKeepsAllButTheValues(t *testing.T) {
	if got := sensitive.Mask("kim@ferries.example paid 48,210 with 4111 1111 1111 1111."); got != "[email] paid 48,210 with [card]." {
		t.Errorf("got %q", got)
	}
}

// A turn is masked again at each read, and must come out the same.
func FuzzMask(f *testing.F) {
	for _, seed := range []string{"to a@b.cc\n4111111111111111", `{"text": "line\na@b.cc"}`, "[email] +1 415 555 0123", "a@b.cc@d.ee"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if masked := sensitive.Mask(text); sensitive.Mask(masked) != masked {
			t.Errorf("%q becomes %q, and then %q", text, masked, sensitive.Mask(masked))
		}
		document, _ := json.Marshal([]string{text})
		if masked := sensitive.MaskJSON(string(document)); !json.Valid([]byte(masked)) || sensitive.MaskJSON(masked) != masked {
			t.Errorf("%s becomes %s", document, masked)
		}
	})
}
