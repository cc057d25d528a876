package inventory

import (
	"bytes"
	"context"
	"fmt"
	"sync"

	"github.com/genietrail/genietrail/connector"
	"github.com/genietrail/genietrail/internal/jobs"
	"github.com/genietrail/genietrail/internal/pace"
	"github.com/genietrail/genietrail/internal/problem"
)

// clients keeps one client and one pacer per connection, so that its runs share an OAuth token and take turns.
type clients struct {
	mu   sync.Mutex
	byID map[string]client
}

type client struct {
	*connector.Client
	pacer            *pace.Pacer
	sealedCredential []byte
}

// Client returns the connection's client. Its requests count towards the step, if there is one, and wait for the connection's ceiling.
func (s *Service) Client(conn Connection, step *jobs.Step, priority pace.Priority) (*connector.Client, error) {
	if conn.CredentialLost() {
		return nil, problem.Conflict(credentialLost)
	}
	s.clients.mu.Lock()
	defer s.clients.mu.Unlock()
	cached, known := s.clients.byID[conn.ID]
	if !bytes.Equal(cached.sealedCredential, conn.sealedCredential) {
		credential, err := s.credential(conn)
		if err != nil {
			return nil, err
		}
		fresh, err := connector.New(connector.Config{Host: conn.Host, WorkspaceID: conn.WorkspaceID, Credential: credential}, s.Connector)
		if err != nil {
			return nil, fmt.Errorf("set up the Databricks client: %w", err)
		}
		if known {
			cached.Close()
		} else {
			cached.pacer = pace.New(s.Pool, s.Log, conn.ID)
		}
		cached.Client, cached.sealedCredential = fresh, conn.sealedCredential
		s.clients.byID[conn.ID] = cached
	}
	return cached.WithLimiter(limiter{cached.pacer, priority, step}), nil
}

// Close ends the idle connections to Databricks.
func (s *Service) Close() {
	s.clients.mu.Lock()
	defer s.clients.mu.Unlock()
	for _, cached := range s.clients.byID {
		cached.Close()
	}
}

func (c *clients) drop(connectionID string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if cached, known := c.byID[connectionID]; known {
		cached.Close()
		delete(c.byID, connectionID)
	}
}

type limiter struct {
	*pace.Pacer
	priority pace.Priority
	step     *jobs.Step
}

func (l limiter) Wait(ctx context.Context) error {
	err := l.Pacer.Wait(ctx, l.priority)
	if err == nil && l.step != nil {
		l.step.CountRequest()
	}
	return err
}

// Fatal reports whether an error from a Client ends the whole step: it is connection-wide, or it is not Databricks' at all.
func Fatal(err error) bool {
	return err != nil && (connector.CauseOf(err) == "" || ConnectionWide(err))
}

// Passing reports whether a request failed in a way that usually ends by itself: a 5xx, a stall, a 429 or a gateway's page.
func Passing(err error) bool {
	cause := connector.CauseOf(err)
	return cause == connector.CauseUnavailable || cause == connector.CauseThrottled || cause == connector.CauseNotWorkspace
}

// Refused reports whether Databricks answered that the thing asked for is forbidden or does not exist.
func Refused(err error) bool {
	cause := connector.CauseOf(err)
	return cause == connector.CauseForbidden || cause == connector.CauseNotFound
}

// Concurrency is how many requests to have under way. The ceiling does the pacing, so this only has to be enough to
// reach it when each reply takes seconds.
func (c Connection) Concurrency() int {
	return min(max(int(c.MaxRequestsPerSecond*3), 4), 192)
}
