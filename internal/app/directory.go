package app

import (
	"context"
	"net/http"

	"github.com/genietrail/genietrail/internal/access"
	"github.com/genietrail/genietrail/internal/problem"
	"github.com/genietrail/genietrail/inventory"
)

// Directory is all that a caller may know of by name.
type Directory struct {
	Connections []Connection
	Spaces      []inventory.Space
	Projects    []inventory.Project
}

// Directory returns the caller's connections, spaces and projects, without their coverage.
func (a *App) Directory(ctx context.Context, caller access.Caller) (directory Directory, err error) {
	all, err := a.inventory.Connections(ctx)
	if err != nil {
		return directory, err
	}
	for _, conn := range all {
		conn, spaces, err := a.narrow(ctx, caller, conn)
		if problem.Is(err, http.StatusNotFound) {
			continue
		}
		if err != nil {
			return directory, err
		}
		directory.Connections, directory.Spaces = append(directory.Connections, present(conn)), append(directory.Spaces, spaces...)
	}
	directory.Projects, err = a.Projects(ctx, caller)
	return directory, err
}
