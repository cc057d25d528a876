package console

import (
	"testing"

	"github.com/genietrail/genietrail/internal/apptest"
	"github.com/genietrail/genietrail/inventory"
)

func TestTheEstateIsNotCompleteWhileASpaceIsUnread(t *testing.T) {
	s := newSite(t)
	s.addSpace("Ferries", "Riders by route", "Many.")
	s.Connect(inventory.Input{})
	v := s.signedIn(apptest.AdminToken)
	v.get("/").shows("in the least fresh space")

	_, err := s.App.UpdateConnection(s.Ctx, s.Admin, s.ConnectionID, inventory.Input{SyncPaused: new(true)})
	s.Must(err)
	s.addSpace("Buses", "Fuel by depot", "Much.")
	s.Scan()
	v.get("/").shows("1 space still to be read whole").hides("in the least fresh space")
}
