//go:build integration

package e2e

import (
	"context"
	"net/http"
	"strings"
	"testing"
	"time"

	fake "github.com/genietrail/genietrail/internal/fakeworkspace"
	"github.com/genietrail/genietrail/internal/jobs"
	"github.com/genietrail/genietrail/internal/page"
	"github.com/genietrail/genietrail/internal/postgres/pgtest"
	"github.com/genietrail/genietrail/internal/servicetest"
	"github.com/genietrail/genietrail/inventory"
)

// startTogether starts replicas at the same moment, so that on an empty database they also race to migrate it.
func startTogether(t *testing.T, databaseURL string, count int) (replicas []*servicetest.Service) {
	for range count {
		replicas = append(replicas, servicetest.Launch(t, []string{"serve"}, append(servicetest.Environment(databaseURL), debugLevel)...))
	}
	for _, replica := range replicas {
		replica.Ready()
	}
	return replicas
}

func TestLostMachinesWorkResumesThoughItHoldsLocks(t *testing.T) {
	t.Parallel()
	w, database := newWorkspace(t, fake.Options{}), servicetest.DurableURL(t) // a stuck write would hold up a shared server's DROP DATABASE
	w.addSpace(20, 0)
	link := newLink(t, database)
	lost := servicetest.Start(t, link.url)
	link.silenceAfter(`copy "trace_steps"`)
	w.connect(lost, inventory.Input{})
	lost.Await("it is in the middle of a write", patience, link.isSilent)
	lost.Kill()
	since := time.Now()
	servicetest.Start(t, database)
	store{t, database}.await(w.turnsSince(time.Time{}))
	t.Logf("the other replica had stored everything %s after the loss", time.Since(since).Round(time.Second))
}

func TestKilledReplicasRunResumesOnAnother(t *testing.T) {
	t.Parallel()
	w, database := newWorkspace(t, fake.Options{}), pgtest.URL(t)
	w.addSpace(30, 0)
	stalled, doomed := w.stallAfter(10), servicetest.Start(t, database)
	w.connect(doomed, inventory.Input{})
	doomed.Await("it is in the middle of a sync", patience, func() bool { return closed(stalled) })
	survivor := servicetest.Start(t, database)
	doomed.Kill()
	since := time.Now()
	w.Intercept(nil)
	var syncs page.List[jobs.Run]
	survivor.Get("/runs?kind=sync&state=running", &syncs)
	run := awaitRun(t, survivor, syncs.Items[0])
	t.Logf("the run had ended on the other replica %s after the kill", time.Since(since).Round(time.Second))
	if difference := (store{t, database}).difference(w.turnsSince(time.Time{})); difference != "" || run.TurnsImported != 30 {
		t.Errorf("the run imported %d turns: %s", run.TurnsImported, difference)
	}
}

func TestScheduleFiresOnceForAllReplicas(t *testing.T) {
	t.Parallel()
	const syncs = "runs WHERE kind = 'sync'"
	w, database := newWorkspace(t, fake.Options{}), store{t, pgtest.EmptyURL(t)}
	first := startTogether(t, database.url, 3)[0]
	w.connect(first, inventory.Input{SyncSchedule: new("* * * * * *")})
	first.Await("the schedule has fired several times", patience, func() bool { return database.count(syncs) >= 12 })
	// A second firing would join the waiting run, but would still use up a position.
	var firings, seconds int
	database.scan(&firings, "SELECT max(position) - min(position) FROM (SELECT * FROM "+syncs+" ORDER BY position LIMIT 12) r")
	database.scan(&seconds, "SELECT ceil(extract(epoch FROM max(created_at) - min(created_at)))::int FROM (SELECT * FROM "+syncs+" ORDER BY position LIMIT 12) r")
	if firings > seconds {
		t.Errorf("a schedule of every second fired %d times in %d s", firings, seconds)
	}
}

func TestCeilingHoldsForAllReplicasTogether(t *testing.T) {
	t.Parallel()
	const ceiling, spaces, old = 40, 4, 40
	w, database := newWorkspace(t, fake.Options{RecordArrivals: true}), pgtest.URL(t)
	for range spaces {
		w.addSpace(1, old)
	}
	first := servicetest.Start(t, database)
	conn := w.connect(first, inventory.Input{})
	first.Await("the first sync ends", patience, func() bool { return len(store{t, database}.turns()) == spaces && first.Idle() })
	first.Patch(conn, inventory.Input{MaxRequestsPerSecond: new(float64(ceiling))}, nil)
	w.ResetRequests()

	// Whichever replica is first takes a run. With the first one's workers for backfills all busy, the second must take some.
	second := servicetest.Start(t, database)
	var backfills []jobs.Run
	for i := range 12 {
		var run jobs.Run
		from := time.Now().Add(-8*day - time.Duration(i)*time.Hour)
		first.Post(conn+"/spaces/"+w.Spaces()[i%spaces].ID+"/backfill", map[string]time.Time{"from": from}, &run)
		backfills = append(backfills, run)
	}
	for _, run := range backfills {
		awaitRun(t, first, run)
	}
	for _, replica := range []*servicetest.Service{first, second} {
		replica.Await("each replica has done a backfill", patience, func() bool { return strings.Contains(replica.Log(), "backfill succeeded") })
	}
	// A busy machine delays a request between its slot and its arrival, so the window is longer than a second.
	const seconds, slack = 4, ceiling / 4
	arrivals, most := w.Requests().Arrivals, 0
	for start, end := 0, 0; end < len(arrivals); end++ {
		for arrivals[end].Sub(arrivals[start]) >= seconds*time.Second {
			start++
		}
		most = max(most, end-start+1)
	}
	t.Logf("at most %d of %d requests arrived within %d s, under a ceiling of %d a second", most, len(arrivals), seconds, ceiling)
	if most > seconds*ceiling+slack {
		t.Error("the ceiling was exceeded")
	}
}

func TestSIGTERMDrainsWhateverHangs(t *testing.T) {
	t.Parallel()
	const bar = 10 * time.Second
	for name, cutOff := range map[string]func(*servicetest.Database, *link){
		"stalled requests": func(*servicetest.Database, *link) {},
		"stopped database": func(d *servicetest.Database, _ *link) { d.Crash() },
		"silent database":  func(_ *servicetest.Database, l *link) { l.silence() },
	} {
		t.Run(name, func(t *testing.T) {
			w, database := newWorkspace(t, fake.Options{}), servicetest.NewDatabase(t)
			w.addSpace(10, 0)
			stalled, link := w.stallAfter(3), newLink(t, database.URL())
			s := servicetest.Start(t, link.url)
			w.connect(s, inventory.Input{})
			s.Await("a request is stalled", patience, func() bool { return closed(stalled) })
			cutOff(database, link)
			probe, giveUp := context.WithTimeout(t.Context(), time.Second)
			defer giveUp()
			if err := s.Call(probe, http.MethodGet, "/runs", nil, nil); err == nil && name != "stalled requests" {
				t.Fatal("the database still answers")
			}
			since := time.Now()
			err := s.Terminate()
			took := time.Since(since).Round(100 * time.Millisecond)
			t.Logf("it ended after %s", took)
			if err != nil || took > bar {
				t.Errorf("it ended with %v, and must end cleanly within %s", err, bar)
			}
		})
	}
}

func TestReplicasWorkBehindPgBouncer(t *testing.T) {
	t.Parallel()
	w, database := newWorkspace(t, fake.Options{}), pgtest.EmptyURL(t)
	spaces := []*fake.Space{w.addSpace(20, 10), w.addSpace(20, 10)}
	replicas := startTogether(t, pgtest.PgBouncer(t, database), 2)
	conn := w.connect(replicas[0], inventory.Input{SyncSchedule: new("@every 2s")})
	store{t, database}.await(w.turnsSince(time.Now().Add(-7 * day)))
	for i, space := range spaces {
		awaitRun(t, replicas[1-i], startRun(replicas[i], conn+"/spaces/"+space.ID+"/backfill"))
	}
	must(t, replicas[0].Terminate())
	w.start(spaces[0], 0)
	spaces[1].Conversations()[0].Turns()[0].Rate(fake.Down, marker)
	store{t, database}.await(w.turnsSince(time.Time{}))
	for _, replica := range replicas {
		if log := replica.Log(); strings.Contains(log, "SQLSTATE") {
			t.Errorf("a statement failed:\n%s", log)
		}
	}
}
