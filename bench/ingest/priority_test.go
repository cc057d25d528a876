//go:build bench && linux

package ingest

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/genietrail/genietrail/internal/fakeworkspace"
	"github.com/genietrail/genietrail/internal/jobs"
	"github.com/genietrail/genietrail/internal/page"
	"github.com/genietrail/genietrail/inventory"
)

// BenchmarkPriority asks a question and syncs, under default settings, while long backfills use the whole ceiling.
func BenchmarkPriority(b *testing.B) {
	const backfills = 12
	workspace := newWorkspace(fakeworkspace.Options{Faults: fakeworkspace.Faults{Latency: latency}})
	fakeworkspace.NewEstate(workspace, fakeworkspace.EstateSpec{Spaces: backfills, Conversations: 10_000})
	quiet := workspace.AddSpace(fakeworkspace.SpaceSpec{Title: "Ferries"})
	r := newRig(b, workspace)
	r.connect(inventory.Input{SyncPaused: new(true)})
	r.awaitIdle()
	runs := r.backfill(backfills)
	r.Await("the backfills are under way", patience, func() bool { return workspace.Requests().ByEndpoint[fakeworkspace.GetQueryResult] > 10 })

	turn := quiet.StartChat(time.Time{}).Ask(fakeworkspace.Answered("Riders by route", "North Sound carried 48,210."))
	reading := make(chan time.Time, 1)
	workspace.Intercept(func(_ http.ResponseWriter, req *http.Request) bool {
		if strings.HasSuffix(req.URL.Path, quiet.ID+"/conversations") {
			workspace.Intercept(nil)
			reading <- time.Now()
		}
		return false
	})
	asked := time.Now()
	var run jobs.Run
	r.Post(r.connection+"/spaces/"+quiet.ID+"/sync", nil, &run)
	r.awaitRun(run)
	ended, started := time.Since(asked), (<-reading).Sub(asked)

	var stored page.List[struct{}]
	r.Get("/traces?conversation_id="+turn.Conversation.ID, &stored)
	if r.Get("/runs/"+runs[0].ID, &run); run.State.Ended() || len(stored.Items) != 1 {
		b.Fatalf("the sync stored %d turns, and the first backfill is %s", len(stored.Items), run.State)
	}
	table.add(figure{
		measure: fmt.Sprintf("Sync now, beside %d long backfills", backfills),
		value:   fmt.Sprintf("reads after %.2f s; the new turn is stored after %.2f s", started.Seconds(), ended.Seconds()),
		target:  "reads within 2 s, stores the turn", met: started <= 2*time.Second,
	})
}
