package grounded

import (
	"fmt"
	"slices"
	"testing"
)

// score is how the check did. An error is caught only if the wrong figure itself is marked.
type score struct{ passes, alarms, correctedAlarms, caught rate }

func (s *score) add(c labelled) {
	status := Check(c.right()).Status
	if c.Error == "" {
		s.passes.count(status == Pass)
		s.alarms.count(status == Fail)
		return
	}
	s.correctedAlarms.count(status == Fail)
	wrong, isPlanted := c.wrong()
	s.caught.count(slices.ContainsFunc(Check(wrong).Figures, func(f Figure) bool { return f.Support == Unsupported && isPlanted(f.Start, f.End) }))
}

func (s score) String() string {
	return fmt.Sprintf("false alarms %v, passes %v; caught %v, false alarms once corrected %v", s.alarms, s.passes, s.caught, s.correctedAlarms)
}

// This prints the figures in docs/grounded-numbers.md. The mistakes are not listed, so that nobody tunes to them.
func TestHeldBackCases(t *testing.T) {
	var all, large, calculations score
	for _, c := range readCases(t, "held_back/*") {
		if all.add(c); c.large {
			large.add(c)
		}
		if c.Error == wrongCalculation {
			calculations.add(c)
		}
	}
	t.Logf("all: %v\nhundreds of rows: %v\nwrong calculations: caught %v", all, large, calculations.caught)
	for _, s := range []score{all, large} {
		if !(s.alarms.percent() <= 2 && s.caught.percent() >= 90) {
			t.Errorf("want at most 2%% false alarms and at least 90%% caught, got %v", s)
		}
	}
}
