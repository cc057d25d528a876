// Package pace holds a connection's requests under its ceiling, for all replicas together. Each process draws short
// grants from a row that they share. Pacing is about real time, so it reads the database's clock, the only one that
// all replicas agree on, and not the injected one.
package pace

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"go.uber.org/zap"

	"github.com/genietrail/genietrail/internal/pace/internal/db"
)

// ErrNoBudget says that no request may leave, because the shared budget could not be read. It is our failure, not
// Databricks'.
var ErrNoBudget = errors.New("draw from the request budget")

// Pacer paces one connection's requests within one process.
type Pacer struct {
	pool         *pgxpool.Pool
	log          *zap.Logger
	connectionID string

	turns     turns
	grant     grant // in local time; guarded by turns
	throttled atomic.Bool
}

// New returns the Pacer of a connection. A process needs just one for each.
func New(pool *pgxpool.Pool, log *zap.Logger, connectionID string) *Pacer {
	return &Pacer{pool: pool, log: log, connectionID: connectionID}
}

// Wait returns when one request may leave.
func (p *Pacer) Wait(ctx context.Context, priority Priority) error {
	if err := p.turns.take(ctx, priority); err != nil {
		return err
	}
	defer p.turns.release()
	for {
		if p.throttled.Swap(false) || p.grant.slots == 0 {
			if err := p.draw(ctx); err != nil {
				return err
			}
		}
		slot := p.grant.next
		if wait := time.Until(slot); wait > 0 {
			select {
			case <-time.After(wait):
			case <-ctx.Done():
				return ctx.Err()
			}
		}
		p.grant.next, p.grant.slots = slot.Add(p.grant.interval), p.grant.slots-1
		if time.Since(slot) <= lateness && !p.throttled.Load() {
			return nil
		}
	}
}

func (p *Pacer) draw(ctx context.Context) error {
	p.grant = grant{}
	var drawn grant
	err := p.change(ctx, func(b *budget, now time.Time, ceiling float64) {
		drawn = b.grant(now, ceiling)
		drawn.next = time.Now().Add(drawn.next.Sub(now))
	})
	if err != nil {
		return fmt.Errorf("%w: %w", ErrNoBudget, err)
	}
	p.grant = drawn
	return nil
}

// Throttled pauses and slows the whole connection after a 429.
func (p *Pacer) Throttled(ctx context.Context, retryAfter time.Duration) {
	err := p.change(ctx, func(b *budget, now time.Time, _ float64) { b.throttle(now, retryAfter) })
	if err != nil && ctx.Err() == nil {
		p.log.Warn("could not record that Databricks throttles", zap.String("connection", p.connectionID), zap.Error(err))
	}
	p.throttled.Store(true)
}

func (p *Pacer) change(ctx context.Context, apply func(b *budget, now time.Time, ceiling float64)) error {
	return pgx.BeginFunc(ctx, p.pool, func(tx pgx.Tx) error {
		row, err := db.New(tx).LockBudget(ctx, p.connectionID)
		if err != nil {
			return err
		}
		b := budget{row.NextSlotAt, row.PausedUntil, row.ThrottledAt, row.Rate, row.RefusedRate}
		apply(&b, row.Now, row.Ceiling)
		return db.New(tx).SaveBudget(ctx, db.SaveBudgetParams{
			ConnectionID: p.connectionID, NextSlotAt: b.nextSlot, PausedUntil: b.pausedUntil, ThrottledAt: b.throttledAt,
			Rate: b.rate, RefusedRate: b.refusedRate,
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
