package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"syscall"

	"github.com/jackc/pgx/v5/pgxpool"
	"go.uber.org/zap"

	"github.com/genietrail/genietrail/internal/postgres"
	"github.com/genietrail/genietrail/internal/secret"
)

type keyCommand struct {
	Rotate rotateKey `cmd:"" help:"Encrypt the stored secrets with a new key."`
	Reset  resetKey  `cmd:"" help:"Go on after the key was lost. All data is kept, and the stored secrets must be entered again."`
}

func (keyCommand) Help() string {
	return `These commands work on the database itself, with the settings of serve. With the private database, stop the service first.

Examples:

  genietrail key rotate
  genietrail key reset`
}

type rotateKey struct{ storage }

func (rotateKey) Help() string {
	return `A generated key is replaced by a new one in the data directory. For a key of your own, give the new one as GENIETRAIL_SECRET_KEY and the present one as GENIETRAIL_OLD_SECRET_KEY; serve rotates too when it is started so.

Examples:

  genietrail key rotate
  genietrail key rotate --data-dir /var/lib/genietrail`
}

func (c rotateKey) Run(ctx context.Context) error {
	return c.maintain(ctx, func(ctx context.Context, cfg serviceConfig, s *service, pool *pgxpool.Pool) error {
		if s.keys.file == "" && s.keys.old == nil {
			return errors.New("give the present key as GENIETRAIL_OLD_SECRET_KEY, and a new one as GENIETRAIL_SECRET_KEY: openssl rand -base64 32")
		}
		if err := s.open(ctx, cfg, pool); err != nil {
			return err
		}
		if s.keys.file != "" && !s.app.KeyOutcome().Rotated {
			if err := s.openWithNextKey(ctx, cfg, pool); err != nil {
				return err
			}
		}
		outcome := s.app.KeyOutcome()
		if !outcome.Rotated {
			fmt.Println("The database has this key already.")
			return nil
		}
		fmt.Printf("Rotated the secret key, and kept the secrets of %s.\n", outcome.Secrets)
		if s.retiredKeyFile != "" {
			fmt.Printf("Back up the new key, %s.\nEarlier backups need the old one, %s.\n", filepath.Join(cfg.dataDir, secretKeyFile), s.retiredKeyFile)
		}
		return nil
	})
}

func (s *service) openWithNextKey(ctx context.Context, cfg serviceConfig, pool *pgxpool.Pool) (err error) {
	if _, err := secret.FromFile(filepath.Join(cfg.dataDir, nextKeyFile), secret.NewKey); err != nil {
		return err
	}
	if s.keys, err = loadKeys(cfg); err != nil {
		return err
	}
	return s.open(ctx, cfg, pool)
}

type resetKey struct {
	Yes bool `short:"y" help:"Do not ask."`
	storage
}

func (resetKey) Help() string {
	return `The database takes the key that serve would use now: GENIETRAIL_SECRET_KEY, or a generated one. Connections' credentials, the URLs of alert channels and destinations, and the judge's endpoint are dropped for good.

Examples:

  genietrail key reset
  genietrail key reset --yes`
}

func (c resetKey) Run(ctx context.Context) error {
	return c.maintain(ctx, func(ctx context.Context, cfg serviceConfig, s *service, pool *pgxpool.Pool) error {
		err := s.open(ctx, cfg, pool)
		if err == nil {
			fmt.Println("The key opens this database's secrets, so none was dropped.")
		}
		if !errors.Is(err, secret.ErrOtherKey) {
			return err
		}
		if !c.Yes && !confirm(ctx, "Drop every stored secret? The old key will not bring them back.") {
			return errors.New("nothing was changed: to drop the stored secrets without a question, add --yes")
		}
		cfg.dropSecrets = true
		if err := s.open(ctx, cfg, pool); err != nil {
			return err
		}
		fmt.Printf("The database has the new key. Start the service, and enter again the secrets of %s.\n", s.app.KeyOutcome().Secrets)
		return nil
	})
}

// maintain gives work the database and the keys, without serving.
func (s storage) maintain(ctx context.Context, work func(context.Context, serviceConfig, *service, *pgxpool.Pool) error) (err error) {
	cfg, err := s.config()
	if err != nil {
		return err
	}
	cfg.log = newLogger(zap.WarnLevel)
	address := cfg.databaseURL
	if address == "" {
		if err := requireOwn(cfg.dataDir); err != nil {
			return err
		}
		private, startErr := postgres.StartPrivate(ctx, cfg.dataDir, cfg.log)
		if errors.Is(startErr, postgres.ErrInUse) {
			return fmt.Errorf("a service is running on %s: stop it first", cfg.dataDir)
		}
		if startErr != nil {
			return startErr
		}
		defer func() { err = errors.Join(err, private.Stop()) }()
		address = private.URL()
	}
	offline := &service{}
	if offline.keys, err = loadKeys(cfg); err != nil {
		return err
	}
	pool, err := postgres.Open(ctx, address)
	if err != nil {
		return err
	}
	defer closeBriefly(pool)
	return work(ctx, cfg, offline, pool)
}

// requireOwn refuses a mistyped data directory, and another user's: that service could not read the key that we wrote.
func requireOwn(dataDir string) error {
	if err := postgres.RequirePrivate(dataDir); err != nil {
		return fmt.Errorf("%w: give the service's --data-dir or GENIETRAIL_DATABASE_URL", err)
	}
	info, err := os.Stat(dataDir)
	if err != nil {
		return err
	}
	if owner := info.Sys().(*syscall.Stat_t).Uid; int(owner) != os.Geteuid() {
		return fmt.Errorf("%s belongs to the user with id %d: run this as that user", dataDir, owner)
	}
	return nil
}
