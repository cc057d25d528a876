package inventory

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"golang.org/x/sync/errgroup"

	"github.com/genietrail/genietrail/connector"
	"github.com/genietrail/genietrail/internal/jobs"
	"github.com/genietrail/genietrail/internal/pace"
	"github.com/genietrail/genietrail/inventory/internal/db"
)

// Scan is the kind of run that lists a connection's spaces.
const Scan jobs.Kind = "scan"

// Nothing is imported before a scan has succeeded, so the first does not wait for the schedule to be tried again.
const firstScanRetry = time.Minute

// QueueScan asks for a scan.
func (s *Service) QueueScan(ctx context.Context, tx pgx.Tx, connectionID string) (jobs.Run, error) {
	return s.Runs.Queue(ctx, tx, jobs.Request{Kind: Scan, ConnectionID: connectionID})
}

// finding is what a scan learnt of one space.
type finding struct {
	connector.Space
	listed, gone bool
	canManage    *bool
	failure      error
}

// ScanStep does a whole scan.
func (s *Service) ScanStep(ctx context.Context, step *jobs.Step, conn Connection) (time.Duration, error) {
	client, err := s.Client(conn, step, pace.Sync)
	if err != nil {
		return 0, err
	}
	known, err := SpacesIn(ctx, s.Pool, conn.ID)
	if err != nil {
		return 0, err
	}
	findings, failure := survey(ctx, client, known, conn.Concurrency())
	if failure != nil && connector.CauseOf(failure) == "" {
		return 0, failure
	}
	if failure == nil {
		// The setting only sharpens a remedy, and many identities may not read it.
		if sharing, err := client.ChatSharing(ctx); err == nil {
			conn.ChatSharing = sharing
		}
	}
	err = pgx.BeginFunc(ctx, s.Pool, func(tx pgx.Tx) error {
		if err := conn.HoldAlone(ctx, tx); err != nil {
			return err
		}
		if err := RecordStatus(ctx, tx, conn.ID, failure); err != nil {
			return err
		}
		if failure != nil {
			if conn.LastScanAt == nil && (Passing(failure) || connector.CauseOf(failure) == connector.CauseUnreachable) {
				if err := db.New(tx).ScanBy(ctx, s.Now().Add(firstScanRetry), conn.ID); err != nil {
					return fmt.Errorf("bring the next scan forward: %w", err)
				}
			}
			if err := s.Events.Changed(ctx, tx, conn.ID); err != nil {
				return err
			}
			return step.Finish(ctx, tx, jobs.Failed, failure.Error())
		}
		return s.storeFindings(ctx, tx, conn, known, findings)
	})
	if err != nil || failure != nil {
		return 0, err
	}
	// This comes last, so that it knows the spaces just registered and does not hold up their first sync.
	unread, err := s.readConfigurations(ctx, client, conn, findings)
	if err != nil {
		return 0, err
	}
	return 0, s.Runs.Finish(ctx, step, jobs.Succeeded, strings.TrimSpace(leftOpen(findings)+" "+unread))
}

// survey lists the spaces, and asks for each visible one that the list left out: a list can shift while it is paged.
func survey(ctx context.Context, client *connector.Client, known []Space, concurrency int) ([]finding, error) {
	spaces, err := client.Spaces(ctx)
	if err != nil {
		return nil, err
	}
	var findings []finding
	listed := map[string]bool{}
	for _, space := range spaces {
		findings, listed[space.ID] = append(findings, finding{Space: space, listed: true}), true
	}
	for _, space := range known {
		if space.Visible && !listed[space.ID] {
			findings = append(findings, finding{Space: connector.Space{ID: space.ID}})
		}
	}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(concurrency)
	for i := range findings {
		group.Go(func() error {
			f := &findings[i]
			if f.failure = f.probe(ctx, client); Fatal(f.failure) {
				return f.failure
			}
			return nil
		})
	}
	return findings, group.Wait()
}

func (f *finding) probe(ctx context.Context, client *connector.Client) error {
	if !f.listed {
		space, err := client.Space(ctx, f.ID)
		if f.gone = Refused(err); f.gone {
			return nil
		}
		if err != nil {
			return err
		}
		space.ID = f.ID
		f.Space, f.listed = space, true
	}
	canManage, err := client.CanManage(ctx, f.ID)
	if err == nil {
		f.canManage = &canManage
	}
	return err
}

func (s *Service) storeFindings(ctx context.Context, tx pgx.Tx, conn Connection, known []Space, findings []finding) error {
	listed := db.SaveListedSpacesParams{WorkspaceID: conn.WorkspaceID, ConnectionID: conn.ID}
	var gone []string
	byAccess := map[bool][]string{}
	for _, f := range findings {
		if f.listed {
			listed.SpaceIds, listed.Titles = append(listed.SpaceIds, f.ID), append(listed.Titles, f.Title)
			listed.Descriptions, listed.WarehouseIds = append(listed.Descriptions, f.Description), append(listed.WarehouseIds, f.WarehouseID)
		}
		if f.gone {
			gone = append(gone, f.ID)
		}
		if f.canManage != nil {
			byAccess[*f.canManage] = append(byAccess[*f.canManage], f.ID)
		}
	}
	if err := db.New(tx).SaveListedSpaces(ctx, listed); err != nil {
		return fmt.Errorf("store the spaces: %w", err)
	}
	if err := db.New(tx).SetInvisible(ctx, conn.ID, gone); err != nil {
		return fmt.Errorf("mark spaces as no longer visible: %w", err)
	}
	for canManage, ids := range byAccess {
		if err := RecordCanManage(ctx, tx, conn.ID, ids, canManage); err != nil {
			return err
		}
	}
	if err := db.New(tx).SetScanned(ctx, s.Now(), conn.ChatSharing, conn.ID); err != nil {
		return fmt.Errorf("store the time of the scan: %w", err)
	}
	wasReadable := map[string]bool{}
	for _, space := range known {
		wasReadable[space.ID] = space.Readable()
	}
	return s.applyPolicy(ctx, tx, conn, func(space Space) bool { return space.Readable() && !wasReadable[space.ID] })
}

func leftOpen(findings []finding) string {
	failed := slices.DeleteFunc(slices.Clone(findings), func(f finding) bool { return f.failure == nil })
	if len(failed) == 0 {
		return ""
	}
	return fmt.Sprintf("%d of the spaces could not be checked, and stay as they were until the next scan. Space %s: %v",
		len(failed), failed[0].ID, failed[0].failure)
}
