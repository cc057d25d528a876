package pace

import (
	"testing"
	"time"
)

func TestALateRequestDelaysTheOneThatWouldShareItsSecond(t *testing.T) {
	start := time.Unix(1000, 0)
	var sent recent
	for _, ms := range []int{20, 343, 686} {
		if sent.roomAt(3).After(start) {
			t.Fatalf("no room after %d requests", len(sent))
		}
		sent.add(start.Add(time.Duration(ms) * time.Millisecond))
	}
	if got, want := sent.roomAt(3), start.Add(20*time.Millisecond+paddedSecond); !got.Equal(want) {
		t.Errorf("the fourth request may leave at %v; want %v", got, want)
	}
}
