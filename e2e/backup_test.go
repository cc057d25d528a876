//go:build integration

package e2e

import (
	"path/filepath"
	"strings"
	"testing"
	"time"

	fake "github.com/genietrail/genietrail/internal/fakeworkspace"
	"github.com/genietrail/genietrail/internal/postgres/pgtest"
	"github.com/genietrail/genietrail/internal/servicetest"
	"github.com/genietrail/genietrail/inventory"
)

// privateAt is a service on a private database, with no workspace in its environment. It is not started.
func privateAt(t *testing.T, dir string) *installation {
	return &installation{
		store: store{t, "postgres://genietrail@/genietrail?host=" + filepath.Join(dir, "postgres")},
		dir:   dir, args: []string{"serve", "--data-dir", dir},
	}
}

// wantSyncing adds a turn, and syncs until the store equals the workspace.
func wantSyncing(w *workspace, conn string, s *servicetest.Service, db store) {
	db.t.Helper()
	w.start(w.Spaces()[0], 0)
	awaitRun(db.t, s, startRun(s, conn+"/sync"))
	db.await(w.turnsSince(time.Time{}))
}

func TestBackupRestoreAndMoveAsDocumented(t *testing.T) {
	t.Parallel()
	const old, countAsAnalyst = 30, `psql "$(genietrail sql-url 2>/dev/null)" -Atc 'SELECT count(*) > 30 FROM genie_turns'`
	w, first := newWorkspace(t, fake.Options{}), privateAt(t, servicetest.DataDir(t))
	space := w.addSpace(3, old)
	first.start()
	conn := w.connect(first.Service, inventory.Input{})
	first.await(w.turnsSince(time.Now().Add(-7 * day)))
	first.Await("the first syncs end", patience, first.Idle)
	sh := newShell(t, "GENIETRAIL_DATA_DIR="+first.dir)
	sh.with("GENIETRAIL_URL=" + first.URL).run("genietrail sql-url")

	t.Log("a backup is taken in the middle of a backfill, and the service goes on after it")
	w.stallAfter(old / 3)
	backfill := startRun(first.Service, conn+"/spaces/"+space.ID+"/backfill")
	first.Await("part of the backfill is stored", patience, func() bool {
		first.Get("/runs/"+backfill.ID, &backfill)
		return backfill.ConversationsRead >= old/3
	})
	sh.run(documented(t, "backup.md", "Back it up"))
	sh.run("umask 022; genietrail db pg_dump --file careless.dump")
	if modes := sh.run("ls -l genietrail.dump careless.dump secret-key admin-token | cut -c1-10 | uniq"); modes != "-rw-------" {
		t.Errorf("the backup's modes are %s", modes)
	}
	restore := documented(t, "backup.md", "Restore it")
	sh.wantRefusal(restore, "already exists")
	must(t, first.Terminate())
	w.Intercept(nil)
	first.start()
	wantSyncing(w, conn, first.Service, first.store)
	must(t, first.Terminate())

	t.Log("restored elsewhere, it catches up")
	second := privateAt(t, filepath.Join(servicetest.DataDir(t), "new"))
	sh = sh.with("GENIETRAIL_DATA_DIR=" + second.dir)
	sh.wantRefusal(documented(t, "backup.md", "Back it up"), "there is no private database")
	sh.wantRefusal(strings.ReplaceAll("head -c $(($(wc -c < genietrail.dump) - 2000)) genietrail.dump > cut\n"+restore, "comments genietrail.dump", "comments cut"), "end of file")
	sh.run(restore)
	second.start()
	if backfill = awaitRun(t, second.Service, backfill); backfill.TurnsImported != old || second.Token != first.Token {
		t.Errorf("the backfill imported %d turns, want %d; or the admin token changed", backfill.TurnsImported, old)
	}
	wantSyncing(w, conn, second.Service, second.store)
	if sh.with("GENIETRAIL_URL="+second.URL).run(countAsAnalyst) != "t" {
		t.Error("the SQL login does not see the turns")
	}

	t.Log("stopped, it moves to a server where it is no superuser")
	must(t, second.Terminate())
	sh.run(documented(t, "backup.md", "Back it up"))
	server := servicetest.DurableURL(t)
	sh.with("SERVER=" + server).run(`psql "$SERVER" -v ON_ERROR_STOP=1 -c "CREATE ROLE tenant LOGIN CREATEROLE PASSWORD 'p'" \
		-c 'CREATE DATABASE moved OWNER tenant' -c 'CREATE DATABASE again OWNER tenant' -c '\c again' -c 'CREATE EXTENSION pg_trgm'`)
	for _, database := range []string{"moved", "again"} {
		url := strings.Replace(server, "genietrail@/genietrail", "tenant:p@/"+database, 1)
		sh = sh.with("GENIETRAIL_DATABASE_URL=" + url)
		sh.run(documented(t, "backup.md", "Restore into it"))
		start := strings.Replace(documented(t, "backup.md", "Moving to an external database"), "genietrail serve", "env | grep ^GENIETRAIL_", 1)
		service := servicetest.Launch(t, []string{"serve"}, strings.Split(sh.run(start), "\n")...).Ready()
		service.Token = first.Token
		wantSyncing(w, conn, service, store{t, url})
		if database == "moved" && sh.with("GENIETRAIL_URL="+service.URL).run(countAsAnalyst) != "t" {
			t.Error("the SQL login does not see the turns")
		}
		sh.wantRefusal("genietrail db pg_dump", "GENIETRAIL_DATABASE_URL names another")
		sh.run(documented(t, "backup.md", "Dump it"))
		must(t, service.Terminate())
	}
}

func TestBackupOfANewerReleaseIsRefused(t *testing.T) {
	t.Parallel()
	for _, upgrade := range []string{
		"INSERT INTO goose_db_version (version_id, is_applied) VALUES (9999, true)",
		"INSERT INTO river_migration (line, version) VALUES ('main', 9999)",
	} {
		sh := newShell(t, append(servicetest.Environment(pgtest.URL(t)), "UPGRADE="+upgrade)...)
		sh.run(`psql "$GENIETRAIL_DATABASE_URL" -c "$UPGRADE"`)
		for _, command := range []string{"serve --listen 127.0.0.1:0", "key reset --yes"} {
			sh.wantRefusal("genietrail "+command, "a newer genietrail has upgraded this database")
		}
	}
}
