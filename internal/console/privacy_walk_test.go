//go:build integration

package console

import (
	"net/http"
	"net/url"
	"testing"
	"time"

	"github.com/genietrail/genietrail/internal/apptest"
	"github.com/genietrail/genietrail/internal/fakeworkspace"
	"github.com/genietrail/genietrail/inventory"
)

func TestPrivacyInABrowser(t *testing.T) {
	s := newSite(t)
	_, turn := s.addSpace("Ferries", "Riders by route", "North Sound carried 48,210.")
	s.Connect(inventory.Input{})
	s.Pass(2 * time.Hour)
	b := s.browser()
	b.open(privacyPath)
	b.follow(write("[name=token]", apptest.AdminToken+"\n"))
	b.do(write("[name=rows_retention]", "1"), press("Preview"))
	b.sees("#keeping .form-error", "from 1h on")
	b.do(write("[name=rows_retention]", "h"), press("Preview"))
	b.sees("#effect", "drops the rows of 1 turn")
	b.do(write("[name=retention]", "30d"))
	b.await(`document.querySelector("#effect").childElementCount === 0`)
	b.do(press("Preview"))
	b.sees("#effect", "1 project and new projects")
	b.follow(press("Save, for good"))
	b.sees("table", "30d")
	s.Settle()
	b.open(tracePath(s.Trace(turn).Summary))
	b.sees("main", "The rows have expired")

	s.signedIn(apptest.AdminToken).post(privacyPath+"/person/export", url.Values{"user": {fakeworkspace.DefaultUserName}}).is(http.StatusOK).shows("Riders by route")
	b.open(privacyPath)
	b.do(write("[name=user]", fakeworkspace.DefaultUserName+"\n"))
	b.sees("#found", "1 turn, and 0 comments")
	b.do(press("Erase"))
	b.follow(click("#confirm [value=yes]"))
	s.Settle()
	b.open("/runs?kind=erasure")
	b.sees("#results", "1 turn deleted")
}
