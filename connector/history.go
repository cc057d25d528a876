package connector

import (
	"cmp"
	"context"
	"net/url"
	"strconv"
	"time"

	"github.com/genietrail/genietrail/internal/optional"
)

const (
	// HistoryRetention is how long the query history keeps a statement.
	HistoryRetention = 30 * 24 * time.Hour
	// MaxTimings is how many statements one call may name. Databricks states no limit; these fit an address of 8 KB.
	MaxTimings = 100
)

// Timing is what the query history knows of a statement. What it does not say is nil.
type Timing struct {
	Final                          bool // the figures will not change
	DurationMS, QueueMS, ReadBytes *int64
}

type wireHistoryEntry struct {
	ID       string `json:"query_id"`
	Status   string `json:"status"`
	Final    *bool  `json:"is_final"`
	Duration scalar `json:"duration"`
	Metrics  struct {
		Total        scalar `json:"total_time_ms"`
		ReadBytes    scalar `json:"read_bytes"`
		Provisioning scalar `json:"provisioning_queue_start_timestamp"`
		Overloading  scalar `json:"overloading_queue_start_timestamp"`
		Compilation  scalar `json:"query_compilation_start_timestamp"`
	} `json:"metrics"`
}

// Timings looks statements up in the query history, which needs no running warehouse. Those on a warehouse on which the
// identity lacks CAN VIEW are left out without a word.
func (c *Client) Timings(ctx context.Context, statementIDs []string) (map[string]Timing, error) {
	var reply struct {
		Entries []wireHistoryEntry `json:"res"`
	}
	query := url.Values{"filter_by.statement_ids": statementIDs, "include_metrics": {"true"}, "max_results": {strconv.Itoa(len(statementIDs))}}
	if err := c.get(ctx, routeQueryHistory.path, query, decodeInto(&reply)); err != nil {
		return nil, err
	}
	timings := map[string]Timing{}
	for _, entry := range reply.Entries {
		timings[entry.ID] = entry.timing()
	}
	return timings, nil
}

func (w wireHistoryEntry) timing() Timing {
	var fields fieldReader
	ended := w.Status == "FINISHED" || w.Status == "FAILED" || w.Status == "CANCELED"
	timing := Timing{
		Final:      optional.Or(w.Final, ended),
		DurationMS: fields.count(cmp.Or(w.Duration, w.Metrics.Total)), ReadBytes: fields.count(w.Metrics.ReadBytes),
	}
	// A statement waits from its first queue until it is compiled. A queue that it skipped has no time.
	if compiled := fields.time(w.Metrics.Compilation); !compiled.IsZero() {
		timing.QueueMS = new(int64)
		for _, queued := range []time.Time{fields.time(w.Metrics.Provisioning), fields.time(w.Metrics.Overloading)} {
			if !queued.IsZero() {
				*timing.QueueMS = max(*timing.QueueMS, compiled.Sub(queued).Milliseconds())
			}
		}
	}
	return timing
}
