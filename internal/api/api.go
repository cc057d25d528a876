// Package api serves the HTTP API. A handler reads the request, calls app, and returns what it got.
package api

import (
	"net/http"
	"path"
	"reflect"
	"strings"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"
	"go.uber.org/zap"

	"github.com/genietrail/genietrail/internal/app"
	"github.com/genietrail/genietrail/internal/problem"
	"github.com/genietrail/genietrail/inventory"
)

const prefix = "/api/v1"

type server struct {
	app  *app.App
	log  *zap.Logger
	huma huma.API
}

// Mount adds the API, its OpenAPI document, the health endpoints and the metrics to mux.
func Mount(mux *http.ServeMux, service *app.App, log *zap.Logger, version string) {
	routes := http.NewServeMux()
	s := &server{app: service, log: log, huma: humago.New(routes, config(version))}
	s.connectionRoutes()
	s.spaceRoutes()
	s.runRoutes()
	s.traceRoutes()
	s.insightRoutes()
	s.alertRoutes()
	s.versionRoutes()
	s.checkRoutes()
	s.reviewRoutes()
	s.accessRoutes()
	s.tableRoutes()
	s.destinationRoutes()
	s.fileRoutes()
	s.privacyRoutes()

	mux.Handle("/api/", s.authenticate(s.dispatch(routes)))
	mux.Handle("GET /openapi.json", routes)
	s.monitoringRoutes(mux)
}

func config(version string) huma.Config {
	cfg := huma.DefaultConfig("genietrail", version)
	cfg.Info.Description = "Traces and coverage of Databricks Genie. Errors are RFC 9457 problems that name the field and the fix."
	cfg.DocsPath, cfg.SchemasPath, cfg.CreateHooks = "", "", nil // the first loads remote scripts, the others add $schema to every body
	cfg.RejectUnknownQueryParameters = true                      // a misspelt filter must not select everything
	cfg.Transformers = []huma.Transformer{explainValidation}
	cfg.Components.Schemas = huma.NewMapRegistry("#/components/schemas/", schemaName)
	cfg.Components.Schemas.RegisterTypeAlias(reflect.TypeFor[inventory.OptionalID](), reflect.TypeFor[string]())
	cfg.Components.SecuritySchemes = map[string]*huma.SecurityScheme{"token": {Type: "http", Scheme: "bearer"}}
	cfg.Security = []map[string][]string{{"token": {}}}
	return cfg
}

// schemaName puts a type's package before its name, since several packages have a Space or an Input.
func schemaName(t reflect.Type, hint string) string {
	for t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	name := huma.DefaultSchemaNamer(t, hint)
	if _, item, generic := strings.Cut(t.Name(), "["); generic {
		pkg, item, _ := strings.Cut(path.Base(strings.TrimSuffix(item, "]")), ".")
		return qualified(pkg, item) + strings.TrimSuffix(name, item)
	}
	return qualified(path.Base(t.PkgPath()), name)
}

func qualified(pkg, name string) string {
	if pkg == "." || pkg == "api" || pkg == "app" || pkg == "v2" || strings.HasPrefix(strings.ToLower(name), pkg) {
		return name
	}
	return strings.ToUpper(pkg[:1]) + pkg[1:] + name
}

// dispatch answers an unknown route with a problem too, and takes every body for JSON: curl -d calls it a form.
func (s *server) dispatch(routes *http.ServeMux) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if _, pattern := routes.Handler(r); pattern == "" {
			s.writeError(w, r, &problem.Error{Status: http.StatusNotFound, Detail: "the API has no " + r.Method + " at this path: /openapi.json lists the routes"})
			return
		}
		r.Header.Set("Content-Type", "application/json")
		w.Header().Set("Cache-Control", "no-store")
		w.Header().Set("X-Content-Type-Options", "nosniff")
		routes.ServeHTTP(w, r)
	})
}
