package alert

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/genietrail/genietrail/internal/alert/internal/db"
	"github.com/genietrail/genietrail/internal/optional"
	"github.com/genietrail/genietrail/internal/parse"
	"github.com/genietrail/genietrail/internal/problem"
	"github.com/genietrail/genietrail/inventory"
)

const maxWindow = 7 * 24 * time.Hour

// Rule says that a channel is to hear of a condition.
type Rule struct {
	ID        string  `json:"id"`
	ChannelID string  `json:"channel_id"`
	Kind      Kind    `json:"kind"`
	ProjectID *string `json:"project_id" doc:"Null for all projects"`
	Enabled   bool    `json:"enabled"`
	Settings
}

// Settings are what only one kind of rule has.
type Settings struct {
	States    []string `json:"states,omitempty" doc:"coverage_lost: the coverage states that count"`
	Check     *string  `json:"check,omitempty" doc:"check_failure_rate: a check's name, or empty for each check"`
	Threshold *float64 `json:"threshold,omitempty" doc:"check_failure_rate: the share of failures to pass, such as 0.2"`
	Window    *string  `json:"window,omitempty" doc:"check_failure_rate: how far back turns count, up to 7d"`
	MinTurns  *int     `json:"min_turns,omitempty" doc:"check_failure_rate: the fewest checked turns that make a rate"`
}

// RuleInput makes or changes a rule. A field that is left out stays as it is.
type RuleInput struct {
	ChannelID string               `json:"channel_id,omitempty" doc:"Required at first, and then fixed"`
	Kind      string               `json:"kind,omitempty" doc:"Such as coverage_lost or check_failure_rate. Required at first, and then fixed"`
	ProjectID inventory.OptionalID `json:"project_id,omitzero" required:"false" doc:"Null or empty for all projects"`
	Enabled   *bool                `json:"enabled,omitempty"`
	Settings
}

// RuleFilter narrows a list of rules.
type RuleFilter struct {
	ChannelID string `query:"channel_id"`
	ProjectID string `query:"project_id"`
}

func (r Rule) covers(projectIDs ...string) bool {
	return r.ProjectID == nil || slices.Contains(projectIDs, *r.ProjectID)
}

// DefaultRule is what a rule of some kind starts as. It has no id yet.
func DefaultRule(channelID string, kind Kind) Rule {
	rule := Rule{ChannelID: channelID, Kind: kind, Enabled: true}
	switch kind {
	case CoverageLost:
		for _, l := range losses() {
			if l.byDefault {
				rule.States = append(rule.States, l.state)
			}
		}
	case CheckFailureRate:
		rule.Settings = Settings{Check: new(""), Threshold: new(0.2), Window: new("24h"), MinTurns: new(20)}
	}
	return rule
}

// CreateRule adds a rule to a channel.
func (s *Service) CreateRule(ctx context.Context, tx pgx.Tx, in RuleInput) (Rule, error) {
	var kinds []string
	for _, c := range s.Conditions {
		kinds = append(kinds, string(c.Kind))
	}
	if !slices.Contains(kinds, parse.Word(in.Kind)) {
		return Rule{}, problem.Invalid("kind", "use one of %s", strings.Join(kinds, ", "))
	}
	_, err := findChannel(ctx, tx, parse.Word(in.ChannelID))
	if problem.Is(err, http.StatusNotFound) {
		err = problem.Invalid("channel_id", "give the id of a channel: GET /alert-channels lists them")
	}
	if err != nil {
		return Rule{}, err
	}
	rule := DefaultRule(parse.Word(in.ChannelID), Kind(parse.Word(in.Kind)))
	rule.ID = uuid.NewString()
	return changeRule(ctx, tx, rule, in)
}

// UpdateRule changes a rule.
func (s *Service) UpdateRule(ctx context.Context, tx pgx.Tx, id string, in RuleInput) (Rule, error) {
	rule, err := findRule(ctx, tx, id)
	if err != nil {
		return Rule{}, err
	}
	return changeRule(ctx, tx, rule, in)
}

func changeRule(ctx context.Context, tx pgx.Tx, rule Rule, in RuleInput) (Rule, error) {
	switch {
	case in.Kind != "" && Kind(parse.Word(in.Kind)) != rule.Kind:
		return Rule{}, problem.Invalid("kind", "a rule keeps its kind: make a new rule instead")
	case in.ChannelID != "" && parse.Word(in.ChannelID) != rule.ChannelID:
		return Rule{}, problem.Invalid("channel_id", "a rule keeps its channel: make a new rule instead")
	}
	rule.Enabled = optional.Or(in.Enabled, rule.Enabled)
	if in.ProjectID.Set {
		if err := rule.scopeTo(ctx, tx, parse.Word(in.ProjectID.ID)); err != nil {
			return Rule{}, err
		}
	}
	if err := rule.setStates(in.States); err != nil {
		return Rule{}, err
	}
	if in.Check != nil && rule.Check != nil && parse.SnakeCase(*in.Check) != *rule.Check {
		if err := requireCheck(ctx, tx, parse.SnakeCase(*in.Check)); err != nil {
			return Rule{}, err
		}
	}
	if err := rule.setRate(in.Settings); err != nil {
		return Rule{}, err
	}
	return rule, saveRule(ctx, tx, rule)
}

func (r *Rule) scopeTo(ctx context.Context, tx pgx.Tx, projectID string) error {
	if r.ProjectID = nil; projectID == "" {
		return nil
	}
	if r.Kind == AwaitingApproval {
		return problem.Invalid("project_id", "a space that awaits approval is in no project yet, so this rule is for all projects")
	}
	r.ProjectID = &projectID
	return inventory.RequireProject(ctx, tx, "project_id", projectID)
}

func (r *Rule) setStates(typed []string) error {
	if typed == nil {
		return nil
	}
	if r.Kind != CoverageLost {
		return problem.Invalid("states", "only a %s rule has states", CoverageLost)
	}
	chosen := map[string]bool{}
	for _, state := range typed {
		chosen[parse.Word(state)] = true
	}
	r.States = slices.DeleteFunc(States(), func(state string) bool { return !chosen[state] })
	if len(r.States) == 0 || len(r.States) < len(chosen) {
		return problem.Invalid("states", "choose one or more of %s", strings.Join(States(), ", "))
	}
	return nil
}

func (r *Rule) setRate(in Settings) error {
	if r.Kind != CheckFailureRate && (in.Check != nil || in.Threshold != nil || in.Window != nil || in.MinTurns != nil) {
		return problem.Invalid("kind", "only a %s rule has a check, a threshold, a window and min_turns", CheckFailureRate)
	}
	if in.Check != nil {
		r.Check = new(parse.SnakeCase(*in.Check))
	}
	if in.Threshold != nil {
		if r.Threshold = in.Threshold; !(*r.Threshold >= 0 && *r.Threshold < 1) {
			return problem.Invalid("threshold", "give a share from 0 to below 1: 0.2 is 20%%")
		}
	}
	if in.MinTurns != nil {
		if r.MinTurns = in.MinTurns; *r.MinTurns < 1 {
			return problem.Invalid("min_turns", "give 1 or more")
		}
	}
	if in.Window != nil {
		window, err := parse.Duration(*in.Window)
		if err != nil {
			return problem.Invalid("window", "%v", err)
		}
		if window > maxWindow {
			return problem.Invalid("window", "give %s at most", parse.FormatDuration(maxWindow))
		}
		r.Window = new(parse.FormatDuration(window))
	}
	return nil
}

func saveRule(ctx context.Context, tx pgx.Tx, r Rule) error {
	err := db.New(tx).SaveRule(ctx, db.SaveRuleParams{
		ID: r.ID, ChannelID: r.ChannelID, ProjectID: r.ProjectID, Kind: string(r.Kind), Enabled: r.Enabled, Settings: encode(r.Settings),
	})
	if err != nil {
		return fmt.Errorf("store an alert rule: %w", err)
	}
	return nil
}

// DeleteRule deletes a rule.
func (s *Service) DeleteRule(ctx context.Context, tx pgx.Tx, id string) error {
	deleted, err := db.New(tx).DeleteRule(ctx, id)
	if err != nil {
		return fmt.Errorf("delete an alert rule: %w", err)
	}
	if deleted == 0 {
		return problem.NotFound("alert rule", id)
	}
	return nil
}

// CopyRules gives a new project the rules that are scoped to its template, if it has one.
func (s *Service) CopyRules(ctx context.Context, tx pgx.Tx, projectID, templateID string) error {
	if templateID == "" {
		return nil
	}
	if err := db.New(tx).CopyRules(ctx, projectID, templateID); err != nil {
		return fmt.Errorf("copy the template's alert rules: %w", err)
	}
	return nil
}

// Rules lists rules, oldest first.
func (s *Service) Rules(ctx context.Context, filter RuleFilter) ([]Rule, error) {
	return rulesOf(db.New(s.Pool).ListRules(ctx, "", parse.Word(filter.ChannelID), parse.Word(filter.ProjectID)))
}

// Rule returns one rule.
func (s *Service) Rule(ctx context.Context, id string) (Rule, error) {
	return findRule(ctx, s.Pool, id)
}

func findRule(ctx context.Context, conn db.DBTX, id string) (Rule, error) {
	rules, err := rulesOf(db.New(conn).ListRules(ctx, id, "", ""))
	if err != nil {
		return Rule{}, err
	}
	if id == "" || len(rules) == 0 {
		return Rule{}, problem.NotFound("alert rule", id)
	}
	return rules[0], nil
}

func rulesOf(rows []db.AlertRule, err error) ([]Rule, error) {
	rules := make([]Rule, len(rows))
	for i := 0; i < len(rows) && err == nil; i++ {
		row := rows[i]
		rules[i] = Rule{ID: row.ID, ChannelID: row.ChannelID, Kind: Kind(row.Kind), ProjectID: row.ProjectID, Enabled: row.Enabled}
		err = json.Unmarshal(row.Settings, &rules[i].Settings)
	}
	if err != nil {
		return nil, fmt.Errorf("read alert rules: %w", err)
	}
	return rules, nil
}
