package api

import (
	"context"
	"net/http"
	"strings"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"
	"github.com/danielgtaylor/huma/v2/casing"

	"github.com/genietrail/genietrail/internal/access"
	"github.com/genietrail/genietrail/internal/optional"
	"github.com/genietrail/genietrail/internal/page"
)

// route describes one operation. It is for admins unless it says otherwise.
type route struct {
	pattern string // the method and the path beneath the prefix
	summary string
	status  int // of a success; default 200, or 204 without a body
	viewers bool
}

type callerKey struct{}

// authenticate stands in front of every path of the API, known or not.
func (s *server) authenticate(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		caller, err := s.app.Gate().Authenticate(r.Context(), bearerToken(r))
		if err != nil {
			s.turnAway(w, r, err)
			return
		}
		next.ServeHTTP(w, r.WithContext(context.WithValue(r.Context(), callerKey{}, caller)))
	})
}

func bearerToken(r *http.Request) string {
	scheme, token, _ := strings.Cut(strings.TrimSpace(r.Header.Get("Authorization")), " ")
	if !strings.EqualFold(scheme, "Bearer") {
		return ""
	}
	return token
}

func (s *server) turnAway(w http.ResponseWriter, r *http.Request, err error) {
	w.Header().Set("WWW-Authenticate", "Bearer")
	s.writeError(w, r, err)
}

func callerIn(ctx context.Context) access.Caller {
	caller, _ := ctx.Value(callerKey{}).(access.Caller)
	return caller
}

// serve registers an operation whose handler sets the headers and the body itself, through huma's output type.
func serve[In, Out any](s *server, r route, handler func(context.Context, access.Caller, *In) (*Out, error)) {
	method, path, _ := strings.Cut(r.pattern, " ")
	op := huma.Operation{
		OperationID: casing.Kebab(r.summary), Method: method, Path: prefix + path, Summary: r.summary, DefaultStatus: r.status,
		Extensions: map[string]any{"x-role": access.Viewer},
	}
	if !r.viewers {
		op.Extensions["x-role"], op.Middlewares = access.Admin, huma.Middlewares{s.adminsOnly}
	}
	huma.Register(s.huma, op, func(ctx context.Context, in *In) (*Out, error) {
		out, err := handler(ctx, callerIn(ctx), in)
		if err != nil {
			return nil, s.problemOf(ctx, err)
		}
		return out, nil
	})
}

// adminsOnly refuses a viewer before the request is even read. The use case checks again, for the console's sake.
func (s *server) adminsOnly(ctx huma.Context, next func(huma.Context)) {
	if err := callerIn(ctx.Context()).RequireAdmin(); err != nil {
		r, w := humago.Unwrap(ctx)
		s.writeError(w, r, err)
		return
	}
	next(ctx)
}

type reply[T any] struct{ Body T }

// serveJSON registers an operation that replies with what its handler returns.
func serveJSON[In, Body any](s *server, r route, handler func(context.Context, access.Caller, *In) (Body, error)) {
	serve(s, r, func(ctx context.Context, caller access.Caller, in *In) (*reply[Body], error) {
		body, err := handler(ctx, caller, in)
		return &reply[Body]{body}, err
	})
}

// serveEmpty registers an operation that replies with 204.
func serveEmpty[In any](s *server, r route, handler func(context.Context, access.Caller, *In) error) {
	serve(s, r, func(ctx context.Context, caller access.Caller, in *In) (*struct{}, error) {
		return nil, handler(ctx, caller, in)
	})
}

// whole is a list that has no further page.
func whole[T any](items []T, err error) (page.List[T], error) {
	return page.List[T]{Items: optional.OrEmpty(items)}, err
}

// ByID is the input of an operation on one thing. Like the other embedded inputs it is exported, or huma would not see it.
type ByID struct {
	ID string `path:"id"`
}
