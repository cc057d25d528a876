package console

import (
	"fmt"
	"html"
	"net/http"
	"net/url"
	"reflect"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/genietrail/genietrail/internal/apptest"
	"github.com/genietrail/genietrail/internal/fakeworkspace"
	"github.com/genietrail/genietrail/internal/jobs"
	"github.com/genietrail/genietrail/internal/page"
	"github.com/genietrail/genietrail/internal/trace"
	"github.com/genietrail/genietrail/inventory"
)

// all returns what the pattern's one group matches, each time that it does.
func (a answer) all(pattern string) (found []string) {
	for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(a.body, -1) {
		found = append(found, html.UnescapeString(match[1]))
	}
	return found
}

func (a answer) rows() []string { return a.all(`class="row-link[^>]*>([^<]*)<`) }

func TestSpacesAreFilteredAndSortedByTheAddress(t *testing.T) {
	s := newSite(t)
	s.addSpace("Ferries", "Riders by route", "North Sound leads.")
	locked, _ := s.addSpace("Treasury", "Cash by bank", "It varies.")
	locked.SetCanManage(false)
	s.addSpace("sandbox-a", "A test", "Fine.")
	s.Connect(inventory.Input{IgnoreRules: new("sandbox-*")})
	admin := s.signedIn(apptest.AdminToken)

	for query, want := range map[string][]string{
		"":                     {"Treasury", "Ferries", "sandbox-a"},
		"sort=title":           {"Ferries", "sandbox-a", "Treasury"},
		"sort=-title":          {"Treasury", "sandbox-a", "Ferries"},
		"sort=-turns":          {"Ferries", "sandbox-a", "Treasury"},
		"state=gaps":           {"Treasury"},
		"registration=ignored": {"sandbox-a"},
		"workspace_id=1":       nil,
		"q=+FERR":              {"Ferries"},
		"q=" + url.QueryEscape(s.Host+"/genie/rooms/"+locked.ID+"?o=1"): {"Treasury"},
	} {
		if diff := cmp.Diff(want, admin.get("/?"+query).rows()); diff != "" {
			t.Errorf("?%s: %s", query, diff)
		}
	}
}

func TestBulkActionsSpanWorkspacesAndSayWhatTheyLeftOut(t *testing.T) {
	s := newSite(t)
	s.addSpace("Ferries", "Riders by route", "North Sound leads.")
	s.addSpace("sandbox-a", "A test", "Fine.")
	s.Connect(inventory.Input{Name: new("East"), Policy: new("require_approval"), IgnoreRules: new("sandbox-*")})
	west, host := s.AddWorkspace(fakeworkspace.Options{WorkspaceID: "77"})
	west.AddSpace(fakeworkspace.SpaceSpec{Title: "Ferries"})
	s.Connect(inventory.Input{Name: new("West"), Host: &host, Policy: new("require_approval")})
	admin := s.signedIn(apptest.AdminToken)
	form := url.Values{"space": admin.get("/").all(`name="space"[^>]* value="([^"]+)"`)}

	admin.post("/spaces/backfill", form).is(http.StatusConflict).shows("not registered")
	admin.post("/spaces/register", form).is(http.StatusOK)
	admin.get("/").shows("Registered 2 spaces. Left out 1: ignored by a rule")
	admin.get("/").hides("Left out")
	admin.get("/settings/tokens").shows("Databricks Genie - Ferries · East", "Databricks Genie - Ferries · West")

	form.Set("from", "03/04/2026")
	admin.post("/spaces/backfill", form).is(http.StatusUnprocessableEntity).shows("year first")
	form.Set("from", "90d")
	admin.post("/spaces/backfill", form).is(http.StatusOK)
	cancels := admin.get("/runs?kind=backfill&state=active").all(`hx-post="(/runs/[^"]+)"`)
	if len(cancels) != 2 {
		t.Fatalf("%d backfills can be cancelled, want 2", len(cancels))
	}
	admin.post(cancels[0], nil).is(http.StatusOK)
	s.Settle()
	runs, err := s.App.Runs(s.Ctx, s.Admin, jobs.Filter{Kind: "backfill"}, page.Request{})
	s.Must(err)
	if got := runs.Items; got[0].State != jobs.Cancelled || got[1].State != jobs.Succeeded {
		t.Errorf("the backfills ended %s and %s", got[0].State, got[1].State)
	}
}

func TestEachSettingsFormChangesOnlyItsOwnFields(t *testing.T) {
	s := newSite(t)
	s.addSpace("Ferries", "Riders by route", "North Sound leads.")
	s.Connect(inventory.Input{ScanPaused: new(true), IgnoreRules: new("old-*")})
	admin, path := s.signedIn(apptest.AdminToken), connectionPath(s.ConnectionID)
	want, err := s.App.Connection(s.Ctx, s.Admin, s.ConnectionID)
	s.Must(err)

	admin.post(path, url.Values{"sync_paused": {"false", "true"}}).is(http.StatusOK)
	admin.post(path, url.Values{"result_rows": {" 0 "}, "max_requests_per_second": {"2.5"}}).is(http.StatusOK)
	for field, form := range map[string]url.Values{
		"result_rows":   {"result_rows": {"1.5"}},
		"sync_schedule": {"sync_schedule": {"often"}},
		"token":         {"host": {s.Host}, "auth_type": {"pat"}, "token": {" "}, "client_id": {"left over"}},
		"client_id":     {"host": {s.Host}, "auth_type": {"oauth-m2m"}, "client_id": {""}, "client_secret": {""}},
	} {
		if got := admin.post(path, form).is(http.StatusUnprocessableEntity).Header.Get("X-Field"); got != field {
			t.Errorf("%v marks the field %q", form, got)
		}
	}
	got, err := s.App.Connection(s.Ctx, s.Admin, s.ConnectionID)
	s.Must(err)
	want.SyncPaused, want.NextSyncs, want.ResultRows, want.MaxRequestsPerSecond = true, []time.Time{}, 0, 2.5
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}

	admin.get(path).shows("Paused: it runs only").hides(fakeworkspace.DefaultToken)
	admin.get(path+"/rules-preview?ignore_rules=fer*").shows("matches 1 space", "Ferries", "stays registered")
	admin.get("/schedule-preview?scan_schedule=30+4+*+*+*").shows("04:30")
	admin.get("/schedule-preview?sync_schedule=30+4").is(http.StatusOK).shows("is not a schedule")
}

func TestEveryFilterOfTheAPIHasAFieldThatKeepsItsValue(t *testing.T) {
	s := newSite(t)
	query := url.Values{}
	for field := range reflect.TypeFor[trace.Filter]().Fields() {
		if name := field.Tag.Get("query"); name != "" {
			query.Set(name, "typed-"+name)
		}
	}
	got := s.signedIn(apptest.AdminToken).get("/traces?" + query.Encode()).shows("Check the filter")
	for name := range query {
		got.shows(`name="`+name+`"`, `value="typed-`+name+`"`)
	}
}

func TestPagingKeepsTheFilter(t *testing.T) {
	s := newSite(t)
	space, _ := s.addSpace("Ferries", "Something else", "No.")
	for i := range pageSize + 1 {
		space.StartChat(s.Clock.Ago(time.Duration(i+2) * time.Hour)).Ask(fakeworkspace.Answered(fmt.Sprintf("Turn %d", i), "It is 100% & more."))
	}
	s.Connect(inventory.Input{})
	admin := s.signedIn(apptest.AdminToken)

	first := admin.get("/traces?q=" + url.QueryEscape("100% &")).shows("<mark>100% &amp;</mark>")
	last := admin.get(first.all(`rel="next" href="([^"]+)"`)[0]).hides("Next page")
	if diff := cmp.Diff([]string{fmt.Sprintf("Turn %d", pageSize)}, last.rows()); diff != "" {
		t.Error(diff)
	}
}

func TestATraceReadsInTheOrderOfAReview(t *testing.T) {
	s := newSite(t)
	_, first := s.addSpace("Ferries", "How many sailings", "Twelve.")
	exchange := fakeworkspace.Answered("Riders by route", "North Sound carried **48,210**.")
	exchange.At = s.Clock.Ago(time.Minute)
	exchange.Queries = append([]fakeworkspace.Query{{SQL: "SELECT ridrs FROM trips", Error: "no column ridrs"}}, exchange.Queries...)
	agent := first.Conversation.Space.StartAgent(s.Clock.Ago(time.Hour))
	agent.Ask(fakeworkspace.Answered("An earlier question", "An earlier answer."))
	turn := agent.Ask(exchange)
	turn.Rate(fakeworkspace.Down, "")
	s.Connect(inventory.Input{})
	admin, path := s.signedIn(apptest.AdminToken), tracePath(s.Trace(turn).Summary)

	for path, parts := range map[string][]string{
		path:                   {"Riders by route</h1>", "the model generated", `<span class="k">SELECT</span>`, "Genie went on", "no column ridrs", "48210", "<strong>48,210</strong>", "Thumbs down", "Tokens", "Unknown"},
		path + "/conversation": {"2 stored turns", "An earlier question", "An earlier answer", "Riders by route", "48,210"},
	} {
		rest := admin.get(path).hides("How many sailings").body
		for _, part := range parts {
			var found bool
			if _, rest, found = strings.Cut(rest, part); !found {
				t.Fatalf("%s: %q is missing or out of order", path, part)
			}
		}
	}
}

func TestAFigureLeadsToAsManyTracesAsItCounts(t *testing.T) {
	s := newSite(t)
	space, liked := s.addSpace("Ferries", "Riders by route", "North Sound leads.")
	liked.Rate(fakeworkspace.Up, "")
	space.StartChat(s.Clock.Ago(30*time.Hour)).Ask(fakeworkspace.Answered("Riders by route", "South Bay leads.")).Rate(fakeworkspace.Down, "")
	space.StartChat(s.Clock.Ago(50 * time.Hour)).Ask(fakeworkspace.Exchange{Question: "Why", Status: fakeworkspace.Failed, Error: "no"})
	s.Connect(inventory.Input{})
	admin := s.signedIn(apptest.AdminToken)

	got := admin.get("/insights?show=days").shows("33.3%", "50%", "2 rated")
	links := regexp.MustCompile(`href="(/traces\?[^"]+)">(\d+) of (\d+)</a>\s*<a [^>]*href="([^"]+)"`).FindAllStringSubmatch(got.body, -1)
	checked := 0
	for _, link := range links {
		if link[3] == "0" {
			continue
		}
		checked++
		of, count := admin.get(html.UnescapeString(link[1])).rows(), admin.get(html.UnescapeString(link[4])).rows()
		if fmt.Sprint(len(count)) != link[2] || fmt.Sprint(len(of)) != link[3] {
			t.Errorf("%s of %s leads to %d of %d traces", link[2], link[3], len(count), len(of))
		}
	}
	if checked < 10 {
		t.Errorf("only %d rates were found", checked)
	}
}

func TestNamesakesAreToldApartByWhatDiffers(t *testing.T) {
	items := [][]string{{"Sales", "East", "a"}, {"Sales", "East", "b"}, {"Sales", "West", "c"}, {"Ops", "East", "d"}, {"Ops", "East", "e"}, {"HR", "East", "f"}}
	want := map[string]string{"a": "Sales · East · a", "b": "Sales · East · b", "c": "Sales · West", "d": "Ops · d", "e": "Ops · e", "f": "HR"}
	if diff := cmp.Diff(want, tellApart(items, func(parts []string) (string, []string) { return parts[2], parts })); diff != "" {
		t.Error(diff)
	}
}
