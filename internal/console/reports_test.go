package console

import (
	"net/http"
	"net/url"
	"testing"
	"time"

	"github.com/genietrail/genietrail/internal/apptest"
	fake "github.com/genietrail/genietrail/internal/fakeworkspace"
	"github.com/genietrail/genietrail/inventory"
)

func TestReportsBlindSpotsAndTimingsAreShown(t *testing.T) {
	s := newSite(t)
	turn := s.Workspace.AddSpace(fake.SpaceSpec{Title: "Ferries"}).StartChat(s.Clock.Ago(time.Hour)).Ask(fake.Answered("Riders", "Many."))
	hidden := s.Workspace.AddSpace(fake.SpaceSpec{Title: "Board"})
	hidden.StartChat(s.Clock.Ago(time.Hour)).Ask(fake.Answered("Margins", "Thin."))
	hidden.Unshare()
	fake.NewAuditLog(s.Workspace, 0)
	spans := fake.NewTraceTable(s.Workspace)
	spans.Write(s.Workspace.GenieCode(fake.TracedTurn{Question: "Build it", Calls: []fake.Call{fake.AssetCall("createAsset", "Sales")}})...)
	spans.Write(s.Workspace.GenieOne(fake.TracedTurn{Question: "Brief", ScheduledTask: "<b>daily", Outcome: "failed", ErrorCode: "RATE_LIMITED"})...)
	spans.Write(s.Workspace.Gateway(fake.GatewayCall{Service: "bot", Model: "m", Policies: []fake.Policy{{Name: "cards", Action: "DENY"}, {Name: "tone", Action: "DENY", DryRun: true}}})...)
	s.Connect(inventory.Input{})
	admin := s.signedIn(apptest.AdminToken)
	admin.post(tablePath(s.ConnectionID), url.Values{
		"table": {fake.SpansTable}, "warehouse_id": {fake.DefaultWarehouseID}, "services": {"bot"}, "audit_log": {"true"},
	}).is(http.StatusOK)
	s.Settle()

	admin.get("/").shows("Blind spots", hidden.ID)
	admin.get(tracePath(s.Trace(turn).Summary)).shows("B read")
	admin.get("/reports").is(http.StatusOK).
		shows("Genie Code", "&lt;b&gt;daily", "failure=RATE_LIMITED", "blocked_by=cards", "dry_run_by=tone", "Assets created", "Build it", fake.DefaultUserName)
	admin.get("/traces?asset=created").shows("Build it").hides("Riders")
	admin.get("/reports?from=soon").hides("Products")
}
