// Package access knows who is calling: tokens, console sessions, and the log of changes and exports.
package access

import (
	"context"
	"crypto/sha256"
	"crypto/subtle"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/genietrail/genietrail/internal/access/internal/db"
	"github.com/genietrail/genietrail/internal/problem"
)

// Role is what a token may do.
type Role string

// The roles.
const (
	Admin  Role = "admin"
	Viewer Role = "viewer" // reads, and only the projects granted
)

// Caller is whoever makes a request. The zero Caller may do nothing.
type Caller struct {
	Name       string   `json:"name"`
	Role       Role     `json:"role" enum:"admin,viewer"`
	ProjectIDs []string `json:"project_ids" nullable:"false"`

	tokenID *string // nil for the installation's admin token
}

// IsAdmin reports whether the caller may do everything.
func (c Caller) IsAdmin() bool { return c.Role == Admin }

// RequireAdmin refuses a caller who is no admin.
func (c Caller) RequireAdmin() error {
	if !c.IsAdmin() {
		return problem.Forbidden("this takes an admin's token")
	}
	return nil
}

// Operator is the caller for what the process does on behalf of whoever started it.
func Operator() Caller { return Caller{Name: "the service's own settings", Role: Admin} }

// Service checks and keeps tokens.
type Service struct {
	pool        *pgxpool.Pool
	now         func() time.Time
	adminHash   []byte
	metricsHash []byte
}

// New returns a Service. Both tokens are from the service's settings: they are not stored, and cannot be revoked. The
// metrics token may be empty.
func New(pool *pgxpool.Pool, now func() time.Time, adminToken, metricsToken string) *Service {
	return &Service{pool: pool, now: now, adminHash: hash(adminToken), metricsHash: hash(metricsToken)}
}

// AdmitScraper refuses all but the metrics token and an admin's. The metrics token opens nothing else, and is checked
// without the database.
func (s *Service) AdmitScraper(ctx context.Context, token string) error {
	if strings.TrimSpace(token) != "" && subtle.ConstantTimeCompare(hash(token), s.metricsHash) == 1 {
		return nil
	}
	caller, err := s.Authenticate(ctx, token)
	if err == nil && !caller.IsAdmin() {
		return problem.Forbidden("the metrics span all projects: send GENIETRAIL_METRICS_TOKEN or an admin's token")
	}
	return err
}

// Authenticate returns the caller that a token stands for.
func (s *Service) Authenticate(ctx context.Context, token string) (Caller, error) {
	if strings.TrimSpace(token) == "" {
		return Caller{}, problem.Unauthorized("send a token, as Authorization: Bearer <token>")
	}
	return s.callerOf(ctx, hash(token))
}

func (s *Service) callerOf(ctx context.Context, tokenHash []byte) (Caller, error) {
	if subtle.ConstantTimeCompare(tokenHash, s.adminHash) == 1 {
		return Caller{Name: "admin token", Role: Admin, ProjectIDs: []string{}}, nil
	}
	row, err := db.New(s.pool).FindToken(ctx, tokenHash)
	if errors.Is(err, pgx.ErrNoRows) {
		return Caller{}, problem.Unauthorized("the token is wrong or has been revoked")
	}
	if now := s.now(); err == nil && (row.LastUsedAt == nil || now.Sub(*row.LastUsedAt) > time.Minute) {
		err = db.New(s.pool).TouchToken(ctx, now, row.ID)
	}
	if err != nil {
		return Caller{}, fmt.Errorf("look up the token: %w", err)
	}
	return Caller{Name: row.Name, Role: Role(row.Role), ProjectIDs: row.ProjectIds, tokenID: &row.ID}, nil
}

// hash needs no salt or stretching: what it hashes is long and random.
func hash(secret string) []byte {
	sum := sha256.Sum256([]byte(strings.TrimSpace(secret)))
	return sum[:]
}
