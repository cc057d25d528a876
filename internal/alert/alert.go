// Package alert tells people when something needs them. Again and again it finds what is wrong, compares that with the
// open alerts, and queues a message for each start and each end in the same transaction.
package alert

import (
	"context"
	"encoding/json"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
	"go.uber.org/zap"

	"github.com/genietrail/genietrail/internal/alert/internal/db"
	"github.com/genietrail/genietrail/internal/outbound"
	"github.com/genietrail/genietrail/internal/page"
	"github.com/genietrail/genietrail/internal/parse"
	"github.com/genietrail/genietrail/internal/problem"
	"github.com/genietrail/genietrail/internal/secret"
)

const keptFor = 90 * 24 * time.Hour

// Config is what a Service works with.
type Config struct {
	Pool      *pgxpool.Pool
	Now       func() time.Time
	Log       *zap.Logger
	Key       secret.Key
	PublicURL string // where people reach the console, without a trailing slash
	// Conditions are watched besides this package's own. Each becomes a kind of rule, and a default rule of new channels.
	Conditions []Condition
}

// Service keeps channels and rules, raises alerts and delivers their messages.
type Service struct {
	Config
	client *outbound.Client
}

// New returns a Service.
func New(cfg Config) *Service {
	s := &Service{Config: cfg, client: outbound.NewClient(outbound.Options{Timeout: attemptTimeout, MaxReply: 1 << 10})}
	s.Conditions = append(s.builtInConditions(), cfg.Conditions...)
	return s
}

// State is where an alert stands.
type State string

// The states.
const (
	gathering State = "gathering" // not yet announced: more subjects may follow from the same cause
	Firing    State = "firing"
	Cleared   State = "cleared"
	Withdrawn State = "withdrawn" // its rules or its channel were switched off or deleted
)

// Alert is something that a channel was told of.
type Alert struct {
	ID        string     `json:"id"`
	ChannelID string     `json:"channel_id"`
	Kind      Kind       `json:"kind"`
	State     State      `json:"state" enum:"firing,cleared,withdrawn"`
	Summary   string     `json:"summary"`
	Advice    string     `json:"advice"`
	Path      string     `json:"path" doc:"The page of the console that shows it"`
	Subjects  []Subject  `json:"subjects" nullable:"false" doc:"What it still holds for, or last held for"`
	StartedAt time.Time  `json:"started_at"`
	EndedAt   *time.Time `json:"ended_at"`

	position int64
	topic    string
	ruleIDs  []string
	grownAt  time.Time
	moot     bool // see Condition
}

// Subject is a space, a project or a connection that an alert is about.
type Subject struct {
	ID     string `json:"id"`
	Name   string `json:"name"`
	Detail string `json:"detail,omitempty" doc:"Its counts, if it has any"`
	Path   string `json:"path"`
}

// Ended, as a Filter's state, selects both the cleared and the withdrawn.
const Ended = "ended"

// Filter narrows a list of alerts.
type Filter struct {
	State     string `query:"state" doc:"firing, cleared, withdrawn, or ended for both of the last"`
	ChannelID string `query:"channel_id"`
}

// Alerts lists alerts, newest first.
func (s *Service) Alerts(ctx context.Context, filter Filter, req page.Request) (page.List[Alert], error) {
	state := State(parse.Word(filter.State))
	if state != "" && state != Firing && state != Cleared && state != Withdrawn && state != Ended {
		return page.List[Alert]{}, problem.Invalid("state", "use firing, cleared, withdrawn or ended")
	}
	before, err := page.Before(req)
	if err != nil {
		return page.List[Alert]{}, err
	}
	alerts, err := alertsOf(db.New(s.Pool).ListAlerts(ctx, db.ListAlertsParams{
		State: string(state), ChannelID: parse.Word(filter.ChannelID), Before: before, Size: int32(req.Size() + 1),
	}))
	return page.Cut(req, alerts, func(last Alert) int64 { return last.position }), err
}

// PruneAlerts deletes up to size alerts that ended long ago.
func (s *Service) PruneAlerts(ctx context.Context, size int32) (deleted int64, err error) {
	return db.New(s.Pool).PruneAlerts(ctx, s.Now().Add(-keptFor), size)
}

// PruneDeliveries deletes up to size old entries of the log, but no message that waits.
func (s *Service) PruneDeliveries(ctx context.Context, size int32) (deleted int64, err error) {
	return db.New(s.Pool).PruneDeliveries(ctx, s.Now().Add(-keptFor), size)
}

func alertsOf(rows []db.Alert, err error) ([]Alert, error) {
	alerts := make([]Alert, len(rows))
	for i := 0; i < len(rows) && err == nil; i++ {
		row := rows[i]
		alerts[i] = Alert{
			ID: row.ID, ChannelID: row.ChannelID, Kind: Kind(row.Kind), State: State(row.State), Summary: row.Summary, Advice: row.Advice,
			Path: row.Path, StartedAt: row.StartedAt, EndedAt: row.EndedAt,
			position: row.Position, topic: row.Topic, ruleIDs: row.RuleIds, grownAt: row.GrownAt,
		}
		err = json.Unmarshal(row.Subjects, &alerts[i].Subjects)
	}
	if err != nil {
		return nil, fmt.Errorf("read alerts: %w", err)
	}
	return alerts, nil
}

// encode is for plain values, which cannot fail.
func encode(value any) []byte {
	raw, _ := json.Marshal(value)
	return raw
}
