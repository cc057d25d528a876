package api

import (
	"context"
	"net/http"

	"github.com/genietrail/genietrail/internal/access"
	"github.com/genietrail/genietrail/internal/page"
	"github.com/genietrail/genietrail/internal/postgres"
)

func (s *server) accessRoutes() {
	serveJSON(s, route{pattern: "GET /me", summary: "Read the caller", viewers: true},
		func(_ context.Context, caller access.Caller, _ *struct{}) (access.Caller, error) { return caller, nil })

	serveJSON(s, route{pattern: "POST /tokens", summary: "Create a token", status: http.StatusCreated},
		func(ctx context.Context, caller access.Caller, in *struct{ Body access.TokenInput }) (access.Token, error) {
			return s.app.CreateToken(ctx, caller, in.Body)
		})

	serveJSON(s, route{pattern: "GET /tokens", summary: "List tokens"},
		func(ctx context.Context, caller access.Caller, in *page.Request) (page.List[access.Token], error) {
			all, err := s.app.Tokens(ctx, caller)
			if err != nil {
				return page.List[access.Token]{}, err
			}
			return page.Of(*in, all, func(token access.Token) string { return token.ID })
		})

	serveEmpty(s, route{pattern: "DELETE /tokens/{id}", summary: "Revoke a token"},
		func(ctx context.Context, caller access.Caller, in *ByID) error {
			return s.app.RevokeToken(ctx, caller, in.ID)
		})

	serveJSON(s, route{pattern: "POST /sql-login", summary: "Make or rotate the SQL login"},
		func(ctx context.Context, caller access.Caller, _ *struct{}) (postgres.Login, error) {
			return s.app.RotateSQLLogin(ctx, caller)
		})

	serveEmpty(s, route{pattern: "DELETE /sql-login", summary: "Revoke the SQL login"},
		func(ctx context.Context, caller access.Caller, _ *struct{}) error {
			return s.app.RevokeSQLLogin(ctx, caller)
		})

	serveJSON(s, route{pattern: "GET /audit-log", summary: "List changes and exports"},
		func(ctx context.Context, caller access.Caller, in *page.Request) (page.List[access.AuditEntry], error) {
			return s.app.AuditLog(ctx, caller, *in)
		})
}
