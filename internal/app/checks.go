package app

import (
	"context"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/genietrail/genietrail/internal/access"
	"github.com/genietrail/genietrail/internal/check"
	"github.com/genietrail/genietrail/internal/jobs"
	"github.com/genietrail/genietrail/internal/parse"
	"github.com/genietrail/genietrail/internal/trace"
)

const checkRateWindow = 30 * 24 * time.Hour

// Checks returns a project's checks, each with its verdicts over the last 30 days.
func (a *App) Checks(ctx context.Context, caller access.Caller, projectID string) ([]check.Rate, error) {
	project, err := a.Project(ctx, caller, projectID)
	if err != nil {
		return nil, err
	}
	return a.checks.Rates(ctx, scope(caller), project.ID, a.Now().Add(-checkRateWindow))
}

// changeCheck is change for one of a project's checks. The action gets the project's id as it is stored.
func (a *App) changeCheck(ctx context.Context, caller access.Caller, action, projectID, name string, do func(tx pgx.Tx, projectID string) error) error {
	project, err := a.Project(ctx, caller, projectID)
	if err != nil {
		return err
	}
	deed := access.Deed{Action: action, Target: project.ID, Detail: parse.SnakeCase(name)}
	return a.change(ctx, caller, deed, func(tx pgx.Tx, _ *access.Deed) error { return do(tx, project.ID) })
}

// CreateCheck adds a check to a project.
func (a *App) CreateCheck(ctx context.Context, caller access.Caller, projectID string, in check.Input) (created check.Check, err error) {
	err = a.changeCheck(ctx, caller, "check.create", projectID, in.Name, func(tx pgx.Tx, projectID string) (err error) {
		created, err = check.Create(ctx, tx, projectID, in)
		return err
	})
	return created, err
}

// UpdateCheck changes a check, or turns it on or off.
func (a *App) UpdateCheck(ctx context.Context, caller access.Caller, projectID, name string, in check.Input) (updated check.Check, err error) {
	err = a.changeCheck(ctx, caller, "check.update", projectID, name, func(tx pgx.Tx, projectID string) (err error) {
		updated, err = check.Update(ctx, tx, projectID, name, in)
		return err
	})
	return updated, err
}

// DeleteCheck removes one of a project's own checks.
func (a *App) DeleteCheck(ctx context.Context, caller access.Caller, projectID, name string) error {
	return a.changeCheck(ctx, caller, "check.delete", projectID, name, func(tx pgx.Tx, projectID string) error {
		return check.Delete(ctx, tx, projectID, name)
	})
}

// RunCheck runs a check over the turns asked in a window. Both ends are as the user typed them, and may be empty.
func (a *App) RunCheck(ctx context.Context, caller access.Caller, projectID, name, from, to string) (run jobs.Run, err error) {
	err = a.changeCheck(ctx, caller, "check.run", projectID, name, func(tx pgx.Tx, projectID string) error {
		start, end, err := trace.Window(from, to, a.Now())
		if err != nil {
			return err
		}
		request, err := check.HistoryRequest(ctx, tx, projectID, name, start, end)
		if err == nil {
			run, err = a.runs.Queue(ctx, tx, request)
		}
		return err
	})
	return run, err
}

// TryCheck shows what a check would make of a project's newest turns, private ones included, and saves nothing.
func (a *App) TryCheck(ctx context.Context, caller access.Caller, projectID string, in check.Input) (check.Trial, error) {
	if err := caller.RequireAdmin(); err != nil {
		return check.Trial{}, err
	}
	project, err := a.Project(ctx, caller, projectID)
	if err != nil {
		return check.Trial{}, err
	}
	return a.checks.Try(ctx, project.ID, in)
}

// Judge returns the settings of the model that judges.
func (a *App) Judge(ctx context.Context, caller access.Caller) (check.Judge, error) {
	if err := caller.RequireAdmin(); err != nil {
		return check.Judge{}, err
	}
	return a.checks.Judge(ctx)
}

// SetJudge changes the settings of the model that judges.
func (a *App) SetJudge(ctx context.Context, caller access.Caller, in check.JudgeInput) (judge check.Judge, err error) {
	err = a.change(ctx, caller, access.Deed{Action: "judge.update"}, func(tx pgx.Tx, deed *access.Deed) (err error) {
		judge, err = a.checks.SetJudge(ctx, tx, in)
		deed.Detail = fmt.Sprintf("enabled %t, send_rows %t, model %s", judge.Enabled, judge.SendRows, judge.Model)
		return err
	})
	return judge, err
}
