package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"go.uber.org/zap"
	"go.uber.org/zap/zapcore"

	"github.com/genietrail/genietrail/connector"
	"github.com/genietrail/genietrail/internal/parse"
	"github.com/genietrail/genietrail/inventory"
	"github.com/genietrail/genietrail/policy"
)

type serveCommand struct {
	storage
	PublicURL string        `name:"public-url" env:"GENIETRAIL_PUBLIC_URL" placeholder:"URL" help:"Where people reach the console, for the links in alerts. Default: the listen address, under the certificate's name if there is one."`
	LogLevel  zapcore.Level `env:"GENIETRAIL_LOG_LEVEL" default:"info" help:"debug, info, warn or error."`
	listenFlags

	Profile     string  `group:"Workspace to connect" placeholder:"NAME" help:"A profile of .databrickscfg. Default: DATABRICKS_HOST and its credential, if set."`
	Policy      *string `group:"Workspace to connect" placeholder:"POLICY" help:"What a new space becomes: auto_register, require_approval (the default) or discover_only."`
	IgnoreRules *string `group:"Workspace to connect" placeholder:"GLOBS" help:"Spaces to leave alone, such as 'sandbox-*, *-scratch'."`
}

func (serveCommand) Help() string {
	return `Secrets come only from the environment: GENIETRAIL_ADMIN_TOKEN and GENIETRAIL_SECRET_KEY, which are generated for the private database and required with an external one, and GENIETRAIL_METRICS_TOKEN, which opens /metrics alone.

Examples:

  DATABRICKS_HOST=dbc-1234.cloud.databricks.com DATABRICKS_TOKEN=dapi... genietrail serve --policy auto_register
  genietrail serve --profile prod --ignore-rules 'sandbox-*'`
}

func (c serveCommand) Run(ctx context.Context) error {
	workspace, found, err := connector.LoadConfig(os.Getenv, c.Profile)
	if err != nil {
		return err
	}
	settings, err := c.settings(found)
	if err != nil {
		return err
	}
	cfg, err := c.config()
	if err != nil {
		return err
	}
	cfg.network, cfg.log, cfg.adminToken = c.listenFlags, newLogger(c.LogLevel), os.Getenv("GENIETRAIL_ADMIN_TOKEN")
	cfg.metricsToken = cleanSecret(os.Getenv("GENIETRAIL_METRICS_TOKEN"))
	if cfg.publicURL, err = parse.BaseURL(c.PublicURL); err != nil {
		return fmt.Errorf("--public-url: %w", err)
	}
	cfg.prepare = func(ctx context.Context, s *service) error {
		if !found {
			return nil
		}
		return s.app.ConnectAtStart(ctx, workspace, settings)
	}
	cfg.alongside = func(_ context.Context, s *service) error {
		fields := []zap.Field{zap.String("url", s.url), zap.String("version", version())}
		if s.tokenFile != "" {
			fields = append(fields, zap.String("admin_token_file", s.tokenFile))
		}
		cfg.log.Info("genietrail is ready", fields...)
		return nil
	}
	return runService(ctx, cfg)
}

func (c serveCommand) settings(hasWorkspace bool) (inventory.Input, error) {
	if !hasWorkspace && (c.Policy != nil || c.IgnoreRules != nil) {
		return inventory.Input{}, errors.New("--policy and --ignore-rules need a workspace: set DATABRICKS_HOST and a credential, or give --profile")
	}
	var in inventory.Input
	if c.Policy != nil {
		chosen, err := policy.Parse(*c.Policy)
		if err != nil {
			return in, fmt.Errorf("--policy: %w", err)
		}
		in.Policy = new(string(chosen))
	}
	if c.IgnoreRules != nil {
		if _, err := policy.ParseRules(*c.IgnoreRules); err != nil {
			return in, fmt.Errorf("--ignore-rules: %w", err)
		}
		in.IgnoreRules = new(strings.TrimSpace(*c.IgnoreRules))
	}
	return in, nil
}
