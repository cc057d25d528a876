package app

import (
	"context"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/jackc/pgx/v5"

	"github.com/genietrail/genietrail/internal/access"
	"github.com/genietrail/genietrail/internal/parse"
	"github.com/genietrail/genietrail/internal/problem"
	"github.com/genietrail/genietrail/inventory"
)

const maxProjectName = 200

// NewProject describes a project to create.
type NewProject struct {
	Name              string `json:"name"`
	TemplateProjectID string `json:"template_project_id,omitempty" doc:"A project whose checks and alert rules are copied. Default: the built-in ones"`
}

// CreateProject makes a project that no space feeds yet.
func (a *App) CreateProject(ctx context.Context, caller access.Caller, in NewProject) (inventory.Project, error) {
	var id string
	err := a.change(ctx, caller, access.Deed{Action: "project.create"}, func(tx pgx.Tx, deed *access.Deed) error {
		name := strings.Join(strings.Fields(in.Name), " ")
		if name == "" || utf8.RuneCountInString(name) > maxProjectName {
			return problem.Invalid("name", "give a name of 1 to %d characters", maxProjectName)
		}
		target, err := a.inventory.CreateProject(ctx, tx, name, parse.Word(in.TemplateProjectID))
		id, deed.Target, deed.Detail = target.ProjectID, target.ProjectID, name
		return err
	})
	if err != nil {
		return inventory.Project{}, err
	}
	return a.Project(ctx, caller, id)
}

// Project returns one project.
func (a *App) Project(ctx context.Context, caller access.Caller, id string) (inventory.Project, error) {
	projects, err := a.Projects(ctx, caller)
	if err != nil {
		return inventory.Project{}, err
	}
	i := slices.IndexFunc(projects, func(p inventory.Project) bool { return strings.EqualFold(p.ID, strings.TrimSpace(id)) })
	if i < 0 {
		return inventory.Project{}, problem.NotFound("project", id)
	}
	return projects[i], nil
}
