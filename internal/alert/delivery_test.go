package alert_test

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"math"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/genietrail/genietrail/internal/access"
	"github.com/genietrail/genietrail/internal/alert"
	"github.com/genietrail/genietrail/internal/page"
	"github.com/genietrail/genietrail/internal/problem"
	"github.com/genietrail/genietrail/inventory"
)

const awaiting = "1 space awaiting approval in prod"

func signedWith(secret string, p post) bool {
	key, _ := base64.StdEncoding.DecodeString(strings.TrimPrefix(secret, "whsec_"))
	mac := hmac.New(sha256.New, key)
	mac.Write([]byte(p.header.Get("webhook-id") + "." + p.header.Get("webhook-timestamp") + "." + string(p.body)))
	return p.header.Get("webhook-signature") == "v1,"+base64.StdEncoding.EncodeToString(mac.Sum(nil))
}

func TestMessagesAreRetriedInOrderAcrossARestart(t *testing.T) {
	e, r, _ := setUp(t, 1)
	r.answerWith(status(http.StatusServiceUnavailable))
	e.Connect(approving())
	r.hears(awaiting)
	e.Update(inventory.Input{Policy: new("discover_only")})
	for range 15 {
		e.Pass(20 * time.Second)
	}
	attempts := r.news()
	if len(attempts) < 5 || len(attempts) > 7 {
		t.Errorf("%d attempts in five minutes, want a back-off to 5 to 7", len(attempts))
	}
	log := r.log()
	for _, p := range attempts {
		if p.header.Get("webhook-id") != log[1].ID || !signedWith(r.Secret, p) {
			t.Errorf("an attempt has the headers %v, want a signed one of %s", p.header, log[1].ID)
		}
	}
	equal(t, "error", *log[1].Error, "the receiver answered 503 Service Unavailable")

	e.Restart()
	r.answerWith(nil)
	e.Pass(5 * time.Minute)
	r.hears(awaiting, "Cleared: "+awaiting)
	log = r.log()
	equal(t, "states", []alert.DeliveryState{log[0].State, log[1].State}, []alert.DeliveryState{alert.Delivered, alert.Delivered})

	e.Pass(91 * 24 * time.Hour)
	equal(t, "entries after 91 days", len(r.log()), 0)
}

func TestAHangingChannelHoldsUpNoOther(t *testing.T) {
	e, hanging, _ := setUp(t, 1)
	healthy := listen(e, alert.Webhook)
	hanging.answerWith(status(http.StatusBadGateway))
	healthy.answerWith(status(http.StatusBadGateway))
	e.Connect(approving())
	healthy.hears(awaiting)
	e.Update(inventory.Input{Policy: new("discover_only")})

	arrived := make(chan struct{}, 2)
	healthy.answerWith(func(http.ResponseWriter, *http.Request) { arrived <- struct{}{} })
	hanging.answerWith(func(w http.ResponseWriter, req *http.Request) {
		for range 2 {
			select {
			case <-arrived:
			case <-req.Context().Done():
				t.Error("the healthy channel's messages waited for the hanging one")
			}
		}
		w.WriteHeader(http.StatusBadGateway)
	})
	healthy.hears(awaiting, "Cleared: "+awaiting)
}

func TestWhatAReceiversAnswerLeadsTo(t *testing.T) {
	e, throttling, _ := setUp(t, 1)
	gone, rejecting, down := listen(e, alert.Webhook), listen(e, alert.Slack), listen(e, alert.Webhook)
	throttling.answerWith(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Retry-After", "3600")
		w.WriteHeader(http.StatusTooManyRequests)
	})
	gone.answerWith(status(http.StatusGone))
	down.answerWith(status(http.StatusInternalServerError))
	rejecting.answerWith(func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(http.StatusBadRequest)
		fmt.Fprint(w, "invalid_payload")
	})
	e.Connect(approving())
	for range 8 {
		e.Pass(5 * time.Minute)
	}
	outcome := func(r *receiver) string {
		d := r.log()[0]
		return fmt.Sprintf("%s after %d: %s", d.State, d.Attempts, *d.Error)
	}
	equal(t, "429", outcome(throttling), "pending after 1: the receiver answered 429 Too Many Requests")
	equal(t, "410", outcome(gone), "failed after 1: the receiver answered 410 Gone, so the channel was switched off")
	equal(t, "400", outcome(rejecting), "failed after 6: the receiver answered 400 Bad Request (invalid_payload)")
	e.Pass(72 * time.Hour)
	equal(t, "500", outcome(down), "failed after 9: the receiver answered 500 Internal Server Error")
	channel, err := e.App.AlertChannel(e.Ctx, e.Admin, gone.ID)
	e.Must(err)
	equal(t, "enabled after a 410", channel.Enabled, false)
}

func TestATestMessageAndANewSecret(t *testing.T) {
	e, r, _ := setUp(t, 0)
	rotated, err := e.App.UpdateAlertChannel(e.Ctx, e.Admin, r.ID, alert.ChannelInput{RotateSecret: true})
	e.Must(err)
	sent, err := e.App.TestAlertChannel(e.Ctx, e.Admin, r.ID)
	e.Must(err)
	p := r.news()[0]
	equal(t, "state", sent.State, alert.Delivered)
	equal(t, "type", p.message(t).Type, alert.AlertTest)
	equal(t, "signed with the new secret, and the old", []bool{signedWith(rotated.Secret, p), signedWith(r.Secret, p)}, []bool{true, false})

	r.answerWith(func(w http.ResponseWriter, req *http.Request) { http.Error(w, "no "+req.URL.Path, http.StatusNotFound) })
	sent, err = e.App.TestAlertChannel(e.Ctx, e.Admin, r.ID)
	e.Must(err)
	equal(t, "a failed test", fmt.Sprintf("%s: %s", sent.State, *sent.Error), "failed: the receiver answered 404 Not Found")
	r.hears(sent.Message.Headline()) // and no retry

	channels, err := e.App.AlertChannels(e.Ctx, e.Admin)
	e.Must(err)
	equal(t, "the channel's last error", channels[0].LastError, sent.Error)
	shown, err := json.Marshal([]any{channels, r.log(), fmt.Sprint(e.Logs.All())})
	e.Must(err)
	var stored string
	e.Must(e.Pool.QueryRow(e.Ctx, `SELECT (SELECT string_agg(c::text || encode(secrets, 'escape'), '') FROM alert_channels c)
		|| (SELECT string_agg(a::text, '') FROM audit_log a)`).Scan(&stored))
	for _, secret := range []string{secretPath, strings.TrimPrefix(rotated.Secret, "whsec_")} {
		if strings.Contains(string(shown)+stored, secret) {
			t.Errorf("%q is shown, logged or stored in the clear", secret)
		}
	}
}

func TestATitleStaysTextInSlack(t *testing.T) {
	e, _, spaces := setUp(t, 1)
	slack := listen(e, alert.Slack)
	spaces[0].Rename("<!channel> *R&D*\n<https://evil.example|@here> " + strings.Repeat("&", 5000))
	e.Connect(inventory.Input{Name: new("<@U1>"), Policy: new("require_approval")})
	e.Pass(10 * time.Second)
	type text struct{ Type, Text string }
	var got struct {
		Text   string
		Blocks []struct {
			Text     text
			Elements []text
		}
	}
	e.Must(json.Unmarshal(slack.news()[0].body, &got))
	equal(t, "notification", got.Text, "🔴 1 space awaiting approval in &lt;@U1&gt;")
	equal(t, "headline", got.Blocks[0].Text, text{"plain_text", got.Text})
	equal(t, "title", got.Blocks[1].Elements, []text{{"plain_text",
		"• &lt;!channel&gt; *R&amp;D* &lt;https://evil.example|@here&gt; " + strings.Repeat("&amp;", 73) + "…"}})
	if link := got.Blocks[2].Text.Text; !strings.Contains(link, "<"+publicURL+"/") || slack.Secret != "" {
		t.Errorf("the link is %q and the secret %q, want a link to the console and no secret", link, slack.Secret)
	}
}

func TestBadInputNamesItsField(t *testing.T) {
	e, r, _ := setUp(t, 0)
	wantField := func(field string, err error) {
		t.Helper()
		if refusal := problem.As(err); refusal == nil || refusal.Status != http.StatusUnprocessableEntity || refusal.Field != field {
			t.Errorf("got %v, want a 422 for %s", err, field)
		}
	}
	for field, inputs := range map[string][]alert.ChannelInput{
		"kind": {{URL: new("https://example.com")}, {Kind: new("email"), URL: new("https://example.com")}},
		"url":  {{Kind: new("slack")}, {Kind: new("Slack "), URL: new("http://example.com")}, {Kind: new("webhook"), URL: new("https://hooks.slack.com/services/T/B/x")}},
		"name": {{Kind: new("slack"), URL: new("https://example.com"), Name: new(strings.Repeat("n", 121))}},
	} {
		for _, in := range inputs {
			_, err := e.App.CreateAlertChannel(e.Ctx, e.Admin, in)
			wantField(field, err)
		}
	}
	of := func(kind alert.Kind, settings alert.Settings) alert.RuleInput {
		return alert.RuleInput{ChannelID: r.ID, Kind: string(kind), Settings: settings}
	}
	for field, inputs := range map[string][]alert.RuleInput{
		"kind":       {of("weather", alert.Settings{}), of(alert.CoverageLost, alert.Settings{MinTurns: new(3)})},
		"channel_id": {{Kind: "coverage_lost"}},
		"project_id": {{ChannelID: r.ID, Kind: "coverage_lost", ProjectID: project("none")}, {ChannelID: r.ID, Kind: "awaiting_approval", ProjectID: project("any")}},
		"states":     {of(alert.CoverageLost, alert.Settings{States: []string{}}), of(alert.CoverageLost, alert.Settings{States: []string{"partial_data", "fine"}})},
		"threshold":  {of(alert.CheckFailureRate, alert.Settings{Threshold: new(20.0)}), of(alert.CheckFailureRate, alert.Settings{Threshold: new(math.NaN())})},
		"window":     {of(alert.CheckFailureRate, alert.Settings{Window: new("soon")}), of(alert.CheckFailureRate, alert.Settings{Window: new("8d")})},
		"min_turns":  {of(alert.CheckFailureRate, alert.Settings{MinTurns: new(0)})},
	} {
		for _, in := range inputs {
			_, err := e.App.CreateAlertRule(e.Ctx, e.Admin, in)
			wantField(field, err)
		}
	}
}

func TestAViewerSeesNoAlerts(t *testing.T) {
	e, r, _ := setUp(t, 0)
	viewer := access.Caller{Role: access.Viewer}
	failure := func(_ any, err error) error { return err }
	for i, err := range []error{
		failure(e.App.AlertChannels(e.Ctx, viewer)), failure(e.App.AlertChannel(e.Ctx, viewer, r.ID)), failure(e.App.TestAlertChannel(e.Ctx, viewer, r.ID)),
		failure(e.App.AlertRules(e.Ctx, viewer, alert.RuleFilter{})), failure(e.App.AlertRule(e.Ctx, viewer, r.rule(alert.CoverageLost).ID)),
		failure(e.App.Alerts(e.Ctx, viewer, alert.Filter{}, page.Request{})), failure(e.App.AlertDeliveries(e.Ctx, viewer, "", page.Request{})),
	} {
		if !problem.Is(err, http.StatusForbidden) {
			t.Errorf("call %d: got %v, want a 403", i, err)
		}
	}
}
