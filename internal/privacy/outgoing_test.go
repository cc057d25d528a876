package privacy_test

import (
	"io"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/genietrail/genietrail/internal/check"
	"github.com/genietrail/genietrail/internal/export"
	"github.com/genietrail/genietrail/internal/privacy"
)

// ban is a way to forbid a text that is stored. It returns before the stored turns are dealt with.
type ban struct {
	text   string
	forbid func(scene) error
}

func bans() map[string]ban {
	set := func(c privacy.Change) func(scene) error {
		return func(s scene) error {
			c.AllProjects = true
			_, err := s.App.ChangePrivacy(s.Ctx, s.Admin, c)
			return err
		}
	}
	return map[string]ban{
		"retention": {secret, set(privacy.Change{Retention: new("1h")})},
		"deletions": {secret, set(privacy.Change{FollowDeletions: new(true)})},
		"rows":      {"larchwood", set(privacy.Change{RowsRetention: new("1h")})},
		"masking":   {"4155550123", set(privacy.Change{MaskSensitive: new(true)})},
		"erasure": {secret, func(s scene) error {
			_, err := s.App.Erase(s.Ctx, s.Admin, anaAddress)
			return err
		}},
	}
}

// storeBanned stores turns that hold the text of every ban.
func (s scene) storeBanned(turns int) {
	s.addAna()
	e := byAna(secret)
	e.Queries[0].Columns[1].Name, e.Queries[0].Rows = "phone", [][]string{{"larchwood", "4155550123"}}
	for range turns {
		s.ask(2*time.Hour, e)
	}
	s.connect()
	for _, conversation := range s.space.Conversations() {
		conversation.Delete()
	}
	s.readAll()
}

// witness is a receiver that makes a ban at its first request, and counts the requests and those that hold the text.
type witness struct {
	sync.Mutex
	requests, holding int
}

func (s scene) witness(b ban) (*witness, string) {
	seen := &witness{}
	return seen, s.Serve(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		seen.Lock()
		defer seen.Unlock()
		if strings.Contains(string(body), b.text) {
			seen.holding++
		}
		if seen.requests++; seen.requests == 1 {
			if err := b.forbid(s); err != nil {
				s.T.Error(err)
			}
		}
	}))
}

func TestNoDestinationIsSentWhatTheSweepHasYetToReach(t *testing.T) {
	for name, b := range bans() {
		t.Run(name, func(t *testing.T) {
			s := newScene(t)
			seen, url := s.witness(b)
			for range 2 {
				_, err := s.App.CreateDestination(s.Ctx, s.Admin, export.Input{Kind: "otlp", URL: url, IncludeRows: new(true), Gzip: new(false)})
				s.Must(err)
			}
			s.storeBanned(1)
			s.Pass(time.Hour)
			equal(t, "requests with the text, of which the first came before the ban", seen.holding, 1)
		})
	}
}

func TestNoJudgeIsSentWhatTheSweepHasYetToReach(t *testing.T) {
	const atOnce = 4
	for name, b := range bans() {
		t.Run(name, func(t *testing.T) {
			s := newScene(t)
			s.storeBanned(2 * atOnce)
			seen, url := s.witness(b)
			_, err := s.App.SetJudge(s.Ctx, s.Admin, check.JudgeInput{Enabled: new(true), URL: &url, Model: new("m"), SampleRate: new(1.0), SendRows: new(true)})
			s.Must(err)
			project, judged := *s.Space(s.space.ID).ProjectID, check.Input{Name: "judged", Kind: "groundedness"}
			_, err = s.App.CreateCheck(s.Ctx, s.Admin, project, judged)
			s.Must(err)
			s.Await(s.App.RunCheck(s.Ctx, s.Admin, project, judged.Name, "", ""))
			if seen.holding == 0 || seen.holding > atOnce {
				t.Errorf("%d requests held the text; want only those that were under way", seen.holding)
			}
		})
		t.Run(name+" in a trial", func(t *testing.T) {
			s := newScene(t)
			s.storeBanned(1)
			seen, url := s.witness(b)
			_, err := s.App.SetJudge(s.Ctx, s.Admin, check.JudgeInput{Enabled: new(true), URL: &url, Model: new("m"), SendRows: new(true)})
			s.Must(err)
			for range 2 {
				_, err = s.App.TryCheck(s.Ctx, s.Admin, *s.Space(s.space.ID).ProjectID, check.Input{Kind: "groundedness"})
				s.Must(err)
			}
			equal(t, "requests with the text, of which the first came before the ban", seen.holding, 1)
		})
	}
}
