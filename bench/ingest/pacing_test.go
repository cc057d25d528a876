//go:build bench && linux

package ingest

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"github.com/genietrail/genietrail/internal/fakeworkspace"
	"github.com/genietrail/genietrail/internal/jobs"
	"github.com/genietrail/genietrail/internal/servicetest"
	"github.com/genietrail/genietrail/inventory"
)

// backfillsOnReplicas is enough runs that each of two replicas gets some: one takes only so many of a connection's.
const backfillsOnReplicas = 12

// paced is a first load under a ceiling, with more work than it can do in the time that it is watched.
type paced struct {
	name             string
	ceiling          float64
	spaces, replicas int
	faults           fakeworkspace.Faults
}

// watch runs the loads side by side, since they mostly sleep, and judges each by its requests from the first on.
func watch(b *testing.B, span time.Duration, loads []paced, judge func(paced, fakeworkspace.Requests, time.Duration) figure) {
	span = max(scaled(span), 5*time.Second)
	rigs, starts := make([]*rig, len(loads)), make([]atomic.Pointer[time.Time], len(loads))
	for i, load := range loads {
		requests := min(load.ceiling, cmp.Or(load.faults.RateLimit, load.ceiling)) * (span + 20*time.Second).Seconds()
		rigs[i] = newRig(b, newEstate(fakeworkspace.EstateSpec{Spaces: load.spaces, Conversations: int(requests / 2)}, fakeworkspace.Faults{Latency: latency}))
		for range load.replicas - 1 {
			servicetest.Start(b, rigs[i].databaseURL)
		}
	}
	for i, load := range loads {
		rigs[i].start(load, &starts[i])
	}
	time.Sleep(span)
	for i, load := range loads {
		table.add(judge(load, rigs[i].workspace.Requests(), time.Since(*starts[i].Load())))
		if rigs[i].Idle() {
			b.Fatalf("%s ran out of work", load.name)
		}
	}
}

// start begins the load. The ceiling, the workspace's faults and its record begin after the scan.
func (r *rig) start(load paced, started *atomic.Pointer[time.Time]) {
	r.connect(inventory.Input{InitialReach: new(allHistory), MaxRequestsPerSecond: new(liftedCeiling), SyncPaused: new(true)})
	r.awaitIdle()
	r.Patch(r.connection, inventory.Input{MaxRequestsPerSecond: &load.ceiling}, nil)
	time.Sleep(100 * time.Millisecond) // for the scan's last grant to lapse
	load.faults.Latency = latency
	r.workspace.SetFaults(load.faults)
	r.workspace.ResetRequests()
	r.workspace.Intercept(func(http.ResponseWriter, *http.Request) bool {
		started.CompareAndSwap(nil, new(time.Now()))
		return false
	})
	r.Post(r.connection+"/sync", nil, nil)
	if load.replicas > 1 {
		r.backfill(backfillsOnReplicas)
	}
}

// backfill starts a backfill of each of the largest spaces.
func (r *rig) backfill(spaces int) (runs []jobs.Run) {
	for _, space := range r.workspace.Spaces()[:spaces] {
		var run jobs.Run
		r.Post(r.connection+"/spaces/"+space.ID+"/backfill", nil, &run)
		runs = append(runs, run)
	}
	return runs
}

func BenchmarkCeiling(b *testing.B) {
	cases := func(ceiling float64) []paced {
		return []paced{
			{name: "one space", ceiling: ceiling, spaces: 1, replicas: 1},
			{name: "300 spaces", ceiling: ceiling, spaces: 300, replicas: 1},
			{name: "300 spaces on two replicas", ceiling: ceiling, spaces: 300, replicas: 2},
		}
	}
	b.Run("15", func(b *testing.B) { watch(b, 30*time.Second, cases(15), judgeCeiling) })
	for _, load := range cases(300) {
		b.Run("300/"+load.name, func(b *testing.B) { watch(b, 12*time.Second, []paced{load}, judgeCeiling) })
	}
}

func judgeCeiling(load paced, requests fakeworkspace.Requests, elapsed time.Duration) figure {
	use, busiest := float64(requests.Total)/elapsed.Seconds()/load.ceiling, busiestSecond(requests.Arrivals)
	return figure{
		measure: fmt.Sprintf("Use of a ceiling of %g/s, %s", load.ceiling, load.name),
		value:   fmt.Sprintf("%s; %d in the busiest second", percent(use), busiest),
		target:  "95%, never over", met: use >= 0.95 && float64(busiest) <= load.ceiling,
	}
}

// busiestSecond is the most arrivals within any one second, wherever that starts.
func busiestSecond(arrivals []time.Time) (most int) {
	first := 0
	for i, at := range arrivals {
		for at.Sub(arrivals[first]) >= time.Second {
			first++
		}
		most = max(most, i-first+1)
	}
	return most
}

func BenchmarkThrottle(b *testing.B) {
	cases := func(limit, ceiling float64, bursts ...int) (loads []paced) {
		for _, burst := range bursts {
			for retryAfter, header := range []string{"no Retry-After", "Retry-After"} {
				loads = append(loads, paced{
					name: fmt.Sprintf("burst %d, %s", burst, header), ceiling: ceiling, spaces: 10, replicas: 1,
					faults: fakeworkspace.Faults{RateLimit: limit, Burst: burst, RetryAfter: time.Duration(retryAfter) * time.Second},
				})
			}
		}
		return loads
	}
	b.Run("5-and-50", func(b *testing.B) {
		watch(b, time.Minute, slices.Concat(cases(5, 15, 1, 5), cases(50, liftedCeiling, 1, 50)), judgeThrottle)
	})
	b.Run("300", func(b *testing.B) { watch(b, 30*time.Second, cases(300, liftedCeiling, 300), judgeThrottle) })
	b.Run("stray", func(b *testing.B) {
		strays := fakeworkspace.Faults{Rate: 0.01, Kinds: []fakeworkspace.Fault{fakeworkspace.FaultThrottle}}
		loads := []paced{{ceiling: 15, spaces: 10, replicas: 1, faults: strays}, {ceiling: 300, spaces: 10, replicas: 1, faults: strays}}
		watch(b, 20*time.Second, loads, func(load paced, requests fakeworkspace.Requests, elapsed time.Duration) figure {
			return figure{
				measure: fmt.Sprintf("Use of a ceiling of %g/s when 1%% of requests get a 429 at random", load.ceiling),
				value:   percent(float64(requests.Total-requests.Throttled) / elapsed.Seconds() / load.ceiling),
			}
		})
	})
}

func judgeThrottle(load paced, requests fakeworkspace.Requests, elapsed time.Duration) figure {
	use := float64(requests.Total-requests.Throttled) / elapsed.Seconds() / load.faults.RateLimit
	refused := ratio(requests.Throttled, requests.Total)
	return figure{
		measure: fmt.Sprintf("A hidden limit of %g/s under a ceiling of %s/s, %s", load.faults.RateLimit, count(int(load.ceiling)), load.name),
		value:   fmt.Sprintf("%s of it, %s refused", percent(use), percent(refused)),
		target:  "80%, under 5% refused", met: use >= 0.8 && refused < 0.05,
	}
}
