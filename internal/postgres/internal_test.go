package postgres

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	embedded "github.com/fergusstrange/embedded-postgres/v2"
	"go.uber.org/zap"

	"github.com/genietrail/genietrail/internal/postgres/internal/child"
)

func TestStartStopsAnOrphan(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	orphan, err := StartPrivate(t.Context(), dir, zap.NewNop())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = orphan.process.Stop(stopPatience, os.Kill) })
	// Closing our two locked files is what the death of this process would do.
	if err := errors.Join(orphan.releases[0](), orphan.releases[1]()); err != nil {
		t.Fatal(err)
	}
	server, err := StartPrivate(t.Context(), dir, zap.NewNop())
	if err != nil {
		t.Fatal(err)
	}
	<-orphan.Done()
	if err := server.Stop(); err != nil {
		t.Error(err)
	}
}

func TestFindWithoutAnInstall(t *testing.T) {
	home, err := child.OpenDir(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	defer home.Close()
	installed, err := machineInstalls().find(t.Context(), home, anyMajor, zap.NewNop())
	if err != nil {
		t.Fatal(err)
	}

	var asked embedded.PostgresVersion
	mirror := installs{download: embedded.ProviderFunc(func(_ context.Context, r embedded.BinaryRequest) (*embedded.Installation, error) {
		asked = r.Version
		return &embedded.Installation{Dir: filepath.Dir(installed), Release: func() error { return nil }}, nil
	})}
	if got, err := mirror.find(t.Context(), home, 16, zap.NewNop()); got != installed || err != nil || asked != embedded.V16 {
		t.Errorf("asked for %s and got %q, %v; want the cluster's version", asked, got, err)
	}

	for _, none := range []installs{{}, {download: embedded.DownloadProvider{CacheDir: t.TempDir(), Offline: true}}} {
		if _, err := none.find(t.Context(), home, anyMajor, zap.NewNop()); err == nil || !strings.Contains(err.Error(), " install postgresql") {
			t.Errorf("got %v, want the command to install it", err)
		}
	}
}

func TestURLWithAnUnescapedPasswordIsRefused(t *testing.T) {
	for _, password := range []string{"a@hunter2", "1/hunter2", "a@hunter2/b", "a@hunter2?b", "a@hunter2?b=c", "a@hunter2#b"} {
		config, err := parseURL("postgres://me:" + password + "@db.example.test/db")
		if err == nil && config.ConnConfig.Password != password {
			t.Errorf("the password %q became the host %q and the database %q", password, config.ConnConfig.Host, config.ConnConfig.Database)
		}
	}
}
