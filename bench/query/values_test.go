//go:build bench

package query

import (
	"crypto/rand"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/genietrail/genietrail/internal/access"
	"github.com/genietrail/genietrail/internal/fakeworkspace"
	"github.com/genietrail/genietrail/internal/page"
)

// lookUps find values for the requests in the loaded data. The viewer may read the project of the large space.
var lookUps = map[string]string{
	"large_space":  largeSpace,
	"small_space":  "SELECT space_id FROM turn_counts WHERE workspace_id = (SELECT min(id) FROM workspaces) ORDER BY turns, space_id LIMIT 1",
	"workspace":    "SELECT min(id) FROM workspaces",
	"connection":   "SELECT connection_id FROM spaces WHERE space_id = (" + largeSpace + ")",
	"project":      "SELECT project_id FROM spaces WHERE space_id = (" + largeSpace + ")",
	"trace":        "SELECT id::text " + anOldTrace,
	"conversation": "SELECT conversation_id " + anOldTrace,
	"question":     "SELECT question_key::text " + anOldTrace,
	"finding":      "SELECT question_key::text FROM findings JOIN spaces USING (project_id) WHERE space_id = (" + largeSpace + ") LIMIT 1",
	"sql_shape":    "SELECT sql_shape::text FROM traces WHERE sql_shape IS NOT NULL GROUP BY sql_shape ORDER BY count(*) DESC LIMIT 1",
	"failed_trace": "SELECT id::text FROM traces WHERE space_id = (" + largeSpace + ") AND status = 'FAILED' ORDER BY occurred_at DESC LIMIT 1",
	"busy_user":    "SELECT user_name FROM genie_turns GROUP BY 1 ORDER BY count(*) DESC LIMIT 1",
	"quiet_user":   "SELECT user_id FROM traces GROUP BY 1 ORDER BY count(*), 1 LIMIT 1",
	// A date in the SQL that was common half a year ago, and has been absent since.
	"old_month": "SELECT '< DATE ''' || to_char(max(occurred_at) - interval '8 months', 'YYYY-MM-01') FROM traces",
}

const (
	largeSpace = "SELECT space_id FROM turn_counts WHERE workspace_id = (SELECT min(id) FROM workspaces) ORDER BY turns DESC, space_id LIMIT 1"
	anOldTrace = "FROM traces WHERE space_id = (" + largeSpace + ") ORDER BY occurred_at LIMIT 1"
)

// values are what {name} stands for in a request.
type values map[string]string

func (v values) fill(request string) string {
	for name, value := range v {
		request = strings.ReplaceAll(request, "{"+name+"}", value)
	}
	return request
}

func findValues(b *testing.B, s *system, turns int) values {
	live := fakeworkspace.New(fakeworkspace.Options{WorkspaceID: "4815162342109999"})
	estate := fakeworkspace.NewEstate(live, fakeworkspace.EstateSpec{Spaces: 3, Conversations: 30, Days: 30})
	fakeworkspace.NewTraceTable(live)
	workspace, receiver := httptest.NewServer(live), httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	b.Cleanup(workspace.Close)
	b.Cleanup(receiver.Close)
	found := values{
		"rare_word": estate.Name(20_000), "uncommon_word": estate.Name(400), "middling_word": estate.Name(30),
		"part_of_word": estate.Name(400)[2:7], "deep_page": deepPage(s, turns),
		"host": workspace.URL, "credential": fakeworkspace.DefaultToken, "live_space": estate.Spaces[0].ID,
		"table": fakeworkspace.SpansTable, "warehouse": fakeworkspace.DefaultWarehouseID, "receiver": receiver.URL,
	}
	for name, query := range lookUps {
		var value string
		must(b, s.pool.QueryRow(b.Context(), query).Scan(&value))
		found[name] = value
	}
	return found
}

// deepPage returns the cursor of the thousandth page of a hundred, or of the middle of a shorter list.
func deepPage(s *system, turns int) string {
	var list page.List[struct{}]
	for range min(100_000, turns/2) / page.MaxLimit {
		s.Get(fmt.Sprintf("/traces?limit=%d&cursor=%s", page.MaxLimit, list.NextCursor), &list)
	}
	return list.NextCursor
}

// addViewer makes a token for three projects: the large space's, and two of the smallest.
func addViewer(b *testing.B, s *system) string {
	in := access.TokenInput{Name: "bench " + rand.Text(), Role: string(access.Viewer)}
	must(b, s.pool.QueryRow(b.Context(), `SELECT array_agg(project_id) FROM spaces
		WHERE space_id = (`+largeSpace+`) OR space_id IN (SELECT space_id FROM turn_counts ORDER BY turns, space_id LIMIT 2)`).Scan(&in.ProjectIDs))
	var token access.Token
	s.Post("/tokens", in, &token)
	return token.Secret
}
