package inventory

import (
	"context"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/genietrail/genietrail/internal/jobs"
	"github.com/genietrail/genietrail/internal/secret"
	"github.com/genietrail/genietrail/inventory/internal/db"
)

const (
	credentialLost = "the credential was lost with the secret key: enter it again"
	lostWait       = 10 * time.Second
)

// CredentialLost reports whether the credential went with a lost secret key, and has not been entered again.
func (c Connection) CredentialLost() bool { return secret.Lost(c.sealedCredential) }

// LoseCredentials locks every connection, stops its work, and has it ask for its credential.
func (s *Service) LoseCredentials(ctx context.Context, tx pgx.Tx) ([]Connection, error) {
	all, err := connections(ctx, tx, "")
	if err != nil {
		return nil, err
	}
	for _, conn := range all {
		if _, err := Lock(ctx, tx, conn.ID); err != nil {
			return nil, err
		}
		if err := db.New(tx).LoseCredential(ctx, string(StatusAuthenticationError), credentialLost, conn.ID); err != nil {
			return nil, fmt.Errorf("store the connection's status: %w", err)
		}
	}
	return all, nil
}

// withoutCredential fails a run that the next one makes up for, and has a long one wait with its progress.
func (s *Service) withoutCredential(ctx context.Context, step *jobs.Step) (time.Duration, error) {
	if step.Background {
		return lostWait, nil
	}
	return 0, s.Runs.Finish(ctx, step, jobs.Failed, credentialLost)
}
