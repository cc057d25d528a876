package alert

import (
	"fmt"
	"strings"
	"time"

	"github.com/genietrail/genietrail/internal/parse"
	"github.com/genietrail/genietrail/internal/wording"
)

// Slack refuses a text of more than 3,000 characters, and escaping can make one five times as long.
const maxSlackLine = 500

type slackMessage struct {
	Text   string       `json:"text"` // for notifications
	Mrkdwn bool         `json:"mrkdwn"`
	Blocks []slackBlock `json:"blocks"`
}

type slackBlock struct {
	Type     string      `json:"type"`
	Text     *slackText  `json:"text,omitempty"`
	Elements []slackText `json:"elements,omitempty"`
}

type slackText struct {
	Type     string `json:"type"`
	Text     string `json:"text"`
	Emoji    *bool  `json:"emoji,omitempty"`
	Verbatim bool   `json:"verbatim,omitempty"`
}

// slackOf puts every name in plain_text, where Slack makes no mention, link or markup of it.
func slackOf(m Message) slackMessage {
	mark := map[Event]string{AlertFiring: "🔴 ", AlertCleared: "✅ ", AlertTest: "🔔 "}[m.Type]
	headline := plain(mark + m.Headline())
	blocks := []slackBlock{{Type: "section", Text: &headline}}
	for _, subject := range m.Data.Subjects {
		line := "• " + subject.Name
		if subject.Detail != "" {
			line += ": " + subject.Detail
		}
		blocks = append(blocks, note(line))
	}
	if more := m.Data.Count - len(m.Data.Subjects); more > 0 {
		blocks = append(blocks, note(fmt.Sprintf("and %d more", more)))
	}
	if m.Type == AlertCleared {
		blocks = append(blocks, note("It lasted "+roughly(m.Timestamp.Sub(m.Data.StartedAt))+"."))
	}
	link := strings.TrimSpace(escape(m.Data.Advice) + " <" + escape(m.Data.URL) + "|Open genietrail>")
	blocks = append(blocks, slackBlock{Type: "section", Text: &slackText{Type: "mrkdwn", Text: link, Verbatim: true}})
	return slackMessage{Text: headline.Text, Blocks: blocks}
}

func note(text string) slackBlock {
	return slackBlock{Type: "context", Elements: []slackText{plain(text)}}
}

func plain(text string) slackText {
	return slackText{Type: "plain_text", Text: escape(wording.Clip(text, maxSlackLine)), Emoji: new(false)}
}

func escape(text string) string {
	return strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;").Replace(text)
}

func roughly(d time.Duration) string {
	unit := time.Second
	for _, larger := range []time.Duration{time.Minute, time.Hour, 24 * time.Hour} {
		if d >= 2*larger {
			unit = larger
		}
	}
	return parse.FormatDuration(d.Round(unit))
}
