// Package jobs keeps runs, the units of work that users see, and has River spread them over the replicas. It knows no
// kind of work: each is registered with Handle.
package jobs

import (
	"encoding/json"
	"time"

	"github.com/genietrail/genietrail/internal/jobs/internal/db"
)

// Kind names what a run does.
type Kind string

// State is where a run stands.
type State string

// The states of a run.
const (
	Queued    State = "queued"
	Running   State = "running"
	Succeeded State = "succeeded"
	Failed    State = "failed"
	Cancelled State = "cancelled"
)

// Ended reports whether the state is one that a run never leaves.
func (s State) Ended() bool { return s != Queued && s != Running }

// Params is what a run was asked to do, beyond its kind and its place.
type Params struct {
	Full bool       `json:"full,omitempty"`
	From *time.Time `json:"from,omitempty"`
	To   *time.Time `json:"to,omitempty"`

	DestinationID string `json:"destination_id,omitempty"`
	ErasureID     string `json:"erasure_id,omitempty"`

	ProjectID string `json:"project_id,omitempty"`
	Check     string `json:"check,omitempty"`
}

// Progress counts what a run has done.
type Progress struct {
	Requests             int64 `json:"requests"`
	ConversationsTotal   int64 `json:"conversations_total" doc:"How many the run has set out to read so far"`
	ConversationsRead    int64 `json:"conversations_read"`
	ConversationsRefused int64 `json:"conversations_refused" doc:"Those among the read ones that Databricks refused"`
	ConversationsFailed  int64 `json:"conversations_failed"`
	TurnsImported        int64 `json:"turns_imported"`
	TurnsUpdated         int64 `json:"turns_updated"`
	TurnsTotal           int64 `json:"turns_total" doc:"How many a run of a check has set out to check"`
	TurnsChecked         int64 `json:"turns_checked"`
	TurnsDeleted         int64 `json:"turns_deleted"`
}

// Run is one scan, sync, backfill or other piece of work.
type Run struct {
	ID           string  `json:"id"`
	Kind         Kind    `json:"kind"`
	State        State   `json:"state" enum:"queued,running,succeeded,failed,cancelled"`
	ConnectionID *string `json:"connection_id"`
	SpaceID      *string `json:"space_id"`
	Params
	Progress
	Error      *string    `json:"error" doc:"Why the run failed or is waiting to try again, or what a run that succeeded had to leave for the next"`
	CreatedAt  time.Time  `json:"created_at"`
	StartedAt  *time.Time `json:"started_at"`
	FinishedAt *time.Time `json:"finished_at"`

	jobID    int64
	position int64
}

func runOf(row db.Run) Run {
	run := Run{
		ID: row.ID, Kind: Kind(row.Kind), State: State(row.State), ConnectionID: row.ConnectionID, SpaceID: row.SpaceID,
		Progress: Progress{
			Requests: row.Requests, ConversationsTotal: row.ConversationsTotal, ConversationsRead: row.ConversationsRead,
			ConversationsRefused: row.ConversationsRefused, ConversationsFailed: row.ConversationsFailed,
			TurnsImported: row.TurnsImported, TurnsUpdated: row.TurnsUpdated, TurnsTotal: row.TurnsTotal, TurnsChecked: row.TurnsChecked,
			TurnsDeleted: row.TurnsDeleted,
		},
		Error: row.Error, CreatedAt: row.CreatedAt, StartedAt: row.StartedAt, FinishedAt: row.FinishedAt,
		jobID: row.JobID, position: row.Position,
	}
	_ = json.Unmarshal(row.Params, &run.Params) // Queue wrote them from the same type
	return run
}
