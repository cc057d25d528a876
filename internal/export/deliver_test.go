package export_test

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"
	"golang.org/x/sync/errgroup"
	"google.golang.org/protobuf/encoding/protowire"

	"github.com/genietrail/genietrail/internal/alert"
	"github.com/genietrail/genietrail/internal/export"
	fake "github.com/genietrail/genietrail/internal/fakeworkspace"
	"github.com/genietrail/genietrail/internal/jobs"
	"github.com/genietrail/genietrail/internal/page"
	"github.com/genietrail/genietrail/internal/trace"
)

func numbered(n int) []string {
	questions := make([]string, n)
	for i := range questions {
		questions[i] = fmt.Sprint("Question ", i)
	}
	return questions
}

func TestATraceIsSentOnceWhenItHasSettled(t *testing.T) {
	s := newScene(t)
	c := s.otlp(export.Input{})
	turn := s.ask("Riders")
	s.Pass(settle - time.Minute)
	c.hears()
	c.counts(1, 0, 0)

	turn.Rate(fake.Down, "That is last year's")
	s.syncAll()
	s.Pass(settle - time.Second)
	c.hears()
	s.Pass(time.Second)
	verdict := c.hears("Riders")[0].Events().At(0).Attributes()
	equal(t, "rating", []string{text(verdict, "gen_ai.evaluation.score.label"), text(verdict, "gen_ai.evaluation.explanation")}, []string{"down", "That is last year's"})

	turn.Rate(fake.Up, "")
	s.syncAll()
	s.Restart()
	s.Pass(48 * time.Hour)
	equal(t, "requests", c.requests(), 1)
	c.counts(0, 0, 1)
}

func TestATraceWaitsADayAtMostForAMissingPart(t *testing.T) {
	s := newScene(t)
	c := s.otlp(export.Input{})
	withheld := func(question string) *fake.Conversation {
		chat := s.ferries.StartChat(s.Clock.Ago(time.Minute))
		chat.Ask(fake.Answered(question, "The answer to "+question))
		chat.SetPrivate(true)
		return chat
	}
	mended := withheld("Mended")
	withheld("Never mended")
	s.syncAll()
	s.Pass(3 * time.Hour)
	c.hears()

	mended.SetPrivate(false)
	s.syncAll()
	s.Pass(settle)
	equal(t, "answer", text(c.hears("Mended")[0].Attributes(), "output.value"), "The answer to Mended")
	s.Pass(20 * time.Hour)
	c.hears()
	s.Pass(time.Hour)
	holds(t, "gaps", text(c.hears("Never mended")[0].Attributes(), "genietrail.gaps"), true, "withheld")
}

func TestADayOfOutageWithRestartsLosesNothing(t *testing.T) {
	s := newScene(t)
	c := s.otlp(export.Input{})
	c.misbehave(func(http.ResponseWriter, []byte) bool { panic(http.ErrAbortHandler) })
	for _, question := range numbered(6) {
		s.ask(question)
		s.Restart()
		s.Pass(4 * time.Hour)
	}
	c.counts(6, 0, 0)
	holds(t, "the last error", *c.state().LastError, true, "could not reach")

	c.misbehave(nil)
	s.Pass(5 * time.Minute)
	c.hears(numbered(6)...)
	if d := c.state(); d.LastError != nil || d.FailingSince != nil {
		t.Errorf("the destination still fails: %+v", d)
	}
	runs, err := s.App.Runs(s.Ctx, s.Admin, jobs.Filter{Kind: "delivery"}, page.Request{})
	s.Must(err)
	equal(t, "deliveries in the list of runs", len(runs.Items), 1)
}

// replica is the exporting part of another process on the same database.
type replica struct {
	*export.Service
	runs   *jobs.Runner
	traces *trace.Store
}

func (s *scene) replica() replica {
	runs, err := jobs.New(s.Pool, s.Clock.Now, s.Config.Log)
	s.Must(err)
	traces := trace.NewStore(s.Pool, s.Clock.Now)
	service := export.New(export.Config{Pool: s.Pool, Now: s.Clock.Now, Key: s.Config.Key, Runs: runs, Traces: traces})
	runs.Handle(export.Delivery, jobs.Worker{Step: service.DeliverStep})
	s.T.Cleanup(service.Close)
	return replica{service, runs, traces}
}

func TestTwoReplicasSendEachTraceOnce(t *testing.T) {
	s := newScene(t)
	c := s.otlp(export.Input{})
	s.ask(numbered(30)...)
	s.Clock.Advance(settle)

	replicas, arrived := []replica{s.replica(), s.replica()}, make(chan struct{})
	queueEverywhere := func() error {
		var both errgroup.Group
		for _, r := range replicas {
			both.Go(func() error { return r.QueueDue(s.Ctx) })
		}
		return both.Wait()
	}
	var first sync.Once
	c.misbehave(func(http.ResponseWriter, []byte) bool {
		first.Do(func() {
			if err := queueEverywhere(); err != nil { // while the traces are on their way, and still due
				t.Error(err)
			}
			close(arrived)
		})
		return false
	})
	s.Must(queueEverywhere())
	for _, r := range replicas {
		s.Must(r.runs.Start(s.Ctx))
		defer func() { s.Must(r.runs.Stop(s.Ctx)) }()
	}
	<-arrived
	for tick := time.Tick(20 * time.Millisecond); c.state().Backlog > 0; {
		<-tick
	}
	c.hears(numbered(30)...)
	c.counts(0, 0, 30)
}

func TestATraceThatCommitsLateIsSent(t *testing.T) {
	s := newScene(t)
	c := s.otlp(export.Input{})
	slow := s.Trace(s.ask("Early"))
	slow.ID, slow.WorkspaceID, slow.MessageID, slow.Question = uuid.New(), "1", "late", "Late"
	s.Must(pgx.BeginFunc(s.Ctx, s.Pool, func(tx pgx.Tx) error {
		_, err := s.replica().traces.Write(s.Ctx, tx, trace.Batch{Added: []trace.Trace{slow}})
		s.Must(err)
		s.Pass(time.Minute)
		s.ask("Later")
		s.Pass(time.Hour)
		c.hears("Early", "Later")
		return nil
	}))
	s.Settle()
	c.hears("Late")
}

func TestADeletedTraceLeavesTheBacklog(t *testing.T) {
	s := newScene(t)
	c := s.otlp(export.Input{})
	_, err := s.Pool.Exec(s.Ctx, "DELETE FROM traces WHERE id = $1", s.Trace(s.ask("Deleted", "Kept")).ID)
	s.Must(err)
	s.Pass(settle)
	c.hears("Kept")
	c.counts(0, 0, 1)
}

func TestRetryAfterIsHonoured(t *testing.T) {
	s := newScene(t)
	c := s.otlp(export.Input{Settle: new("0")})
	for _, wait := range []func() string{
		func() string { return "600" },
		func() string { return s.Clock.Now().Add(600 * time.Second).Format(http.TimeFormat) },
	} {
		c.misbehave(func(w http.ResponseWriter, _ []byte) bool {
			w.Header().Set("Retry-After", wait())
			w.WriteHeader(http.StatusTooManyRequests)
			return true
		})
		s.ask("Riders")
		c.misbehave(nil)
		s.Pass(599 * time.Second)
		c.hears()
		s.Pass(time.Second)
		c.hears("Riders")
	}
}

func TestWhichStatusesAreRetried(t *testing.T) {
	s := newScene(t)
	waits, setAside := []int{429, 502, 503, 504, 401, 403, 404}, []int{400, 413, 422, 500, 501}
	collectors := map[int]*collector{}
	for _, status := range slices.Concat(waits, setAside) {
		collectors[status] = s.otlp(export.Input{Settle: new("0")})
		collectors[status].refuse(status, "")
	}
	s.ask("Riders")
	for _, c := range collectors {
		c.misbehave(nil)
	}
	s.Pass(time.Hour)
	for _, status := range waits {
		collectors[status].hears("Riders")
	}
	for _, status := range setAside {
		equal(t, fmt.Sprint("requests after a ", status), collectors[status].requests(), 1)
		holds(t, "the reason", collectors[status].rejected()[0].Reason, true, strconv.Itoa(status))
	}
}

func TestAPartialSuccessIsNeverSentAgain(t *testing.T) {
	s := newScene(t)
	partly := func(rejectedSpans uint64) *collector {
		c := s.otlp(export.Input{Settle: new("0")})
		c.misbehave(func(w http.ResponseWriter, _ []byte) bool {
			partial := protowire.AppendVarint([]byte{1 << 3}, rejectedSpans)
			partial = protowire.AppendString(append(partial, 2<<3|2), "too old")
			w.Header().Set("Content-Type", "application/x-protobuf")
			_, _ = w.Write(protowire.AppendBytes([]byte{1<<3 | 2}, partial))
			return true
		})
		return c
	}
	warning, some, all := partly(0), partly(1), partly(8)
	s.ask("One", "Two")
	s.Pass(time.Hour)
	warning.counts(0, 0, 2)
	for _, c := range []*collector{some, all} {
		equal(t, "requests", c.requests(), 1)
		c.counts(0, 2, 0)
		holds(t, "the reason", c.rejected()[0].Reason, true, "of the 8 spans", "too old")
	}
}

func TestARejectedTraceBlocksNoOtherAndCanBeSentAgain(t *testing.T) {
	s := newScene(t)
	c := s.otlp(export.Input{})
	c.refuse(http.StatusBadRequest, "Poison")
	id := s.Trace(s.ask(append([]string{"Poison"}, numbered(12)...)...)).ID
	s.Pass(settle)
	c.hears(numbered(12)...)
	equal(t, "set aside", c.rejected(), []export.Rejected{{TraceID: id, Reason: "the receiver answered 400 Bad Request: not with the key (hidden)"}})

	c.misbehave(nil)
	s.Pass(time.Hour)
	c.hears()
	_, err := s.App.RetryRejected(s.Ctx, s.Admin, c.id, []uuid.UUID{id})
	s.Must(err)
	s.Settle()
	c.hears("Poison")
	c.counts(0, 0, 13)
}

func TestOneFailingRequestAmongSeveralDoublesNothing(t *testing.T) {
	s := newScene(t)
	c := s.otlp(export.Input{})
	chat := s.ferries.StartChat(s.Clock.Ago(time.Minute))
	for _, question := range numbered(450) {
		chat.Ask(fake.Exchange{Question: question, Answer: "Fine"})
	}
	s.syncAll()
	c.misbehave(func(w http.ResponseWriter, _ []byte) bool {
		second := len(c.bodies) == 2
		if second {
			w.WriteHeader(http.StatusServiceUnavailable)
		}
		return second
	})
	s.Pass(settle)
	s.Pass(time.Minute)
	c.hears(numbered(450)...)
	c.counts(0, 0, 450)
}

func TestReplaySendsHistory(t *testing.T) {
	s := newScene(t)
	s.ferries.StartChat(s.Clock.Ago(72 * time.Hour)).Ask(fake.Answered("Old", "An answer"))
	s.ask("Recent")
	c := s.otlp(export.Input{})
	s.Pass(time.Hour)
	c.hears()
	c.replay("1d", false)
	first := c.hears("Recent")
	c.replay("", false)
	c.hears("Old")
	c.replay("1d", true)
	equal(t, "the span's id when it is sent again", c.hears("Recent")[0].SpanID(), first[0].SpanID())
}

func TestAProjectsDestinationGetsOnlyItsTraces(t *testing.T) {
	s := newScene(t)
	all, one := s.otlp(export.Input{}), s.otlp(export.Input{ProjectID: *s.Space(s.ferries.ID).ProjectID})
	s.payroll.StartChat(s.Clock.Ago(time.Minute)).Ask(fake.Answered("Salaries", "An answer"))
	s.ask("Riders")
	s.Pass(settle)
	all.hears("Riders", "Salaries")
	one.hears("Riders")
	one.replay("", true)
	one.hears("Riders")
}

func TestAPausedDestinationKeepsItsBacklog(t *testing.T) {
	s := newScene(t)
	c := s.otlp(export.Input{Paused: new(true)})
	s.ask("Riders")
	s.Pass(time.Hour)
	c.hears()
	c.change(export.Input{Paused: new(false)})
	c.hears("Riders")

	s.Must(s.App.DeleteDestination(s.Ctx, s.Admin, c.id))
	s.ask("Fuel")
	s.Pass(time.Hour)
	c.hears()
}

func TestAStallRaisesAnAlertThatClears(t *testing.T) {
	s := newScene(t)
	messages := make(chan string, 10)
	_, err := s.App.CreateAlertChannel(s.Ctx, s.Admin, alert.ChannelInput{Kind: new("webhook"), URL: new(s.Serve(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		var message alert.Message
		if body, _ := io.ReadAll(r.Body); json.Unmarshal(body, &message) == nil && strings.Contains(message.Headline(), "Jaeger") {
			messages <- message.Headline()
		}
	})))})
	s.Must(err)
	hears := func(after time.Duration, want ...string) {
		t.Helper()
		s.Pass(after)
		s.Pass(10 * time.Second)
		var got []string
		for len(messages) > 0 {
			got = append(got, <-messages)
		}
		equal(t, "messages", got, want)
	}
	const stalled = "Traces no longer reach Jaeger"
	c := s.otlp(export.Input{Name: new("Jaeger"), Settle: new("0")})
	c.refuse(http.StatusServiceUnavailable, "")
	s.ask("Riders")
	hears(10 * time.Minute)
	hears(5*time.Minute, stalled)
	hears(time.Hour)
	c.misbehave(nil)
	hears(5*time.Minute, "Cleared: "+stalled)

	c.refuse(http.StatusUnprocessableEntity, "")
	s.ask("Only one")
	hears(time.Hour)
	s.ask(numbered(9)...)
	hears(time.Second, stalled)
	c.misbehave(nil)
	_, err = s.App.RetryRejected(s.Ctx, s.Admin, c.id, nil)
	s.Must(err)
	hears(time.Second, "Cleared: "+stalled)
	c.counts(0, 0, 11)
}
