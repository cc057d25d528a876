//go:build bench

package query

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"go.uber.org/zap"
	"golang.org/x/sync/errgroup"

	"github.com/genietrail/genietrail/internal/access"
	"github.com/genietrail/genietrail/internal/app"
	"github.com/genietrail/genietrail/internal/check"
	"github.com/genietrail/genietrail/internal/fakeworkspace"
	"github.com/genietrail/genietrail/internal/postgres"
	"github.com/genietrail/genietrail/internal/postgres/pgtest"
	"github.com/genietrail/genietrail/internal/secret"
	"github.com/genietrail/genietrail/internal/servicetest"
	"github.com/genietrail/genietrail/internal/trace"
	"github.com/genietrail/genietrail/inventory"
	"github.com/genietrail/genietrail/migrations"
)

const (
	workspaces         = 5
	spacesPerWorkspace = 60
	// parts is the number of estates that make up the history. Each covers the whole year, so that the table is in no
	// order of time, as after many backfills.
	parts     = 20
	batchSize = 500
	loaders   = 3
	// keepVariable names a directory in which loaded databases are kept for the next run.
	keepVariable = "GENIETRAIL_BENCH_DATA"
)

// loadedDatabase returns the address of a database that holds the given number of turns.
func loadedDatabase(b *testing.B, turns int) string {
	if os.Getenv(keepVariable) == "" {
		url := servicetest.DurableURL(b)
		load(b, url, turns)
		return url
	}
	dir := filepath.Join(os.Getenv(keepVariable), strconv.Itoa(turns))
	marker := filepath.Join(dir, "loaded")
	_, missing := os.Stat(dir)
	if kept, _ := os.ReadFile(marker); missing == nil && string(kept) != schemaHash(b) {
		b.Fatalf("%s is half loaded, or was loaded under other migrations: delete it", dir)
	}
	must(b, os.MkdirAll(dir, 0o755))
	server, err := postgres.StartPrivate(b.Context(), dir, zap.NewNop())
	must(b, err)
	b.Cleanup(func() { must(b, server.Stop()) })
	if missing != nil {
		load(b, server.URL(), turns)
		must(b, os.WriteFile(marker, []byte(schemaHash(b)), 0o600))
	}
	return server.URL()
}

func schemaHash(b *testing.B) string {
	names, err := fs.Glob(migrations.FS, "*.sql")
	must(b, err)
	hash := sha256.New()
	for _, name := range names {
		content, err := fs.ReadFile(migrations.FS, name)
		must(b, err)
		hash.Write(content)
	}
	return fmt.Sprintf("%x", hash.Sum(nil))
}

func load(b *testing.B, url string, turns int) {
	ctx, pool, start := b.Context(), pgtest.Open(b, url), time.Now()
	exec := func(statement string) {
		_, err := pool.Exec(ctx, statement)
		must(b, err)
	}
	must(b, postgres.Migrate(ctx, pool))
	service, spaces := register(b, pool)

	// Building the indexes in one go shortens the wait. The last part goes into live ones.
	var searchIndex, otherIndexes, drop string
	must(b, pool.QueryRow(ctx, `
		SELECT pg_get_indexdef('traces_search'::regclass),
		       string_agg(pg_get_indexdef(indexrelid), ';') FILTER (WHERE indexrelid <> 'traces_search'::regclass),
		       'DROP INDEX ' || string_agg(indexrelid::regclass::text, ',')
		FROM pg_index WHERE indrelid IN ('traces'::regclass, 'check_results'::regclass) AND NOT indisprimary`).Scan(&searchIndex, &otherIndexes, &drop))
	exec(drop)
	var work errgroup.Group
	work.SetLimit(loaders)
	for part := range parts - 1 {
		work.Go(func() error { return loadPart(b, pool, part, turns/parts, spaces[part%workspaces]) })
	}
	must(b, work.Wait())
	work.Go(func() error {
		_, err := pool.Exec(ctx, "SET LOCAL maintenance_work_mem = '512MB';"+searchIndex)
		return err
	})
	exec(otherIndexes)
	exec("ANALYZE check_results")
	must(b, service.Settle(ctx))
	must(b, work.Wait())
	exec("VACUUM ANALYZE")
	must(b, loadPart(b, pool, parts-1, turns/parts, spaces[workspaces-1]))
	must(b, service.Settle(ctx))
	exec("CHECKPOINT")
	fmt.Printf("loaded %d turns in %s\n", turns, time.Since(start).Round(time.Second))
}

// register connects the workspaces, which hold spaces but no conversations, and pauses them for good.
func register(b *testing.B, pool *pgxpool.Pool) (*app.App, [][]inventory.Space) {
	ctx := b.Context()
	key, err := secret.ParseKey(servicetest.SecretKey)
	must(b, err)
	service, err := app.New(ctx, app.Config{Pool: pool, Now: time.Now, Log: zap.NewNop(), Key: key, AdminToken: servicetest.AdminToken})
	must(b, err)
	b.Cleanup(service.Close)
	registered := make([][]inventory.Space, workspaces)
	for w := range registered {
		workspace := fakeworkspace.New(fakeworkspace.Options{WorkspaceID: strconv.Itoa(4815162342108421 + w)})
		for i := range spacesPerWorkspace * (w + 1) {
			// Simulated workspaces all give the same ids in the same order, and real ones share none.
			if space := workspace.AddSpace(fakeworkspace.SpaceSpec{Title: fmt.Sprintf("Simulated %03d", i)}); i < spacesPerWorkspace*w {
				space.Trash()
			}
		}
		server := httptest.NewServer(workspace)
		b.Cleanup(server.Close)
		conn, err := service.Connect(ctx, access.Operator(), inventory.Input{
			Host: &server.URL, Token: new(fakeworkspace.DefaultToken), Policy: new("auto_register"), MaxRequestsPerSecond: new(10_000.0),
		})
		must(b, err)
		must(b, service.Settle(ctx))
		_, err = service.UpdateConnection(ctx, access.Operator(), conn.ID, inventory.Input{ScanPaused: new(true), SyncPaused: new(true)})
		must(b, err)
		registered[w], err = inventory.SpacesIn(ctx, pool, conn.ID)
		must(b, err)
	}
	return service, registered
}

func loadPart(b *testing.B, pool *pgxpool.Pool, part, turns int, spaces []inventory.Space) error {
	ctx, store := b.Context(), trace.NewStore(pool, time.Now)
	check.New(check.Config{Pool: pool, Now: time.Now, Traces: store}) // it checks what the store writes
	traces, names := simulate(part, turns, spaces)
	for batch := range slices.Chunk(traces, batchSize) {
		if err := pgx.BeginFunc(ctx, pool, func(tx pgx.Tx) error {
			_, err := store.Write(ctx, tx, trace.Batch{Added: batch})
			return err
		}); err != nil {
			return err
		}
	}
	unnamed, err := store.Unnamed(ctx, spaces[0].WorkspaceID)
	for _, id := range unnamed {
		if err == nil {
			err = store.SetName(ctx, spaces[0].WorkspaceID, id, names[id], 0)
		}
	}
	return err
}
