package api

import (
	"context"

	"github.com/genietrail/genietrail/internal/access"
	"github.com/genietrail/genietrail/internal/app"
	"github.com/genietrail/genietrail/internal/page"
	"github.com/genietrail/genietrail/inventory"
)

func (s *server) versionRoutes() {
	type listing struct {
		BySpace
		page.Request
	}
	serveJSON(s, route{pattern: "GET /connections/{id}/spaces/{space_id}/versions", summary: "List a space's versions", viewers: true},
		func(ctx context.Context, caller access.Caller, in *listing) (page.List[app.SpaceVersion], error) {
			return s.app.SpaceVersions(ctx, caller, in.ID, in.SpaceID, in.Request)
		})

	type version struct {
		BySpace
		Number int64 `path:"number"`
	}
	serveJSON(s, route{pattern: "GET /connections/{id}/spaces/{space_id}/versions/{number}", summary: "Read a space's version", viewers: true},
		func(ctx context.Context, caller access.Caller, in *version) (inventory.Configuration, error) {
			return s.app.SpaceConfiguration(ctx, caller, in.ID, in.SpaceID, in.Number)
		})
}
