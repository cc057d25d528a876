package api

import (
	"context"
	"net/http"

	"github.com/genietrail/genietrail/internal/access"
	"github.com/genietrail/genietrail/internal/check"
	"github.com/genietrail/genietrail/internal/jobs"
	"github.com/genietrail/genietrail/internal/optional"
	"github.com/genietrail/genietrail/internal/page"
)

// ByCheck is the input of an operation on one check.
type ByCheck struct {
	ID   string `path:"id" doc:"The project's id"`
	Name string `path:"name"`
}

func (s *server) checkRoutes() {
	serveJSON(s, route{pattern: "GET /projects/{id}/checks", summary: "List checks with their verdicts over 30 days", viewers: true},
		func(ctx context.Context, caller access.Caller, in *ByID) (page.List[check.Rate], error) {
			return whole(s.app.Checks(ctx, caller, in.ID))
		})

	type definition struct {
		ByID
		Body check.Input
	}
	serveJSON(s, route{pattern: "POST /projects/{id}/checks", summary: "Add a check", status: http.StatusCreated},
		func(ctx context.Context, caller access.Caller, in *definition) (check.Check, error) {
			return s.app.CreateCheck(ctx, caller, in.ID, in.Body)
		})

	serveJSON(s, route{pattern: "POST /projects/{id}/checks/try", summary: "Try a check on the newest turns"},
		func(ctx context.Context, caller access.Caller, in *definition) (check.Trial, error) {
			return s.app.TryCheck(ctx, caller, in.ID, in.Body)
		})

	type change struct {
		ByCheck
		Body check.Input
	}
	serveJSON(s, route{pattern: "PATCH /projects/{id}/checks/{name}", summary: "Change a check"},
		func(ctx context.Context, caller access.Caller, in *change) (check.Check, error) {
			return s.app.UpdateCheck(ctx, caller, in.ID, in.Name, in.Body)
		})

	serveEmpty(s, route{pattern: "DELETE /projects/{id}/checks/{name}", summary: "Delete a check"},
		func(ctx context.Context, caller access.Caller, in *ByCheck) error {
			return s.app.DeleteCheck(ctx, caller, in.ID, in.Name)
		})

	type history struct {
		ByCheck
		Body *Window
	}
	serveJSON(s, route{pattern: "POST /projects/{id}/checks/{name}/run", summary: "Run a check over history", status: http.StatusAccepted},
		func(ctx context.Context, caller access.Caller, in *history) (jobs.Run, error) {
			return s.app.RunCheck(ctx, caller, in.ID, in.Name, optional.OrZero(in.Body).From, optional.OrZero(in.Body).To)
		})

	serveJSON(s, route{pattern: "GET /judge", summary: "Read the judge settings"},
		func(ctx context.Context, caller access.Caller, _ *struct{}) (check.Judge, error) {
			return s.app.Judge(ctx, caller)
		})

	serveJSON(s, route{pattern: "PATCH /judge", summary: "Change the judge settings"},
		func(ctx context.Context, caller access.Caller, in *struct{ Body check.JudgeInput }) (check.Judge, error) {
			return s.app.SetJudge(ctx, caller, in.Body)
		})
}
