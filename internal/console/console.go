// Package console serves the web console. A handler reads the request, calls app, and renders what it got with the kit in
// ui. site.go lists what the console is made of.
package console

import (
	"crypto/sha256"
	"embed"
	"encoding/hex"
	"io/fs"
	"net/http"
	"strings"

	"go.uber.org/zap"

	"github.com/genietrail/genietrail/internal/app"
	"github.com/genietrail/genietrail/internal/problem"
)

const (
	maxFormSize   = 1 << 20
	contentPolicy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
		"form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)

//go:embed static
var static embed.FS

// audience is who may use a route.
type audience int

const (
	admins audience = iota
	viewers
	anyone // even without a session
)

type route struct {
	pattern string
	who     audience
	handle  func(*request) error
}

type console struct {
	app     *app.App
	log     *zap.Logger
	assets  string // the path of the static files, which changes with their content
	origins *http.CrossOriginProtection
}

// Mount adds the console to mux, at every path that nothing else serves.
func Mount(mux *http.ServeMux, service *app.App, log *zap.Logger) {
	c := &console{app: service, log: log, assets: "/static/" + staticVersion(), origins: http.NewCrossOriginProtection()}
	for _, rt := range routes() {
		mux.Handle(rt.pattern, c.handler(rt))
	}
}

// Pages returns the pattern of each page.
func Pages() (patterns []string) {
	for _, rt := range routes() {
		if strings.HasPrefix(rt.pattern, "GET ") {
			patterns = append(patterns, rt.pattern)
		}
	}
	return patterns
}

func (c *console) handler(rt route) http.HandlerFunc {
	return func(w http.ResponseWriter, in *http.Request) {
		w.Header().Set("Content-Security-Policy", contentPolicy)
		w.Header().Set("X-Content-Type-Options", "nosniff")
		w.Header().Set("Referrer-Policy", "same-origin")
		w.Header().Set("Cache-Control", "no-store")
		in.Body = http.MaxBytesReader(w, in.Body, maxFormSize)
		r := &request{Request: in, console: c, w: w, ctx: in.Context(), place: in.URL.Path}
		err := r.admit(rt.who)
		if err == nil {
			err = rt.handle(r)
		}
		if err != nil {
			_ = r.fail(err) // it fails only if the reader has gone
		}
	}
}

// admit refuses a request that another site made or that its sender may not make, and reads its form.
func (r *request) admit(who audience) (err error) {
	if r.origins.Check(r.Request) != nil {
		return problem.Forbidden("this request came from another site: open the console itself and try again")
	}
	if who != anyone {
		if r.caller, err = r.app.Gate().Resume(r.ctx, r.cookie(sessionCookie)); err != nil {
			return err
		}
	}
	if who == admins && !r.caller.IsAdmin() {
		return r.caller.RequireAdmin()
	}
	if err := r.ParseForm(); err != nil {
		return &problem.Error{Status: http.StatusBadRequest, Detail: "the address or the form is malformed, or the form is larger than 1 MiB"}
	}
	return nil
}

func serveStatic(r *request) error {
	name := "static/" + r.PathValue("file")
	if info, err := fs.Stat(static, name); err != nil || info.IsDir() {
		return notFound(r)
	}
	if r.assets == "/static/"+r.PathValue("version") { // another replica's version may ask for other content
		r.w.Header().Set("Cache-Control", "max-age=31536000, immutable")
	}
	http.ServeFileFS(r.w, r.Request, static, name)
	return nil
}

func staticVersion() string {
	sum := sha256.New()
	_ = fs.WalkDir(static, ".", func(name string, _ fs.DirEntry, _ error) error {
		content, _ := static.ReadFile(name) // empty for a directory
		sum.Write(content)
		return nil
	})
	return hex.EncodeToString(sum.Sum(nil)[:6])
}

func notFound(*request) error {
	return &problem.Error{Status: http.StatusNotFound, Detail: "there is no page at this address"}
}
