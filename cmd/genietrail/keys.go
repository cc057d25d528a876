package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/genietrail/genietrail/internal/secret"
)

const (
	secretKeyFile = "secret-key"
	// nextKeyFile holds the new key from before the database is rotated to it until after. Whenever a rotation is cut
	// short, the database's key is thus in one of the two files, and the next start finishes it.
	nextKeyFile = secretKeyFile + ".next"
)

// keys is the secret key, with the one that it replaces.
type keys struct {
	key  secret.Key
	old  *secret.Key
	file string // where key is kept, unless it came from the environment
}

// loadKeys takes the keys from the settings. For the private database it makes up for a missing one from the data directory.
func loadKeys(cfg serviceConfig) (k keys, err error) {
	if strings.TrimSpace(cfg.oldSecretKey) != "" {
		old, err := secret.ParseKey(cfg.oldSecretKey)
		if k.old = &old; err != nil {
			return k, fmt.Errorf("GENIETRAIL_OLD_SECRET_KEY: %w", err)
		}
	}
	if strings.TrimSpace(cfg.secretKey) != "" || cfg.databaseURL != "" {
		if k.key, err = secret.ParseKey(cfg.secretKey); err != nil {
			return k, fmt.Errorf("GENIETRAIL_SECRET_KEY: %w", err)
		}
		return k, nil
	}
	if err := k.read(filepath.Join(cfg.dataDir, secretKeyFile)); err != nil {
		return k, err
	}
	next := filepath.Join(cfg.dataDir, nextKeyFile)
	if _, err := os.Stat(next); errors.Is(err, fs.ErrNotExist) {
		return k, nil
	}
	k.old = new(k.key)
	return k, k.read(next)
}

func (k *keys) read(file string) error {
	text, err := secret.FromFile(file, secret.NewKey)
	if err != nil {
		return err
	}
	if k.key, err = secret.ParseKey(text); err != nil {
		return fmt.Errorf("%s: %w", file, err)
	}
	k.file = file
	return nil
}

// settle ends the rotation of a key file, once the database has the new key. It returns where the old key is kept.
func (k keys) settle() (retired string, err error) {
	if filepath.Base(k.file) != nextKeyFile {
		return "", nil
	}
	file := filepath.Join(filepath.Dir(k.file), secretKeyFile)
	retired = file + ".until-" + time.Now().UTC().Format("20060102T150405.000Z")
	if err := secret.Succeed(file, k.file, retired); err != nil {
		return "", fmt.Errorf("put the new secret key in place: %w", err)
	}
	return retired, nil
}

func (k keys) mismatch() error {
	name := "GENIETRAIL_SECRET_KEY"
	if k.file != "" {
		name = k.file
	}
	neither := ""
	if k.old != nil {
		neither = ", and neither is the old key"
	}
	return fmt.Errorf(`%s is not the key of this database%s: %w.
  If you have that key, put it back. To rotate from it, give it as GENIETRAIL_OLD_SECRET_KEY.
  If it is lost, run genietrail key reset with the same settings. That keeps all data, and the stored secrets must be entered again`, name, neither, secret.ErrOtherKey)
}
