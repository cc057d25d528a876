package alert

import (
	"context"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/genietrail/genietrail/internal/alert/internal/db"
)

// findFailingTables tells those who want to hear of failing syncs that a trace table's last read failed.
func findFailingTables(ctx context.Context, tx pgx.Tx) ([]Finding, error) {
	connections, err := db.New(tx).FailingTables(ctx)
	var findings []Finding
	for _, conn := range connections {
		path := "/connections/" + conn.ID + "/trace-table"
		findings = append(findings, Finding{
			Topic: Topic{
				Key: conn.ID + " trace_table", Path: path, Advice: "Its page names the cause. The reads catch up once it is mended.",
				Summary: func(int) string { return "The trace table of " + conn.Name + " cannot be read" },
			},
			Subject:    Subject{ID: conn.ID, Name: conn.Name, Detail: "Genie One and Genie Code not being read", Path: path},
			ProjectIDs: conn.ProjectIds,
			wanted:     func(rule Rule) bool { return slices.Contains(rule.States, syncFailing) },
		})
	}
	return findings, err
}
