package console

import (
	"strings"

	"github.com/genietrail/genietrail/internal/console/ui"
	"github.com/genietrail/genietrail/internal/privacy"
)

const privacyPath = "/settings/privacy"

func privacyRoutes() []route {
	return []route{
		{"GET " + privacyPath, admins, showPrivacy},
		{"POST " + privacyPath + "/preview", admins, previewPrivacy},
		{"POST " + privacyPath, admins, changePrivacy},
		{"POST " + privacyPath + "/person", admins, findPerson},
		{"POST " + privacyPath + "/person/export", admins, exportPerson},
		{"POST " + privacyPath + "/person/erase", admins, erasePerson},
	}
}

func showPrivacy(r *request) error {
	overview, err := r.app.Privacy(r.ctx, r.caller)
	if err != nil {
		return err
	}
	names, err := r.names()
	if err != nil {
		return err
	}
	return r.settingsPage("Privacy", privacyView(overview, names))
}

// privacyChange reads the form, in which a blank field leaves its setting as it is.
func (r *request) privacyChange() privacy.Change {
	for name, values := range r.Form {
		if strings.TrimSpace(values[0]) == "" {
			r.Form.Del(name)
		}
	}
	scope := r.FormValue("scope")
	change := privacy.Change{
		AllProjects: scope == "all", NewProjects: scope == "all" || scope == "new",
		Retention: r.text("retention"), RowsRetention: r.text("rows_retention"),
		MaskSensitive: r.flag("mask_sensitive"), FollowDeletions: r.flag("follow_deletions"),
	}
	if scope == "some" {
		change.ProjectIDs = r.Form["project_ids"]
	}
	return change
}

func previewPrivacy(r *request) error {
	change := r.privacyChange()
	change.DryRun = true
	effect, err := r.app.ChangePrivacy(r.ctx, r.caller, change)
	if err != nil {
		return err
	}
	return r.fragment(effectView(change, effect, r.PostForm))
}

func changePrivacy(r *request) error {
	effect, err := r.app.ChangePrivacy(r.ctx, r.caller, r.privacyChange())
	if err != nil {
		return err
	}
	return r.done(privacyPath, "Saved. %s", effect.Describe(ui.Count))
}

func findPerson(r *request) error {
	person, err := r.app.Person(r.ctx, r.caller, r.FormValue("user"))
	if err != nil {
		return err
	}
	return r.fragment(personView(person, r.FormValue("user")))
}

func exportPerson(r *request) error {
	file, err := r.app.ExportPerson(r.ctx, r.caller, r.FormValue("user"))
	if err != nil {
		return err
	}
	file.ServeHTTP(r.w, r.Request)
	return nil
}

func erasePerson(r *request) error {
	if _, err := r.app.Erase(r.ctx, r.caller, r.FormValue("user")); err != nil {
		return err
	}
	return r.done("/runs?kind="+string(privacy.Erasure), "Erasing. Nothing that the person asked until now is imported again.")
}
