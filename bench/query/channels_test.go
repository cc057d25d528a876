//go:build bench

package query

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os/exec"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/genietrail/genietrail/internal/fakeworkspace"
	"github.com/genietrail/genietrail/internal/servicetest"
)

// system is a running service on a loaded database.
type system struct {
	*servicetest.Service
	pool        *pgxpool.Pool
	viewerToken string
	cookie      string // of an admin's session in the console
	binary      string
	values      values
}

// channel is a way to ask. It returns the whole reply.
type channel struct {
	name string
	ask  func(ctx context.Context, s *system, request string) ([]byte, error)
}

const apiPrefix = "/api/v1"

var (
	api = channel{"API", func(ctx context.Context, s *system, request string) ([]byte, error) {
		return send(ctx, s.URL+apiPrefix, request, "Authorization", "Bearer "+servicetest.AdminToken)
	}}
	viewerAPI = channel{"API, viewer", func(ctx context.Context, s *system, request string) ([]byte, error) {
		return send(ctx, s.URL+apiPrefix, request, "Authorization", "Bearer "+s.viewerToken)
	}}
	outsideAPI = channel{"service", func(ctx context.Context, s *system, request string) ([]byte, error) {
		return send(ctx, s.URL, request, "Authorization", "Bearer "+servicetest.AdminToken)
	}}
	pages = channel{"console", func(ctx context.Context, s *system, request string) ([]byte, error) {
		return send(ctx, s.URL, request, "Cookie", s.cookie)
	}}
	command = channel{"command", func(ctx context.Context, s *system, arguments string) ([]byte, error) {
		return s.command(ctx, strings.Fields(arguments)...)
	}}
	sql = channel{"SQL", func(ctx context.Context, s *system, query string) (reply []byte, err error) {
		rows, _ := s.pool.Query(ctx, query)
		for rows.Next() {
			for _, value := range rows.RawValues() {
				reply = append(reply, value...)
			}
		}
		return reply, rows.Err()
	}}
)

func (s *system) command(ctx context.Context, arguments ...string) ([]byte, error) {
	var notes strings.Builder
	cmd := exec.CommandContext(ctx, s.binary, arguments...)
	cmd.Env = []string{"GENIETRAIL_URL=" + s.URL, "GENIETRAIL_TOKEN=" + servicetest.AdminToken, "DATABRICKS_TOKEN=" + fakeworkspace.DefaultToken}
	cmd.Stderr = &notes
	output, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("%w: %s", err, &notes)
	}
	return output, nil
}

func signIn(b *testing.B, s *system) (cookie string) {
	form := strings.NewReader("token=" + url.QueryEscape(servicetest.AdminToken))
	req, err := http.NewRequestWithContext(b.Context(), http.MethodPost, s.URL+"/sign-in", form)
	must(b, err)
	req.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	resp, err := http.DefaultTransport.RoundTrip(req)
	must(b, err)
	defer resp.Body.Close()
	cookie, _, _ = strings.Cut(resp.Header.Get("Set-Cookie"), ";")
	return cookie
}

// newRequest reads "/path?query", or "METHOD /path" with an optional body after a space.
func newRequest(ctx context.Context, base, request string) (*http.Request, error) {
	method, path, body := http.MethodGet, request, ""
	if !strings.HasPrefix(request, "/") {
		method, path, _ = strings.Cut(request, " ")
		path, body, _ = strings.Cut(path, " ")
	}
	req, err := http.NewRequestWithContext(ctx, method, base+path, strings.NewReader(body))
	if err != nil {
		return nil, err
	}
	query, err := url.ParseQuery(req.URL.RawQuery)
	req.URL.RawQuery = query.Encode()
	return req, err
}

func send(ctx context.Context, base, request, header, value string) ([]byte, error) {
	req, err := newRequest(ctx, base, request)
	if err != nil {
		return nil, err
	}
	req.Header.Set(header, value)
	resp, err := http.DefaultTransport.RoundTrip(req) // a redirect to the sign-in page must not pass for an answer
	if err != nil {
		return nil, err
	}
	defer resp.Body.Close()
	reply, err := io.ReadAll(resp.Body)
	if resp.StatusCode >= http.StatusMultipleChoices {
		return nil, fmt.Errorf("status %s: %.300s", resp.Status, reply)
	}
	return reply, err
}
