package console

import (
	"cmp"

	"github.com/a-h/templ"

	"github.com/genietrail/genietrail/internal/app"
	"github.com/genietrail/genietrail/internal/console/ui"
	"github.com/genietrail/genietrail/internal/optional"
	"github.com/genietrail/genietrail/internal/problem"
	"github.com/genietrail/genietrail/inventory"
)

func connectionRoutes() []route {
	return []route{
		{"GET /connections", admins, showConnections},
		{"GET /connections/new", admins, func(r *request) error { return r.page("Connect a workspace", connectView()) }},
		{"POST /connections", admins, connect},
		{"GET /connections/{id}", admins, showConnection},
		{"POST /connections/{id}", admins, updateConnection},
		{"POST /connections/{id}/scan", admins, scanNow},
		{"POST /connections/{id}/sync", admins, syncNow},
		{"POST /connections/{id}/disconnect", admins, disconnect},
		{"GET /connections/{id}/rules-preview", admins, previewRules},
		{"GET /schedule-preview", admins, previewSchedule},
	}
}

func connectionPath(id string) string { return "/connections/" + id }

// connectionPage answers with body under a connection's header and tabs.
func (r *request) connectionPage(conn app.Connection, body templ.Component) error {
	return r.page(conn.Name, templ.Join(connectionHeader(conn), ui.Tabs(r.current(connectionTabs(conn.ID))), body))
}

func showConnections(r *request) error {
	report, err := r.app.Coverage(r.ctx, r.caller)
	if err != nil {
		return err
	}
	return r.page("Workspaces", connectionsView(r, report))
}

func showConnection(r *request) error {
	conn, err := r.app.Connection(r.ctx, r.caller, r.PathValue("id"))
	if err != nil {
		return err
	}
	matches, err := r.app.PreviewRules(r.ctx, r.caller, conn.ID, conn.IgnoreRules)
	if err != nil {
		return err
	}
	names, err := r.names()
	if err != nil {
		return err
	}
	return r.connectionPage(conn, connectionSettings(conn, matches, names))
}

func connect(r *request) error {
	in, err := r.connectionInput()
	if err != nil {
		return err
	}
	if optional.OrZero(in.IgnoreRules) == "" { // a workspace that was connected before keeps its rules
		in.IgnoreRules = nil
	}
	conn, err := r.app.Connect(r.ctx, r.caller, in)
	if err != nil {
		return err
	}
	return r.done("/", "Connected. Databricks accepted the credential for workspace %s, and the first scan has started.", conn.WorkspaceID)
}

func updateConnection(r *request) error {
	in, err := r.connectionInput()
	if err != nil {
		return err
	}
	if _, err := r.app.UpdateConnection(r.ctx, r.caller, r.PathValue("id"), in); err != nil {
		return err
	}
	if in.Host != nil {
		return r.done("", "Databricks accepted the new credential.")
	}
	return r.done("", "Saved.")
}

// connectionInput reads the fields that the form has. Of the two kinds of credential, it reads the one that was chosen.
func (r *request) connectionInput() (inventory.Input, error) {
	in := inventory.Input{
		Name: r.text("name"), Host: r.text("host"), WorkspaceID: r.text("workspace_id"),
		Policy: r.text("policy"), IgnoreRules: r.text("ignore_rules"),
		DefaultPolicyProjectID: inventory.OptionalID{Set: r.Form.Has("default_policy_project_id"), ID: r.FormValue("default_policy_project_id")},
		ScanSchedule:           r.text("scan_schedule"), ScanPaused: r.flag("scan_paused"),
		SyncSchedule: r.text("sync_schedule"), SyncPaused: r.flag("sync_paused"),
		InitialReach: r.text("initial_reach"), Overlap: r.text("overlap"), RevisitMax: r.text("revisit_max"),
	}
	var err error
	switch r.FormValue("auth_type") {
	case "pat":
		in.Token, err = r.text("token"), r.require("token", "paste the personal access token")
	case "oauth-m2m":
		in.ClientID, in.ClientSecret = r.text("client_id"), r.text("client_secret")
		err = r.require("client_id", "give the service principal's client id")
	}
	err = cmp.Or(err,
		readNumber(r, "revisit_budget", &in.RevisitBudget), readNumber(r, "result_rows", &in.ResultRows),
		readNumber(r, "max_requests_per_second", &in.MaxRequestsPerSecond),
	)
	return in, err
}

func scanNow(r *request) error {
	if _, err := r.app.Scan(r.ctx, r.caller, r.PathValue("id")); err != nil {
		return err
	}
	return r.done(connectionPath(r.PathValue("id"))+"/runs", "Scanning for spaces.")
}

func syncNow(r *request) error {
	if _, err := r.app.Sync(r.ctx, r.caller, r.PathValue("id"), "", false); err != nil {
		return err
	}
	return r.done(connectionPath(r.PathValue("id"))+"/runs", "Syncing the registered spaces.")
}

func disconnect(r *request) error {
	if err := r.app.Disconnect(r.ctx, r.caller, r.PathValue("id")); err != nil {
		return err
	}
	return r.done("/connections", "Disconnected. The workspace's traces are kept.")
}

func previewRules(r *request) error {
	matches, err := r.app.PreviewRules(r.ctx, r.caller, r.PathValue("id"), r.FormValue("ignore_rules"))
	return r.preview(rulesPreview(matches), err)
}

func previewSchedule(r *request) error {
	times, err := r.app.PreviewSchedule(r.FormValue("scan_schedule") + r.FormValue("sync_schedule")) // a field sends only itself
	return r.preview(nextRuns("Once saved", times), err)
}

// preview shows what a field would do as it is typed. Half-typed input is no failure, so a refusal is shown as the preview.
func (r *request) preview(view templ.Component, err error) error {
	if refusal := problem.As(err); refusal != nil && refusal.Field != "" {
		return r.fragment(previewRefusal(sentence(refusal.Detail)))
	}
	if err != nil {
		return err
	}
	return r.fragment(view)
}

// previewed makes a field fill the next .preview as it is typed.
func previewed(path string) templ.Attributes {
	return templ.Attributes{"hx-get": path, "hx-trigger": "input changed delay:200ms", "hx-target": "next .preview", "hx-sync": "this:replace"}
}

func statusLabel(status inventory.Status) string {
	switch status {
	case inventory.StatusOK:
		return "Connected"
	case inventory.StatusAuthenticationError:
		return "New credential needed"
	}
	return "Requests fail"
}
