//go:build integration

package console

import (
	"testing"

	"github.com/genietrail/genietrail/internal/apptest"
	"github.com/genietrail/genietrail/inventory"
)

func TestReviewingInABrowser(t *testing.T) {
	s := newSite(t)
	_, turn := s.addSpace("Ferries", "Riders by route", "North Sound carried 61,730.")
	s.Connect(inventory.Input{})
	b := s.browser()
	b.open(tracePath(s.Trace(turn).Summary))
	b.follow(write("[name=token]", apptest.AdminToken+"\n"))
	b.sees("#answer mark", "61,730")
	b.follow(press("How widespread?"))
	b.sees(".card", "Also failed grounded_numbers")
	b.follow(press("Review this question"))
	b.do(press("Mark handled"), write("dialog[open] textarea", "Added an example"))
	b.follow(press("Mark handled"))
	b.sees("#results", "Added an example")
	b.follow(press("Show the whole queue"))
	b.sees("#results", "Nothing to review")

	b.follow(press("Checks"))
	b.follow(press("New check"))
	b.do(write("[name=name]", "one_query"), write("[name=fails_when]", "query_count == 1"), press("Try on recent turns"))
	b.sees("#trial", "1 failed")
	b.follow(press("Save check"))
	b.sees("[data-check=one_query]", "query_count == 1")
}
