package console

import (
	"net/http"
	"strings"

	"github.com/google/uuid"

	"github.com/genietrail/genietrail/internal/console/ui"
	"github.com/genietrail/genietrail/internal/export"
	"github.com/genietrail/genietrail/internal/optional"
	"github.com/genietrail/genietrail/internal/problem"
)

const destinationsPath = "/settings/destinations"

func destinationRoutes() []route {
	return []route{
		{"GET /settings/destinations", admins, showDestinations},
		{"POST /settings/destinations", admins, createDestination},
		{"GET /settings/destinations/{id}", admins, showDestination},
		{"POST /settings/destinations/{id}", admins, updateDestination},
		{"POST /settings/destinations/{id}/test", admins, testDestination},
		{"POST /settings/destinations/{id}/retry", admins, retryRejected},
		{"POST /settings/destinations/{id}/replay", admins, replayHistory},
		{"POST /settings/destinations/{id}/delete", admins, deleteDestination},
	}
}

func destinationPath(id string) string { return destinationsPath + "/" + id }

func showDestinations(r *request) error {
	destinations, err := r.app.Destinations(r.ctx, r.caller)
	if err != nil {
		return err
	}
	names, err := r.names()
	if err != nil {
		return err
	}
	return r.settingsPage("Destinations", destinationsView(destinations, names))
}

func showDestination(r *request) error {
	d, err := r.app.Destination(r.ctx, r.caller, r.PathValue("id"))
	if err != nil {
		return err
	}
	rejected, err := r.app.RejectedTraces(r.ctx, r.caller, d.ID, r.paging())
	if err != nil {
		return err
	}
	names, err := r.names()
	if err != nil {
		return err
	}
	return r.page(d.Name, destinationView(r, d, rejected, names))
}

func (r *request) destinationInput() (in export.Input, err error) {
	in = export.Input{
		Kind: r.FormValue("kind"), Name: r.text("name"), URL: strings.TrimSpace(r.FormValue("url")), ProjectID: r.FormValue("project_id"),
		Settle: r.text("settle"), IncludeRows: r.flag("include_rows"), Paused: r.flag("paused"), Gzip: r.flag("gzip"),
	}
	if optional.OrZero(r.flag("drop_headers")) {
		in.Headers = map[string]string{}
	}
	for line := range strings.Lines(strings.TrimSpace(r.FormValue("headers"))) {
		at := strings.IndexAny(line, ":=")
		switch {
		case strings.TrimSpace(line) == "":
			continue
		case at < 0:
			return in, problem.Invalid("headers", "write one header a line, as Name: value")
		case in.Headers == nil:
			in.Headers = map[string]string{}
		}
		in.Headers[line[:at]] = line[at+1:]
	}
	return in, nil
}

func createDestination(r *request) error {
	in, err := r.destinationInput()
	if err != nil {
		return err
	}
	d, err := r.app.CreateDestination(r.ctx, r.caller, in)
	if err != nil {
		return err
	}
	return r.done(destinationPath(d.ID), "Added the destination. It gets the traces stored from now on.")
}

func updateDestination(r *request) error {
	in, err := r.destinationInput()
	if err != nil {
		return err
	}
	d, err := r.app.UpdateDestination(r.ctx, r.caller, r.PathValue("id"), in)
	switch {
	case err != nil:
		return err
	case in.Paused == nil:
		return r.done("", "Saved the destination.")
	case d.Paused:
		return r.done("", "Paused. Traces wait until you resume.")
	}
	return r.done("", "Resumed.")
}

func testDestination(r *request) error {
	result, err := r.app.TestDestination(r.ctx, r.caller, r.PathValue("id"))
	if err != nil {
		return err
	}
	if !result.OK {
		return &problem.Error{Status: http.StatusUnprocessableEntity, Detail: "the test failed: " + *result.Error}
	}
	return r.done("", "The receiver accepted the test.")
}

func retryRejected(r *request) error {
	var ids []uuid.UUID
	if r.Form.Has("trace_id") {
		id, err := uuid.Parse(r.FormValue("trace_id"))
		if err != nil {
			return problem.NotFound("trace", r.FormValue("trace_id"))
		}
		ids = append(ids, id)
	}
	if _, err := r.app.RetryRejected(r.ctx, r.caller, r.PathValue("id"), ids); err != nil {
		return err
	}
	return r.done("", "Queued to be sent again.")
}

func replayHistory(r *request) error {
	if _, err := r.app.Replay(r.ctx, r.caller, r.PathValue("id"), r.FormValue("from"), r.FormValue("to"), optional.OrZero(r.flag("again"))); err != nil {
		return err
	}
	return r.done("", "The replay has started. Its traces join the backlog.")
}

func deleteDestination(r *request) error {
	if err := r.app.DeleteDestination(r.ctx, r.caller, r.PathValue("id")); err != nil {
		return err
	}
	return r.done(destinationsPath, "Deleted the destination.")
}

func destinationState(d export.Destination) (ui.Tone, string) {
	switch {
	case d.Paused:
		return ui.Neutral, "Paused"
	case d.LastError != nil:
		return ui.Bad, "Failing"
	case d.Rejected > 0:
		return ui.Warn, "Some rejected"
	case d.LastSentAt == nil:
		return ui.Info, "Nothing sent yet"
	}
	return ui.Good, "Working"
}

// reach says what a destination gets.
func (n names) reach(d export.Destination) string {
	projects := "All projects"
	if d.ProjectID != nil {
		projects = n.project[*d.ProjectID]
	}
	if d.IncludeRows {
		return projects + ", with rows"
	}
	return projects + ", without rows"
}
