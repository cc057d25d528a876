package connector

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"
)

const serverMetadataPath = "/oidc" + oauthMetadataSuffix

// oauthWorkspace issues tokens numbered from 1, on a clock of its own.
type oauthWorkspace struct {
	*workspace
	routes                       routes
	issued, oldestValid, minutes atomic.Int64
}

func serveOAuth(t *testing.T, overrides routes) *oauthWorkspace {
	t.Helper()
	w := &oauthWorkspace{}
	w.oldestValid.Store(1)
	w.routes = routes{routeToken.path: w.issue, routeSpaces.path: w.list}
	maps.Copy(w.routes, overrides)
	now := func() time.Time { return time.Unix(60*w.minutes.Load(), 0) }
	w.workspace = serveWith(t, w.routes.serve, Config{Credential: Credential{ClientID: "id", ClientSecret: "dose-secret"}}, Options{Now: now})
	return w
}

func (w *oauthWorkspace) issue(rw http.ResponseWriter, r *http.Request) {
	if id, secret, _ := r.BasicAuth(); id != "id" || secret != "dose-secret" || r.PostFormValue("grant_type") != "client_credentials" {
		reply(401, `{"error":"invalid_client"}`)(rw, r)
		return
	}
	ok(fmt.Sprintf(`{"access_token":"%d","token_type":"Bearer","expires_in":3600}`, w.issued.Add(1)))(rw, r)
}

func (w *oauthWorkspace) list(rw http.ResponseWriter, r *http.Request) {
	if n, _ := strconv.ParseInt(strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer "), 10, 64); n < w.oldestValid.Load() {
		reply(403, `{"error_code":403,"message":"Invalid access token."}`)(rw, r)
		return
	}
	ok(`{}`)(rw, r)
}

func TestHundredsOfCallersShareOneRenewal(t *testing.T) {
	w, limiter := serveOAuth(t, nil), &recordingLimiter{}
	list := func() { wantCause(t, errOf(w.WithLimiter(limiter).Spaces(t.Context())), "") }
	together(256, list)
	equal(t, w.issued.Load(), 1)
	w.oldestValid.Store(2)
	together(256, list)
	equal(t, w.issued.Load(), 2)
	w.minutes.Store(120)
	together(256, list)
	equal(t, w.issued.Load(), 3)
	equal(t, limiter.waits.Load(), w.requests.Load())
}

func TestTokenEndpointFailures(t *testing.T) {
	for name, tc := range map[string]struct {
		answer http.HandlerFunc
		want   Cause
	}{
		"wrong secret": {reply(401, `{"error":"invalid_client","error_description":"dose-secret"}`), CauseCredential},
		"bad request":  {reply(400, `{"error":"invalid_request"}`), CauseCredential},
		"forbidden":    {reply(403, `{}`), CauseCredential},
		"IP list":      {reply(403, `is blocked by Databricks IP ACL`), CauseIPBlocked},
		"no scope":     {reply(400, `{"error":"invalid_scope"}`), CauseScope},
		"outage":       {reply(503, `{"error":"temporarily_unavailable"}`), CauseUnavailable},
		"throttled":    {reply(429, ``), CauseThrottled},
		"missing":      {reply(404, ``), CauseNotWorkspace},
		"redirect":     {reply(307, ``, "Location", "/elsewhere"), CauseNotWorkspace},
		"no token":     {ok(`{"echo":"dose-secret"}`), CauseMalformed},
	} {
		t.Run(name, func(t *testing.T) {
			_, err := serveOAuth(t, routes{routeToken.path: tc.answer}).Spaces(t.Context())
			wantCause(t, err, tc.want)
			equal(t, strings.Contains(fmt.Sprintf("%v %#v", err, err), "dose-secret"), false)
		})
	}
}

func TestTokenRequestIsRetriedWithItsForm(t *testing.T) {
	w := serveOAuth(t, nil)
	w.routes[routeToken.path] = inTurn(reply(502, ``), drop, w.issue)
	must(w.Spaces(t.Context()))(t)
}

func TestFailedEarlyRenewalKeepsTheValidToken(t *testing.T) {
	w := serveOAuth(t, nil)
	w.routes[routeToken.path] = inTurn(w.issue, reply(500, ``))
	must(w.Spaces(t.Context()))(t)
	w.minutes.Store(57)
	must(w.Spaces(t.Context()))(t)
	before := w.requests.Load()
	must(w.Spaces(t.Context()))(t)
	equal(t, w.requests.Load()-before, 1)
	w.minutes.Store(61)
	wantCause(t, errOf(w.Spaces(t.Context())), CauseUnavailable)
}

func TestCancellingTheRenewingCallerSparesTheOthers(t *testing.T) {
	w, renewing := serveOAuth(t, nil), make(chan struct{})
	ctx, cancel := context.WithCancel(t.Context())
	stuck := &recordingLimiter{wait: func(ctx context.Context) error {
		close(renewing)
		<-ctx.Done()
		return ctx.Err()
	}}
	first := make(chan error)
	go func() { first <- errOf(w.WithLimiter(stuck).Spaces(ctx)) }()
	<-renewing
	var arrived atomic.Int64
	together(20, func() {
		if arrived.Add(1) == 20 {
			cancel()
		}
		wantCause(t, errOf(w.Spaces(t.Context())), "")
	})
	equal(t, errors.Is(<-first, context.Canceled), true)
	equal(t, w.issued.Load(), 1)
}

func TestSecretLimitedToGenieAsksForThatScope(t *testing.T) {
	w := serveOAuth(t, nil)
	w.routes[routeToken.path] = func(rw http.ResponseWriter, r *http.Request) {
		if r.PostFormValue("scope") != "genie" {
			reply(400, `{"error":"invalid_scope"}`)(rw, r)
			return
		}
		w.issue(rw, r)
	}
	must(w.Spaces(t.Context()))(t)
}

func TestUnifiedHostIsDiscovered(t *testing.T) {
	w := serveOAuth(t, routes{routeToken.path: nil})
	w.routes[routeHostMetadata.path] = ok(`{"oidc_endpoint":"` + w.server.URL + `/oidc/accounts/{account_id}","account_id":"a1"}`)
	w.routes["/oidc/accounts/a1"+oauthMetadataSuffix] = ok(`{"token_endpoint":"` + w.server.URL + `/oidc/accounts/a1/v1/token"}`)
	w.routes["/oidc/accounts/a1/v1/token"] = w.issue
	must(w.Spaces(t.Context()))(t)
}

func TestSecretGoesOnlyToTheWorkspacesTokenEndpoint(t *testing.T) {
	other := serve(t, ok(`{"access_token":"1"}`))
	w := serveOAuth(t, routes{serverMetadataPath: ok(`{"token_endpoint":"` + other.server.URL + `/oidc/v1/token"}`)})
	wantCause(t, errOf(w.Spaces(t.Context())), CauseNotAllowed)
	equal(t, other.requests.Load(), 0)

	w = serveOAuth(t, nil)
	w.routes[serverMetadataPath] = ok(`{"token_endpoint":"` + w.server.URL + `/api/2.0/genie/spaces/s/start-conversation"}`)
	wantCause(t, errOf(w.Spaces(t.Context())), CauseNotAllowed)
}
