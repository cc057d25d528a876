package alert

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/genietrail/genietrail/internal/alert/internal/db"
	"github.com/genietrail/genietrail/internal/wording"
	"github.com/genietrail/genietrail/inventory"
)

// loss is a coverage state that a rule can ask for.
type loss struct {
	state, summary, advice string // the summary takes a number of spaces and the connection's name
	byDefault              bool
}

const (
	syncFailing         = "sync_failing"
	awaitingFirstSync   = "awaiting_first_sync"
	chatSharingDisabled = "chat_sharing_disabled"
	partialData         = "partial_data"

	recentGap = 24 * time.Hour
)

// losses are in the order in which coverage tries its states, so each hides those after it.
func losses() []loss {
	return []loss{
		{"no_longer_visible", "genietrail no longer sees %s in %s", "Share each with genietrail's identity again, or unregister it if it was deleted.", true},
		{"authentication_error", "A rejected credential stops the reading of %s in %s", "Replace the connection's credential.", false},
		{"missing_can_manage", "genietrail lacks CAN MANAGE on %s in %s", "In Databricks, grant genietrail's identity CAN MANAGE on each.", true},
		{syncFailing, "Syncs are failing for %s in %s", "Each space's page names the cause. The syncs catch up once it is mended.", true},
		{chatSharingDisabled, "Genie withholds the answers of %s in %s", "Ask a workspace admin to turn on Genie chat sharing.", true},
		{partialData, "Recent turns have gaps in %s in %s", "Each space's page links the traces that have gaps.", false},
	}
}

// States returns the coverage states that a rule can ask for.
func States() []string {
	var states []string
	for _, l := range losses() {
		states = append(states, l.state)
	}
	return states
}

func (s *Service) findLostCoverage(ctx context.Context, tx pgx.Tx, _ []Rule) ([]Finding, error) {
	spaces, err := db.New(tx).UncoveredSpaces(ctx, s.Now().Add(-recentGap))
	if err != nil {
		return nil, err
	}
	findings, err := findFailingTables(ctx, tx)
	for _, space := range spaces {
		first := slices.Index(States(), space.State)
		if space.State == awaitingFirstSync { // no loss itself, but it hides what the evidence would say
			first = slices.Index(States(), chatSharingDisabled)
		}
		if first < 0 {
			continue
		}
		for _, l := range losses()[first:] {
			findings = append(findings, l.finding(space))
		}
	}
	return findings, err
}

func (l loss) finding(space db.UncoveredSpacesRow) Finding {
	f := Finding{
		Topic: Topic{
			Key: space.ConnectionID + " " + l.state, Advice: l.advice, Path: coveragePath(space.WorkspaceID, "state", l.state),
			Summary: func(n int) string { return fmt.Sprintf(l.summary, wording.Count(n, "space"), space.ConnectionName) },
		},
		Subject: spaceSubject(space.ConnectionID, space.SpaceID, space.Title), ProjectIDs: []string{space.SProjectID},
		Inconclusive: l.state != space.State,
		wanted:       func(rule Rule) bool { return slices.Contains(rule.States, l.state) },
	}
	switch l.state {
	case syncFailing:
		f.Topic.Spread = time.Hour // in an outage the spaces fail one by one, as the sync gets to them
		if !space.ListFailed {
			// Syncs are merely overdue, as after a restart or a new credential. The next one gets its chance first.
			f.Topic.Patience, f.Inconclusive = 45*time.Second, f.Inconclusive || !space.SyncTried
		}
	case chatSharingDisabled, partialData:
		f.Inconclusive = f.Inconclusive || !space.RecentGap
	}
	return f
}

func findRejectedCredentials(ctx context.Context, tx pgx.Tx, _ []Rule) ([]Finding, error) {
	connections, err := db.New(tx).TroubledConnections(ctx)
	var findings []Finding
	for _, conn := range connections {
		path, summary := "/connections/"+conn.ID+"#credential", "Databricks rejects the credential of "+conn.Name
		if conn.CredentialLost {
			summary = "The credential of " + conn.Name + " was lost with the secret key"
		}
		findings = append(findings, Finding{
			Topic: Topic{
				Key: conn.ID, Path: path, Advice: "Replace the credential. The syncs then catch up.",
				Summary: func(int) string { return summary },
			},
			Subject:      Subject{ID: conn.ID, Name: conn.Name, Detail: wording.Count(len(conn.ProjectIds), "registered space") + " not being read", Path: path},
			ProjectIDs:   conn.ProjectIds,
			Inconclusive: inventory.Status(conn.Status) != inventory.StatusAuthenticationError,
		})
	}
	return findings, err
}

func findAwaitingApproval(ctx context.Context, tx pgx.Tx, _ []Rule) ([]Finding, error) {
	spaces, err := db.New(tx).SpacesAwaitingApproval(ctx)
	var findings []Finding
	for _, space := range spaces {
		findings = append(findings, Finding{
			Topic: Topic{
				Key: space.ConnectionID, Path: coveragePath(space.WorkspaceID, "registration", "awaiting_approval"),
				Advice:  "Register each space to import its conversations, or unregister or ignore it.",
				Summary: func(n int) string { return wording.Count(n, "space") + " awaiting approval in " + space.ConnectionName },
			},
			Subject: spaceSubject(space.ConnectionID, space.SpaceID, space.Title),
		})
	}
	return findings, err
}

func spaceSubject(connectionID, spaceID, title string) Subject {
	return Subject{ID: spaceID, Name: cmp.Or(title, spaceID), Path: "/connections/" + connectionID + "/spaces/" + url.PathEscape(spaceID)}
}

func coveragePath(workspaceID, filter, value string) string {
	return "/?" + url.Values{"workspace_id": {workspaceID}, filter: {value}}.Encode()
}
