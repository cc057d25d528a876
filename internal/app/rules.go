package app

import (
	"context"

	"github.com/genietrail/genietrail/internal/access"
	"github.com/genietrail/genietrail/internal/problem"
	"github.com/genietrail/genietrail/inventory"
	"github.com/genietrail/genietrail/policy"
)

// RuleMatches is one ignore rule with the spaces that it matches.
type RuleMatches struct {
	Rule   string            `json:"rule"`
	Spaces []inventory.Space `json:"spaces" nullable:"false" doc:"Those among them that are registered would stay so"`
}

// PreviewRules shows what ignore rules would match, and changes nothing.
func (a *App) PreviewRules(ctx context.Context, caller access.Caller, connectionID, text string) ([]RuleMatches, error) {
	if err := caller.RequireAdmin(); err != nil {
		return nil, err
	}
	rules, err := policy.ParseRules(text)
	if err != nil {
		return nil, problem.Invalid("ignore_rules", "%v", err)
	}
	_, spaces, err := a.connectionFor(ctx, caller, connectionID)
	if err != nil {
		return nil, err
	}
	preview := []RuleMatches{}
	for _, rule := range rules.All() {
		matches := RuleMatches{Rule: rule.String(), Spaces: []inventory.Space{}}
		for _, space := range spaces {
			if rule.Matches(space.Title, space.ID) {
				matches.Spaces = append(matches.Spaces, space)
			}
		}
		preview = append(preview, matches)
	}
	return preview, nil
}
