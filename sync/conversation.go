package sync

import (
	"cmp"
	"time"

	"github.com/genietrail/genietrail/connector"
	"github.com/genietrail/genietrail/internal/optional"
	"github.com/genietrail/genietrail/sync/internal/db"
)

const retryFor = 7 * 24 * time.Hour

// conversation is what we know of one conversation. A time that it does not have is zero.
type conversation struct {
	key, spaceKey, revision int64
	id                      string
	mode                    connector.Mode
	startedAt, activeAt     time.Time
	triedAt, readAt         time.Time
	triedByRun              string
	retrySince, retryAt     time.Time
	failures                int32
	lastError               string

	unfinished, hasTraces, refused, deleted bool

	unlisted bool      // the last complete listing left it out
	reach    time.Time // a sync adds the turns asked since
}

func conversationOf(row db.NextReadsRow) conversation {
	c := row.Conversation
	return conversation{
		key: c.Key, spaceKey: c.SpaceKey, revision: c.Revision, id: c.ConversationID, mode: connector.Mode(c.Mode),
		startedAt: cmp.Or(optional.OrZero(c.CreatedAt), c.FirstSeenAt), activeAt: c.ActiveAt,
		triedAt: optional.OrZero(c.TriedAt), readAt: optional.OrZero(c.ReadAt), triedByRun: c.TriedByRun,
		retrySince: optional.OrZero(c.RetrySince), retryAt: optional.OrZero(c.RetryAt), failures: c.Failures, lastError: c.LastError,
		unfinished: c.Unfinished, hasTraces: c.HasTraces, refused: c.Refused, deleted: c.Deleted,
		unlisted: row.Unlisted, reach: row.Reach,
	}
}

// after returns the conversation as a read leaves it. A backfill's read is no revisit: it may have passed over turns
// that a sync would add, so it moves no read time and clears no trouble.
func (r *read) after(runID string, backfill bool) conversation {
	c := r.before
	if r.superseded {
		return c
	}
	c.mode = cmp.Or(r.mode, c.mode)
	c.activeAt = later(c.activeAt, r.activeAt)
	c.hasTraces = c.hasTraces || len(r.batch.Added) > 0
	if r.failure != nil {
		c.lastError = r.failure.Error()
	}
	if backfill {
		c.refused, c.unfinished = c.refused || r.refused, c.unfinished || r.unfinished
		if r.newTrouble {
			c.retrySince, c.retryAt = r.startedAt, r.startedAt
		}
		return c
	}

	c.triedAt, c.triedByRun = r.startedAt, runID
	if r.failure != nil {
		c.failures++
		c.unfinished = c.unfinished || r.unfinished
	} else {
		c.readAt, c.failures, c.lastError = r.startedAt, 0, ""
		c.unfinished, c.refused, c.deleted = r.unfinished, r.refused, r.refused && c.unlisted
	}
	switch troubled := r.startedAt.Sub(c.retrySince); {
	case r.failure == nil && !r.unavailable:
		c.retrySince, c.retryAt = time.Time{}, time.Time{}
	case r.newTrouble || c.failures == 1 || c.retrySince.IsZero():
		c.retrySince, c.retryAt = r.startedAt, r.startedAt
	case troubled > retryFor:
		c.retryAt = time.Time{}
	case r.retrying:
		c.retryAt = r.startedAt.Add(troubled * 3 / 4)
	}
	return c
}
