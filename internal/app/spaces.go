package app

import (
	"context"
	"net/http"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/genietrail/genietrail/coverage"
	"github.com/genietrail/genietrail/internal/access"
	"github.com/genietrail/genietrail/internal/page"
	"github.com/genietrail/genietrail/internal/parse"
	"github.com/genietrail/genietrail/internal/problem"
	"github.com/genietrail/genietrail/inventory"
)

// narrow returns a connection and its spaces as the caller may see them. A viewer sees the spaces of their projects,
// nothing that could name another, and no connection that has none.
func (a *App) narrow(ctx context.Context, caller access.Caller, conn inventory.Connection) (inventory.Connection, []inventory.Space, error) {
	spaces, err := inventory.SpacesIn(ctx, a.pool, conn.ID)
	if err != nil || caller.IsAdmin() {
		return conn, spaces, err
	}
	spaces = slices.DeleteFunc(spaces, func(s inventory.Space) bool { return s.ProjectID == nil || !scope(caller).Covers(*s.ProjectID) })
	conn.IgnoreRules, conn.LastError, conn.DefaultPolicyProjectID = "", nil, nil
	if len(spaces) == 0 {
		return conn, nil, problem.NotFound("connection", conn.ID)
	}
	return conn, spaces, nil
}

func (a *App) connectionFor(ctx context.Context, caller access.Caller, id string) (inventory.Connection, []inventory.Space, error) {
	conn, err := a.inventory.Connection(ctx, id)
	if err != nil {
		return conn, nil, err
	}
	return a.narrow(ctx, caller, conn)
}

// Spaces returns a connection's spaces, by title.
func (a *App) Spaces(ctx context.Context, caller access.Caller, connectionID string) ([]coverage.Space, error) {
	conn, spaces, err := a.connectionFor(ctx, caller, connectionID)
	if err != nil {
		return nil, err
	}
	return a.coverage.Describe(ctx, conn, spaces)
}

// Space returns one space.
func (a *App) Space(ctx context.Context, caller access.Caller, connectionID, spaceID string) (coverage.Space, error) {
	spaces, err := a.someSpaces(ctx, caller, connectionID, []string{spaceID})
	if err != nil {
		return coverage.Space{}, err
	}
	if len(spaces) == 0 {
		return coverage.Space{}, problem.NotFound("space", spaceID)
	}
	return spaces[0], nil
}

func (a *App) someSpaces(ctx context.Context, caller access.Caller, connectionID string, spaceIDs []string) ([]coverage.Space, error) {
	conn, spaces, err := a.connectionFor(ctx, caller, connectionID)
	if err != nil {
		return nil, err
	}
	return a.coverage.Describe(ctx, conn, slices.DeleteFunc(spaces, func(s inventory.Space) bool { return !slices.Contains(spaceIDs, s.ID) }))
}

// CoverageHistory returns a space's changes of state, newest first.
func (a *App) CoverageHistory(ctx context.Context, caller access.Caller, connectionID, spaceID string, req page.Request) (page.List[coverage.Change], error) {
	space, err := a.Space(ctx, caller, connectionID, spaceID)
	if err != nil {
		return page.List[coverage.Change]{}, err
	}
	return a.coverage.History(ctx, space.Space, req)
}

// Coverage returns the report on all that the caller may see.
func (a *App) Coverage(ctx context.Context, caller access.Caller) (coverage.Report, error) {
	report := a.coverage.NewReport()
	all, err := a.inventory.Connections(ctx)
	if err != nil {
		return report, err
	}
	for _, conn := range all {
		products, err := a.products(ctx, caller, conn)
		if err != nil {
			return report, err
		}
		conn, spaces, err := a.narrow(ctx, caller, conn)
		if err != nil && !problem.Is(err, http.StatusNotFound) {
			return report, err
		}
		if len(spaces)+len(products) == 0 {
			continue
		}
		described, err := a.coverage.Describe(ctx, conn, spaces)
		if err != nil {
			return report, err
		}
		report.Add(conn, described, products)
	}
	if caller.IsAdmin() {
		err = a.coverage.AddBlindSpots(ctx, &report)
	}
	return report, err
}

// Register registers spaces, all or none, and returns them.
func (a *App) Register(ctx context.Context, caller access.Caller, connectionID string, spaceIDs []string, target inventory.Target) ([]coverage.Space, error) {
	return a.decide(ctx, caller, "space.register", connectionID, spaceIDs, func(tx pgx.Tx, ids []string) error {
		return a.inventory.Register(ctx, tx, connectionID, ids, target)
	})
}

// Unregister stops the reading of spaces until a person registers them again, and returns them.
func (a *App) Unregister(ctx context.Context, caller access.Caller, connectionID string, spaceIDs []string) ([]coverage.Space, error) {
	return a.decide(ctx, caller, "space.unregister", connectionID, spaceIDs, func(tx pgx.Tx, ids []string) error {
		return a.inventory.Unregister(ctx, tx, connectionID, ids)
	})
}

func (a *App) decide(ctx context.Context, caller access.Caller, action, connectionID string, typed []string, do func(pgx.Tx, []string) error) ([]coverage.Space, error) {
	ids := make([]string, len(typed))
	for i, id := range typed {
		ids[i] = parse.SpaceID(id)
	}
	deed := access.Deed{Action: action, Target: connectionID, Detail: strings.Join(ids, " ")}
	if err := a.change(ctx, caller, deed, func(tx pgx.Tx, _ *access.Deed) error { return do(tx, ids) }); err != nil {
		return nil, err
	}
	return a.someSpaces(ctx, caller, connectionID, ids)
}

// Projects returns the projects that the caller may read.
func (a *App) Projects(ctx context.Context, caller access.Caller) ([]inventory.Project, error) {
	projects, err := a.inventory.Projects(ctx)
	return slices.DeleteFunc(projects, func(p inventory.Project) bool { return !scope(caller).Covers(p.ID) }), err
}
