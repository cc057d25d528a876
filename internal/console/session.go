package console

import (
	"cmp"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/genietrail/genietrail/internal/access"
	"github.com/genietrail/genietrail/internal/app"
	"github.com/genietrail/genietrail/internal/problem"
)

const (
	signInPath = "/sign-in"

	sessionCookie   = "genietrail_session"
	noticeCookie    = "genietrail_notice"
	noticeLifetime  = time.Minute
	maxNoticeLength = 300 // escaped, it still fits in a cookie
)

// SignInLink returns the address at which a code from app.Gate's SignInLink signs in.
func SignInLink(serviceURL, code string) string {
	return serviceURL + signInPath + "?code=" + url.QueryEscape(code)
}

func sessionRoutes() []route {
	return []route{
		{"GET " + signInPath, anyone, showSignIn},
		{"POST " + signInPath, anyone, signIn},
		{"POST /sign-out", anyone, signOut},
	}
}

func showSignIn(r *request) error {
	code := r.FormValue("code")
	if code == "" || r.Method == http.MethodHead {
		return r.render(http.StatusOK, signInView(r.frame("Sign in"), r.FormValue("next"), ""))
	}
	if _, err := r.app.Gate().Resume(r.ctx, r.cookie(sessionCookie)); err == nil { // the link was followed a second time
		return r.redirect("/")
	}
	return r.enter(r.app.Gate().SignInByLink(r.ctx, code))
}

func signIn(r *request) error {
	token := strings.TrimSpace(r.PostFormValue("token"))
	if token == "" {
		return r.enter("", problem.Unauthorized("paste a token"))
	}
	return r.enter(r.app.Gate().SignIn(r.ctx, token))
}

func (r *request) enter(session string, err error) error {
	if err != nil {
		refusal := app.Explain(r.ctx, r.log, err)
		return r.render(refusal.Status, signInView(r.frame("Sign in"), r.FormValue("next"), sentence(refusal.Detail)))
	}
	r.setCookie(sessionCookie, session, access.SessionLifetime)
	return r.redirect(localPath(r.FormValue("next")))
}

func signOut(r *request) error {
	if err := r.app.Gate().SignOut(r.ctx, r.cookie(sessionCookie)); err != nil {
		return err
	}
	r.setCookie(sessionCookie, "", 0)
	return r.done(signInPath, "Signed out.")
}

// askToSignIn leads to the sign-in page, and from there back to the page that the reader was on or asked for.
func (r *request) askToSignIn() error {
	wanted := r.Header.Get("HX-Current-URL")
	if r.Method == http.MethodGet {
		wanted = cmp.Or(wanted, r.RequestURI)
	}
	query := url.Values{}
	if next := localPath(wanted); next != "/" {
		query.Set("next", next)
	}
	return r.redirect(address(signInPath, query))
}

// cookieName adds the port, which browsers ignore for cookies: the demo must not sign a reader out of the service beside it.
func (r *request) cookieName(name string) string {
	return strings.TrimSuffix(name+"_"+(&url.URL{Host: r.Host}).Port(), "_")
}

func (r *request) cookie(name string) string {
	cookie, err := r.Cookie(r.cookieName(name))
	if err != nil {
		return ""
	}
	value, _ := url.QueryUnescape(cookie.Value) // a damaged one reads as empty
	return value
}

// setCookie deletes the cookie if lifetime is zero. SameSite is Lax so that a link in an alert opens signed in.
func (r *request) setCookie(name, value string, lifetime time.Duration) {
	http.SetCookie(r.w, &http.Cookie{
		Name: r.cookieName(name), Value: url.QueryEscape(value), Path: "/", MaxAge: cmp.Or(int(lifetime.Seconds()), -1),
		HttpOnly: true, SameSite: http.SameSiteLaxMode,
		Secure: r.TLS != nil || r.Header.Get("X-Forwarded-Proto") == "https" || strings.HasPrefix(r.Header.Get("Origin"), "https://"),
	})
}
