package main

import (
	"time"

	"github.com/genietrail/genietrail/coverage"
)

func (s screen) blindSpots(spots []coverage.BlindSpot, now time.Time) {
	if len(spots) == 0 {
		return
	}
	t := newTable(column{"BLIND SPOT", names}, column{"QUESTIONS", numbers}, column{"CONVERSATIONS", numbers}, column{"LAST ACTIVE", numbers})
	t.indent = 2
	for _, spot := range spots {
		t.add(yellow, spot.Name(), number(spot.Questions), number(spot.Conversations), ago(&spot.LastActiveAt, now))
	}
	s.blank()
	s.table(t)
	s.indented(4, normal, coverage.BlindSpotRemedy)
}
