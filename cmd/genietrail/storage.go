package main

import (
	"os"
	"strings"

	"github.com/genietrail/genietrail/internal/postgres"
)

// storage holds the flags of every command that opens the database.
type storage struct {
	DatabaseURL string `name:"database-url" env:"GENIETRAIL_DATABASE_URL" placeholder:"URL" help:"An external PostgreSQL. Default: a private one, in the data directory."`
	DataDir     string `env:"GENIETRAIL_DATA_DIR" placeholder:"DIR" help:"Where the private database, its admin token and its key are kept. Default: the platform's state directory."`
}

func (s storage) config() (cfg serviceConfig, err error) {
	cfg = serviceConfig{
		databaseURL: strings.TrimSpace(s.DatabaseURL), dataDir: s.DataDir,
		secretKey: os.Getenv("GENIETRAIL_SECRET_KEY"), oldSecretKey: os.Getenv("GENIETRAIL_OLD_SECRET_KEY"),
	}
	if cfg.dataDir == "" && cfg.databaseURL == "" {
		cfg.dataDir, err = postgres.DefaultDataDir()
	}
	return cfg, err
}
