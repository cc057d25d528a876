//go:build integration

package console

import (
	"net/http"
	"testing"
	"time"

	"github.com/genietrail/genietrail/inventory"
)

func TestADestinationAndBenchmarksInTheBrowser(t *testing.T) {
	s := newSite(t)
	s.addSpace("Ferries", "Riders by route", "North Sound leads.")
	s.addSpace("Payroll", "Salaries by team", "Design earns most.")
	s.Connect(inventory.Input{})
	address, status := s.receiver(http.StatusServiceUnavailable)
	b := s.browser()
	b.signIn()

	b.open(destinationsPath)
	b.do(press("New destination"), write("[name=url]", address), write("[name=headers]", "Authorization: "+receiverKey))
	b.sees("dialog", "row filters")
	b.follow(press("Add destination"))
	b.follow(press("Start replay"))
	s.Pass(time.Hour)
	b.sees(".callout", "503 Service Unavailable")
	b.do(press("Test"))
	b.sees("#toast", "The test failed")

	status.Store(http.StatusBadRequest)
	s.Pass(time.Minute)
	b.sees("#delivery tbody", "400 Bad Request")
	status.Store(http.StatusOK)
	b.follow(press("Pause"))
	b.follow(press("Send again"))
	b.follow(press("Send all again"))
	s.Settle()
	b.sees(".stat", "Paused")
	b.follow(press("Resume"))
	s.Settle()
	b.sees(".stat", "Working")

	b.open("/traces?status=COMPLETED")
	b.do(click(".export summary"))
	b.follow(press("Choose benchmark questions…"))
	b.do(click("[name=trace_ids]"))
	b.sees(".bulk", "1 selected")
	b.await(`new FormData(document.querySelector(".bulk button").form).getAll("trace_ids").length === 1`)
}
