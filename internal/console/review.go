package console

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"time"

	"github.com/a-h/templ"

	"github.com/genietrail/genietrail/internal/app"
	"github.com/genietrail/genietrail/internal/check"
	"github.com/genietrail/genietrail/internal/console/ui"
	"github.com/genietrail/genietrail/internal/trace"
)

const reviewPageSize = 20

func reviewRoutes() []route {
	return []route{
		{"GET /projects", viewers, showProjects},
		{"POST /projects", admins, createProject},
		{"GET /projects/{id}/review", viewers, showQueue},
		{"POST /projects/{id}/review/{key}/handle", viewers, markHandled},
		{"POST /projects/{id}/review/{key}/reopen", viewers, reopenGroup},
		{"GET /projects/{id}/sql-variants", viewers, showUnsteady},
		{"GET /traces/{id}/patterns", viewers, showPatterns},
	}
}

func projectPath(id string) string { return "/projects/" + id }
func keyText(key int64) string     { return strconv.FormatInt(key, 10) }

// groupURL leads to the group of a trace's question, be it open or handled.
func groupURL(t trace.Summary) string {
	return filterURL(projectPath(t.ProjectID)+"/review", check.QueueFilter{State: "all", QuestionKey: keyText(t.QuestionKey)})
}

// projectPage answers with body under the tabs of the project in the path.
func (r *request) projectPage(body templ.Component) error {
	project, err := r.app.Project(r.ctx, r.caller, r.PathValue("id"))
	if err != nil {
		return err
	}
	names, err := r.names()
	if err != nil {
		return err
	}
	name := names.project[project.ID]
	return r.page(name, templ.Join(ui.Header(name, "", ui.Link{Label: "Review", Href: "/projects"}), ui.Tabs(r.current(projectTabs(project.ID))), body))
}

func showProjects(r *request) error {
	sizes, err := r.app.QueueSizes(r.ctx, r.caller)
	if err != nil {
		return err
	}
	names, err := r.names()
	if err != nil {
		return err
	}
	projects := names.projectOptions("")
	slices.SortStableFunc(projects, func(a, b ui.Option) int { return cmp.Compare(sizes[b.Value].Open, sizes[a.Value].Open) })
	return r.page("Review", projectsView(r, projects, sizes, names))
}

func createProject(r *request) error {
	project, err := r.app.CreateProject(r.ctx, r.caller, app.NewProject{Name: r.FormValue("name"), TemplateProjectID: r.FormValue("template_project_id")})
	if err != nil {
		return err
	}
	return r.done(projectPath(project.ID)+"/checks", "Created the project.")
}

func showQueue(r *request) error {
	id, filter, paging := r.PathValue("id"), readFilter[check.QueueFilter](r), r.paging()
	paging.Limit = reviewPageSize
	groups, err := r.app.ReviewQueue(r.ctx, r.caller, id, filter, paging)
	if err != nil {
		return err
	}
	names, err := r.app.FindingNames(r.ctx, r.caller, id)
	if err != nil {
		return err
	}
	return r.projectPage(queueView(r, groups, filter, options("Any finding", names...)))
}

func markHandled(r *request) error {
	if _, err := r.app.MarkHandled(r.ctx, r.caller, r.PathValue("id"), r.PathValue("key"), r.FormValue("note")); err != nil {
		return err
	}
	return r.done("", "Marked as handled. It reopens if it happens again.")
}

func reopenGroup(r *request) error {
	if err := r.app.Reopen(r.ctx, r.caller, r.PathValue("id"), r.PathValue("key")); err != nil {
		return err
	}
	return r.done("", "It is back in the queue.")
}

func showUnsteady(r *request) error {
	paging := r.paging()
	paging.Limit = reviewPageSize
	questions, err := r.app.UnsteadyQuestions(r.ctx, r.caller, r.PathValue("id"), readFilter[check.Window](r), paging)
	if err != nil {
		return err
	}
	return r.projectPage(unsteadyView(r, questions))
}

// questionFilter selects the project's turns with a question, within the page's window.
func (r *request) questionFilter(key int64) trace.Filter {
	return trace.Filter{ProjectID: r.PathValue("id"), QuestionKey: keyText(key), From: r.FormValue("from"), To: r.FormValue("to")}
}

func periodField(r *request, none string) ui.Field {
	return ui.Field{Name: "from", Label: "Period", Value: r.FormValue("from"), Options: []ui.Option{
		{Label: none}, {Value: "7d", Label: "Last 7 days"}, {Value: "30d", Label: "Last 30 days"}, {Value: "90d", Label: "Last 90 days"},
	}}
}

func people[N int | int64](n N) string {
	if n == 1 {
		return "1 person"
	}
	return ui.Number(n) + " people"
}

func showPatterns(r *request) error {
	t, err := r.app.Trace(r.ctx, r.caller, r.PathValue("id"))
	if err != nil {
		return err
	}
	patterns, err := r.app.Patterns(r.ctx, r.caller, r.PathValue("id"), readFilter[check.Window](r))
	if err != nil {
		return err
	}
	names, err := r.names()
	if err != nil {
		return err
	}
	return r.page("Patterns in "+names.spaceOf(t.Summary), patternsView(r, t.Summary, patterns, names))
}

func patternTitle(p check.Pattern) string {
	switch {
	case p.Filter.FailedCheck != "":
		return "Also failed " + p.Value
	case p.Filter.ErrorType != "":
		return "The same error, " + p.Value
	case p.Filter.SQLShape != "":
		return "The same SQL but for its literals"
	}
	return "A near-identical question"
}

func patternChart(p check.Pattern) ui.Chart {
	chart := ui.Chart{Label: patternTitle(p) + ", as a share of each day's turns", Series: []ui.Series{{Tone: ui.Info}}, Format: ui.Percent}
	if p.Filter.FailedCheck != "" || p.Filter.ErrorType != "" {
		chart.Series[0].Tone = ui.Bad
	}
	for _, day := range p.Days {
		filter, rate := p.Filter, math.NaN()
		filter.From, filter.To = day.Day.Format(time.DateOnly), day.Day.Format(time.DateOnly)
		if day.Rate != nil {
			rate = *day.Rate
		}
		label := day.Day.Format("Jan 2")
		tip := fmt.Sprintf("%s: %s of %s", label, ui.Number(day.Turns), ui.Count(day.AllTurns, "turn"))
		chart.Points = append(chart.Points, ui.Point{Label: label, Tip: tip, Href: tracesURL(filter), Values: []float64{rate}})
	}
	return chart
}

// followUps returns a few of a group's examples that follow different questions: "top 3?" says nothing by itself.
func followUps(g check.Group) (examples []check.Example) {
	const most = 3
	for _, example := range g.Examples {
		repeats := slices.ContainsFunc(examples, func(seen check.Example) bool { return seen.OpeningQuestion == example.OpeningQuestion })
		if example.OpeningQuestion != "" && !repeats && len(examples) < most {
			examples = append(examples, example)
		}
	}
	return examples
}
