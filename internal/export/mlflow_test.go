//go:build mlflow

package export_test

import (
	"cmp"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/genietrail/genietrail/internal/apptest"
	"github.com/genietrail/genietrail/internal/export"
	fake "github.com/genietrail/genietrail/internal/fakeworkspace"
	"github.com/genietrail/genietrail/internal/trace"
	"github.com/genietrail/genietrail/inventory"
	"github.com/genietrail/genietrail/sync/table"
)

// startMLflow runs the server that the variable MLFLOW names, on loopback, and returns its address.
func startMLflow(e *apptest.Env) string {
	if os.Getenv("MLFLOW") == "" {
		e.T.Fatal("set MLFLOW to the path of the mlflow command")
	}
	free, err := net.Listen("tcp", "127.0.0.1:0")
	e.Must(err)
	e.Must(free.Close())
	address, dir := free.Addr().(*net.TCPAddr), e.T.TempDir()
	server := exec.Command(os.Getenv("MLFLOW"), "server", "--host", "127.0.0.1", "--port", fmt.Sprint(address.Port), "--workers", "1",
		"--backend-store-uri", "sqlite:///mlflow.db", "--uvicorn-opts", "--no-access-log")
	server.Dir, server.Stderr, server.SysProcAttr = dir, e.T.Output(), &syscall.SysProcAttr{Setpgid: true}
	server.Env = append(os.Environ(), "MLFLOW_DISABLE_TELEMETRY=true", "DO_NOT_TRACK=true", "MLFLOW_SERVER_ENABLE_JOB_EXECUTION=false")
	e.Must(server.Start())
	ended := make(chan struct{})
	go func() {
		_ = server.Wait() // its output says why
		close(ended)
	}()
	e.T.Cleanup(func() {
		_ = syscall.Kill(-server.Process.Pid, syscall.SIGKILL) // with its worker
		<-ended
	})
	for tick := time.Tick(200 * time.Millisecond); ; {
		select {
		case <-ended:
			e.T.Fatal("MLflow did not start")
		case <-tick:
		}
		if reply, err := http.Get("http://" + address.String() + "/health"); err == nil {
			e.Must(reply.Body.Close())
			return "http://" + address.String()
		}
	}
}

type mlflowTrace struct {
	Info struct {
		State    string
		Metadata map[string]string `json:"trace_metadata"`
	} `json:"trace_info"`
	Spans []mlflowSpan
}

type mlflowSpan struct {
	Name       string
	ID         string `json:"span_id"`
	ParentID   string `json:"parent_span_id"`
	Attributes []struct {
		Key   string
		Value struct {
			Text string `json:"string_value"`
		}
	}
}

func (s mlflowSpan) attribute(key string) string {
	for _, attribute := range s.Attributes {
		if attribute.Key == key {
			return attribute.Value.Text
		}
	}
	return ""
}

func TestMLflowReadsTheDemosTraces(t *testing.T) {
	e := apptest.New(t)
	mlflow := startMLflow(e)
	fake.NewCompany(e.Workspace, 1)
	e.Connect(inventory.Input{IgnoreRules: new("sandbox-*"), SyncPaused: new(true), ScanPaused: new(true)})
	_, err := e.App.SetTraceTable(e.Ctx, e.Admin, e.ConnectionID, table.Input{Table: fake.SpansTable, WarehouseID: fake.DefaultWarehouseID, Services: []string{fake.CompanyService}})
	e.Must(err)
	e.Settle()
	d, err := e.App.CreateDestination(e.Ctx, e.Admin, export.Input{Kind: "otlp", URL: mlflow + "/v1/traces", Headers: map[string]string{"x-mlflow-experiment-id": "0"}})
	e.Must(err)
	if result, err := e.App.TestDestination(e.Ctx, e.Admin, d.ID); err != nil || !result.OK {
		t.Fatalf("the test failed: %v, %s", err, *cmp.Or(result.Error, new("")))
	}
	stored := e.Traces()
	e.Await(e.App.Replay(e.Ctx, e.Admin, d.ID, "", "", false))
	e.Pass(25 * time.Hour)
	d, err = e.App.Destination(e.Ctx, e.Admin, d.ID)
	e.Must(err)
	if len(stored) == 0 || d.Sent < int64(len(stored)) || d.Rejected > 0 {
		t.Fatalf("%d of %d traces were sent, and %d rejected: %s", d.Sent, len(stored), d.Rejected, *cmp.Or(d.LastError, new("")))
	}
	for _, want := range stored {
		var got struct{ Trace mlflowTrace }
		reply, err := http.Get(mlflow + "/api/3.0/mlflow/traces/get?trace_id=tr-" + hex.EncodeToString(want.ID[:]))
		e.Must(err)
		e.Must(json.NewDecoder(reply.Body).Decode(&got))
		e.Must(reply.Body.Close())
		if compareWithMLflow(t, got.Trace, want); t.Failed() {
			t.Fatalf("MLflow has %+v", got.Trace)
		}
	}
	t.Logf("read back %d traces", len(stored))
}

func compareWithMLflow(t *testing.T, got mlflowTrace, want trace.Trace) {
	want.Redact()
	want.DropRows()
	at := slices.IndexFunc(got.Spans, func(s mlflowSpan) bool { return s.ParentID == "" })
	if at < 0 {
		t.Fatalf("MLflow has no root span for %q", want.Question)
	}
	root := got.Spans[at]
	equal(t, "question", root.attribute("mlflow.spanInputs"), want.Question)
	if want.Answer != nil {
		equal(t, "answer", root.attribute("mlflow.spanOutputs"), *want.Answer)
	}
	equal(t, "session", strings.Trim(got.Info.Metadata["mlflow.trace.session"], `"`), want.ConversationID) // MLflow keeps it as JSON
	equal(t, "failed", got.Info.State == "ERROR", want.Status == trace.Failed)

	tree, wantTree := []string{}, []string{"AGENT invoke_agent " + want.AgentName}
	for _, span := range got.Spans {
		if span.ID == root.ID || span.ParentID == root.ID {
			tree = append(tree, span.attribute("mlflow.spanType")+" "+span.Name)
		}
	}
	for _, step := range want.Steps {
		wantTree = append(wantTree, map[trace.StepType]string{trace.ToolStep: "TOOL execute_tool ", trace.CompletionStep: "LLM "}[step.Type]+step.Name)
	}
	equal(t, "the root and its children", slices.Sorted(slices.Values(tree)), slices.Sorted(slices.Values(wantTree)))
}
