package insight_test

import (
	"fmt"
	"net/http"
	"slices"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/genietrail/genietrail/internal/access"
	"github.com/genietrail/genietrail/internal/apptest"
	"github.com/genietrail/genietrail/internal/fakeworkspace"
	"github.com/genietrail/genietrail/internal/insight"
	"github.com/genietrail/genietrail/internal/postgres/pgtest"
	"github.com/genietrail/genietrail/internal/problem"
	"github.com/genietrail/genietrail/internal/trace"
	"github.com/genietrail/genietrail/inventory"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

// world is a service with two registered spaces, whose traces the test writes itself.
type world struct {
	*apptest.Env
	store            *trace.Store
	insights         *insight.Service
	today            time.Time
	spaces, projects []string
}

func newWorld(t *testing.T) *world {
	t.Parallel()
	w := &world{Env: apptest.New(t)}
	w.store, w.today = trace.NewStore(w.Pool, w.App.Now), w.App.Now().Truncate(24*time.Hour)
	w.insights = insight.New(w.Pool, w.App.Now, w.store)
	for _, title := range []string{"Ferries", "Trams", "sandbox"} {
		w.spaces = append(w.spaces, w.Workspace.AddSpace(fakeworkspace.SpaceSpec{Title: title}).ID)
	}
	w.Connect(inventory.Input{IgnoreRules: new("sandbox")})
	w.projects = []string{*w.Space(w.spaces[0]).ProjectID, *w.Space(w.spaces[1]).ProjectID}
	return w
}

func (w *world) turn(id string, space int, at time.Time, question string) trace.Trace {
	return trace.Trace{Summary: trace.Summary{
		ID: trace.NewID(trace.GenieSpace, "", "", "", id), Source: trace.GenieSpace, WorkspaceID: w.Workspace.ID, SpaceID: &w.spaces[space],
		MessageID: id, ProjectID: w.projects[space], Question: question, Status: trace.Completed, OccurredAt: at, AskedAt: &at,
	}}
}

func (w *world) write(batch trace.Batch) {
	w.Must(pgx.BeginFunc(w.Ctx, w.Pool, func(tx pgx.Tx) error {
		_, err := w.store.Write(w.Ctx, tx, batch)
		return err
	}))
}

func (w *world) exec(statement string, args ...any) {
	_, err := w.Pool.Exec(w.Ctx, statement, args...)
	w.Must(err)
}

func (w *world) report(caller access.Caller, query insight.Query) insight.Report {
	w.T.Helper()
	report, err := w.App.Insights(w.Ctx, caller, query)
	w.Must(err)
	return report
}

func TestWindowsHaveARowForEveryDay(t *testing.T) {
	w := newWorld(t)
	w.write(trace.Batch{Added: []trace.Trace{w.turn("1", 0, w.today.AddDate(0, 0, -99), "old")}})
	lastWeek := w.today.AddDate(0, 0, -7).Format(time.DateOnly)
	for query, want := range map[insight.Query]int{
		{}: 30, {From: " ALL "}: 100, {From: "0001-01-01", To: "9999-12-31"}: 100, {From: "7d"}: 8,
		{To: lastWeek}: 30, {From: lastWeek, To: lastWeek}: 1, {From: "all", Source: "genie_code"}: 1,
	} {
		if got := len(w.report(w.Admin, query).Days); got != want {
			t.Errorf("%+v has %d days, want %d", query, got, want)
		}
	}
	for field, query := range map[string]insight.Query{
		"from": {From: "9999-01-01"}, "to": {From: "all", To: "soon"}, "source": {Source: "x"}, "space_id": {SpaceID: "\x00"},
	} {
		if _, err := w.App.Insights(w.Ctx, w.Admin, query); !problem.Is(err, http.StatusUnprocessableEntity) || problem.As(err).Field != field {
			t.Errorf("%+q gave %v, want a refusal of %s", query, err, field)
		}
	}
}

func TestASpaceThatCannotBeReadIsNotIdle(t *testing.T) {
	w := newWorld(t)
	for state, want := range map[string]int{
		"monitoring_active": 2, "authentication_error": 0, "missing_can_manage": 0, "sync_failing": 0, "awaiting_first_sync": 0,
	} {
		w.exec("UPDATE coverage SET state = $1", state)
		if got := len(w.report(w.Admin, insight.Query{}).IdleSpaces); got != want {
			t.Errorf("in %s, %d spaces are idle, want %d", state, got, want)
		}
	}
}

func TestIdleSpacesAreRegisteredQuietAndInScope(t *testing.T) {
	w := newWorld(t)
	lastUsed := w.today.AddDate(0, 0, -40)
	w.write(trace.Batch{Added: []trace.Trace{w.turn("1", 0, lastUsed, "old"), w.turn("2", 0, lastUsed.Add(-time.Hour), "older")}})
	idle := func(caller access.Caller, query insight.Query) (titles []string) {
		for _, space := range w.report(caller, query).IdleSpaces {
			titles = append(titles, fmt.Sprint(space.Title, " ", space.LastAskedAt))
		}
		return titles
	}
	ferries, trams := fmt.Sprint("Ferries ", lastUsed), "Trams <nil>"
	for name, c := range map[string]struct{ got, want []string }{
		"30 days":           {idle(w.Admin, insight.Query{}), []string{ferries, trams}},
		"all history":       {idle(w.Admin, insight.Query{From: "all"}), []string{trams}},
		"one project":       {idle(w.Admin, insight.Query{ProjectID: w.projects[0]}), []string{ferries}},
		"another source":    {idle(w.Admin, insight.Query{Source: "genie_one"}), nil},
		"a viewer":          {idle(access.Caller{Role: access.Viewer, ProjectIDs: w.projects[1:]}, insight.Query{}), []string{trams}},
		"a viewer, of none": {idle(access.Caller{Role: access.Viewer}, insight.Query{}), nil},
	} {
		if !slices.Equal(c.got, c.want) {
			t.Errorf("%s: idle are %q, want %q", name, c.got, c.want)
		}
	}
	if got := w.report(access.Caller{Role: access.Viewer}, insight.Query{From: "all"}); got.Total.Turns != 0 || len(got.Spaces) != 0 {
		t.Errorf("a viewer of no project is told of %d turns in %d spaces", got.Total.Turns, len(got.Spaces))
	}
}

func TestTheTenMostRepeatedQuestionsComeInOrder(t *testing.T) {
	w := newWorld(t)
	var batch trace.Batch
	for times := range 15 {
		for i := range times {
			wording := "sales in %d"
			if i == 0 {
				wording = "Show me the SALES in %d?"
			}
			batch.Added = append(batch.Added, w.turn(fmt.Sprint(times, "/", i), i%2, w.today.Add(-time.Duration(i)*time.Hour), fmt.Sprintf(wording, times)))
		}
	}
	for i := range 20 {
		followUp := w.turn(fmt.Sprint("follow-up ", i), 0, w.today, "And last quarter?")
		followUp.FollowUp = true
		batch.Added = append(batch.Added, followUp)
	}
	w.write(batch)
	questions := w.report(w.Admin, insight.Query{}).Questions
	if len(questions) != 10 {
		t.Fatalf("got %d questions, want 10", len(questions))
	}
	for i, q := range questions {
		if want := fmt.Sprintf("Show me the SALES in %d?", 14-i); q.Question != want || q.Turns != int64(14-i) {
			t.Errorf("place %d is %q, %d times; want %q", i+1, q.Question, q.Turns, want)
		}
	}
}

func TestAWriteThatOutlastsAPackIsCounted(t *testing.T) {
	w := newWorld(t)
	w.write(trace.Batch{Added: []trace.Trace{w.turn("1", 0, w.today, "first")}})
	w.Must(pgx.BeginFunc(w.Ctx, w.Pool, func(tx pgx.Tx) error {
		_, err := w.store.Write(w.Ctx, tx, trace.Batch{Added: []trace.Trace{w.turn("2", 0, w.today, "second")}})
		w.Must(err)
		return w.insights.Pack(w.Ctx)
	}))
	if got := w.report(w.Admin, insight.Query{}).Total.Turns; got != 2 {
		t.Errorf("counted %d turns, want 2", got)
	}
}

func TestNothingOfADeletedTraceStaysPacked(t *testing.T) {
	w := newWorld(t)
	left := func() (rows int) {
		w.Settle()
		w.Must(w.Pool.QueryRow(w.Ctx, "SELECT (SELECT count(*) FROM insight_blocks) + (SELECT count(*) FROM insight_changes)").Scan(&rows))
		return rows
	}
	var batch trace.Batch
	for week := range 600 { // more than are packed at once
		batch.Added = append(batch.Added, w.turn(fmt.Sprint(week), 0, w.today.AddDate(0, 0, -7*week), "weekly"))
	}
	w.write(batch)
	if got := left(); got != 600 {
		t.Errorf("%d rows stand for 600 weeks", got)
	}
	w.exec("DELETE FROM traces")
	if got := left(); got != 0 {
		t.Errorf("%d rows are left", got)
	}
}
