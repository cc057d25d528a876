package check

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/jackc/pgx/v5"

	"github.com/genietrail/genietrail/internal/check/internal/db"
	"github.com/genietrail/genietrail/internal/optional"
	"github.com/genietrail/genietrail/internal/parse"
	"github.com/genietrail/genietrail/internal/problem"
	"github.com/genietrail/genietrail/internal/trace"
)

const (
	maxChecks      = 40 // of a project, the built-in ones included
	maxRubric      = 4000
	maxTopics      = 50
	maxTopicLength = 60
)

var checkName = regexp.MustCompile(`^[a-z][a-z0-9_]{0,59}$`)

// byProject holds each project's checks, on or off, in the order they were made.
type byProject map[string][]Check

func load(ctx context.Context, conn db.DBTX, projectIDs ...string) (byProject, error) {
	rows, err := db.New(conn).ListChecks(ctx, projectIDs)
	if err != nil {
		return nil, fmt.Errorf("read checks: %w", err)
	}
	checks := byProject{}
	for _, row := range rows {
		c := Check{id: row.ID, Name: row.Name, Kind: Kind(row.Kind), Enabled: row.Enabled}
		if string(row.Settings) != "{}" {
			_ = json.Unmarshal(row.Settings, &c.Settings) // they were written from the same type
		}
		checks[row.ProjectID] = append(checks[row.ProjectID], c)
	}
	return checks, nil
}

func checksOf(ctx context.Context, conn db.DBTX, traces []trace.Trace) (byProject, error) {
	var ids []string
	for i := range traces {
		if !slices.Contains(ids, traces[i].ProjectID) {
			ids = append(ids, traces[i].ProjectID)
		}
	}
	return load(ctx, conn, ids...)
}

// enabled returns a project's checks that are on.
func (s *Service) enabled(ctx context.Context, projectID string) ([]Check, error) {
	checks, err := load(ctx, s.Pool, projectID)
	return slices.DeleteFunc(checks[projectID], func(c Check) bool { return !c.Enabled }), err
}

func find(ctx context.Context, conn db.DBTX, projectID, name string) (Check, error) {
	checks, err := load(ctx, conn, projectID)
	if err != nil {
		return Check{}, err
	}
	i := slices.IndexFunc(checks[projectID], named(parse.SnakeCase(name)))
	if i < 0 {
		return Check{}, problem.NotFound("check", name)
	}
	return checks[projectID][i], nil
}

// StartProject gives a new project a copy of the template's checks or, without a template, the built-in ones.
func StartProject(ctx context.Context, tx pgx.Tx, projectID, templateID string) error {
	checks := builtIns()
	if templateID != "" {
		template, err := load(ctx, tx, templateID)
		if err != nil {
			return err
		}
		checks = template[templateID]
	}
	_, err := add(ctx, tx, projectID, checks...)
	return err
}

func add(ctx context.Context, tx pgx.Tx, projectID string, checks ...Check) (added int64, err error) {
	encoded, _ := json.Marshal(optional.OrEmpty(checks)) // plain values
	if added, err = db.New(tx).AddChecks(ctx, projectID, string(encoded)); err != nil {
		return 0, fmt.Errorf("store checks: %w", err)
	}
	return added, nil
}

// Input describes a new check, or a change to one: what it leaves out stays.
type Input struct {
	Name    string `json:"name,omitempty" doc:"Letters, digits and underscores. It cannot be changed"`
	Kind    string `json:"kind,omitempty" doc:"expression (the default), or a model judge: groundedness, relevance, rubric or topics"`
	Enabled *bool  `json:"enabled,omitempty"`
	Settings
}

// Create adds a check to a project. It sees the turns written from now on.
func Create(ctx context.Context, tx pgx.Tx, projectID string, in Input) (Check, error) {
	c, err := in.newCheck()
	if err != nil {
		return Check{}, err
	}
	if err := db.New(tx).LockProject(ctx, projectID); err != nil {
		return Check{}, fmt.Errorf("lock the project: %w", err)
	}
	existing, err := load(ctx, tx, projectID)
	if err != nil {
		return Check{}, err
	}
	if len(existing[projectID]) >= maxChecks {
		return Check{}, problem.Conflict("a project has at most %d checks: delete one first", maxChecks)
	}
	added, err := add(ctx, tx, projectID, c)
	if err == nil && added == 0 {
		err = problem.Conflict("the project already has a check named %s", c.Name)
	}
	return c, err
}

// Update changes a check. The verdicts that it has given stay until it is run over history.
func Update(ctx context.Context, tx pgx.Tx, projectID, name string, in Input) (Check, error) {
	c, err := find(ctx, tx, projectID, name)
	if err != nil {
		return Check{}, err
	}
	if c, err = in.change(c); err != nil {
		return Check{}, err
	}
	settings, _ := json.Marshal(c.Settings) // plain values
	if err := db.New(tx).UpdateCheck(ctx, c.Enabled, string(settings), c.id); err != nil {
		return Check{}, fmt.Errorf("store the check: %w", err)
	}
	return c, nil
}

// Delete removes one of a project's own checks, with its verdicts.
func Delete(ctx context.Context, tx pgx.Tx, projectID, name string) error {
	c, err := find(ctx, tx, projectID, name)
	if err != nil {
		return err
	}
	if c.Kind == BuiltIn {
		return problem.Conflict("%s is built in: turn it off instead", c.Name)
	}
	if err := db.New(tx).DeleteCheck(ctx, c.id); err != nil {
		return fmt.Errorf("delete the check: %w", err)
	}
	return nil
}

func (in Input) kind() Kind { return Kind(parse.Word(in.Kind)) }

func (in Input) newCheck() (Check, error) {
	c := Check{Name: parse.SnakeCase(in.Name), Kind: cmp.Or(in.kind(), Expression), Enabled: true}
	switch {
	case !checkName.MatchString(c.Name):
		return Check{}, problem.Invalid("name", "give a name like no_select_star: a letter, then up to 59 letters, digits and underscores")
	case c.Name == commentFinding || slices.ContainsFunc(builtIns(), named(c.Name)):
		return Check{}, problem.Invalid("name", "%s is a built-in name: choose another", c.Name)
	case c.Kind != Expression && !c.Kind.Judged():
		return Check{}, problem.Invalid("kind", "write expression, groundedness, relevance, rubric or topics")
	}
	return in.change(c)
}

func (in Input) change(c Check) (Check, error) {
	if in.Name != "" && parse.SnakeCase(in.Name) != c.Name {
		return Check{}, problem.Invalid("name", "a check cannot be renamed: add a new one")
	}
	if in.kind() != "" && in.kind() != c.Kind {
		return Check{}, problem.Invalid("kind", "a check cannot change its kind: add a new one")
	}
	c.Enabled = optional.Or(in.Enabled, c.Enabled)
	c.FailsWhen = cmp.Or(strings.TrimRight(in.FailsWhen, " \t\r\n"), c.FailsWhen)
	c.SlowAfter, c.Rubric = cmp.Or(strings.TrimSpace(in.SlowAfter), c.SlowAfter), cmp.Or(strings.TrimSpace(in.Rubric), c.Rubric)
	if len(in.Topics) > maxTopics {
		return Check{}, problem.Invalid("topics", "give at most %d topics", maxTopics)
	}
	if in.Topics != nil {
		c.Topics = tidyTopics(in.Topics)
	}
	return c, c.validate()
}

func tidyTopics(typed []string) (topics []string) {
	for _, topic := range typed {
		topic = strings.Join(strings.Fields(topic), " ")
		if topic != "" && !slices.ContainsFunc(topics, func(t string) bool { return strings.EqualFold(t, topic) }) {
			topics = append(topics, topic)
		}
	}
	return topics
}

func (c Check) validate() error {
	for _, setting := range []struct {
		field       string
		set, wanted bool
	}{
		{"fails_when", c.FailsWhen != "", c.Kind == Expression}, {"slow_after", c.SlowAfter != "", c.Name == slowTurn},
		{"rubric", c.Rubric != "", c.Kind == Rubric}, {"topics", len(c.Topics) > 0, c.Kind == Topics},
	} {
		if setting.wanted && !setting.set {
			return problem.Invalid(setting.field, "a check of the kind %s needs it", c.Kind)
		}
		if setting.set && !setting.wanted {
			return problem.Invalid(setting.field, "this check has no such setting: leave it out")
		}
	}
	switch {
	case c.Kind == Expression:
		_, err := compileRule(c.FailsWhen)
		return err
	case c.Name == slowTurn:
		if _, err := parse.Duration(c.SlowAfter); err != nil {
			return problem.Invalid("slow_after", "%v", err)
		}
	case utf8.RuneCountInString(c.Rubric) > maxRubric:
		return problem.Invalid("rubric", "write at most %d characters", maxRubric)
	case slices.ContainsFunc(c.Topics, func(topic string) bool { return utf8.RuneCountInString(topic) > maxTopicLength }):
		return problem.Invalid("topics", "a topic has at most %d characters", maxTopicLength)
	}
	return nil
}
