//go:build bench && linux

package ingest

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/genietrail/genietrail/internal/export"
	"github.com/genietrail/genietrail/internal/fakeworkspace"
)

// BenchmarkDestination loads the reference estate without a destination and with one, and then lets that one drain.
func BenchmarkDestination(b *testing.B) {
	background.Wait()
	var alone cost
	b.Run("none", func(b *testing.B) {
		alone = newRig(b, newEstate(reference(1), fakeworkspace.Faults{})).firstLoad(defaultResultRows)
	})
	b.Run("one", func(b *testing.B) {
		if alone.elapsed == 0 {
			b.Fatal("run the whole of BenchmarkDestination: this part compares with the other")
		}
		receiver := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
			_, _ = io.Copy(io.Discard, r.Body)
			time.Sleep(latency)
		}))
		b.Cleanup(receiver.Close)
		r := newRig(b, newEstate(reference(1), fakeworkspace.Faults{}))
		var d export.Destination
		r.Post("/destinations", export.Input{Kind: "otlp", URL: receiver.URL}, &d)
		load := r.firstLoad(defaultResultRows)
		slowdown := ratio(load.elapsed, alone.elapsed) - 1
		table.add(figure{
			"First load with a destination, no latency, with rows", fmt.Sprintf("%s, %+.1f%%", seconds(load.elapsed), 100*slowdown),
			"with none: " + seconds(alone.elapsed), "within 10%", slowdown <= 0.1,
		})
		table.add(figure{measure: "Its processor time", value: load.cpu(), baseline: alone.cpu()})
		r.drain(d.ID, alone)
	})
}

// drain times the sending of a whole first load. The turns that wait for a part are let go too.
func (r *rig) drain(id string, load cost) {
	var turns int
	must(r.b, r.pool.QueryRow(r.b.Context(), `SELECT count(*) FROM genie_turns`).Scan(&turns))
	_, err := r.pool.Exec(r.b.Context(), `UPDATE exports SET incomplete = false WHERE incomplete`)
	must(r.b, err)
	var d export.Destination
	took := r.measure(func() {
		r.Patch("/destinations/"+id, export.Input{Settle: new("0")}, &d)
		r.Await("the backlog is empty", patience, func() bool {
			r.Get("/destinations/"+id, &d)
			return d.Backlog == 0
		})
	})
	if d.Sent != int64(turns) {
		r.b.Fatalf("%d of %d turns were sent", d.Sent, turns)
	}
	rate := func(c cost) string { return count(int(float64(turns)/c.elapsed.Seconds())) + " turns/s" }
	table.add(figure{"Draining it to a receiver that takes 50 ms a request", rate(took), "first load: " + rate(load), "faster", took.elapsed < load.elapsed})
	table.add(figure{measure: "Its processor time", value: took.cpu()})
	table.add(memoryFigure("that load and its delivery", took.peakRSS))
}
