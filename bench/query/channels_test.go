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

	"github.com/genietrail/genietrail/internal/servicetest"
)

// system is a running service on a loaded database.
type system struct {
	*servicetest.Service
	pool        *pgxpool.Pool
	viewerToken string
	cookie      string // of an admin's session in the console
	binary      string
}

// channel is a way to ask. It returns the size of the whole reply, in bytes.
type channel struct {
	name string
	ask  func(ctx context.Context, s *system, request string) (int64, error)
}

var (
	api = channel{"API", func(ctx context.Context, s *system, path string) (int64, error) {
		return get(ctx, s.URL+"/api/v1"+path, "Authorization", "Bearer "+servicetest.AdminToken)
	}}
	viewerAPI = channel{"API, viewer", func(ctx context.Context, s *system, path string) (int64, error) {
		return get(ctx, s.URL+"/api/v1"+path, "Authorization", "Bearer "+s.viewerToken)
	}}
	console = channel{"console", func(ctx context.Context, s *system, path string) (int64, error) {
		return get(ctx, s.URL+path, "Cookie", s.cookie)
	}}
	command = channel{"command", func(ctx context.Context, s *system, arguments string) (int64, error) {
		cmd := exec.CommandContext(ctx, s.binary, strings.Fields(arguments)...)
		cmd.Env = []string{"GENIETRAIL_URL=" + s.URL, "GENIETRAIL_TOKEN=" + servicetest.AdminToken}
		output, err := cmd.Output()
		return int64(len(output)), err
	}}
	sql = channel{"SQL", func(ctx context.Context, s *system, query string) (size int64, err error) {
		rows, _ := s.pool.Query(ctx, query)
		for rows.Next() {
			for _, value := range rows.RawValues() {
				size += int64(len(value))
			}
		}
		return size, rows.Err()
	}}
)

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

func get(ctx context.Context, address, header, value string) (int64, error) {
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return 0, err
	}
	query, err := url.ParseQuery(req.URL.RawQuery)
	if err != nil {
		return 0, err
	}
	req.URL.RawQuery = query.Encode()
	req.Header.Set(header, value)
	resp, err := http.DefaultTransport.RoundTrip(req) // a redirect to the sign-in page must not pass for an answer
	if err != nil {
		return 0, err
	}
	defer resp.Body.Close()
	if resp.StatusCode != http.StatusOK {
		return 0, fmt.Errorf("status %s", resp.Status)
	}
	return io.Copy(io.Discard, resp.Body)
}
