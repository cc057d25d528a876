package access

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/genietrail/genietrail/internal/access/internal/db"
	"github.com/genietrail/genietrail/internal/problem"
)

// SessionLifetime is how long a console session, or an unused sign-in link, lasts.
const SessionLifetime = 12 * time.Hour

// SignIn starts a session for a token, and returns the secret for its cookie.
func (s *Service) SignIn(ctx context.Context, token string) (session string, err error) {
	return s.issueFor(ctx, token, false)
}

// SignInLink returns a code that SignInByLink takes once in place of the token.
func (s *Service) SignInLink(ctx context.Context, token string) (code string, err error) {
	return s.issueFor(ctx, token, true)
}

// SignInByLink uses up a link's code, and starts a session.
func (s *Service) SignInByLink(ctx context.Context, code string) (session string, err error) {
	tokenHash, err := db.New(s.pool).TakeLink(ctx, hash(code), s.now())
	if errors.Is(err, pgx.ErrNoRows) {
		return "", problem.Unauthorized("this link has been used or has expired: sign in with a token")
	}
	if err != nil {
		return "", fmt.Errorf("look up the sign-in link: %w", err)
	}
	return s.issue(ctx, tokenHash, false)
}

// Resume returns the caller of a session.
func (s *Service) Resume(ctx context.Context, session string) (Caller, error) {
	tokenHash, err := db.New(s.pool).FindSession(ctx, hash(session), s.now())
	if errors.Is(err, pgx.ErrNoRows) {
		return Caller{}, problem.Unauthorized("the session has ended: sign in again")
	}
	if err != nil {
		return Caller{}, fmt.Errorf("look up the session: %w", err)
	}
	return s.callerOf(ctx, tokenHash)
}

// SignOut ends a session.
func (s *Service) SignOut(ctx context.Context, session string) error {
	if err := db.New(s.pool).DeleteSession(ctx, hash(session)); err != nil {
		return fmt.Errorf("end the session: %w", err)
	}
	return nil
}

// PruneSessions deletes up to size sessions and links that have expired.
func (s *Service) PruneSessions(ctx context.Context, size int32) (deleted int64, err error) {
	return db.New(s.pool).PruneSessions(ctx, s.now(), size)
}

func (s *Service) issueFor(ctx context.Context, token string, isLink bool) (string, error) {
	if _, err := s.Authenticate(ctx, token); err != nil {
		return "", err
	}
	return s.issue(ctx, hash(token), isLink)
}

func (s *Service) issue(ctx context.Context, tokenHash []byte, isLink bool) (string, error) {
	value := rand.Text()
	err := db.New(s.pool).CreateSession(ctx, db.CreateSessionParams{
		Hash: hash(value), TokenHash: tokenHash, IsLink: isLink, ExpiresAt: s.now().Add(SessionLifetime),
	})
	if err != nil {
		return "", fmt.Errorf("store the session: %w", err)
	}
	return value, nil
}
