//go:build bench

// Package query times reading, through the real service, at 10,000 and at 1,000,000 simulated turns.
package query

import (
	"cmp"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/genietrail/genietrail/internal/postgres/pgtest"
	"github.com/genietrail/genietrail/internal/servicetest"
)

const (
	samples = 20
	// patience ends the sampling of a slow operation early. Its p95 is then its slowest time.
	patience = 10 * time.Second
	// onlyVariable holds a regular expression, to run only the operations whose line it matches.
	onlyVariable = "GENIETRAIL_BENCH_ONLY"
)

func TestMain(m *testing.M) { servicetest.Main(m) }

func BenchmarkQuery(b *testing.B) {
	scale, err := strconv.ParseFloat(cmp.Or(os.Getenv("BENCH_SCALE"), "1"), 64)
	must(b, err)
	for _, turns := range slices.Compact([]int{10_000, max(int(1_000_000*scale), 10_000)}) {
		b.Run(strconv.Itoa(turns), func(b *testing.B) { run(b, turns) })
	}
}

func run(b *testing.B, turns int) {
	only, err := regexp.Compile(os.Getenv(onlyVariable))
	must(b, err)
	url := loadedDatabase(b, turns)
	missed := exportAll(b, url, turns, only)
	s := &system{Service: servicetest.Start(b, url), pool: pgtest.Open(b, url)}
	s.viewerToken, s.cookie, s.binary = addViewer(b, s), signIn(b, s), servicetest.Binary(b)
	values := findValues(b, s, turns)

	fmt.Printf("\n| Through | Request, at %d turns | p50 ms | p95 ms | Target ms | Service CPU ms | Reply kB |\n|---|---|---|---|---|---|---|\n", turns)
	for _, op := range operations {
		line := fmt.Sprintf("| %s | `%s` |", op.through.name, op.request)
		if !only.MatchString(line) {
			continue
		}
		p50, p95, cpu, size := measure(b, s, op.through, values.Replace(op.request))
		target := strconv.FormatInt(op.target.Milliseconds(), 10)
		if op.target == unbounded {
			target = "none"
		} else if p95 >= op.target {
			target += ", missed"
			missed++
		}
		fmt.Printf("%s %.1f | %.1f | %s | %d | %.1f |\n", line, p50.Seconds()*1000, p95.Seconds()*1000, target, cpu.Milliseconds(), float64(size)/1000)
	}
	b.ReportMetric(float64(s.PeakRSS()>>20), "peak-MiB")
	b.ReportMetric(float64(missed), "targets-missed")
}

// measure asks once to warm the caches, and then times one request after another. The mean CPU time leaves out
// PostgreSQL's.
func measure(b *testing.B, s *system, through channel, request string) (p50, p95, cpu time.Duration, size int64) {
	size, err := through.ask(b.Context(), s, request)
	cpu = s.CPUTime()
	var took []time.Duration
	for begin := time.Now(); err == nil && len(took) < samples && time.Since(begin) < patience; {
		start := time.Now()
		_, err = through.ask(b.Context(), s, request)
		took = append(took, time.Since(start))
	}
	if err != nil {
		b.Fatalf("%s: %v", request, err)
	}
	slices.Sort(took)
	percentile := func(percent int) time.Duration { return took[(len(took)*percent+99)/100-1] }
	return percentile(50), percentile(95), (s.CPUTime() - cpu) / time.Duration(len(took)), size
}

func must(b *testing.B, err error) {
	b.Helper()
	if err != nil {
		b.Fatal(err)
	}
}
