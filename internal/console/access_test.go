package console

import (
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/genietrail/genietrail/internal/access"
	"github.com/genietrail/genietrail/internal/apptest"
	"github.com/genietrail/genietrail/internal/fakeworkspace"
	"github.com/genietrail/genietrail/inventory"
)

// The routes that are not for admins alone. A route is added here only on purpose.
var (
	openToAnyone  = []string{"GET /sign-in", "POST /sign-in", "POST /sign-out", "GET /static/{version}/{file...}"}
	openToViewers = []string{
		"/", "GET /{$}", "GET /coverage/report", "GET /connections/{id}/spaces/{space_id}",
		"GET /traces", "GET /traces/{id}", "GET /traces/{id}/conversation", "GET /traces/{id}/patterns", "GET /insights", "GET /reports",
		"GET /connections/{id}/spaces/{space_id}/versions", "GET /connections/{id}/spaces/{space_id}/versions/{number}",
		"GET /traces/export", "GET /traces/benchmark-questions", "GET /traces/benchmark-questions/file",
		"GET /projects", "GET /projects/{id}/checks", "GET /projects/{id}/review", "GET /projects/{id}/sql-variants",
		"POST /projects/{id}/review/{key}/handle", "POST /projects/{id}/review/{key}/reopen",
	}
)

var inlineCode = regexp.MustCompile(`<script>|<script [^>]*>[^<]|<style|<[^>]* (style|on[a-z]+|hx-on[^=]*)=`)

func TestEveryRouteWithNoSessionAViewerAndAnAdmin(t *testing.T) {
	s := newSite(t)
	space, turn := s.addSpace("Ferries", "Riders by route", "North Sound leads.")
	s.Connect(inventory.Input{})
	stranger, viewer, admin := s.stranger(), s.signedIn(s.viewerToken(space).Secret), s.signedIn(apptest.AdminToken)
	ids := strings.NewReplacer("/connections/{id}", connectionPath(s.ConnectionID), "{space_id}", space.ID,
		"/traces/{id}", tracePath(s.Trace(turn).Summary), "/projects/{id}", "/projects/"+*s.Space(space.ID).ProjectID, "{$}", "")

	all := routes()
	slices.SortStableFunc(all, func(a, b route) int { return strings.Compare(a.pattern[:1], b.pattern[:1]) }) // read before changing
	for _, rt := range all {
		if slices.Contains(openToAnyone, rt.pattern) {
			continue
		}
		method, path, isPage := strings.Cut(rt.pattern, " ")
		if !isPage {
			method, path = http.MethodGet, "/no/such/{page}"
		}
		path = ids.Replace(path)
		isReal := !strings.Contains(path, "{")
		path = regexp.MustCompile(`\{.*?\}`).ReplaceAllString(path, "unknown")

		if got := stranger.send(method, path, nil).is(http.StatusSeeOther).Header.Get("Location"); !strings.HasPrefix(got, signInPath) {
			t.Errorf("%s without a session leads to %q", rt.pattern, got)
		}
		served := []visitor{admin}
		if slices.Contains(openToViewers, rt.pattern) {
			served = append(served, viewer)
		} else {
			viewer.send(method, path, nil).is(http.StatusForbidden)
		}
		if method != http.MethodGet {
			admin.send(method, path, nil, "Sec-Fetch-Site", "cross-site").is(http.StatusForbidden)
			admin.send(method, path, nil, "Sec-Fetch-Site", "same-site").is(http.StatusForbidden)
			admin.send(method, path, nil, "Origin", "https://elsewhere.example").is(http.StatusForbidden)
		}
		for _, v := range served {
			got := v.send(method, path, nil)
			if got.StatusCode == http.StatusForbidden || got.StatusCode >= 500 || method == http.MethodGet && isReal && got.StatusCode >= 400 ||
				strings.HasPrefix(got.Header.Get("Location"), signInPath) {
				t.Errorf("%s is not served: status %d", rt.pattern, got.StatusCode)
			}
			if got.Header.Get("Content-Security-Policy") != contentPolicy || got.Header.Get("Cache-Control") != "no-store" {
				t.Errorf("%s has the headers %v", rt.pattern, got.Header)
			}
			if found := inlineCode.FindString(got.body); found != "" {
				t.Errorf("%s has inline code: %s", rt.pattern, found)
			}
		}
	}
}

func TestAViewerSeesOnlyTheirProjectsAndNoAdminControls(t *testing.T) {
	s := newSite(t)
	mine, myTurn := s.addSpace("Ferries", "Riders by route", "North Sound leads.")
	other, otherTurn := s.addSpace("Payroll", "Salaries by team", "Design earns most.")
	s.Workspace.AddSpace(fakeworkspace.SpaceSpec{Title: "sandbox-payroll"})
	s.Connect(inventory.Input{IgnoreRules: new("sandbox-*")})
	viewer, myTrace := s.signedIn(s.viewerToken(mine).Secret), tracePath(s.Trace(myTurn).Summary)

	for _, path := range []string{"/", "/coverage/report", s.pathOf(mine), "/traces", myTrace, myTrace + "/conversation", "/insights", "/reports"} {
		viewer.get(path).is(http.StatusOK).shows("Ferries").
			hides("Payroll", "Salaries", other.ID, *s.Space(other.ID).ProjectID, "sandbox", "hx-post", "/runs", "/settings", `"/connections"`, "/connections/new")
	}
	viewer.get("/traces?q=salaries").shows("No trace matches")
	viewer.get("/insights?space_id=" + other.ID).shows("No turns in this window").hides("Payroll")
	for _, path := range []string{s.pathOf(other), tracePath(s.Trace(otherTurn).Summary), tracePath(s.Trace(otherTurn).Summary) + "/conversation"} {
		viewer.get(path).is(http.StatusNotFound).hides("Payroll", "Salaries")
	}
	s.signedIn(s.viewerToken().Secret).get("/").shows("No spaces to show").hides("Ferries", s.Host)
}

func TestAPrivateAnswerIsForAdminsOnly(t *testing.T) {
	s := newSite(t)
	space, turn := s.addSpace("Ferries", "Riders by route", "The busiest is a secret.")
	s.Connect(inventory.Input{})
	turn.Conversation.SetPrivate(true)
	s.Sync()
	viewer, path := s.signedIn(s.viewerToken(space).Secret), tracePath(s.Trace(turn).Summary)

	for _, path := range []string{"/traces", path, path + "/conversation"} {
		viewer.get(path).shows("Riders by route").hides("is a secret", "48210")
	}
	viewer.get(path).shows("for admins only")
	s.signedIn(apptest.AdminToken).get(path).shows("is a secret", "48210", "Now private")
}

func TestTheSessionCookie(t *testing.T) {
	s := newSite(t)
	s.stranger().send(http.MethodPost, signInPath, url.Values{"token": {"gtr_wrong"}}).is(http.StatusUnauthorized).shows("wrong or has been revoked").hides("gtr_wrong")
	s.stranger().send(http.MethodPost, signInPath+"?token="+apptest.AdminToken, nil).is(http.StatusUnauthorized)

	form := url.Values{"token": {" " + apptest.AdminToken + "\r\n"}}
	for scheme, secure := range map[string]bool{"http": false, "https": true} {
		cookie := s.stranger().send(http.MethodPost, signInPath, form, "X-Forwarded-Proto", scheme).is(http.StatusSeeOther).Cookies()[0]
		if !cookie.HttpOnly || cookie.SameSite != http.SameSiteLaxMode || cookie.Secure != secure || strings.Contains(cookie.Value, apptest.AdminToken) {
			t.Errorf("over %s the cookie is %v", scheme, cookie)
		}
	}
}

func TestASessionEnds(t *testing.T) {
	s := newSite(t)
	token := s.viewerToken()
	revoked, lapsed, leaving, thief := s.signedIn(token.Secret), s.signedIn(apptest.AdminToken), s.signedIn(apptest.AdminToken), s.stranger()
	origin, _ := url.Parse(s.url)
	thief.client.Jar.SetCookies(origin, leaving.client.Jar.Cookies(origin))
	thief.get("/").is(http.StatusOK)

	leaving.post("/sign-out", nil)
	thief.get("/").is(http.StatusSeeOther)
	lapsed.post("/settings/tokens/"+token.ID+"/revoke", nil).is(http.StatusOK)
	revoked.get("/").is(http.StatusSeeOther)
	s.Clock.Advance(access.SessionLifetime + 1000)
	got := lapsed.send(http.MethodPost, "/spaces/sync", nil, "HX-Request", "true", "HX-Current-URL", s.url+"/?state=gaps").Header.Get("HX-Redirect")
	if want := "/sign-in?next=%2F%3Fstate%3Dgaps"; got != want {
		t.Errorf("an open page is sent to %q, want %q", got, want)
	}
}

func TestSigningInLeadsBackButNeverAway(t *testing.T) {
	s := newSite(t)
	for next, want := range map[string]string{
		"/traces?q=a+b": "/traces?q=a+b", "": "/", "https://elsewhere.example/x": "/x", "//elsewhere.example": "/", "///elsewhere.example": "/elsewhere.example",
		`/\elsewhere.example`: "/%5Celsewhere.example", "javascript:alert(1)": "/", "/\t/elsewhere.example": "/",
	} {
		got := s.stranger().send(http.MethodPost, signInPath, url.Values{"token": {apptest.AdminToken}, "next": {next}}).Header.Get("Location")
		if got != want {
			t.Errorf("next=%q leads to %q, want %q", next, got, want)
		}
	}
}

func TestASignInLinkWorksOnce(t *testing.T) {
	s := newSite(t)
	code, err := s.App.Gate().SignInLink(s.Ctx, apptest.AdminToken)
	s.Must(err)
	first, link := s.stranger(), SignInLink("", code)
	first.get(link).is(http.StatusSeeOther)
	first.get("/").shows("Connect your first workspace")
	first.get(link).is(http.StatusSeeOther)
	s.stranger().get(link).is(http.StatusUnauthorized).shows("has been used")
}

func TestANewTokenIsShownOnceAndReadsItsProjects(t *testing.T) {
	s := newSite(t)
	granted, _ := s.addSpace("Ferries", "Riders by route", "North Sound leads.")
	s.addSpace("Payroll", "Salaries by team", "Design earns most.")
	s.Connect(inventory.Input{})
	admin := s.signedIn(apptest.AdminToken)

	created := admin.post("/settings/tokens", url.Values{"name": {"curator"}, "role": {"viewer"}, "project_ids": {*s.Space(granted.ID).ProjectID}})
	secret := regexp.MustCompile(`gtr_[\w-]+`).FindString(created.body)
	s.signedIn(secret).get("/traces").shows("Riders").hides("Salaries")
	admin.get("/settings/tokens").shows("curator").hides(secret)
	admin.get("/settings/audit").shows("token.create", "Databricks Genie - Ferries").hides(secret, fakeworkspace.DefaultToken)
}
