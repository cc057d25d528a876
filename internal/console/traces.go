package console

import (
	"cmp"
	"net/http"
	"slices"
	"strings"

	"github.com/a-h/templ"

	"github.com/genietrail/genietrail/internal/app"
	"github.com/genietrail/genietrail/internal/console/ui"
	"github.com/genietrail/genietrail/internal/optional"
	"github.com/genietrail/genietrail/internal/page"
	"github.com/genietrail/genietrail/internal/problem"
	"github.com/genietrail/genietrail/internal/trace"
)

func traceRoutes() []route {
	return []route{
		{"GET /traces", viewers, showTraces},
		{"GET /traces/{id}", viewers, showTrace},
		{"GET /traces/{id}/conversation", viewers, showConversation},
	}
}

func tracesURL(filter trace.Filter) string { return filterURL("/traces", filter) }
func tracePath(t trace.Summary) string     { return "/traces/" + t.ID.String() }

type tracesPage struct {
	page.List[trace.Summary]
	filter  trace.Filter
	fields  []ui.Field
	names   names
	refusal *problem.Error // of the filter
}

func showTraces(r *request) (err error) {
	p := tracesPage{filter: readFilter[trace.Filter](r)}
	if p.List, err = r.app.Traces(r.ctx, r.caller, p.filter, r.paging()); problem.Is(err, http.StatusUnprocessableEntity) {
		p.refusal = problem.As(err)
	} else if err != nil {
		return err
	}
	if p.names, err = r.names(); err != nil {
		return err
	}
	p.fields = filterFields(r, p.names)
	return r.page("Traces", tracesView(r, p))
}

// filterFields has a field for each of the API's filters but the search. One that is not described here is a text field,
// with the API's own help.
func filterFields(r *request, n names) []ui.Field {
	yesOrNo := []ui.Option{{Label: "Either"}, {Value: "true", Label: "Yes"}, {Value: "false", Label: "No"}}
	described := map[string]ui.Field{
		"space_id":          {Label: "Space", Options: n.spaceOptions("All spaces")},
		"status":            {Options: options("Any status", trace.Completed, trace.Failed, trace.Cancelled, trace.ResultExpired)},
		"rating":            {Options: []ui.Option{{Label: "Any rating"}, {Value: "down", Label: "Thumbs down"}, {Value: "up", Label: "Thumbs up"}, {Value: "any", Label: "Rated"}, {Value: "none", Label: "Not rated"}}},
		"from":              {Placeholder: "From: 7d, a date"},
		"to":                {Placeholder: "To: now"},
		"source":            {Options: sourceOptions()},
		"workspace_id":      {Label: "Workspace", Options: n.workspaceOptions("Any")},
		"project_id":        {Label: "Project", Options: n.projectOptions("Any")},
		"partial":           {Label: "Has gaps", Options: yesOrNo},
		"empty_result":      {Options: yesOrNo},
		"has_query":         {Label: "Ran SQL", Options: yesOrNo},
		"failed_check":      {Placeholder: "grounded_numbers"},
		"asset":             {Label: "Changed an asset", Options: options("Either", append(trace.AssetActions(), "any")...)},
		"scheduled_task_id": {Label: "Scheduled task"},
		"failure":           {Placeholder: "An error type or outcome"},
		"outcome":           {Placeholder: "refusal"},
		"channel":           {Placeholder: "slack"},
		"tool":              {Placeholder: "execute_sql"},
		"failed_tool":       {Placeholder: "execute_sql"},
		"blocked_by":        {Placeholder: "A gateway policy"},
		"dry_run_by":        {Placeholder: "A gateway policy"},
		"sql_shape":         {Label: "SQL shape"},
		"min_latency_ms":    {Label: "Latency, at least (ms)"},
	}
	var fields []ui.Field
	for _, declared := range queryFields[trace.Filter]() {
		name := declared.Tag.Get("query")
		field, known := described[name]
		if !known {
			field.Help = declared.Tag.Get("doc")
		}
		field.Name, field.Label, field.Value = name, cmp.Or(field.Label, ui.Words(name)), r.FormValue(name)
		if name != "q" {
			fields = append(fields, field)
		}
	}
	return fields
}

func sourceOptions() []ui.Option {
	return []ui.Option{
		{Label: "All products"}, {Value: "genie_space", Label: "Genie spaces"}, {Value: "genie_one", Label: "Genie One"}, {Value: "genie_code", Label: "Genie Code"},
	}
}

// inBar reports whether a filter is always in sight. The others are in a menu, and are shown as chips when they are set.
func inBar(field ui.Field) bool {
	return slices.Contains([]string{"space_id", "status", "rating", "from", "to"}, field.Name)
}

func chosenLabel(field ui.Field) string {
	return labelIn(field.Options, field.Value, field.Value)
}

func showTrace(r *request) error {
	t, err := r.app.Trace(r.ctx, r.caller, r.PathValue("id"))
	if err != nil {
		return err
	}
	names, err := r.names()
	if err != nil {
		return err
	}
	sections, err := sectionsOf(r, t, traceSections())
	if err != nil {
		return err
	}
	// The title names the space and not the question, since browsers keep titles in their history.
	return r.page("Trace in "+names.spaceOf(t.Summary), traceView(r, t, names, sections))
}

func conversationSection(r *request, t app.Trace) (templ.Component, error) {
	thread, err := r.app.Thread(r.ctx, r.caller, t.Summary)
	if len(thread.Turns) < 2 {
		return nil, err
	}
	return otherTurns(t.Summary, thread), nil
}

func showConversation(r *request) error {
	t, err := r.app.Trace(r.ctx, r.caller, r.PathValue("id"))
	if err != nil {
		return err
	}
	thread, err := r.app.Thread(r.ctx, r.caller, t.Summary)
	if err != nil {
		return err
	}
	names, err := r.names()
	if err != nil {
		return err
	}
	return r.page("Conversation in "+names.spaceOf(t.Summary), threadView(r, t.Summary, thread, names))
}

func (n names) trailTo(t trace.Summary) []ui.Link {
	filter := trace.Filter{WorkspaceID: t.WorkspaceID, SpaceID: optional.OrZero(t.SpaceID)}
	if t.SpaceID == nil {
		filter.Source = string(t.Source)
	}
	return []ui.Link{{Label: "Traces", Href: "/traces"}, {Label: ui.Clip(n.spaceOf(t), 80), Href: tracesURL(filter)}}
}

func placeLabel(t trace.Summary) string {
	if t.Source == trace.GenieSpace {
		return "Space"
	}
	return "Product"
}

func asker(t trace.Summary) string {
	if t.UserName == nil && t.UserID != nil {
		return "User " + *t.UserID
	}
	return cmp.Or(optional.OrZero(t.UserName), "Unknown user")
}

func statusTone(status string) ui.Tone {
	switch {
	case trace.Succeeded(status):
		return ui.Good
	case status == trace.Failed:
		return ui.Bad
	case status == trace.Cancelled:
		return ui.Neutral
	}
	return ui.Warn
}

// flatten lists steps in the order they happened. The agent's own step holds only the question and the answer.
func flatten(nodes []trace.Node) (steps []trace.Step) {
	for _, node := range nodes {
		if node.Type != trace.AgentStep {
			steps = append(steps, node.Step)
		}
		steps = append(steps, flatten(node.Steps)...)
	}
	return steps
}

// answerOf returns what the answer's step holds besides the answer.
func answerOf(t app.Trace) (output trace.Output) {
	for _, step := range flatten(t.Steps) {
		if step.Name == trace.AnswerStep {
			output = step.Output
		}
	}
	return output
}

func gapTitle(gap trace.Gap) string {
	return "Missing " + string(gap.Part) + ": " + strings.ToLower(ui.Words(gap.Reason)) + "."
}

func gapAdvice(reason trace.Reason) string {
	switch reason {
	case trace.Withheld:
		return "Genie does not show this to genietrail's identity, most often because the conversation is private. It is asked for again at each read."
	case trace.Expired:
		return "Databricks had discarded the result before genietrail first saw the turn. It cannot be fetched again."
	case trace.Unavailable:
		return "Databricks did not deliver it. It is asked for again for 7 days."
	case trace.NeverFinished:
		return "The turn was still unfinished 24 hours after it was asked. It is updated if it does finish."
	case trace.Truncated:
		return "Databricks cut it short when it recorded the turn."
	}
	return "The source did not deliver all of it."
}

func isNumeric(columns []trace.Column, index int) bool {
	if index >= len(columns) {
		return false
	}
	kind, _, _ := strings.Cut(strings.ToUpper(columns[index].Type), "(")
	return slices.Contains([]string{"TINYINT", "BYTE", "SMALLINT", "SHORT", "INT", "BIGINT", "LONG", "FLOAT", "DOUBLE", "DECIMAL"}, kind)
}
