package api

import (
	"context"
	"net/http"

	"github.com/google/uuid"

	"github.com/genietrail/genietrail/internal/access"
	"github.com/genietrail/genietrail/internal/export"
	"github.com/genietrail/genietrail/internal/jobs"
	"github.com/genietrail/genietrail/internal/optional"
	"github.com/genietrail/genietrail/internal/page"
)

func (s *server) destinationRoutes() {
	serveJSON(s, route{pattern: "POST /destinations", summary: "Add a destination", status: http.StatusCreated},
		func(ctx context.Context, caller access.Caller, in *struct{ Body export.Input }) (export.Destination, error) {
			return s.app.CreateDestination(ctx, caller, in.Body)
		})

	serveJSON(s, route{pattern: "GET /destinations", summary: "List destinations"},
		func(ctx context.Context, caller access.Caller, in *page.Request) (page.List[export.Destination], error) {
			all, err := s.app.Destinations(ctx, caller)
			if err != nil {
				return page.List[export.Destination]{}, err
			}
			return page.Of(*in, all, func(d export.Destination) string { return d.ID })
		})

	serveJSON(s, route{pattern: "GET /destinations/{id}", summary: "Read a destination"},
		func(ctx context.Context, caller access.Caller, in *ByID) (export.Destination, error) {
			return s.app.Destination(ctx, caller, in.ID)
		})

	type update struct {
		ByID
		Body export.Input
	}
	serveJSON(s, route{pattern: "PATCH /destinations/{id}", summary: "Change a destination"},
		func(ctx context.Context, caller access.Caller, in *update) (export.Destination, error) {
			return s.app.UpdateDestination(ctx, caller, in.ID, in.Body)
		})

	serveEmpty(s, route{pattern: "DELETE /destinations/{id}", summary: "Delete a destination"},
		func(ctx context.Context, caller access.Caller, in *ByID) error {
			return s.app.DeleteDestination(ctx, caller, in.ID)
		})

	serveJSON(s, route{pattern: "POST /destinations/{id}/test", summary: "Test a destination"},
		func(ctx context.Context, caller access.Caller, in *ByID) (export.TestResult, error) {
			return s.app.TestDestination(ctx, caller, in.ID)
		})

	s.resendRoutes()
}

func (s *server) resendRoutes() {
	type Replay struct {
		Window
		Again bool `json:"again,omitempty" doc:"Also send the traces that the destination has had. Most receivers then show them twice"`
	}
	type replay struct {
		ByID
		Body *Replay
	}
	serveJSON(s, route{pattern: "POST /destinations/{id}/replay", summary: "Replay history to a destination", status: http.StatusAccepted},
		func(ctx context.Context, caller access.Caller, in *replay) (jobs.Run, error) {
			body := optional.OrZero(in.Body)
			return s.app.Replay(ctx, caller, in.ID, body.From, body.To, body.Again)
		})

	type listing struct {
		ByID
		page.Request
	}
	serveJSON(s, route{pattern: "GET /destinations/{id}/rejected", summary: "List the traces that a destination rejected"},
		func(ctx context.Context, caller access.Caller, in *listing) (page.List[export.Rejected], error) {
			return s.app.RejectedTraces(ctx, caller, in.ID, in.Request)
		})

	type Retry struct {
		TraceIDs []uuid.UUID `json:"trace_ids,omitempty" maxItems:"10000" doc:"Default: all that were set aside"`
	}
	type retry struct {
		ByID
		Body *Retry
	}
	serveJSON(s, route{pattern: "POST /destinations/{id}/retry", summary: "Send rejected traces again"},
		func(ctx context.Context, caller access.Caller, in *retry) (export.Destination, error) {
			return s.app.RetryRejected(ctx, caller, in.ID, optional.OrZero(in.Body).TraceIDs)
		})
}
