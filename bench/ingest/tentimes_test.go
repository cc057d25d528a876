//go:build bench && linux

package ingest

import (
	"fmt"
	"testing"

	"github.com/genietrail/genietrail/internal/fakeworkspace"
	"github.com/genietrail/genietrail/internal/jobs"
)

// BenchmarkTenTimes loads 200,000 conversations, spread like the reference estate's and then in one space.
func BenchmarkTenTimes(b *testing.B) {
	background.Wait()
	oneSpace := reference(10)
	oneSpace.Spaces = 1
	b.Run("estate", func(b *testing.B) { loadTenTimes(b, reference(10), "ten times the reference estate") })
	b.Run("one-space", func(b *testing.B) {
		loadTenTimes(b, oneSpace, fmt.Sprintf("one space of %s conversations", count(oneSpace.Conversations)))
	})
}

func loadTenTimes(b *testing.B, spec fakeworkspace.EstateSpec, name string) {
	if referenceLoad == nil {
		loadReference(b).Kill()
	}
	r := newRig(b, newEstate(spec, fakeworkspace.Faults{Latency: latency}))
	took := r.firstLoad(0)
	growth, work := ratio(took.elapsed, referenceLoad.elapsed), ratio(took.requests, referenceLoad.requests)
	table.add(figure{
		"First load of " + name, fmt.Sprintf("%s, %.1fx as long", seconds(took.elapsed), growth),
		"reference estate: " + seconds(referenceLoad.elapsed), fmt.Sprintf("at most %.1fx, as the requests", work), growth <= work,
	})
	table.add(figure{measure: "Its processor time", value: took.cpu(), baseline: referenceLoad.cpu()})

	steady := r.measure(func() {
		var run jobs.Run
		r.Post(r.connection+"/sync", nil, &run)
		r.awaitRun(run)
	})
	table.add(figure{measure: "The next sync there", value: fmt.Sprintf("%s requests in %s; %s", count(steady.requests), seconds(steady.elapsed), steady.cpu())})
	memory := memoryFigure(name, steady.peakRSS)
	memory.baseline = "reference estate: " + megabytes(referenceLoad.peakRSS)
	table.add(memory)
}
