package api

import (
	"context"
	"net/http"

	"github.com/genietrail/genietrail/internal/access"
	"github.com/genietrail/genietrail/internal/alert"
	"github.com/genietrail/genietrail/internal/page"
)

func (s *server) alertRoutes() {
	s.alertChannelRoutes()
	s.alertRuleRoutes()

	type alerts struct {
		alert.Filter
		page.Request
	}
	serveJSON(s, route{pattern: "GET /alerts", summary: "List alerts"},
		func(ctx context.Context, caller access.Caller, in *alerts) (page.List[alert.Alert], error) {
			return s.app.Alerts(ctx, caller, in.Filter, in.Request)
		})

	type deliveries struct {
		ChannelID string `query:"channel_id"`
		page.Request
	}
	serveJSON(s, route{pattern: "GET /alert-deliveries", summary: "List alert deliveries"},
		func(ctx context.Context, caller access.Caller, in *deliveries) (page.List[alert.Delivery], error) {
			return s.app.AlertDeliveries(ctx, caller, in.ChannelID, in.Request)
		})
}

func (s *server) alertChannelRoutes() {
	serveJSON(s, route{pattern: "POST /alert-channels", summary: "Create an alert channel", status: http.StatusCreated},
		func(ctx context.Context, caller access.Caller, in *struct{ Body alert.ChannelInput }) (alert.Channel, error) {
			return s.app.CreateAlertChannel(ctx, caller, in.Body)
		})

	serveJSON(s, route{pattern: "GET /alert-channels", summary: "List alert channels"},
		func(ctx context.Context, caller access.Caller, in *page.Request) (page.List[alert.Channel], error) {
			all, err := s.app.AlertChannels(ctx, caller)
			if err != nil {
				return page.List[alert.Channel]{}, err
			}
			return page.Of(*in, all, func(c alert.Channel) string { return c.ID })
		})

	serveJSON(s, route{pattern: "GET /alert-channels/{id}", summary: "Read an alert channel"},
		func(ctx context.Context, caller access.Caller, in *ByID) (alert.Channel, error) {
			return s.app.AlertChannel(ctx, caller, in.ID)
		})

	type update struct {
		ByID
		Body alert.ChannelInput
	}
	serveJSON(s, route{pattern: "PATCH /alert-channels/{id}", summary: "Change an alert channel"},
		func(ctx context.Context, caller access.Caller, in *update) (alert.Channel, error) {
			return s.app.UpdateAlertChannel(ctx, caller, in.ID, in.Body)
		})

	serveEmpty(s, route{pattern: "DELETE /alert-channels/{id}", summary: "Delete an alert channel"},
		func(ctx context.Context, caller access.Caller, in *ByID) error {
			return s.app.DeleteAlertChannel(ctx, caller, in.ID)
		})

	serveJSON(s, route{pattern: "POST /alert-channels/{id}/test", summary: "Send a test alert"},
		func(ctx context.Context, caller access.Caller, in *ByID) (alert.Delivery, error) {
			return s.app.TestAlertChannel(ctx, caller, in.ID)
		})
}

func (s *server) alertRuleRoutes() {
	serveJSON(s, route{pattern: "POST /alert-rules", summary: "Create an alert rule", status: http.StatusCreated},
		func(ctx context.Context, caller access.Caller, in *struct{ Body alert.RuleInput }) (alert.Rule, error) {
			return s.app.CreateAlertRule(ctx, caller, in.Body)
		})

	type listing struct {
		alert.RuleFilter
		page.Request
	}
	serveJSON(s, route{pattern: "GET /alert-rules", summary: "List alert rules"},
		func(ctx context.Context, caller access.Caller, in *listing) (page.List[alert.Rule], error) {
			all, err := s.app.AlertRules(ctx, caller, in.RuleFilter)
			if err != nil {
				return page.List[alert.Rule]{}, err
			}
			return page.Of(in.Request, all, func(rule alert.Rule) string { return rule.ID })
		})

	serveJSON(s, route{pattern: "GET /alert-rules/{id}", summary: "Read an alert rule"},
		func(ctx context.Context, caller access.Caller, in *ByID) (alert.Rule, error) {
			return s.app.AlertRule(ctx, caller, in.ID)
		})

	type update struct {
		ByID
		Body alert.RuleInput
	}
	serveJSON(s, route{pattern: "PATCH /alert-rules/{id}", summary: "Change an alert rule"},
		func(ctx context.Context, caller access.Caller, in *update) (alert.Rule, error) {
			return s.app.UpdateAlertRule(ctx, caller, in.ID, in.Body)
		})

	serveEmpty(s, route{pattern: "DELETE /alert-rules/{id}", summary: "Delete an alert rule"},
		func(ctx context.Context, caller access.Caller, in *ByID) error {
			return s.app.DeleteAlertRule(ctx, caller, in.ID)
		})
}
