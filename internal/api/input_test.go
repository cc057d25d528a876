package api_test

import (
	"encoding/hex"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/genietrail/genietrail/internal/app"
	"github.com/genietrail/genietrail/internal/fakeworkspace"
	"github.com/genietrail/genietrail/internal/postgres"
)

// dump returns the content of the tables that are named, or of all.
func (s service) dump(tables ...string) answer {
	s.T.Helper()
	a := answer{t: s.T, call: "the database"}
	s.Must(s.Pool.QueryRow(s.Ctx, `SELECT string_agg(query_to_xml(format('SELECT t::text FROM %I t ORDER BY 1', tablename), false, false, '')::text, '' ORDER BY tablename)
		FROM pg_tables WHERE schemaname = 'public' AND coalesce(tablename = ANY ($1::name[]), true)`, tables).Scan(&a.body))
	return a
}

// names fails the test unless the answer is a 422 problem that names the field.
func (a answer) names(field string) answer {
	a.t.Helper()
	a.is(http.StatusUnprocessableEntity, `"detail":"`+field+": ", `"location":"`+field+`"`)
	if got := a.header.Get("Content-Type"); got != "application/problem+json" {
		a.t.Errorf("%s: Content-Type %s", a.call, got)
	}
	return a
}

// badSettings holds wrong values, as JSON, by field.
var badSettings = map[string][]string{
	"policy":                    {`"always"`, `""`, `3`},
	"scan_schedule":             {`"hourly"`, `"TZ=UTC"`, `"0 0 30 2 *"`, `""`},
	"sync_schedule":             {`"@every -5s"`, `"@every 0s"`, `"* * *"`, `"CRON_TZ=Nowhere/City 0 * * * *"`},
	"initial_reach":             {`"7"`, `7`, `"-1d"`, `"a week"`},
	"overlap":                   {`"0s"`, `""`},
	"revisit_max":               {`"99999999999d"`, `"1 fortnight"`},
	"revisit_budget":            {`-1`, `1.5`, `"many"`, `1e30`},
	"max_requests_per_second":   {`0`, `10001`},
	"result_rows":               {`-1`, `true`},
	"sync_paused":               {`"yes"`},
	"ignore_rules":              {`"sandbox-[a"`, `"{a,b"`, `"a\u0000"`, `["a"]`},
	"name":                      {`"a\u001b[2J"`, `"` + strings.Repeat("n", 201) + `"`},
	"default_policy_project_id": {`"no-such-project"`},
	"workspace_id":              {`"prod"`, `"123"`},
	"sync_shedule":              {`"@every 5m"`},
}

func TestBadInputIsNamedAndStoresNothing(t *testing.T) {
	s := newService(t)
	const wrong = "dapi-wrong-but-secret"
	access := fmt.Sprintf(`"host": %q, "token": %q`, s.Host, fakeworkspace.DefaultToken)
	try := func(request, field, fields string) {
		t.Helper()
		a := s.call(admin, request, "{"+fields+"}")
		a.call += " " + fields
		a.names(field).lacks(wrong, fakeworkspace.DefaultToken)
	}
	tryAll := func(request string) {
		before := s.dump("connections", "workspaces", "spaces", "runs", "audit_log").body
		for field, values := range badSettings {
			for _, value := range values {
				try(request, field, fmt.Sprintf(`%s, %q: %s`, access, field, value))
			}
		}
		notAWorkspace := s.Serve(http.NotFoundHandler())
		for _, host := range []string{"", "not a host", "ftp://127.0.0.1", "https://user:" + wrong + "@127.0.0.1", notAWorkspace, strings.Replace(notAWorkspace, "http", "https", 1)} {
			try(request, "host", fmt.Sprintf(`"host": %q, "token": %q`, host, wrong))
		}
		for _, tc := range [][2]string{
			{"token", `"token": "` + wrong + `"`},
			{"token", `"token": "` + wrong + ` ` + wrong + `"`},
			{"token", `"token": ["` + wrong + `"]`},
			{"token", `"token": "` + wrong + `", "client_id": "a", "client_secret": "b"`},
			{"token", `"token": ""`},
			{"client_id", `"client_secret": "` + wrong + `"`},
			{"client_secret", `"client_id": "a"`},
			{"client_secret", `"client_id": "` + fakeworkspace.DefaultClientID + `", "client_secret": "` + wrong + `"`},
			{"tokne", `"tokne": "` + wrong + `"`},
		} {
			try(request, tc[0], fmt.Sprintf(`"host": %q, %s`, s.Host, tc[1]))
		}
		for _, broken := range []string{`{"token": "` + wrong + `"`, `{"token": ` + wrong + `}`, `"` + wrong + `"`, "token=" + wrong} {
			if a := s.call(admin, request, broken).lacks(wrong); a.status/100 != 4 {
				t.Errorf("%s with %s: %d", request, broken, a.status)
			}
		}
		s.call(admin, request, `{"name": "`+strings.Repeat("n", 2<<20)+`"}`).is(http.StatusRequestEntityTooLarge)
		if s.dump("connections", "workspaces", "spaces", "runs", "audit_log").body != before {
			t.Errorf("%s stored something of a refused request", request)
		}
	}
	tryAll("POST /connections")
	conn := decode[app.Connection](s.call(admin, "POST /connections", "{"+access+"}").is(http.StatusCreated))
	tryAll("PATCH /connections/" + conn.ID)
	s.call(admin, "POST /connections", "{"+access+"}").is(http.StatusConflict, conn.ID)
}

func TestBadFiltersAndBodiesAreNamed(t *testing.T) {
	s := newService(t)
	ours, _ := s.twoSides()
	space := "POST /connections/" + s.ConnectionID + "/spaces/" + ours.spaceID
	for _, tc := range [][3]string{
		{"ratng", "GET /traces?ratng=down"},
		{"rating", "GET /traces?rating=bad"},
		{"partial", "GET /traces?partial=maybe"},
		{"from", "GET /traces?from=01/02/2027"},
		{"limit", "GET /traces?limit=0"},
		{"cursor", "GET /traces?cursor=nonsense"},
		{"format", "GET /coverage?format=pdf"},
		{"from", space + "/backfill", `{"from": "1d", "to": "2d"}`},
		{"ful", space + "/sync", `{"ful": true}`},
		{"project_id", space + "/register", `{"project_id": "none"}`},
		{"role", "POST /tokens", `{"name": "a", "role": "owner"}`},
		{"name", "POST /tokens", `{"role": "viewer"}`},
		{"project_ids", "POST /tokens", `{"name": "a", "role": "viewer", "project_ids": ["none"]}`},
	} {
		s.call(admin, tc[1], tc[2]).names(tc[0])
	}
	for _, request := range []string{"GET /traces?user=a%00", "GET /traces?user=%ff", "GET /connections/%00", "GET /runs/%ff"} {
		s.call(admin, request, "").is(http.StatusUnprocessableEntity)
	}
}

func TestCredentialsGoNowhere(t *testing.T) {
	s := newService(t)
	ours, _ := s.twoSides()
	secrets := []string{fakeworkspace.DefaultToken, fakeworkspace.DefaultClientSecret, admin}
	connection := "/connections/" + s.ConnectionID
	s.call(admin, "PATCH "+connection, fmt.Sprintf(`{"host": "%s/?token=%s", "client_id": %q, "client_secret": %q}`,
		s.Host, fakeworkspace.DefaultToken, fakeworkspace.DefaultClientID, fakeworkspace.DefaultClientSecret)).is(http.StatusOK, "oauth-m2m").lacks(secrets...)
	s.Sync()
	s.call(admin, "POST "+connection+"/doctor", "").is(http.StatusOK, "holds").lacks(secrets...)
	secrets = append(secrets, decode[postgres.Login](s.call(admin, "POST /sql-login", "")).Password, s.viewer().Secret)

	for route := range s.operations() {
		if strings.HasPrefix(route, "GET ") {
			s.call(admin, pathParameter.ReplaceAllString(strings.ReplaceAll(route, "{space_id}", ours.spaceID), s.ConnectionID), "").lacks(secrets...)
		}
	}
	s.call(admin, "GET /audit-log", "").is(http.StatusOK, "connection.create", "connection.update", "connection.examine", "sql_login.rotate")
	stored := s.dump().is(0, ours.word)
	for _, secret := range secrets {
		stored.lacks(secret, hex.EncodeToString([]byte(secret)))
	}
	answer{t: t, call: "the log", body: fmt.Sprint(s.Logs.All())}.lacks(secrets...)
}
