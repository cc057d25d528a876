package console

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"
	"time"

	"github.com/genietrail/genietrail/coverage"
	"github.com/genietrail/genietrail/internal/console/ui"
	"github.com/genietrail/genietrail/internal/optional"
	"github.com/genietrail/genietrail/internal/page"
	"github.com/genietrail/genietrail/internal/parse"
	"github.com/genietrail/genietrail/internal/problem"
	"github.com/genietrail/genietrail/policy"
)

const (
	spacesPerPage = 500
	// How often a page asks for news: while something is under way, and otherwise.
	busyPoll, idlePoll = 2 * time.Second, 5 * time.Second
)

func coverageRoutes() []route {
	return []route{
		{"GET /{$}", viewers, showCoverage},
		{"GET /coverage/report", viewers, downloadCoverage},
	}
}

type spaceFilter struct {
	Q            string `query:"q"`
	WorkspaceID  string `query:"workspace_id"`
	Registration string `query:"registration"`
	State        string `query:"state"` // of coverage, or gaps for any that is one
	Sort         string `query:"sort"`  // a column, after a minus for falling order
}

type coveragePage struct {
	coverage.Report
	names   names
	filter  spaceFilter
	all     []coverage.Space
	matches int
	shown   page.List[coverage.Space]
}

func showCoverage(r *request) (err error) {
	p := coveragePage{filter: readFilter[spaceFilter](r)}
	if p.Report, err = r.app.Coverage(r.ctx, r.caller); err != nil {
		return err
	}
	if p.names, err = r.names(); err != nil {
		return err
	}
	for _, section := range p.Connections {
		p.all = append(p.all, section.Spaces...)
	}
	matching := slices.DeleteFunc(slices.Clone(p.all), func(s coverage.Space) bool { return !p.filter.matches(s) })
	slices.SortStableFunc(matching, p.order)
	p.matches = len(matching)
	paging := page.Request{Cursor: r.FormValue("cursor"), Limit: spacesPerPage}
	if p.shown, err = page.Of(paging, matching, func(s coverage.Space) string { return spacePath(s.Space) }); err != nil {
		return err
	}
	return r.page("Coverage", coverageView(r, p))
}

func downloadCoverage(r *request) error {
	report, err := r.app.Coverage(r.ctx, r.caller)
	if err != nil {
		return err
	}
	state, err := coverage.ParseFilter(r.FormValue("state"))
	if err != nil {
		return err
	}
	report.KeepState(state)
	name := "genie-coverage-" + report.GeneratedAt.Format(time.DateOnly)
	switch r.FormValue("format") {
	case "", "csv":
		r.download(name+".csv", "text/csv; charset=utf-8")
		return report.WriteCSV(r.w)
	case "markdown":
		r.download(name+".md", "text/markdown; charset=utf-8")
		return report.WriteMarkdown(r.w)
	case "json":
		r.download(name+".json", "application/json")
		return json.NewEncoder(r.w).Encode(report)
	}
	return problem.Invalid("format", "write csv, markdown or json")
}

func (f spaceFilter) matches(s coverage.Space) bool {
	text := strings.ToLower(s.Title + " " + s.ID + " " + s.Description)
	lacks := func(word string) bool { return !strings.Contains(text, word) }
	return s.Coverage.State.Matches(coverage.State(f.State)) &&
		(f.Registration == "" || f.Registration == string(s.Registration) && s.Visible) && // as the totals count
		(f.WorkspaceID == "" || f.WorkspaceID == s.WorkspaceID) &&
		!slices.ContainsFunc(strings.Fields(strings.ToLower(parse.SpaceID(f.Q))), lacks)
}

func (p coveragePage) order(a, b coverage.Space) int {
	column, falling := strings.CutPrefix(p.filter.Sort, "-")
	var by int
	switch column {
	case "title":
		by = cmp.Compare(strings.ToLower(a.Name()), strings.ToLower(b.Name()))
	case "registration":
		by = cmp.Compare(a.Registration, b.Registration)
	case "turns":
		by = cmp.Compare(a.Turns, b.Turns)
	case "complete_as_of":
		by = optional.OrZero(a.CompleteAsOf).Compare(optional.OrZero(b.CompleteAsOf))
	default:
		by = cmp.Compare(urgency(a), urgency(b))
	}
	if falling {
		by = -by
	}
	return cmp.Or(by, cmp.Compare(strings.ToLower(a.Name()), strings.ToLower(b.Name())))
}

// urgency puts first the spaces that need a person.
func urgency(s coverage.Space) int {
	order := []coverage.State{
		coverage.AuthenticationError, coverage.SyncFailing, coverage.MissingCanManage, coverage.ChatSharingDisabled, coverage.PartialData,
		coverage.AwaitingFirstSync, coverage.MonitoringActive, coverage.NotMonitored, coverage.IgnoredByPolicy, coverage.NoLongerVisible,
	}
	if s.Registration == policy.AwaitingApproval {
		return slices.Index(order, coverage.AwaitingFirstSync)
	}
	return slices.Index(order, s.Coverage.State)
}

func stateTone(state coverage.State) ui.Tone {
	switch {
	case state == coverage.MonitoringActive:
		return ui.Good
	case state == coverage.AwaitingFirstSync:
		return ui.Info
	case state == coverage.PartialData || state == coverage.RatingsUnreadable:
		return ui.Warn
	case state.Gap():
		return ui.Bad
	}
	return ui.Neutral
}

func stateLabel(state coverage.State) string {
	return strings.Replace(ui.Words(state), "can manage", "CAN MANAGE", 1)
}

func (p coveragePage) shares() []ui.Share {
	var shares []ui.Share
	for _, state := range slices.Backward(coverage.States()) {
		if state != coverage.NoLongerVisible {
			shares = append(shares, ui.Share{Label: stateLabel(state), Tone: stateTone(state), Count: p.Total.States[state]})
		}
	}
	return shares
}

func registrationOptions() []ui.Option {
	return options("Any registration", policy.Registered, policy.AwaitingApproval, policy.Discovered, policy.OptedOut, policy.Ignored)
}

func stateOptions() []ui.Option {
	options := []ui.Option{{Label: "Any coverage"}, {Value: "gaps", Label: "With a gap"}}
	for _, state := range slices.Backward(coverage.States()) {
		options = append(options, ui.Option{Value: string(state), Label: stateLabel(state)})
	}
	return options
}

// stalest is the time as of which every space that is being read is complete, but for those that are not yet read whole.
func (p coveragePage) stalest() (oldest *time.Time, unread int) {
	for _, s := range p.all {
		switch {
		case !s.Registered() || !s.Readable():
		case s.CompleteAsOf == nil:
			unread++
		case oldest == nil || s.CompleteAsOf.Before(*oldest):
			oldest = s.CompleteAsOf
		}
	}
	return oldest, unread
}

func (p coveragePage) scanning() bool {
	return slices.ContainsFunc(p.Connections, func(s coverage.Section) bool { return s.LastScanAt == nil && s.LastError == nil })
}

func pollEvery(busy bool) time.Duration {
	if busy {
		return busyPoll
	}
	return idlePoll
}
