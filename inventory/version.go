package inventory

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/jackc/pgx/v5"
	"golang.org/x/sync/errgroup"

	"github.com/genietrail/genietrail/connector"
	"github.com/genietrail/genietrail/internal/page"
	"github.com/genietrail/genietrail/internal/problem"
	"github.com/genietrail/genietrail/inventory/internal/db"
)

const (
	// Databricks does not promise that every edit moves update_time.
	configurationRecheck = 24 * time.Hour
	configurationReaders = 8
)

// VersionName identifies a version of a space's configuration.
type VersionName struct {
	Number int64     `json:"number" doc:"Counts from 1 in each space"`
	Hash   string    `json:"hash" doc:"Of the content. An edit that is undone gives a new number with the earlier hash"`
	SeenAt time.Time `json:"seen_at" doc:"When a scan first saw it"`
}

// Version is a configuration that a space had.
type Version struct {
	VersionName
	ReplacedAt *time.Time `json:"replaced_at" doc:"When a scan saw the next version; null for the current one"`
	Changes    []Change   `json:"changes" nullable:"false" doc:"Against the version before; none for the first"`

	PreviousSeenAt *time.Time `json:"-"`
}

// readConfigurations keeps the new versions of the registered spaces. It says in words what it could not read.
func (s *Service) readConfigurations(ctx context.Context, client *connector.Client, conn Connection, findings []finding) (string, error) {
	spaces, err := db.New(s.Pool).ConfigurationChecks(ctx, conn.ID)
	if err != nil {
		return "", fmt.Errorf("find the configurations to read: %w", err)
	}
	updateTimes := map[string]string{}
	for _, f := range findings {
		updateTimes[f.ID] = f.UpdateTime
	}
	spaces = slices.DeleteFunc(spaces, func(space db.ConfigurationChecksRow) bool {
		return !configurationDue(space, updateTimes[space.SpaceID], s.Now())
	})
	failures := make([]error, len(spaces))
	group, reading := errgroup.WithContext(ctx)
	group.SetLimit(configurationReaders)
	for i, space := range spaces {
		group.Go(func() error {
			if failures[i] = s.readConfiguration(reading, client, space, updateTimes[space.SpaceID]); Fatal(failures[i]) {
				return failures[i]
			}
			return nil
		})
	}
	failure := group.Wait()
	if failure != nil && connector.CauseOf(failure) == "" {
		return "", failure
	}
	if failures = slices.DeleteFunc(failures, func(err error) bool { return err == nil }); len(failures) == 0 {
		return "", nil
	}
	if failure == nil {
		failure = failures[0]
	}
	return fmt.Sprintf("The configuration of %d of the spaces could not be read, and the next scan tries again: %v", len(failures), failure), nil
}

func configurationDue(last db.ConfigurationChecksRow, updateTime string, now time.Time) bool {
	updatedAt, err := time.Parse(time.RFC3339, updateTime)
	if err != nil || last.CheckedAt == nil || *last.UpdateTime != updateTime {
		return true
	}
	// update_time counts whole seconds, so a second edit may follow our read and not move it.
	return last.CheckedAt.Sub(updatedAt).Abs() < time.Second || now.Sub(*last.CheckedAt) >= configurationRecheck
}

func (s *Service) readConfiguration(ctx context.Context, client *connector.Client, last db.ConfigurationChecksRow, updateTime string) error {
	q, askedAt := db.New(s.Pool), s.Now()
	content, err := client.Configuration(ctx, last.SpaceID)
	if err != nil && !Refused(err) && connector.CauseOf(err) != connector.CauseFeatureDisabled {
		return err
	}
	if content != "" {
		if err := s.keepVersion(ctx, last, content); err != nil {
			return fmt.Errorf("store a version of space %s: %w", last.SpaceID, err)
		}
	}
	return q.SaveConfigurationCheck(ctx, last.Key, updateTime, askedAt)
}

func (s *Service) keepVersion(ctx context.Context, last db.ConfigurationChecksRow, content string) error {
	q, parts := db.New(s.Pool), partsOf(content)
	version := db.AddVersionParams{SpaceKey: last.Key, Number: 1, SeenAt: s.Now(), Hash: hashOf(parts), Content: content}
	changes := []Change{}
	if last.Number != nil {
		if *last.Hash == version.Hash {
			return nil
		}
		previous, err := q.VersionContent(ctx, last.Key, *last.Number)
		if err != nil {
			return err
		}
		version.Number, changes = *last.Number+1, compare(partsOf(previous), parts)
	}
	var err error
	if version.Changes, err = json.Marshal(changes); err != nil {
		return err
	}
	return q.AddVersion(ctx, version)
}

// Versions lists the versions of a space's configuration, newest first.
func (s *Service) Versions(ctx context.Context, space Space, req page.Request) (page.List[Version], error) {
	before, err := page.Before(req)
	if err != nil {
		return page.List[Version]{}, err
	}
	rows, err := db.New(s.Pool).ListVersions(ctx, space.Key, before, int32(req.Size()+1))
	versions := make([]Version, len(rows))
	for i := 0; i < len(rows) && err == nil; i++ {
		row := rows[i]
		versions[i] = Version{VersionName: VersionName{row.Number, row.Hash, row.SeenAt}, ReplacedAt: row.ReplacedAt, PreviousSeenAt: row.PreviousSeenAt}
		err = json.Unmarshal(row.Changes, &versions[i].Changes)
	}
	if err != nil {
		return page.List[Version]{}, fmt.Errorf("read a space's versions: %w", err)
	}
	return page.Cut(req, versions, func(last Version) int64 { return last.Number }), nil
}

// Configuration is the whole of one version.
type Configuration struct {
	Number          int64  `json:"number"`
	Parts           []Part `json:"parts" nullable:"false"`
	SerializedSpace string `json:"serialized_space" doc:"As Databricks sent it"`
}

// Configuration returns the whole of one version.
func (s *Service) Configuration(ctx context.Context, space Space, number int64) (Configuration, error) {
	content, err := db.New(s.Pool).VersionContent(ctx, space.Key, number)
	if errors.Is(err, pgx.ErrNoRows) {
		return Configuration{}, problem.NotFound("version", strconv.FormatInt(number, 10))
	}
	if err != nil {
		return Configuration{}, fmt.Errorf("read a space's configuration: %w", err)
	}
	return Configuration{Number: number, Parts: partsOf(content), SerializedSpace: content}, nil
}

// Moment is a space at some time.
type Moment struct {
	WorkspaceID, SpaceID string
	At                   time.Time
}

// VersionsAt returns, for each moment, the version of the space that was last seen by then, or nil if none was.
func (s *Service) VersionsAt(ctx context.Context, moments []Moment) ([]*VersionName, error) {
	var workspaceIDs, spaceIDs []string
	var times []time.Time
	for _, m := range moments {
		workspaceIDs, spaceIDs, times = append(workspaceIDs, m.WorkspaceID), append(spaceIDs, m.SpaceID), append(times, m.At)
	}
	rows, err := db.New(s.Pool).VersionsAt(ctx, times, workspaceIDs, spaceIDs)
	if err != nil {
		return nil, fmt.Errorf("find the versions of turns: %w", err)
	}
	versions := make([]*VersionName, len(moments))
	for _, row := range rows {
		versions[row.Place-1] = &VersionName{row.Number, row.Hash, row.SeenAt}
	}
	return versions, nil
}
