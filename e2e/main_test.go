//go:build integration || sdk

package e2e

import (
	"flag"
	"net/http"
	"testing"
	"time"

	"github.com/genietrail/genietrail/internal/jobs"
	"github.com/genietrail/genietrail/internal/optional"
	"github.com/genietrail/genietrail/internal/servicetest"
)

const (
	day = 24 * time.Hour
	// patience bounds each wait for a condition. It is also the time within which a dead replica's work must resume.
	patience = 2 * time.Minute
)

func TestMain(m *testing.M) {
	_ = flag.Set("test.parallel", "8") // these tests mostly wait; the command line can still override it
	servicetest.Main(m)
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func startRun(s *servicetest.Service, path string) (run jobs.Run) {
	s.Post(path, nil, &run)
	return run
}

// awaitRun waits until a run has ended, and fails the test unless it succeeded.
func awaitRun(t *testing.T, s *servicetest.Service, run jobs.Run) jobs.Run {
	t.Helper()
	s.Await("the "+string(run.Kind)+" ends", patience, func() bool {
		return s.Call(t.Context(), http.MethodGet, "/runs/"+run.ID, nil, &run) == nil && run.State.Ended()
	})
	if run.State != jobs.Succeeded {
		t.Fatalf("the %s is %s: %s", run.Kind, run.State, optional.OrZero(run.Error))
	}
	return run
}
