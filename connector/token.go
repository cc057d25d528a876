package connector

import (
	"context"
	"fmt"
	"sync"
	"time"
)

const (
	renewEarly      = 5 * time.Minute
	renewAgainAfter = 30 * time.Second
)

// grant is an OAuth token as issued.
type grant struct {
	token    string
	lifetime time.Duration
	endpoint string
}

// tokenRequest asks for a token at endpoint, which it discovers when that is empty.
type tokenRequest func(ctx context.Context, endpoint string) (grant, error)

// tokenSource hands out the bearer token. One caller at a time renews it, under its own context and limiter.
type tokenSource struct {
	credential Credential
	now        func() time.Time

	mu                 sync.Mutex
	current            grant
	renewAt, expiresAt time.Time
	renewal            *renewal // under way, or nil
}

type renewal struct {
	done  chan struct{}
	token string
	err   error
}

func (s *tokenSource) token(ctx context.Context, request tokenRequest) (string, error) {
	if !s.credential.isOAuth() {
		return s.credential.Token, nil
	}
	for {
		s.mu.Lock()
		now, current, pending := s.now(), s.current, s.renewal
		if s.usable(now) && (now.Before(s.renewAt) || pending != nil) {
			s.mu.Unlock()
			return current.token, nil
		}
		if pending == nil {
			s.renewal = &renewal{done: make(chan struct{})}
			s.mu.Unlock()
			return s.finishRenewal(request(ctx, current.endpoint))
		}
		s.mu.Unlock()
		select {
		case <-ctx.Done():
			return "", fmt.Errorf("wait for an OAuth token: %w", ctx.Err())
		case <-pending.done:
		}
		// Databricks' answer holds for all who waited. The renewing caller's cancellation is its own.
		if pending.err == nil || CauseOf(pending.err) != "" {
			return pending.token, pending.err
		}
	}
}

func (s *tokenSource) usable(now time.Time) bool {
	return s.current.token != "" && now.Before(s.expiresAt)
}

func (s *tokenSource) finishRenewal(issued grant, err error) (string, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch now := s.now(); {
	case err == nil:
		s.current, s.expiresAt = issued, now.Add(issued.lifetime)
		s.renewAt = s.expiresAt.Add(-min(renewEarly, issued.lifetime/2))
	case CauseOf(err) != "" && s.usable(now):
		issued, err = s.current, nil
		s.renewAt = now.Add(renewAgainAfter)
	}
	s.renewal.token, s.renewal.err = issued.token, err
	close(s.renewal.done)
	s.renewal = nil
	return issued.token, err
}

// discard forgets a token that Databricks refused, unless it is replaced already, and says whether another can be had.
func (s *tokenSource) discard(token string) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.current.token == token {
		s.current.token = ""
	}
	return s.credential.isOAuth()
}
