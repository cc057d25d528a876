package api

import (
	"context"
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"github.com/genietrail/genietrail/internal/access"
	"github.com/genietrail/genietrail/internal/jobs"
	"github.com/genietrail/genietrail/internal/privacy"
)

// Who names a person. It travels in a body, since proxies log addresses.
type Who struct {
	User string `json:"user" doc:"An id or a name"`
}

func (s *server) privacyRoutes() {
	serveJSON(s, route{pattern: "GET /privacy", summary: "Read the privacy settings"},
		func(ctx context.Context, caller access.Caller, _ *struct{}) (privacy.Overview, error) {
			return s.app.Privacy(ctx, caller)
		})

	serveJSON(s, route{pattern: "PATCH /privacy", summary: "Change the privacy settings"},
		func(ctx context.Context, caller access.Caller, in *struct{ Body privacy.Change }) (privacy.Effect, error) {
			return s.app.ChangePrivacy(ctx, caller, in.Body)
		})

	type byPerson struct{ Body Who }
	serveJSON(s, route{pattern: "POST /people/find", summary: "Find a person"},
		func(ctx context.Context, caller access.Caller, in *byPerson) (privacy.Person, error) {
			return s.app.Person(ctx, caller, in.Body.User)
		})

	serve(s, route{pattern: "POST /people/export", summary: "Export a person"},
		func(ctx context.Context, caller access.Caller, in *byPerson) (*huma.StreamResponse, error) {
			file, err := s.app.ExportPerson(ctx, caller, in.Body.User)
			return streamed(file), err
		})

	serveJSON(s, route{pattern: "POST /erasures", summary: "Erase a person", status: http.StatusAccepted},
		func(ctx context.Context, caller access.Caller, in *byPerson) (jobs.Run, error) {
			return s.app.Erase(ctx, caller, in.Body.User)
		})
}
