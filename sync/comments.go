package sync

import (
	"context"
	"strings"
	"time"

	"github.com/genietrail/genietrail/connector"
	"github.com/genietrail/genietrail/internal/trace"
	"github.com/genietrail/genietrail/inventory"
	"github.com/genietrail/genietrail/sync/internal/turn"
)

// commentsFollowFor is how long after a conversation's last sign of life its rated turns may still gain comments.
const commentsFollowFor = 2 * time.Hour

// comments are a conversation's comments by message id, or nil when they were not read.
type comments map[string][]trace.Comment

// readComments asks for comments only where a rating makes them likely. They are a nicety: a refusal stands for none, and
// a failure leaves them for the conversation's next read.
func (p *pass) readComments(ctx context.Context, r *read, messages []connector.Message, stored map[string]*trace.Trace) comments {
	recent := r.startedAt.Sub(later(r.before.activeAt, r.activeAt)) < commentsFollowFor
	due := false
	for _, m := range messages {
		if rating := turn.Rating(m); rating != nil {
			t := stored[m.ID]
			due = due || recent || t == nil || t.Comments == nil || t.Rating == nil || *t.Rating != *rating
		}
	}
	if !due {
		return nil
	}
	listed, err := p.client.Comments(ctx, p.spaces[r.before.spaceKey].ID, r.before.id)
	if err != nil && !inventory.Refused(err) && connector.CauseOf(err) != connector.CauseRejected {
		return nil
	}
	byTurn := comments{}
	for id, t := range stored {
		if err != nil { // a refusal takes nothing away
			byTurn[id] = t.Comments
		}
	}
	for _, c := range listed {
		if strings.TrimSpace(c.Text) != "" {
			byTurn[c.MessageID] = append(byTurn[c.MessageID], trace.Comment{UserID: c.UserID, Text: c.Text, At: c.CreatedAt.UTC()})
		}
	}
	return byTurn
}

// of returns a turn's comments: nil if they were not read, or if an unrated turn has none and never had any.
func (c comments) of(fresh, stored *trace.Trace) []trace.Comment {
	if c == nil || len(c[fresh.MessageID]) == 0 && fresh.Rating == nil && (stored == nil || stored.Comments == nil) {
		return nil
	}
	return append([]trace.Comment{}, c[fresh.MessageID]...)
}
