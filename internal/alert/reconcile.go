package alert

import (
	"context"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/genietrail/genietrail/internal/alert/internal/db"
)

// A new alert is announced once no subject has joined it for gatherQuiet, or after gatherLimit at the latest.
const (
	gatherQuiet = 3 * time.Second
	gatherLimit = 30 * time.Second
)

// Watch brings the alerts of one condition in line with what is wrong now. One replica at a time does it.
func (s *Service) Watch(ctx context.Context, c Condition) error {
	if watched, err := db.New(s.Pool).IsWatched(ctx, string(c.Kind)); err != nil || !watched {
		return err
	}
	return pgx.BeginFunc(ctx, s.Pool, func(tx pgx.Tx) error {
		q := db.New(tx)
		if locked, err := q.TryLockKind(ctx, string(c.Kind)); err != nil || !locked {
			return err
		}
		rules, err := rulesOf(q.ActiveRules(ctx, string(c.Kind)))
		if err != nil {
			return err
		}
		open, err := alertsOf(q.OpenAlerts(ctx, string(c.Kind)))
		if err != nil {
			return err
		}
		findings, err := c.Find(ctx, tx, rules)
		if err != nil {
			return fmt.Errorf("look for %s: %w", c.Kind, err)
		}
		for i := 0; i < len(open) && c.isMoot != nil; i++ {
			if open[i].moot, err = c.isMoot(ctx, tx, open[i]); err != nil {
				return fmt.Errorf("look at an open alert: %w", err)
			}
		}
		for _, change := range reconcile(c.Kind, rules, open, findings, s.Now()) {
			if err := s.store(ctx, q, change); err != nil {
				return fmt.Errorf("store an alert: %w", err)
			}
		}
		return nil
	})
}

// change is an alert as it is to be stored, and the message that this calls for, if any.
type change struct {
	Alert
	event Event
}

func (s *Service) store(ctx context.Context, q *db.Queries, c change) error {
	if len(c.Subjects) == 0 {
		return q.DeleteAlert(ctx, c.ID)
	}
	err := q.SaveAlert(ctx, db.SaveAlertParams{
		ID: c.ID, ChannelID: c.ChannelID, Kind: string(c.Kind), Topic: c.topic, State: string(c.State), RuleIds: c.ruleIDs,
		Summary: c.Summary, Advice: c.Advice, Path: c.Path, Subjects: encode(c.Subjects),
		StartedAt: c.StartedAt, GrownAt: c.grownAt, EndedAt: c.EndedAt,
	})
	if err == nil && c.event != "" {
		_, err = q.AddDelivery(ctx, db.AddDeliveryParams{ChannelID: c.ChannelID, Message: encode(s.messageOf(c)), State: string(Pending), Now: s.Now()})
	}
	return err
}

// sighting is a finding as the rules of one channel see it.
type sighting struct {
	Finding
	channelID string
	ruleIDs   []string
	taken     bool // by an open alert
}

type sightingKey struct{ channelID, topic, subjectID string }

func sight(rules []Rule, findings []Finding) (inOrder []*sighting, byKey map[sightingKey]*sighting) {
	byKey = map[sightingKey]*sighting{}
	for _, f := range findings {
		for _, rule := range rules {
			if !f.concerns(rule) {
				continue
			}
			key := sightingKey{rule.ChannelID, f.Topic.Key, f.Subject.ID}
			seen := byKey[key]
			if seen == nil {
				seen = &sighting{Finding: f, channelID: rule.ChannelID}
				byKey[key], inOrder = seen, append(inOrder, seen)
			} else if seen.Inconclusive {
				seen.Finding = f
			}
			seen.ruleIDs = append(seen.ruleIDs, rule.ID)
		}
	}
	return inOrder, byKey
}

// draft is an alert, with the sightings that it holds for now.
type draft struct {
	Alert
	holds []*sighting
}

// reconcile decides what becomes of the open alerts, and which to start. An alert that ends before it was announced
// comes back without subjects.
func reconcile(kind Kind, rules []Rule, open []Alert, findings []Finding, now time.Time) []change {
	sightings, byKey := sight(rules, findings)
	var drafts []*draft
	for _, alert := range open {
		d := &draft{Alert: alert}
		for _, subject := range alert.Subjects {
			if seen := byKey[sightingKey{alert.ChannelID, alert.topic, subject.ID}]; seen != nil && (alert.State == Firing || !seen.Inconclusive) {
				d.holds, seen.taken = append(d.holds, seen), true
			}
		}
		drafts = append(drafts, d)
	}
	for _, seen := range sightings {
		if seen.taken || seen.Inconclusive {
			continue
		}
		i := slices.IndexFunc(drafts, func(d *draft) bool { return d.takesIn(seen, now) })
		if i < 0 {
			fresh := Alert{ID: uuid.NewString(), ChannelID: seen.channelID, Kind: kind, State: gathering, StartedAt: now, topic: seen.Topic.Key}
			i, drafts = len(drafts), append(drafts, &draft{Alert: fresh})
		}
		drafts[i].holds, drafts[i].grownAt = append(drafts[i].holds, seen), now
	}
	var changes []change
	for _, d := range drafts {
		next := d.advance(rules, now)
		if next.State != d.State || !slices.Equal(next.Subjects, d.Subjects) || !slices.Equal(next.ruleIDs, d.ruleIDs) {
			changes = append(changes, next)
		}
	}
	return changes
}

func (d *draft) takesIn(seen *sighting, now time.Time) bool {
	return d.ChannelID == seen.channelID && d.topic == seen.Topic.Key && (d.State == gathering || now.Sub(d.StartedAt) < seen.Topic.Spread)
}

func (d *draft) advance(rules []Rule, now time.Time) change {
	next := change{Alert: d.Alert}
	if len(d.holds) == 0 && d.State == Firing {
		next.State, next.EndedAt = Withdrawn, &now
		if !d.moot && slices.ContainsFunc(rules, func(rule Rule) bool { return slices.Contains(d.ruleIDs, rule.ID) }) {
			next.State, next.event = Cleared, AlertCleared
		}
		return next
	}
	next.Subjects, next.ruleIDs = nil, nil
	patience := time.Duration(math.MaxInt64)
	for _, seen := range d.holds {
		next.Subjects, next.ruleIDs = append(next.Subjects, seen.Subject), append(next.ruleIDs, seen.ruleIDs...)
		patience = min(patience, seen.Topic.Patience)
	}
	slices.Sort(next.ruleIDs)
	next.ruleIDs = slices.Compact(next.ruleIDs)
	if len(d.holds) > 0 && (d.State == gathering || len(d.holds) > len(d.Subjects)) {
		topic := d.holds[0].Topic
		next.Summary, next.Advice, next.Path = topic.Summary(len(d.holds)), topic.Advice, topic.Path
	}
	if age := now.Sub(d.StartedAt); d.State == gathering && age >= patience && (now.Sub(d.grownAt) >= gatherQuiet || age >= gatherLimit) {
		next.State, next.event = Firing, AlertFiring
	}
	return next
}
