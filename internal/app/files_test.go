package app_test

import (
	"slices"
	"testing"

	"github.com/genietrail/genietrail/internal/access"
	"github.com/genietrail/genietrail/internal/apptest"
	"github.com/genietrail/genietrail/internal/page"
	"github.com/genietrail/genietrail/internal/trace"
)

func TestExportsAreInTheAuditLogWithoutWhatWasLookedFor(t *testing.T) {
	t.Parallel()
	e := apptest.New(t)
	viewer := access.Caller{Name: "curator", Role: access.Viewer}
	filter := trace.Filter{Q: "zebrawood", User: "ana@example.com", SpaceID: "01ef", From: "7d"}
	_, err := e.App.ExportTraces(e.Ctx, viewer, filter, " CSV ")
	e.Must(err)
	_, err = e.App.ExportTraces(e.Ctx, viewer, trace.Filter{}, "")
	e.Must(err)
	_, err = e.App.BenchmarkQuestions(e.Ctx, viewer, nil, trace.Filter{Q: "zebrawood"})
	e.Must(err)
	if _, err := e.App.ExportTraces(e.Ctx, viewer, filter, "xml"); err == nil {
		t.Error("a wrong format was taken")
	}

	log, err := e.App.AuditLog(e.Ctx, e.Admin, page.Request{})
	e.Must(err)
	var got []string
	for _, entry := range slices.Backward(log.Items) {
		got = append(got, entry.Actor+" "+entry.Action+" "+entry.Detail)
	}
	want := []string{
		"curator traces.export traces.csv, filters: from=7d q space_id=01ef user",
		"curator traces.export traces.jsonl, filters: none",
		"curator traces.export benchmark questions 0, filters: q",
	}
	if !slices.Equal(got, want) {
		t.Errorf("the audit log holds %q; want %q", got, want)
	}
}
