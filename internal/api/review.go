package api

import (
	"context"

	"github.com/genietrail/genietrail/internal/access"
	"github.com/genietrail/genietrail/internal/check"
	"github.com/genietrail/genietrail/internal/optional"
	"github.com/genietrail/genietrail/internal/page"
)

// ByGroup is the input of an operation on one group of the review queue.
type ByGroup struct {
	ID          string `path:"id" doc:"The project's id"`
	QuestionKey string `path:"question_key"`
}

type note struct {
	Note string `json:"note,omitempty" doc:"What was done about it"`
}

func (s *server) reviewRoutes() {
	type patterns struct {
		ByID
		check.Window
	}
	serveJSON(s, route{pattern: "GET /traces/{id}/patterns", summary: "Count the turns that are like a trace", viewers: true},
		func(ctx context.Context, caller access.Caller, in *patterns) (check.Patterns, error) {
			return s.app.Patterns(ctx, caller, in.ID, in.Window)
		})

	type queue struct {
		ByID
		check.QueueFilter
		page.Request
	}
	serveJSON(s, route{pattern: "GET /projects/{id}/review", summary: "List the review queue", viewers: true},
		func(ctx context.Context, caller access.Caller, in *queue) (page.List[check.Group], error) {
			return s.app.ReviewQueue(ctx, caller, in.ID, in.QueueFilter, in.Request)
		})

	type handling struct {
		ByGroup
		Body *note
	}
	serveJSON(s, route{pattern: "PUT /projects/{id}/review/{question_key}/handled", summary: "Mark a group handled", viewers: true},
		func(ctx context.Context, caller access.Caller, in *handling) (check.Handling, error) {
			return s.app.MarkHandled(ctx, caller, in.ID, in.QuestionKey, optional.OrZero(in.Body).Note)
		})

	serveEmpty(s, route{pattern: "DELETE /projects/{id}/review/{question_key}/handled", summary: "Reopen a group", viewers: true},
		func(ctx context.Context, caller access.Caller, in *ByGroup) error {
			return s.app.Reopen(ctx, caller, in.ID, in.QuestionKey)
		})

	type unsteady struct {
		ByID
		check.Window
		page.Request
	}
	serveJSON(s, route{pattern: "GET /projects/{id}/sql-variants", summary: "List questions that got different SQL", viewers: true},
		func(ctx context.Context, caller access.Caller, in *unsteady) (page.List[check.Unsteady], error) {
			return s.app.UnsteadyQuestions(ctx, caller, in.ID, in.Window, in.Request)
		})
}
