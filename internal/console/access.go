package console

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/genietrail/genietrail/internal/access"
)

func accessRoutes() []route {
	return []route{
		{"GET /settings", admins, func(r *request) error { return r.redirect(settingsTabs()[0].Href) }},
		{"GET /settings/tokens", admins, func(r *request) error { return showTokens(r, nil) }},
		{"POST /settings/tokens", admins, createToken},
		{"POST /settings/tokens/{id}/revoke", admins, revokeToken},
		{"GET /settings/audit", admins, showAuditLog},
	}
}

func showTokens(r *request, created *access.Token) error {
	tokens, err := r.app.Tokens(r.ctx, r.caller)
	if err != nil {
		return err
	}
	names, err := r.names()
	if err != nil {
		return err
	}
	return r.settingsPage("Tokens", tokensView(tokens, created, names))
}

// createToken answers with the page itself: the secret must not travel in an address or a cookie.
func createToken(r *request) error {
	in := access.TokenInput{Name: r.FormValue("name"), Role: r.FormValue("role")}
	if in.Role == string(access.Viewer) {
		in.ProjectIDs = r.Form["project_ids"]
	}
	token, err := r.app.CreateToken(r.ctx, r.caller, in)
	if err != nil {
		return err
	}
	return showTokens(r, &token)
}

func revokeToken(r *request) error {
	if err := r.app.RevokeToken(r.ctx, r.caller, r.PathValue("id")); err != nil {
		return err
	}
	return r.done("/settings/tokens", "Revoked the token, and ended its sessions.")
}

func showAuditLog(r *request) error {
	log, err := r.app.AuditLog(r.ctx, r.caller, r.paging())
	if err != nil {
		return err
	}
	names, err := r.names()
	if err != nil {
		return err
	}
	return r.settingsPage("Audit log", auditView(r, log, names))
}

// spelledOut replaces the ids in an audit entry with the names that they have now.
func (n names) spelledOut() *strings.Replacer {
	var pairs []string
	for _, s := range n.Spaces {
		pairs = append(pairs, s.ID, "“"+n.title[keyOf(s)]+"”")
	}
	for id, name := range n.project {
		pairs = append(pairs, id, "“"+name+"”")
	}
	return strings.NewReplacer(pairs...)
}

// readable writes a detail that is a JSON object as a list of its fields.
func readable(detail string) string {
	var fields map[string]json.RawMessage
	if json.Unmarshal([]byte(detail), &fields) != nil {
		return detail
	}
	var listed []string
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		text := string(fields[name])
		_ = json.Unmarshal(fields[name], &text) // what is no string stays as written
		listed = append(listed, name+": "+cmp.Or(text, "(none)"))
	}
	return strings.Join(listed, " · ")
}

func (n names) projectList(ids []string) string {
	listed := make([]string, len(ids))
	for i, id := range ids {
		listed[i] = cmp.Or(n.project[id], id)
	}
	return strings.Join(listed, ", ")
}
