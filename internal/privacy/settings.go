package privacy

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/genietrail/genietrail/internal/parse"
	"github.com/genietrail/genietrail/internal/privacy/internal/db"
	"github.com/genietrail/genietrail/internal/problem"
	"github.com/genietrail/genietrail/internal/trace"
)

// Forever is the retention that deletes nothing.
const Forever = "forever"

const (
	// shortestRetention keeps "6m", meant as months, from deleting everything.
	shortestRetention = time.Hour
	// newProjects stands in the place of a project's id for the settings that new projects start with.
	newProjects = ""
)

// Settings say what a project keeps.
type Settings struct {
	Retention       string `json:"retention" doc:"How long after it was asked a turn is kept: a duration, or forever"`
	RowsRetention   string `json:"rows_retention" doc:"The same for its result rows"`
	MaskSensitive   bool   `json:"mask_sensitive" doc:"Sensitive values are masked before they are stored"`
	FollowDeletions bool   `json:"follow_deletions" doc:"A turn that is deleted in Genie is deleted here"`
}

// Project is a project's settings, with what has expired under them or under earlier ones.
type Project struct {
	ProjectID string `json:"project_id"`
	Name      string `json:"name"`
	Settings
	KeptFrom     *time.Time `json:"kept_from" doc:"Turns asked before are deleted, and never imported again"`
	RowsKeptFrom *time.Time `json:"rows_kept_from" doc:"Turns asked before have no rows"`
}

// Overview is all the settings.
type Overview struct {
	NewProjects Settings  `json:"new_projects" doc:"What a project starts with"`
	Projects    []Project `json:"projects" nullable:"false"`
}

// Overview returns the settings, with the projects by name.
func (s *Service) Overview(ctx context.Context) (Overview, error) { return s.overviewIn(ctx, s.Pool) }

func (s *Service) overviewIn(ctx context.Context, conn db.DBTX) (Overview, error) {
	rows, err := db.New(conn).ListSettings(ctx, s.Now())
	if err != nil {
		return Overview{}, fmt.Errorf("read the privacy settings: %w", err)
	}
	overview := Overview{Projects: []Project{}}
	for _, row := range rows {
		settings := Settings{formatRetention(row.RetentionSeconds), formatRetention(row.RowsRetentionSeconds), row.MaskSensitive, row.FollowDeletions}
		if row.ProjectID == newProjects {
			overview.NewProjects = settings
		} else {
			overview.Projects = append(overview.Projects, Project{row.ProjectID, row.Name, settings, unlessZero(row.KeptFrom), unlessZero(row.RowsFrom)})
		}
	}
	return overview, nil
}

func formatRetention(seconds int64) string {
	if seconds == 0 {
		return Forever
	}
	return parse.FormatDuration(time.Duration(seconds) * time.Second)
}

func unlessZero(t time.Time) *time.Time {
	if t.IsZero() {
		return nil
	}
	return &t
}

// StartProject gives a new project the settings for new projects.
func StartProject(ctx context.Context, tx pgx.Tx, projectID string) error {
	if err := trace.HoldRules(ctx, tx); err != nil {
		return err
	}
	if err := db.New(tx).StartProject(ctx, projectID); err != nil {
		return fmt.Errorf("give a project its privacy settings: %w", err)
	}
	return nil
}

// Change sets some settings of some projects. A setting that is left out stays as it is in each.
type Change struct {
	ProjectIDs  []string `json:"project_ids,omitempty"`
	AllProjects bool     `json:"all_projects,omitempty" doc:"Every project that exists now"`
	NewProjects bool     `json:"new_projects,omitempty" doc:"The projects that are made from now on"`

	Retention       *string `json:"retention,omitempty" doc:"A duration of 1h or more, such as 90d, or forever"`
	RowsRetention   *string `json:"rows_retention,omitempty"`
	MaskSensitive   *bool   `json:"mask_sensitive,omitempty"`
	FollowDeletions *bool   `json:"follow_deletions,omitempty"`

	DryRun bool `json:"dry_run,omitempty" doc:"Say what the change would delete, and change nothing"`
}

// Effect is what a change takes from the turns that are stored. None of it can be undone.
type Effect struct {
	Projects        int   `json:"projects"`
	TurnsToDelete   int64 `json:"turns_to_delete"`
	TurnsLosingRows int64 `json:"turns_losing_rows" doc:"Among those that stay and ran a query"`
	TurnsToMask     int64 `json:"turns_to_mask" doc:"Those that are searched for sensitive values"`
	DryRun          bool  `json:"dry_run"`
}

// Loses reports whether the change takes anything.
func (e Effect) Loses() bool { return e.TurnsToDelete+e.TurnsLosingRows+e.TurnsToMask > 0 }

// Counter writes a number with its noun.
type Counter func(n int64, noun string) string

// Describe says in a sentence or two what the change takes.
func (e Effect) Describe(count Counter) string {
	var losses []string
	for _, loss := range []struct {
		verb  string
		turns int64
	}{{"deletes", e.TurnsToDelete}, {"drops the rows of", e.TurnsLosingRows}, {"masks the sensitive values in", e.TurnsToMask}} {
		if loss.turns > 0 {
			losses = append(losses, loss.verb+" "+count(loss.turns, "turn"))
		}
	}
	if losses == nil {
		return "Nothing that is stored changes now."
	}
	return "This " + strings.Join(losses, ", and ") + ". It cannot be undone."
}

// Reach says which projects the change is for.
func (c Change) Reach(e Effect, count Counter) string {
	existing := count(int64(e.Projects), "project")
	switch {
	case !c.NewProjects:
		return existing
	case e.Projects == 0:
		return "new projects"
	}
	return existing + " and new projects"
}

// Apply makes a change, unless it is a dry run. Sweep then does the deleting.
func (s *Service) Apply(ctx context.Context, tx pgx.Tx, c Change) (Effect, error) {
	update, err := c.read()
	if err != nil {
		return Effect{}, err
	}
	if update.ProjectIds, err = s.chosen(ctx, tx, c); err != nil {
		return Effect{}, err
	}
	losses, err := db.New(tx).CountLosses(ctx, db.CountLossesParams{
		Now: s.Now(), ProjectIds: update.ProjectIds, RetentionSeconds: update.RetentionSeconds, RowsRetentionSeconds: update.RowsRetentionSeconds,
		MaskSensitive: c.MaskSensitive, FollowDeletions: c.FollowDeletions,
	})
	if err != nil {
		return Effect{}, fmt.Errorf("count what the settings delete: %w", err)
	}
	effect := Effect{len(update.ProjectIds), losses.Deleted, losses.LosingRows, losses.ToMask, c.DryRun}
	if c.DryRun {
		return effect, nil
	}
	return effect, s.save(ctx, tx, c, update)
}

// save chooses the projects again: one may have been made while the losses were counted, which is too slow to do under the lock.
func (s *Service) save(ctx context.Context, tx pgx.Tx, c Change, update db.UpdateSettingsParams) (err error) {
	if err := trace.Lock(ctx, tx); err != nil {
		return err
	}
	if update.ProjectIds, err = s.chosen(ctx, tx, c); err != nil {
		return err
	}
	if c.NewProjects {
		update.ProjectIds = append(update.ProjectIds, newProjects)
	}
	update.Now = s.Now()
	err = db.New(tx).AddSettings(ctx, update.ProjectIds)
	if err == nil {
		err = db.New(tx).UpdateSettings(ctx, update)
	}
	if err != nil {
		return fmt.Errorf("save the privacy settings: %w", err)
	}
	return nil
}

func (c Change) read() (db.UpdateSettingsParams, error) {
	turns, turnsErr := readRetention("retention", c.Retention)
	rows, rowsErr := readRetention("rows_retention", c.RowsRetention)
	update := db.UpdateSettingsParams{RetentionSeconds: turns, RowsRetentionSeconds: rows, MaskSensitive: c.MaskSensitive, FollowDeletions: c.FollowDeletions}
	switch err := cmp.Or(turnsErr, rowsErr); {
	case err != nil:
		return update, err
	case turns == nil && rows == nil && c.MaskSensitive == nil && c.FollowDeletions == nil:
		return update, problem.Invalid("retention", "give a setting to change: retention, rows_retention, mask_sensitive or follow_deletions")
	case turns != nil && rows != nil && *turns > 0 && *rows > *turns:
		return update, problem.Invalid("rows_retention", "rows go with their turn, so they cannot be kept longer than %s", formatRetention(*turns))
	}
	return update, nil
}

func readRetention(field string, typed *string) (seconds *int64, err error) {
	if typed == nil {
		return nil, nil
	}
	if strings.EqualFold(strings.Join(strings.Fields(*typed), ""), Forever) {
		return new(int64(0)), nil
	}
	length, err := parse.Duration(*typed)
	if err != nil || length < shortestRetention {
		return nil, problem.Invalid(field, "%.40q is not a time to keep data for: write hours, days or weeks, from 1h on, such as 180d, or write %s", *typed, Forever)
	}
	return new(int64(length / time.Second)), nil
}

// chosen returns the ids of the existing projects that a change is for.
func (s *Service) chosen(ctx context.Context, tx pgx.Tx, c Change) ([]string, error) {
	if len(c.ProjectIDs) == 0 && !c.AllProjects && !c.NewProjects || len(c.ProjectIDs) > 0 && c.AllProjects {
		return nil, problem.Invalid("project_ids", "choose either some projects or all of them, or new projects")
	}
	overview, err := s.overviewIn(ctx, tx)
	if err != nil {
		return nil, err
	}
	all := make([]string, len(overview.Projects))
	for i, project := range overview.Projects {
		all[i] = project.ProjectID
	}
	if c.AllProjects {
		return all, nil
	}
	ids := []string{}
	for _, typed := range c.ProjectIDs {
		switch id := parse.Word(typed); {
		case !slices.Contains(all, id):
			return nil, problem.Invalid("project_ids", "there is no project %.80q: GET /projects lists them", typed)
		case !slices.Contains(ids, id):
			ids = append(ids, id)
		}
	}
	return ids, nil
}
