//go:build bench && linux

package ingest

import (
	"net/http"
	"net/http/httptest"
	"os"
	"time"

	"github.com/google/uuid"

	"github.com/genietrail/genietrail/internal/privacy"
	"github.com/genietrail/genietrail/internal/trace"
)

// turnFeaturesOn adds to the built-in checks all else that has a say in a write, set so that it drops nothing.
func (r *rig) turnFeaturesOn() {
	if os.Getenv("GENIETRAIL_BENCH_DEFAULTS") != "" {
		return
	}
	receiver := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	r.b.Cleanup(receiver.Close)
	var channel struct{ ID string }
	r.Post("/alert-channels", map[string]string{"kind": "webhook", "url": receiver.URL}, &channel)
	r.Post("/alert-rules", map[string]string{"channel_id": channel.ID, "kind": "check_failure_rate", "check": "failed_turn"}, nil)
	r.Patch("/privacy", privacy.Change{
		NewProjects: true, Retention: new("3650d"), RowsRetention: new("3650d"), MaskSensitive: new(true), FollowDeletions: new(true),
	}, nil)
	// The API erases only someone who has asked something.
	erased := trace.DigestOf("left@simulated.example")
	_, err := r.pool.Exec(r.b.Context(), `INSERT INTO erasures (digest, id, erased_at, caveat) VALUES ($1, $2, $3, '')`, erased[:], uuid.NewString(), time.Now())
	must(r.b, err)
}
