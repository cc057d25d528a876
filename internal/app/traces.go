package app

import (
	"context"

	"github.com/genietrail/genietrail/internal/access"
	"github.com/genietrail/genietrail/internal/check"
	"github.com/genietrail/genietrail/internal/page"
	"github.com/genietrail/genietrail/internal/trace"
	"github.com/genietrail/genietrail/inventory"
)

// Trace is a trace as it is shown singly.
type Trace struct {
	trace.Detail
	Checks       []check.Result         `json:"checks" nullable:"false"`
	ContinuedBy  []trace.Continuation   `json:"continued_by,omitempty" doc:"The turns that go on from its approvals and questions"`
	SpaceVersion *inventory.VersionName `json:"space_version" doc:"The version of the space's configuration last seen before the turn; null if none was"`
}

// Traces lists the traces that the filter selects and the caller may read, newest first.
func (a *App) Traces(ctx context.Context, caller access.Caller, filter trace.Filter, req page.Request) (page.List[trace.Summary], error) {
	return a.traces.List(ctx, scope(caller), filter, req)
}

// Trace returns one trace.
func (a *App) Trace(ctx context.Context, caller access.Caller, id string) (Trace, error) {
	t, err := a.traces.Get(ctx, scope(caller), id)
	if err != nil {
		return Trace{}, err
	}
	shown := Trace{Detail: t.Detail()}
	if shown.SpaceVersion, err = a.inventory.VersionAt(ctx, t.WorkspaceID, t.SpaceID, t.OccurredAt); err != nil {
		return Trace{}, err
	}
	if shown.Checks, err = a.checks.Results(ctx, scope(caller), t); err != nil {
		return Trace{}, err
	}
	shown.ContinuedBy, err = a.traces.Continuations(ctx, &t)
	return shown, err
}
