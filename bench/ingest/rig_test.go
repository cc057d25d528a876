//go:build bench && linux

package ingest

import (
	"fmt"
	"net/http/httptest"
	"syscall"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/genietrail/genietrail/internal/fakeworkspace"
	"github.com/genietrail/genietrail/internal/jobs"
	"github.com/genietrail/genietrail/internal/postgres/pgtest"
	"github.com/genietrail/genietrail/internal/servicetest"
	"github.com/genietrail/genietrail/inventory"
)

const (
	latency       = 50 * time.Millisecond
	liftedCeiling = 10_000.0
	allHistory    = "365d"
	patience      = time.Hour
	memoryTarget  = 150e6
)

// rig is a service process with a PostgreSQL and a simulated workspace of its own.
type rig struct {
	*servicetest.Service
	b           *testing.B
	databaseURL string
	pool        *pgxpool.Pool
	workspace   *fakeworkspace.Workspace
	connection  string // its path in the API
}

func newRig(b *testing.B, workspace *fakeworkspace.Workspace) *rig {
	r := &rig{b: b, databaseURL: servicetest.DurableURL(b), workspace: workspace}
	r.Service, r.pool = servicetest.Start(b, r.databaseURL), pgtest.Open(b, r.databaseURL)
	return r
}

// newWorkspace returns a workspace whose results never expire, so that a first load has every row to fetch.
func newWorkspace(opts fakeworkspace.Options) *fakeworkspace.Workspace {
	opts.Switches.ResultLifetime = fakeworkspace.Forever
	return fakeworkspace.New(opts)
}

func newEstate(spec fakeworkspace.EstateSpec, faults fakeworkspace.Faults) *fakeworkspace.Workspace {
	workspace := newWorkspace(fakeworkspace.Options{Faults: faults, RecordArrivals: true})
	fakeworkspace.NewEstate(workspace, spec)
	return workspace
}

// reference is the reference estate, times as large.
func reference(times int) fakeworkspace.EstateSpec {
	return fakeworkspace.EstateSpec{Spaces: scaled(100 * times), Conversations: scaled(20_000 * times), Users: scaled(300 * times)}
}

func serve(b *testing.B, workspace *fakeworkspace.Workspace) (host string) {
	server := httptest.NewServer(workspace)
	b.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
		if violations := workspace.Requests().Violations; len(violations) > 0 {
			b.Errorf("requests outside the read-only set: %v", violations)
		}
	})
	return server.URL
}

// connect connects the workspace and registers all its spaces.
func (r *rig) connect(in inventory.Input) {
	in.Host, in.Token, in.Policy = new(serve(r.b, r.workspace)), new(fakeworkspace.DefaultToken), new("auto_register")
	var conn struct{ ID string }
	r.Post("/connections", in, &conn)
	r.connection = "/connections/" + conn.ID
}

func (r *rig) awaitIdle() { r.Await("every run has ended", patience, r.Idle) }

// awaitRun fails the benchmark unless the run succeeds.
func (r *rig) awaitRun(run jobs.Run) {
	r.Await("the run has ended", patience, func() bool {
		r.Get("/runs/"+run.ID, &run)
		return run.State.Ended()
	})
	if run.State != jobs.Succeeded || run.Error != nil {
		r.b.Fatalf("a %s has %s, or left work undone", run.Kind, run.State)
	}
}

// cost is what some work took.
type cost struct {
	elapsed                               time.Duration
	serviceCPU, databaseCPU, workspaceCPU time.Duration
	requests                              int
	peakRSS                               int64 // of the service, since its start
}

func (c cost) cpu() string {
	return fmt.Sprintf("service %s, PostgreSQL %s, simulated workspace %s", seconds(c.serviceCPU), seconds(c.databaseCPU), seconds(c.workspaceCPU))
}

func (r *rig) measure(work func()) cost {
	service, database, own, requests := r.CPUTime(), servicetest.DatabaseCPUTime(r.b, r.pool), ownCPUTime(r.b), r.workspace.Requests().Total
	start := time.Now()
	work()
	return cost{
		elapsed: time.Since(start), serviceCPU: r.CPUTime() - service, databaseCPU: servicetest.DatabaseCPUTime(r.b, r.pool) - database,
		workspaceCPU: ownCPUTime(r.b) - own, requests: r.workspace.Requests().Total - requests, peakRSS: r.PeakRSS(),
	}
}

func ownCPUTime(b *testing.B) time.Duration {
	var usage syscall.Rusage
	must(b, syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

// firstLoad imports all history with the ceiling lifted, and checks it against what the workspace holds.
func (r *rig) firstLoad(resultRows int) cost {
	r.turnFeaturesOn()
	took := r.measure(func() {
		r.connect(inventory.Input{InitialReach: new(allHistory), MaxRequestsPerSecond: new(liftedCeiling), ResultRows: &resultRows})
		r.awaitIdle()
	})
	checkStore(r.b, r.pool, r.workspace, resultRows > 0)
	return took
}

func memoryFigure(where string, peakRSS int64) figure {
	return figure{measure: "Peak memory, " + where, value: megabytes(peakRSS), target: "under 150 MB", met: peakRSS < memoryTarget}
}
