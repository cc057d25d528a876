//go:build bench && linux

package ingest

import (
	"fmt"
	"testing"
	"time"

	"github.com/genietrail/genietrail/internal/fakeworkspace"
)

// referenceLoad is kept for the ten-times runs to compare with.
var referenceLoad *cost

func loadReference(b *testing.B) *rig {
	r := newRig(b, newEstate(reference(1), fakeworkspace.Faults{Latency: latency}))
	referenceLoad = new(r.firstLoad(0))
	return r
}

// BenchmarkFirstLoad leaves its baseline running, for the benchmarks of pacing that follow it to overlap.
func BenchmarkFirstLoad(b *testing.B) {
	workspace, took := loadReference(b).workspace, *referenceLoad
	load := figure{measure: "First load of the reference estate, 50 ms a request, no rows", value: seconds(took.elapsed)}
	revise := table.add(load)
	table.add(figure{measure: "Its processor time", value: took.cpu()})
	table.add(memoryFigure("that load", took.peakRSS))
	background.Go(func() {
		baseline, err := runBaseline(workspace)
		if err == nil {
			speedUp, asleep := ratio(baseline.elapsed, took.elapsed), time.Duration(baseline.requests.Load())*latency/baselineWorkers
			load.value += fmt.Sprintf(", %.1fx faster", speedUp)
			load.baseline = fmt.Sprintf("%s, of which %s is latency", seconds(baseline.elapsed), seconds(asleep))
			load.target, load.met = "5x faster", speedUp >= 5
		}
		revise(load, err)
	})
}
