package trace_test

import (
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/genietrail/genietrail/internal/page"
	"github.com/genietrail/genietrail/internal/postgres/pgtest"
	"github.com/genietrail/genietrail/internal/problem"
	"github.com/genietrail/genietrail/internal/trace"
)

var (
	searchedAt = time.Date(2027, 3, 10, 12, 0, 0, 0, time.UTC)
	everything = trace.Scope{Admin: true}
	viewer     = trace.Scope{ProjectIDs: []string{"p1"}}
)

// shelf is a store with traces that are known by their message ids.
type shelf struct {
	*trace.Store
	t    *testing.T
	pool *pgxpool.Pool
}

func newShelf(t *testing.T) shelf {
	t.Parallel()
	pool := pgtest.New(t)
	return shelf{trace.NewStore(pool, func() time.Time { return searchedAt }), t, pool}
}

func asked(id string, ago time.Duration, question string, changes ...func(*trace.Trace)) trace.Trace {
	t := trace.Trace{Summary: trace.Summary{
		ID: trace.NewID(trace.GenieSpace, "w1", "s1", "c1", id), Source: trace.GenieSpace, WorkspaceID: "w1", SpaceID: new("s1"),
		ConversationID: "c1", MessageID: id, ProjectID: "p1", Question: question, Status: trace.Completed, OccurredAt: searchedAt.Add(-ago),
	}}
	for _, change := range changes {
		change(&t)
	}
	return t
}

func answered(sql, answer string) func(*trace.Trace) {
	return func(t *trace.Trace) {
		t.Answer, t.Steps = &answer, []trace.Step{{Type: trace.ToolStep, Name: trace.QueryStep, Input: trace.Input{SQL: sql}}}
	}
}

func (s shelf) put(traces ...trace.Trace) {
	s.t.Helper()
	ctx := s.t.Context()
	if err := pgx.BeginFunc(ctx, s.pool, func(tx pgx.Tx) error {
		_, err := s.Write(ctx, tx, trace.Batch{Added: traces})
		return err
	}); err != nil {
		s.t.Fatal(err)
	}
}

// bury adds so many newer traces that older ones can only be found through the search index.
func (s shelf) bury() {
	traces := make([]trace.Trace, trace.GlanceRows)
	for i := range traces {
		traces[i] = asked(fmt.Sprint("filler", i), time.Duration(i)*time.Millisecond, "0", func(t *trace.Trace) {
			t.WorkspaceID, t.SpaceID, t.ProjectID, t.ConversationID = "w0", new("s0"), "p0", "c0"
		})
	}
	s.put(traces...)
}

// find follows the cursors to the end, and leaves out what bury added.
func (s shelf) find(scope trace.Scope, filter trace.Filter, limit int, betweenPages ...func()) (ids []string) {
	s.t.Helper()
	for req := (page.Request{Limit: limit}); ; {
		list, err := s.List(s.t.Context(), scope, filter, req)
		if err != nil {
			s.t.Fatalf("%s: %v", filter.Encode(), err)
		}
		for _, item := range list.Items {
			if item.ProjectID != "p0" {
				ids = append(ids, item.MessageID)
			}
		}
		if req.Cursor = list.NextCursor; req.Cursor == "" {
			return ids
		}
		if len(list.Items) != limit {
			s.t.Fatalf("%s: a page of %d before the last, want %d", filter.Encode(), len(list.Items), limit)
		}
		for _, do := range betweenPages {
			do()
		}
	}
}

// expect checks each filter's traces, in any order, both while they are the newest and once they are buried.
func (s shelf) expect(want map[trace.Filter]string, wantAsViewer map[trace.Filter]string) {
	s.t.Helper()
	check := func(state string, scope trace.Scope, want map[trace.Filter]string) {
		for filter, ids := range want {
			got := s.find(scope, filter, page.MaxLimit)
			if diff := cmp.Diff(strings.Fields(ids), got, cmpopts.EquateEmpty(), cmpopts.SortSlices(strings.Compare)); diff != "" {
				s.t.Errorf("%s, admin %t, %+q (-want +got):\n%s", state, scope.Admin, filter, diff)
			}
		}
	}
	check("newest", everything, want)
	check("newest", viewer, wantAsViewer)
	s.bury()
	check("buried", everything, want)
	check("buried", viewer, wantAsViewer)
}

func TestSearchFindsTextAsPeopleTypeIt(t *testing.T) {
	s := newShelf(t)
	s.put(
		asked("sales", time.Hour, "What’s  Q4\r\nRevenue in the EU?", answered("SELECT net_total\nFROM `C:\\sales`", "Up **12%** to €5")),
		asked("decoy", time.Hour, "netXtotal rose 12 points, a neutral (sign)"),
		asked("accents", time.Hour, "Cafe\u0301 sales on Hauptstraße"),
		asked("japanese", time.Hour, "東京の売上（ｑ１）"),
		asked("hindi", time.Hour, "कल की बिक्री"),
		asked("korean", time.Hour, "서울 매출"),
		asked("hebrew", time.Hour, "מה ההכנסות השנה"),
		asked("arabic", time.Hour, "ما هي المبيعات"),
		asked("russian", time.Hour, "Покажи ВЫРУЧКУ"),
	)
	want := map[trace.Filter]string{}
	for q, ids := range map[string]string{
		"REVENUE": "sales", "evenu": "sales", "  q4 \t revenue\n": "sales", "revenue q4": "", "what's": "sales",
		`"q4 revenue"`: "sales", "“q4 revenue”": "sales", `"`: "", "'; --": "",
		"net_total from": "sales", "_": "sales", "12%": "sales", "%": "sales", `c:\sales`: "sales", `\`: "sales", "€": "sales", "€5": "sales", "to €": "sales", "£": "", "qbl": "",
		"up 12% to": "sales", "(sign)": "decoy", "eu? select": "", "\x00": "sales decoy accents japanese hindi korean hebrew arabic russian",
		"q4": "sales", "eu": "sales decoy", "zq": "", "x": "decoy", "5": "sales", "af": "accents", "fé": "accents", "\xff": "",
		"café": "accents", "CAFÉ": "accents", "cafe": "", "strasse": "accents", "straße": "accents",
		"東京": "japanese", "東": "japanese", "売": "japanese", "京の売上": "japanese", "京東": "", "Q1": "japanese", `"売上"`: "japanese", "कल": "hindi", "क्र": "hindi", "上(": "japanese",
		"매출": "korean", "הכנסות": "hebrew", "כנ": "hebrew", "مبيع": "arabic", "выручк": "russian", "ру": "russian", "ку": "russian", "ур": "",
	} {
		want[trace.Filter{Q: q}] = ids
	}
	s.expect(want, nil)
}

func TestViewerCannotMatchAPrivateAnswerOrAnotherProject(t *testing.T) {
	s := newShelf(t)
	s.put(
		asked("private", time.Hour, "Top salary", answered("SELECT pay", "Żaneta earns 91, 秘密, ещё"), func(t *trace.Trace) { t.Private = true }),
		asked("elsewhere", time.Hour, "Top salary", func(t *trace.Trace) { t.ProjectID = "p2" }),
	)
	s.expect(
		map[trace.Filter]string{{Q: "earns"}: "private", {Q: "91"}: "private", {Q: "ещ"}: "private", {Q: "salary"}: "private elsewhere"},
		map[trace.Filter]string{
			{}: "private", {Q: "salary"}: "private", {Q: "select pay"}: "private", {ProjectID: "p2"}: "",
			{Q: "earns"}: "", {Q: "91"}: "", {Q: "ещ"}: "", {Q: "秘"}: "", {Q: ","}: "",
		})
	if got := s.find(trace.Scope{}, trace.Filter{}, 10); got != nil {
		t.Errorf("a viewer of no project sees %v", got)
	}
	wide := trace.Scope{ProjectIDs: append(strings.Fields(strings.Repeat("other ", 100)), "p2")}
	if got := s.find(wide, trace.Filter{Q: "salary"}, 10); !slices.Equal(got, []string{"elsewhere"}) {
		t.Errorf("a viewer of many projects sees %v", got)
	}
}

func TestEachFilterNarrows(t *testing.T) {
	s := newShelf(t)
	s.put(
		asked("a", time.Hour, "Orders by region?", func(t *trace.Trace) {
			t.UserID, t.Rating, t.LatencyMS = new("7"), new(trace.Up), new(int64(900))
			t.Steps = []trace.Step{{Name: trace.QueryStep, Output: trace.Output{RowCount: new(int64(0))}}}
		}),
		asked("b", 48*time.Hour, "Show orders per region", func(t *trace.Trace) {
			t.WorkspaceID, t.SpaceID, t.ProjectID, t.ConversationID, t.UserID = "w2", new("s2"), "p2", "c2", new("7")
			t.Status, t.ErrorType, t.Rating, t.LatencyMS = trace.Failed, new("TIMEOUT"), new(trace.Down), new(int64(0))
		}),
		asked("c", 400*24*time.Hour, "Refunds", func(t *trace.Trace) {
			t.Source, t.SpaceID = "genie_one", nil
			t.AddGap(trace.PartRows, trace.Expired)
		}),
	)
	if err := s.SetName(t.Context(), "w1", "7", "Ana.Ruiz-Paz@simulated.example", 0); err != nil {
		t.Fatal(err)
	}
	newest, err := s.List(t.Context(), everything, trace.Filter{}, page.Request{})
	if err != nil {
		t.Fatal(err)
	}
	s.expect(map[trace.Filter]string{
		{}: "a b c", {Source: " Genie_One "}: "c", {WorkspaceID: "w2"}: "b", {ProjectID: "P1"}: "a c", {ProjectID: "s1"}: "",
		{SpaceID: "https://dbc.example/genie/rooms/s2?o=1"}: "b", {ConversationID: "c2"}: "b",
		{User: "7"}: "a b", {User: "ana.ruiz-paz@Simulated.example"}: "a", {User: "nobody"}: "", {User: `""`}: "",
		{User: "A. R. <ana.ruiz-paz@simulated.example>"}: "a", {User: "MAILTO:ana.ruiz-paz@simulated.example"}: "a",
		{User: " ANA  Ruiz-Paz"}: "a", {User: "Ana Ruiz"}: "",
		{Status: "failed"}: "b", {ErrorType: "TIMEOUT"}: "b",
		{Rating: "UP"}: "a", {Rating: "down"}: "b", {Rating: "any"}: "a b", {Rating: "none"}: "c",
		{Partial: "true"}: "c", {Partial: "false"}: "a b", {EmptyResult: "true"}: "a", {EmptyResult: "false"}: "b c",
		{HasQuery: "true"}: "a", {HasQuery: "false"}: "b c",
		{MinLatencyMS: "0"}: "a b", {MinLatencyMS: "900"}: "a", {MinLatencyMS: "901"}: "",
		{QuestionKey: fmt.Sprint(newest.Items[0].QuestionKey)}: "a b",
		{From: "2d"}: "a b", {To: "2d"}: "c", {From: "2027-03-08", To: "2027-03-08"}: "b",
		{Q: "orders", Rating: "any", From: "1d"}: "a", {Q: "orders", User: "7", Status: "FAILED"}: "b", {Q: "refunds", To: "1d"}: "c",
	}, map[trace.Filter]string{{User: "7"}: "a", {Rating: "any"}: "a"})
}

func TestBadFiltersNameTheirField(t *testing.T) {
	s := newShelf(t)
	for field, filter := range map[string]trace.Filter{
		"q": {Q: strings.Repeat("x", 501)}, "source": {Source: "slack"}, "rating": {Rating: "5"}, "partial": {Partial: "maybe"},
		"has_query": {HasQuery: "2"}, "min_latency_ms": {MinLatencyMS: "-1"}, "question_key": {QuestionKey: "x"},
		"from": {From: "1d", To: "2d"}, "to": {To: "01/02/2027"}, "user": {User: "a\x00"}, "space_id": {SpaceID: "\xff"},
	} {
		_, err := s.List(t.Context(), everything, filter, page.Request{})
		if !problem.Is(err, http.StatusUnprocessableEntity) || problem.As(err).Field != field {
			t.Errorf("%+q gave %v, want a refusal of %s", filter, err, field)
		}
	}
}

// The words are spread so that between them they take every way through the finder.
func TestPagesHoldEveryMatchOnceAndInOrder(t *testing.T) {
	s := newShelf(t)
	var traces []trace.Trace
	for i := range 13_000 {
		ago, question := time.Duration(i/2)*2*time.Hour, "always" // in pairs that share a time
		if i >= 10_000 {
			ago, question = 600*24*time.Hour+time.Duration(i/2)*time.Second, question+" burst"
		}
		for n, has := range []bool{i%400 == 7, i%20 == 0, i > 2000 && i%2 == 0, i > 1600 && i < 4300} {
			if has {
				question += []string{" seldom", " often", " formerly", " lately"}[n]
			}
		}
		traces = append(traces, asked(fmt.Sprint(i), ago, question))
	}
	slices.SortFunc(traces, func(a, b trace.Trace) int {
		if a.OccurredAt.Equal(b.OccurredAt) {
			return slices.Compare(a.ID[:], b.ID[:])
		}
		return a.OccurredAt.Compare(b.OccurredAt)
	})
	s.put(traces...)
	late := 0
	limits := map[string]int{"always": 1000, "always seldom": 3, "lately": 800, "often": 100, "formerly": 900, "burst": 700}
	for _, word := range slices.Sorted(maps.Keys(limits)) { // "always" first, since the late turns of "always seldom" match it
		var want []string
		for _, t := range slices.Backward(traces) {
			if strings.Contains(t.Question, word) {
				want = append(want, t.MessageID)
			}
		}
		got := s.find(everything, trace.Filter{Q: word}, limits[word], func() { // newer turns arrive while someone pages
			late++
			s.put(asked(fmt.Sprint("late", late), -time.Minute, word))
		})
		if !slices.Equal(got, want) {
			t.Errorf("%s: got %d traces, want %d, or their order differs", word, len(got), len(want))
		}
	}
}

func TestTheSearchIndexHoldsTheExpressionsThatAreLookedUp(t *testing.T) {
	s := newShelf(t)
	err := pgx.BeginFunc(t.Context(), s.pool, func(tx pgx.Tx) error {
		_, err := tx.Exec(t.Context(), "SET LOCAL enable_seqscan = off")
		for _, condition := range []string{trace.TagsColumn + " && '{up}'", trace.WeekColumn + " && '{2027-03-08}'"} {
			var plan string
			if err == nil {
				err = tx.QueryRow(t.Context(), "EXPLAIN (FORMAT JSON) SELECT * FROM traces t WHERE "+condition).Scan(&plan)
			}
			if !strings.Contains(plan, "traces_search") {
				t.Errorf("no index serves %s", condition)
			}
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
}
