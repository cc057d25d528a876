package fakeworkspace_test

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	fake "github.com/genietrail/genietrail/internal/fakeworkspace"
)

const day = 24 * time.Hour

// fixture is a workspace on a clock that the test moves, called without a network.
type fixture struct {
	*fake.Workspace
	t     testing.TB
	now   time.Time
	token string
}

func newFixture(t testing.TB) *fixture {
	f := &fixture{t: t, now: time.Date(2027, 1, 6, 12, 0, 0, 0, time.UTC), token: fake.DefaultToken}
	f.Workspace = fake.New(fake.Options{Now: func() time.Time { return f.now }})
	return f
}

func (f *fixture) chat() *fake.Conversation {
	return f.AddSpace(fake.SpaceSpec{Title: "Ferries"}).StartChat(f.now)
}

func (f *fixture) call(method, path string, body io.Reader, prepare func(*http.Request)) *httptest.ResponseRecorder {
	request, reply := httptest.NewRequestWithContext(f.t.Context(), method, path, body), httptest.NewRecorder()
	prepare(request)
	f.ServeHTTP(reply, request)
	return reply
}

func (f *fixture) get(path string) *httptest.ResponseRecorder {
	return f.call(http.MethodGet, path, nil, func(r *http.Request) { r.Header.Set("Authorization", "Bearer "+f.token) })
}

// expect checks a reply's status and that its body has each fragment, or lacks it if it begins with "!".
func (f *fixture) expect(path string, status int, fragments ...string) {
	f.t.Helper()
	reply := f.get(path)
	if reply.Code != status {
		f.t.Errorf("GET %s = %d %s, want %d", path, reply.Code, reply.Body, status)
	}
	for _, fragment := range fragments {
		text, unwanted := strings.CutPrefix(fragment, "!")
		if strings.Contains(reply.Body.String(), text) == unwanted {
			f.t.Errorf("GET %s = %s, want %s", path, reply.Body, fragment)
		}
	}
}

func decode[T any](t testing.TB, reply *httptest.ResponseRecorder) (value T) {
	t.Helper()
	if err := json.Unmarshal(reply.Body.Bytes(), &value); err != nil || reply.Code != http.StatusOK {
		t.Fatalf("reply %d %s: %v", reply.Code, reply.Body, err)
	}
	return value
}

const spacesPath = "/api/2.0/genie/spaces"

func spacePath(s *fake.Space) string { return spacesPath + "/" + s.ID }

func conversationsPath(s *fake.Space) string { return spacePath(s) + "/conversations?include_all=true" }

func messagesPath(c *fake.Conversation) string {
	return spacePath(c.Space) + "/conversations/" + c.ID + "/messages"
}

func itemsPath(c *fake.Conversation) string {
	return "/api/2.0/genie/agents/" + c.Space.ID + "/conversations/" + c.ID + "/items"
}

func resultPath(turn *fake.Turn) string {
	return messagesPath(turn.Conversation) + "/" + turn.ID + "/attachments/" + turn.Truth().Queries[0].AttachmentID + "/query-result"
}
