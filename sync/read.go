package sync

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/genietrail/genietrail/connector"
	"github.com/genietrail/genietrail/internal/trace"
	"github.com/genietrail/genietrail/inventory"
	"github.com/genietrail/genietrail/sync/internal/db"
	"github.com/genietrail/genietrail/sync/internal/turn"
)

// read is what one visit to a conversation gave.
type read struct {
	before    conversation
	startedAt time.Time
	retrying  bool // results that were unavailable were asked for again
	batch     trace.Batch
	claim     *claim // on the memory that batch takes
	untimed   []db.UntimedStatement

	failure     error // the read does not count, though batch may hold what it did get
	refused     bool
	suspect     bool // the refusal looks like a deletion, which only a complete listing can confirm
	mode        connector.Mode
	activeAt    time.Time
	unfinished  bool
	skippedAt   time.Time // the newest unfinished turn that was left, from before the reach
	unavailable bool      // some turn has a part that is worth asking for again
	newTrouble  bool      // and did not have before
	superseded  bool      // another run has stored a read that began later
}

// read visits a conversation. It returns an error only for what ends the whole pass.
func (p *pass) read(ctx context.Context, c conversation, claim *claim) (read, error) {
	r, err := p.visit(ctx, c, claim)
	if errors.Is(err, errBrokeDown) {
		return read{before: c, startedAt: p.Now(), claim: claim, failure: err}, nil
	}
	return r, err
}

func (p *pass) visit(ctx context.Context, c conversation, claim *claim) (_ read, err error) {
	defer contain(&err)
	r := read{before: c, startedAt: p.Now(), claim: claim}
	r.retrying = p.step.Kind == Backfill || p.step.Full || !c.retryAt.IsZero() && !c.retryAt.After(r.startedAt)
	space := p.spaces[c.spaceKey]
	messages, err := p.client.Messages(ctx, space.ID, c.id)
	if inventory.Fatal(err) {
		return read{}, err
	}
	if r.refused = inventory.Refused(err); err != nil && !r.refused {
		r.failure = err
		return r, nil
	}
	var stored []trace.Trace
	if c.hasTraces {
		var storeErr error
		if stored, storeErr = p.loadStored(ctx, c, claim); storeErr != nil {
			return read{}, storeErr
		}
	}
	if r.refused {
		r.refuse(stored, connector.CauseOf(err) == connector.CauseForbidden)
		return r, nil
	}
	err = p.readTurns(ctx, &r, messages, stored)
	return r, err
}

func (r *read) refuse(stored []trace.Trace, forbidden bool) {
	c := r.before
	r.suspect = !c.unlisted && !c.refused && (!forbidden || !c.readAt.IsZero())
	for _, t := range stored {
		marked := t
		marked.DeletedAtSource = t.DeletedAtSource || c.unlisted
		marked.Private = t.Private || forbidden && !c.unlisted
		r.change(t, marked)
	}
}

func (r *read) change(stored, merged trace.Trace) {
	if !trace.Equal(stored, merged) {
		r.batch.Changed = append(r.batch.Changed, merged)
	}
}

func (p *pass) readTurns(ctx context.Context, r *read, messages []connector.Message, stored []trace.Trace) error {
	space := p.spaces[r.before.spaceKey]
	in := turn.Input{
		Origin: turn.Origin{
			WorkspaceID: p.conn.WorkspaceID, SpaceID: space.ID, SpaceName: space.Name(), ConversationID: r.before.id,
			ProjectID: *space.ProjectID, PipelineID: *space.PipelineID, Started: r.before.startedAt,
		},
		Now: r.startedAt, ResultRows: p.conn.ResultRows, Retry: r.retrying, Rules: p.rules,
	}
	unseen := map[string]*trace.Trace{}
	for i := range stored {
		p.rules.Conform(&stored[i])
		unseen[stored[i].MessageID] = &stored[i]
	}
	if len(messages) > 0 {
		in.OpeningID = messages[0].ID
	}
	wanted := slices.DeleteFunc(messages, func(m connector.Message) bool { return !p.wants(r, in.Origin, m, unseen[m.ID] != nil) })
	var items agentItems
	if len(wanted) > 0 {
		var err error
		if items, err = p.readItems(ctx, r); err != nil {
			return err
		}
	}
	var fatal error
	comments := p.readComments(ctx, r, wanted, unseen)
	in.Fetch = func(attachmentID string, limit connector.ResultLimit) (connector.Result, error) {
		limit.Admit = r.claim.reserve
		result, err := p.client.Result(ctx, space.ID, r.before.id, in.Message.ID, attachmentID, limit)
		r.claim.add(trace.RowsSize(result.Rows))
		if inventory.Fatal(err) {
			fatal = err
		}
		return result, err
	}
	for _, m := range slices.Backward(wanted) { // results expire, so the newest first
		in.Message, in.Stored = m, unseen[m.ID]
		in.Agent, in.Items = items.of(m)
		reading := turn.Read(in)
		if fatal != nil {
			return fatal
		}
		reading.Comments = comments.of(&reading.Trace, in.Stored)
		if in.Stored != nil { // to compare it; the write gives a new turn its form
			p.rules.Conform(&reading.Trace)
		}
		r.take(reading, in.Stored)
		delete(unseen, m.ID)
	}
	if r.failure == nil {
		for _, t := range unseen {
			marked := *t
			marked.DeletedAtSource = true
			r.change(*t, marked)
		}
	}
	return nil
}

// wants notes what a message says of the conversation's life, and reports whether its turn is to be written.
func (p *pass) wants(r *read, origin turn.Origin, m connector.Message, isStored bool) bool {
	if m.ID == "" {
		r.failure = errors.New("a turn came from Databricks without a readable id")
		return false
	}
	if active := later(m.CreatedAt, m.UpdatedAt); active.After(r.startedAt) {
		r.activeAt = r.startedAt
	} else {
		r.activeAt = later(r.activeAt, active)
	}
	at := origin.OccurredAt(m)
	inWindow := !at.Before(r.before.reach) || m.CreatedAt.IsZero()
	if p.step.Kind == Backfill {
		inWindow = (p.step.From == nil || !at.Before(*p.step.From)) && (p.step.To == nil || at.Before(*p.step.To))
	}
	if !isStored && (!inWindow || !p.rules.Admits(origin.Summary(m))) {
		return false
	}
	waiting := !trace.Final(m.Status) && r.startedAt.Sub(at) < turn.GiveUpAfter
	r.unfinished = r.unfinished || waiting
	if waiting && !isStored && at.Before(r.before.reach) {
		r.skippedAt = later(r.skippedAt, at)
	}
	return isStored || !waiting || m.Malformed && m.Status == ""
}

func (r *read) take(reading trace.Reading, stored *trace.Trace) {
	result := reading.Trace
	if stored == nil {
		r.batch.Added = append(r.batch.Added, result)
	} else {
		result = trace.Merge(*stored, reading)
		r.change(*stored, result)
		if !sameRating(stored, &result) {
			r.activeAt = r.startedAt // someone was here, and the API does not say when
		}
	}
	r.noteStatements(&result, stored)
	if result.Lacks(trace.Unavailable) || reading.Lacks(trace.Unavailable) {
		r.unavailable = true
		r.newTrouble = r.newTrouble || result.Lacks(trace.Unavailable) && (stored == nil || !stored.Lacks(trace.Unavailable))
	}
	if stored != nil && reading.Incomplete && r.failure == nil && reading.Lacks(trace.Unavailable) && !result.Lacks(trace.Unavailable) {
		r.failure = errors.New("a stored turn came from Databricks malformed") // and has no gap that would say so
	}
}

func sameRating(a, b *trace.Trace) bool {
	return (a.Rating == nil) == (b.Rating == nil) && (a.Rating == nil || *a.Rating == *b.Rating)
}
