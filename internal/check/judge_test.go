package check_test

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/genietrail/genietrail/internal/app"
	"github.com/genietrail/genietrail/internal/check"
	fake "github.com/genietrail/genietrail/internal/fakeworkspace"
)

const judgeKey = "key-of-the-stand-in"

// standIn answers like an OpenAI-compatible API. It is no model: it fails whatever holds the wrong figure.
type standIn struct {
	mu     sync.Mutex
	bodies []string
	status int
}

func (j *standIn) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	j.mu.Lock()
	defer j.mu.Unlock()
	j.bodies = append(j.bodies, string(body))
	if j.status != 0 || r.URL.Path != "/v1/chat/completions" || r.Header.Get("Authorization") != "Bearer "+judgeKey {
		w.WriteHeader(max(j.status, http.StatusUnauthorized))
		return
	}
	verdict := map[bool]string{true: "FAIL", false: "pass"}[strings.Contains(string(body), "61,730")]
	content, _ := json.Marshal("```json\n" + `{"verdict": "` + verdict + `", "topic": "ridership", "reason": "Ask kim@ferries.example."}` + "\n```")
	fmt.Fprintf(w, `{"choices": [{"message": {"role": "assistant", "content": %s}}]}`, content)
}

func (j *standIn) seen(text string) (requests int) {
	j.mu.Lock()
	defer j.mu.Unlock()
	return len(slices.DeleteFunc(slices.Clone(j.bodies), func(body string) bool { return !strings.Contains(body, text) }))
}

func (j *standIn) answerWith(status int) {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.status = status
}

func (s *scene) setJudge(in check.JudgeInput) check.Judge {
	s.T.Helper()
	judge, err := s.App.SetJudge(s.Ctx, s.Admin, in)
	s.Must(err)
	return judge
}

func (s *scene) startJudge() *standIn {
	judge := &standIn{}
	s.setJudge(check.JudgeInput{
		Enabled: new(true), URL: new(" " + s.Serve(judge) + "/v1/"), Model: new("stand-in"), APIKey: new(judgeKey + "\n"), SampleRate: new(1.0),
	})
	s.add(check.Input{Name: "relevant", Kind: "Relevance"})
	return judge
}

func TestJudgesSeeOnlyWhatTheSettingsAllow(t *testing.T) {
	s := newScene(t)
	judge := s.startJudge()
	s.add(check.Input{Name: "supported", Kind: "groundedness"})
	s.add(check.Input{Name: "tone", Kind: "rubric", Settings: check.Settings{Rubric: "Names the route."}})
	s.add(check.Input{Name: "topic", Kind: "topics", Settings: check.Settings{Topics: []string{"Fares", " Ridership "}}})
	good := s.ask(time.Hour, fake.Answered("Riders for lee@ferries.example", right+"\n\n| route | n |\n|---|---|\n| Hidden Cove | 37 |"))
	bad := s.ask(time.Hour, fake.Answered("Riders by route", wrong))
	private := s.ask(time.Hour, fake.Answered("A private matter", right))
	private.Conversation.SetPrivate(true)
	s.syncAll()

	s.expect(good, "tone", check.Pass)
	s.expect(good, "supported", check.NotChecked)
	s.expect(private, "topic", check.NotChecked)
	if result := s.expect(bad, "relevant", check.Fail); !result.ModelJudged || result.Evidence != "Ask [email]." || s.failing(s.viewer, "relevant") != 1 {
		t.Errorf("got %+v", result)
	}
	rates, err := s.App.Checks(s.Ctx, s.viewer, s.project)
	if topics := rates[len(rates)-1].Labels; err != nil || !slices.Equal(topics, []check.TopicCount{{Topic: "Ridership", Turns: 2}}) {
		t.Errorf("the topics are %v, %v", topics, err)
	}
	for _, withheld := range []string{"48210", "Hidden Cove", "private matter", "lee@"} {
		if judge.seen(withheld) > 0 {
			t.Errorf("the judge was sent %q", withheld)
		}
	}

	before := judge.seen("")
	bad.Rate(fake.Down, "")
	s.syncAll()
	s.Await(s.App.RunCheck(s.Ctx, s.Admin, s.project, "relevant", "", ""))
	if s.expect(bad, "relevant", check.Fail); judge.seen("") != before {
		t.Error("an unchanged answer was judged again")
	}
	bad.Regenerate(fake.Answered("Riders by route", right))
	s.syncAll()
	s.expect(bad, "relevant", check.Pass)

	s.setJudge(check.JudgeInput{SendRows: new(true)})
	s.Await(s.App.RunCheck(s.Ctx, s.Admin, s.project, "supported", "", ""))
	if s.expect(good, "supported", check.Pass); judge.seen("48210") != 2 || judge.seen("private matter") != 0 {
		t.Errorf("with rows allowed, %d requests held them", judge.seen("48210"))
	}
}

func TestTheDailyCapHoldsAcrossReplicas(t *testing.T) {
	s := newScene(t)
	for range 30 {
		s.ask(time.Hour, fake.Answered("Riders by route", right))
	}
	s.syncAll()
	judge := s.startJudge()
	s.setJudge(check.JudgeInput{DailyCap: new(11)})
	judge.answerWith(http.StatusServiceUnavailable) // so that the work is queued, and waits
	s.Await(s.App.RunCheck(s.Ctx, s.Admin, s.project, "relevant", "", ""))
	judge.answerWith(0)
	s.Clock.Advance(5 * time.Minute)
	var replicas errgroup.Group
	for range 3 {
		replica, err := app.New(s.Ctx, s.Config)
		s.Must(err)
		t.Cleanup(replica.Close)
		replicas.Go(func() error { return replica.Settle(s.Ctx) })
	}
	s.Must(replicas.Wait())
	if settings, _ := s.App.Judge(s.Ctx, s.Admin); judge.seen("") != 11 || settings.RequestsToday != 11 {
		t.Errorf("%d requests were sent and %d counted, want 11", judge.seen(""), settings.RequestsToday)
	}
	s.Clock.Advance(24 * time.Hour)
	if s.Await(s.App.RunCheck(s.Ctx, s.Admin, s.project, "relevant", "", "")); judge.seen("") != 22 {
		t.Errorf("%d requests were sent by the second day, want 22", judge.seen(""))
	}
}

func TestAnOutageOfTheJudgeOnlyDelaysItsVerdicts(t *testing.T) {
	s := newScene(t)
	judge := s.startJudge()
	judge.answerWith(http.StatusBadGateway)
	turn := s.ask(time.Hour, fake.Answered("Riders by route", wrong))
	s.syncAll()
	s.expect(turn, "grounded_numbers", check.Fail)
	s.expect(turn, "relevant", check.NotChecked)
	if settings, _ := s.App.Judge(s.Ctx, s.Admin); settings.LastError == nil || !strings.Contains(*settings.LastError, "502") {
		t.Errorf("the settings say %+v", settings)
	}
	_, err := s.App.TryCheck(s.Ctx, s.Admin, s.project, check.Input{Kind: "relevance"})
	s.refused(err, http.StatusConflict)
	judge.answerWith(0)
	s.Restart()
	s.Pass(3 * time.Minute)
	s.expect(turn, "relevant", check.Fail)
}

func TestTheJudgeIsOffSampledAndKeepsItsKey(t *testing.T) {
	s := newScene(t)
	if settings, err := s.App.Judge(s.Ctx, s.Admin); err != nil || settings.Enabled || settings.SendRows {
		t.Errorf("by default the judge is %+v, %v", settings, err)
	}
	judge := s.startJudge()
	settings := s.setJudge(check.JudgeInput{SampleRate: new(0.25)})
	for range 60 {
		s.ask(time.Hour, fake.Answered("Riders by route", right))
	}
	s.syncAll()
	if n := judge.seen(""); n < 5 || n > 28 {
		t.Errorf("%d of 60 turns were sampled at a quarter", n)
	}
	var stored string
	s.Must(s.Pool.QueryRow(s.Ctx, "SELECT encode(endpoint, 'escape') || (SELECT string_agg(a::text, '') FROM audit_log a) FROM judge").Scan(&stored))
	if strings.Contains(stored+fmt.Sprint(settings), judgeKey) || !settings.HasAPIKey {
		t.Error("the key is stored or shown in the clear")
	}
	for _, in := range []check.JudgeInput{{URL: new(s.Serve(judge))}, {SampleRate: new(10.0)}, {DailyCap: new(0)}, {Model: new(" ")}} {
		_, err := s.App.SetJudge(s.Ctx, s.Admin, in)
		s.refused(err, http.StatusUnprocessableEntity)
	}
}
