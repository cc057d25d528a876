//go:build bench

package query

import (
	"encoding/json"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/genietrail/genietrail/internal/console"
)

// untimed gives the reason for each route, page or command that no operation asks for.
var untimed = map[string]string{
	"serve":      "it is the service that is timed",
	"demo":       "it is a service, with a database of its own",
	"simulate":   "it is a service, with no database",
	"key":        "it only groups the next two",
	"key rotate": "it is no client: it opens the database, and its work does not grow with the turns",
	"key reset":  "likewise",
	"db":         "it runs PostgreSQL's own programs",

	"POST /api/v1/erasures": "it cannot be put back; BenchmarkPrivacy times it",
	"person erase":          "likewise",

	"GET /settings":                   "it only redirects",
	"GET /static/{version}/{file...}": "it is a file within the binary",
}

// requireEverythingTimed takes the routes, pages and commands from the product, so that a new one cannot be forgotten.
func requireEverythingTimed(b *testing.B, s *system) {
	missing := slices.Concat(unasked(b, apiRoutes(b, s), api, apiPrefix), unasked(b, console.Pages(), pages, ""), unaskedCommands(b, s))
	if missing = slices.DeleteFunc(missing, func(name string) bool { return untimed[name] != "" }); len(missing) > 0 {
		b.Fatalf("add an operation, or a reason in untimed, for each of:\n%s", strings.Join(missing, "\n"))
	}
}

func requestsThrough(through channel) (requests []string) {
	for _, op := range slices.Concat(allSeries()...) {
		if op.through.name == through.name {
			request, _, _ := strings.Cut(op.request, " => ")
			requests = append(requests, request)
		}
	}
	return requests
}

func apiRoutes(b *testing.B, s *system) (patterns []string) {
	reply, err := outsideAPI.ask(b.Context(), s, "/openapi.json")
	must(b, err)
	var document struct {
		Paths map[string]map[string]json.RawMessage
	}
	must(b, json.Unmarshal(reply, &document))
	for path, methods := range document.Paths {
		for method := range methods {
			patterns = append(patterns, strings.ToUpper(method)+" "+path)
		}
	}
	return patterns
}

// unasked returns the patterns to which none of a channel's requests is routed.
func unasked(b *testing.B, patterns []string, through channel, prefix string) []string {
	mux, asked := http.NewServeMux(), map[string]bool{}
	for _, pattern := range patterns {
		mux.Handle(pattern, http.NotFoundHandler())
	}
	for _, request := range requestsThrough(through) {
		req, err := newRequest(b.Context(), prefix, request)
		must(b, err)
		_, pattern := mux.Handler(req)
		asked[pattern] = true
	}
	return slices.DeleteFunc(patterns, func(pattern string) bool { return asked[pattern] })
}

// unaskedCommands finds the commands as a shell's completion does.
func unaskedCommands(b *testing.B, s *system) (missing []string) {
	after := func(words ...string) []string {
		reply, err := s.command(b.Context(), slices.Concat([]string{"complete", "--"}, words, []string{""})...)
		must(b, err)
		return strings.Fields(string(reply))
	}
	for _, name := range after() {
		names := []string{name}
		for _, sub := range after(name) {
			if sub != "list" { // the command alone does that
				names = append(names, name+" "+sub)
			}
		}
		missing = append(missing, names...)
	}
	requests := requestsThrough(command)
	return slices.DeleteFunc(missing, func(name string) bool {
		return slices.ContainsFunc(requests, func(request string) bool { return strings.HasPrefix(request+" ", name+" ") })
	})
}
