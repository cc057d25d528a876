package console

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/a-h/templ"

	"github.com/genietrail/genietrail/coverage"
	"github.com/genietrail/genietrail/internal/alert"
	"github.com/genietrail/genietrail/internal/console/ui"
	"github.com/genietrail/genietrail/internal/page"
	"github.com/genietrail/genietrail/internal/problem"
	"github.com/genietrail/genietrail/inventory"
)

const channelsPath = "/alerts/channels"

func alertRoutes() []route {
	return []route{
		{"GET /alerts", admins, showAlerts},
		{"GET /alerts/deliveries", admins, showDeliveries},
		{"GET /alerts/channels", admins, func(r *request) error { return showChannels(r, nil) }},
		{"POST /alerts/channels", admins, createChannel},
		{"GET /alerts/channels/{id}", admins, showChannel},
		{"POST /alerts/channels/{id}", admins, updateChannel},
		{"POST /alerts/channels/{id}/secret", admins, rotateChannelSecret},
		{"POST /alerts/channels/{id}/test", admins, testChannel},
		{"POST /alerts/channels/{id}/delete", admins, deleteChannel},
		{"GET /alerts/channels/{id}/rules/new", admins, showNewAlertRule},
		{"POST /alerts/rules", admins, createAlertRule},
		{"GET /alerts/rules/{id}", admins, showAlertRule},
		{"POST /alerts/rules/{id}", admins, updateAlertRule},
		{"POST /alerts/rules/{id}/delete", admins, deleteAlertRule},
	}
}

func channelPath(id string) string { return channelsPath + "/" + id }

func (r *request) alertsPage(title string, body templ.Component) error {
	tabs := r.current([]ui.Link{{Label: "Alerts", Href: "/alerts"}, {Label: "Channels", Href: channelsPath}, {Label: "Deliveries", Href: "/alerts/deliveries"}})
	return r.page(title, templ.Join(ui.Header("Alerts", "One message when something starts, and one when it clears. Messages hold counts and links, never what anyone asked."), ui.Tabs(tabs), body))
}

type channelList []alert.Channel

func (channels channelList) name(id string) string {
	if i := slices.IndexFunc(channels, func(c alert.Channel) bool { return c.ID == id }); i >= 0 {
		return channels[i].Name
	}
	return id
}

func showAlerts(r *request) error {
	channels, err := r.app.AlertChannels(r.ctx, r.caller)
	if err != nil {
		return err
	}
	firing, err := r.app.Alerts(r.ctx, r.caller, alert.Filter{State: string(alert.Firing)}, page.Request{Limit: page.MaxLimit})
	if err != nil {
		return err
	}
	ended, err := r.app.Alerts(r.ctx, r.caller, alert.Filter{State: alert.Ended}, r.paging())
	if err != nil {
		return err
	}
	return r.alertsPage("Alerts", alertsView(r, firing.Items, ended, channels))
}

func showDeliveries(r *request) error {
	channels, err := r.app.AlertChannels(r.ctx, r.caller)
	if err != nil {
		return err
	}
	log, err := r.app.AlertDeliveries(r.ctx, r.caller, r.FormValue("channel_id"), r.paging())
	if err != nil {
		return err
	}
	return r.alertsPage("Deliveries", deliveriesView(r, log, channels))
}

func showChannels(r *request, created *alert.Channel) error {
	channels, err := r.app.AlertChannels(r.ctx, r.caller)
	if err != nil {
		return err
	}
	return r.alertsPage("Alert channels", channelsView(channels, created))
}

// createChannel answers with the page itself: the secret must not travel in an address or a cookie.
func createChannel(r *request) error {
	channel, err := r.app.CreateAlertChannel(r.ctx, r.caller, alert.ChannelInput{Kind: r.text("kind"), URL: r.text("url"), Name: r.text("name")})
	if err != nil {
		return err
	}
	return showChannels(r, &channel)
}

func showChannel(r *request) error {
	channel, err := r.app.AlertChannel(r.ctx, r.caller, r.PathValue("id"))
	if err != nil {
		return err
	}
	return r.channelPage(channel)
}

func (r *request) channelPage(channel alert.Channel) error {
	rules, err := r.app.AlertRules(r.ctx, r.caller, alert.RuleFilter{ChannelID: channel.ID})
	if err != nil {
		return err
	}
	names, err := r.names()
	if err != nil {
		return err
	}
	return r.page(channel.Name, channelView(r, channel, rules, names))
}

func updateChannel(r *request) error {
	in := alert.ChannelInput{Name: r.text("name"), Enabled: r.flag("enabled")}
	if strings.TrimSpace(r.FormValue("url")) != "" {
		in.URL = r.text("url")
	}
	channel, err := r.app.UpdateAlertChannel(r.ctx, r.caller, r.PathValue("id"), in)
	if err != nil {
		return err
	}
	if channel.Secret != "" { // the old one was lost with the secret key
		return r.channelPage(channel)
	}
	return r.done(channelPath(r.PathValue("id")), "Saved the channel.")
}

func rotateChannelSecret(r *request) error {
	channel, err := r.app.UpdateAlertChannel(r.ctx, r.caller, r.PathValue("id"), alert.ChannelInput{RotateSecret: true})
	if err != nil {
		return err
	}
	return r.channelPage(channel)
}

func testChannel(r *request) error {
	sent, err := r.app.TestAlertChannel(r.ctx, r.caller, r.PathValue("id"))
	if err != nil {
		return err
	}
	if sent.Error != nil {
		return problem.Conflict("the test did not arrive: %s", *sent.Error)
	}
	return r.done("", "The test message was delivered.")
}

func deleteChannel(r *request) error {
	if err := r.app.DeleteAlertChannel(r.ctx, r.caller, r.PathValue("id")); err != nil {
		return err
	}
	return r.done(channelsPath, "Deleted the channel.")
}

func showNewAlertRule(r *request) error {
	return r.alertRulePage(alert.DefaultRule(r.PathValue("id"), alert.Kind(r.FormValue("kind"))))
}

func showAlertRule(r *request) error {
	rule, err := r.app.AlertRule(r.ctx, r.caller, r.PathValue("id"))
	if err != nil {
		return err
	}
	return r.alertRulePage(rule)
}

func (r *request) alertRulePage(rule alert.Rule) error {
	channel, err := r.app.AlertChannel(r.ctx, r.caller, rule.ChannelID)
	if err != nil {
		return err
	}
	names, err := r.names()
	if err != nil {
		return err
	}
	return r.page("Alert rule", alertRuleView(r, channel, rule, names))
}

func createAlertRule(r *request) error {
	return r.saveAlertRule(func(in alert.RuleInput) (alert.Rule, error) { return r.app.CreateAlertRule(r.ctx, r.caller, in) })
}

func updateAlertRule(r *request) error {
	return r.saveAlertRule(func(in alert.RuleInput) (alert.Rule, error) {
		return r.app.UpdateAlertRule(r.ctx, r.caller, r.PathValue("id"), in)
	})
}

func (r *request) saveAlertRule(save func(alert.RuleInput) (alert.Rule, error)) error {
	in := alert.RuleInput{
		ChannelID: r.FormValue("channel_id"), Kind: r.FormValue("kind"), Enabled: r.flag("enabled"),
		ProjectID: inventory.OptionalID{Set: r.Form.Has("project_id"), ID: r.FormValue("project_id")},
		Settings:  alert.Settings{Check: r.text("check"), Window: r.text("window")},
	}
	if in.Kind == string(alert.CoverageLost) {
		in.States = append([]string{}, r.Form["states"]...)
	}
	if r.Form.Has("threshold") {
		percent, err := strconv.ParseFloat(strings.TrimSpace(strings.TrimSuffix(strings.TrimSpace(r.FormValue("threshold")), "%")), 64)
		if err != nil || !(percent >= 0 && percent < 100) {
			return problem.Invalid("threshold", "give a percentage from 0 to below 100, such as 20 or 2.5")
		}
		in.Threshold = new(percent / 100)
	}
	if err := readNumber(r, "min_turns", &in.MinTurns); err != nil {
		return err
	}
	rule, err := save(in)
	if err != nil {
		return err
	}
	return r.done(channelPath(rule.ChannelID), "Saved the rule.")
}

func deleteAlertRule(r *request) error {
	if err := r.app.DeleteAlertRule(r.ctx, r.caller, r.PathValue("id")); err != nil {
		return err
	}
	return r.done("", "Deleted the rule.")
}

func (r *request) conditionTitle(kind alert.Kind) string {
	for _, c := range r.app.AlertConditions() {
		if c.Kind == kind {
			return "When " + c.Title
		}
	}
	return ui.Words(kind)
}

func alertRuleDetail(rule alert.Rule) string {
	if rule.Kind == alert.CheckFailureRate {
		return fmt.Sprintf("%s, above %s%% over %s, with at least %s",
			cmp.Or(*rule.Check, "Any check"), percentField(*rule.Threshold), *rule.Window, ui.Count(*rule.MinTurns, "turn"))
	}
	labels := make([]string, len(rule.States))
	for i, state := range rule.States {
		labels[i] = stateLabel(coverage.State(state))
	}
	return strings.Join(labels, " · ")
}

func percentField(share float64) string {
	return strconv.FormatFloat(math.Round(share*1e8)/1e6, 'f', -1, 64)
}
