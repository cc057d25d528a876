package privacy_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/genietrail/genietrail/internal/check"
	fake "github.com/genietrail/genietrail/internal/fakeworkspace"
	"github.com/genietrail/genietrail/internal/privacy"
)

func TestMaskedValuesAreNowhereAndARereadChangesNothing(t *testing.T) {
	const address, card, phone = "customer.zed@shop.example", "4111111111111111", "4155550123"
	for name, fromTheStart := range map[string]bool{"stored first": false, "never stored": true} {
		t.Run(name, func(t *testing.T) {
			s := newScene(t)
			e := exchange(address)
			e.Answer += " The card ends in 1111."
			q := &e.Queries[0]
			q.Parameters, q.Title = []fake.Parameter{{Keyword: "who", Value: address}}, "For "+address
			q.Columns = append(q.Columns, fake.Column{Name: "card", Type: "STRING"})
			q.Rows = [][]string{{address, "48210", card}}
			e.Suggestions, e.Reasoning = []string{"More on " + address}, []string{"Look for " + address}
			spans := s.traced(time.Hour, "", e)
			spans.Root().Attributes["unmodelled"] = "line\n" + card
			s.table.Write(spans...)
			s.table.Annotate(fake.Thumb(spans, false, "Ask "+address, s.Clock.Ago(time.Minute)))
			e.Tools = []fake.ToolCall{{Name: "find", Arguments: `{"text": "card\n` + card + `"}`, Output: address}}
			s.space.StartAgent(s.Clock.Ago(time.Hour)).Ask(e)
			q.Columns, q.Rows = append(q.Columns, fake.Column{Name: "phone", Type: "STRING"}), [][]string{{address, "48210", card, phone}}
			chat := s.ask(time.Hour, e)
			chat.Rate(fake.Down, "Not "+address)
			chat.Comment(fake.DefaultUserID, "Try "+address)
			s.ask(time.Hour, fake.Exchange{Question: "Why", Status: fake.Failed, Error: "No such user: " + address})
			wrong := s.ask(time.Hour, fake.Answered("Riders", "North Sound carried 91,337."))
			change := privacy.Change{AllProjects: true, NewProjects: true, MaskSensitive: new(true)}
			if fromTheStart {
				s.change(change)
			}
			s.connect()
			equal(t, "turns to mask", s.change(change).TurnsToMask, map[bool]int64{false: 5}[fromTheStart])
			s.holdsNone(address, card, phone)

			for _, on := range []bool{true, false} {
				s.change(privacy.Change{AllProjects: true, MaskSensitive: &on})
				s.Workspace.ResetRequests()
				equal(t, "turns written", s.readAll(), 0)
				equal(t, "results fetched", s.Workspace.Requests().ByEndpoint[fake.GetQueryResult], 0)
			}
			s.holdsNone(address, card, phone)
			equal(t, "the question", s.Trace(chat).Question, "Riders of [email]")
			equal(t, "the asker", s.Trace(chat).UserName, new(fake.DefaultUserName))
			if found := s.result(chat, "sensitive_data"); found.Verdict != check.Fail || !strings.Contains(found.Evidence, "card in the rows (masked)") {
				t.Errorf("sensitive_data says %+v", found)
			}
			if result := s.result(chat, check.GroundedNumbers); result.Verdict == check.Fail {
				t.Errorf("grounded_numbers says %+v", result)
			}
			equal(t, "grounded_numbers where nothing was masked", s.result(wrong, check.GroundedNumbers).Verdict, check.Fail)
		})
	}
}

func TestMaskingLeavesNoReviewNoteBehindItsQuestion(t *testing.T) {
	const address = "customer.zed@shop.example"
	s := newScene(t)
	turns := map[string]*fake.Turn{address: s.ask(time.Hour, exchange(address)), secret: s.ask(time.Hour, exchange("oak"))}
	for _, turn := range turns {
		turn.Rate(fake.Down, "Ask "+address)
	}
	s.connect()
	for note, turn := range turns {
		stored := s.Trace(turn)
		_, err := s.App.MarkHandled(s.Ctx, s.Admin, stored.ProjectID, fmt.Sprint(stored.QuestionKey), note)
		s.Must(err)
	}
	s.change(privacy.Change{AllProjects: true, MaskSensitive: new(true)})
	s.holdsNone(address)
	equal(t, "where the note on an unchanged question is", s.holding(secret), []string{"review_marks"})
}

func TestCitationsAreMasked(t *testing.T) {
	const address = "customer.zed@shop.example"
	s := newScene(t)
	s.table.Write(s.Workspace.GenieOne(fake.TracedTurn{At: s.Clock.Ago(time.Hour), Question: "Riders", Cites: []string{"/Users/" + address + "/riders"}})...)
	s.connect()
	equal(t, "where the address is", s.holding(address), []string{"trace_steps"})
	s.change(privacy.Change{AllProjects: true, MaskSensitive: new(true)})
	s.holdsNone(address)
}
