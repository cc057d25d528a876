//go:build bench && linux

package ingest

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/genietrail/genietrail/internal/fakeworkspace"
	"github.com/genietrail/genietrail/internal/jobs"
	"github.com/genietrail/genietrail/inventory"
	tracetable "github.com/genietrail/genietrail/sync/table"
)

func BenchmarkSpans(b *testing.B) {
	background.Wait()
	spans := scaled(1_000_000)
	var tenth, whole cost
	b.Run("tenth", func(b *testing.B) { tenth = importSpans(b, spans/10) })
	b.Run("whole", func(b *testing.B) { whole = importSpans(b, spans) })
	if tenth.elapsed > 0 && whole.elapsed > 0 {
		growth := ratio(whole.elapsed, tenth.elapsed)
		table.add(figure{measure: "Time for ten times the spans", value: fmt.Sprintf("%.1f times", growth), target: "at most 12 times", met: growth <= 12})
	}
}

// importSpans reads a table whose spans lie within the last six days, and then reads it again.
func importSpans(b *testing.B, spans int) cost {
	workspace := newWorkspace(fakeworkspace.Options{})
	workspace.GenerateSpans(spans, time.Now().AddDate(0, 0, -6), time.Now())
	r := newRig(b, workspace)
	r.connect(inventory.Input{})
	r.awaitIdle()
	took := r.measure(func() {
		in := tracetable.Input{Table: fakeworkspace.SpansTable, WarehouseID: fakeworkspace.DefaultWarehouseID}
		must(b, r.Call(b.Context(), http.MethodPut, r.connection+"/trace-table", in, nil))
		r.awaitIdle()
	})
	var turns, tools int
	must(b, r.pool.QueryRow(b.Context(), `
		SELECT (SELECT count(*) FROM genie_turns WHERE NOT partial AND answer IS NOT NULL), count(*) FROM genie_steps WHERE type = 'tool'`).Scan(&turns, &tools))
	if want := spans / fakeworkspace.GeneratedSpansPerTurn; turns != want || turns+tools != want*fakeworkspace.GeneratedSpansPerTurn {
		b.Fatalf("%d spans became %d whole turns with %d tool calls", spans, turns, tools)
	}
	size := count(spans) + " spans"
	table.add(figure{measure: "First read of " + size, value: fmt.Sprintf("%s, %d statements", seconds(took.elapsed), workspace.Requests().ByEndpoint[fakeworkspace.PostStatement])})
	table.add(figure{measure: "Its processor time", value: took.cpu()})
	table.add(memoryFigure(size, took.peakRSS))

	workspace.ResetRequests()
	var run jobs.Run
	r.Post(r.connection+"/trace-table/sync", nil, &run)
	r.awaitRun(run)
	statements := workspace.Requests().Statements
	onSpans, onRatings := statements[fakeworkspace.SpansTable], statements[fakeworkspace.AnnotationsTable]
	table.add(figure{
		measure: "Statements of a read that finds nothing new in " + size, value: fmt.Sprintf("%d on spans, %d on annotations", onSpans, onRatings),
		target: "at most 1 a table", met: onSpans <= 1 && onRatings <= 1,
	})
	return took
}
