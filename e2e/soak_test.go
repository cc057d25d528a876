//go:build integration

package e2e

import (
	"flag"
	"maps"
	"math/rand/v2"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/genietrail/genietrail/coverage"
	fake "github.com/genietrail/genietrail/internal/fakeworkspace"
	"github.com/genietrail/genietrail/internal/jobs"
	"github.com/genietrail/genietrail/internal/servicetest"
	"github.com/genietrail/genietrail/inventory"
)

var (
	soakSeed   = flag.Uint64("soak.seed", 1, "chooses the soak's traffic, its faults and their order")
	soakRounds = flag.Int("soak.rounds", 1, "how often the soak goes through all its strikes")
)

// everydayFaults leave out the 429, which has a strike of its own: a steady trickle would rightly slow the soak to a crawl.
var everydayFaults = []fake.Fault{
	fake.FaultServerError, fake.FaultDrop, fake.FaultStall, fake.FaultCutJSON, fake.FaultLoginRedirect, fake.FaultLoginPage, fake.FaultExpiredToken,
}

// soak is two replicas on one database and one workspace, with the means to make all three fail.
type soak struct {
	store
	random    *rand.Rand
	workspace *workspace
	database  *servicetest.Database
	replicas  []*servicetest.Service
	ended     []*servicetest.Service
	spared    int // this many of the replicas are no longer ended, so that what they leak adds up
}

func TestSoak(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t, fake.Options{Switches: fake.Switches{Paging: fake.Paging{MaxSize: 3, Only: []fake.Endpoint{fake.ListConversations}}}})
	for range 3 {
		w.addSpace(20, 30)
	}
	database := servicetest.NewDatabase(t)
	s := &soak{
		store: store{t, database.URL()}, random: rand.New(rand.NewPCG(*soakSeed, 0)),
		workspace: w, database: database, replicas: startTogether(t, database.URL(), 2),
	}
	// No walk of the whole list falls due and no full sync is asked for, since either would mend a wrong cursor. The budget
	// lets every sync revisit every conversation that it knows.
	conn := w.connect(s.replicas[0], inventory.Input{
		ScanSchedule: new("@every 3s"), SyncSchedule: new("@every 1s"), Overlap: new("1s"), RevisitBudget: new(100_000), MaxRequestsPerSecond: new(300.0),
	})
	s.replicas[0].Await("the spaces are registered", patience, func() bool { return s.count("genie_coverage WHERE registration = 'registered'") == 3 })
	s.setFaults(0.02, everydayFaults...)
	var backfills []jobs.Run
	for _, space := range w.Spaces() {
		backfills = append(backfills, startRun(s.replicas[1], conn+"/spaces/"+space.ID+"/backfill"))
	}

	stopTraffic := w.startTraffic(t.Context(), *soakSeed)
	for round := range *soakRounds {
		s.strikeAll()
		s.spared = min(round+1, 1)
	}
	stopTraffic()
	w.SetFaults(fake.Faults{})

	calm, want := time.Now(), w.turnsSince(time.Time{})
	s.await(want)
	t.Logf("%d turns were whole %s after the last fault. %d requests, %d processes ended, faults: %v",
		len(want), time.Since(calm).Round(time.Second), w.Requests().Total, len(s.ended), w.Requests().Faults)
	for _, run := range backfills {
		awaitRun(t, s.replicas[0], run)
	}
	s.wantHealthyCoverage(len(want))
	s.replicas[0].Patch(conn, inventory.Input{ScanPaused: new(true), SyncPaused: new(true)}, nil)
	s.wantNoLeaks()
	for _, process := range slices.Concat(s.ended, s.replicas) {
		wantCleanLog(t, process.Log(), servicetest.AdminToken, servicetest.SecretKey)
		if line := regexp.MustCompile(`.*(panic:|deadlock detected|duplicate key).*`).FindString(process.Log()); line != "" {
			t.Errorf("the log has: %s", line)
		}
	}
}

// strikeAll does each strike once, in a random order, and each while the replicas are at work.
func (s *soak) strikeAll() {
	strikes := map[string]func(){
		"SIGKILL":        func() { s.replace((*servicetest.Service).Kill, s.spared) },
		"SIGKILL again":  func() { s.replace((*servicetest.Service).Kill, 1) },
		"SIGTERM":        func() { s.replace(func(r *servicetest.Service) { must(s.t, r.Terminate()) }, 1) },
		"database stop":  func() { s.outage(s.database.Stop) },
		"database crash": func() { s.outage(s.database.Crash) },
		"throttling":     func() { s.burst(0.05, 1, fake.FaultThrottle) },
		"storm":          func() { s.burst(0.4, 5, everydayFaults...) },
		"login pages":    func() { s.burst(0.3, 30, fake.FaultLoginPage) },
	}
	names := slices.Sorted(maps.Keys(strikes))
	s.random.Shuffle(len(names), func(i, j int) { names[i], names[j] = names[j], names[i] })
	for _, name := range names {
		target := s.workspace.Requests().Total + 30 + s.random.IntN(150)
		s.replicas[0].Await("the work goes on", patience, func() bool { return s.workspace.Requests().Total >= target })
		s.t.Log(time.Now().Format(time.TimeOnly), name)
		strikes[name]()
	}
}

func (s *soak) setFaults(rate float64, kinds ...fake.Fault) {
	s.workspace.SetFaults(fake.Faults{Latency: 5 * time.Millisecond, Rate: rate, Kinds: kinds, Seed: s.random.Uint64(), Stall: time.Second})
}

// burst lasts until each kind of fault has struck so many times.
func (s *soak) burst(rate float64, times int, kinds ...fake.Fault) {
	before := s.workspace.Requests().Faults
	s.setFaults(rate, kinds...)
	s.replicas[0].Await("the faults have struck", patience, func() bool {
		now := s.workspace.Requests().Faults
		return !slices.ContainsFunc(kinds, func(kind fake.Fault) bool { return now[kind] < before[kind]+times })
	})
	s.setFaults(0.02, everydayFaults...)
}

func (s *soak) replace(end func(*servicetest.Service), i int) {
	end(s.replicas[i])
	s.ended, s.replicas[i] = append(s.ended, s.replicas[i]), servicetest.Start(s.t, s.url, debugLevel)
	s.hurryRescue()
}

// outage lasts until both replicas have noticed it.
func (s *soak) outage(stop func()) {
	stop()
	for _, replica := range s.replicas {
		replica.Await("it misses the database", patience, func() bool { return replica.Call(s.t.Context(), http.MethodGet, "/runs", nil, nil) != nil })
	}
	s.database.Start()
	s.hurryRescue()
}

// hurryRescue ages every heartbeat, so that the soak spends its time on work and not on waiting for a rescue. Now and then
// that takes a run from a replica that is alive, which must do no harm either.
func (s *soak) hurryRescue() {
	var aged int
	s.scan(&aged, `
		WITH aged AS (
			UPDATE runs SET alive_at = alive_at - interval '1 minute'
			WHERE id IN (SELECT id FROM runs WHERE state IN ('queued', 'running') FOR NO KEY UPDATE SKIP LOCKED) RETURNING 1)
		SELECT count(*) FROM aged`)
}

func (s *soak) wantHealthyCoverage(turns int) {
	var report coverage.Report
	s.replicas[0].Await("every space is healthy", patience, func() bool {
		s.replicas[0].Get("/coverage", &report)
		return report.Total.States[coverage.MonitoringActive] == len(s.workspace.Spaces()) && report.Connections[0].Status == inventory.StatusOK
	})
	if report.Total.Turns != int64(turns) {
		s.t.Errorf("the report counts %d turns, want %d", report.Total.Turns, turns)
	}
}

// wantNoLeaks ends the replicas, which have no more work scheduled, to see their goroutines.
func (s *soak) wantNoLeaks() {
	const ours = "pg_stat_activity WHERE application_name = 'genietrail'"
	first := s.replicas[0]
	first.Await("the runs have ended", patience, first.Idle)
	first.Await("no HTTP connection is left", patience, func() bool { return s.workspace.connections.Load() == 0 })
	first.Await("no transaction is left open", patience, func() bool { return s.count(ours+" AND xact_start < now() - interval '1 second'") == 0 })
	if open, most := s.count(ours), 17*len(s.replicas); open == 0 || open > most {
		s.t.Errorf("%d database connections are open, want 1 to %d", open, most)
	}
	if left := s.count("run_reads") + s.count("run_checkpoints"); left > 0 {
		s.t.Errorf("%d rows of checkpoints are left", left)
	}
	for _, replica := range s.replicas {
		wantNoStrayGoroutines(s.t, goroutines(replica))
	}
}

// wantNoStrayGoroutines allows none that belongs to a run or a request, and no pile of others that one line has started.
func wantNoStrayGoroutines(t *testing.T, stacks []string) {
	const pile = 6
	atWork := regexp.MustCompile(`genietrail/(sync|connector|internal/pace)\.|jobs\.\(\*(Runner|runWorker)\)|persistConn`)
	lasting := regexp.MustCompile(`app\.\(\*App\)\.repeat\(|created by github.com/riverqueue/`) // chores, and River's services
	creator := regexp.MustCompile(`created by .*\n\s*(\S+)`)
	started := map[string]int{}
	for _, stack := range stacks {
		if lasting.MatchString(stack) && !strings.Contains(stack, "jobs.(*runWorker)") {
			continue
		}
		line := creator.FindStringSubmatch(stack)[1]
		if started[line]++; started[line] == pile || atWork.MatchString(stack) {
			t.Errorf("a goroutine has leaked, one of %d or more from %s:\n%s", started[line], line, stack)
		}
	}
	if t.Logf("a replica ends with %d goroutines", len(stacks)); len(started) == 0 {
		t.Error("the dump shows no goroutines")
	}
}

// goroutines ends a process, and returns the stacks of its goroutines but for the runtime's own.
func goroutines(s *servicetest.Service) []string {
	_ = s.Signal(syscall.SIGQUIT)
	return slices.DeleteFunc(strings.Split(s.Log(), "\n\n"), func(stack string) bool {
		return !strings.Contains(stack, "\ncreated by ") || strings.Contains(stack, "\ncreated by runtime.")
	})
}
