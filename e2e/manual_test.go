//go:build integration

package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/genietrail/genietrail/internal/servicetest"
)

// documented returns the first shell commands under a heading of a page in docs.
func documented(t *testing.T, page, heading string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join("..", "docs", page))
	must(t, err)
	found := regexp.MustCompile("(?s)# " + regexp.QuoteMeta(heading) + "\n.*?```sh\n(.*?)```").FindSubmatch(text)
	if found == nil {
		t.Fatalf("%s has no commands under %q", page, heading)
	}
	return string(found[1])
}

// shell is an operator's, with genietrail on its PATH.
type shell struct {
	t   *testing.T
	dir string
	env []string
}

func newShell(t *testing.T, env ...string) shell {
	path := filepath.Dir(servicetest.Binary(t)) + ":" + os.Getenv("PATH")
	return shell{t, t.TempDir(), append(env, "PATH="+path, "HOME="+t.TempDir())}
}

func (s shell) with(env ...string) shell {
	s.env = slices.Concat(s.env, env)
	return s
}

func (s shell) try(script string) (string, error) {
	cmd := exec.Command("sh", "-ec", script)
	cmd.Dir, cmd.Env = s.dir, s.env
	output, err := cmd.CombinedOutput()
	return strings.TrimSpace(string(output)), err
}

func (s shell) run(script string) string {
	s.t.Helper()
	output, err := s.try(script)
	if err != nil {
		s.t.Fatalf("%s\ngave %v:\n%s", script, err, output)
	}
	return output
}

func (s shell) wantRefusal(script string, causes ...string) {
	s.t.Helper()
	output, err := s.try(script)
	for _, cause := range causes {
		if err == nil || !strings.Contains(output, cause) {
			s.t.Fatalf("%s\nended with %v and said %q, want %q", script, err, output, cause)
		}
	}
}
