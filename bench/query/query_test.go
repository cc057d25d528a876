//go:build bench

// Package query times reading, through the real service, at 10,000 and at 1,000,000 simulated turns.
package query

import (
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/genietrail/genietrail/internal/postgres/pgtest"
	"github.com/genietrail/genietrail/internal/servicetest"
)

const (
	samples = 20
	// onlyVariable holds a piece of text, to run only the operations whose line has it.
	onlyVariable = "GENIETRAIL_BENCH_ONLY"
)

func TestMain(m *testing.M) { servicetest.Main(m) }

func BenchmarkQuery(b *testing.B) {
	for _, turns := range []int{10_000, 1_000_000} {
		b.Run(strconv.Itoa(turns), func(b *testing.B) { run(b, turns) })
	}
}

func run(b *testing.B, turns int) {
	url := loadedDatabase(b, turns)
	s := &system{Service: servicetest.Start(b, url), pool: pgtest.Open(b, url)}
	s.viewerToken = addViewer(b, s)
	values := findValues(b, s, turns)

	fmt.Printf("\n| Through | Request, at %d turns | p50 ms | p95 ms | Target ms | Reply kB |\n|---|---|---|---|---|---|\n", turns)
	missed := 0
	for _, op := range operations {
		line := fmt.Sprintf("| %s | `%s` |", op.through.name, op.request)
		if !strings.Contains(line, os.Getenv(onlyVariable)) {
			continue
		}
		p50, p95, size := measure(b, s, op.through, values.Replace(op.request))
		target := strconv.FormatInt(op.target.Milliseconds(), 10)
		if op.target == unbounded {
			target = "none"
		} else if p95 >= op.target {
			target += ", missed"
			missed++
		}
		fmt.Printf("%s %.1f | %.1f | %s | %.1f |\n", line, p50.Seconds()*1000, p95.Seconds()*1000, target, float64(size)/1000)
	}
	b.ReportMetric(float64(missed), "targets-missed")
}

// measure asks once to warm the caches, and then times one request after another.
func measure(b *testing.B, s *system, through channel, request string) (p50, p95 time.Duration, size int64) {
	took := make([]time.Duration, 1+samples)
	for i := range took {
		start := time.Now()
		var err error
		if size, err = through.ask(b.Context(), s, request); err != nil {
			b.Fatalf("%s: %v", request, err)
		}
		took[i] = time.Since(start)
	}
	took = took[1:]
	slices.Sort(took)
	return took[samples*50/100-1], took[samples*95/100-1], size
}

func must(b *testing.B, err error) {
	b.Helper()
	if err != nil {
		b.Fatal(err)
	}
}
