package main

import (
	"net/http"
	"os"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/genietrail/genietrail/internal/api"
	"github.com/genietrail/genietrail/internal/apptest"
	fake "github.com/genietrail/genietrail/internal/fakeworkspace"
	"github.com/genietrail/genietrail/internal/postgres/pgtest"
	tracetable "github.com/genietrail/genietrail/sync/table"
)

type withDatabase struct{ *testing.M }

func (m withDatabase) Run() int { return pgtest.Run(m.M) }

func TestMain(m *testing.M) {
	testscript.Main(withDatabase{m}, map[string]func(){"genietrail": func() { os.Exit(run()) }})
}

// TestScripts runs each script of testdata/script against a service of its own, with two simulated workspaces.
func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir: "testdata/script", Setup: setUpScript,
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"capture": capture, "workspace": changeWorkspace, "database-damaged": damageDatabase},
	})
}

func setUpScript(env *testscript.Env) error {
	e := apptest.New(env.T().(testing.TB))
	env.Values["env"] = e
	mux := http.NewServeMux()
	api.Mount(mux, e.App, e.Config.Log, "test")
	// Work is done only when a command asks after a run, so one that does not wait finds its run still queued.
	env.Setenv("GENIETRAIL_URL", e.Serve(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method != http.MethodGet {
			e.Clock.Advance(time.Second)
		} else if strings.HasPrefix(r.URL.Path, "/api/v1/runs/") {
			if err := e.App.Settle(e.Ctx); err != nil {
				e.T.Error(err)
			}
		}
		mux.ServeHTTP(w, r)
	})))
	other, otherHost := e.AddWorkspace(fake.Options{WorkspaceID: "2222", Token: "dapi-other"})
	env.Vars = append(env.Vars,
		"GENIETRAIL_TOKEN="+apptest.AdminToken, "HOME="+env.WorkDir, "HOST="+e.Host, "TOKEN="+fake.DefaultToken, "OTHER="+otherHost,
		"STRANGER="+e.Serve(http.NotFoundHandler()), "CLIENT_ID="+fake.DefaultClientID, "CLIENT_SECRET="+fake.DefaultClientSecret,
		"OTHER_SALES="+other.AddSpace(fake.SpaceSpec{Title: "Sales"}).ID, "SALES="+fillWorkspace(e).ID)
	return nil
}

func fillWorkspace(e *apptest.Env) (sales *fake.Space) {
	add := func(title string) *fake.Space { return e.Workspace.AddSpace(fake.SpaceSpec{Title: title}) }
	add("sandbox-one")
	add("Treasury").SetCanManage(false)
	add("売上\x1b[2J\u009b\u202e分析").StartAgent(e.Clock.Ago(3 * time.Hour)).Ask(fake.Answered("Wide \x1b]0;title\a\rquestion", "Wide \u009banswer"))
	sales = add("Sales")
	sales.StartChat(e.Clock.Ago(time.Hour)).Ask(fake.Answered("Riders by route", "North Sound carried 91,555.")).Rate(fake.Down, "Last year's figure")
	sales.StartChat(e.Clock.Ago(2 * time.Hour)).Ask(fake.Exchange{Question: "And fuel?", Status: fake.Failed, Error: "Column fuel not found"})
	sales.StartChat(e.Clock.Ago(30 * 24 * time.Hour)).Ask(fake.Answered("An old question", "An old answer"))
	return sales
}

// capture NAME PATTERN sets a variable to the pattern's group in the last standard output.
func capture(ts *testscript.TestScript, _ bool, args []string) {
	match := regexp.MustCompile(args[1]).FindStringSubmatch(ts.ReadFile("stdout"))
	if match == nil {
		ts.Fatalf("standard output has no match for %s", args[1])
	}
	ts.Setenv(args[0], match[1])
}

// changeWorkspace does in the first workspace what its argument says.
func changeWorkspace(ts *testscript.TestScript, _ bool, args []string) {
	e := ts.Value("env").(*apptest.Env)
	sales := e.Workspace.Space(ts.Getenv("SALES"))
	switch args[0] {
	case "add-space":
		e.Workspace.AddSpace(fake.SpaceSpec{Title: args[1]})
	case "add-30-spaces":
		for i := range 30 {
			e.Workspace.AddSpace(fake.SpaceSpec{Title: "Branch " + strconv.Itoa(i)})
		}
	case "ask":
		sales.StartChat(time.Time{}).Ask(fake.Answered(args[1], "An answer"))
	case "ask-1100":
		chat := sales.StartChat(time.Time{})
		for range 1100 {
			chat.Ask(fake.Exchange{Question: "Many", Answer: "An answer"})
		}
	case "trace-table":
		query := fake.Answered("", "").Queries[0]
		fake.NewTraceTable(e.Workspace).Write(e.Workspace.GenieOne(fake.TracedTurn{Question: "Riders?", Calls: []fake.Call{{Query: &query}}})...)
		_, err := e.App.SetTraceTable(e.Ctx, e.Admin, args[1], tracetable.Input{Table: fake.SpansTable, WarehouseID: fake.DefaultWarehouseID})
		ts.Check(err)
		e.Settle()
	case "lose-warehouse":
		e.Workspace.SetWarehouse(fake.Warehouse{CannotUse: true})
		e.Pass(time.Hour)
	case "lose-scope":
		e.Workspace.SetSwitches(fake.Switches{ScopeMissing: true})
	default:
		ts.Fatalf("the workspace cannot %s", args[0])
	}
}

// damageDatabase leaves the traces fit to list, but not to read whole.
func damageDatabase(ts *testscript.TestScript, _ bool, _ []string) {
	e := ts.Value("env").(*apptest.Env)
	_, err := e.Pool.Exec(e.Ctx, `UPDATE trace_steps SET steps = '7'`)
	ts.Check(err)
}
