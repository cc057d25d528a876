package client

import (
	"context"
	"net/http"
	"net/url"

	"github.com/genietrail/genietrail/coverage"
	"github.com/genietrail/genietrail/internal/access"
	"github.com/genietrail/genietrail/internal/api"
	"github.com/genietrail/genietrail/internal/app"
	"github.com/genietrail/genietrail/internal/check"
	"github.com/genietrail/genietrail/internal/doctor"
	"github.com/genietrail/genietrail/internal/jobs"
	"github.com/genietrail/genietrail/internal/page"
	"github.com/genietrail/genietrail/internal/postgres"
	"github.com/genietrail/genietrail/internal/privacy"
	"github.com/genietrail/genietrail/internal/trace"
	"github.com/genietrail/genietrail/inventory"
)

// Connect connects a workspace.
func (c *Client) Connect(ctx context.Context, in inventory.Input) (app.Connection, error) {
	return post[app.Connection](ctx, c, "/connections", in)
}

// Connections returns every connection.
func (c *Client) Connections(ctx context.Context) ([]app.Connection, error) {
	return all[app.Connection](ctx, c, "/connections")
}

// UpdateConnection changes the fields that in sets.
func (c *Client) UpdateConnection(ctx context.Context, id string, in inventory.Input) (app.Connection, error) {
	return call[app.Connection](ctx, c, http.MethodPatch, pathOf("connections", id), nil, in)
}

// PreviewRules returns the spaces that each ignore rule matches.
func (c *Client) PreviewRules(ctx context.Context, id, rules string) ([]app.RuleMatches, error) {
	query := url.Values{"ignore_rules": {rules}}
	found, err := call[page.List[app.RuleMatches]](ctx, c, http.MethodGet, pathOf("connections", id, "ignore-preview"), query, nil)
	return found.Items, err
}

// Disconnect disconnects a workspace.
func (c *Client) Disconnect(ctx context.Context, id string) error {
	return c.remove(ctx, pathOf("connections", id))
}

// Examine tests a connection's workspace.
func (c *Client) Examine(ctx context.Context, id string) (doctor.Report, error) {
	return post[doctor.Report](ctx, c, pathOf("connections", id, "doctor"), nil)
}

// Spaces returns a connection's spaces.
func (c *Client) Spaces(ctx context.Context, connectionID string) ([]coverage.Space, error) {
	return all[coverage.Space](ctx, c, pathOf("connections", connectionID, "spaces"))
}

// Register registers spaces, all or none.
func (c *Client) Register(ctx context.Context, connectionID string, spaceIDs []string, target inventory.Target) error {
	body := api.Registration{SpaceIDs: api.SpaceIDs{SpaceIDs: spaceIDs}, Target: target}
	_, err := post[struct{}](ctx, c, pathOf("connections", connectionID, "register"), body)
	return err
}

// Unregister unregisters spaces, all or none.
func (c *Client) Unregister(ctx context.Context, connectionID string, spaceIDs []string) error {
	_, err := post[struct{}](ctx, c, pathOf("connections", connectionID, "unregister"), api.SpaceIDs{SpaceIDs: spaceIDs})
	return err
}

// Projects returns every project.
func (c *Client) Projects(ctx context.Context) ([]inventory.Project, error) {
	return all[inventory.Project](ctx, c, "/projects")
}

// Coverage returns the report.
func (c *Client) Coverage(ctx context.Context) (coverage.Report, error) {
	return get[coverage.Report](ctx, c, "/coverage")
}

// Scan starts a scan.
func (c *Client) Scan(ctx context.Context, connectionID string) (jobs.Run, error) {
	return post[jobs.Run](ctx, c, pathOf("connections", connectionID, "scan"), nil)
}

// Sync starts a sync of a whole connection.
func (c *Client) Sync(ctx context.Context, connectionID string, options api.SyncOptions) (jobs.Run, error) {
	return post[jobs.Run](ctx, c, pathOf("connections", connectionID, "sync"), options)
}

// SyncSpace starts a sync of one space.
func (c *Client) SyncSpace(ctx context.Context, space inventory.Space, options api.SyncOptions) (jobs.Run, error) {
	return post[jobs.Run](ctx, c, pathOf("connections", space.ConnectionID, "spaces", space.ID, "sync"), options)
}

// Backfill starts a backfill.
func (c *Client) Backfill(ctx context.Context, space inventory.Space, window api.Window) (jobs.Run, error) {
	return post[jobs.Run](ctx, c, pathOf("connections", space.ConnectionID, "spaces", space.ID, "backfill"), window)
}

// Runs returns the newest runs: limit of them, or all if that is 0.
func (c *Client) Runs(ctx context.Context, filter jobs.Filter, limit int) (page.List[jobs.Run], error) {
	return list[jobs.Run](ctx, c, "/runs", Query(filter), limit)
}

// Run returns one run.
func (c *Client) Run(ctx context.Context, id string) (jobs.Run, error) {
	return get[jobs.Run](ctx, c, pathOf("runs", id))
}

// CancelRun ends a run unless it has ended.
func (c *Client) CancelRun(ctx context.Context, id string) (jobs.Run, error) {
	return post[jobs.Run](ctx, c, pathOf("runs", id, "cancel"), nil)
}

// Traces returns the newest traces: limit of them, or all if that is 0.
func (c *Client) Traces(ctx context.Context, filter trace.Filter, limit int) (page.List[trace.Summary], error) {
	return list[trace.Summary](ctx, c, "/traces", Query(filter), limit)
}

// Trace returns one trace.
func (c *Client) Trace(ctx context.Context, id string) (app.Trace, error) {
	return get[app.Trace](ctx, c, pathOf("traces", id))
}

// Patterns returns how widespread a trace's traits are.
func (c *Client) Patterns(ctx context.Context, traceID string) (check.Patterns, error) {
	return get[check.Patterns](ctx, c, pathOf("traces", traceID, "patterns"))
}

// RotateSQLLogin returns the read-only SQL login, with a new password.
func (c *Client) RotateSQLLogin(ctx context.Context) (postgres.Login, error) {
	return post[postgres.Login](ctx, c, "/sql-login", nil)
}

// RevokeSQLLogin shuts the SQL login out.
func (c *Client) RevokeSQLLogin(ctx context.Context) error { return c.remove(ctx, "/sql-login") }

// CreateToken makes a token.
func (c *Client) CreateToken(ctx context.Context, in access.TokenInput) (access.Token, error) {
	return post[access.Token](ctx, c, "/tokens", in)
}

// Tokens returns every named token.
func (c *Client) Tokens(ctx context.Context) ([]access.Token, error) {
	return all[access.Token](ctx, c, "/tokens")
}

// RevokeToken ends a token.
func (c *Client) RevokeToken(ctx context.Context, id string) error {
	return c.remove(ctx, pathOf("tokens", id))
}

// Privacy returns the privacy settings.
func (c *Client) Privacy(ctx context.Context) (privacy.Overview, error) {
	return get[privacy.Overview](ctx, c, "/privacy")
}

// ChangePrivacy changes the privacy settings of some projects.
func (c *Client) ChangePrivacy(ctx context.Context, change privacy.Change) (privacy.Effect, error) {
	return call[privacy.Effect](ctx, c, http.MethodPatch, "/privacy", nil, change)
}

// Person finds the person with an id or a name.
func (c *Client) Person(ctx context.Context, user string) (privacy.Person, error) {
	return post[privacy.Person](ctx, c, "/people/find", api.Who{User: user})
}

// Erase starts the erasure of a person.
func (c *Client) Erase(ctx context.Context, user string) (jobs.Run, error) {
	return post[jobs.Run](ctx, c, "/erasures", api.Who{User: user})
}
