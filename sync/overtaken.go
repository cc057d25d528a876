package sync

import (
	"context"
	"slices"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/genietrail/genietrail/internal/trace"
	"github.com/genietrail/genietrail/sync/internal/db"
)

// stillCurrent locks the batch's conversations, and returns what may be stored of their reads. A read that is left out
// stays queued and is made again.
func (p *pass) stillCurrent(ctx context.Context, tx pgx.Tx, batch []read) ([]read, error) {
	keys := make([]int64, len(batch))
	for i, r := range batch {
		keys[i] = r.before.key
	}
	rows, err := db.New(tx).LockConversations(ctx, keys)
	if err != nil {
		return nil, err
	}
	revisions := map[int64]int64{}
	for _, row := range rows {
		revisions[row.Key] = row.Revision
	}
	current := make([]read, 0, len(batch))
	for _, r := range batch {
		usable := revisions[r.before.key] == r.before.revision
		if !usable {
			if usable, err = p.salvage(ctx, tx, &r); err != nil {
				return nil, err
			}
		}
		if usable {
			current = append(current, r)
		}
	}
	return current, nil
}

// salvage cuts a read down to what still holds now that another run has stored its own, and reports whether that will
// do. Its traces were merged with what is no longer stored, and may be the older of the two. Simply reading again would
// never end where syncs come round faster than this run gets through the conversation.
func (p *pass) salvage(ctx context.Context, tx pgx.Tx, r *read) (bool, error) {
	row, err := db.New(tx).GetConversation(ctx, r.before.key)
	if err != nil {
		return false, err
	}
	now := conversationOf(db.NextReadsRow{Conversation: row})
	if p.step.Kind != Backfill {
		superseded := now.readAt.After(r.startedAt) && len(r.batch.Added)+len(r.batch.Changed) == 0
		*r = read{before: now, refused: now.refused, superseded: true}
		return superseded, nil
	}
	if now.refused && !r.refused {
		return false, nil // its turns may have become private
	}
	ids := make([]uuid.UUID, len(r.batch.Added))
	for i := range ids {
		ids[i] = r.batch.Added[i].ID
	}
	stored, err := trace.ByIDIn(ctx, tx, ids)
	r.batch = trace.Batch{Added: slices.DeleteFunc(slices.Clone(r.batch.Added), func(added trace.Trace) bool {
		return slices.ContainsFunc(stored, func(t trace.Trace) bool { return t.ID == added.ID })
	})}
	if len(r.batch.Added) > 0 && now.readAt.After(r.startedAt) {
		now.readAt = r.startedAt // these turns stand as they did then, and complete_as_of must not claim more
	}
	r.before = now
	return true, err
}
