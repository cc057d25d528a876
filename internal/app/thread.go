package app

import (
	"context"
	"slices"

	"github.com/genietrail/genietrail/internal/access"
	"github.com/genietrail/genietrail/internal/page"
	"github.com/genietrail/genietrail/internal/trace"
)

// Thread is the stored turns of a conversation, oldest first.
type Thread struct {
	Turns []trace.Summary
	Cut   bool // there are more than page.MaxLimit, and the oldest are left out
}

// Thread returns the turns of a trace's conversation that the caller may read.
func (a *App) Thread(ctx context.Context, caller access.Caller, of trace.Summary) (Thread, error) {
	if of.ConversationID == "" { // as a filter, that would select every trace
		return Thread{Turns: []trace.Summary{of}}, nil
	}
	list, err := a.Traces(ctx, caller, trace.Filter{ConversationID: of.ConversationID, WorkspaceID: of.WorkspaceID}, page.Request{Limit: page.MaxLimit})
	slices.Reverse(list.Items)
	return Thread{Turns: list.Items, Cut: list.NextCursor != ""}, err
}
