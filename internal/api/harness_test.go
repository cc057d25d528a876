package api_test

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/genietrail/genietrail/internal/access"
	"github.com/genietrail/genietrail/internal/api"
	"github.com/genietrail/genietrail/internal/apptest"
	"github.com/genietrail/genietrail/internal/fakeworkspace"
	"github.com/genietrail/genietrail/internal/postgres/pgtest"
	"github.com/genietrail/genietrail/inventory"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

const admin = apptest.AdminToken

// service is the API over an Env.
type service struct {
	*apptest.Env
	handler http.Handler
}

func newService(t *testing.T) service {
	t.Parallel()
	e, mux := apptest.New(t), http.NewServeMux()
	api.Mount(mux, e.App, e.Config.Log, "test")
	return service{e, mux}
}

type answer struct {
	t      testing.TB
	call   string
	status int
	header http.Header
	body   string
}

// call makes a request such as "GET /traces?q=x", beneath /api/v1.
func (s service) call(token, request, body string) answer {
	method, path, _ := strings.Cut(request, " ")
	return s.send(token, method, "/api/v1"+path, body)
}

func (s service) send(token, method, path, body string) answer {
	var content io.Reader = http.NoBody
	if body != "" {
		content = strings.NewReader(body)
	}
	r, w := httptest.NewRequestWithContext(s.Ctx, method, path, content), httptest.NewRecorder()
	if token != "" {
		r.Header.Set("Authorization", "Bearer "+token)
	}
	s.handler.ServeHTTP(w, r)
	return answer{s.T, method + " " + path, w.Code, w.Header(), w.Body.String()}
}

// is fails the test unless the answer has this status and holds each of the texts.
func (a answer) is(status int, texts ...string) answer {
	a.t.Helper()
	if a.status != status {
		a.t.Errorf("%s: status %d, want %d: %.300s", a.call, a.status, status, a.body)
	}
	for _, text := range texts {
		if !strings.Contains(a.body, text) {
			a.t.Errorf("%s lacks %q: %.300s", a.call, text, a.body)
		}
	}
	return a
}

func (a answer) lacks(texts ...string) answer {
	a.t.Helper()
	for _, text := range texts {
		if strings.Contains(strings.ToLower(a.body), strings.ToLower(text)) {
			a.t.Errorf("%s gives away %q: %.600s", a.call, text, a.body)
		}
	}
	return a
}

func decode[T any](a answer) (value T) {
	a.t.Helper()
	if err := json.Unmarshal([]byte(a.body), &value); err != nil {
		a.t.Fatalf("%s: %v: %.300s", a.call, err, a.body)
	}
	return value
}

func (s service) viewer(projectIDs ...string) access.Token {
	s.T.Helper()
	token, err := s.App.CreateToken(s.Ctx, s.Admin, access.TokenInput{Name: "viewer", Role: "viewer", ProjectIDs: projectIDs})
	s.Must(err)
	return token
}

// side is a space with one imported turn. All its texts hold its word.
type side struct {
	word                        string
	turn                        *fakeworkspace.Turn
	spaceID, projectID, traceID string
}

// twoSides connects a workspace with two spaces.
func (s service) twoSides() (ours, theirs side) {
	sides := []*side{&ours, &theirs}
	ours.word, theirs.word = "ferries", "payroll"
	for _, side := range sides {
		exchange := fakeworkspace.Answered("Question on "+side.word, "Answer on "+side.word+": 765,432")
		exchange.Queries[0].SQL, exchange.Queries[0].Rows = "SELECT * FROM "+side.word, [][]string{{"Cell of " + side.word, "1"}}
		exchange.UserID = s.Workspace.AddUser(fakeworkspace.User{UserName: side.word + "@simulated.example"})
		space := s.Workspace.AddSpace(fakeworkspace.SpaceSpec{Title: side.word})
		side.spaceID, side.turn = space.ID, space.StartChat(s.Clock.Ago(30*time.Minute)).Ask(exchange)
		side.turn.Rate(fakeworkspace.Down, "Comment on "+side.word)
	}
	s.Connect(inventory.Input{IgnoreRules: new("payroll-*")})
	for _, side := range sides {
		stored := s.Trace(side.turn)
		side.projectID, side.traceID = stored.ProjectID, stored.ID.String()
	}
	return ours, theirs
}

// marks is all that would show a caller that the side exists.
func (d side) marks() []string {
	return []string{d.word, d.spaceID, d.projectID, d.traceID, d.turn.ID, d.turn.Conversation.ID}
}
