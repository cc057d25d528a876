package sync_test

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/genietrail/genietrail/internal/fakeworkspace"
	"github.com/genietrail/genietrail/internal/jobs"
	"github.com/genietrail/genietrail/inventory"
)

// newOldScene is connected, with three turns from before the reach.
func newOldScene(t *testing.T) scene {
	s := newScene(t)
	for _, ago := range []time.Duration{30 * day, 31 * day, 32 * day} {
		s.ask(ago)
	}
	s.Connect(inventory.Input{})
	return s
}

func TestBackfillWaitsOutAPassingFailure(t *testing.T) {
	for name, fault := range map[string]struct {
		pathEnd string
		status  int
		body    string
	}{
		"5xx on the list":        {"/conversations", http.StatusServiceUnavailable, ""},
		"5xx on the messages":    {"/messages", http.StatusBadGateway, ""},
		"login page on the list": {"/conversations", http.StatusOK, "<html>Sign in</html>"},
		"login page on messages": {"/messages", http.StatusOK, "<html>Sign in</html>"},
		"stray refusal":          {"/messages", http.StatusForbidden, "Invalid access token"},
	} {
		t.Run(name, func(t *testing.T) {
			s := newOldScene(t)
			s.reply(fault.status, map[string]string{fault.pathEnd: fault.body})
			run := s.Await(s.App.Backfill(s.Ctx, s.Admin, s.ConnectionID, s.space.ID, "", ""))
			if run = s.Await(run, nil); run.State != jobs.Running || run.Error == nil {
				t.Fatalf("during the failure the backfill is %s, and its error %v; want it waiting with a reason", run.State, run.Error)
			}
			s.Workspace.Intercept(nil)
			if run = s.Await(run, nil); run.State != jobs.Succeeded || run.Error != nil || run.ConversationsFailed != 0 || len(s.Traces()) != 3 {
				t.Errorf("afterwards: %+v, with %d traces", run, len(s.Traces()))
			}
		})
	}
}

func TestBackfillGivesUpOnALastingFailureAndKeepsTheRest(t *testing.T) {
	s := newOldScene(t)
	before, broken := s.Space(s.space.ID).CompleteFrom, s.space.Conversations()[0]
	s.reply(http.StatusInternalServerError, map[string]string{broken.ID + "/messages": ""})
	run := s.Await(s.App.Backfill(s.Ctx, s.Admin, s.ConnectionID, s.space.ID, "", ""))
	for range jobs.Patience {
		run = s.Await(run, nil)
	}
	if run.State != jobs.Failed || run.ConversationsFailed != 1 || !strings.Contains(*run.Error, broken.ID) || len(s.Traces()) != 2 {
		t.Errorf("got %+v, with %d traces", run, len(s.Traces()))
	}
	if after := s.Space(s.space.ID).CompleteFrom; !after.Equal(*before) {
		t.Errorf("complete_from moved from %v to %v over a hole", before, after)
	}
}

func TestFirstScanIsTriedAgainBeforeItsSchedule(t *testing.T) {
	s := newScene(t)
	turn := s.ask(time.Hour)
	_, err := s.App.Connect(s.Ctx, s.Admin, inventory.Input{Host: &s.Host, Token: new(fakeworkspace.DefaultToken), Policy: new("auto_register")})
	s.Must(err)
	s.reply(http.StatusServiceUnavailable, map[string]string{"/spaces": ""})
	s.Settle()
	s.Workspace.Intercept(nil)
	s.Pass(time.Minute)
	s.Trace(turn)
}
