package coverage

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/genietrail/genietrail/coverage/internal/db"
	"github.com/genietrail/genietrail/internal/wording"
	"github.com/genietrail/genietrail/inventory"
)

// BlindSpotRemedy goes with blind spots wherever they are shown.
const BlindSpotRemedy = "The audit log shows use in the last 7 days, but the identity cannot see the space. Share it with the identity, with CAN MANAGE, then scan."

// BlindSpot is a space that the audit log shows in use, and that the identity cannot see.
type BlindSpot struct {
	SpaceID       string    `json:"space_id"`
	Title         string    `json:"title" doc:"Empty unless the identity once saw the space"`
	URL           string    `json:"url" doc:"The space in Databricks"`
	Questions     int64     `json:"questions" doc:"In the 7 days before the audit log was last read"`
	Conversations int64     `json:"conversations" doc:"Those that the log names"`
	LastActiveAt  time.Time `json:"last_active_at"`
}

// Name is the space's title, or its id if that is not known.
func (b BlindSpot) Name() string { return inventory.Space{ID: b.SpaceID, Title: b.Title}.Name() }

// AddBlindSpots adds what the audit logs show to a report, which is then for admins only.
func (s *Service) AddBlindSpots(ctx context.Context, report *Report) error {
	for i := range report.Connections {
		section := &report.Connections[i]
		if err := s.addBlindSpots(ctx, section); err != nil {
			return fmt.Errorf("read the blind spots: %w", err)
		}
		if section.BlindSpots != nil {
			report.Note = strings.TrimSuffix(unseenNote, ".") + ", unless its audit log shows them in use."
		}
	}
	return nil
}

func (s *Service) addBlindSpots(ctx context.Context, section *Section) error {
	log, err := db.New(s.pool).GetAuditLog(ctx, section.ConnectionID)
	if errors.Is(err, pgx.ErrNoRows) {
		return nil
	}
	if log.AuditError != nil {
		section.Notes = append(section.Notes, fmt.Sprintf("Hints and blind spots are out of date: %s.", *log.AuditError))
	}
	if err != nil || log.AuditReadAt == nil || section.LastScanAt == nil {
		return err
	}
	rows, err := db.New(s.pool).ListBlindSpots(ctx, section.WorkspaceID, *section.LastScanAt)
	section.BlindSpots = make([]BlindSpot, len(rows))
	for i, row := range rows {
		section.BlindSpots[i] = BlindSpot{
			SpaceID: row.SpaceID, Title: row.Title, URL: section.Host + "/genie/rooms/" + url.PathEscape(row.SpaceID) + "?o=" + section.WorkspaceID,
			Questions: row.Questions, Conversations: row.Conversations, LastActiveAt: row.LastActiveAt.UTC(),
		}
	}
	return err
}

func writeBlindSpots(md *strings.Builder, spots []BlindSpot) {
	if len(spots) == 0 {
		return
	}
	md.WriteString("| Blind spot | Id | Questions | Conversations | Last active |\n|---|---|--:|--:|---|\n")
	for _, b := range spots {
		fmt.Fprintf(md, "| %s | %s | %d | %d | %s |\n", asText(b.Title), asText(b.SpaceID), b.Questions, b.Conversations, stamp(b.LastActiveAt))
	}
	fmt.Fprintf(md, "\n%s\n\n", BlindSpotRemedy)
}

// summary is for the CSV, which has no columns for the counts.
func (b BlindSpot) summary() string {
	return fmt.Sprintf("%s in %s, last active %s. %s", wording.Count(b.Questions, "question"), wording.Count(b.Conversations, "conversation"), stamp(b.LastActiveAt), BlindSpotRemedy)
}
