//go:build spark

package table_test

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/genietrail/genietrail/internal/apptest"
	fake "github.com/genietrail/genietrail/internal/fakeworkspace"
)

func TestRealSparkGivesTheSameTracesAsTheSimulation(t *testing.T) {
	s := connect(apptest.New(t))
	company := fake.NewCompany(s.Workspace, 1)
	s.TraceTable = company.TraceTable()
	audit := company.AddBlindSpot()
	addAwkwardRows(s)
	s.turnOn(withAuditLog())
	s.backfill("", "")
	want := s.content()
	if len(want) < 300 {
		t.Fatalf("the simulation gave only %d traces", len(want))
	}
	wantEvents := auditEvents(s)
	if len(wantEvents) < 100 {
		t.Fatalf("the simulation gave only %d events", len(wantEvents))
	}
	front := startSpark(s, audit.Rows())

	for _, schema := range []string{"changes", "deletions"} {
		onSpark := connect(apptest.New(t))
		onSpark.Workspace.Intercept(front)
		in := usual()
		for name, words := range map[string]string{".nothing_otel_spans": "not found", ".gateway_otel_annotations": "other columns"} {
			in.Table = "spark_catalog." + schema + name
			_, err := onSpark.App.SetTraceTable(t.Context(), onSpark.Admin, onSpark.ConnectionID, in)
			contains(t, fmt.Sprint(err), words)
		}
		in.Table = "spark_catalog." + schema + ".gateway_otel_spans"
		onSpark.turnOn(in)
		equal(t, "error of the backfill", onSpark.backfill("", "").Error, nil)
		equal(t, "traces from "+schema, onSpark.content(), want)
		onSpark.Workspace.ResetRequests()
		onSpark.read()
		equal(t, "statements of a read that finds nothing new", onSpark.Workspace.Requests().ByEndpoint[fake.PostStatement], 2)
		in.AuditLog = true
		onSpark.Clock.Advance(s.Clock.Now().Sub(onSpark.Clock.Now()))
		onSpark.turnOn(in)
		equal(t, "events of the audit log", auditEvents(onSpark), wantEvents)
	}
	t.Logf("%d traces and %d events agree", len(want), len(wantEvents))
}

func auditEvents(s scene) []string {
	rows, _ := s.Pool.Query(s.Ctx, "SELECT e::text FROM audit_log_events e ORDER BY event_id")
	events, err := pgx.CollectRows(rows, pgx.RowTo[string])
	s.Must(err)
	return events
}

func addAwkwardRows(s scene) {
	other, _ := s.AddWorkspace(fake.Options{WorkspaceID: "77"})
	s.write(other.GenieOne(s.riders(time.Hour)))
	s.write(s.Workspace.Gateway(fake.GatewayCall{Service: "not-named", Model: "m"}))
	turn := s.riders(time.Hour + 2*time.Second)
	turn.Documented, turn.Question = true, "売上 <b>\"'\\ 🙂\nline"
	twice, rootless := s.write(s.Workspace.GenieCode(turn)), s.Workspace.GenieOne(turn)
	rootless[0].Dropped = 1
	s.Write(append(rootless.Steps(), twice...)...)
	asText, deleted := fake.Thumb(twice, true, "", s.Clock.Now()), fake.Thumb(rootless, true, "", s.Clock.Ago(time.Minute))
	asText.Value = "true"
	s.Annotate(asText, asText, deleted, deleted.Deleted(s.Clock.Now()))
}

// startSpark loads the scene's rows into Spark, and returns a hook that has Spark answer every statement.
func startSpark(s scene, audit []fake.AuditRow) func(http.ResponseWriter, *http.Request) bool {
	python := os.Getenv("SPARK_PYTHON")
	if python == "" {
		s.T.Fatal("set SPARK_PYTHON to a Python that has pyspark 4.1, and put Java on the PATH")
	}
	dir := s.T.TempDir()
	spans, annotations := s.Rows()
	writeLines(s, filepath.Join(dir, "spans.jsonl"), spans)
	writeLines(s, filepath.Join(dir, "annotations.jsonl"), annotations)
	writeLines(s, filepath.Join(dir, "audit.jsonl"), audit)
	cmd := exec.Command(python, "testdata/spark_front.py", dir)
	cmd.Env, cmd.Stderr = append(os.Environ(), "SPARK_LOCAL_IP=127.0.0.1", "PYSPARK_PYTHON="+python), s.T.Output()
	requests, err := cmd.StdinPipe()
	s.Must(err)
	output, err := cmd.StdoutPipe()
	s.Must(err)
	s.Must(cmd.Start())
	s.T.Cleanup(func() {
		s.Must(requests.Close())
		s.Must(cmd.Wait())
	})
	replies := bufio.NewReader(output)
	version, err := replies.ReadString('\n')
	s.Must(err)
	s.T.Log("Spark", version)

	var oneAtATime sync.Mutex
	return func(w http.ResponseWriter, r *http.Request) bool {
		if r.URL.Path != "/api/2.0/sql/statements" {
			return false
		}
		oneAtATime.Lock()
		defer oneAtATime.Unlock()
		// A pipe that breaks leaves the reply empty, which fails the read.
		_, _ = io.Copy(requests, io.MultiReader(r.Body, bytes.NewReader([]byte("\n"))))
		reply, _ := replies.ReadBytes('\n')
		w.Header().Set("Content-Type", "application/json")
		_, _ = w.Write(reply)
		return true
	}
}

func writeLines[T any](s scene, path string, rows []T) {
	var lines bytes.Buffer
	for _, row := range rows {
		s.Must(json.NewEncoder(&lines).Encode(row))
	}
	s.Must(os.WriteFile(path, lines.Bytes(), 0o600))
}
