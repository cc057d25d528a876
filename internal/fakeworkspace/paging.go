package fakeworkspace

import (
	"cmp"
	"encoding/base64"
	"encoding/binary"
	"math"
	"slices"
	"strconv"
	"time"
)

const (
	defaultPageSize = 20
	maxPageSize     = 100
)

// key is an entry's place in a list. Lists are kept in ascending order, and mostly served from their end.
type key struct {
	Rank   int64
	Serial uint64
}

func (k key) compare(other key) int {
	return cmp.Or(cmp.Compare(k.Rank, other.Rank), cmp.Compare(k.Serial, other.Serial))
}

type keyed interface{ key() key }

func search[T keyed](list []T, k key) (index int, found bool) {
	return slices.BinarySearchFunc(list, k, func(entry T, k key) int { return entry.key().compare(k) })
}

func insertByKey[T keyed](list []T, entry T) []T {
	index, _ := search(list, entry.key())
	return slices.Insert(list, index, entry)
}

func removeByKey[T keyed](list []T, entry T) []T {
	if index, found := search(list, entry.key()); found {
		return slices.Delete(list, index, index+1)
	}
	return list
}

func sortByKey[T keyed](list []T) {
	slices.SortFunc(list, func(a, b T) int { return a.key().compare(b.key()) })
}

// cursor is what a page token holds: the list goes on beyond After.
type cursor struct {
	After    key
	IssuedAt int64
	Waited   bool // the empty page of Paging.EmptyPages has been served
}

func (c cursor) token() string {
	raw, _ := binary.Append(nil, binary.BigEndian, c) // It fails only for a type without a fixed size.
	return base64.RawURLEncoding.EncodeToString(raw)
}

func parseCursor(token string) (c cursor, ok bool) {
	raw, err := base64.RawURLEncoding.DecodeString(token)
	if err != nil {
		return c, false
	}
	_, err = binary.Decode(raw, binary.BigEndian, &c)
	return c, err == nil
}

type direction bool

const (
	ascending  direction = true
	descending direction = false
)

func (d direction) start() key {
	if d == ascending {
		return key{Rank: math.MinInt64}
	}
	return key{Rank: math.MaxInt64}
}

// paging returns the quirks that apply to the requested list.
func (r *request) paging() Paging {
	if p := r.switches.Paging; len(p.Only) == 0 || slices.Contains(p.Only, r.endpoint) {
		return p
	}
	return Paging{}
}

func (r *request) pageSize(parameter string, fallback int) (int, *reply) {
	size := fallback
	if text := r.query.Get(parameter); text != "" {
		var err error
		if size, err = strconv.Atoi(text); err != nil || size < 1 || size > maxPageSize {
			return 0, invalidParameter(parameter + " must be between 1 and 100.")
		}
	}
	return min(size, cmp.Or(r.paging().MaxSize, maxPageSize)), nil
}

func (r *request) cursor(way direction) (cursor, *reply) {
	token := r.query.Get("page_token")
	if token == "" {
		return cursor{After: way.start()}, nil
	}
	c, ok := parseCursor(token)
	if !ok {
		return c, invalidParameter("The page token is not valid.")
	}
	if lifetime := r.paging().TokenLifetime; lifetime > 0 && r.now.Sub(time.UnixMilli(c.IssuedAt)) >= lifetime {
		return c, invalidParameter("The page token has expired.")
	}
	return c, nil
}

// page cuts the requested page from a sorted list, in time that grows with the page and not with the list.
func page[T keyed](r *request, list []T, way direction) (entries []T, next string, refusal *reply) {
	size, refusal := r.pageSize("page_size", defaultPageSize)
	if refusal != nil {
		return nil, "", refusal
	}
	from, refusal := r.cursor(way)
	if refusal != nil {
		return nil, "", refusal
	}
	quirks := r.paging()
	to := cursor{After: from.After, IssuedAt: r.now.UnixMilli(), Waited: quirks.EmptyPages && !from.Waited}
	more := true
	if !to.Waited {
		entries, more = beyond(list, from.After, way, size)
	}
	if len(entries) > 0 {
		to.After = entries[len(entries)-1].key()
	}
	if quirks.Overlap && len(entries) > 1 {
		to.After = entries[len(entries)-2].key()
	}
	if token := r.query.Get("page_token"); quirks.RepeatToken && token != "" {
		return entries, token, nil
	}
	if more {
		next = to.token()
	}
	return entries, next, nil
}

func beyond[T keyed](list []T, after key, way direction, size int) (entries []T, more bool) {
	index, found := search(list, after)
	if way == descending {
		entries = slices.Clone(list[max(0, index-size):index])
		slices.Reverse(entries)
		return entries, index > size
	}
	if found {
		index++
	}
	end := min(index+size, len(list))
	return list[index:end], end < len(list)
}

func convert[From, To any](list []From, to func(From) To) []To {
	converted := make([]To, len(list))
	for i, entry := range list {
		converted[i] = to(entry)
	}
	return converted
}
