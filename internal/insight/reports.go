package insight

import (
	"cmp"
	"context"
	"maps"
	"net/url"
	"slices"
	"time"

	"github.com/google/uuid"

	"github.com/genietrail/genietrail/internal/page"
	"github.com/genietrail/genietrail/internal/trace"
)

const (
	maxReportRows    = 100
	latestAssetTurns = 25
)

// Reports break the turns of one window down. Each list has the 100 largest at most, the largest first.
type Reports struct {
	From       *time.Time `json:"from" doc:"Null for all history"`
	To         time.Time  `json:"to" doc:"The window ends before this"`
	Total      Figures    `json:"total"`
	Products   []Group    `json:"products" nullable:"false" doc:"By source"`
	Workspaces []Group    `json:"workspaces" nullable:"false" doc:"By id"`
	Channels   []Group    `json:"channels" nullable:"false" doc:"Only Genie One names one"`
	Failures   []Count    `json:"failures" nullable:"false" doc:"Failed turns by error type, else by outcome, else as FAILED"`
	Outcomes   []Count    `json:"outcomes" nullable:"false" doc:"Turns from the trace table, by the product's own word for how they ended"`
	Tools      []Tool     `json:"tools" nullable:"false"`
	Assets     []Count    `json:"assets" nullable:"false" doc:"Changes to assets, by action"`
	Changes    []Change   `json:"asset_changes" nullable:"false" doc:"Those of the 25 newest turns that made any, newest first"`
	Tasks      []Task     `json:"scheduled_tasks" nullable:"false" doc:"Those with the most failed runs first"`
	Blocked    []Count    `json:"blocked" nullable:"false" doc:"Requests that a policy denied or held for approval, by policy"`
	DryRuns    []Count    `json:"dry_runs" nullable:"false" doc:"Requests that a policy would have blocked, had it been enforced"`
}

// Group is the figures of the turns that have something in common.
type Group struct {
	Name string `json:"name"`
	Figures
}

// Count is how often something happened.
type Count struct {
	Name        string `json:"name"`
	Count       int64  `json:"count"`
	Turns       int64  `json:"turns" doc:"In which it happened"`
	ActiveUsers int64  `json:"active_users" doc:"Who asked those turns"`
	Traces      Link   `json:"traces"`
}

// Tool counts the calls of one tool.
type Tool struct {
	Count
	Failure Rate `json:"failure" doc:"Failed calls, of all calls. The links list the turns with such a call"`
}

// Task is the runs of one scheduled task. Each run is a turn.
type Task struct {
	Group
	LastRunAt    *time.Time `json:"last_run_at"`
	LastFailedAt *time.Time `json:"last_failed_at"`
}

// Change is a change to an asset, with the turn that asked for it.
type Change struct {
	trace.AssetChange
	TraceID  uuid.UUID  `json:"trace_id"`
	AskedAt  *time.Time `json:"asked_at"`
	Question string     `json:"question"`
	UserID   *string    `json:"user_id"`
	UserName *string    `json:"user_name"`
}

// Reports returns the reports that the query asks for, over what the scope may see.
func (s *Service) Reports(ctx context.Context, scope trace.Scope, query Query) (Reports, error) {
	sel, err := query.selection(scope, s.now())
	if err != nil {
		return Reports{}, err
	}
	c := newBreakdown(sel)
	if err := s.readBlocks(ctx, sel, true, c.add); err != nil {
		return Reports{}, err
	}
	channels := map[string]*tally{}
	for name, l := range c.named(trace.ChannelLabel) {
		channels[name] = &l.tally
	}
	reports := Reports{
		From: sel.from, To: sel.to, Total: sum(slices.Collect(maps.Values(c.products))).figures(sel.filter),
		Products:   c.groups(c.products, func(f *trace.Filter, name string) { f.Source = name }),
		Workspaces: c.groups(c.workspaces, func(f *trace.Filter, name string) { f.WorkspaceID = name }),
		Channels:   c.groups(channels, func(f *trace.Filter, name string) { f.Channel = name }),
		Failures:   c.counts(trace.FailureLabel, "failure"), Outcomes: c.counts(trace.OutcomeLabel, "outcome"),
		Tools: c.tools(), Assets: c.counts(trace.AssetLabel, "asset"), Changes: []Change{}, Tasks: c.tasks(),
		Blocked: c.counts(trace.BlockedLabel, "blocked_by"), DryRuns: c.counts(trace.DryRunLabel, "dry_run_by"),
	}
	if len(reports.Assets) > 0 {
		reports.Changes, err = s.latestChanges(ctx, sel)
	}
	return reports, err
}

// largest returns the first names in the order of their sizes, and then of the names.
func largest[T any](byName map[string]T, size func(T) (first, second int64)) []string {
	names := slices.SortedFunc(maps.Keys(byName), func(a, b string) int {
		a1, a2 := size(byName[a])
		b1, b2 := size(byName[b])
		return cmp.Or(cmp.Compare(b1, a1), cmp.Compare(b2, a2), cmp.Compare(a, b))
	})
	return names[:min(len(names), maxReportRows)]
}

func (c *breakdown) groups(tallies map[string]*tally, narrow func(*trace.Filter, string)) []Group {
	groups := []Group{}
	for _, name := range largest(tallies, func(t *tally) (int64, int64) { return t.turns(), 0 }) {
		if filter := c.filter; tallies[name].turns() > 0 {
			narrow(&filter, name)
			groups = append(groups, Group{name, tallies[name].figures(filter)})
		}
	}
	return groups
}

func (c *breakdown) link(parameter, name string) Link {
	return Link(c.filter.Encode()).and(parameter + "=" + url.QueryEscape(name))
}

// counts takes the name of the filter that finds the kind of label.
func (c *breakdown) counts(kind trace.LabelKind, parameter string) []Count {
	byName, counts := c.named(kind), []Count{}
	for _, name := range largest(byName, func(l *labelled) (int64, int64) { return l.times, 0 }) {
		l := byName[name]
		counts = append(counts, Count{Name: name, Count: l.times, Turns: l.turns(), ActiveUsers: l.activeUsers(), Traces: c.link(parameter, name)})
	}
	return counts
}

func (c *breakdown) tools() []Tool {
	failures, tools := c.named(trace.FailedToolLabel), []Tool{}
	for _, calls := range c.counts(trace.ToolLabel, "tool") {
		failed := cmp.Or(failures[calls.Name], &labelled{})
		tools = append(tools, Tool{calls, rate(failed.times, calls.Count, c.link("failed_tool", calls.Name), calls.Traces)})
	}
	return tools
}

func (c *breakdown) tasks() []Task {
	byID, tasks := c.named(trace.TaskLabel), []Task{}
	for _, id := range largest(byID, func(l *labelled) (int64, int64) { return l.count(failed), l.times }) {
		l, filter := byID[id], c.filter
		filter.ScheduledTaskID = id
		tasks = append(tasks, Task{Group{id, l.figures(filter)}, timeAt(l.lastAt), timeAt(l.lastFailed)})
	}
	return tasks
}

func (s *Service) latestChanges(ctx context.Context, sel selection) ([]Change, error) {
	sel.filter.Asset = "any"
	list, err := s.traces.List(ctx, sel.scope, sel.filter, page.Request{Limit: latestAssetTurns})
	if err != nil {
		return nil, err
	}
	turns, err := s.traces.ByID(ctx, trace.IDs(list.Items))
	changes := []Change{}
	for _, t := range slices.Backward(turns) {
		for _, change := range slices.Backward(t.AssetChanges()) {
			changes = append(changes, Change{change, t.ID, t.AskedAt, t.Question, t.UserID, t.UserName})
		}
	}
	return changes, err
}
