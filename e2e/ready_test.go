//go:build integration

package e2e

import (
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/genietrail/genietrail/internal/servicetest"
)

const metricsToken = "metrics-token-of-the-tests"

func awaitReply(t *testing.T, s *servicetest.Service, path string, status int, text string) {
	t.Helper()
	s.Await(path+" says "+text, patience, func() bool {
		req, err := http.NewRequestWithContext(t.Context(), http.MethodGet, s.URL+path, nil)
		must(t, err)
		req.Header.Set("Authorization", "Bearer "+metricsToken)
		reply, err := (&http.Client{Timeout: patience}).Do(req)
		must(t, err)
		defer reply.Body.Close()
		body, err := io.ReadAll(reply.Body)
		must(t, err)
		return reply.StatusCode == status && strings.Contains(string(body), text)
	})
}

func TestReadinessFollowsTheDatabase(t *testing.T) {
	t.Parallel()
	database := servicetest.NewDatabase(t)
	network := newLink(t, database.URL())
	s := servicetest.Start(t, database.URL(), "GENIETRAIL_METRICS_TOKEN="+metricsToken)
	notReady := func(s *servicetest.Service, cause, totals string) {
		t.Helper()
		awaitReply(t, s, "/readyz", http.StatusServiceUnavailable, cause)
		awaitReply(t, s, "/healthz", http.StatusOK, "ok")
		awaitReply(t, s, "/metrics", http.StatusOK, "\ngenietrail_ready 0")
		awaitReply(t, s, "/metrics", http.StatusOK, "\ngenietrail_totals_read "+totals)
	}
	setReadOnly := func(value string) { // only for new sessions, as when a name moves to another server
		conn, err := pgx.Connect(t.Context(), database.URL()+"&default_transaction_read_only=off")
		must(t, err)
		defer conn.Close(t.Context())
		_, err = conn.Exec(t.Context(), "ALTER DATABASE genietrail SET default_transaction_read_only = "+value)
		must(t, err)
	}

	setReadOnly("on")
	database.Stop()
	notReady(s, "does not answer", "0")
	database.Start()
	notReady(s, "read-only", "1")
	setReadOnly("off")
	awaitReply(t, s, "/readyz", http.StatusOK, "ok")

	cutOff := servicetest.Start(t, network.url, "GENIETRAIL_METRICS_TOKEN="+metricsToken)
	network.silence()
	notReady(cutOff, "does not answer", "0")
}
