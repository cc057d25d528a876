package table_test

import (
	"strings"
	"testing"
	"time"

	"github.com/genietrail/genietrail/coverage"
	fake "github.com/genietrail/genietrail/internal/fakeworkspace"
)

func TestEachCauseHasItsStateAndRemedy(t *testing.T) {
	s := newScene(t)
	is := func(state coverage.State, gap bool, remedy string) {
		t.Helper()
		p := s.product("Genie One")
		equal(t, "state", p.State, state)
		equal(t, string(state)+" is a gap", p.State.Gap(), gap)
		contains(t, p.Remedy, remedy)
	}
	readWith := func(warehouse fake.Warehouse) {
		s.Workspace.SetWarehouse(warehouse)
		s.read()
	}
	is(coverage.NotMonitored, false, "Turn on")
	_, err := s.App.SetTraceTable(s.Ctx, s.Admin, s.ConnectionID, usual())
	s.Must(err)
	is(coverage.AwaitingFirstSync, false, "first read")
	s.Settle()
	is(coverage.NoRowsYet, false, "preview")
	contains(t, s.product(service).Remedy, "service_name")

	s.ask(time.Hour)
	running := s.Workspace.GenieOne(s.riders(time.Minute))
	s.Write(running.Steps()...)
	s.read()
	is(coverage.MonitoringActive, false, "Nothing to do")
	s.Pass(time.Hour)
	is(coverage.PartialData, true, "1 turn")
	s.Write(running.Root())

	readWith(fake.Warehouse{Lacks: map[string]string{fake.SpansTable: "USE SCHEMA"}})
	is(coverage.MissingGrant, true, "USE SCHEMA is missing")
	readWith(fake.Warehouse{CannotUse: true})
	is(coverage.WarehouseUnusable, true, "CAN USE")
	readWith(fake.Warehouse{Failure: "[TABLE_OR_VIEW_NOT_FOUND]"})
	is(coverage.TableNotFound, true, "Catalog Explorer")
	readWith(fake.Warehouse{Lacks: map[string]string{fake.AnnotationsTable: "SELECT"}})
	is(coverage.RatingsUnreadable, true, "SELECT is missing")
	readWith(fake.Warehouse{})
	is(coverage.MonitoringActive, false, "Nothing to do")

	s.Clock.Advance(3 * time.Hour)
	is(coverage.SyncFailing, true, "without progress")
	s.Workspace.RevokeCredential()
	s.read()
	is(coverage.AuthenticationError, true, "Replace")
}

func TestTheReportHasARowPerProductInEveryFormat(t *testing.T) {
	s := newScene(t)
	s.ask(time.Hour)
	s.turnOn(usual())
	report, err := s.App.Coverage(s.Ctx, s.Admin)
	s.Must(err)
	var csv, markdown strings.Builder
	s.Must(report.WriteCSV(&csv))
	s.Must(report.WriteMarkdown(&markdown))
	contains(t, csv.String(), ",Genie One,,monitoring_active,")
	contains(t, csv.String(), ","+service+",,no_rows_yet,")
	contains(t, markdown.String(), "| Genie One | `monitoring_active` | 1 |")
	contains(t, markdown.String(), "best-effort")
}
