//go:build bench && linux

// Package ingest measures how fast, how cheaply and how freshly the service imports. docs/performance.md gives the method.
package ingest

import (
	"cmp"
	"fmt"
	"os"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/genietrail/genietrail/internal/servicetest"
)

var (
	// scale shrinks estates and spans of time, for a quick look. The targets are meant for 1.
	scale float64
	table report
	// background is work that mostly sleeps. It may overlap the benchmarks of pacing, which do too, but no others.
	background sync.WaitGroup
)

func TestMain(m *testing.M) {
	var err error
	if scale, err = strconv.ParseFloat(cmp.Or(os.Getenv("BENCH_SCALE"), "1"), 64); err != nil || scale < 0.01 {
		fmt.Fprintln(os.Stderr, "BENCH_SCALE must be a number of at least 0.01")
		os.Exit(2)
	}
	code := servicetest.Run(m)
	background.Wait()
	if table.print() {
		code = 1
	}
	os.Exit(code)
}

func scaled[N int | time.Duration](n N) N { return max(N(float64(n)*scale), 1) }

// figure is a row of the report. One without a target is for information.
type figure struct {
	measure, value, baseline, target string
	met                              bool
}

func (f figure) String() string {
	verdict := ""
	if f.target != "" {
		verdict = map[bool]string{true: "met", false: "**missed**"}[f.met]
	}
	return "| " + strings.Join([]string{f.measure, f.value, f.baseline, f.target, verdict}, " | ") + " |"
}

// report gathers the figures, and prints them at the end as one Markdown table.
type report struct {
	mu       sync.Mutex
	figures  []figure
	failures []error
}

// add takes a figure. Its place in the table is kept for revise.
func (r *report) add(f figure) (revise func(figure, error)) {
	r.mu.Lock()
	defer r.mu.Unlock()
	place := len(r.figures)
	r.figures = append(r.figures, f)
	fmt.Println(f)
	return func(f figure, err error) {
		r.mu.Lock()
		defer r.mu.Unlock()
		if err != nil {
			r.failures = append(r.failures, err)
			return
		}
		r.figures[place] = f
	}
}

func (r *report) print() (failed bool) {
	if len(r.figures) > 0 {
		fmt.Printf("\nScale %g, %d processors, %s.\n\n", scale, runtime.NumCPU(), runtime.Version())
		fmt.Println("| Measure | Figure | Baseline | Target | |\n|---|---|---|---|---|")
	}
	for _, f := range r.figures {
		fmt.Println(f)
	}
	for _, err := range r.failures {
		fmt.Println("FAIL:", err)
	}
	fmt.Println()
	return len(r.failures) > 0
}

func seconds(d time.Duration) string { return fmt.Sprintf("%.1f s", d.Seconds()) }

func percent(share float64) string { return fmt.Sprintf("%.1f%%", 100*share) }

func megabytes(bytes int64) string { return fmt.Sprintf("%.0f MB", float64(bytes)/1e6) }

func ratio[N int | int64 | time.Duration](a, b N) float64 { return float64(a) / float64(b) }

// count writes a number with commas.
func count(n int) string {
	if n < 1000 {
		return strconv.Itoa(n)
	}
	return fmt.Sprintf("%s,%03d", count(n/1000), n%1000)
}

func must(b *testing.B, err error) {
	b.Helper()
	if err != nil {
		b.Fatal(err)
	}
}
