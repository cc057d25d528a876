package coverage

import (
	"context"
	"fmt"
	"net/url"
	"strings"
	"time"

	"github.com/genietrail/genietrail/connector"
	"github.com/genietrail/genietrail/coverage/internal/db"
	"github.com/genietrail/genietrail/internal/jobs"
	"github.com/genietrail/genietrail/internal/optional"
	"github.com/genietrail/genietrail/internal/trace"
	"github.com/genietrail/genietrail/internal/wording"
	"github.com/genietrail/genietrail/inventory"
)

// The states that only a product can be in.
const (
	TableNotFound     State = "table_not_found"
	MissingGrant      State = "missing_grant"
	WarehouseUnusable State = "warehouse_unusable"
	NoRowsYet         State = "no_rows_yet"
	RatingsUnreadable State = "ratings_unreadable"
)

// BestEffortNote goes with the products' rows wherever they are shown.
const BestEffortNote = "Databricks writes the trace table on a best-effort basis, so a turn that never reached it shows as no gap."

const turnOnRemedy = "Turn on the connection's trace table to import its turns."

const (
	// coldStart is how long a read may show no progress because its warehouse is starting.
	coldStart = 10 * time.Minute
	// longestTurn is how long before a read a turn may have begun and still lack its root, which is written last.
	longestTurn = 30 * time.Minute
)

// Product is the coverage of Genie One, Genie Code or a gateway service, whose turns come from the trace table.
type Product struct {
	Source       trace.Source `json:"source" enum:"genie_one,genie_code,gateway"`
	Name         string       `json:"name"`
	ProjectID    *string      `json:"project_id"`
	State        State        `json:"state" enum:"not_monitored,authentication_error,table_not_found,missing_grant,warehouse_unusable,sync_failing,awaiting_first_sync,no_rows_yet,ratings_unreadable,partial_data,monitoring_active"`
	Remedy       string       `json:"remedy"`
	Paused       bool         `json:"paused" doc:"The connection's sync is paused"`
	TracesURL    string       `json:"traces_url,omitempty" doc:"The recent traces that have gaps, as a path of this API"`
	Turns        int64        `json:"turns"`
	CompleteFrom *time.Time   `json:"complete_from"`
	CompleteAsOf *time.Time   `json:"complete_as_of" doc:"The start of the last whole read"`
}

// Products returns the coverage of a connection's products. It is judged as it is asked for, and has no history.
func (s *Service) Products(ctx context.Context, conn inventory.Connection) ([]Product, error) {
	rows, err := db.New(s.pool).ListProductFacts(ctx, s.now(), longestTurn.Seconds(), conn.WorkspaceID)
	if err != nil {
		return nil, fmt.Errorf("read the products' coverage: %w", err)
	}
	if len(rows) == 0 {
		return []Product{
			{Source: trace.GenieOne, Name: "Genie One", State: NotMonitored, Remedy: turnOnRemedy},
			{Source: trace.GenieCode, Name: "Genie Code", State: NotMonitored, Remedy: turnOnRemedy},
		}, nil
	}
	products := make([]Product, len(rows))
	for i, row := range rows {
		p := Product{
			Source: trace.Source(row.Source), Name: row.Name, ProjectID: &row.ProjectID, Paused: conn.SyncPaused && !row.TurnedOff,
			Turns: row.Turns, CompleteFrom: &row.CompleteFrom, CompleteAsOf: row.CompleteAsOf,
		}
		if p.State, p.Remedy = (productFacts{row, conn}).judge(s.now()); row.Partial > 0 {
			filter := url.Values{"project_id": {row.ProjectID}, "partial": {"true"}, "from": {row.EvidenceFrom.UTC().Format(time.RFC3339)}}
			p.TracesURL = "/api/v1/traces?" + filter.Encode()
		}
		products[i] = p
	}
	return products, nil
}

type productFacts struct {
	db.ListProductFactsRow
	conn inventory.Connection
}

func (f productFacts) judge(now time.Time) (State, string) {
	gateway := trace.Source(f.Source) == trace.Gateway
	switch {
	case f.TurnedOff:
		return NotMonitored, turnOnRemedy
	case f.conn.Status == inventory.StatusAuthenticationError:
		return AuthenticationError, credentialRemedy(f.conn)
	case f.Error != nil:
		return failureState(connector.Cause(optional.OrZero(f.ErrorCause))), fmt.Sprintf("Reads fail since %s, because %s.", stamp(optional.OrZero(f.ErrorAt)), *f.Error)
	case f.stopped(now):
		return SyncFailing, fmt.Sprintf("Two scheduled reads have passed without progress since %s. Check that genietrail is running, and the table's runs.", stamp(f.ProgressAt))
	case f.CompleteAsOf == nil:
		return AwaitingFirstSync, "Wait for the first read. A stopped warehouse can take minutes to start."
	case f.Turns == 0 && gateway:
		return NoRowsYet, "The table has no rows for this service. Compare its name with the column service_name, and check that it runs in this workspace."
	case f.Turns == 0:
		return NoRowsYet, fmt.Sprintf("The table has no rows for %s. Ask a workspace admin to turn on its tracing preview, which records only later turns. "+
			"If it is on, nobody has used the product yet, or a row filter hides the rows.", f.Name)
	case f.RatingsError != nil && !gateway:
		return RatingsUnreadable, fmt.Sprintf("Turns arrive without ratings. Those are in the table of annotations, and %s.", strings.TrimSuffix(*f.RatingsError, "."))
	case f.Partial > 0:
		return PartialData, fmt.Sprintf("Gaps in %s of the last day's: open those traces to see what is missing and why.", wording.Count(f.Partial, "turn"))
	}
	return MonitoringActive, "Nothing to do."
}

func failureState(cause connector.Cause) State {
	switch cause {
	case connector.CauseNoTable:
		return TableNotFound
	case connector.CauseGrant:
		return MissingGrant
	case connector.CauseWarehouse:
		return WarehouseUnusable
	default:
		return SyncFailing
	}
}

func (f productFacts) stopped(now time.Time) bool {
	schedule, err := jobs.ParseSchedule(f.Schedule)
	since := f.ProgressAt
	if f.conn.SyncScheduledAt.After(since) { // the sync was resumed
		since = f.conn.SyncScheduledAt
	}
	return err == nil && !f.conn.SyncPaused && now.After(secondMissed(schedule, since).Add(coldStart))
}
