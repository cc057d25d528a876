package check

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/genietrail/genietrail/internal/check/internal/db"
	"github.com/genietrail/genietrail/internal/parse"
	"github.com/genietrail/genietrail/internal/problem"
	"github.com/genietrail/genietrail/internal/trace"
)

const maxSuggestions = 5

// RequireKnown refuses a failed_check filter that names no check in scope, since no match would look like a clean result.
func (s *Service) RequireKnown(ctx context.Context, scope trace.Scope, typed string) error {
	name := parse.SnakeCase(typed)
	if name == "" || name == commentFinding {
		return nil
	}
	known, err := db.New(s.Pool).ListCheckNames(ctx, scope.Admin, scope.ProjectIDs)
	if err != nil {
		return fmt.Errorf("list the checks' names: %w", err)
	}
	if len(known) == 0 || slices.Contains(known, name) {
		return nil
	}
	slices.SortStableFunc(known, func(a, b string) int { return sharedPairs(b, name) - sharedPairs(a, name) })
	return problem.Invalid("failed_check", "no project has a check named %.60q: the checks include %s",
		name, strings.Join(known[:min(len(known), maxSuggestions)], ", "))
}

// sharedPairs counts the pairs of neighbouring letters in a name that the typed one has too.
func sharedPairs(name, typed string) (n int) {
	for i := range len(name) - 1 {
		if strings.Contains(typed, name[i:i+2]) {
			n++
		}
	}
	return n
}
