package trace

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/google/uuid"

	"github.com/genietrail/genietrail/internal/page"
	"github.com/genietrail/genietrail/internal/trace/internal/db"
)

// The most that is loaded at once, unless one trace is larger.
const (
	portionTraces = 200
	portionBytes  = 4 << 20
)

// Portions divides ids, in order, into groups that are small enough to load whole. A count alone is no bound, since a
// trace may hold megabytes of rows.
func (s *Store) Portions(ctx context.Context, ids []uuid.UUID) ([][]uuid.UUID, error) {
	if len(ids) == 0 {
		return nil, nil
	}
	rows, err := db.New(s.pool).ListSizes(ctx, ids)
	if err != nil {
		return nil, fmt.Errorf("read the sizes of traces: %w", err)
	}
	sizes := make(map[uuid.UUID]int, len(rows))
	for _, row := range rows {
		sizes[row.TraceID] = int(row.Bytes)
	}
	return SplitBySize(ids, portionTraces, portionBytes, func(id *uuid.UUID) int { return sizes[*id] }), nil
}

// SplitBySize divides items, in order, into groups within both bounds. An item that is too large stands alone.
func SplitBySize[T any](items []T, maxCount, maxBytes int, sizeOf func(*T) int) (groups [][]T) {
	start, size := 0, 0
	for i := range items {
		own := sizeOf(&items[i])
		if size += own; i > start && (i-start == maxCount || size > maxBytes) {
			groups, start, size = append(groups, items[start:i]), i, own
		}
	}
	return append(groups, items[start:])
}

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
	portions, err := s.Portions(ctx, IDs(listed))
	if err != nil {
		return err
	}
	for _, ids := range portions {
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
