package servicetest

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"time"
)

const pollInterval = 50 * time.Millisecond

// StatusError is a reply that is no success.
type StatusError struct {
	Status int
	Body   string
}

func (e *StatusError) Error() string { return fmt.Sprintf("status %d: %s", e.Status, e.Body) }

// Call calls the API as the admin. The path follows /api/v1. body is sent as JSON, and the reply is decoded into reply;
// either may be nil. It is safe for concurrent use.
func (s *Service) Call(ctx context.Context, method, path string, body, reply any) error {
	return s.request(ctx, method, "/api/v1"+path, body, reply)
}

// Get is a Call that must succeed.
func (s *Service) Get(path string, reply any) {
	s.t.Helper()
	must(s.t, s.Call(s.t.Context(), http.MethodGet, path, nil, reply))
}

// Post is a Call that must succeed.
func (s *Service) Post(path string, body, reply any) {
	s.t.Helper()
	must(s.t, s.Call(s.t.Context(), http.MethodPost, path, body, reply))
}

// Patch is a Call that must succeed.
func (s *Service) Patch(path string, body, reply any) {
	s.t.Helper()
	must(s.t, s.Call(s.t.Context(), http.MethodPatch, path, body, reply))
}

// Await asks again and again whether something holds. It fails the test when patience runs out or the service ends.
func (s *Service) Await(what string, patience time.Duration, holds func() bool) {
	s.t.Helper()
	deadline := time.After(patience)
	for !holds() {
		select {
		case <-time.After(pollInterval):
		case <-s.done:
			s.t.Fatalf("servicetest: the service ended (%v) before %s", s.exit, what)
		case <-deadline:
			s.t.Fatalf("servicetest: waited %s in vain until %s", patience, what)
		}
	}
}

// Idle reports whether no run is queued or running, on any replica.
func (s *Service) Idle() bool {
	s.t.Helper()
	var open struct{ Items []json.RawMessage }
	s.Get("/runs?state=queued,running&limit=1", &open)
	return len(open.Items) == 0
}

func (s *Service) request(ctx context.Context, method, path string, body, reply any) error {
	var content bytes.Buffer
	if body != nil {
		if err := json.NewEncoder(&content).Encode(body); err != nil {
			return err
		}
	}
	req, err := http.NewRequestWithContext(ctx, method, s.URL+path, &content)
	if err != nil {
		return err
	}
	req.Header.Set("Authorization", "Bearer "+s.Token)
	req.Header.Set("Content-Type", "application/json")
	resp, err := s.client.Do(req)
	if err != nil {
		return err
	}
	defer resp.Body.Close()
	text, err := io.ReadAll(resp.Body)
	if err == nil && resp.StatusCode >= http.StatusMultipleChoices {
		err = &StatusError{resp.StatusCode, string(text)}
	}
	if err == nil && reply != nil {
		err = json.Unmarshal(text, reply)
	}
	if err != nil {
		return fmt.Errorf("%s %s: %w", method, path, err)
	}
	return nil
}
