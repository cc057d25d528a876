package insight

import (
	"math/bits"
	"math/rand/v2"
	"slices"
	"strconv"

	"github.com/genietrail/genietrail/internal/trace"
)

// Link is the query string of GET /traces that lists the traces behind a figure.
type Link string

func (l Link) and(parameter string) Link { return l + "&" + Link(parameter) }

// Figures describe a set of turns.
type Figures struct {
	Turns       int64   `json:"turns"`
	ActiveUsers int64   `json:"active_users" doc:"Those who asked, as far as Genie named them"`
	Traces      Link    `json:"traces" doc:"The query string of GET /traces that lists these turns"`
	Failure     Rate    `json:"failure" doc:"Failed turns, of all turns"`
	ThumbsDown  Rate    `json:"thumbs_down" doc:"Turns rated down, of those rated"`
	EmptyResult Rate    `json:"empty_result" doc:"Answered turns whose last query returned no rows, of those that ran a query"`
	Latency     Latency `json:"latency"`
}

// Rate is a share with its denominator.
type Rate struct {
	Count    int64    `json:"count"`
	Of       int64    `json:"of"`
	Rate     *float64 `json:"rate" doc:"From 0 to 1; null when there is nothing to divide by"`
	Traces   Link     `json:"traces"`
	OfTraces Link     `json:"of_traces"`
}

// Latency describes the turns whose latency is known.
type Latency struct {
	Of       int64      `json:"of"`
	OfTraces Link       `json:"of_traces"`
	P50      Percentile `json:"p50"`
	P95      Percentile `json:"p95"`
}

// Percentile is the least latency that the given share of turns stayed within.
type Percentile struct {
	MS     *int64 `json:"ms" doc:"Null when no latency is known"`
	Traces Link   `json:"traces" doc:"The turns that took this long or longer"`
}

// tally counts a set of turns.
type tally struct {
	byMarks   [markCombinations]int64
	users     []uint64 // a bit for each user's number
	latencies []int32
}

func (t *tally) add(user int32, m marks, latency int32) {
	t.byMarks[m&^followUp]++
	if user != unknownUser {
		t.addUsers(int(user/64), 1<<(user%64))
	}
	if latency >= 0 {
		t.latencies = append(t.latencies, latency)
	}
}

func (t *tally) addUsers(word int, users uint64) {
	for len(t.users) <= word {
		t.users = append(t.users, 0)
	}
	t.users[word] |= users
}

func sum(parts []*tally) *tally {
	total, latencies := &tally{}, make([][]int32, len(parts))
	for i, part := range parts {
		for m, turns := range part.byMarks {
			total.byMarks[m] += turns
		}
		for word, users := range part.users {
			total.addUsers(word, users)
		}
		latencies[i] = part.latencies
	}
	total.latencies = slices.Concat(latencies...)
	return total
}

// count returns the number of turns that have all the given marks.
func (t *tally) count(with marks) (n int64) {
	for m, turns := range t.byMarks {
		if marks(m)&with == with {
			n += turns
		}
	}
	return n
}

func (t *tally) turns() int64 { return t.count(0) }

func (t *tally) activeUsers() (n int64) {
	for _, word := range t.users {
		n += int64(bits.OnesCount64(word))
	}
	return n
}

// figures takes the filter that selects the tally's turns.
func (t *tally) figures(filter trace.Filter) Figures {
	all := Link(filter.Encode())
	return Figures{
		Turns: t.turns(), ActiveUsers: t.activeUsers(), Traces: all,
		Failure:     rate(t.count(failed), t.turns(), all.and("status="+trace.Failed), all),
		ThumbsDown:  rate(t.count(ratedDown), t.count(rated), all.and("rating=down"), all.and("rating=any")),
		EmptyResult: rate(t.count(emptyResult), t.count(queried), all.and("empty_result=true"), all.and("has_query=true")),
		Latency: Latency{
			Of: int64(len(t.latencies)), OfTraces: atLeast(all, 0), P50: t.percentile(50, all), P95: t.percentile(95, all),
		},
	}
}

func rate(count, of int64, traces, ofTraces Link) Rate {
	r := Rate{Count: count, Of: of, Traces: traces, OfTraces: ofTraces}
	if of > 0 {
		r.Rate = new(float64(count) / float64(of))
	}
	return r
}

func atLeast(all Link, ms int64) Link { return all.and("min_latency_ms=" + strconv.FormatInt(ms, 10)) }

func (t *tally) percentile(percent int, all Link) Percentile {
	if len(t.latencies) == 0 {
		return Percentile{Traces: atLeast(all, 0)}
	}
	ms := int64(nthSmallest(t.latencies, (len(t.latencies)*percent+99)/100-1))
	return Percentile{MS: &ms, Traces: atLeast(all, ms)}
}

// nthSmallest is quickselect: it reorders values, and returns what would stand at index n if they were sorted.
func nthSmallest(values []int32, n int) int32 {
	for low, high := 0, len(values)-1; low < high; {
		pivot, i, j := values[low+rand.IntN(high-low+1)], low, high
		for i <= j {
			for values[i] < pivot {
				i++
			}
			for values[j] > pivot {
				j--
			}
			if i <= j {
				values[i], values[j] = values[j], values[i]
				i, j = i+1, j-1
			}
		}
		if j < n {
			low = i
		}
		if n < i {
			high = j
		}
	}
	return values[n]
}
