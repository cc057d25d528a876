//go:build integration

package console

import (
	"net/http"
	"sync/atomic"
	"testing"
	"time"

	"github.com/genietrail/genietrail/inventory"
)

func TestAnAlertFromItsChannelToItsEndInTheBrowser(t *testing.T) {
	s := newSite(t)
	space, _ := s.addSpace("Ferries <b>", "Riders by route", "North Sound leads.")
	s.Connect(inventory.Input{})
	var messages atomic.Int32
	address := s.Serve(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { messages.Add(1) }))
	b := s.browser()
	b.signIn()

	b.open("/alerts")
	b.follow(press("Add a channel"))
	b.do(press("New channel"), click("[name=kind][value=webhook]"), write("[name=url]", "http://alerts.example.com"), press("Add channel"))
	b.sees("dialog", "use https://")
	b.do(click("[name=url]"), overwrite(address), write("[name=name]", "On call"), press("Add channel"))
	b.sees(".secret", "whsec_")
	b.follow(press("Send a test"))
	b.sees("#channels", "Working")

	space.SetCanManage(false)
	s.Sync()
	s.Pass(time.Minute)
	b.open("/alerts")
	b.sees("tr.alert", "Ferries <b>")

	space.SetCanManage(true)
	s.Sync()
	s.Pass(time.Minute)
	b.open("/alerts")
	b.sees("#alerts", "Cleared")
	b.open("/alerts/deliveries")
	b.await(`document.querySelector("#deliveries").innerText.match(/Delivered/g).length === 3`)
	if got := messages.Load(); got != 3 {
		t.Errorf("the channel got %d messages, want the test, the start and the end", got)
	}
}
