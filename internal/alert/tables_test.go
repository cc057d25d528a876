package alert_test

import (
	"testing"
	"time"

	fake "github.com/genietrail/genietrail/internal/fakeworkspace"
	"github.com/genietrail/genietrail/sync/table"
)

func TestATraceTableThatCannotBeReadIsLostCoverage(t *testing.T) {
	const broken = "The trace table of prod cannot be read"
	e, r, _ := setUp(t, 0)
	fake.NewTraceTable(e.Workspace)
	e.Connect(prod())
	_, err := e.App.SetTraceTable(e.Ctx, e.Admin, e.ConnectionID, table.Input{Table: fake.SpansTable, WarehouseID: fake.DefaultWarehouseID})
	e.Must(err)
	e.Settle()
	r.hears()

	e.Workspace.SetWarehouse(fake.Warehouse{CannotUse: true})
	e.Pass(time.Hour)
	r.hears(broken)
	e.Workspace.SetWarehouse(fake.Warehouse{})
	e.Pass(time.Hour)
	r.hears("Cleared: " + broken)
}
