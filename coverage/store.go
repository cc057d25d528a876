package coverage

import (
	"context"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/genietrail/genietrail/coverage/internal/db"
	"github.com/genietrail/genietrail/internal/optional"
	"github.com/genietrail/genietrail/internal/page"
	"github.com/genietrail/genietrail/inventory"
)

// Service keeps each space's coverage, and its history.
type Service struct {
	pool *pgxpool.Pool
	now  func() time.Time
}

// New returns a Service.
func New(pool *pgxpool.Pool, now func() time.Time) *Service { return &Service{pool: pool, now: now} }

// Refresh judges a connection's spaces anew. The caller holds the connection's lock.
func (s *Service) Refresh(ctx context.Context, tx pgx.Tx, connectionID string) error {
	conn, err := inventory.ConnectionIn(ctx, tx, connectionID)
	if err != nil {
		return err
	}
	spaces, err := inventory.SpacesIn(ctx, tx, connectionID)
	if err != nil {
		return err
	}
	rows, err := db.New(tx).ListFacts(ctx, connectionID)
	if err != nil {
		return fmt.Errorf("gather the facts for coverage: %w", err)
	}
	byKey := map[int64]db.ListFactsRow{}
	var progressAt time.Time
	for _, row := range rows {
		byKey[row.Key] = row
		if optional.OrZero(row.ProgressAt).After(progressAt) {
			progressAt = *row.ProgressAt
		}
	}
	now := s.now()
	var changed db.SaveCoverageParams
	for _, space := range spaces {
		row := byKey[space.Key]
		verdict := Judge(factsOf(conn, space, row, progressAt), now)
		if State(optional.OrZero(row.State)) == verdict.State {
			verdict.Since = *row.Since
		} else if verdict.Since.IsZero() || verdict.Since.Before(optional.OrZero(row.Since)) {
			verdict.Since = now
		}
		var evidenceFrom time.Time
		if row.TPartial > 0 {
			evidenceFrom = row.EvidenceFrom
		}
		if State(optional.OrZero(row.State)) == verdict.State && *row.Remedy == verdict.Remedy &&
			optional.OrZero(row.StaleAt).Equal(verdict.StaleAt) && optional.OrZero(row.StoredEvidenceFrom).Equal(evidenceFrom) {
			continue
		}
		changed.SpaceKeys, changed.States = append(changed.SpaceKeys, space.Key), append(changed.States, string(verdict.State))
		changed.Remedies, changed.Since = append(changed.Remedies, verdict.Remedy), append(changed.Since, verdict.Since)
		changed.StaleAt, changed.EvidenceFrom = append(changed.StaleAt, verdict.StaleAt), append(changed.EvidenceFrom, evidenceFrom)
	}
	if err := db.New(tx).SaveCoverage(ctx, changed); err != nil {
		return fmt.Errorf("store coverage: %w", err)
	}
	return nil
}

func factsOf(conn inventory.Connection, space inventory.Space, row db.ListFactsRow, connectionProgressAt time.Time) Facts {
	return Facts{
		Connection: conn, Space: space, LastSyncedAt: optional.OrZero(row.LastSyncedAt), ProgressAt: optional.OrZero(row.ProgressAt),
		ListError: optional.OrZero(row.ListError), ListErrorAt: optional.OrZero(row.ListErrorAt), FailingConversations: row.FailingConversations,
		ConnectionProgressAt: connectionProgressAt,
		Evidence:             Evidence{Turns: row.TTurns, Partial: row.TPartial, Withheld: row.TWithheld, Refused: row.RRefused},
	}
}

// Stale returns the connections in which some space's coverage is about to lapse for want of a refresh. A long sync
// makes progress without ending, and the SQL view must not take that for a service that is down.
func (s *Service) Stale(ctx context.Context) ([]string, error) {
	const notice = 2 * time.Second
	ids, err := db.New(s.pool).StaleConnections(ctx, s.now().Add(notice))
	if err != nil {
		return nil, fmt.Errorf("find coverage that has lapsed: %w", err)
	}
	return ids, nil
}

// Change is a time at which a space entered a state.
type Change struct {
	State  State     `json:"state"`
	Remedy string    `json:"remedy"`
	Since  time.Time `json:"since"`

	id int64
}

// History returns a space's changes of state, newest first.
func (s *Service) History(ctx context.Context, space inventory.Space, req page.Request) (page.List[Change], error) {
	before, err := page.Before(req)
	if err != nil {
		return page.List[Change]{}, err
	}
	rows, err := db.New(s.pool).ListChanges(ctx, space.Key, before, int32(req.Size()+1))
	if err != nil {
		return page.List[Change]{}, fmt.Errorf("read the coverage history: %w", err)
	}
	changes := make([]Change, len(rows))
	for i, row := range rows {
		changes[i] = Change{State: State(row.State), Remedy: row.Remedy, Since: row.Since, id: row.ID}
	}
	return page.Cut(req, changes, func(last Change) int64 { return last.id }), nil
}

// Prune deletes up to size changes to states that ended long ago.
func (s *Service) Prune(ctx context.Context, size int32) (deleted int64, err error) {
	const keptFor = 90 * 24 * time.Hour
	return db.New(s.pool).PruneChanges(ctx, s.now().Add(-keptFor), size)
}
