package main

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/genietrail/genietrail/internal/secret"
)

const (
	adminTokenFile = "admin-token"
	minTokenLength = 8
)

type secrets struct {
	adminToken string
	tokenFile  string // where the token is kept, unless it came from the environment
	keys       keys
}

// loadSecrets takes the admin token and the key from the settings. For the private database it makes up for a missing
// one from the data directory.
func loadSecrets(cfg serviceConfig) (secrets, error) {
	s := secrets{adminToken: strings.TrimSpace(cfg.adminToken)}
	if cfg.databaseURL != "" && (s.adminToken == "" || strings.TrimSpace(cfg.secretKey) == "") {
		return s, errors.New(`an external database needs GENIETRAIL_ADMIN_TOKEN and GENIETRAIL_SECRET_KEY. Make them once, and keep them safe:
  export GENIETRAIL_ADMIN_TOKEN=$(openssl rand -hex 24)
  export GENIETRAIL_SECRET_KEY=$(openssl rand -base64 32)`)
	}
	var err error
	if s.adminToken == "" {
		s.tokenFile = filepath.Join(cfg.dataDir, adminTokenFile)
		if s.adminToken, err = secret.FromFile(s.tokenFile, secret.NewToken); err != nil {
			return s, err
		}
	}
	if len(s.adminToken) < minTokenLength {
		return s, fmt.Errorf("GENIETRAIL_ADMIN_TOKEN needs at least %d characters: make one with openssl rand -hex 24", minTokenLength)
	}
	if token := cfg.metricsToken; token != "" && (len(token) < minTokenLength || token == s.adminToken) {
		return s, fmt.Errorf("GENIETRAIL_METRICS_TOKEN needs at least %d characters, and must differ from the admin token: make one with openssl rand -hex 24", minTokenLength)
	}
	s.keys, err = loadKeys(cfg)
	return s, err
}
