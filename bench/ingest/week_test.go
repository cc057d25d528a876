//go:build bench && linux

package ingest

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"go.uber.org/zap"

	"github.com/genietrail/genietrail/connector"
	"github.com/genietrail/genietrail/internal/access"
	"github.com/genietrail/genietrail/internal/app"
	"github.com/genietrail/genietrail/internal/apptest"
	"github.com/genietrail/genietrail/internal/fakeworkspace"
	"github.com/genietrail/genietrail/internal/postgres"
	"github.com/genietrail/genietrail/internal/postgres/pgtest"
	"github.com/genietrail/genietrail/internal/secret"
	"github.com/genietrail/genietrail/internal/servicetest"
	"github.com/genietrail/genietrail/inventory"
)

// The defaults of a connection.
const (
	syncEvery  = 15 * time.Minute
	revisitMax = 24 * time.Hour
)

// week is the service in this process and in virtual time, under an estate's traffic.
type week struct {
	b         *testing.B
	clock     *apptest.Clock
	app       *app.App
	pool      *pgxpool.Pool
	workspace *fakeworkspace.Workspace
	estate    *fakeworkspace.Estate

	requests []int                  // of each sync, with those of a scan that fell due with it
	pending  []fakeworkspace.Change // not yet seen in the store
	delays   []time.Duration        // from each of the others until the sync that stored it
}

// BenchmarkWeek keeps the whole reference estate at any scale, since the targets depend on its size, and shortens the week.
func BenchmarkWeek(b *testing.B) {
	background.Wait()
	w := newWeek(b)
	baseline, err := runBaseline(w.workspace) // at the start, when it is cheapest
	must(b, err)
	for range scaled(7*24*time.Hour) / syncEvery {
		w.clock.Advance(syncEvery)
		w.pending = append(w.pending, w.estate.Play(w.clock.Now())...)
		w.requests = append(w.requests, w.sync())
	}
	for len(w.pending) > 0 && w.clock.Now().Sub(w.pending[0].At) <= revisitMax { // the last changes get their time too
		w.clock.Advance(syncEvery)
		w.sync()
	}
	w.reportRequests(int(baseline.requests.Load()))
	w.reportFreshness()
	if len(w.pending) == 0 {
		checkStore(b, w.pool, w.workspace, true)
	}
}

func newWeek(b *testing.B) *week {
	w := &week{b: b, clock: apptest.NewClock(), pool: pgtest.Open(b, servicetest.DurableURL(b))}
	w.workspace = newWorkspace(fakeworkspace.Options{Now: w.clock.Now})
	w.estate = fakeworkspace.NewEstate(w.workspace, fakeworkspace.EstateSpec{})
	must(b, postgres.Migrate(b.Context(), w.pool))
	key, err := secret.ParseKey(servicetest.SecretKey)
	must(b, err)
	w.app, err = app.New(b.Context(), app.Config{
		Pool: w.pool, Now: w.clock.Now, Log: zap.NewNop(), Key: key, AdminToken: servicetest.AdminToken, Connector: connector.Options{Now: w.clock.Now},
	})
	must(b, err)
	b.Cleanup(w.app.Close)
	_, err = w.app.Connect(b.Context(), access.Operator(), inventory.Input{
		Host: new(serve(b, w.workspace)), Token: new(fakeworkspace.DefaultToken), Policy: new("auto_register"),
		InitialReach: new(allHistory), MaxRequestsPerSecond: new(liftedCeiling),
	})
	must(b, err)
	must(b, w.app.Settle(b.Context()))
	return w
}

// sync does the work that is due, notes which changes it stored, and returns its requests.
func (w *week) sync() (requests int) {
	w.workspace.ResetRequests()
	must(w.b, w.app.Settle(w.b.Context()))
	conversations := make([]string, len(w.pending))
	for i, change := range w.pending {
		conversations[i] = change.Turn.Conversation.ID
	}
	ratings := map[string]string{}
	var id, rating string
	rows, _ := w.pool.Query(w.b.Context(), `SELECT message_id, coalesce(rating, '') FROM genie_turns WHERE conversation_id = ANY ($1)`, conversations)
	_, err := pgx.ForEachRow(rows, []any{&id, &rating}, func() error {
		ratings[id] = rating
		return nil
	})
	must(w.b, err)
	w.pending = slices.DeleteFunc(w.pending, func(change fakeworkspace.Change) bool {
		rating, stored := ratings[change.Turn.ID]
		if stored = stored && (change.Kind != fakeworkspace.Rated || rating == ratingName(change.Turn.Truth().Rating)); stored {
			w.delays = append(w.delays, w.clock.Now().Sub(change.At))
		}
		return stored
	})
	return w.workspace.Requests().Total
}

func (w *week) reportRequests(baseline int) {
	slices.Sort(w.requests)
	total := 0
	for _, requests := range w.requests {
		total += requests
	}
	mean, median, largest := total/len(w.requests), w.requests[len(w.requests)/2], slices.Max(w.requests)
	table.add(figure{
		fmt.Sprintf("Requests of a steady sync, mean of %d", len(w.requests)), fmt.Sprintf("%s, %.1fx fewer", count(mean), ratio(baseline, mean)),
		count(baseline), "20x fewer", ratio(baseline, mean) >= 20,
	})
	table.add(figure{
		"The largest of those syncs", fmt.Sprintf("%s, %.2fx the median", count(largest), ratio(largest, median)),
		"median: " + count(median), "at most 2x", largest <= 2*median,
	})
}

func (w *week) reportFreshness() {
	slices.Sort(w.delays)
	changes := len(w.delays) + len(w.pending)
	prompt, _ := slices.BinarySearch(w.delays, syncEvery+1)
	table.add(figure{
		measure: "Changes stored by the next sync", value: fmt.Sprintf("%s of %s", percent(ratio(prompt, changes)), count(changes)),
		target: "97%", met: ratio(prompt, changes) >= 0.97,
	})
	longest := slices.Max(w.delays)
	table.add(figure{
		measure: "The longest wait of a change", value: fmt.Sprintf("%.1f h; %d never stored", longest.Hours(), len(w.pending)),
		target: "within `revisit_max`, 24 h", met: longest <= revisitMax && len(w.pending) == 0,
	})
}
