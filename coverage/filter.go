package coverage

import (
	"slices"

	"github.com/genietrail/genietrail/internal/parse"
	"github.com/genietrail/genietrail/internal/problem"
)

// anyGap stands, in a filter, for every state that is a gap.
const anyGap State = "gaps"

// Matches reports whether a filter lets the state through. The empty filter lets all through.
func (s State) Matches(filter State) bool {
	return filter == "" || filter == s || filter == anyGap && s.Gap()
}

// ParseFilter reads a space's state or anyGap, in any case and however its words are joined.
func ParseFilter(typed string) (State, error) {
	filter := State(parse.SnakeCase(typed))
	if filter != "" && filter != anyGap && !slices.Contains(States(), filter) {
		return "", problem.Invalid("state", "write %s or one of %v", anyGap, States())
	}
	return filter, nil
}

// KeepState leaves in the report only the rows that a filter lets through. The totals still count all.
func (r *Report) KeepState(filter State) {
	if filter == "" {
		return
	}
	for i := range r.Connections {
		s := &r.Connections[i]
		s.Spaces = slices.DeleteFunc(s.Spaces, func(space Space) bool { return !space.Coverage.State.Matches(filter) })
		s.Products = slices.DeleteFunc(s.Products, func(p Product) bool { return !p.State.Matches(filter) })
		s.BlindSpots = nil
	}
}
