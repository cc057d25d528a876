//go:build integration

package e2e

import (
	"encoding/csv"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/genietrail/genietrail/coverage"
	fake "github.com/genietrail/genietrail/internal/fakeworkspace"
	"github.com/genietrail/genietrail/internal/page"
	"github.com/genietrail/genietrail/internal/postgres/pgtest"
	"github.com/genietrail/genietrail/internal/servicetest"
	"github.com/genietrail/genietrail/internal/trace"
)

// rollout is an operator at the command line, with a service and `genietrail simulate`.
type rollout struct {
	*testing.T
	service *servicetest.Service
	token   string
	hosts   map[string]string // by workspace id
}

func (r rollout) run(args ...string) string {
	r.Helper()
	cmd := exec.Command(servicetest.Binary(r.T), args...)
	cmd.Env = append(os.Environ(), "GENIETRAIL_URL="+r.service.URL, "GENIETRAIL_TOKEN="+r.token, "DATABRICKS_TOKEN="+fake.DefaultToken)
	var stderr strings.Builder
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		r.Fatalf("genietrail %v: %v\n%s", args, err, stderr.String())
	}
	return string(out)
}

func (r rollout) coverage() (report coverage.Report) {
	r.Helper()
	must(r, json.Unmarshal([]byte(r.run("coverage", "--json")), &report))
	return report
}

func (r rollout) traces(filters ...string) []trace.Summary {
	r.Helper()
	var list page.List[trace.Summary]
	must(r, json.Unmarshal([]byte(r.run(append([]string{"traces", "--all", "--json"}, filters...)...)), &list))
	return list.Items
}

func (r rollout) inDatabricks(workspaceID, action string, form url.Values) {
	r.Helper()
	resp, err := http.PostForm(r.hosts[workspaceID]+"/simulation/"+action, form)
	must(r, err)
	r.equal("the status of "+action, resp.StatusCode, http.StatusOK)
}

func (r rollout) equal(what string, got, want int) {
	r.Helper()
	if got != want {
		r.Fatalf("%s: got %d, want %d", what, got, want)
	}
}

// The steps of docs/rollout.md, on two workspaces of 20 spaces.
func TestRollout(t *testing.T) {
	t.Parallel()
	database := pgtest.URL(t)
	r := rollout{T: t, service: servicetest.Start(t, database), token: servicetest.AdminToken, hosts: map[string]string{}}
	simulation := servicetest.Launch(t, []string{"simulate", "--listen=127.0.0.1:0", "--workspaces=2", "--spaces=20", "--conversations=200", "--latency=20ms"})
	var hosts []string
	simulation.Await("it names its workspaces", patience, func() bool {
		hosts = regexp.MustCompile(`http://\S+`).FindAllString(simulation.Log(), -1)
		return len(hosts) == 2
	})

	for _, host := range hosts {
		r.run("connect", host, "--ignore-rules", "sandbox*", "--max-requests-per-second", "300")
	}
	r.run("spaces", "register", "*")
	report := r.coverage()
	r.equal("registered spaces", report.Total.Registered, 36)
	for _, section := range report.Connections {
		r.hosts[section.WorkspaceID] = section.Host
	}

	toGrant, err := csv.NewReader(strings.NewReader(strings.TrimPrefix(r.run("coverage", "--state", "missing_can_manage", "--format", "csv"), "\uFEFF"))).ReadAll()
	must(t, err)
	r.equal("spaces that lack CAN MANAGE", len(toGrant)-1, 2)
	for _, row := range toGrant[1:] {
		r.inDatabricks(strings.TrimPrefix(row[1], "'"), "grant", url.Values{"space": {row[2]}})
	}
	r.run("sync")
	r.equal("spaces that still lack it", r.coverage().Total.States[coverage.MissingCanManage], 0)

	r.run("backfill", "*", "--from", "90d", "--no-wait")
	if r.service.Idle() {
		t.Fatal("the backfills ended before the restart")
	}
	must(t, r.service.Terminate())
	r.service = servicetest.Start(t, database)
	r.service.Await("the backfills end", patience, r.service.Idle)
	backfilled := len(r.traces("--from", "89d", "--to", "1d"))
	r.run("backfill", "*", "--from", "90d")
	r.equal("turns after a backfill without a restart", len(r.traces("--from", "89d", "--to", "1d")), backfilled)

	old := r.traces("--to", "30d", "--rating", "none")[0]
	r.inDatabricks(old.WorkspaceID, "ask", url.Values{"conversation": {old.ConversationID}, "question": {"And by ferry route?"}})
	r.inDatabricks(old.WorkspaceID, "rate", url.Values{"message": {old.MessageID}, "rating": {"down"}, "comment": {"Too low"}})
	r.run("sync", *old.SpaceID)
	if shown := r.run("traces", old.ID.String()); !strings.Contains(shown, "Too low") {
		t.Errorf("the rating is missing from:\n%s", shown)
	}

	complaint := r.traces("--user", *old.UserName, "-q", "ferry route")
	r.equal("turns that fit the complaint", len(complaint), 1)
	if shown := r.run("traces", complaint[0].ID.String()); !regexp.MustCompile(`(?s)SELECT route.*North Sound +48210.*How widespread`).MatchString(shown) {
		t.Errorf("the SQL, the rows or the pattern is missing from:\n%s", shown)
	}

	curator := r
	curator.token = strings.TrimSpace(r.run("tokens", "create", "curator", "--project", *old.SpaceID))
	r.equal("the curator's spaces", curator.coverage().Total.Visible, 1)
	r.equal("the curator's turns", len(curator.traces()), len(r.traces("--space", *old.SpaceID)))

	var messages atomic.Int32
	channel := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { messages.Add(1) }))
	defer channel.Close()
	r.service.Post("/alert-channels", map[string]string{"kind": "webhook", "url": channel.URL}, nil)
	r.inDatabricks(old.WorkspaceID, "revoke", nil)
	r.run("sync", "--no-wait")
	r.service.Await("the alert arrives", patience, func() bool { return messages.Load() > 0 })
	var alerts page.List[struct{ Kind string }]
	r.service.Get("/alerts", &alerts)
	r.equal("alerts", len(alerts.Items), 1)
	r.equal("messages", int(messages.Load()), 1)
}
