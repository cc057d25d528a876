package console

import (
	"net/http"
	"net/url"
	"testing"
	"time"

	"github.com/genietrail/genietrail/coverage"
	"github.com/genietrail/genietrail/internal/apptest"
	fake "github.com/genietrail/genietrail/internal/fakeworkspace"
	"github.com/genietrail/genietrail/inventory"
)

func TestTheTraceTableFromOnToOff(t *testing.T) {
	s := newSite(t)
	paused := s.Workspace.GenieOne(fake.TracedTurn{
		Question: "Mail it", Channel: "slack", ScheduledTask: "<b>daily", Cites: []string{"ops.ferry.trips"}, AsksApproval: "send_notification_email",
	})
	resumed := s.Workspace.GenieOne(fake.TracedTurn{Question: "Approved.", Continues: paused})
	call := s.Workspace.Gateway(fake.GatewayCall{Service: "bot", Model: "m1", InputTokens: 30, Policies: []fake.Policy{{Name: "tone", Action: "DENY", DryRun: true}}})
	fake.NewTraceTable(s.Workspace).Write(append(append(paused, resumed...), call...)...)
	s.Connect(inventory.Input{})
	admin, path := s.signedIn(apptest.AdminToken), tablePath(s.ConnectionID)
	admin.get("/").shows("Genie One", "Not monitored", path)
	admin.get(path).shows("costs money", "Check and turn on")

	form := url.Values{"table": {fake.SpansTable}, "warehouse_id": {fake.DefaultWarehouseID}, "services": {"bot,\r\n"}}
	s.Workspace.SetWarehouse(fake.Warehouse{Lacks: map[string]string{fake.SpansTable: "SELECT"}})
	admin.post(path, form).is(http.StatusUnprocessableEntity).shows("SELECT is missing")
	s.Workspace.SetWarehouse(fake.Warehouse{})
	admin.post(path, form).is(http.StatusOK)
	admin.post(path+"/sync", nil).is(http.StatusOK)
	admin.post(path+"/backfill", url.Values{"from": {"30d"}}).is(http.StatusOK)
	s.Settle()
	admin.get(path).shows("Monitoring active", "No rows yet", "best-effort", `value="bot"`)

	pageOf := func(spans fake.Spans) string { return tracePath(s.Traces()[spans.Root().TraceID].Summary) }
	admin.get(pageOf(paused)).shows("Slack", "&lt;b&gt;daily", "ops.ferry.trips", "Genie asked the user", pageOf(resumed)+`">Open the turn that continues`)
	admin.get(pageOf(resumed)).shows(pageOf(paused) + `">Open the turn that asked`)
	admin.get(pageOf(call)).shows("30 tokens in", "Dry run: deny", "tone")

	s.Workspace.SetWarehouse(fake.Warehouse{CannotUse: true})
	s.Pass(time.Hour)
	admin.get("/").shows("the trace table is not being read", "Warehouse unusable")

	admin.post(path+"/off", nil).is(http.StatusOK)
	admin.get(path).shows("Check and turn on", `value="`+fake.SpansTable+`"`, `value="bot"`)
	report, err := s.App.Coverage(s.Ctx, s.Admin)
	s.Must(err)
	turns := map[string]int64{}
	for _, p := range report.Connections[0].Products {
		if p.State == coverage.NotMonitored {
			turns[p.Name] = p.Turns
		}
	}
	if len(turns) != 3 || turns["Genie One"] != 2 || turns["bot"] != 1 {
		t.Errorf("while the table is off, the products that are not monitored have the turns %v", turns)
	}
}
