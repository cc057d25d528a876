package api

import (
	"bytes"
	"context"
	"encoding/json"
	"net/http"
	"reflect"

	"github.com/danielgtaylor/huma/v2"

	"github.com/genietrail/genietrail/coverage"
	"github.com/genietrail/genietrail/internal/access"
	"github.com/genietrail/genietrail/internal/app"
	"github.com/genietrail/genietrail/internal/optional"
	"github.com/genietrail/genietrail/internal/page"
	"github.com/genietrail/genietrail/internal/parse"
	"github.com/genietrail/genietrail/internal/problem"
	"github.com/genietrail/genietrail/inventory"
)

// BySpace is the input of an operation on one space.
type BySpace struct {
	ID      string `path:"id" doc:"The connection's id"`
	SpaceID string `path:"space_id" doc:"Databricks' own id of the space"`
}

// SpaceIDs names spaces in bulk.
type SpaceIDs struct {
	SpaceIDs []string `json:"space_ids" minItems:"1" maxItems:"10000"`
}

// Registration is the body of a bulk registration.
type Registration struct {
	SpaceIDs
	inventory.Target
}

func (s *server) spaceRoutes() {
	type listing struct {
		ByID
		page.Request
	}
	serveJSON(s, route{pattern: "GET /connections/{id}/spaces", summary: "List spaces", viewers: true},
		func(ctx context.Context, caller access.Caller, in *listing) (page.List[coverage.Space], error) {
			all, err := s.app.Spaces(ctx, caller, in.ID)
			if err != nil {
				return page.List[coverage.Space]{}, err
			}
			return page.Of(in.Request, all, func(space coverage.Space) string { return space.ID })
		})

	serveJSON(s, route{pattern: "GET /connections/{id}/spaces/{space_id}", summary: "Read a space", viewers: true},
		func(ctx context.Context, caller access.Caller, in *BySpace) (coverage.Space, error) {
			return s.app.Space(ctx, caller, in.ID, in.SpaceID)
		})

	type history struct {
		BySpace
		page.Request
	}
	serveJSON(s, route{pattern: "GET /connections/{id}/spaces/{space_id}/coverage-history", summary: "List changes of coverage", viewers: true},
		func(ctx context.Context, caller access.Caller, in *history) (page.List[coverage.Change], error) {
			return s.app.CoverageHistory(ctx, caller, in.ID, in.SpaceID, in.Request)
		})

	serveJSON(s, route{pattern: "GET /projects", summary: "List projects", viewers: true},
		func(ctx context.Context, caller access.Caller, in *page.Request) (page.List[inventory.Project], error) {
			all, err := s.app.Projects(ctx, caller)
			if err != nil {
				return page.List[inventory.Project]{}, err
			}
			return page.Of(*in, all, func(project inventory.Project) string { return project.ID })
		})

	serveJSON(s, route{pattern: "POST /projects", summary: "Create a project", status: http.StatusCreated},
		func(ctx context.Context, caller access.Caller, in *struct{ Body app.NewProject }) (inventory.Project, error) {
			return s.app.CreateProject(ctx, caller, in.Body)
		})

	s.registrationRoutes()
	s.coverageRoute()
}

func (s *server) registrationRoutes() {
	type one struct {
		BySpace
		Body *inventory.Target
	}
	serveJSON(s, route{pattern: "POST /connections/{id}/spaces/{space_id}/register", summary: "Register a space"},
		func(ctx context.Context, caller access.Caller, in *one) (coverage.Space, error) {
			return only(s.app.Register(ctx, caller, in.ID, []string{in.SpaceID}, optional.OrZero(in.Body)))
		})

	serveJSON(s, route{pattern: "POST /connections/{id}/spaces/{space_id}/unregister", summary: "Unregister a space"},
		func(ctx context.Context, caller access.Caller, in *BySpace) (coverage.Space, error) {
			return only(s.app.Unregister(ctx, caller, in.ID, []string{in.SpaceID}))
		})

	type registerMany struct {
		ByID
		Body Registration
	}
	serveJSON(s, route{pattern: "POST /connections/{id}/register", summary: "Register spaces in bulk"},
		func(ctx context.Context, caller access.Caller, in *registerMany) (page.List[coverage.Space], error) {
			return whole(s.app.Register(ctx, caller, in.ID, in.Body.SpaceIDs.SpaceIDs, in.Body.Target))
		})

	type unregisterMany struct {
		ByID
		Body SpaceIDs
	}
	serveJSON(s, route{pattern: "POST /connections/{id}/unregister", summary: "Unregister spaces in bulk"},
		func(ctx context.Context, caller access.Caller, in *unregisterMany) (page.List[coverage.Space], error) {
			return whole(s.app.Unregister(ctx, caller, in.ID, in.Body.SpaceIDs))
		})
}

func (s *server) coverageRoute() {
	type request struct {
		Format string `query:"format" doc:"json (the default), csv or markdown"`
		State  string `query:"state" doc:"Only the rows in this state, or gaps for those with any gap. The totals count all"`
	}
	type document struct {
		ContentType string `header:"Content-Type"`
		Body        []byte
	}
	serve(s, route{pattern: "GET /coverage", summary: "Report coverage", viewers: true},
		func(ctx context.Context, caller access.Caller, in *request) (*document, error) {
			state, err := coverage.ParseFilter(in.State)
			if err != nil {
				return nil, err
			}
			report, err := s.app.Coverage(ctx, caller)
			if err != nil {
				return nil, err
			}
			report.KeepState(state)
			var body bytes.Buffer
			var contentType string
			switch parse.Word(in.Format) {
			case "", "json":
				contentType, err = "application/json", json.NewEncoder(&body).Encode(report)
			case "csv":
				contentType, err = "text/csv; charset=utf-8", report.WriteCSV(&body)
			case "markdown", "md":
				contentType, err = "text/markdown; charset=utf-8", report.WriteMarkdown(&body)
			default:
				err = problem.Invalid("format", "write json, csv or markdown")
			}
			return &document{contentType, body.Bytes()}, err
		})

	spec := s.huma.OpenAPI()
	text := &huma.MediaType{Schema: &huma.Schema{Type: huma.TypeString}}
	spec.Paths[prefix+"/coverage"].Get.Responses["200"].Content = map[string]*huma.MediaType{
		"application/json": {Schema: spec.Components.Schemas.Schema(reflect.TypeFor[coverage.Report](), true, "")},
		"text/csv":         text, "text/markdown": text,
	}
}

func only(spaces []coverage.Space, err error) (coverage.Space, error) {
	if err != nil || len(spaces) == 0 {
		return coverage.Space{}, err
	}
	return spaces[0], nil
}
