package sync_test

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/genietrail/genietrail/internal/apptest"
	"github.com/genietrail/genietrail/internal/fakeworkspace"
	"github.com/genietrail/genietrail/inventory"
)

func TestCommentsAreReadOnlyWhereARatingMakesThemLikely(t *testing.T) {
	t.Parallel()
	e := apptest.New(t)
	space := e.Workspace.AddSpace(fakeworkspace.SpaceSpec{Title: "Ferries"})
	ask := func() *fakeworkspace.Turn {
		return space.StartChat(e.Clock.Ago(48 * time.Hour)).Ask(fakeworkspace.Answered("Riders", "Many."))
	}
	rated, unrated := ask(), ask()
	rated.Rate(fakeworkspace.Down, "")
	rated.Comment(0, "first")
	e.Connect(inventory.Input{SyncPaused: new(true)})
	expect := func(when string, requests, comments int) {
		t.Helper()
		e.Workspace.ResetRequests()
		run, stored := e.Sync(), e.Trace(rated)
		if got := e.Workspace.Requests().ByEndpoint[fakeworkspace.ListComments]; min(got, 1) != requests || len(stored.Comments) != comments {
			t.Errorf("%s: %d requests and %d comments, want %d and %d", when, got, len(stored.Comments), requests, comments)
		}
		if len(stored.Gaps) > 0 || run.ConversationsFailed > 0 || e.Trace(unrated).Comments != nil {
			t.Errorf("%s: gaps %v in the run %+v", when, stored.Gaps, run)
		}
	}
	answerWith := func(status int) {
		e.Workspace.Intercept(func(w http.ResponseWriter, r *http.Request) bool {
			mine := strings.HasSuffix(r.URL.Path, "/list-comments")
			if mine {
				w.WriteHeader(status)
			}
			return mine
		})
	}

	answerWith(http.StatusInternalServerError)
	expect("while they fail", 1, 0)
	e.Workspace.Intercept(nil)
	expect("once they work", 1, 1)
	expect("with nothing new", 0, 1)
	rated.Rate(fakeworkspace.Up, "")
	rated.Comment(0, "second")
	expect("after a new rating", 1, 2)
	rated.Comment(0, "third")
	expect("soon after it", 1, 3)
	answerWith(http.StatusForbidden)
	expect("when refused", 1, 3)
	e.Clock.Advance(3 * time.Hour)
	expect("hours later", 0, 3)

	var unread int
	e.Must(e.Pool.QueryRow(e.Ctx, "SELECT count(*) FROM genie_turns WHERE comments IS NULL").Scan(&unread))
	if unread != 1 {
		t.Errorf("%d turns have null comments in SQL, want 1", unread)
	}
}
