package app

import (
	"context"
	"fmt"

	"github.com/jackc/pgx/v5"

	"github.com/genietrail/genietrail/internal/access"
	"github.com/genietrail/genietrail/internal/page"
)

// Gate tells who is calling. It is all that a request may use before that is known.
type Gate interface {
	Authenticate(ctx context.Context, token string) (access.Caller, error)
	SignIn(ctx context.Context, token string) (session string, err error)
	SignInLink(ctx context.Context, token string) (code string, err error)
	SignInByLink(ctx context.Context, code string) (session string, err error)
	Resume(ctx context.Context, session string) (access.Caller, error)
	SignOut(ctx context.Context, session string) error
}

// Gate returns the Gate.
func (a *App) Gate() Gate { return a.access }

// CreateToken makes a named token. Its secret is in the result, and nowhere else.
func (a *App) CreateToken(ctx context.Context, caller access.Caller, in access.TokenInput) (token access.Token, err error) {
	err = a.change(ctx, caller, access.Deed{Action: "token.create"}, func(tx pgx.Tx, deed *access.Deed) (err error) {
		token, err = a.access.CreateToken(ctx, tx, in)
		deed.Target, deed.Detail = token.ID, fmt.Sprintf("%s, %s, projects %v", token.Name, token.Role, token.ProjectIDs)
		return err
	})
	return token, err
}

// Tokens lists the named tokens.
func (a *App) Tokens(ctx context.Context, caller access.Caller) ([]access.Token, error) {
	if err := caller.RequireAdmin(); err != nil {
		return nil, err
	}
	return a.access.Tokens(ctx)
}

// RevokeToken ends a token and its sessions.
func (a *App) RevokeToken(ctx context.Context, caller access.Caller, id string) error {
	return a.change(ctx, caller, access.Deed{Action: "token.revoke", Target: id}, func(tx pgx.Tx, deed *access.Deed) (err error) {
		deed.Detail, err = a.access.RevokeToken(ctx, tx, id)
		return err
	})
}

// AuditLog lists what admins did, newest first.
func (a *App) AuditLog(ctx context.Context, caller access.Caller, req page.Request) (page.List[access.AuditEntry], error) {
	if err := caller.RequireAdmin(); err != nil {
		return page.List[access.AuditEntry]{}, err
	}
	return a.access.AuditLog(ctx, req)
}
