package inventory

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/genietrail/genietrail/internal/parse"
	"github.com/genietrail/genietrail/internal/problem"
	"github.com/genietrail/genietrail/inventory/internal/db"
)

const defaultPipeline = "default"

// Project groups the traces of one or more spaces. Access is granted by project.
type Project struct {
	ID        string     `json:"id"`
	Name      string     `json:"name"`
	CreatedAt time.Time  `json:"created_at"`
	Pipelines []Pipeline `json:"pipelines" nullable:"false"`
}

// Pipeline is a stream of traces within a project.
type Pipeline struct {
	ID   string `json:"id"`
	Name string `json:"name"`
}

// Target is where a space's traces go. The zero Target means the space's own project.
type Target struct {
	ProjectID  string `json:"project_id,omitempty" doc:"An existing project. Default: the space's own, made at its first registration"`
	PipelineID string `json:"pipeline_id,omitempty" doc:"Default: the project's pipeline named default"`
}

// Projects returns every project, by name.
func (s *Service) Projects(ctx context.Context) ([]Project, error) {
	rows, err := db.New(s.Pool).ListProjects(ctx)
	if err != nil {
		return nil, fmt.Errorf("read projects: %w", err)
	}
	var projects []Project
	for _, row := range rows {
		if len(projects) == 0 || projects[len(projects)-1].ID != row.ID {
			projects = append(projects, Project{ID: row.ID, Name: row.Name, CreatedAt: row.CreatedAt})
		}
		last := &projects[len(projects)-1]
		last.Pipelines = append(last.Pipelines, Pipeline{ID: row.PipelineID, Name: row.PipelineName})
	}
	return projects, nil
}

// CreateProject makes a project with its default pipeline. With a templateID, it copies that project's settings.
func (s *Service) CreateProject(ctx context.Context, tx pgx.Tx, name, templateID string) (Target, error) {
	if templateID != "" {
		if err := RequireProject(ctx, tx, "template_project_id", templateID); err != nil {
			return Target{}, err
		}
	}
	id, err := db.New(tx).CreateProject(ctx, name, s.Now())
	if err != nil {
		return Target{}, fmt.Errorf("create a project: %w", err)
	}
	if err := s.Events.ProjectCreated(ctx, tx, id, templateID); err != nil {
		return Target{}, err
	}
	return s.defaultTarget(ctx, tx, id)
}

func (s *Service) defaultTarget(ctx context.Context, tx pgx.Tx, projectID string) (Target, error) {
	pipelineID, err := db.New(tx).EnsurePipeline(ctx, projectID, defaultPipeline, s.Now())
	if err != nil {
		return Target{}, fmt.Errorf("create a pipeline: %w", err)
	}
	return Target{ProjectID: projectID, PipelineID: pipelineID}, nil
}

// resolve checks a target and fills in the half that was left out.
func (s *Service) resolve(ctx context.Context, tx pgx.Tx, typed Target) (Target, error) {
	target := Target{parse.Word(typed.ProjectID), parse.Word(typed.PipelineID)}
	if target == (Target{}) {
		return target, nil
	}
	if target.ProjectID != "" {
		if err := RequireProject(ctx, tx, "project_id", target.ProjectID); err != nil {
			return Target{}, err
		}
	}
	if target.PipelineID == "" {
		return s.defaultTarget(ctx, tx, target.ProjectID)
	}
	projectID, err := db.New(tx).ProjectOfPipeline(ctx, target.PipelineID)
	if errors.Is(err, pgx.ErrNoRows) || err == nil && target.ProjectID != "" && projectID != target.ProjectID {
		return Target{}, problem.Invalid("pipeline_id", "the project has no such pipeline: GET /projects lists them")
	}
	if err != nil {
		return Target{}, fmt.Errorf("look up the pipeline: %w", err)
	}
	return Target{ProjectID: projectID, PipelineID: target.PipelineID}, nil
}

// RequireProject refuses a field that names no project.
func RequireProject(ctx context.Context, tx pgx.Tx, field, id string) error {
	exists, err := db.New(tx).ProjectExists(ctx, id)
	if err != nil {
		return fmt.Errorf("look up the project: %w", err)
	}
	if !exists {
		return problem.Invalid(field, "there is no project %.80q: GET /projects lists them", id)
	}
	return nil
}
