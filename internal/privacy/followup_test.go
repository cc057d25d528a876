package privacy_test

import (
	"testing"
	"time"

	"github.com/genietrail/genietrail/internal/check"
	fake "github.com/genietrail/genietrail/internal/fakeworkspace"
	"github.com/genietrail/genietrail/internal/privacy"
)

// source has a figure in its rows, and repeating gives that figure without having it in its own.
func source() fake.Exchange {
	e := fake.Answered("Riders last year", "Here they are.")
	e.Queries[0].Rows = [][]string{{"North Sound", "91337"}}
	return e
}

func repeating() fake.Exchange { return fake.Answered("Riders", "North Sound carried 91,337.") }

func TestAFigureFromATurnThatIsNotHeldDoesNotFail(t *testing.T) {
	for name, c := range map[string]struct {
		ago    time.Duration
		change privacy.Change
		want   check.Verdict
	}{
		"held":           {5 * day, privacy.Change{Retention: new("9d")}, check.Pass},
		"expired":        {5 * day, privacy.Change{Retention: new("3d")}, check.NotChecked},
		"never imported": {90 * day, privacy.Change{Retention: new("forever")}, check.NotChecked},
		"without rows":   {5 * day, privacy.Change{RowsRetention: new("3d")}, check.NotChecked},
	} {
		t.Run(name, func(t *testing.T) {
			s := newScene(t)
			chat := s.ask(c.ago, source()).Conversation
			chat.Ask(fake.Exchange{Question: "Thanks", Answer: "You are welcome."})
			s.connect()
			c.change.AllProjects = true
			s.change(c.change)
			s.Clock.Advance(time.Minute)
			later := chat.Ask(repeating())
			s.Await(s.App.Sync(s.Ctx, s.Admin, s.ConnectionID, "", true))
			equal(t, "the verdict", s.result(later, check.GroundedNumbers).Verdict, c.want)
		})
	}
}

func TestAFigureFromADeletedTurnInTheMiddleDoesNotFail(t *testing.T) {
	s := newScene(t)
	opener := s.ask(time.Hour, fake.Answered("Riders", "North Sound carried 63,519."))
	middle := opener.Conversation.Ask(source())
	s.connect()
	middle.Delete()
	s.change(privacy.Change{AllProjects: true, FollowDeletions: new(true)})
	s.readAll()
	later := opener.Conversation.Ask(repeating())
	opener.Rate(fake.Down, "")
	s.readAll()
	equal(t, "the later turn's verdict", s.result(later, check.GroundedNumbers).Verdict, check.NotChecked)
	equal(t, "the earlier turn's verdict", s.result(opener, check.GroundedNumbers).Verdict, check.Fail)
}

func TestAFigureFromAnExpiredTurnOfGenieOneDoesNotFail(t *testing.T) {
	s := newScene(t)
	ask := func(ago time.Duration, conversation string, e fake.Exchange) {
		e.Question = conversation
		spans := s.traced(ago, "", e)
		for _, span := range spans {
			span.Attributes["gen_ai.conversation.id"] = conversation
		}
		s.table.Write(spans...)
	}
	ask(5*day, "thinned", source())
	s.connect()
	s.change(privacy.Change{AllProjects: true, Retention: new("3d")})
	ask(time.Hour, "thinned", repeating())
	ask(time.Hour, "whole", repeating())
	s.readAll()
	verdicts := map[string]check.Verdict{}
	for _, stored := range s.Traces() {
		shown, err := s.App.Trace(s.Ctx, s.Admin, stored.ID.String())
		s.Must(err)
		for _, result := range shown.Checks {
			if result.Name == check.GroundedNumbers {
				verdicts[stored.Question] = result.Verdict
			}
		}
	}
	equal(t, "the verdicts", verdicts, map[string]check.Verdict{"thinned": check.NotChecked, "whole": check.Fail})
}
