package insight

import (
	"strings"
	"time"

	"github.com/genietrail/genietrail/internal/parse"
	"github.com/genietrail/genietrail/internal/problem"
	"github.com/genietrail/genietrail/internal/trace"
)

const (
	day         = 24 * time.Hour
	defaultDays = 30
)

// Query chooses the turns of a report. Its fields are as the user typed them, and mean what they do in a trace filter.
type Query struct {
	Source      string `query:"source" doc:"genie_space, genie_one, genie_code or gateway"`
	WorkspaceID string `query:"workspace_id"`
	ProjectID   string `query:"project_id"`
	SpaceID     string `query:"space_id"`
	From        string `query:"from" doc:"A time, a date, a duration such as 7d, or all. By default the window is 30 days in UTC"`
	To          string `query:"to" doc:"A date includes that day. By default, and at the latest, the end of today in UTC"`
}

// selection is a query once it is read.
type selection struct {
	scope  trace.Scope
	filter trace.Filter // selects the same turns, at whatever time it is used
	from   *time.Time
	to     time.Time
}

func (q Query) selection(scope trace.Scope, now time.Time) (selection, error) {
	source, err := trace.ParseSource(q.Source)
	if err != nil {
		return selection{}, err
	}
	sel := selection{scope: scope, filter: trace.Filter{
		Source: string(source), WorkspaceID: strings.TrimSpace(q.WorkspaceID),
		ProjectID: parse.Word(q.ProjectID), SpaceID: parse.SpaceID(q.SpaceID),
	}}
	if err := sel.filter.Validate(); err != nil {
		return selection{}, err
	}
	if sel.from, sel.to, err = q.window(now); err != nil {
		return selection{}, err
	}
	sel.filter = within(sel.filter, sel.from, sel.to)
	return sel, nil
}

func (q Query) window(now time.Time) (*time.Time, time.Time, error) {
	all := strings.EqualFold(strings.TrimSpace(q.From), "all")
	if all {
		q.From = ""
	}
	end := now.Truncate(day).Add(day)
	from, to, err := trace.Window(q.From, q.To, now)
	if to != nil && to.Before(end) {
		end = to.Truncate(time.Microsecond)
	}
	switch {
	case err != nil, all:
		return nil, end, err
	case from == nil:
		return new(lastDayBefore(end).Add(-(defaultDays - 1) * day)), end, nil
	case !from.Before(end):
		return nil, end, problem.Invalid("from", "must not be later than today")
	}
	return new(from.Truncate(time.Microsecond)), end, nil
}

func lastDayBefore(end time.Time) time.Time { return end.Add(-time.Microsecond).Truncate(day) }

func within(filter trace.Filter, from *time.Time, to time.Time) trace.Filter {
	if from != nil {
		filter.From = from.Format(time.RFC3339Nano)
	}
	filter.To = to.Format(time.RFC3339Nano)
	return filter
}
