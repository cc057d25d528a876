//go:build integration

package console

import (
	"net/http"
	"testing"

	"github.com/genietrail/genietrail/internal/alert"
	"github.com/genietrail/genietrail/internal/app"
	"github.com/genietrail/genietrail/internal/check"
	"github.com/genietrail/genietrail/internal/export"
	"github.com/genietrail/genietrail/internal/secret"
	"github.com/genietrail/genietrail/inventory"
)

func TestLostSecretsAreEnteredAgainInTheBrowser(t *testing.T) {
	const lost = "lost with the secret key"
	s := newSite(t)
	s.Connect(inventory.Input{})
	address, _ := s.receiver(http.StatusOK)
	channel, err := s.App.CreateAlertChannel(s.Ctx, s.Admin, alert.ChannelInput{Kind: new("webhook"), URL: &address})
	s.Must(err)
	destination, err := s.App.CreateDestination(s.Ctx, s.Admin, export.Input{Kind: "otlp", URL: address})
	s.Must(err)
	_, err = s.App.SetJudge(s.Ctx, s.Admin, check.JudgeInput{URL: &address})
	s.Must(err)
	s.Config.Key, err = secret.ParseKey(secret.NewKey())
	s.Must(err)
	s.Config.KeyChange = app.KeyChange{DropSecrets: true}
	s.Restart()
	mux := http.NewServeMux()
	Mount(mux, s.App, s.Config.Log)
	s.url = s.Serve(mux)
	b := s.browser()
	b.signIn()

	b.open(connectionPath(s.ConnectionID))
	b.sees(".callout", lost)
	for _, path := range []string{destinationPath(destination.ID), "/settings/judge"} {
		b.open(path)
		b.sees(".callout", lost)
		b.follow(write("[name=url]", address), press("Save"))
		b.await(`!document.querySelector(".callout")`)
	}
	b.open(channelPath(channel.ID))
	b.sees(".problem", lost)
	b.do(write("[name=url]", address), press("Save"))
	b.sees("#secret", "whsec_")
	b.follow(press("Save"))
	b.sees("#toast", "Saved the channel")
}
