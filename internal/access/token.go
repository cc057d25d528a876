package access

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/jackc/pgx/v5"

	"github.com/genietrail/genietrail/internal/access/internal/db"
	"github.com/genietrail/genietrail/internal/parse"
	"github.com/genietrail/genietrail/internal/problem"
	"github.com/genietrail/genietrail/internal/secret"
)

const maxNameLength = 100

// TokenInput describes a new token.
type TokenInput struct {
	Name       string   `json:"name"`
	Role       string   `json:"role" doc:"admin or viewer"`
	ProjectIDs []string `json:"project_ids,omitempty" maxItems:"10000" doc:"The projects that a viewer may read; none when empty"`
}

// Token is a named token. Only the reply to its creation holds the secret.
type Token struct {
	ID         string     `json:"id"`
	Name       string     `json:"name"`
	Role       Role       `json:"role" enum:"admin,viewer"`
	ProjectIDs []string   `json:"project_ids" nullable:"false"`
	CreatedAt  time.Time  `json:"created_at"`
	LastUsedAt *time.Time `json:"last_used_at"`
	Secret     string     `json:"token,omitempty" doc:"Shown once, when the token is made"`
}

// CreateToken makes a token, and stores its hash.
func (s *Service) CreateToken(ctx context.Context, tx pgx.Tx, in TokenInput) (Token, error) {
	name, role := strings.Join(strings.Fields(in.Name), " "), Role(parse.Word(in.Role))
	projects := make([]string, len(in.ProjectIDs))
	for i, id := range in.ProjectIDs {
		projects[i] = parse.Word(id)
	}
	slices.Sort(projects)
	switch {
	case name == "" || utf8.RuneCountInString(name) > maxNameLength:
		return Token{}, problem.Invalid("name", "say who or what uses the token, in at most %d characters", maxNameLength)
	case role != Admin && role != Viewer:
		return Token{}, problem.Invalid("role", "write admin or viewer")
	case role == Admin && len(projects) > 0:
		return Token{}, problem.Invalid("project_ids", "an admin reads every project: make a viewer to limit a token")
	}
	unknown, err := db.New(tx).UnknownProjects(ctx, projects)
	if err != nil {
		return Token{}, fmt.Errorf("look up the projects: %w", err)
	}
	if len(unknown) > 0 {
		return Token{}, problem.Invalid("project_ids", "there is no project %.80q: GET /projects lists them", unknown[0])
	}
	if err := claimName(ctx, tx, name); err != nil {
		return Token{}, err
	}
	value := secret.NewToken()
	row, err := db.New(tx).CreateToken(ctx, db.CreateTokenParams{
		Hash: hash(value), Name: name, Role: string(role), ProjectIds: slices.Compact(projects), Now: s.now(),
	})
	if err != nil {
		return Token{}, fmt.Errorf("store the token: %w", err)
	}
	token := tokenOf(row)
	token.Secret = value
	return token, nil
}

// claimName refuses a name that a token has, and keeps others from taking it until the transaction ends.
func claimName(ctx context.Context, tx pgx.Tx, name string) error {
	if err := db.New(tx).LockTokenNames(ctx); err != nil {
		return fmt.Errorf("lock the tokens' names: %w", err)
	}
	tokens, err := db.New(tx).ListTokens(ctx)
	if err != nil {
		return fmt.Errorf("list tokens: %w", err)
	}
	for _, token := range tokens {
		if strings.EqualFold(token.Name, name) {
			return problem.Conflict("there is already a token named %q: revoke it, or choose another name", token.Name)
		}
	}
	return nil
}

// Tokens returns every named token, oldest first.
func (s *Service) Tokens(ctx context.Context) ([]Token, error) {
	rows, err := db.New(s.pool).ListTokens(ctx)
	if err != nil {
		return nil, fmt.Errorf("list tokens: %w", err)
	}
	tokens := make([]Token, len(rows))
	for i, row := range rows {
		tokens[i] = tokenOf(row)
	}
	return tokens, nil
}

// RevokeToken ends a token and its sessions, and returns its name.
func (s *Service) RevokeToken(ctx context.Context, tx pgx.Tx, id string) (name string, err error) {
	name, err = db.New(tx).DeleteToken(ctx, id)
	if errors.Is(err, pgx.ErrNoRows) {
		return "", problem.NotFound("token", id)
	}
	if err != nil {
		return "", fmt.Errorf("revoke the token: %w", err)
	}
	return name, nil
}

func tokenOf(row db.Token) Token {
	return Token{ID: row.ID, Name: row.Name, Role: Role(row.Role), ProjectIDs: row.ProjectIds, CreatedAt: row.CreatedAt, LastUsedAt: row.LastUsedAt}
}
