//go:build integration

package e2e

import (
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/genietrail/genietrail/coverage"
	fake "github.com/genietrail/genietrail/internal/fakeworkspace"
	"github.com/genietrail/genietrail/internal/page"
	"github.com/genietrail/genietrail/internal/postgres/pgtest"
	"github.com/genietrail/genietrail/internal/secret"
	"github.com/genietrail/genietrail/internal/servicetest"
	"github.com/genietrail/genietrail/inventory"
)

const debugLevel = "GENIETRAIL_LOG_LEVEL=debug"

// installation is `genietrail serve --policy auto_register` on a private database, across its restarts.
type installation struct {
	*servicetest.Service
	store
	dir       string
	args, env []string
	pastLogs  string
}

func install(t *testing.T, args []string, env ...string) *installation {
	dir := servicetest.DataDir(t)
	in := &installation{
		store: store{t, "postgres://genietrail@/genietrail?host=" + filepath.Join(dir, "postgres")}, dir: dir,
		args: append([]string{"serve", "--policy", "auto_register", "--data-dir", dir}, args...), env: append(env, debugLevel),
	}
	in.start()
	return in
}

func (in *installation) start() {
	if in.Service != nil {
		in.pastLogs += in.Log()
	}
	service := servicetest.Launch(in.t, in.args, in.env...).Ready()
	in.t.Cleanup(func() { _ = service.Terminate() }) // its database must have stopped before the directory goes
	in.Service, service.Token = service, in.file("admin-token")
}

func (in *installation) restart() {
	in.t.Helper()
	must(in.t, in.Terminate())
	in.start()
}

func (in *installation) file(name string) string {
	content, err := os.ReadFile(filepath.Join(in.dir, name))
	must(in.t, err)
	return strings.TrimSpace(string(content))
}

func (in *installation) connections() (paths []string) {
	var list page.List[struct{ ID string }]
	in.Get("/connections", &list)
	for _, conn := range list.Items {
		paths = append(paths, "/connections/"+conn.ID)
	}
	return paths
}

func (in *installation) wantSecretsKept() {
	in.t.Helper()
	own := []string{in.Token, in.file("secret-key")}
	conn := in.connections()[0]
	for _, path := range []string{"/connections", conn, conn + "/spaces", "/runs", "/coverage", "/traces", "/projects", "/audit-log"} {
		var reply json.RawMessage
		in.Get(path, &reply)
		wantNoCredential(in.t, "the reply to "+path, string(reply), own...)
	}
	dump, err := exec.Command("pg_dump", in.url).CombinedOutput()
	if err != nil || !strings.Contains(string(dump), marker) {
		in.t.Fatalf("pg_dump gave no traces: %v\n%.500s", err, dump)
	}
	wantNoCredential(in.t, "the dump", string(dump), own...)
	wantCleanLog(in.t, in.pastLogs+in.Log(), own...)
}

func wantNoCredential(t *testing.T, where, text string, more ...string) {
	t.Helper()
	for _, credential := range append(more, fake.DefaultToken, fake.DefaultClientSecret, fake.OAuthTokenPrefix) {
		inBase64 := base64.StdEncoding.EncodeToString([]byte(credential[:len(credential)/3*3]))
		for _, form := range []string{credential, hex.EncodeToString([]byte(credential)), inBase64} {
			if strings.Contains(text, form) {
				t.Errorf("%s holds the credential %q as %q", where, credential, form)
			}
		}
	}
}

func wantCleanLog(t *testing.T, log string, credentials ...string) {
	t.Helper()
	wantNoCredential(t, "the log", log, credentials...)
	if line := regexp.MustCompile(`.*` + marker + `.*`).FindString(log); line != "" {
		t.Errorf("the log holds users' content: %s", line)
	}
}

func TestServeImportsAWeekUnattendedAndKeepsSecrets(t *testing.T) {
	t.Parallel()
	for name, start := range map[string]func(t *testing.T, host string) *installation{
		"token": func(t *testing.T, host string) *installation {
			return install(t, nil, "DATABRICKS_HOST="+host, "DATABRICKS_TOKEN="+fake.DefaultToken)
		},
		"OAuth": func(t *testing.T, host string) *installation {
			return install(t, nil, "DATABRICKS_HOST="+host, "DATABRICKS_CLIENT_ID="+fake.DefaultClientID, "DATABRICKS_CLIENT_SECRET="+fake.DefaultClientSecret)
		},
		"profile": func(t *testing.T, host string) *installation {
			file := filepath.Join(t.TempDir(), "databrickscfg")
			must(t, os.WriteFile(file, fmt.Appendf(nil, "[prod]\nhost = %s\ntoken = %s\n", host, fake.DefaultToken), 0o600))
			return install(t, []string{"--profile", "prod"}, "DATABRICKS_CONFIG_FILE="+file)
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorkspace(t, fake.Options{})
			space := w.addSpace(5, 2)
			w.start(space, 7*day-time.Hour)
			w.start(space, 30*day).Conversation.Ask(w.exchange())
			in := start(t, w.url)
			in.await(w.turnsSince(time.Now().Add(-7 * day)))
			in.wantSecretsKept()
		})
	}
}

func TestServeCarriesOnAfterRestarts(t *testing.T) {
	t.Parallel()
	const old = 60
	w := newWorkspace(t, fake.Options{})
	space, reach := w.addSpace(3, old), time.Now().Add(-7*day)
	in := install(t, nil, "DATABRICKS_HOST="+w.url, "DATABRICKS_TOKEN="+fake.DefaultToken)
	conn := in.connections()[0]
	in.Patch(conn, inventory.Input{MaxRequestsPerSecond: new(100.0)}, nil)
	in.await(w.turnsSince(reach))

	t.Log("Scan now finds a new space, and Sync now a new turn")
	w.addSpace(2, 0)
	awaitRun(t, in.Service, startRun(in.Service, conn+"/scan"))
	in.await(w.turnsSince(reach))
	in.Await("the first syncs end", patience, in.Idle)
	w.start(space, 0)
	if run := awaitRun(t, in.Service, startRun(in.Service, conn+"/sync")); run.TurnsImported != 1 {
		t.Errorf("Sync now imported %d turns, want 1", run.TurnsImported)
	}

	t.Log("a backfill goes on from its checkpoint, after SIGTERM and after SIGKILL")
	w.stallAfter(old / 3)
	backfill := startRun(in.Service, conn+"/spaces/"+space.ID+"/backfill")
	awaitReads := func(count int64) {
		in.Await("part of the backfill is stored", patience, func() bool {
			in.Get("/runs/"+backfill.ID, &backfill)
			return backfill.ConversationsRead >= count
		})
	}
	awaitReads(old / 3)
	must(t, in.Terminate())
	w.stallAfter(old / 3)
	in.start()
	awaitReads(old / 3 * 2)
	in.Kill()
	w.Intercept(nil)
	w.ResetRequests()
	in.start()
	backfill = awaitRun(t, in.Service, backfill)
	left := len(space.Conversations()) - old/3*2
	if asked := w.Requests().ByEndpoint[fake.ListMessages]; backfill.TurnsImported != old || asked != left {
		t.Errorf("it imported %d turns and last read %d conversations, want %d and %d", backfill.TurnsImported, asked, old, left)
	}
	in.await(w.turnsSince(time.Time{}))

	t.Log("the schedule brings in what was asked while the service was down")
	in.Patch(conn, inventory.Input{SyncSchedule: new("@every 2s")}, nil)
	must(t, in.Terminate())
	w.start(space, 0)
	in.start()
	in.await(w.turnsSince(time.Time{}))
	in.wantSecretsKept()

	t.Log("a workspace that a person disconnected stays so")
	must(t, in.Call(t.Context(), http.MethodDelete, conn, nil, nil))
	in.restart()
	if connections := in.connections(); len(connections) > 0 || !strings.Contains(in.Log(), "a person disconnected it") {
		t.Errorf("after the restart the connections are %v, or the log does not say why there are none", connections)
	}
	in.await(w.turnsSince(time.Time{}))
}

func TestServeRefusesToStartAndSaysWhy(t *testing.T) {
	t.Parallel()
	w, database := newWorkspace(t, fake.Options{}), pgtest.URL(t)
	must(t, servicetest.Start(t, database).Terminate())
	for cause, env := range map[string][]string{
		"GENIETRAIL_SECRET_KEY is not the key": {"GENIETRAIL_SECRET_KEY=" + secret.NewKey()},
		"openssl rand -base64 32":              {"GENIETRAIL_SECRET_KEY="},
		"openssl rand -hex 24":                 {"GENIETRAIL_ADMIN_TOKEN= "},
		"GENIETRAIL_SECRET_KEY: ":              {"GENIETRAIL_SECRET_KEY=" + marker},
		"rejected the credential":              {"DATABRICKS_HOST=" + w.url, "DATABRICKS_TOKEN=" + marker},
		"reach the database":                   {"GENIETRAIL_DATABASE_URL=postgres://someone:" + marker + "@/none?host=" + t.TempDir()},
	} {
		s := servicetest.Launch(t, []string{"serve"}, slices.Concat(servicetest.Environment(database), env)...)
		if err := s.Wait(); err == nil || !strings.Contains(s.Log(), cause) {
			t.Errorf("with %v it ended with %v and said %q, want %q", env, err, s.Log(), cause)
		}
		wantCleanLog(t, s.Log(), servicetest.AdminToken, servicetest.SecretKey)
	}
}

func TestDemoPrintsWorkingCommandsAndCleansUp(t *testing.T) {
	t.Parallel()
	temporary := servicetest.DataDir(t)
	demo := servicetest.Launch(t, []string{"demo"}, "TMPDIR="+temporary)
	demo.Await("the demo has introduced itself", patience, func() bool { return strings.Contains(demo.Log(), "Ctrl-C") })
	var replies string
	for _, line := range regexp.MustCompile(`(?m)^ +curl .*`).FindAllString(demo.Log(), -1) {
		reply, err := exec.Command("sh", "-c", line+" --fail").Output()
		if err != nil || len(reply) == 0 {
			t.Errorf("%s gave %v", line, err)
		}
		replies += string(reply)
	}
	for text, wanted := range map[string][]string{
		demo.Log(): {"simulated", string(coverage.MonitoringActive)},
		replies:    {`"rating":"down"`, `"execute_sql"`, `"rows":[[`, string(coverage.MissingCanManage)},
	} {
		for _, want := range wanted {
			if !strings.Contains(text, want) {
				t.Errorf("%s is not in:\n%.3000s", want, text)
			}
		}
	}
	must(t, demo.Signal(os.Interrupt))
	if left, err := os.ReadDir(temporary); err != nil || len(left) > 0 {
		t.Errorf("the demo left %v behind (%v)", left, err)
	}
}
