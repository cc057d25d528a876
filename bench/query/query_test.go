//go:build bench

// Package query times every route, page and command of the real service, at 10,000 and at 1,000,000 simulated turns.
package query

import (
	"cmp"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/genietrail/genietrail/internal/postgres/pgtest"
	"github.com/genietrail/genietrail/internal/servicetest"
)

const (
	readRounds   = 20
	changeRounds = 5
	// patience ends the sampling of something slow early. Its p95 is then its slowest time.
	patience = 3 * time.Second
	// onlyVariable holds a regular expression, to run only the series in which it matches a line.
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
	missed := exportAll(b, url, only)
	s := &system{Service: servicetest.Start(b, url), pool: pgtest.Open(b, url)}
	s.viewerToken, s.cookie, s.binary = addViewer(b, s), signIn(b, s), servicetest.Binary(b)
	requireEverythingTimed(b, s)
	s.values = findValues(b, s, turns)

	start := time.Now()
	fmt.Printf("\n| Through | Request, at %d turns | p50 ms | p95 ms | Target ms | Service CPU ms | Reply kB |\n|---|---|---|---|---|---|---|\n", turns)
	for _, series := range allSeries() {
		if !slices.ContainsFunc(series, func(op operation) bool { return only.MatchString(op.line()) }) {
			continue
		}
		for i, result := range measure(b, s, series) {
			if !result.print(series[i]) {
				missed++
			}
		}
	}
	b.ReportMetric(time.Since(start).Seconds(), "timing-s")
	b.ReportMetric(float64(s.PeakRSS()>>20), "peak-MiB")
	b.ReportMetric(float64(missed), "targets-missed")
}

// allSeries makes a series of each read. The changes come last, so that the reads see the data as it was loaded.
func allSeries() [][]operation {
	return slices.Concat(slices.Collect(slices.Chunk(reads, 1)), changes)
}

func (op operation) line() string { return fmt.Sprintf("| %s | `%s` |", op.through.name, op.request) }

type timing struct {
	took []time.Duration
	cpu  time.Duration // the service's, without PostgreSQL's
	size int
}

// measure goes through a series once to warm the caches, and then times it round after round.
func measure(b *testing.B, s *system, series []operation) []timing {
	rounds := readRounds
	if len(series) > 1 {
		rounds = changeRounds
	}
	timings := make([]timing, len(series))
	playRound(b, s, series, slices.Clone(timings))
	for begin := time.Now(); rounds > 0 && time.Since(begin) < patience; rounds-- {
		playRound(b, s, series, timings)
	}
	return timings
}

func playRound(b *testing.B, s *system, series []operation, timings []timing) {
	s.values["unique"] = "bench_" + strings.ToLower(rand.Text()[:8])
	for i, op := range series {
		request, keepAs, keeps := strings.Cut(op.request, " => ")
		request = s.values.fill(request)
		cpu, start := s.CPUTime(), time.Now()
		reply, err := op.through.ask(b.Context(), s, request)
		timings[i] = timing{append(timings[i].took, time.Since(start)), timings[i].cpu + s.CPUTime() - cpu, len(reply)}
		if err == nil && keeps {
			s.values[keepAs], err = idIn(reply)
		}
		if err != nil {
			b.Fatalf("%s: %v", request, err)
		}
	}
	if len(series) > 1 {
		s.Await("the round's runs have ended", time.Minute, s.Idle)
	}
}

// idIn returns the id of an object, or of the first in a list.
func idIn(reply []byte) (string, error) {
	var object struct {
		ID    string
		Items []struct{ ID string }
	}
	if err := json.Unmarshal(reply, &object); err != nil || len(object.Items) == 0 {
		return object.ID, err
	}
	return object.Items[0].ID, nil
}

func (t timing) print(op operation) (met bool) {
	slices.Sort(t.took)
	percentile := func(percent int) time.Duration { return t.took[(len(t.took)*percent+99)/100-1] }
	met = op.target == unbounded || percentile(95) < op.target
	target := strconv.FormatInt(op.target.Milliseconds(), 10)
	if op.target == unbounded {
		target = "none"
	} else if !met {
		target += ", missed"
	}
	fmt.Printf("%s %.1f | %.1f | %s | %d | %.1f |\n", op.line(), percentile(50).Seconds()*1000, percentile(95).Seconds()*1000, target,
		t.cpu.Milliseconds()/int64(len(t.took)), float64(t.size)/1000)
	return met
}

func must(b *testing.B, err error) {
	b.Helper()
	if err != nil {
		b.Fatal(err)
	}
}
