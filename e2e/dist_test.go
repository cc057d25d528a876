//go:build dist

package e2e

import (
	"bufio"
	"debug/buildinfo"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"
)

const (
	module      = "github.com/genietrail/genietrail"
	testVersion = "v0.0.1-dist.test"
)

func checkout(t *testing.T) string {
	dir, err := filepath.Abs("..")
	if err != nil {
		t.Fatal(err)
	}
	return dir
}

// bash runs a script in a directory outside the checkout.
func bash(t *testing.T, dir, script string) (string, error) {
	cmd := exec.Command("bash", "-euc", script)
	cmd.Dir, cmd.Env = dir, append(os.Environ(), "CHECKOUT="+checkout(t), "MODULE="+module, "VERSION="+testVersion)
	output, err := cmd.CombinedOutput()
	return strings.TrimSpace(string(output)), err
}

func mustBash(t *testing.T, dir, script string) string {
	t.Helper()
	output, err := bash(t, dir, script)
	if err != nil {
		t.Fatalf("%s\ngave %v:\n%s", script, err, output)
	}
	return output
}

func wantDemo(t *testing.T, dir string) {
	t.Helper()
	if got := mustBash(t, dir, "./genietrail version"); got != testVersion {
		t.Errorf("the version is %q", got)
	}
	demo := exec.Command("./genietrail", "demo", "--listen", "127.0.0.1:0")
	demo.Dir, demo.Env, demo.Stderr = dir, []string{"PATH=" + os.Getenv("PATH"), "HOME=" + dir}, os.Stderr
	output, err := demo.StdoutPipe()
	if err == nil {
		err = demo.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	defer time.AfterFunc(2*time.Minute, func() { _ = demo.Process.Kill() }).Stop()
	var said, settings string
	for lines := bufio.NewScanner(output); !strings.Contains(said, "Ctrl-C") && lines.Scan(); {
		if said += lines.Text() + "\n"; strings.Contains(lines.Text(), "export GENIETRAIL_URL") {
			settings = lines.Text()
		}
	}
	served, err := bash(t, dir, settings+`; ./genietrail traces --json; curl -sfL "$GENIETRAIL_URL"`)
	if err != nil || !strings.Contains(said, "monitoring_active") || !strings.Contains(served, `"question"`) || !strings.Contains(served, "<html") {
		t.Errorf("the demo said:\n%s\nand served (%v):\n%.500s", said, err, served)
	}
	_ = demo.Process.Signal(os.Interrupt)
	if err := demo.Wait(); err != nil {
		t.Errorf("the demo ended with %v", err)
	}
}

func TestDistArchiveRunsTheDemo(t *testing.T) {
	dir := t.TempDir()
	mustBash(t, dir, `make -C "$CHECKOUT" dist DIST="$PWD" PLATFORMS=`+runtime.GOOS+"/"+runtime.GOARCH+`
		shasum -a 256 -c SHA256SUMS
		tar xzf genietrail_"$VERSION"_*.tar.gz --strip-components 1
		ls README.md CHANGELOG.md docs/running.md deploy/systemd/genietrail.service`)
	wantDemo(t, dir)

	built, err := buildinfo.ReadFile(filepath.Join(dir, "genietrail"))
	if err != nil {
		t.Fatal(err)
	}
	components := []string{"Go " + built.GoVersion + ":", "htmx-"}
	for _, dep := range built.Deps {
		components = append(components, dep.Path+" "+dep.Version+":")
	}
	notices := mustBash(t, dir, "cat THIRD-PARTY-NOTICES.txt")
	for _, component := range components {
		if !strings.Contains(notices, "======== "+component) {
			t.Errorf("the notices lack %s", component)
		}
	}
}

// The clone stands in for the public repository. The module cache is a new one, filled from the machine's.
func TestDistGoInstallRunsTheDemo(t *testing.T) {
	dir := t.TempDir()
	mustBash(t, dir, `export GIT_CONFIG_GLOBAL="$PWD/gitconfig"
		git clone -q --bare --no-tags "$CHECKOUT" clone.git
		git -C clone.git tag "$VERSION"
		git config --global "url.file://$PWD/clone.git.insteadOf" "https://$MODULE"
		export GOPROXY="file://$(go env GOMODCACHE)/cache/download,$(go env GOPROXY)"
		GIT_ALLOW_PROTOCOL=file GOPRIVATE="${MODULE%/*}" GOSUMDB=off GOMODCACHE="$PWD/modules" GOBIN="$PWD" \
			go install -modcacherw -trimpath "$MODULE/cmd/genietrail@$VERSION"`)
	wantDemo(t, dir)
}

func TestDistRefusesWhatHasNoLicence(t *testing.T) {
	dir := t.TempDir()
	mustBash(t, dir, `mkdir dep third-party
		printf 'module example.test/app\ngo 1.26\nrequire example.test/dep v1.0.0\nreplace example.test/dep => ./dep\n' > go.mod
		printf 'package main\nimport (_ "embed"; _ "example.test/dep")\n//go:embed third-party/lib-1.js\nvar js string\nfunc main() {}\n' > main.go
		echo 'module example.test/dep' > dep/go.mod; echo 'package dep' > dep/dep.go
		echo 'a notice to keep' > dep/NOTICE; touch third-party/lib-1.js`)
	const notices = `"$CHECKOUT/scripts/notices" .`
	for _, step := range [][2]string{{"example.test/dep v1.0.0", "dep/LICENSE"}, {"lib-1.js", "third-party/lib.LICENSE"}} {
		if said, err := bash(t, dir, notices+" >/dev/null"); err == nil || !strings.Contains(said, step[0]+" has no licence file") {
			t.Errorf("without %s it ended with %v and said %q", step[1], err, said)
		}
		mustBash(t, dir, "echo terms > "+step[1])
	}
	if !strings.Contains(mustBash(t, dir, notices), "a notice to keep") {
		t.Error("the NOTICE file was left out")
	}
}
