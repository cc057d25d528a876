//go:build integration

package e2e

import (
	"strings"
	"testing"
	"time"

	fake "github.com/genietrail/genietrail/internal/fakeworkspace"
	"github.com/genietrail/genietrail/internal/postgres/pgtest"
	"github.com/genietrail/genietrail/internal/secret"
	"github.com/genietrail/genietrail/internal/servicetest"
	"github.com/genietrail/genietrail/inventory"
)

func TestGeneratedKeyIsRotatedAndLost(t *testing.T) {
	t.Parallel()
	w, in := newWorkspace(t, fake.Options{}), privateAt(t, servicetest.DataDir(t))
	w.addSpace(2, 0)
	sh, rotate := newShell(t, "GENIETRAIL_DATA_DIR="+in.dir), documented(t, "keys.md", "A generated key")
	sh.wantRefusal(rotate, "there is no private database")
	in.start()
	conn := w.connect(in.Service, inventory.Input{})
	in.await(w.turnsSince(time.Time{}))
	sh.wantRefusal(rotate, "stop it first")

	for _, step := range []struct{ name, script string }{
		{"a whole rotation", rotate},
		{"one cut short before the database changed", `echo ` + secret.NewKey() + ` > "$GENIETRAIL_DATA_DIR/secret-key.next"`},
		{"one cut short after it", `cd "$GENIETRAIL_DATA_DIR"; cp secret-key was; genietrail key rotate; mv secret-key secret-key.next; mv was secret-key`},
	} {
		must(t, in.Terminate())
		before := in.file("secret-key")
		sh.run(step.script)
		in.start()
		wantSyncing(w, conn, in.Service, in.store)
		retired := sh.run(`cd "$GENIETRAIL_DATA_DIR"; test ! -e secret-key.next; cat secret-key.until-*`)
		if in.file("secret-key") == before || !strings.Contains(retired, before) {
			t.Errorf("after %s the key is the same, or the old one is gone", step.name)
		}
	}

	must(t, in.Terminate())
	reset := documented(t, "keys.md", "If the key is lost")
	if said := sh.run(reset); !strings.Contains(said, "none was dropped") {
		t.Errorf("a reset with the right key said %q", said)
	}
	sh.run(`rm "$GENIETRAIL_DATA_DIR"/secret-key*`)
	sh.wantRefusal("genietrail serve --listen 127.0.0.1:0", "secret-key is not the key", "GENIETRAIL_OLD_SECRET_KEY", "genietrail key reset")
	sh.wantRefusal("genietrail key reset", "nothing was changed")
	sh.run(reset)
	w.start(w.Spaces()[0], 0)
	in.start()
	sh = sh.with("GENIETRAIL_URL="+in.URL, "DATABRICKS_TOKEN="+fake.DefaultToken)
	sh.wantRefusal("genietrail sync", "lost with the secret key")
	sh.run("genietrail connections set --credential")
	in.await(w.turnsSince(time.Time{}))
	if rotations, resets := in.count("audit_log WHERE action = 'secret_key.rotate'"), in.count("audit_log WHERE action = 'secret_key.reset'"); rotations != 3 || resets != 1 {
		t.Errorf("the audit log has %d rotations and %d resets", rotations, resets)
	}
}

func TestOwnKeyIsRotatedUnderRunningReplicas(t *testing.T) {
	t.Parallel()
	w, db := newWorkspace(t, fake.Options{}), store{t, pgtest.URL(t)}
	w.addSpace(2, 0)
	running := servicetest.Start(t, db.url)
	conn := w.connect(running, inventory.Input{})
	db.await(w.turnsSince(time.Time{}))
	second, third := secret.NewKey(), secret.NewKey()
	replaceWith := func(next *servicetest.Service) {
		t.Helper()
		if err := running.Wait(); err == nil || !strings.Contains(running.Log(), "restart this replica") {
			t.Errorf("the replica on the old key ended with %v", err)
		}
		wantCleanLog(t, running.Log()+next.Log(), servicetest.SecretKey, second, third)
		running = next
		wantSyncing(w, conn, running, db)
	}

	sh := newShell(t, servicetest.Environment(db.url)...)
	sh.wantRefusal("genietrail key rotate", "GENIETRAIL_OLD_SECRET_KEY")
	sh.run(`printf '%s\r\n' ` + second + " > new-key\n" + documented(t, "keys.md", "A key of your own"))
	replaceWith(servicetest.Start(t, db.url, "GENIETRAIL_SECRET_KEY="+second))
	replaceWith(servicetest.Start(t, db.url, "GENIETRAIL_SECRET_KEY="+third, "GENIETRAIL_OLD_SECRET_KEY="+second))
}
