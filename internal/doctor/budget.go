package doctor

import (
	"context"
	"errors"
	"time"

	"github.com/genietrail/genietrail/connector"
)

const (
	// MaxRequests bounds an examination, retries and pages included.
	MaxRequests = 200
	maxDuration = 3 * time.Minute
	// ownInterval paces a client that has no connection's ceiling over it.
	ownInterval = 100 * time.Millisecond
)

var errSpent = errors.New("the examination has used up its requests")

// budget is the limiter of an examination, which makes one request at a time.
type budget struct {
	pace  connector.Limiter
	spent int
}

func newBudget(pace connector.Limiter) *budget {
	if pace == nil {
		pace = &ownPace{}
	}
	return &budget{pace: pace}
}

func (b *budget) Wait(ctx context.Context) error {
	if b.spent >= MaxRequests {
		return errSpent
	}
	if err := b.pace.Wait(ctx); err != nil {
		return err
	}
	b.spent++
	return nil
}

func (b *budget) Throttled(ctx context.Context, sent time.Time, retryAfter time.Duration) {
	b.pace.Throttled(ctx, sent, retryAfter)
}

type ownPace struct{ next time.Time }

func (p *ownPace) Wait(ctx context.Context) error {
	select {
	case <-time.After(time.Until(p.next)):
		p.next = time.Now().Add(ownInterval)
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (p *ownPace) Throttled(_ context.Context, _ time.Time, retryAfter time.Duration) {
	p.next = time.Now().Add(max(retryAfter, time.Second))
}
