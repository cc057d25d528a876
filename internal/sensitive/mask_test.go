package sensitive_test

import (
	"testing"

	"github.com/genietrail/genietrail/internal/sensitive"
)

func TestMaskKeepsAllButTheValues(t *testing.T) {
	if got := sensitive.Mask("kim@ferries.example paid 48,210 with 4111 1111 1111 1111."); got != "[email] paid 48,210 with [card]." {
		t.Errorf("got %q", got)
	}
}
