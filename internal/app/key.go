package app

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"github.com/jackc/pgx/v5"
	"go.uber.org/zap"

	"github.com/genietrail/genietrail/internal/access"
	"github.com/genietrail/genietrail/internal/problem"
	"github.com/genietrail/genietrail/internal/secret"
	"github.com/genietrail/genietrail/internal/wording"
)

const keyReplaced = "the database's secret key has been replaced: restart this replica with the new GENIETRAIL_SECRET_KEY"

// KeyChange says what may be done at the start if the database has another key. The zero value allows nothing.
type KeyChange struct {
	// From is the key to rotate from.
	From *secret.Key
	// DropSecrets gives up the secrets that neither key opens.
	DropSecrets bool
}

// KeyOutcome is what became of the stored secrets at the start. It is zero if the database had the key already.
type KeyOutcome struct {
	Rotated bool
	// Secrets counts them, for people.
	Secrets string
}

// KeyOutcome returns what New did about the key.
func (a *App) KeyOutcome() KeyOutcome { return a.keyOutcome }

// adoptKey makes the App's key the database's, all at once or not at all.
func (a *App) adoptKey(ctx context.Context, allowed KeyChange) error {
	err := pgx.BeginFunc(ctx, a.pool, func(tx pgx.Tx) error {
		err := a.key.Claim(ctx, tx)
		if errors.Is(err, secret.ErrOtherKey) && allowed.From != nil {
			err = a.rotateKey(ctx, tx, *allowed.From)
		}
		if errors.Is(err, secret.ErrOtherKey) && allowed.DropSecrets {
			err = a.dropSecrets(ctx, tx)
		}
		return err
	})
	if err == nil && a.keyOutcome.Rotated {
		a.log.Info("rotated the secret key", zap.String("secrets", a.keyOutcome.Secrets))
	}
	return err
}

func (a *App) rotateKey(ctx context.Context, tx pgx.Tx, old secret.Key) error {
	kept, err := a.key.Reseal(ctx, tx, old)
	if err != nil {
		return err
	}
	a.keyOutcome = KeyOutcome{Rotated: true, Secrets: describeSecrets(kept)}
	return a.access.Audit(ctx, tx, access.Operator(), access.Deed{Action: "secret_key.rotate", Detail: "kept the secrets of " + a.keyOutcome.Secrets})
}

func (a *App) dropSecrets(ctx context.Context, tx pgx.Tx) error {
	connections, err := a.inventory.LoseCredentials(ctx, tx)
	if err != nil {
		return err
	}
	dropped, err := a.key.Forget(ctx, tx)
	for i := 0; i < len(connections) && err == nil; i++ {
		err = events{a}.Changed(ctx, tx, connections[i].ID)
	}
	if err != nil {
		return err
	}
	a.keyOutcome = KeyOutcome{Secrets: describeSecrets(dropped)}
	return a.access.Audit(ctx, tx, access.Operator(), access.Deed{Action: "secret_key.reset", Detail: "dropped the secrets of " + a.keyOutcome.Secrets})
}

func describeSecrets(tallies []secret.Tally) string {
	var parts []string
	for _, t := range tallies {
		if t.Count > 0 {
			parts = append(parts, wording.Count(t.Count, t.Holder))
		}
	}
	return cmp.Or(strings.Join(parts, ", "), "0 connections")
}

// holdKey keeps a replica that still has a replaced key from storing a secret which no other could open.
func (a *App) holdKey(ctx context.Context, tx pgx.Tx) error {
	err := a.key.Hold(ctx, tx)
	if errors.Is(err, secret.ErrOtherKey) {
		return problem.Conflict(keyReplaced)
	}
	return err
}
