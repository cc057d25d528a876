package api_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/genietrail/genietrail/internal/app"
	"github.com/genietrail/genietrail/internal/doctor"
	"github.com/genietrail/genietrail/internal/fakeworkspace"
	"github.com/genietrail/genietrail/internal/jobs"
	"github.com/genietrail/genietrail/internal/page"
	"github.com/genietrail/genietrail/internal/trace"
	"github.com/genietrail/genietrail/inventory"
)

// has fails the test unless the body has each of the fields. A dot leads into an object, or into a list's first item.
func (a answer) has(fields string) {
	a.t.Helper()
	for path := range strings.FieldsSeq(fields) {
		value := json.RawMessage(a.body)
		for name := range strings.SplitSeq(path, ".") {
			var list []json.RawMessage
			if json.Unmarshal(value, &list) == nil && len(list) > 0 {
				value = list[0]
			}
			var object map[string]json.RawMessage
			_ = json.Unmarshal(value, &object)
			value = object[name]
		}
		if value == nil {
			a.t.Errorf("%s has no field %s", a.call, path)
		}
	}
}

// People script against these names.
func TestRepliesKeepTheirFieldNames(t *testing.T) {
	s := newService(t)
	ours, theirs := s.twoSides()
	connection := "/connections/" + s.ConnectionID
	space := connection + "/spaces/" + ours.spaceID
	const (
		runFields   = "id kind state requests conversations_read turns_imported turns_updated error"
		spaceFields = `space_id title description warehouse_id can_manage registration coverage.state coverage.remedy coverage.since
			project_id pipeline_id turns last_synced_at complete_from complete_as_of`
		traceFields = `id source workspace_id space_id conversation_id message_id project_id pipeline_id user_id user_name question answer
			status error asked_at latency_ms query_count rating gaps model tokens cost`
	)
	s.call(admin, "GET "+connection, "").has("id name host workspace_id status last_error")
	s.call(admin, "GET "+space, "").has(spaceFields)
	s.call(admin, "GET /projects", "").has("next_cursor items.id items.name items.pipelines.id")
	s.call(admin, "GET /traces", "").is(http.StatusOK, `"model":null`, `"tokens":null`, `"cost":null`, `"rating":"down"`, `"source":"genie_space"`).
		has("next_cursor items." + strings.Join(strings.Fields(traceFields), " items."))
	s.call(admin, "GET /traces/"+ours.traceID, "").has(traceFields + " context steps.type steps.name steps.input steps.output steps.duration_ms steps.steps.name checks.name checks.result checks.evidence")
	s.call(admin, "POST /tokens", `{"name": "a", "role": "viewer", "project_ids": []}`).is(http.StatusCreated).has("id name role project_ids token")
	for request, body := range map[string]string{
		connection + "/scan": "", connection + "/sync": `{"full": true}`, space + "/sync": "", space + "/backfill": `{"from": "30d", "to": "now"}`,
	} {
		started := s.call(admin, "POST "+request, body).is(http.StatusAccepted, `"state":"queued"`)
		started.has(runFields)
		s.call(admin, "POST /runs/"+decode[jobs.Run](started).ID+"/cancel", "").is(http.StatusOK, `"state":"cancelled"`).has(runFields)
	}
	s.call(admin, "POST "+space+"/unregister", "").is(http.StatusOK, "opted_out").has(spaceFields)
	s.call(admin, "POST "+space+"/sync", "").is(http.StatusConflict)
	s.call(admin, "POST "+space+"/backfill", "").is(http.StatusConflict)
	s.call(admin, "POST "+connection+"/register", fmt.Sprintf(`{"space_ids": [%q]}`, ours.spaceID)).is(http.StatusOK, `"registered"`)

	for _, filter := range strings.Fields("q=a source=genie_space project_id=a space_id=a conversation_id=a user=a status=FAILED rating=up partial=true failed_check=thumbs_down from=7d to=now") {
		s.call(admin, "GET /traces?"+filter, "").is(http.StatusOK)
	}
	theirs.turn.Conversation.Ask(fakeworkspace.Answered("Gone", "Gone")).ExpireResults()
	s.Sync()
	s.call(admin, "GET /traces?partial=true", "").has("items.gaps.part items.gaps.reason")
	s.call(admin, "DELETE "+connection, "").is(http.StatusNoContent)

	for view, columns := range map[string]string{
		"genie_turns": `trace_id, source, workspace_id, space_id, conversation_id, message_id, length(user_id), user_name, question, answer, status,
			asked_at, latency_ms, query_count, rating, partial`,
		"genie_steps":    "trace_id, position, type, name, input, output, duration_ms",
		"genie_coverage": "workspace_id, space_id, title, registration, state, since, last_synced_at, complete_as_of",
	} {
		_, err := s.Pool.Exec(s.Ctx, "SELECT "+columns+" FROM "+view)
		s.Must(err)
	}
}

func TestConnectionDefaults(t *testing.T) {
	s := newService(t)
	created := s.call(admin, "POST /connections", fmt.Sprintf(`{"host": %q, "token": %q}`, s.Host+"/genie?o="+s.Workspace.ID, fakeworkspace.DefaultToken))
	created.is(http.StatusCreated, `"host":"`+s.Host+`"`, `"policy":"require_approval"`, `"ignore_rules":""`, `"default_policy_project_id":null`,
		`"scan_schedule":"@every 60m"`, `"scan_paused":false`, `"sync_schedule":"@every 15m"`, `"sync_paused":false`, `"initial_reach":"7d"`,
		`"overlap":"1h"`, `"revisit_max":"24h"`, `"revisit_budget":500`, `"max_requests_per_second":15`, `"result_rows":1000`)
	s.call(admin, "PATCH /connections/"+decode[app.Connection](created).ID, `{"default_policy_project_id": null, "revisit_budget": 0, "sync_schedule": "@every 1s"}`).
		is(http.StatusOK, `"revisit_budget":0`, `"result_rows":1000`)
}

func TestListsPageByCursor(t *testing.T) {
	s := newService(t)
	s.twoSides()
	first := decode[page.List[trace.Summary]](s.call(admin, "GET /traces?limit=1", ""))
	second := decode[page.List[trace.Summary]](s.call(admin, "GET /traces?limit=1&cursor="+first.NextCursor, ""))
	if len(first.Items) != 1 || len(second.Items) != 1 || first.Items[0].ID == second.Items[0].ID || second.NextCursor != "" {
		t.Errorf("the pages are %+v and %+v", first, second)
	}
}

func TestDoctorKeepsToTheConnectionsRules(t *testing.T) {
	s := newService(t)
	ours, _ := s.twoSides()
	_, err := s.App.Unregister(s.Ctx, s.Admin, s.ConnectionID, []string{ours.spaceID})
	s.Must(err)
	s.Update(inventory.Input{ResultRows: new(0)})
	s.Workspace.ResetRequests()
	nextSlot := s.dump("request_budgets").body

	report := decode[doctor.Report](s.call(admin, "POST /connections/"+s.ConnectionID+"/doctor", "").is(http.StatusOK))
	if asked := s.Workspace.Requests(); asked.ByEndpoint[fakeworkspace.ListMessages] != 1 || asked.ByEndpoint[fakeworkspace.GetQueryResult] > 0 || asked.Total != report.Requests {
		t.Errorf("with one registered conversation and no rows kept, it asked for %v", asked.ByEndpoint)
	}
	if s.dump("request_budgets").body == nextSlot {
		t.Error("it drew nothing from the connection's budget")
	}
}
