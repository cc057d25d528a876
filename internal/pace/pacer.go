// Package pace holds a connection's requests under its ceiling, for all replicas together. Each process draws short
// grants from a row that they share. Pacing is about real time, so it reads the database's clock, the only one that
// all replicas agree on, and not the injected one.
package pace

import (
	"context"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"go.uber.org/zap"

	"github.com/genietrail/genietrail/internal/pace/internal/db"
)

// clockSlack is by how much two conversions of one time from the database's clock to ours may differ.
const clockSlack = 5 * time.Millisecond

// Pacer paces one connection's requests within one process.
type Pacer struct {
	pool         *pgxpool.Pool
	log          *zap.Logger
	connectionID string

	turns turns
	// These are in local time, and guarded by turns.
	grant grant
	used  int // slots of the grant
	sent  recent

	unreported  atomic.Int64 // requests that the budget has not been told of
	pausedUntil atomic.Pointer[time.Time]
}

// New returns the Pacer of a connection. A process needs just one for each.
func New(pool *pgxpool.Pool, log *zap.Logger, connectionID string) *Pacer {
	p := &Pacer{pool: pool, log: log, connectionID: connectionID}
	p.pausedUntil.Store(&time.Time{})
	return p
}

// Wait returns when one request may leave.
func (p *Pacer) Wait(ctx context.Context, priority Priority) error {
	if err := p.turns.take(ctx, priority); err != nil {
		return err
	}
	defer p.turns.release()
	for {
		if p.grant.slots == 0 || p.isPausedAt(p.grant.next) {
			if err := p.draw(ctx); err != nil {
				return err
			}
		}
		slot := p.grant.next
		if wait := time.Until(latest(p.grant.earliest(p.sent.last()), p.sent.roomAt(p.grant.perSecond))); wait > 0 {
			select {
			case <-time.After(wait):
			case <-ctx.Done():
				return ctx.Err()
			}
		}
		p.grant.next, p.grant.slots = slot.Add(p.grant.interval), p.grant.slots-1
		if now := time.Now(); now.Sub(slot) <= lateness && !p.isPausedAt(now) {
			p.used++
			p.sent.add(now)
			p.unreported.Add(1)
			return nil
		}
	}
}

func (p *Pacer) isPausedAt(t time.Time) bool { return t.Before(*p.pausedUntil.Load()) }

func (p *Pacer) draw(ctx context.Context) error {
	d := demand{sent: int(p.unreported.Swap(0)), wanted: max(1+p.turns.waiters(), 2*p.used)}
	p.grant, p.used = grant{}, 0
	var drawn grant
	err := p.change(ctx, func(b *budget, now time.Time, ceiling float64) {
		drawn = b.grant(now, ceiling, d)
		drawn.next = time.Now().Add(drawn.next.Sub(now))
	})
	if err != nil {
		return fmt.Errorf("draw from the request budget: %w", err)
	}
	p.grant = drawn
	return nil
}

// Throttled pauses and slows the whole connection after a 429 to a request that left at sentAt.
func (p *Pacer) Throttled(ctx context.Context, sentAt time.Time, retryAfter time.Duration) {
	err := p.change(ctx, func(b *budget, now time.Time, _ float64) {
		b.throttle(now, now.Add(-time.Since(sentAt)), retryAfter, int(p.unreported.Swap(0)))
		p.pausedUntil.Store(new(time.Now().Add(b.pausedUntil.Sub(now) - clockSlack)))
	})
	if err != nil && ctx.Err() == nil {
		p.log.Warn("could not record that Databricks throttles", zap.String("connection", p.connectionID), zap.Error(err))
	}
}

func (p *Pacer) change(ctx context.Context, apply func(b *budget, now time.Time, ceiling float64)) error {
	return pgx.BeginFunc(ctx, p.pool, func(tx pgx.Tx) error {
		row, err := db.New(tx).LockBudget(ctx, p.connectionID)
		if err != nil {
			return err
		}
		b := budget{row.NextSlotAt, row.PausedUntil, row.Rate, hiddenLimit{
			refusedRate: row.RefusedRate, provenRate: row.ProvenRate, strain: row.Strain, since: row.RefusedAt,
			accepted: row.Accepted, pause: time.Duration(row.PauseMs) * time.Millisecond, heededAt: row.HeededAt,
		}}
		apply(&b, row.Now, row.Ceiling)
		return db.New(tx).SaveBudget(ctx, db.SaveBudgetParams{
			ConnectionID: p.connectionID, NextSlotAt: b.nextSlot, PausedUntil: b.pausedUntil, Rate: b.rate,
			RefusedRate: b.limit.refusedRate, ProvenRate: b.limit.provenRate, Strain: b.limit.strain, RefusedAt: b.limit.since,
			Accepted: b.limit.accepted, PauseMs: b.limit.pause.Milliseconds(), HeededAt: b.limit.heededAt,
		})
	})
}

// Forget drops the budget of a connection that is being removed.
func Forget(ctx context.Context, tx pgx.Tx, connectionID string) error {
	if err := db.New(tx).DeleteBudget(ctx, connectionID); err != nil {
		return fmt.Errorf("drop the request budget: %w", err)
	}
	return nil
}
