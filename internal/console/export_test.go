package console

import (
	"net/http"
	"net/url"
	"sync/atomic"
	"testing"

	"github.com/genietrail/genietrail/internal/apptest"
	"github.com/genietrail/genietrail/inventory"
)

const receiverKey = "Bearer s3cret=of:the-receiver"

// receiver answers with a status that the test can change, or with 401 to a request that lacks the key.
func (s *site) receiver(first int32) (address string, status *atomic.Int32) {
	status = &atomic.Int32{}
	status.Store(first)
	return s.Serve(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != receiverKey {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		w.WriteHeader(int(status.Load()))
	})) + "/v1/traces", status
}

func TestADestinationsHeadersAreTypedOnceAndNeverShown(t *testing.T) {
	s := newSite(t)
	address, _ := s.receiver(http.StatusOK)
	admin := s.signedIn(apptest.AdminToken)
	form := url.Values{"kind": {"otlp"}, "url": {address}, "headers": {"s3cret"}}
	admin.post(destinationsPath, form).is(http.StatusUnprocessableEntity).shows("Name: value").hides("s3cret")
	form.Set("headers", "\r\nauthorization: "+receiverKey+"\r\n\r\nx-team=data\r\n")
	path := admin.post(destinationsPath, form).is(http.StatusOK).Header.Get("HX-Redirect")

	admin.post(path, url.Values{"name": {"Jaeger"}, "url": {" "}, "headers": {""}, "drop_headers": {"false"}}).is(http.StatusOK)
	admin.get(path).shows("Jaeger", "Authorization, X-Team", "without rows").hides("s3cret")
	admin.post(path+"/test", nil).is(http.StatusOK)
	admin.post(path, url.Values{"drop_headers": {"false", "true"}}).is(http.StatusOK)
	admin.post(path+"/test", nil).is(http.StatusUnprocessableEntity).shows("401")
}

func TestExportsFollowTheFilterAndTheViewersProjects(t *testing.T) {
	s := newSite(t)
	mine, _ := s.addSpace("Ferries", "Riders by route", "North Sound leads.")
	_, other := s.addSpace("Payroll", "Salaries by team", "Design earns most.")
	s.Connect(inventory.Input{})
	admin, viewer := s.signedIn(apptest.AdminToken), s.signedIn(s.viewerToken(mine).Secret)

	admin.get("/traces?q=salaries").shows("/traces/export?q=salaries&amp;format=csv", "/traces/benchmark-questions?q=salaries")
	admin.get("/traces/export?q=salaries&format=csv").shows("Design earns most.").hides("Riders")
	chosen := "/traces/benchmark-questions/file?trace_ids=" + s.Trace(other).ID.String()
	admin.get(chosen).shows("Salaries by team", "SELECT route").hides("Riders")
	viewer.get(chosen).is(http.StatusNotFound)
	for _, path := range []string{"/traces/export", "/traces/export?format=csv", "/traces/benchmark-questions", "/traces/benchmark-questions/file"} {
		viewer.get(path).is(http.StatusOK).shows("Riders by route").hides("Salaries")
	}
}
