package privacy_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/genietrail/genietrail/internal/export"
	fake "github.com/genietrail/genietrail/internal/fakeworkspace"
	"github.com/genietrail/genietrail/internal/jobs"
	"github.com/genietrail/genietrail/internal/problem"
	"github.com/genietrail/genietrail/internal/trace"
	"github.com/genietrail/genietrail/inventory"
)

const (
	anaID      = 7_311_000_222_333_444
	anaAddress = "ana.quist@example.com"
	secret     = "zebrawood"
)

func (s scene) addAna() {
	s.Workspace.AddUser(fake.User{ID: anaID, UserName: anaAddress, DisplayName: "Ana Quist"})
}

func byAna(word string) fake.Exchange {
	e := exchange(word)
	e.UserID = anaID
	return e
}

// byAddress is a turn of Genie One whose root alone says who asked, and that by address.
func (s scene) byAddress() fake.Spans {
	spans := s.traced(time.Hour, anaAddress, exchange(secret))
	for _, span := range spans {
		delete(span.Attributes, "databricks.principal_id")
		delete(span.Attributes, "databricks.genie.requester_id")
		if span.ID != spans.Root().ID {
			delete(span.Attributes, "enduser.id")
		}
	}
	return spans
}

func (s scene) erase(user string) jobs.Run {
	s.T.Helper()
	run := s.Await(s.App.Erase(s.Ctx, s.Admin, user))
	equal(s.T, "the erasure's state", run.State, jobs.Succeeded)
	return run
}

func TestErasureLeavesNothingAndNothingComesBack(t *testing.T) {
	for _, typed := range []string{fmt.Sprint(" ", anaID, "\n"), ` "Ana.Quist@Example.com" `, "Ana Quist <ana.quist@example.com>"} {
		t.Run(typed, func(t *testing.T) {
			s := newScene(t)
			s.addAna()
			hers := s.ask(2*time.Hour, byAna(secret))
			hers.Rate(fake.Down, "Not "+secret)
			s.space.StartAgent(s.Clock.Ago(3 * time.Hour)).Ask(byAna(secret))
			s.ask(90*day, byAna(secret)) // which only a backfill reaches
			other := s.ask(time.Hour, exchange("oak"))
			other.Rate(fake.Down, "")
			other.Comment(anaID, "As with "+secret)
			other.Comment(fake.DefaultUserID, "Still wrong")
			s.table.Write(s.byAddress()...)
			s.table.Write(s.traced(time.Hour, anaAddress, exchange(secret))...)
			second, host := s.AddWorkspace(fake.Options{Number: 2})
			second.AddUser(fake.User{ID: anaID + 1, UserName: anaAddress})
			elsewhere := exchange(secret)
			elsewhere.UserID = anaID + 1
			second.AddSpace(fake.SpaceSpec{Title: "Trams"}).StartChat(s.Clock.Ago(time.Hour)).Ask(elsewhere)
			_, err := s.App.CreateDestination(s.Ctx, s.Admin, export.Input{Kind: "otlp", URL: s.Serve(http.NotFoundHandler()), Paused: new(true)})
			s.Must(err)
			s.Connect(inventory.Input{Host: &host})
			s.connect()
			s.judgeQuotes("no")
			stored := s.Trace(hers)
			_, err = s.App.MarkHandled(s.Ctx, s.Admin, stored.ProjectID, fmt.Sprint(stored.QuestionKey), "Taught it "+secret)
			s.Must(err)
			equal(t, "where the trace is known", s.holding(stored.ID.String()), []string{"check_results", "exports", "findings", "judgements", "trace_steps", "traces"})

			file, err := s.App.ExportPerson(s.Ctx, s.Admin, typed)
			s.Must(err)
			saved := httptest.NewRecorder()
			file.ServeHTTP(saved, httptest.NewRequestWithContext(s.Ctx, http.MethodGet, "/", nil))
			lines := strings.Split(strings.TrimSpace(saved.Body.String()), "\n")
			if len(lines) != 6 || !strings.Contains(lines[5], "As with "+secret) || strings.Contains(saved.Body.String(), "Still wrong") {
				t.Errorf("want five turns and her comment alone in the export:\n%s", saved.Body)
			}

			run := s.erase(typed)
			equal(t, "turns deleted and updated", []int64{run.TurnsDeleted, run.TurnsUpdated}, []int64{5, 1})
			equal(t, "the caveat", run.Error, nil)
			gone := []string{secret, anaAddress, "quist", fmt.Sprint(anaID), fmt.Sprint(anaID + 1), stored.ID.String(), fmt.Sprint(stored.QuestionKey), fmt.Sprintf("%016x", stored.QuestionKey)}
			s.holdsNone(gone...)
			equal(t, "the space's turns", s.Space(s.space.ID).Turns, 1)
			equal(t, "the comments that are left", len(s.Trace(other).Comments), 1)

			equal(t, "turns written by reading again", s.readAll(), 0)
			s.Must(s.App.Disconnect(s.Ctx, s.Admin, s.ConnectionID))
			s.Restart()
			s.connect()
			s.readAll()
			s.holdsNone(gone...)

			s.Clock.Advance(time.Minute)
			later := hers.Conversation.Ask(byAna("pine"))
			s.readAll()
			equal(t, "a later turn's asker", s.Trace(later).UserName, new(anaAddress))
			s.holdsNone(secret)
			equal(t, "turns deleted by a second erasure", s.erase(typed).TurnsDeleted, 1)
			equal(t, "turns deleted by a third", s.erase(typed).TurnsDeleted, 0)
		})
	}
}

func TestErasureRefusesWhomItCannotIdentify(t *testing.T) {
	s := newScene(t)
	for _, id := range []int64{anaID, anaID + 1} {
		s.Workspace.AddUser(fake.User{ID: id, UserName: fmt.Sprint("bot-", id), DisplayName: "Report Bot", ServicePrincipal: true})
		e := exchange("oak")
		e.UserID = id
		s.ask(time.Hour, e)
	}
	s.connect()
	for typed, cause := range map[string]string{
		" ": "give one person's", "nobody@example.com": "no connected workspace knows", "12345": "no connected workspace knows",
		"report": "no connected workspace knows", "%": "no connected workspace knows", " report  BOT": "2 people have this name",
	} {
		_, err := s.App.Erase(s.Ctx, s.Admin, typed)
		refused(t, err, "user", cause)
	}
	run, err := s.App.Erase(s.Ctx, s.Admin, fmt.Sprint(anaID))
	s.Must(err)
	if _, err := s.App.CancelRun(s.Ctx, s.Admin, run.ID); !problem.Is(err, http.StatusConflict) {
		t.Errorf("cancelling an erasure gave %v", err)
	}
	s.Settle()
	equal(t, "the namesake's turns", len(s.Traces()), 1)
}

func TestSomeoneWithNoStoredTurnCanBeErasedBeforeABackfill(t *testing.T) {
	s := newScene(t)
	s.addAna()
	s.ask(90*day, byAna(secret))
	s.connect()
	s.erase(anaAddress)
	equal(t, "turns written", s.readAll(), 0)
}

func TestErasureTakesWhatAFastClockDatedAhead(t *testing.T) {
	s := newScene(t)
	s.addAna()
	s.ask(2*time.Minute, byAna(secret))
	other := s.ask(time.Hour, exchange("oak"))
	other.Rate(fake.Down, "")
	other.Comment(anaID, secret)
	s.connect()
	s.Clock.Advance(-5 * time.Minute)
	s.erase(anaAddress)
	s.holdsNone(secret)
}

func TestErasureFollowsANameThatIsLearntLater(t *testing.T) {
	s := newScene(t)
	s.addAna()
	s.Workspace.SetSwitches(fake.Switches{SCIMStatus: http.StatusForbidden})
	s.ask(time.Hour, byAna(secret))
	s.connect()
	_, err := s.App.Erase(s.Ctx, s.Admin, anaAddress)
	refused(t, err, "user", "would not say")

	s.table.Write(s.byAddress()...)
	s.readAll()
	if run := s.erase(anaAddress); run.TurnsDeleted != 1 || run.Error == nil || !strings.Contains(*run.Error, "repeat this with their id") {
		t.Errorf("the run does not say what it may have missed: %+v", run)
	}
	s.Workspace.SetSwitches(fake.Switches{})
	s.Pass(2 * day)
	s.readAll()
	s.holdsNone(secret, anaAddress, fmt.Sprint(anaID))
}

func TestSpansThatArriveApartAreErasedTogether(t *testing.T) {
	s := newScene(t)
	s.addAna()
	s.connect()
	rootFirst, rootLast := s.byAddress(), s.byAddress()
	s.erase(anaAddress)
	for _, first := range []bool{true, false} {
		for _, span := range append(rootFirst, rootLast...) {
			if isRoot := span.ID == rootFirst.Root().ID || span.ID == rootLast.Root().ID; first == (isRoot == (span.TraceID == rootFirst.Root().TraceID)) {
				s.table.Write(span)
			}
		}
		s.Await(s.App.SyncTraceTable(s.Ctx, s.Admin, s.ConnectionID))
		equal(t, "turns whose asker is not known yet", len(s.Traces()), map[bool]int{true: 1}[first])
	}
	s.holdsNone(secret)
}

func TestNoWriteInFlightOutlivesAnErasure(t *testing.T) {
	s := newScene(t)
	s.addAna()
	turn := s.ask(time.Hour, byAna(secret))
	s.connect()
	stale, store := s.Trace(turn), trace.NewStore(s.Pool, s.App.Now)
	begin := func() pgx.Tx {
		tx, err := s.Pool.Begin(s.Ctx)
		s.Must(err)
		_, err = tx.Exec(s.Ctx, "SELECT FROM erasures")
		s.Must(err)
		return tx
	}
	writesBefore, writesAfter := begin(), begin()
	added := stale
	added.ID, added.MessageID = trace.NewID(trace.GenieSpace, "", "", "", "new"), "new"
	_, err := store.Write(s.Ctx, writesBefore, trace.Batch{Added: []trace.Trace{added}})
	s.Must(err)

	erased := make(chan error)
	go func() {
		_, err := s.App.Erase(s.Ctx, s.Admin, anaAddress)
		erased <- err
	}()
	for waits := false; !waits; runtime.Gosched() {
		select {
		case <-erased:
			t.Error("the erasure did not wait for the write")
			waits, erased = true, make(chan error)
			close(erased)
		default:
			waits = s.someoneWaits()
		}
	}
	s.Must(writesBefore.Commit(s.Ctx))
	s.Must(<-erased)
	s.Settle()
	_, err = store.Write(s.Ctx, writesAfter, trace.Batch{Added: []trace.Trace{added}, Changed: []trace.Trace{stale}})
	s.Must(err)
	s.Must(writesAfter.Commit(s.Ctx))
	s.holdsNone(secret, anaAddress)
}
