package console

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/a-h/templ"

	"github.com/genietrail/genietrail/internal/app"
	"github.com/genietrail/genietrail/internal/console/ui"
)

// page answers with body inside the shell.
func (r *request) page(title string, body templ.Component) error {
	return r.render(http.StatusOK, ui.Shell(r.frame(title), body))
}

// settingsPage answers with body under the tabs of the settings.
func (r *request) settingsPage(title string, body templ.Component) error {
	return r.page(title, templ.Join(ui.Header("Settings", ""), ui.Tabs(r.current(settingsTabs())), body))
}

// fragment answers with a part of a page, for htmx to put in place.
func (r *request) fragment(part templ.Component) error { return r.render(http.StatusOK, part) }

func (r *request) render(status int, content templ.Component) error {
	var body bytes.Buffer
	if err := content.Render(ui.WithNow(r.ctx, r.app.Now()), &body); err != nil {
		return fmt.Errorf("render %s: %w", r.Pattern, err)
	}
	r.w.Header().Set("Content-Type", "text/html; charset=utf-8")
	r.w.WriteHeader(status)
	_, _ = body.WriteTo(r.w) // the reader has gone
	return nil
}

func (r *request) frame(title string) ui.Frame {
	links, shared := r.current(slices.Concat(menu(), adminMenu())), len(menu())
	frame := ui.Frame{Title: title, Assets: r.assets, Menu: links[:shared], User: r.caller.Name, Role: string(r.caller.Role)}
	if r.caller.IsAdmin() {
		frame.AdminMenu = links[shared:]
	}
	if notice := r.cookie(noticeCookie); notice != "" && !r.partial() {
		frame.Notice = notice
		r.setCookie(noticeCookie, "", 0)
	}
	return frame
}

// done ends an action: it leads to a page, which tells what was done. An empty path is the page that the action was on.
func (r *request) done(path, notice string, args ...any) error {
	r.setCookie(noticeCookie, ui.Clip(fmt.Sprintf(notice, args...), maxNoticeLength), noticeLifetime)
	if path == "" && r.partial() {
		r.w.Header().Set("HX-Refresh", "true")
		return nil
	}
	return r.redirect(cmp.Or(path, localPath(r.Referer())))
}

func (r *request) redirect(path string) error {
	if r.partial() {
		r.w.Header().Set("HX-Redirect", path)
	} else {
		http.Redirect(r.w, r.Request, path, http.StatusSeeOther)
	}
	return nil
}

// localPath returns the path and query of an address, so that it cannot lead to another site.
func localPath(address string) string {
	parsed, err := url.Parse(address)
	if err != nil || parsed.Opaque != "" {
		return "/"
	}
	return "/" + strings.TrimLeft(parsed.RequestURI(), "/")
}

// fail tells the reader what went wrong: in place if the page stays open, and otherwise on a page of its own.
func (r *request) fail(err error) error {
	refusal := app.Explain(r.ctx, r.log, err)
	r.place = ""
	switch {
	case refusal.Status == http.StatusUnauthorized:
		return r.askToSignIn()
	case r.partial():
		r.w.Header().Set("X-Field", refusal.Field)
		r.w.Header().Set("Content-Type", "text/plain; charset=utf-8")
		r.w.WriteHeader(refusal.Status)
		_, err = io.WriteString(r.w, sentence(refusal.Detail))
		return err
	case r.caller.Role == "":
		return r.render(refusal.Status, errorDocument(r.frame(errorTitle(refusal.Status)), refusal))
	}
	return r.render(refusal.Status, ui.Shell(r.frame(errorTitle(refusal.Status)), errorView(refusal)))
}

// sentence gives a refusal its capital and its full stop.
func sentence(detail string) string {
	if first, _, _ := strings.Cut(detail, " "); first != "genietrail" && first != "" && strings.Trim(first, "abcdefghijklmnopqrstuvwxyz") == "" {
		detail = strings.ToUpper(detail[:1]) + detail[1:]
	}
	return strings.TrimSuffix(detail, ".") + "."
}

// download makes the browser save the reply as a file.
func (r *request) download(name, contentType string) {
	r.w.Header().Set("Content-Type", contentType)
	r.w.Header().Set("Content-Disposition", `attachment; filename="`+name+`"`)
}

// pager leads through a list whose next page is at the cursor.
func (r *request) pager(nextCursor string) templ.Component {
	var first, next string
	if r.FormValue("cursor") != "" {
		first = r.with()
	}
	if nextCursor != "" {
		next = r.with("cursor", nextCursor)
	}
	return ui.Pager(first, next)
}
