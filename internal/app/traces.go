package app

import (
	"cmp"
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
	list, err := a.traces.List(ctx, scope(caller), filter, req)
	if err == nil && len(list.Items) == 0 {
		err = a.checks.RequireKnown(ctx, scope(caller), filter.FailedCheck)
	}
	return list, err
}

// Trace returns one trace.
func (a *App) Trace(ctx context.Context, caller access.Caller, id string) (Trace, error) {
	t, err := a.traces.Get(ctx, scope(caller), id)
	if err != nil {
		return Trace{}, err
	}
	shown, err := a.present(ctx, caller, []trace.Trace{t})
	if err != nil {
		return Trace{}, err
	}
	return shown[0], nil
}

// present adds what other packages know to traces that are already as the caller may see them.
func (a *App) present(ctx context.Context, caller access.Caller, traces []trace.Trace) ([]Trace, error) {
	moments := make([]inventory.Moment, len(traces))
	for i, t := range traces {
		moments[i] = inventory.Moment{WorkspaceID: t.WorkspaceID, SpaceID: *cmp.Or(t.SpaceID, new("")), At: t.OccurredAt}
	}
	versions, err := a.inventory.VersionsAt(ctx, moments)
	if err != nil {
		return nil, err
	}
	checks, err := a.checks.Results(ctx, scope(caller), traces)
	if err != nil {
		return nil, err
	}
	continuations, err := a.traces.Continuations(ctx, traces)
	if err != nil {
		return nil, err
	}
	shown := make([]Trace, len(traces))
	for i, t := range traces {
		shown[i] = Trace{Detail: t.Detail(), Checks: checks[i], ContinuedBy: continuations[t.ID], SpaceVersion: versions[i]}
	}
	return shown, nil
}
