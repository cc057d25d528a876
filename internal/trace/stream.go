package trace

import (
	"context"
	"slices"
	"time"

	"github.com/genietrail/genietrail/internal/page"
)

// tracesPerLoad bounds the memory of a stream, in which a trace may hold megabytes of rows.
const tracesPerLoad = 25

// Pages hands take every trace that the filter selects and the scope may see, a page at a time and newest first. A
// window such as "7d" is fixed at the start.
func (s *Store) Pages(ctx context.Context, scope Scope, filter Filter, take func([]Summary) error) error {
	now := s.now()
	fixed := &Store{pool: s.pool, now: func() time.Time { return now }}
	for req := (page.Request{Limit: page.MaxLimit}); ; {
		list, err := fixed.List(ctx, scope, filter, req)
		if err == nil {
			err = take(list.Items)
		}
		if req.Cursor = list.NextCursor; err != nil || req.Cursor == "" {
			return err
		}
	}
}

// Stream is Pages for whole traces.
func (s *Store) Stream(ctx context.Context, scope Scope, filter Filter, take func([]Trace) error) error {
	return s.Pages(ctx, scope, filter, func(summaries []Summary) error { return s.Load(ctx, scope, summaries, take) })
}

// Load hands take the whole traces of a page that was listed for the scope, a few at a time.
func (s *Store) Load(ctx context.Context, scope Scope, listed []Summary, take func([]Trace) error) error {
	for ids := range slices.Chunk(IDs(listed), tracesPerLoad) {
		traces, err := s.ByID(ctx, ids)
		if err != nil {
			return err
		}
		slices.SortFunc(traces, func(a, b Trace) int { return slices.Index(ids, a.ID) - slices.Index(ids, b.ID) })
		for i := 0; i < len(traces) && !scope.Admin; i++ {
			traces[i].Redact()
		}
		if err := take(traces); err != nil {
			return err
		}
	}
	return nil
}
