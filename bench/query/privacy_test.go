//go:build bench

package query

import (
	"fmt"
	"testing"
	"time"

	"go.uber.org/zap"

	"github.com/genietrail/genietrail/internal/access"
	"github.com/genietrail/genietrail/internal/app"
	"github.com/genietrail/genietrail/internal/postgres/pgtest"
	"github.com/genietrail/genietrail/internal/privacy"
	"github.com/genietrail/genietrail/internal/secret"
	"github.com/genietrail/genietrail/internal/servicetest"
)

// BenchmarkPrivacy times each way of deleting, one after the other, on a database of its own.
func BenchmarkPrivacy(b *testing.B) {
	const turns = 100_000
	url := servicetest.DurableURL(b)
	load(b, url, turns)
	ctx, pool, admin := b.Context(), pgtest.Open(b, url), access.Operator()
	key, err := secret.ParseKey(servicetest.SecretKey)
	must(b, err)
	service, err := app.New(ctx, app.Config{Pool: pool, Now: time.Now, Log: zap.NewNop(), Key: key, AdminToken: servicetest.AdminToken})
	must(b, err)
	b.Cleanup(service.Close)
	timed := func(what string, ask func() (turns int64, err error)) {
		start := time.Now()
		turns, err := ask()
		must(b, err)
		replied := time.Since(start)
		must(b, service.Settle(ctx))
		fmt.Printf("| %s | %d | %d | %.1f |\n", what, turns, replied.Milliseconds(), time.Since(start).Seconds())
	}
	change := func(what string, c privacy.Change) {
		timed(what, func() (int64, error) {
			c.AllProjects = true
			effect, err := service.ChangePrivacy(ctx, admin, c)
			return effect.TurnsToDelete + effect.TurnsLosingRows + effect.TurnsToMask, err
		})
	}

	fmt.Printf("\n| At %d turns | Turns | Reply ms | Done s |\n|---|---|---|---|\n", turns)
	var busiest string
	var theirs int64
	must(b, pool.QueryRow(ctx, "SELECT user_id, count(*) FROM traces GROUP BY 1 ORDER BY 2 DESC LIMIT 1").Scan(&busiest, &theirs))
	timed("Erase the busiest asker", func() (int64, error) {
		_, err := service.Erase(ctx, admin, busiest)
		return theirs, err
	})
	change("Set a retention that deletes nothing", privacy.Change{Retention: new("3650d"), RowsRetention: new("3650d"), FollowDeletions: new(true)})
	change("Mask what is stored", privacy.Change{MaskSensitive: new(true)})
	change("Keep turns for 180 days", privacy.Change{Retention: new("180d")})
	change("Keep rows for 30 days", privacy.Change{RowsRetention: new("30d")})
	change("Keep turns for an hour", privacy.Change{Retention: new("1h")})
}
