package coverage

import (
	"context"
	"fmt"
	"math"
	"net/url"
	"time"

	"github.com/genietrail/genietrail/coverage/internal/db"
	"github.com/genietrail/genietrail/internal/optional"
	"github.com/genietrail/genietrail/internal/parse"
	"github.com/genietrail/genietrail/inventory"
	"github.com/genietrail/genietrail/policy"
)

const unseenNote = "Spaces that a connection's identity cannot see are not in this report."

// Coverage is a space's state with its remedy.
type Coverage struct {
	State     State     `json:"state" enum:"no_longer_visible,ignored_by_policy,not_monitored,authentication_error,missing_can_manage,sync_failing,awaiting_first_sync,chat_sharing_disabled,partial_data,monitoring_active"`
	Remedy    string    `json:"remedy"`
	Since     time.Time `json:"since"`
	Paused    bool      `json:"paused" doc:"The connection's sync is paused"`
	TracesURL string    `json:"traces_url,omitempty" doc:"The recent traces that have gaps, as a path of this API"`
}

// Space is a space with its coverage and progress.
type Space struct {
	inventory.Space
	Coverage            Coverage   `json:"coverage"`
	Turns               int64      `json:"turns"`
	Conversations       int64      `json:"conversations"`
	UnreadConversations int64      `json:"unread_conversations" doc:"Older conversations that are still to be read once"`
	LastSyncedAt        *time.Time `json:"last_synced_at"`
	CompleteFrom        *time.Time `json:"complete_from" doc:"Every final turn asked since then is stored, or has its gap named"`
	CompleteAsOf        *time.Time `json:"complete_as_of" doc:"Each of those turns is stored as it stood then, or later"`

	agentConversations int64
}

// Totals counts spaces.
type Totals struct {
	Visible          int           `json:"visible"`
	Registered       int           `json:"registered"`
	AwaitingApproval int           `json:"awaiting_approval"`
	Gaps             int           `json:"gaps" doc:"Registered spaces whose conversations do not all arrive"`
	States           map[State]int `json:"states"`
	Turns            int64         `json:"turns"`
	LastScanAt       *time.Time    `json:"last_scan_at"`
	LastSyncAt       *time.Time    `json:"last_sync_at"`
}

// Section is one connection's part of the report.
type Section struct {
	ConnectionID string           `json:"connection_id"`
	Name         string           `json:"name"`
	Host         string           `json:"host"`
	WorkspaceID  string           `json:"workspace_id"`
	Status       inventory.Status `json:"status"`
	LastError    *string          `json:"last_error"`
	ScanPaused   bool             `json:"scan_paused"`
	SyncPaused   bool             `json:"sync_paused"`
	Totals
	Notes    []string  `json:"notes" nullable:"false"`
	Spaces   []Space   `json:"spaces" nullable:"false"`
	Products []Product `json:"products" nullable:"false" doc:"What comes from the trace table"`

	BlindSpots []BlindSpot `json:"blind_spots" doc:"Spaces in use that the identity cannot see. Null unless the audit log is read and the caller is an admin"`
}

// Report is the coverage of the whole estate.
type Report struct {
	GeneratedAt  time.Time `json:"generated_at"`
	Note         string    `json:"note"`
	ProductsNote string    `json:"products_note"`
	Total        Totals    `json:"total"`
	Connections  []Section `json:"connections" nullable:"false"`
}

// Describe adds coverage and progress to some of a connection's spaces.
func (s *Service) Describe(ctx context.Context, conn inventory.Connection, spaces []inventory.Space) ([]Space, error) {
	keys := make([]int64, len(spaces))
	for i, space := range spaces {
		keys[i] = space.Key
	}
	rows, err := db.New(s.pool).ListCoverage(ctx, s.now(), keys)
	if err != nil {
		return nil, fmt.Errorf("read coverage: %w", err)
	}
	byKey := map[int64]db.ListCoverageRow{}
	for _, row := range rows {
		byKey[row.Key] = row
	}
	described := make([]Space, len(spaces))
	for i, space := range spaces {
		row := byKey[space.Key]
		if row.CompleteFrom != nil && row.CompleteFrom.Before(row.KeptFrom) {
			row.CompleteFrom = &row.KeptFrom
		}
		described[i] = Space{
			Space:    space,
			Coverage: Coverage{State: State(row.State), Remedy: row.Remedy, Since: row.Since, Paused: conn.SyncPaused},
			Turns:    row.Turns, Conversations: row.Conversations, UnreadConversations: row.UnreadConversations,
			LastSyncedAt: row.LastSyncedAt, CompleteFrom: row.CompleteFrom, CompleteAsOf: row.CompleteAsOf,
			agentConversations: row.AgentConversations,
		}
		if row.EvidenceFrom != nil {
			filter := url.Values{"space_id": {space.ID}, "partial": {"true"}, "from": {row.EvidenceFrom.UTC().Format(time.RFC3339)}}
			described[i].Coverage.TracesURL = "/api/v1/traces?" + filter.Encode()
		}
	}
	return described, nil
}

// NewReport returns a report of no connections.
func (s *Service) NewReport() Report {
	return Report{GeneratedAt: s.now(), Note: unseenNote, ProductsNote: BestEffortNote, Total: newTotals(), Connections: []Section{}}
}

// Add puts a connection into the report, with the given spaces and products.
func (r *Report) Add(conn inventory.Connection, spaces []Space, products []Product) {
	section := Section{
		ConnectionID: conn.ID, Name: conn.Name, Host: conn.Host, WorkspaceID: conn.WorkspaceID, Status: conn.Status,
		LastError: conn.LastError, ScanPaused: conn.ScanPaused, SyncPaused: conn.SyncPaused, Totals: newTotals(), Spaces: spaces, Products: products,
	}
	section.add(conn, spaces)
	r.Total.add(conn, spaces)
	section.Notes = section.notes(conn, r.GeneratedAt)
	r.Connections = append(r.Connections, section)
}

func newTotals() Totals {
	totals := Totals{States: map[State]int{}}
	for _, state := range States() {
		totals.States[state] = 0
	}
	return totals
}

func (t *Totals) add(conn inventory.Connection, spaces []Space) {
	if optional.OrZero(conn.LastScanAt).After(optional.OrZero(t.LastScanAt)) {
		t.LastScanAt = conn.LastScanAt
	}
	if optional.OrZero(conn.LastSyncAt).After(optional.OrZero(t.LastSyncAt)) {
		t.LastSyncAt = conn.LastSyncAt
	}
	for _, space := range spaces {
		t.States[space.Coverage.State]++
		t.Turns += space.Turns
		if !space.Visible {
			continue
		}
		t.Visible++
		if space.Registered() {
			t.Registered++
		}
		if space.Registration == policy.AwaitingApproval {
			t.AwaitingApproval++
		}
		if space.Coverage.State.Gap() {
			t.Gaps++
		}
	}
}

func (s *Section) notes(conn inventory.Connection, now time.Time) []string {
	notes := []string{}
	if s.Visible == 0 && conn.LastScanAt != nil {
		notes = append(notes, "The identity sees no Genie spaces. Databricks lists only the spaces that are shared with it: "+
			"share each one, or a folder that holds them, with CAN MANAGE, then scan.")
	}
	if interval := syncInterval(conn, now); interval > conn.RevisitMax && !conn.SyncPaused {
		notes = append(notes, fmt.Sprintf("Syncs are %s apart, so revisit_max (%s) cannot be kept. Sync more often, or lengthen it.",
			parse.FormatDuration(interval), parse.FormatDuration(conn.RevisitMax)))
	}
	if needed := s.neededRate(conn, now); needed > conn.MaxRequestsPerSecond && !conn.SyncPaused {
		notes = append(notes, fmt.Sprintf("The ceiling of %g requests a second is too low to keep revisit_max (%s), so changes to old "+
			"conversations arrive later than that. Raise max_requests_per_second to %g, or lengthen revisit_max or the sync schedule.",
			conn.MaxRequestsPerSecond, parse.FormatDuration(conn.RevisitMax), math.Ceil(needed)))
	}
	return notes
}

// neededRate is the rate of requests at which syncs keep their schedule, and the sweep keeps revisit_max.
func (s *Section) neededRate(conn inventory.Connection, now time.Time) float64 {
	var spaces, reads float64
	for _, space := range s.Spaces {
		if space.Registered() && space.Readable() {
			spaces++
			reads += float64(space.Conversations + space.agentConversations)
		}
	}
	interval := syncInterval(conn, now).Seconds()
	sweep := reads * min(interval/conn.RevisitMax.Seconds(), 1)
	return (spaces + min(sweep+float64(conn.RevisitBudget), reads)) / interval
}

func syncInterval(conn inventory.Connection, now time.Time) time.Duration {
	next := conn.SyncSchedule.Next(now)
	return conn.SyncSchedule.Next(next).Sub(next)
}
