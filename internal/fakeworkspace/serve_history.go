package fakeworkspace

import (
	"cmp"
	"slices"
	"strconv"
	"time"
)

// QueryHistory is what the identity may see of the query history. The zero value shows everything.
type QueryHistory struct {
	Refused bool          // it answers 403
	Unseen  []string      // warehouses on which the identity lacks CAN VIEW
	Lag     time.Duration // a statement is not final for this long
}

// SetQueryHistory changes what the query history shows, from the next request on.
func (w *Workspace) SetQueryHistory(history QueryHistory) {
	defer w.write()()
	w.history = history
}

// Timing is what a statement took.
type Timing struct {
	Duration, Queued time.Duration
	ReadBytes        int64
}

// TimingOf makes up a statement's timing from its id. One in five waits for the warehouse.
func TimingOf(statementID string) Timing {
	n := scramble(hashOf(statementID))
	timing := Timing{Duration: time.Duration(200+n%1800) * time.Millisecond, ReadBytes: int64(n>>20) % (400 << 20)}
	if n>>50%5 == 0 {
		timing.Queued = time.Duration(300+n>>40%1200) * time.Millisecond
		timing.Duration += timing.Queued
	}
	return timing
}

// ranStatement is a run as the history keeps it, also once a later one has replaced it.
type ranStatement struct {
	space *Space
	at    time.Time
}

func (t *Turn) newStatement(serial uint64, at time.Time) (id string) {
	id = dashedID(serial)
	if w := t.workspace(); w.now().Sub(at) < historyRetention {
		w.statements[id] = ranStatement{t.Conversation.Space, at}
	}
	return id
}

const historyRetention = 30 * day

type historyEntry struct {
	ID          string          `json:"query_id"`
	Status      string          `json:"status"`
	Final       bool            `json:"is_final"`
	WarehouseID string          `json:"warehouse_id"`
	StartedAt   int64           `json:"query_start_time_ms"`
	Duration    int64           `json:"duration"`
	Metrics     *historyMetrics `json:"metrics,omitempty"`
}

type historyMetrics struct {
	Total       int64 `json:"total_time_ms"`
	ReadBytes   int64 `json:"read_bytes"`
	Overloading int64 `json:"overloading_queue_start_timestamp,omitempty"`
	Compilation int64 `json:"query_compilation_start_timestamp"`
}

// listQueryHistory knows only the filter by statement ids.
func (r *request) listQueryHistory() *reply {
	history := r.workspace.history
	size, err := strconv.Atoi(cmp.Or(r.query.Get("max_results"), "100"))
	switch {
	case history.Refused:
		return denied("You do not have permission to list the query history.")
	case err != nil || size < 1 || size >= 1000:
		return invalidParameter("max_results must be less than 1000.")
	}
	var body struct {
		Entries []historyEntry `json:"res,omitempty"`
		More    bool           `json:"has_next_page"`
	}
	for _, id := range r.query["filter_by.statement_ids"] {
		ran, known := r.workspace.statements[id]
		if known && r.now.Sub(ran.at) < historyRetention && !slices.Contains(history.Unseen, ran.space.spec.WarehouseID) {
			body.Entries = append(body.Entries, r.historyEntry(id, ran))
		}
	}
	slices.SortFunc(body.Entries, func(a, b historyEntry) int { return cmp.Compare(b.StartedAt, a.StartedAt) })
	if body.More = len(body.Entries) > size; body.More {
		body.Entries = body.Entries[:size]
	}
	return ok(body)
}

func (r *request) historyEntry(id string, ran ranStatement) historyEntry {
	timing := TimingOf(id)
	entry := historyEntry{
		ID: id, Status: "FINISHED", Final: r.now.Sub(ran.at) >= r.workspace.history.Lag, WarehouseID: ran.space.spec.WarehouseID,
		StartedAt: ran.at.UnixMilli(), Duration: timing.Duration.Milliseconds(),
	}
	if entry.Final && r.query.Get("include_metrics") == "true" {
		entry.Metrics = &historyMetrics{Total: entry.Duration, ReadBytes: timing.ReadBytes, Compilation: ran.at.Add(timing.Queued).UnixMilli()}
		if timing.Queued > 0 {
			entry.Metrics.Overloading = entry.StartedAt
		}
	}
	return entry
}
