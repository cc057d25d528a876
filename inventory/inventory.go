// Package inventory keeps connections, finds their spaces, and registers spaces with projects.
package inventory

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"go.uber.org/zap"

	"github.com/genietrail/genietrail/connector"
	"github.com/genietrail/genietrail/internal/jobs"
	"github.com/genietrail/genietrail/internal/secret"
)

// Config is what a Service works with.
type Config struct {
	Pool      *pgxpool.Pool
	Now       func() time.Time
	Log       *zap.Logger
	Key       secret.Key
	Runs      *jobs.Runner
	Connector connector.Options
	Events    Events
}

// Events tells higher floors of a change, within the transaction that makes it.
type Events interface {
	// ProjectCreated is called for each new project. With a templateID, it is to start with a copy of that project's settings.
	ProjectCreated(ctx context.Context, tx pgx.Tx, projectID, templateID string) error
	// Registered is called for spaces that have just been registered, or that are registered and back in view.
	Registered(ctx context.Context, tx pgx.Tx, conn Connection, spaces []Space) error
	// Changed is called last, after any change to a connection or its spaces.
	Changed(ctx context.Context, tx pgx.Tx, connectionID string) error
}

// Service is the inventory.
type Service struct {
	Config
	clients clients
}

// New returns a Service.
func New(cfg Config) *Service {
	return &Service{Config: cfg, clients: clients{byID: map[string]client{}}}
}
