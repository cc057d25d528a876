package export_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/genietrail/genietrail/internal/export"
	fake "github.com/genietrail/genietrail/internal/fakeworkspace"
)

// openlayer stands in for Openlayer's API, after the paths and fields of its Go client. It takes a repeated row for a fault.
type openlayer struct {
	*endpoint
	made    map[string][]item // projects and pipelines, by the path that lists them
	rows    map[string]*openlayerRow
	updates int
	// loseReply makes the next rows arrive, but not the reply.
	loseReply bool
}

type item struct {
	ID          string `json:"id"`
	Name        string `json:"name"`
	Description string `json:"description"`
	TaskType    string `json:"taskType"`
}

type openlayerRow struct {
	InferenceID, Question, Output, Rating string
	InferenceTimestamp                    int64
	Latency, Tokens                       *int64
	Session                               string `json:"session_id"`
	Comment                               string `json:"rating_comment"`
	Context                               []string
	Steps                                 []openlayerStep
	pipeline                              string
}

type openlayerStep struct {
	Name, Type string
	Steps      []openlayerStep
}

func (s *scene) openlayer(in export.Input) *openlayer {
	o := &openlayer{made: map[string][]item{}, rows: map[string]*openlayerRow{}}
	in.Kind = "openlayer"
	o.endpoint = s.open(in, "/v1", o.take)
	return o
}

func (o *openlayer) take(w http.ResponseWriter, r *http.Request, body []byte) {
	var in struct {
		item
		Config struct{ OutputColumnName, HumanFeedbackColumnName string }
		Rows   []*openlayerRow
		Row    openlayerRow
	}
	_ = json.Unmarshal(body, &in)
	var reply any = struct{ Success bool }{true}
	mux := http.NewServeMux()
	for _, path := range []string{"/v1/projects", "/v1/projects/{id}/inference-pipelines"} {
		mux.HandleFunc("GET "+path, func(http.ResponseWriter, *http.Request) { reply = struct{ Items []item }{o.made[r.URL.Path]} })
		mux.HandleFunc("POST "+path, func(http.ResponseWriter, *http.Request) {
			in.ID = fmt.Sprint("id-", len(o.bodies))
			o.made[r.URL.Path], reply = append(o.made[r.URL.Path], in.item), in.item
		})
	}
	mux.HandleFunc("POST /v1/inference-pipelines/{id}/data-stream", func(_ http.ResponseWriter, r *http.Request) {
		for _, row := range in.Rows {
			if o.rows[row.InferenceID] != nil || in.Config.OutputColumnName != "output" {
				o.s.T.Errorf("the row of %q came twice, or without its config", row.Question)
			}
			row.pipeline, o.rows[row.InferenceID] = r.PathValue("id"), row
		}
		if o.loseReply {
			o.loseReply = false
			panic(http.ErrAbortHandler)
		}
	})
	mux.HandleFunc("GET /v1/inference-pipelines/{id}/rows/{row}", func(w http.ResponseWriter, r *http.Request) {
		if o.rows[r.PathValue("row")] == nil {
			w.WriteHeader(http.StatusNotFound)
		}
	})
	mux.HandleFunc("PUT /v1/inference-pipelines/{id}/rows", func(_ http.ResponseWriter, r *http.Request) {
		equal(o.s.T, "the feedback's column", in.Config.HumanFeedbackColumnName, "rating")
		row := o.rows[r.FormValue("inferenceId")]
		row.Rating, row.Comment, o.updates = in.Row.Rating, in.Row.Comment, o.updates+1
	})
	mux.ServeHTTP(w, r)
	_ = json.NewEncoder(w).Encode(reply)
}

func (o *openlayer) row(turn *fake.Turn) openlayerRow {
	o.s.T.Helper()
	id := o.s.Trace(turn).ID.String()
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.rows[id] == nil {
		o.s.T.Fatalf("Openlayer has no row for %q", turn.Truth().Question)
	}
	return *o.rows[id]
}

func TestOpenlayerGetsAProjectPerSpaceAndARowPerTurn(t *testing.T) {
	s := newScene(t)
	o := s.openlayer(export.Input{IncludeRows: new(true)})
	s.payroll.Rename("Ferries")
	s.Scan()
	other := s.payroll.StartChat(s.Clock.Ago(time.Minute)).Ask(fake.Answered("Salaries", "An answer"))
	turn := s.ask("Riders")
	s.Pass(settle)
	o.change(export.Input{Headers: map[string]string{"Authorization": "Bearer another"}})
	later := s.ask("Fuel")
	s.Pass(settle)

	projects := o.made["/v1/projects"]
	if len(projects) != 2 || !strings.HasPrefix(projects[0].Name, "Databricks Genie - Ferries (") || projects[0].TaskType != "llm-base" {
		t.Fatalf("the projects are %+v", projects)
	}
	equal(t, "pipeline", o.made["/v1/projects/"+projects[0].ID+"/inference-pipelines"][0].Name, "default")
	row := o.row(turn)
	if row.pipeline == o.row(other).pipeline || row.pipeline != o.row(later).pipeline {
		t.Error("the pipelines are not one to a space")
	}
	equal(t, "row", []string{row.Question, row.Output, row.Session}, []string{"Riders", "The answer to Riders", turn.Conversation.ID})
	equal(t, "time, latency and tokens", []*int64{&row.InferenceTimestamp, row.Latency, row.Tokens}, []*int64{new(s.Trace(turn).AskedAt.Unix()), new(int64(6000)), nil})
	holds(t, "the context", strings.Join(row.Context, ""), true, "| North Sound | 48210 |")
	leaf := func(name, kind string) openlayerStep { return openlayerStep{name, kind, []openlayerStep{}} }
	equal(t, "steps", row.Steps, []openlayerStep{{"Ferries", "agent", []openlayerStep{
		leaf("genie.reasoning", "chat_completion"), leaf("execute_sql", "tool"), leaf("genie.answer", "chat_completion"),
	}}})
}

func TestALateRatingUpdatesOpenlayersRow(t *testing.T) {
	s := newScene(t)
	o := s.openlayer(export.Input{})
	turn := s.ask("Riders")
	s.Pass(settle)
	after := func(change func(), rating, comment string, updates int) {
		t.Helper()
		change()
		s.syncAll()
		s.Pass(settle)
		equal(t, "rating, comment and updates", fmt.Sprint(o.row(turn).Rating, "/", o.row(turn).Comment, "/", o.updates), fmt.Sprint(rating, "/", comment, "/", updates))
	}
	after(func() { turn.Rate(fake.Down, "") }, "down", "", 1)
	after(func() { turn.Rate(fake.Down, "Wrong year") }, "down", "Wrong year", 2)
	after(func() { turn.EditQuery(0, "SELECT 1", [][]string{{"a", "1"}}) }, "down", "Wrong year", 2)
	after(turn.WithdrawRating, "", "", 3)
	o.counts(0, 0, 1)
}

func TestOpenlayerGetsNoRowTwice(t *testing.T) {
	s := newScene(t)
	o := s.openlayer(export.Input{})
	o.loseReply = true
	s.ask("One", "Two")
	s.Pass(settle)
	o.counts(2, 0, 0)
	s.Pass(time.Minute)
	o.counts(0, 0, 2)
	o.replay("", true)
	equal(t, "rows", len(slices.Collect(maps.Keys(o.rows))), 2)
}

func TestARowThatBreaksOpenlayerBlocksNoOther(t *testing.T) {
	s := newScene(t)
	rejecting, failing := s.openlayer(export.Input{}), s.openlayer(export.Input{})
	rejecting.refuse(http.StatusBadRequest, "Poison")
	failing.refuse(http.StatusInternalServerError, "Poison")
	s.ask("Poison")
	s.ask("One", "Two")
	s.Pass(settle)
	for range 3 {
		s.Pass(time.Minute)
	}
	rejecting.counts(0, 1, 2)
	failing.counts(1, 0, 2)
}
