package console

import (
	"slices"

	"github.com/a-h/templ"

	"github.com/genietrail/genietrail/coverage"
	"github.com/genietrail/genietrail/internal/console/ui"
	"github.com/genietrail/genietrail/internal/jobs"
	"github.com/genietrail/genietrail/internal/optional"
	"github.com/genietrail/genietrail/internal/page"
	"github.com/genietrail/genietrail/inventory"
)

func runRoutes() []route {
	return []route{
		{"GET /runs", admins, showRuns},
		{"GET /connections/{id}/runs", admins, showConnectionRuns},
		{"POST /runs/{id}/cancel", admins, cancelRun},
	}
}

type runList struct {
	page.List[jobs.Run]
	names names
}

func (r *request) runs(filter jobs.Filter, paging page.Request) (list runList, err error) {
	if list.List, err = r.app.Runs(r.ctx, r.caller, filter, paging); err != nil {
		return list, err
	}
	list.names, err = r.names()
	return list, err
}

// runFilter reads the address. The state "active" stands for the two that have not ended.
func (r *request) runFilter() jobs.Filter {
	filter := readFilter[jobs.Filter](r)
	switch state := r.FormValue("state"); state {
	case "":
	case "active":
		filter.States = []string{string(jobs.Queued), string(jobs.Running)}
	default:
		filter.States = []string{state}
	}
	return filter
}

func showRuns(r *request) error {
	list, err := r.runs(r.runFilter(), r.paging())
	if err != nil {
		return err
	}
	return r.page("Runs", templ.Join(ui.Header("Runs", "Every scan, sync and backfill, newest first"), runsView(r, list)))
}

func showConnectionRuns(r *request) error {
	conn, err := r.app.Connection(r.ctx, r.caller, r.PathValue("id"))
	if err != nil {
		return err
	}
	filter := r.runFilter()
	filter.ConnectionID = conn.ID
	list, err := r.runs(filter, r.paging())
	if err != nil {
		return err
	}
	return r.connectionPage(conn, runsView(r, list))
}

func spaceRunsSection(r *request, s coverage.Space) (templ.Component, error) {
	if !r.caller.IsAdmin() {
		return nil, nil
	}
	list, err := r.runs(jobs.Filter{ConnectionID: s.ConnectionID, SpaceID: s.ID}, page.Request{Limit: recentItems})
	return spaceRunsView(s, list), err
}

func cancelRun(r *request) error {
	run, err := r.app.CancelRun(r.ctx, r.caller, r.PathValue("id"))
	if err != nil {
		return err
	}
	if run.State != jobs.Cancelled {
		return r.done("", "The run had already ended.")
	}
	return r.done("", "Cancelled the run. What it has imported stays.")
}

func (l runList) busy() bool {
	return slices.ContainsFunc(l.Items, func(run jobs.Run) bool { return !run.State.Ended() })
}

// place leads to what a run works on, if that is still in the inventory.
func (l runList) place(run jobs.Run) ui.Link {
	if run.Check != "" {
		return ui.Link{Label: run.Check, Href: projectPath(run.ProjectID) + "/checks"}
	}
	if run.DestinationID != "" {
		return ui.Link{Label: "to a destination", Href: destinationPath(run.DestinationID)}
	}
	connectionID := optional.OrZero(run.ConnectionID)
	i := slices.IndexFunc(l.names.Spaces, func(s inventory.Space) bool {
		return s.ConnectionID == connectionID && s.ID == optional.OrZero(run.SpaceID)
	})
	if i >= 0 {
		return ui.Link{Label: l.names.space[keyOf(l.names.Spaces[i])], Href: spacePath(l.names.Spaces[i])}
	}
	if name, connected := l.names.connection[connectionID]; connected {
		return ui.Link{Label: name, Href: connectionPath(connectionID)}
	}
	return ui.Link{}
}

func runTone(run jobs.Run) ui.Tone {
	switch {
	case run.State == jobs.Failed:
		return ui.Bad
	case run.State == jobs.Succeeded && run.Error != nil:
		return ui.Warn
	case run.State == jobs.Succeeded:
		return ui.Good
	case run.State == jobs.Running:
		return ui.Info
	}
	return ui.Neutral
}
