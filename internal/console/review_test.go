package console

import (
	"net/http"
	"net/url"
	"testing"

	"github.com/genietrail/genietrail/internal/apptest"
	"github.com/genietrail/genietrail/internal/fakeworkspace"
	"github.com/genietrail/genietrail/inventory"
)

func TestACuratorGoesFromAWrongFigureToHandlingIt(t *testing.T) {
	s := newSite(t)
	space, turn := s.addSpace("Ferries", "Riders by route", "North Sound carried **61,730** <i>riders</i>\uFDD0.")
	other, _ := s.addSpace("Buses", "Fuel by depot", "It was 61,730.")
	turn.Rate(fakeworkspace.Down, "<b>Too many</b>")
	space.StartChat(s.Clock.Ago(0)).Ask(fakeworkspace.Answered("Delays by pier", "Few.")).Rate(fakeworkspace.Down, "")
	s.Connect(inventory.Input{})
	stored, v := s.Trace(turn), s.signedIn(s.viewerToken(space).Secret)
	queue, key := projectPath(stored.ProjectID)+"/review", keyText(stored.QuestionKey)

	v.get(tracePath(stored.Summary)).shows("<strong><mark class=bad title=\"No source was found for this figure\">61,730</mark></strong> &lt;i&gt;riders&lt;/i&gt;.", "/patterns")
	v.get(tracePath(stored.Summary)+"/patterns").shows("Also failed grounded_numbers", "asked by 1 person")
	v.get("/projects").shows("Ferries").hides("Buses", "New project")
	v.get(queue).shows("Riders by route", "&lt;b&gt;Too many", "Delays by pier").hides("Fuel by depot")
	v.get(groupURL(stored.Summary)).shows("Riders by route", "Show the whole queue").hides("Delays by pier")
	v.get(queue + "?question_key=riders").shows("give the question_key of a trace")
	v.post(queue+"/"+key+"/handle", url.Values{"note": {"Added an example"}}).is(http.StatusOK)
	v.get(queue).hides("Riders by route")
	v.get(queue+"?state=handled").shows("Added an example", "a simulated curator")
	v.post(queue+"/"+key+"/reopen", nil).is(http.StatusOK)
	v.get(queue).shows("Riders by route")
	for _, tab := range projectTabs(*s.Space(other.ID).ProjectID) {
		v.get(tab.Href).is(http.StatusNotFound)
	}
}

func TestAnAdminTriesSavesAndRunsACheck(t *testing.T) {
	s := newSite(t)
	_, turn := s.addSpace("Ferries", "Riders by route", "Many.")
	s.Connect(inventory.Input{})
	v, project := s.signedIn(apptest.AdminToken), projectPath(s.Trace(turn).ProjectID)
	form := func(expression string) url.Values {
		return url.Values{"name": {"One query"}, "kind": {"expression"}, "fails_when": {expression}, "rubric": {"typed under another kind"}}
	}
	v.post(project+"/trial", form("any(queries, .size > 1)")).shows("Line 1, column 15: a query has no field size")
	v.post(project+"/trial", form("query_count == 1")).shows("1 failed, 0 passed", "Riders by route")
	v.post(project+"/checks", form("query_count == 1")).is(http.StatusOK)
	v.post(project+"/checks/one_query/run", nil).is(http.StatusOK)
	v.get(project + "/checks").shows("Cancel the run")
	s.Settle()
	v.get(project + "/review").shows("One query <i>1</i>")
	v.post(project+"/checks/one_query", url.Values{"enabled": {"false"}}).is(http.StatusOK)
	v.get(project + "/review").shows("Nothing to review")

	judge := url.Values{"url": {"https://judge.example/v1"}, "model": {"m"}, "api_key": {"a-secret-key"}, "sample_rate": {"0.5"}, "daily_cap": {"9"}}
	v.post("/settings/judge", judge).is(http.StatusOK)
	judge.Set("api_key", "")
	v.post("/settings/judge", judge).is(http.StatusOK)
	v.get("/settings/judge").shows("Forget the stored key", `value="0.5"`).hides("a-secret-key")
}
