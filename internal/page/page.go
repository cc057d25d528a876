// Package page is the one way in which lists are paged.
package page

import (
	"encoding/base64"
	"encoding/json"
	"math"

	"github.com/genietrail/genietrail/internal/problem"
)

// The number of items on a page.
const (
	defaultLimit = 100
	MaxLimit     = 1000
)

// Request asks for one page.
type Request struct {
	Cursor string `query:"cursor" doc:"The next_cursor of the page before"`
	Limit  int    `query:"limit" minimum:"1" maximum:"1000" default:"100"`
}

// List is one page of items. NextCursor is empty on the last.
type List[T any] struct {
	Items      []T    `json:"items" nullable:"false"`
	NextCursor string `json:"next_cursor"`
}

// Size is the number of items asked for. Query for one more, so that Cut can tell whether a page follows.
func (r Request) Size() int {
	if r.Limit <= 0 {
		return defaultLimit
	}
	return min(r.Limit, MaxLimit)
}

// After returns the position that the request's cursor holds, or nil for the first page.
func After[P any](r Request) (*P, error) {
	if r.Cursor == "" {
		return nil, nil
	}
	var position P
	raw, err := base64.RawURLEncoding.DecodeString(r.Cursor)
	if err != nil || json.Unmarshal(raw, &position) != nil {
		return nil, problem.Invalid("cursor", "this is not a next_cursor of this list: leave it out to start again")
	}
	return &position, nil
}

// Before is After for a list in falling order of a serial number: the page holds the items below the one returned.
func Before(r Request) (int64, error) {
	serial, err := After[int64](r)
	if serial == nil {
		return math.MaxInt64, err
	}
	return *serial, nil
}

// Cut makes a page of the first items. If more follow, its cursor holds the position of the last one kept.
func Cut[T, P any](r Request, items []T, position func(T) P) List[T] {
	if len(items) <= r.Size() {
		return List[T]{Items: append([]T{}, items...)}
	}
	items = items[:r.Size()]
	raw, _ := json.Marshal(position(items[len(items)-1])) // positions are plain values
	return List[T]{Items: items, NextCursor: base64.RawURLEncoding.EncodeToString(raw)}
}

// Of pages a short list that is held whole. The cursor names the last item given, by its id, and where it stood, so a
// page starts in the right place even when items came or went in between.
func Of[T any](r Request, all []T, id func(T) string) (List[T], error) {
	type position struct {
		ID    string
		Index int
	}
	after, err := After[position](r)
	if err != nil {
		return List[T]{}, err
	}
	start := 0
	if after != nil {
		start = min(max(after.Index, 0), len(all))
		for i, item := range all {
			if id(item) == after.ID {
				start = i + 1
			}
		}
	}
	return Cut(r, all[start:], func(last T) position { return position{id(last), start + r.Size() - 1} }), nil
}
