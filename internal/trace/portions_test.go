package trace_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/google/uuid"

	"github.com/genietrail/genietrail/internal/trace"
)

func TestLargeTracesAreLoadedAFewAtATime(t *testing.T) {
	s := newShelf(t)
	var ids []uuid.UUID
	for i, cellBytes := range []int{10, 10, 1_500_000, 1_500_000, 3_000_000, 10} {
		stored := asked(string(rune('a'+i)), 0, "Q", answered("SELECT 1", "A"))
		stored.Steps[0].Output.Rows = [][]*string{{new(strings.Repeat("x", cellBytes))}}
		s.put(stored)
		ids = append(ids, stored.ID)
	}
	ids = append(ids, trace.NewID(trace.GenieSpace, "w1", "s1", "c1", "not stored"))
	got, err := s.Portions(t.Context(), ids)
	if want := [][]uuid.UUID{ids[:3], ids[3:4], ids[4:5], ids[5:]}; err != nil || !slices.EqualFunc(got, want, slices.Equal) {
		t.Errorf("got %v, %v; want %v", got, err, want)
	}
}
