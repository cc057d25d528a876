package fakeworkspace

import (
	"crypto/rand"
	"maps"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"time"
)

// OAuthTokenPrefix begins every OAuth token that the workspace issues, so that a test can search for leaks.
const OAuthTokenPrefix = "eyJ-simulated-"

const oauthLifetime = time.Hour

// authority knows the credentials. Its lock is taken after the workspace's, never before.
type authority struct {
	mu            sync.Mutex
	personalToken string
	clientSecret  string
	expiries      map[string]time.Time // by OAuth token
	revoked       bool
	blocked       bool
}

func (a *authority) change(apply func()) {
	a.mu.Lock()
	defer a.mu.Unlock()
	apply()
}

// RevokeCredential rejects the personal token, the client secret and every OAuth token.
func (w *Workspace) RevokeCredential() { w.auth.change(func() { w.auth.revoked = true }) }

// RestoreCredential undoes RevokeCredential.
func (w *Workspace) RestoreCredential() { w.auth.change(func() { w.auth.revoked = false }) }

// RotateCredential accepts only this personal token and this client secret from now on.
func (w *Workspace) RotateCredential(token, clientSecret string) {
	w.auth.change(func() {
		w.auth.personalToken, w.auth.clientSecret, w.auth.revoked = token, clientSecret, false
		clear(w.auth.expiries)
	})
}

// ExpireOAuthTokens expires the OAuth tokens issued so far, before their time.
func (w *Workspace) ExpireOAuthTokens() { w.auth.change(func() { clear(w.auth.expiries) }) }

// SetIPBlocked makes the IP access list refuse every request, or none.
func (w *Workspace) SetIPBlocked(blocked bool) { w.auth.change(func() { w.auth.blocked = blocked }) }

func (r *request) needsToken() bool { return strings.HasPrefix(r.URL.Path, "/api/") }

func bearerToken(r *http.Request) string {
	if token, found := strings.CutPrefix(r.Header.Get("Authorization"), "Bearer "); found {
		return token
	}
	return ""
}

func (a *authority) admit(r *request) *reply {
	a.mu.Lock()
	defer a.mu.Unlock()
	token := bearerToken(r.Request)
	switch {
	case a.blocked:
		return refuse(http.StatusForbidden, http.StatusForbidden,
			"Source IP address: 192.0.2.44 is blocked by Databricks IP ACL for workspace: "+r.workspace.ID)
	case !r.needsToken():
		return nil
	case token == "":
		return refuse(http.StatusUnauthorized, http.StatusUnauthorized,
			"Credential was not sent or was of an unsupported type for this API.")
	case a.revoked, token != a.personalToken && !r.now.Before(a.expiries[token]):
		return invalidToken()
	}
	return nil
}

func invalidToken() *reply {
	return refuse(http.StatusForbidden, http.StatusForbidden, "Invalid access token. [ReqId: 6d1f0c52]")
}

func (r *request) origin() string {
	if r.TLS != nil {
		return "https://" + r.Host
	}
	return "http://" + r.Host
}

func (r *request) getConfig() *reply {
	if r.switches.DiscoveryAbsent {
		return notFound("Not found.")
	}
	return ok(struct {
		OIDCEndpoint string `json:"oidc_endpoint"`
		WorkspaceID  string `json:"workspace_id"`
		AccountID    string `json:"account_id"`
		HostType     string `json:"host_type"`
	}{r.origin() + "/oidc", r.workspace.ID, "0b6e2c4d-91aa-4f37-8d05-c37e5a1f9b62", "workspace"})
}

func (r *request) getOAuthDiscovery() *reply {
	return ok(struct {
		Issuer                string `json:"issuer"`
		AuthorizationEndpoint string `json:"authorization_endpoint"`
		TokenEndpoint         string `json:"token_endpoint"`
	}{r.origin() + "/oidc", r.origin() + "/oidc/v1/authorize", r.origin() + tokenPath})
}

func (r *request) postToken() *reply {
	if r.PostForm.Get("grant_type") != "client_credentials" {
		return oauthError(http.StatusBadRequest, "unsupported_grant_type", "The grant type is not supported.")
	}
	scope := r.PostForm.Get("scope")
	if scope == "" {
		return oauthError(http.StatusBadRequest, "invalid_scope", "A scope is required.")
	}
	a := &r.workspace.auth
	a.mu.Lock()
	defer a.mu.Unlock()
	id, secret, _ := r.BasicAuth()
	if a.revoked || !basicAuthMatches(id, DefaultClientID) || !basicAuthMatches(secret, a.clientSecret) {
		return oauthError(http.StatusUnauthorized, "invalid_client", "Client authentication failed")
	}
	maps.DeleteFunc(a.expiries, func(_ string, expiry time.Time) bool { return !r.now.Before(expiry) })
	token := OAuthTokenPrefix + rand.Text()
	a.expiries[token] = r.now.Add(oauthLifetime)
	return ok(struct {
		AccessToken string `json:"access_token"`
		TokenType   string `json:"token_type"`
		ExpiresIn   int    `json:"expires_in"`
		Scope       string `json:"scope"`
	}{token, "Bearer", int(oauthLifetime.Seconds()), scope})
}

// basicAuthMatches allows for RFC 6749's form-encoding of the id and the secret, which not every client applies.
func basicAuthMatches(sent, want string) bool { return sent == want || sent == url.QueryEscape(want) }

func oauthError(status int, code, description string) *reply {
	return &reply{status: status, body: struct {
		Error       string `json:"error"`
		Description string `json:"error_description"`
	}{code, description}}
}
