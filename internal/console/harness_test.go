package console

import (
	"fmt"
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/genietrail/genietrail/internal/access"
	"github.com/genietrail/genietrail/internal/apptest"
	"github.com/genietrail/genietrail/internal/fakeworkspace"
	"github.com/genietrail/genietrail/internal/postgres/pgtest"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

// site is the console over a service of its own.
type site struct {
	*apptest.Env
	url string
}

func newSite(t *testing.T) *site {
	t.Parallel()
	env, mux := apptest.New(t), http.NewServeMux()
	Mount(mux, env.App, env.Config.Log)
	return &site{Env: env, url: env.Serve(mux)}
}

// addSpace adds a space with one turn, asked an hour ago.
func (s *site) addSpace(title, question, answer string) (*fakeworkspace.Space, *fakeworkspace.Turn) {
	space := s.Workspace.AddSpace(fakeworkspace.SpaceSpec{Title: title})
	return space, space.StartChat(s.Clock.Ago(time.Hour)).Ask(fakeworkspace.Answered(question, answer))
}

func (s *site) pathOf(space *fakeworkspace.Space) string { return spacePath(s.Space(space.ID).Space) }

func (s *site) viewerToken(spaces ...*fakeworkspace.Space) access.Token {
	in := access.TokenInput{Name: fmt.Sprint("a simulated curator of ", len(spaces)), Role: "viewer"}
	for _, space := range spaces {
		in.ProjectIDs = append(in.ProjectIDs, *s.Space(space.ID).ProjectID)
	}
	token, err := s.App.CreateToken(s.Ctx, s.Admin, in)
	s.Must(err)
	return token
}

// visitor keeps cookies, and follows no redirect.
type visitor struct {
	*site
	client *http.Client
}

func (s *site) stranger() visitor {
	jar, err := cookiejar.New(nil)
	s.Must(err)
	return visitor{s, &http.Client{Jar: jar, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}}
}

func (s *site) signedIn(token string) visitor {
	v := s.stranger()
	v.send(http.MethodPost, signInPath, url.Values{"token": {token}}).is(http.StatusSeeOther)
	return v
}

type answer struct {
	*http.Response
	t    testing.TB
	body string
}

// send takes headers as name and value in turn.
func (v visitor) send(method, path string, form url.Values, headers ...string) answer {
	v.T.Helper()
	req, err := http.NewRequest(method, v.url+path, strings.NewReader(form.Encode()))
	v.Must(err)
	req.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	for i := 0; i < len(headers); i += 2 {
		req.Header.Set(headers[i], headers[i+1])
	}
	resp, err := v.client.Do(req)
	v.Must(err)
	defer resp.Body.Close()
	body, err := io.ReadAll(resp.Body)
	v.Must(err)
	return answer{resp, v.T, string(body)}
}

func (v visitor) get(path string) answer { return v.send(http.MethodGet, path, nil) }

// post submits a form as htmx does.
func (v visitor) post(path string, form url.Values) answer {
	return v.send(http.MethodPost, path, form, "HX-Request", "true")
}

func (a answer) is(status int) answer {
	a.t.Helper()
	if a.StatusCode != status {
		a.t.Errorf("%s %s: status %d, want %d: %.300s", a.Request.Method, a.Request.URL.RequestURI(), a.StatusCode, status, a.body)
	}
	return a
}

func (a answer) shows(texts ...string) answer {
	a.t.Helper()
	for _, text := range texts {
		if !strings.Contains(a.body, text) {
			a.t.Errorf("%s (status %d) does not show %q", a.Request.URL.RequestURI(), a.StatusCode, text)
		}
	}
	return a
}

func (a answer) hides(texts ...string) answer {
	a.t.Helper()
	for _, text := range texts {
		if strings.Contains(a.body, text) {
			a.t.Errorf("%s shows %q", a.Request.URL.RequestURI(), text)
		}
	}
	return a
}
