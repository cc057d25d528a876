package insight

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/genietrail/genietrail/internal/insight/internal/db"
	"github.com/genietrail/genietrail/internal/trace"
)

type spaceKey struct{ workspaceID, spaceID string }

// Space names a space.
type Space struct {
	WorkspaceID  string  `json:"workspace_id"`
	SpaceID      string  `json:"space_id"`
	ConnectionID *string `json:"connection_id" doc:"Null once the workspace is disconnected"`
	Title        string  `json:"title"`
}

// SpaceRow is the figures of one space.
type SpaceRow struct {
	Space
	Figures
}

// IdleSpace is a registered space in which nothing was asked during the window. One that cannot be read is not known to be idle.
type IdleSpace struct {
	Space
	LastAskedAt *time.Time `json:"last_asked_at" doc:"Of its newest stored turn; null if it has none"`
	Traces      Link       `json:"traces" doc:"Its turns outside the window"`
}

func (s *Service) spaceRows(ctx context.Context, sel selection, tallies map[spaceKey]*tally) ([]SpaceRow, []IdleSpace, error) {
	known, err := db.New(s.pool).ListSpaces(ctx, sel.filter.WorkspaceID, sel.filter.SpaceID)
	if err != nil {
		return nil, nil, fmt.Errorf("list the spaces for insights: %w", err)
	}
	busy, idle := []SpaceRow{}, []db.ListSpacesRow{}
	for _, row := range known {
		if counted := tallyOf(tallies, spaceKey{row.WorkspaceID, row.SpaceID}); counted.turns() > 0 {
			filter := sel.filter
			filter.WorkspaceID, filter.SpaceID = row.WorkspaceID, row.SpaceID
			busy = append(busy, SpaceRow{spaceOf(row), counted.figures(filter)})
		} else if row.Monitored && row.ProjectID != nil && sel.includesSpacesOf(*row.ProjectID) {
			idle = append(idle, row)
		}
	}
	slices.SortStableFunc(busy, func(a, b SpaceRow) int { return cmp.Compare(b.Turns, a.Turns) })
	described, err := s.idleSpaces(ctx, idle)
	return busy, described, err
}

func (sel selection) includesSpacesOf(projectID string) bool {
	return sel.scope.Covers(projectID) && cmp.Or(sel.filter.ProjectID, projectID) == projectID &&
		cmp.Or(trace.Source(sel.filter.Source), trace.GenieSpace) == trace.GenieSpace
}

func spaceOf(row db.ListSpacesRow) Space {
	return Space{WorkspaceID: row.WorkspaceID, SpaceID: row.SpaceID, ConnectionID: row.ConnectionID, Title: row.Title}
}

func (s *Service) idleSpaces(ctx context.Context, rows []db.ListSpacesRow) ([]IdleSpace, error) {
	idle := make([]IdleSpace, len(rows))
	var workspaces, spaces, projects []string
	for i, row := range rows {
		filter := trace.Filter{WorkspaceID: row.WorkspaceID, SpaceID: row.SpaceID, ProjectID: *row.ProjectID}
		idle[i] = IdleSpace{Space: spaceOf(row), Traces: Link(filter.Encode())}
		workspaces, spaces, projects = append(workspaces, row.WorkspaceID), append(spaces, row.SpaceID), append(projects, *row.ProjectID)
	}
	lastTurns, err := db.New(s.pool).LastTurns(ctx, workspaces, spaces, projects)
	if err != nil {
		return nil, fmt.Errorf("find when idle spaces were last used: %w", err)
	}
	for _, last := range lastTurns {
		idle[last.N].LastAskedAt = &last.OccurredAt
	}
	return idle, nil
}
