package alert_test

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/genietrail/genietrail/internal/alert"
	"github.com/genietrail/genietrail/internal/apptest"
	fake "github.com/genietrail/genietrail/internal/fakeworkspace"
	"github.com/genietrail/genietrail/internal/page"
	"github.com/genietrail/genietrail/internal/postgres/pgtest"
	"github.com/genietrail/genietrail/inventory"
)

const (
	publicURL  = "https://trail.example.com"
	secretPath = "/hook/s3cret-path"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

// receiver is the other end of a channel.
type receiver struct {
	alert.Channel
	e *apptest.Env

	mu     sync.Mutex
	posts  []post
	answer http.HandlerFunc
	heard  int
}

type post struct {
	header http.Header
	body   []byte
}

func (r *receiver) ServeHTTP(w http.ResponseWriter, req *http.Request) {
	body, _ := io.ReadAll(req.Body)
	r.mu.Lock()
	r.posts = append(r.posts, post{req.Header, body})
	answer := r.answer
	r.mu.Unlock()
	if answer != nil {
		answer(w, req)
	}
}

func (r *receiver) answerWith(handler http.HandlerFunc) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.answer = handler
}

func status(code int) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(code) }
}

// news returns what was posted since the last call.
func (r *receiver) news() []post {
	r.mu.Lock()
	defer r.mu.Unlock()
	fresh := slices.Clone(r.posts[r.heard:])
	r.heard = len(r.posts)
	return fresh
}

func (p post) message(t testing.TB) (m alert.Message) {
	t.Helper()
	if err := json.Unmarshal(p.body, &m); err != nil {
		t.Fatal(err)
	}
	return m
}

// hears lets ten seconds pass, and checks the headlines of what was posted since the last call.
func (r *receiver) hears(want ...string) (messages []alert.Message) {
	r.e.T.Helper()
	r.e.Settle()
	r.e.Pass(10 * time.Second)
	var got []string
	for _, p := range r.news() {
		m := p.message(r.e.T)
		got, messages = append(got, m.Headline()), append(messages, m)
	}
	if diff := cmp.Diff(want, got); diff != "" {
		r.e.T.Fatalf("messages (-want +got):\n%s", diff)
	}
	return messages
}

func (r *receiver) rule(kind alert.Kind) alert.Rule {
	rules, err := r.e.App.AlertRules(r.e.Ctx, r.e.Admin, alert.RuleFilter{ChannelID: r.ID})
	r.e.Must(err)
	return rules[slices.IndexFunc(rules, func(rule alert.Rule) bool { return rule.Kind == kind })]
}

func (r *receiver) edit(kind alert.Kind, in alert.RuleInput) {
	r.e.T.Helper()
	_, err := r.e.App.UpdateAlertRule(r.e.Ctx, r.e.Admin, r.rule(kind).ID, in)
	r.e.Must(err)
}

func (r *receiver) log() []alert.Delivery {
	list, err := r.e.App.AlertDeliveries(r.e.Ctx, r.e.Admin, r.ID, page.Request{})
	r.e.Must(err)
	return list.Items
}

func listen(e *apptest.Env, kind string) *receiver {
	e.T.Helper()
	r := &receiver{e: e}
	var err error
	r.Channel, err = e.App.CreateAlertChannel(e.Ctx, e.Admin, alert.ChannelInput{Kind: &kind, URL: new(e.Serve(r) + secretPath)})
	e.Must(err)
	return r
}

// setUp returns a service that is not yet connected, with a webhook and some spaces.
func setUp(t *testing.T, spaces int) (*apptest.Env, *receiver, []*fake.Space) {
	t.Parallel()
	e := apptest.New(t)
	e.Config.PublicURL = publicURL
	e.Restart()
	var added []*fake.Space
	for i := range spaces {
		added = append(added, e.Workspace.AddSpace(fake.SpaceSpec{Title: fmt.Sprintf("Space %03d", i), CreatedAt: e.Clock.Ago(time.Hour)}))
	}
	return e, listen(e, alert.Webhook), added
}

func prod() inventory.Input { return inventory.Input{Name: new("prod")} }

func approving() inventory.Input {
	return inventory.Input{Name: new("prod"), Policy: new("require_approval")}
}

func equal[T any](t testing.TB, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func project(id string) inventory.OptionalID { return inventory.OptionalID{Set: true, ID: id} }
