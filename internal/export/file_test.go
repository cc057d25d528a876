package export_test

import (
	"encoding/csv"
	"encoding/json"
	"io"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf16"

	"github.com/genietrail/genietrail/internal/access"
	"github.com/genietrail/genietrail/internal/api"
	"github.com/genietrail/genietrail/internal/apptest"
	"github.com/genietrail/genietrail/internal/export"
	fake "github.com/genietrail/genietrail/internal/fakeworkspace"
)

// reader reads the API over HTTP.
type reader struct {
	s           *scene
	host, token string
}

func (s *scene) reader() reader {
	mux := http.NewServeMux()
	api.Mount(mux, s.App, s.Config.Log, "test")
	return reader{s, s.Serve(mux), apptest.AdminToken}
}

func (r reader) try(path string) (status int, body string, broken error) {
	req, err := http.NewRequestWithContext(r.s.Ctx, http.MethodGet, r.host+"/api/v1"+path, nil)
	r.s.Must(err)
	req.Header.Set("Authorization", "Bearer "+r.token)
	reply, err := http.DefaultClient.Do(req)
	r.s.Must(err)
	defer reply.Body.Close()
	content, err := io.ReadAll(reply.Body)
	return reply.StatusCode, string(content), err
}

func (r reader) get(path string, want int) string {
	r.s.T.Helper()
	status, body, err := r.try(path)
	if err != nil || status != want {
		r.s.T.Fatalf("%s gave %d, %v: %s", path, status, err, body)
	}
	return body
}

func TestEachLineIsTheTraceAsItIsReadSingly(t *testing.T) {
	s := newScene(t)
	s.Pass(time.Hour) // so that the turns follow the spaces' first versions
	s.payroll.StartAgent(s.Clock.Ago(2 * time.Minute)).Ask(fake.Answered("Salaries <b>", "They come to 91,555."))
	turn := s.ask(numbered(30)...)
	turn.Rate(fake.Down, "Wrong")
	s.syncAll()
	turn.Conversation.SetPrivate(true)
	s.syncAll()
	token, err := s.App.CreateToken(s.Ctx, s.Admin, access.TokenInput{Name: "curator", Role: "viewer", ProjectIDs: []string{*s.Space(s.ferries.ID).ProjectID}})
	s.Must(err)
	admin := s.reader()
	for r, traces := range map[reader]int{admin: 31, {s, admin.host, token.Secret}: 30} {
		file := r.get("/traces/export", http.StatusOK)
		equal(t, "lines", strings.Count(file, "\n"), traces)
		holds(t, "the file", file, true, `"result":"fail"`, `"space_version":{"number":1`)
		holds(t, "the file", file, r == admin, `"The answer to Question 0"`, "Salaries")
		for line := range strings.Lines(file) {
			var one struct{ ID string }
			s.Must(json.Unmarshal([]byte(line), &one))
			equal(t, "line", line, r.get("/traces/"+one.ID, http.StatusOK))
		}
	}
	equal(t, "filtered lines", strings.Count(admin.get("/traces/export?rating=down", http.StatusOK), "\n"), 1)
	holds(t, "the refusal", admin.get("/traces/export?rating=bad", http.StatusUnprocessableEntity), true, "rating")
	holds(t, "the refusal", admin.get("/traces/export?format=xls", http.StatusUnprocessableEntity), true, "format")
}

func TestTheSheetOpensCleanly(t *testing.T) {
	s := newScene(t)
	exchange := fake.Answered("=HYPERLINK(\"x\"),\nFähre", strings.Repeat("🚢 ", 12_000))
	exchange.UserID = 1234567890123456789
	s.ferries.StartChat(s.Clock.Ago(time.Minute)).Ask(exchange).Rate(fake.Down, "\t@SUM(A1)")
	s.syncAll()
	file, marked := strings.CutPrefix(s.reader().get("/traces/export?format=CSV", http.StatusOK), "\uFEFF")
	rows, err := csv.NewReader(strings.NewReader(file)).ReadAll()
	if err != nil || !marked || len(rows) != 2 {
		t.Fatalf("%d rows, byte order mark %v: %v", len(rows), marked, err)
	}
	cell := func(name string) string { return rows[1][slices.Index(rows[0], name)] }
	equal(t, "cells", []string{cell("question"), cell("rating_comment")[:1], cell("user_id"), cell("latency_ms"), cell("sql")},
		[]string{"'" + exchange.Question, "'", "'1234567890123456789", "6000", exchange.Queries[0].SQL})
	if length := len(utf16.Encode([]rune(cell("answer")))); length > 32767 || length < 32760 || !strings.HasSuffix(cell("answer"), "(cut)") {
		t.Errorf("the long answer has %d characters, or is not marked as cut", length)
	}
}

func TestAnExportThatBreaksOffDoesNotLookComplete(t *testing.T) {
	s := newScene(t)
	s.ferries.StartChat(s.Clock.Ago(time.Hour)).Ask(fake.Answered("Oldest", "An answer"))
	s.ask(numbered(230)...) // more than are loaded at once
	_, err := s.Pool.Exec(s.Ctx, `UPDATE trace_steps SET steps = '7' WHERE trace_id = (SELECT id FROM traces WHERE question = 'Oldest')`)
	s.Must(err)
	for _, format := range []string{"jsonl", "csv"} {
		_, body, broken := s.reader().try("/traces/export?format=" + format)
		if broken == nil || !strings.Contains(body, "Question") || !strings.HasSuffix(body, "\nINCOMPLETE: this export broke off here\n") {
			t.Errorf("the %s export ends with the error %v, in %q", format, broken, body[max(0, len(body)-80):])
		}
	}
}

func TestBenchmarkQuestionsHaveTheShapeOfASpaces(t *testing.T) {
	s := newScene(t)
	chat := s.ferries.StartChat(s.Clock.Ago(time.Minute))
	corrected := chat.Ask(fake.Exchange{Question: "Pay", Answer: "Fine", Queries: []fake.Query{{SQL: "SELECT wrong", Error: "No such column"}, {SQL: "SELECT pay\nFROM staff"}}})
	prose := chat.Ask(fake.Exchange{Question: "Hello", Answer: "Hello"})
	s.ask(numbered(5)...)
	r, id := s.reader(), s.Trace(corrected).ID.String()
	equal(t, "file", r.get("/traces/benchmark-questions?trace_ids="+id+","+id, http.StatusOK), `{"benchmarks":{"questions":[{"id":"`+strings.ReplaceAll(id, "-", "")+
		`","question":["Pay"],"answer":[{"format":"SQL","content":["SELECT pay\n","FROM staff"]}]}]}}`+"\n")
	holds(t, "the refusal", r.get("/traces/benchmark-questions?trace_ids="+s.Trace(prose).ID.String(), http.StatusUnprocessableEntity), true, "no query that ran")

	var file export.Benchmarks
	s.Must(json.Unmarshal([]byte(r.get("/traces/benchmark-questions?space_id="+s.ferries.ID, http.StatusOK)), &file))
	byID := func(a, b export.BenchmarkQuestion) int { return strings.Compare(a.ID, b.ID) }
	if questions := file.Benchmarks.Questions; len(questions) != 6 || !slices.IsSortedFunc(questions, byID) {
		t.Errorf("the space's questions are %+v", questions)
	}
}
