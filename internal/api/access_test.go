package api_test

import (
	"fmt"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/genietrail/genietrail/coverage"
	"github.com/genietrail/genietrail/internal/access"
	"github.com/genietrail/genietrail/internal/postgres"
	"github.com/genietrail/genietrail/internal/postgres/pgtest"
	"github.com/genietrail/genietrail/inventory"
)

// viewerRoutes are the operations that are open to viewers. Add one only once it keeps to the caller's projects, and
// keeps the answer and rows of a private trace to admins.
var viewerRoutes = []string{
	"GET /connections",
	"GET /connections/{id}",
	"GET /connections/{id}/spaces",
	"GET /connections/{id}/spaces/{space_id}",
	"GET /connections/{id}/spaces/{space_id}/coverage-history",
	"GET /connections/{id}/spaces/{space_id}/versions",
	"GET /connections/{id}/spaces/{space_id}/versions/{number}",
	"GET /coverage",
	"GET /insights",
	"GET /insights/reports",
	"GET /me",
	"GET /projects",
	"GET /projects/{id}/checks",
	"GET /projects/{id}/review",
	"PUT /projects/{id}/review/{question_key}/handled",
	"DELETE /projects/{id}/review/{question_key}/handled",
	"GET /projects/{id}/sql-variants",
	"GET /traces",
	"GET /traces/benchmark-questions",
	"GET /traces/export",
	"GET /traces/{id}",
	"GET /traces/{id}/patterns",
}

type operation struct {
	Role       access.Role `json:"x-role"`
	Parameters []struct{ Name, In string }
}

// operations returns all that the OpenAPI document lists, by method and path.
func (s service) operations() map[string]operation {
	document := decode[struct {
		Paths map[string]map[string]operation
	}](s.send("", http.MethodGet, "/openapi.json", "").is(http.StatusOK))
	all := map[string]operation{}
	for path, methods := range document.Paths {
		for method, op := range methods {
			all[strings.ToUpper(method)+" "+strings.TrimPrefix(path, "/api/v1")] = op
		}
	}
	return all
}

var pathParameter = regexp.MustCompile(`\{\w+\}`)

func TestEveryRouteChecksItsCaller(t *testing.T) {
	s := newService(t)
	viewer, operations := s.viewer().Secret, s.operations()
	for _, route := range viewerRoutes {
		if operations[route].Role != access.Viewer {
			t.Errorf("%s is listed as open to viewers, and is not", route)
		}
	}
	for route, op := range operations {
		if (op.Role != access.Admin) != slices.Contains(viewerRoutes, route) {
			t.Errorf("%s has the role %q: if viewers should have it, add it to viewerRoutes", route, op.Role)
		}
		request := pathParameter.ReplaceAllString(route, "00000000-0000-0000-0000-000000000000")
		for _, stranger := range []string{"", "gtr_wrong"} {
			if a := s.call(stranger, request, "").is(http.StatusUnauthorized); a.header.Get("WWW-Authenticate") == "" {
				t.Errorf("%s does not say how to sign in", route)
			}
		}
		admitted := []string{admin}
		if op.Role == access.Viewer {
			admitted = append(admitted, viewer)
		} else {
			s.call(viewer, request, "").is(http.StatusForbidden)
		}
		for _, token := range admitted {
			a := s.call(token, request, "")
			if a.status == http.StatusUnauthorized || a.status == http.StatusForbidden || a.status >= 500 || strings.Contains(a.body, "the API has no") {
				t.Errorf("%s gave a caller who may use it %d: %s", route, a.status, a.body)
			}
		}
	}
	s.call("", "GET /nowhere", "").is(http.StatusUnauthorized)
	s.call(admin, "GET /nowhere", "").is(http.StatusNotFound, "/openapi.json")
	for _, open := range []string{"/healthz", "/readyz"} {
		s.send("", http.MethodGet, open, "").is(http.StatusOK)
	}
}

// reads returns requests for every GET that is open to viewers: aimed at a side by each of its ids, in each format.
func (s service) reads(at side) []string {
	ids := []string{s.ConnectionID, at.projectID, at.traceID, at.spaceID, at.turn.Conversation.ID}
	values := map[string][]string{
		"q": {at.word}, "user": {at.word + "@simulated.example"}, "project_id": {at.projectID}, "space_id": {at.spaceID},
		"conversation_id": {at.turn.Conversation.ID}, "trace_id": {at.traceID}, "trace_ids": {at.traceID},
		"format": {"json", "jsonl", "csv", "markdown"},
	}
	requests := map[string]bool{}
	for route, op := range s.operations() {
		if op.Role != access.Viewer || !strings.HasPrefix(route, "GET ") {
			continue
		}
		for _, id := range ids {
			request := pathParameter.ReplaceAllString(strings.NewReplacer("{space_id}", at.spaceID, "{number}", "1").Replace(route), id)
			requests[request] = true
			for _, parameter := range op.Parameters {
				for _, value := range values[parameter.Name] {
					if parameter.In == "query" {
						requests[request+"?"+parameter.Name+"="+value] = true
					}
				}
			}
		}
	}
	return slices.Sorted(maps.Keys(requests))
}

// assertHidden makes every read that aims at a side. An answer may repeat what its request said, and nothing more.
func (s service) assertHidden(token string, at side, secrets []string) {
	s.T.Helper()
	shownToAdmin := map[string]bool{}
	for _, request := range s.reads(at) {
		unsaid := slices.DeleteFunc(slices.Clone(secrets), func(secret string) bool { return strings.Contains(request, secret) })
		if a := s.call(token, request, "").lacks(unsaid...); a.status >= 500 {
			s.T.Errorf("%s: %d", request, a.status)
		}
		whole := s.call(admin, request, "").body
		for _, secret := range unsaid {
			shownToAdmin[secret] = shownToAdmin[secret] || strings.Contains(whole, secret)
		}
	}
	for _, secret := range secrets {
		if !shownToAdmin[secret] {
			s.T.Errorf("no read shows %q even to an admin, so its absence proves nothing", secret)
		}
	}
}

func TestViewerReadsOnlyTheirProjects(t *testing.T) {
	s := newService(t)
	ours, theirs := s.twoSides()
	viewer, connection := s.viewer(ours.projectID).Secret, "GET /connections/"+s.ConnectionID
	s.assertHidden(viewer, theirs, theirs.marks())

	for _, request := range []string{"GET /traces", "GET /traces?q=answer", "GET /traces/" + ours.traceID, "GET /projects", "GET /coverage?format=csv", connection + "/spaces"} {
		s.call(viewer, request, "").is(http.StatusOK, ours.word)
	}
	for _, request := range []string{"GET /traces/" + theirs.traceID, connection + "/spaces/" + theirs.spaceID, connection + "/spaces/" + theirs.spaceID + "/coverage-history"} {
		s.call(viewer, request, "").is(http.StatusNotFound)
	}
	handled := fmt.Sprintf("/projects/%s/review/%d/handled", theirs.projectID, s.Trace(theirs.turn).QuestionKey)
	s.call(viewer, "PUT "+handled, `{"note": "mine"}`).is(http.StatusNotFound)
	s.call(admin, "PUT "+handled, `{"note": "mine"}`).is(http.StatusOK)
	s.call(viewer, "DELETE "+handled, "").is(http.StatusNotFound)
	if total := decode[coverage.Report](s.call(viewer, "GET /coverage", "")).Total; total.Visible != 1 || total.Turns != 1 {
		t.Errorf("the totals count more than the viewer's space: %+v", total)
	}
}

func TestViewerWithNoProjectReadsNothing(t *testing.T) {
	s := newService(t)
	ours, _ := s.twoSides()
	viewer := s.viewer().Secret
	s.assertHidden(viewer, ours, append(ours.marks(), s.ConnectionID, s.Host, s.Workspace.ID))
	s.call(viewer, "GET /traces", "").is(http.StatusOK, `"items":[]`)
}

func TestMovingASpaceDoesNotHandOverItsEarlierTraces(t *testing.T) {
	s := newService(t)
	ours, theirs := s.twoSides()
	_, err := s.App.Register(s.Ctx, s.Admin, s.ConnectionID, []string{theirs.spaceID}, inventory.Target{ProjectID: ours.projectID})
	s.Must(err)
	s.Sync()
	s.assertHidden(s.viewer(ours.projectID).Secret, theirs, []string{theirs.traceID, "Question on payroll", "Answer on payroll", "Cell of payroll"})
}

func TestPrivateAnswersAreForAdminsOnly(t *testing.T) {
	s := newService(t)
	ours, _ := s.twoSides()
	viewer, secrets := s.viewer(ours.projectID).Secret, []string{"Answer on ferries", "Cell of ferries"}
	s.call(viewer, "GET /traces/"+ours.traceID, "").is(http.StatusOK, secrets...)
	reader := pgtest.Open(t, decode[postgres.Login](s.call(admin, "POST /sql-login", "").is(http.StatusOK)).URL)
	everything := func(through *pgxpool.Pool) answer {
		a := answer{t: t, call: "the views"}
		s.Must(through.QueryRow(s.Ctx, `SELECT concat((SELECT json_agg(t) FROM genie_turns t), (SELECT json_agg(s) FROM genie_steps s))`).Scan(&a.body))
		return a
	}
	everything(reader).is(0, secrets...)

	ours.turn.Conversation.SetPrivate(true)
	s.Sync()
	s.assertHidden(viewer, ours, append(secrets, "765,432")) // a check's evidence quotes the figure
	s.call(viewer, "GET /traces/"+ours.traceID, "").is(http.StatusOK, "Question on ferries", `"private":true`)
	s.call(viewer, "GET /traces?q=765,432", "").is(http.StatusOK, `"items":[]`)
	s.call(admin, "GET /traces?q=765,432", "").is(http.StatusOK, ours.traceID)
	everything(reader).is(0, "Question on ferries", "Answer on payroll", "Cell of payroll").lacks(secrets...)
	everything(s.Pool).is(0, secrets...)
}

func TestTokenWorksUntilRevoked(t *testing.T) {
	s := newService(t)
	token := decode[access.Token](s.call(admin, "POST /tokens", `{"name": " CI ", "role": "Admin"}`).is(http.StatusCreated))
	s.call(token.Secret, "GET /tokens", "").is(http.StatusOK, `"name":"CI"`).lacks(token.Secret)
	s.call(admin, "POST /tokens", `{"name": "ci", "role": "viewer"}`).is(http.StatusConflict, "revoke it, or choose another")
	session, err := s.App.Gate().SignIn(s.Ctx, token.Secret)
	s.Must(err)
	s.dump().lacks(token.Secret, session)

	s.call(admin, "DELETE /tokens/"+token.ID, "").is(http.StatusNoContent)
	s.call(token.Secret, "GET /me", "").is(http.StatusUnauthorized)
	if _, err := s.App.Gate().Resume(s.Ctx, session); err == nil {
		t.Error("the token's session outlives it")
	}
	s.call(admin, "DELETE /tokens/"+token.ID, "").is(http.StatusNotFound)
	s.call(admin, "GET /audit-log", "").is(http.StatusOK, "token.create", "token.revoke")
}
