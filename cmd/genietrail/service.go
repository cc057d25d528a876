package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"runtime/debug"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
	"go.uber.org/zap"
	"golang.org/x/sync/errgroup"

	"github.com/genietrail/genietrail/internal/api"
	"github.com/genietrail/genietrail/internal/app"
	"github.com/genietrail/genietrail/internal/console"
	"github.com/genietrail/genietrail/internal/postgres"
	"github.com/genietrail/genietrail/internal/secret"
)

const (
	// softMemoryLimit makes the collector work harder, rather than let the heap double, while large results pass through.
	softMemoryLimit = 100 << 20
	// gcPercent lets a small heap use that room, since an import makes much garbage and keeps little.
	gcPercent = 250
	// These two and the private database's five seconds keep a shutdown under ten.
	shutdownGrace = 3 * time.Second
	closeGrace    = 500 * time.Millisecond
)

// serviceConfig is what serve and demo differ in.
type serviceConfig struct {
	databaseURL, dataDir  string
	network               listenFlags
	publicURL             string
	adminToken, secretKey string
	oldSecretKey          string
	dropSecrets           bool // if neither key is the database's
	metricsToken          string
	log                   *zap.Logger
	// prepare runs before any request is served, and alongside while they are. An error from either ends the service.
	prepare, alongside func(context.Context, *service) error
}

type service struct {
	secrets
	app     *app.App
	url     string
	gateway *postgres.Gateway
	// retiredKeyFile keeps the generated key that open has replaced.
	retiredKeyFile string
}

// runService runs the service until ctx ends, or until something that it cannot do without fails.
func runService(ctx context.Context, cfg serviceConfig) (err error) {
	if os.Getenv("GOMEMLIMIT") == "" {
		debug.SetMemoryLimit(softMemoryLimit)
	}
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(gcPercent)
	}
	s := &service{}
	if s.secrets, err = loadSecrets(cfg); err != nil {
		return err
	}
	listener, err := cfg.network.open(ctx, cfg.log)
	if err != nil {
		return err
	}
	defer func() { _ = listener.Close() }()
	s.url = listener.url

	ctx, stop := context.WithCancel(ctx)
	defer stop()
	if cfg.databaseURL == "" {
		private, startErr := postgres.StartPrivate(ctx, cfg.dataDir, cfg.log)
		if startErr != nil {
			return unlessInterrupted(startErr)
		}
		defer func() { err = errors.Join(err, private.Stop()) }() // it says why, if the server ended by itself
		go func() {
			<-private.Done()
			stop()
		}()
		withdraw, linkErr := listener.announce(cfg.dataDir)
		if linkErr != nil {
			return fmt.Errorf("tell client commands where the service is: %w", linkErr)
		}
		defer withdraw()
		cfg.databaseURL, s.gateway = private.URL(), private.Gateway()
	}
	return unlessInterrupted(s.run(ctx, cfg, listener))
}

func (s *service) run(ctx context.Context, cfg serviceConfig, listener endpoint) error {
	pool, err := postgres.Open(ctx, cfg.databaseURL)
	if err != nil {
		return err
	}
	defer closeBriefly(pool)
	if err := s.open(ctx, cfg, pool); err != nil {
		return err
	}
	if err := cfg.prepare(ctx, s); err != nil {
		return err
	}
	mux := http.NewServeMux()
	api.Mount(mux, s.app, cfg.log, version())
	console.Mount(mux, s.app, cfg.log)

	if err := s.app.Start(ctx); err != nil {
		return err
	}
	group, running := errgroup.WithContext(ctx)
	group.Go(func() error { s.app.Run(running); return nil })
	group.Go(func() error { return s.app.Watch(running) })
	group.Go(func() error { return serveHTTP(running, listener, listener.noteClient(mux), cfg.log) })
	group.Go(func() error { return cfg.alongside(running, s) })
	return group.Wait()
}

// open brings the database up to this release and this key, and makes the app.
func (s *service) open(ctx context.Context, cfg serviceConfig, pool *pgxpool.Pool) (err error) {
	if err := postgres.Migrate(ctx, pool); err != nil {
		return err
	}
	s.app, err = app.New(ctx, app.Config{Getenv: os.Getenv,
		Pool: pool, Now: time.Now, Log: cfg.log, AdminToken: s.adminToken, Gateway: s.gateway,
		Key: s.keys.key, KeyChange: app.KeyChange{From: s.keys.old, DropSecrets: cfg.dropSecrets},
		PublicURL: cmp.Or(cfg.publicURL, s.url), Version: version(), MetricsToken: cfg.metricsToken,
	})
	if errors.Is(err, secret.ErrOtherKey) {
		return s.keys.mismatch()
	}
	if err == nil {
		s.retiredKeyFile, err = s.keys.settle()
	}
	return err
}

// unlessInterrupted drops the error of work that was asked to stop, be it while the service was still starting.
func unlessInterrupted(err error) error {
	if errors.Is(err, context.Canceled) {
		return nil
	}
	return err
}

// closeBriefly does not wait long for connections to close: with a silent database that takes them 15 s and more.
func closeBriefly(pool *pgxpool.Pool) {
	closed := make(chan struct{})
	go func() {
		defer close(closed)
		pool.Close()
	}()
	select {
	case <-closed:
	case <-time.After(closeGrace):
	}
}

// serveHTTP serves until ctx ends, and then gives the requests under way a moment to finish.
func serveHTTP(ctx context.Context, listener net.Listener, handler http.Handler, log *zap.Logger) error {
	server := &http.Server{Handler: handler, ReadHeaderTimeout: 10 * time.Second, IdleTimeout: 2 * time.Minute, ErrorLog: zap.NewStdLog(log)}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	select {
	case err := <-failed:
		return fmt.Errorf("serve HTTP: %w", err)
	case <-ctx.Done():
	}
	grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), shutdownGrace)
	defer cancel()
	if server.Shutdown(grace) != nil {
		return server.Close()
	}
	return nil
}
