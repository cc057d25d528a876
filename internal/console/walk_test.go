//go:build integration

package console

import (
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/genietrail/genietrail/internal/apptest"
	"github.com/genietrail/genietrail/internal/fakeworkspace"
	"github.com/genietrail/genietrail/inventory"
)

func (b browser) signIn() {
	b.open("/")
	b.follow(write("[name=token]", apptest.AdminToken+kb.Enter))
}

func TestAGapAndItsRemedyFitAPhone(t *testing.T) {
	s := newSite(t)
	treasury, _ := s.addSpace("Treasury and cash management", "Cash by bank", "It varies.")
	treasury.SetCanManage(false)
	s.Connect(inventory.Input{})
	b := s.browser()
	b.do(chromedp.EmulateViewport(375, 700))
	b.signIn()
	b.sees(".spaces .state", "Missing CAN MANAGE")
	b.await(`[".state", ".row-action"].every(cell => document.querySelector(".spaces " + cell).getBoundingClientRect().right <= 375)`)
	b.await(`document.querySelector(".spaces .name").clientWidth > 150`)
}

func TestTheWalkFromSigningInToClosingAGap(t *testing.T) {
	s := newSite(t)
	ferries, _ := s.addSpace("Ferries", "Riders by route", "North Sound leads.")
	ferries.StartChat(s.Clock.Ago(60 * 24 * time.Hour)).Ask(fakeworkspace.Answered("Lifejackets in stock", "There are **912**."))
	treasury, _ := s.addSpace("Treasury", "Cash by bank", "It varies.")
	treasury.SetCanManage(false)
	b := s.browser()

	b.signIn()
	b.follow(press("Connect a workspace"))
	b.do(write("[name=host]", s.Host+"/genie/rooms/x"), click("[value=pat]"), write("[name=token]", "dapi-wrong"+kb.Enter))
	b.await(`document.querySelector(".form-error").innerText.includes("token") && document.activeElement.matches("[name=token][aria-invalid]")`)
	b.follow(overwrite(fakeworkspace.DefaultToken + kb.Enter))
	b.sees("#toast", "Databricks accepted the credential")
	b.sees("main", "Looking for spaces")
	s.Settle()
	b.sees(".spaces", "Awaiting approval")

	b.follow(press("Approve"))
	b.sees("#toast", "Registered “Ferries”")
	b.do(chromedp.KeyEvent("jx"))
	b.sees(".bulk", "1 selected")
	b.do(click("[data-pick-all]"), press("Register…"))
	b.follow(press("Register"))
	b.sees("#toast", "Registered 2 spaces")
	s.Settle()
	b.sees("[data-state=missing_can_manage]", "grant it CAN MANAGE")

	b.follow(press("Ferries"))
	b.do(press("Backfill…"), write("[name=from]", "90d"))
	b.follow(press("Start backfill"))
	b.sees("[data-kind=backfill]", "Queued")
	s.Settle()
	b.sees("[data-kind=backfill]", "Succeeded")

	b.follow(chromedp.KeyEvent("gt"))
	b.sees("#results", "Riders by route")
	b.do(chromedp.KeyEvent("/"), overwrite("ifejack"))
	b.await(`location.search === "?q=ifejack" && document.querySelectorAll(".row-link").length === 1`)
	b.follow(chromedp.KeyEvent(kb.Escape + "j" + kb.Enter))
	b.sees("h1", "Lifejackets in stock")
	b.sees(".code .k", "SELECT")
	b.sees("#answer strong", "912")

	b.follow(chromedp.KeyEvent("gc"))
	treasury.SetCanManage(true)
	s.Clock.Advance(time.Minute)
	b.follow(press("Check again"))
	s.Settle()
	b.sees(".stat", "2 of 2")
	b.await(`document.querySelectorAll("[data-state=monitoring_active]").length === 2`)
}

func TestSettingsInTheBrowser(t *testing.T) {
	s := newSite(t)
	s.addSpace("Ferries", "Riders by route", "North Sound leads.")
	s.Connect(inventory.Input{})
	b := s.browser()
	b.signIn()

	b.open("/settings/tokens")
	b.do(press("New token"), write("[name=name]", "curator"), click("[name=project_ids]"), press("Create token"))
	b.sees(".secret", "gtr_")
	b.sees("tbody", "Databricks Genie - Ferries")

	b.open(connectionPath(s.ConnectionID))
	b.do(write("[name=ignore_rules]", "FERR*"))
	b.sees("#policy .preview", "stays registered")
	b.do(press("Disconnect"), press("Go back"))
	b.await(`!document.querySelector(":modal")`)
	if _, err := s.App.Connection(s.Ctx, s.Admin, s.ConnectionID); err != nil {
		t.Fatalf("going back disconnected: %v", err)
	}
	b.do(press("Disconnect"))
	b.follow(press("Disconnect"))
	b.sees("main", "Connect your first workspace")
}

func TestHostileTextStaysText(t *testing.T) {
	const hostile = `"'><img id=hostile src=/hostile><script>console.error(1)</script>`
	s := newSite(t)
	space := s.Workspace.AddSpace(fakeworkspace.SpaceSpec{Title: "T" + hostile, Description: "D" + hostile})
	exchange := fakeworkspace.Answered("Q"+hostile, "A"+hostile+"\n\n![pixel]("+s.Host+"/pixel.png) [link](javascript:console.error(1))")
	exchange.Queries[0].SQL, exchange.Queries[0].Title = "SELECT S"+hostile, "L"+hostile
	exchange.Queries[0].Columns[0].Name, exchange.Queries[0].Rows[0][0] = "H"+hostile, "C"+hostile
	turn := space.StartChat(s.Clock.Ago(time.Hour)).Ask(exchange)
	space.StartChat(s.Clock.Ago(2 * time.Hour)).Ask(exchange)
	s.Connect(inventory.Input{Name: new("N" + hostile)})
	s.Update(inventory.Input{IgnoreRules: new("t*")})
	s.viewerToken(space)
	b, trace := s.browser(), tracePath(s.Trace(turn).Summary)
	b.signIn()

	for path, shown := range map[string]string{
		"/": "TN", s.pathOf(space): "TDN", "/traces": "TQA", trace: "TQALSHC", trace + "/conversation": "QA", "/insights": "TQ",
		"/connections": "N", connectionPath(s.ConnectionID): "N", "/runs": "", "/settings/tokens": "T", "/settings/audit": "",
		"/traces?q=%22%3E%3Cimg+id%3Dhostile%3E&user=%3Cimg+id%3Dhostile%3E&rating=%3Cimg+id%3Dhostile%3E": "",
	} {
		b.open(path)
		for _, prefix := range shown {
			b.sees("main", string(prefix)+hostile)
		}
		b.await(`!document.querySelector("#hostile, main img, body script, [href^=javascript]")`)
	}
	b.open(s.pathOf(space))
	b.follow(press("Sync now"))
	b.sees("#toast", `T"'><img id=hostile`)
}
