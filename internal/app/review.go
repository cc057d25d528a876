package app

import (
	"context"

	"github.com/jackc/pgx/v5"

	"github.com/genietrail/genietrail/internal/access"
	"github.com/genietrail/genietrail/internal/check"
	"github.com/genietrail/genietrail/internal/page"
	"github.com/genietrail/genietrail/internal/trace"
)

// Patterns says how many of a project's turns share each trait of a trace.
func (a *App) Patterns(ctx context.Context, caller access.Caller, traceID string, window check.Window) (check.Patterns, error) {
	t, err := a.traces.Get(ctx, scope(caller), traceID)
	if err != nil {
		return check.Patterns{}, err
	}
	from, to, err := trace.Window(window.From, window.To, a.Now())
	if err != nil {
		return check.Patterns{}, err
	}
	return a.checks.Patterns(ctx, scope(caller), &t.Summary, from, to)
}

// ReviewQueue returns a project's findings by question.
func (a *App) ReviewQueue(ctx context.Context, caller access.Caller, projectID string, filter check.QueueFilter, req page.Request) (page.List[check.Group], error) {
	project, err := a.Project(ctx, caller, projectID)
	if err != nil {
		return page.List[check.Group]{}, err
	}
	return a.checks.Queue(ctx, scope(caller), project.ID, filter, req)
}

// QueueSizes returns how much waits in each of the caller's review queues, by project.
func (a *App) QueueSizes(ctx context.Context, caller access.Caller) (map[string]check.QueueSize, error) {
	return a.checks.QueueSizes(ctx, scope(caller))
}

// FindingNames returns what a project's review queue can be narrowed to.
func (a *App) FindingNames(ctx context.Context, caller access.Caller, projectID string) ([]string, error) {
	project, err := a.Project(ctx, caller, projectID)
	if err != nil {
		return nil, err
	}
	return a.checks.FindingNames(ctx, project.ID)
}

// UnsteadyQuestions returns a project's questions that got different SQL at different times.
func (a *App) UnsteadyQuestions(ctx context.Context, caller access.Caller, projectID string, window check.Window, req page.Request) (page.List[check.Unsteady], error) {
	project, err := a.Project(ctx, caller, projectID)
	if err != nil {
		return page.List[check.Unsteady]{}, err
	}
	return a.checks.Unsteady(ctx, project.ID, window, req)
}

// MarkHandled takes a question out of a project's review queue until it recurs.
func (a *App) MarkHandled(ctx context.Context, caller access.Caller, projectID, questionKey, note string) (handling check.Handling, err error) {
	err = a.curate(ctx, caller, "review.handle", projectID, func(tx pgx.Tx, projectID string) (err error) {
		handling, err = a.checks.MarkHandled(ctx, tx, scope(caller), projectID, questionKey, caller.Name, note)
		return err
	})
	return handling, err
}

// Reopen puts a handled question back in the queue.
func (a *App) Reopen(ctx context.Context, caller access.Caller, projectID, questionKey string) error {
	return a.curate(ctx, caller, "review.reopen", projectID, func(tx pgx.Tx, projectID string) error {
		return check.Reopen(ctx, tx, scope(caller), projectID, questionKey)
	})
}

// curate is change for the one thing that a viewer may change: the review queue of their own projects.
func (a *App) curate(ctx context.Context, caller access.Caller, action, projectID string, do func(tx pgx.Tx, projectID string) error) error {
	project, err := a.Project(ctx, caller, projectID)
	if err != nil {
		return err
	}
	return pgx.BeginFunc(ctx, a.pool, func(tx pgx.Tx) error {
		if err := do(tx, project.ID); err != nil {
			return err
		}
		return a.access.Audit(ctx, tx, caller, access.Deed{Action: action, Target: project.ID})
	})
}
