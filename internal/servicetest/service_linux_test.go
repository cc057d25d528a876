package servicetest_test

import (
	"errors"
	"net/http"
	"strings"
	"testing"

	"github.com/genietrail/genietrail/internal/postgres/pgtest"
	"github.com/genietrail/genietrail/internal/servicetest"
)

func TestMain(m *testing.M) { servicetest.Main(m) }

func TestServiceAnswersAndEndsCleanly(t *testing.T) {
	service := servicetest.Start(t, pgtest.URL(t))
	if !service.Idle() {
		t.Error("a new service has a run open")
	}
	err := service.Call(t.Context(), http.MethodPost, "/connections/none/scan", nil, nil)
	if refusal, _ := errors.AsType[*servicetest.StatusError](err); refusal == nil || refusal.Status != http.StatusNotFound {
		t.Errorf("scanning an unknown connection gave %v, want a 404", err)
	}
	if rss, cpu := service.PeakRSS(), service.CPUTime(); rss < 1<<20 || cpu < 0 {
		t.Errorf("peak RSS %d and CPU time %s cannot be right", rss, cpu)
	}
	if err := service.Terminate(); err != nil {
		t.Errorf("SIGTERM: %v", err)
	}
	if !strings.Contains(service.Log(), service.URL) {
		t.Errorf("the log lacks the address:\n%s", service.Log())
	}
}
