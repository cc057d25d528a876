package connector

import (
	"cmp"
	"context"
	"encoding/json"
	"net/url"
)

const (
	pageSize = "100"
	maxPages = 10_000
)

// envelope is any of the lists. A reply fills one of the arrays.
type envelope[T any] struct {
	Spaces        []T `json:"spaces"`
	Conversations []T `json:"conversations"`
	Messages      []T `json:"messages"`
	Comments      []T `json:"comments"`
	Data          []T `json:"data"`

	NextPageToken string `json:"next_page_token"`
	HasMore       bool   `json:"has_more"`
	LastID        string `json:"last_id"`
}

func (e *envelope[T]) array(name string) []T {
	switch name {
	case "spaces":
		return e.Spaces
	case "conversations":
		return e.Conversations
	case "messages":
		return e.Messages
	case "comments":
		return e.Comments
	}
	return e.Data
}

// page is one reply of a list.
type page[T any] struct {
	entries []T
	spoiled map[int]bool // entries with a field of the wrong type; their other fields are filled
	next    string       // the page token or the last id
	hasMore bool         // only items have it
}

// decodePage decodes in one pass. Only when that fails does it take the entries apart, to find those at fault.
func decodePage[T any](body []byte, array string) (page[T], *Error) {
	var whole envelope[T]
	failure := decodeObject(body, &whole)
	p := page[T]{entries: whole.array(array), next: cmp.Or(whole.NextPageToken, whole.LastID), hasMore: whole.HasMore}
	if failure != nil {
		var loose envelope[json.RawMessage]
		if failure := decodeObject(body, &loose); failure != nil {
			return page[T]{}, failure
		}
		p.entries, p.spoiled = make([]T, len(loose.array(array))), map[int]bool{}
		for i, raw := range loose.array(array) {
			p.spoiled[i] = json.Unmarshal(raw, &p.entries[i]) != nil
		}
	}
	if p.entries == nil && p.next == "" {
		return p, confirmEmpty(body, array, "next_page_token", "has_more", "object")
	}
	return p, nil
}

func getPage[T any](ctx context.Context, c *Client, path string, query url.Values, array string) (p page[T], err error) {
	err = c.get(ctx, path, query, func(body []byte) (failure *Error) {
		p, failure = decodePage[T](body, array)
		return failure
	})
	return p, err
}

func pageQuery(token string) url.Values {
	query := url.Values{"page_size": {pageSize}}
	if token != "" {
		query.Set("page_token", token)
	}
	return query
}

// walk reads pages until one names no next page. A page may be empty and still have a next.
func walk(readPage func(token string) (next string, err error)) error {
	seen := map[string]bool{}
	for token := ""; len(seen) < maxPages; seen[token] = true {
		var err error
		if token, err = readPage(token); err != nil || token == "" {
			return err
		}
		if seen[token] {
			return pagesRepeat()
		}
	}
	return &Error{Cause: CauseTooLarge, detail: "the list has over 10,000 pages"}
}

func pagesRepeat() *Error {
	return malformed("the list is incomplete, because its pages repeat")
}
