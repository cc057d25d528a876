//go:build bench && linux

package ingest

import (
	"bytes"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/genietrail/genietrail/internal/fakeworkspace"
)

const defaultResultRows = 1000

func BenchmarkStoring(b *testing.B) {
	background.Wait()
	b.Run("no-rows", func(b *testing.B) { store(b, "no rows", 0) })
	b.Run("rows", func(b *testing.B) {
		r, took := store(b, "with rows", defaultResultRows)
		floor, failedStatements := requestFloor(r.workspace.Truth())
		rated := ratedConversations(r.workspace.Truth())
		excess := ratio(took.requests, floor+rated) - 1
		table.add(figure{
			"Requests for a first load, with rows", fmt.Sprintf("%s, %.1f%% over; %.1f%% over a floor without comments", count(took.requests), 100*excess, 100*(ratio(took.requests, floor)-1)),
			fmt.Sprintf("floor: %s, of which %s for comments and %s for failed statements", count(floor+rated), count(rated), count(failedStatements)), "within 2%", excess <= 0.02,
		})
		table.add(memoryFigure("reference estate with rows", took.peakRSS))
	})
}

func store(b *testing.B, variant string, resultRows int) (*rig, cost) {
	r := newRig(b, newEstate(reference(1), fakeworkspace.Faults{}))
	took := r.firstLoad(resultRows)
	must(b, r.Terminate())
	var turns, disk int64
	must(b, r.pool.QueryRow(b.Context(), `
		SELECT (SELECT count(*) FROM genie_turns), sum(pg_total_relation_size(relid))::bigint FROM pg_stat_user_tables`).Scan(&turns, &disk))
	bare := r.bareCopy()
	rate := func(d time.Duration) string { return count(int(float64(turns)/d.Seconds())) + " turns/s" }
	share := ratio(bare, took.elapsed)
	table.add(figure{
		"Storing with no latency, " + variant, rate(took.elapsed) + ", " + percent(share), "bare COPY: " + rate(bare), "50% of bare COPY", share >= 0.5,
	})
	table.add(figure{measure: "Its processor time", value: took.cpu(), baseline: "bare COPY: " + seconds(bare) + " in all"})
	table.add(figure{measure: "Disk per million turns, " + variant, value: fmt.Sprintf("%.1f GB", ratio(disk, turns)*1e6/1e9)})
	return r, took
}

// bareCopy empties the tables that have a row for each conversation or trace, and times one transaction that copies the
// same rows back from memory, in binary form and with the indexes in place.
func (r *rig) bareCopy() time.Duration {
	ctx := r.b.Context()
	conn, err := r.pool.Acquire(ctx)
	must(r.b, err)
	defer conn.Release()
	var tables []string
	must(r.b, conn.QueryRow(ctx, `
		SELECT ARRAY['conversations', 'traces'] || array_agg(t.relname::text)
		FROM pg_stat_user_tables t JOIN pg_attribute a ON a.attrelid = t.relid AND a.attname = 'trace_id'`).Scan(&tables))
	exec := func(sql string) {
		_, err := conn.Exec(ctx, sql)
		must(r.b, err)
	}
	dumps := make([]bytes.Buffer, len(tables))
	for i, name := range tables {
		_, err := conn.Conn().PgConn().CopyTo(ctx, &dumps[i], "COPY "+name+" TO STDOUT BINARY")
		must(r.b, err)
	}
	exec("TRUNCATE " + strings.Join(tables, ", "))
	exec("CHECKPOINT")

	start := time.Now()
	exec("BEGIN")
	for i, name := range tables {
		_, err := conn.Conn().PgConn().CopyFrom(ctx, &dumps[i], "COPY "+name+" FROM STDIN BINARY")
		must(r.b, err)
	}
	exec("COMMIT")
	return time.Since(start)
}
