//go:build bench && linux

package ingest

import (
	"fmt"
	"testing"
	"time"

	"github.com/genietrail/genietrail/internal/fakeworkspace"
	"github.com/genietrail/genietrail/internal/jobs"
	"github.com/genietrail/genietrail/inventory"
)

// BenchmarkResults backfills several spaces at once in which every result is as large as we keep, and then reads them again.
func BenchmarkResults(b *testing.B) {
	background.Wait()
	const spaces, turns = 6, 2
	workspace, conversations, exchange := newWorkspace(fakeworkspace.Options{Faults: fakeworkspace.Faults{Latency: latency}}), scaled(35), largeExchange()
	for i := range spaces {
		space := workspace.AddSpace(fakeworkspace.SpaceSpec{Title: fmt.Sprint("Ferries ", i)})
		for range conversations {
			chat := space.StartChat(time.Now().Add(-time.Hour))
			for range turns {
				chat.Ask(exchange)
			}
		}
	}
	r := newRig(b, workspace)
	r.connect(inventory.Input{MaxRequestsPerSecond: new(liftedCeiling), SyncPaused: new(true)})
	r.awaitIdle()
	load := r.measure(func() {
		for _, run := range r.backfill(spaces) {
			r.awaitRun(run)
		}
	})
	again := r.measure(func() {
		var run jobs.Run
		r.Post(r.connection+"/sync", nil, &run)
		r.awaitRun(run)
	})
	checkStore(b, r.pool, workspace, true)
	memory := memoryFigure(fmt.Sprintf("%d backfills and a sync of %d results of 1 MiB", spaces, spaces*conversations*turns), again.peakRSS)
	memory.value += fmt.Sprintf(", over %s and %s", seconds(load.elapsed), seconds(again.elapsed))
	table.add(memory)
}

// largeExchange has a result of 1,000 rows and 20 columns, a little over 1 MiB.
func largeExchange() fakeworkspace.Exchange {
	const rows, columns = 1000, 20
	exchange := fakeworkspace.Answered("All trips", "Here they are.")
	query := &exchange.Queries[0]
	query.Columns, query.Rows = nil, make([][]string, rows)
	for column := range columns {
		query.Columns = append(query.Columns, fakeworkspace.Column{Name: fmt.Sprint("note_", column)})
		for row := range query.Rows {
			query.Rows[row] = append(query.Rows[row], fmt.Sprintf("%052d", row*columns+column))
		}
	}
	return exchange
}
