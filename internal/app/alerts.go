package app

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/jackc/pgx/v5"

	"github.com/genietrail/genietrail/internal/access"
	"github.com/genietrail/genietrail/internal/alert"
	"github.com/genietrail/genietrail/internal/page"
)

func (a *App) alertChores() []chore {
	var chores []chore
	for _, c := range a.alerts.Conditions {
		chores = append(chores, chore{"watch for " + string(c.Kind), c.Every, func(ctx context.Context) error { return a.alerts.Watch(ctx, c) }})
	}
	return append(chores, chore{"deliver alerts", alert.DeliverEvery, a.alerts.Deliver})
}

// AlertConditions returns what a rule can watch for.
func (a *App) AlertConditions() []alert.Condition { return a.alerts.Conditions }

// CreateAlertChannel makes a channel with the default rules. A webhook's signing secret is in the result, and nowhere else.
func (a *App) CreateAlertChannel(ctx context.Context, caller access.Caller, in alert.ChannelInput) (alert.Channel, error) {
	return a.saveChannel(ctx, caller, "alert_channel.create", func(tx pgx.Tx) (alert.Channel, error) { return a.alerts.CreateChannel(ctx, tx, in) })
}

// UpdateAlertChannel changes the fields that in sets.
func (a *App) UpdateAlertChannel(ctx context.Context, caller access.Caller, id string, in alert.ChannelInput) (alert.Channel, error) {
	return a.saveChannel(ctx, caller, "alert_channel.update", func(tx pgx.Tx) (alert.Channel, error) { return a.alerts.UpdateChannel(ctx, tx, id, in) })
}

func (a *App) saveChannel(ctx context.Context, caller access.Caller, action string, save func(pgx.Tx) (alert.Channel, error)) (c alert.Channel, err error) {
	err = a.change(ctx, caller, access.Deed{Action: action}, func(tx pgx.Tx, deed *access.Deed) (err error) {
		c, err = save(tx)
		deed.Target, deed.Detail = c.ID, fmt.Sprintf("%s, %s to %s, enabled %t, new secret %t", c.Name, c.Kind, c.Origin, c.Enabled, c.Secret != "")
		return err
	})
	return c, err
}

// DeleteAlertChannel deletes a channel with its rules, alerts and log.
func (a *App) DeleteAlertChannel(ctx context.Context, caller access.Caller, id string) error {
	return a.change(ctx, caller, access.Deed{Action: "alert_channel.delete", Target: id}, func(tx pgx.Tx, deed *access.Deed) (err error) {
		deed.Detail, err = a.alerts.DeleteChannel(ctx, tx, id)
		return err
	})
}

// TestAlertChannel sends a test message, and returns how it went.
func (a *App) TestAlertChannel(ctx context.Context, caller access.Caller, id string) (alert.Delivery, error) {
	if err := caller.RequireAdmin(); err != nil {
		return alert.Delivery{}, err
	}
	return a.alerts.Test(ctx, id)
}

// AlertChannels returns every channel.
func (a *App) AlertChannels(ctx context.Context, caller access.Caller) ([]alert.Channel, error) {
	if err := caller.RequireAdmin(); err != nil {
		return nil, err
	}
	return a.alerts.Channels(ctx)
}

// AlertChannel returns one channel.
func (a *App) AlertChannel(ctx context.Context, caller access.Caller, id string) (alert.Channel, error) {
	if err := caller.RequireAdmin(); err != nil {
		return alert.Channel{}, err
	}
	return a.alerts.Channel(ctx, id)
}

// CreateAlertRule adds a rule to a channel.
func (a *App) CreateAlertRule(ctx context.Context, caller access.Caller, in alert.RuleInput) (alert.Rule, error) {
	return a.saveAlertRule(ctx, caller, "alert_rule.create", func(tx pgx.Tx) (alert.Rule, error) { return a.alerts.CreateRule(ctx, tx, in) })
}

// UpdateAlertRule changes the fields that in sets.
func (a *App) UpdateAlertRule(ctx context.Context, caller access.Caller, id string, in alert.RuleInput) (alert.Rule, error) {
	return a.saveAlertRule(ctx, caller, "alert_rule.update", func(tx pgx.Tx) (alert.Rule, error) { return a.alerts.UpdateRule(ctx, tx, id, in) })
}

func (a *App) saveAlertRule(ctx context.Context, caller access.Caller, action string, save func(pgx.Tx) (alert.Rule, error)) (rule alert.Rule, err error) {
	err = a.change(ctx, caller, access.Deed{Action: action}, func(tx pgx.Tx, deed *access.Deed) (err error) {
		if rule, err = save(tx); err != nil {
			return err
		}
		fields, err := json.Marshal(rule)
		deed.Target, deed.Detail = rule.ID, string(fields)
		return err
	})
	return rule, err
}

// DeleteAlertRule deletes a rule.
func (a *App) DeleteAlertRule(ctx context.Context, caller access.Caller, id string) error {
	return a.change(ctx, caller, access.Deed{Action: "alert_rule.delete", Target: id}, func(tx pgx.Tx, _ *access.Deed) error {
		return a.alerts.DeleteRule(ctx, tx, id)
	})
}

// AlertRules lists rules, oldest first.
func (a *App) AlertRules(ctx context.Context, caller access.Caller, filter alert.RuleFilter) ([]alert.Rule, error) {
	if err := caller.RequireAdmin(); err != nil {
		return nil, err
	}
	return a.alerts.Rules(ctx, filter)
}

// AlertRule returns one rule.
func (a *App) AlertRule(ctx context.Context, caller access.Caller, id string) (alert.Rule, error) {
	if err := caller.RequireAdmin(); err != nil {
		return alert.Rule{}, err
	}
	return a.alerts.Rule(ctx, id)
}

// Alerts lists alerts, newest first.
func (a *App) Alerts(ctx context.Context, caller access.Caller, filter alert.Filter, req page.Request) (page.List[alert.Alert], error) {
	if err := caller.RequireAdmin(); err != nil {
		return page.List[alert.Alert]{}, err
	}
	return a.alerts.Alerts(ctx, filter, req)
}

// AlertDeliveries lists the messages of one channel, or of all, newest first.
func (a *App) AlertDeliveries(ctx context.Context, caller access.Caller, channelID string, req page.Request) (page.List[alert.Delivery], error) {
	if err := caller.RequireAdmin(); err != nil {
		return page.List[alert.Delivery]{}, err
	}
	return a.alerts.Deliveries(ctx, channelID, req)
}
