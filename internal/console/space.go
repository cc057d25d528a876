package console

import (
	"fmt"
	"net/url"
	"slices"

	"github.com/a-h/templ"

	"github.com/genietrail/genietrail/coverage"
	"github.com/genietrail/genietrail/internal/console/ui"
	"github.com/genietrail/genietrail/internal/page"
	"github.com/genietrail/genietrail/internal/problem"
	"github.com/genietrail/genietrail/internal/trace"
	"github.com/genietrail/genietrail/inventory"
	"github.com/genietrail/genietrail/policy"
)

const (
	// pickedSpaces finds the spaces that an action is for: the rows that are ticked, or the one that the page is about.
	pickedSpaces      = ".pick [name=space], #this-space"
	unregisterWarning = "genietrail stops reading, and cancels the runs under way. Traces stay. No policy registers a space again that a person unregistered."
	recentItems       = 8
)

func spaceRoutes() []route {
	return []route{
		{"GET /connections/{id}/spaces/{space_id}", viewers, showSpace},
		{"POST /spaces/register", admins, registerSpaces},
		{"POST /spaces/unregister", admins, unregisterSpaces},
		{"POST /spaces/sync", admins, syncSpaces},
		{"POST /spaces/backfill", admins, backfillSpaces},
	}
}

// spacePath is the address of a space's page, and also how a form names the space.
func spacePath(s inventory.Space) string {
	return connectionPath(s.ConnectionID) + "/spaces/" + url.PathEscape(s.ID)
}

func spaceTraces(s inventory.Space) string {
	return tracesURL(trace.Filter{WorkspaceID: s.WorkspaceID, SpaceID: s.ID})
}

func showSpace(r *request) error {
	space, err := r.app.Space(r.ctx, r.caller, r.PathValue("id"), r.PathValue("space_id"))
	if err != nil {
		return err
	}
	names, err := r.names()
	if err != nil {
		return err
	}
	sections, err := sectionsOf(r, space, spaceSections())
	if err != nil {
		return err
	}
	r.place = "/"
	return r.page(space.Name(), spaceView(r, space, names, sections))
}

func historySection(r *request, s coverage.Space) (templ.Component, error) {
	history, err := r.app.CoverageHistory(r.ctx, r.caller, s.ConnectionID, s.ID, page.Request{Cursor: r.FormValue("cursor"), Limit: recentItems})
	return historyView(r, history), err
}

// bulkAction is something done to the selected spaces.
type bulkAction struct {
	suits  func(inventory.Space) bool
	unfit  string // why a space that does not suit is left out
	notice string // with a verb for the spaces' names
	do     func(connectionID string, spaceIDs []string) error
}

func registerSpaces(r *request) error {
	return r.inBulk(bulkAction{
		suits: func(s inventory.Space) bool { return s.Visible && s.Registration != policy.Ignored },
		unfit: "ignored by a rule, or no longer visible", notice: "Registered %s.",
		do: func(connectionID string, spaceIDs []string) error {
			_, err := r.app.Register(r.ctx, r.caller, connectionID, spaceIDs, inventory.Target{ProjectID: r.FormValue("project_id")})
			return err
		},
	})
}

func unregisterSpaces(r *request) error {
	return r.inBulk(bulkAction{
		suits: func(s inventory.Space) bool { return s.Registered() || s.Registration == policy.AwaitingApproval },
		unfit: "not registered", notice: "Unregistered %s.",
		do: func(connectionID string, spaceIDs []string) error {
			_, err := r.app.Unregister(r.ctx, r.caller, connectionID, spaceIDs)
			return err
		},
	})
}

func syncSpaces(r *request) error {
	return r.inBulk(runEach("Syncing %s.", func(connectionID, spaceID string) error {
		_, err := r.app.Sync(r.ctx, r.caller, connectionID, spaceID, true)
		return err
	}))
}

func backfillSpaces(r *request) error {
	return r.inBulk(runEach("Backfilling %s. Runs shows the progress.", func(connectionID, spaceID string) error {
		_, err := r.app.Backfill(r.ctx, r.caller, connectionID, spaceID, r.FormValue("from"), r.FormValue("to"))
		return err
	}))
}

func runEach(notice string, start func(connectionID, spaceID string) error) bulkAction {
	return bulkAction{
		suits: func(s inventory.Space) bool { return s.Registered() && s.Visible },
		unfit: "not registered, or no longer visible", notice: notice,
		do: func(connectionID string, spaceIDs []string) error {
			for _, id := range spaceIDs {
				if err := start(connectionID, id); err != nil {
					return err
				}
			}
			return nil
		},
	}
}

// inBulk acts on the selected spaces that suit the action, and says how many it left out.
func (r *request) inBulk(action bulkAction) error {
	directory, err := r.app.Directory(r.ctx, r.caller)
	if err != nil {
		return err
	}
	picked := slices.Compact(slices.Sorted(slices.Values(r.Form["space"])))
	chosen := slices.DeleteFunc(directory.Spaces, func(s inventory.Space) bool {
		_, isPicked := slices.BinarySearch(picked, spacePath(s))
		return !isPicked || !action.suits(s)
	})
	if len(chosen) == 0 {
		return problem.Conflict("nothing was done: every selected space is %s", action.unfit)
	}
	byConnection := map[string][]string{}
	for _, s := range chosen {
		byConnection[s.ConnectionID] = append(byConnection[s.ConnectionID], s.ID)
	}
	for connectionID, spaceIDs := range byConnection {
		if err := action.do(connectionID, spaceIDs); err != nil {
			return err
		}
	}
	subject, leftOut := ui.Count(len(chosen), "space"), ""
	if len(chosen) == 1 {
		subject = "“" + ui.Clip(chosen[0].Name(), 60) + "”"
	}
	if len(chosen) < len(picked) {
		leftOut = fmt.Sprintf(" Left out %d: %s.", len(picked)-len(chosen), action.unfit)
	}
	return r.done("", action.notice+"%s", subject, leftOut)
}
