package console

import (
	"cmp"
	"slices"
	"strings"

	"github.com/a-h/templ"

	"github.com/genietrail/genietrail/internal/app"
	"github.com/genietrail/genietrail/internal/check"
	"github.com/genietrail/genietrail/internal/check/grounded"
	"github.com/genietrail/genietrail/internal/console/ui"
	"github.com/genietrail/genietrail/internal/jobs"
	"github.com/genietrail/genietrail/internal/optional"
	"github.com/genietrail/genietrail/internal/page"
	"github.com/genietrail/genietrail/internal/problem"
)

func checkRoutes() []route {
	return []route{
		{"GET /projects/{id}/checks", viewers, showChecks},
		{"GET /projects/{id}/checks/editor", admins, showCheckEditor},
		{"POST /projects/{id}/checks", admins, createCheck},
		{"POST /projects/{id}/trial", admins, tryCheck},
		{"POST /projects/{id}/checks/{name}", admins, updateCheck},
		{"POST /projects/{id}/checks/{name}/run", admins, runCheck},
		{"POST /projects/{id}/checks/{name}/delete", admins, deleteCheck},
		{"GET /settings/judge", admins, showJudge},
		{"POST /settings/judge", admins, saveJudge},
	}
}

func (r *request) checksPath() string { return projectPath(r.PathValue("id")) + "/checks" }

func showChecks(r *request) error {
	checks, err := r.app.Checks(r.ctx, r.caller, r.PathValue("id"))
	if err != nil {
		return err
	}
	running := map[string]jobs.Run{}
	if r.caller.IsAdmin() {
		active := jobs.Filter{Kind: string(check.History), States: []string{string(jobs.Queued), string(jobs.Running)}}
		runs, err := r.app.Runs(r.ctx, r.caller, active, page.Request{Limit: page.MaxLimit})
		if err != nil {
			return err
		}
		for _, run := range runs.Items {
			if run.ProjectID == r.PathValue("id") {
				running[run.Check] = run
			}
		}
	}
	return r.projectPage(checksView(r, checks, running))
}

// showCheckEditor shows the check that the address names, or a blank one.
func showCheckEditor(r *request) error {
	checks, err := r.app.Checks(r.ctx, r.caller, r.PathValue("id"))
	if err != nil {
		return err
	}
	judge, err := r.app.Judge(r.ctx, r.caller)
	if err != nil {
		return err
	}
	edited := check.Check{Kind: check.Expression}
	if name := r.FormValue("name"); name != "" {
		i := slices.IndexFunc(checks, func(c check.Rate) bool { return c.Name == name })
		if i < 0 {
			return problem.NotFound("check", name)
		}
		edited = checks[i].Check
	}
	return r.projectPage(checkEditor(r, edited, judge))
}

// checkInput reads the form, which has a field for every kind's setting.
func (r *request) checkInput() check.Input {
	in := check.Input{Name: r.FormValue("name"), Kind: r.FormValue("kind"), Enabled: r.flag("enabled")}
	switch check.Kind(in.Kind) {
	case check.Expression:
		in.FailsWhen = r.FormValue("fails_when")
	case check.Rubric:
		in.Rubric = r.FormValue("rubric")
	case check.Topics:
		in.Topics = strings.Split(r.FormValue("topics"), "\n")
	default:
		in.SlowAfter = r.FormValue("slow_after")
	}
	return in
}

func createCheck(r *request) error {
	c, err := r.app.CreateCheck(r.ctx, r.caller, r.PathValue("id"), r.checkInput())
	if err != nil {
		return err
	}
	return r.done(r.checksPath(), "Added %s. It sees new turns; run it over history for the others.", c.Name)
}

func updateCheck(r *request) error {
	c, err := r.app.UpdateCheck(r.ctx, r.caller, r.PathValue("id"), r.PathValue("name"), r.checkInput())
	if err != nil {
		return err
	}
	if !c.Enabled {
		return r.done(r.checksPath(), "%s is off.", c.Name)
	}
	return r.done(r.checksPath(), "Saved %s. Earlier turns keep their verdicts until you run it over history.", c.Name)
}

// tryCheck shows a refusal where the results would be, so that earlier results never stand beside a faulty check.
func tryCheck(r *request) error {
	trial, err := r.app.TryCheck(r.ctx, r.caller, r.PathValue("id"), r.checkInput())
	if refusal := problem.As(err); refusal != nil {
		return r.fragment(refusedTrial(refusal))
	}
	if err != nil {
		return err
	}
	slices.SortStableFunc(trial.Turns, func(a, b check.TrialTurn) int { return byUrgency(a.Result, b.Result) })
	return r.fragment(trialView(trial))
}

func runCheck(r *request) error {
	run, err := r.app.RunCheck(r.ctx, r.caller, r.PathValue("id"), r.PathValue("name"), "", "")
	if err != nil {
		return err
	}
	return r.done(r.checksPath(), "Running %s over the project's history.", run.Check)
}

func deleteCheck(r *request) error {
	if err := r.app.DeleteCheck(r.ctx, r.caller, r.PathValue("id"), r.PathValue("name")); err != nil {
		return err
	}
	return r.done(r.checksPath(), "Deleted the check and its verdicts.")
}

func showJudge(r *request) error {
	judge, err := r.app.Judge(r.ctx, r.caller)
	if err != nil {
		return err
	}
	return r.settingsPage("Model judge", judgeView(judge))
}

func saveJudge(r *request) error {
	in := check.JudgeInput{Enabled: r.flag("enabled"), URL: r.text("url"), Model: r.text("model"), SendRows: r.flag("send_rows")}
	if r.FormValue("api_key") != "" || optional.OrZero(r.flag("forget_key")) {
		in.APIKey = r.text("api_key")
	}
	if err := cmp.Or(readNumber(r, "sample_rate", &in.SampleRate), readNumber(r, "daily_cap", &in.DailyCap)); err != nil {
		return err
	}
	if _, err := r.app.SetJudge(r.ctx, r.caller, in); err != nil {
		return err
	}
	return r.done("/settings/judge", "Saved the judge's settings.")
}

func checksSection(_ *request, t app.Trace) (templ.Component, error) {
	if len(t.Checks) == 0 {
		return nil, nil
	}
	return resultsView(t.Summary, slices.SortedStableFunc(slices.Values(t.Checks), byUrgency)), nil
}

func byUrgency(a, b check.Result) int {
	order := []check.Verdict{check.Fail, check.NotChecked, check.Pass}
	return cmp.Compare(slices.Index(order, a.Verdict), slices.Index(order, b.Verdict))
}

func verdictBadge(verdict check.Verdict) templ.Component {
	return ui.Badge(map[check.Verdict]ui.Tone{check.Pass: ui.Good, check.Fail: ui.Bad, check.NotChecked: ui.Neutral}[verdict], ui.Words(verdict))
}

// unsupportedFigures returns where the answer has figures that nothing explains.
func unsupportedFigures(t app.Trace) (spans []ui.Span) {
	for _, result := range t.Checks {
		for _, figure := range result.Figures {
			if figure.Support == grounded.Unsupported && result.Verdict == check.Fail {
				spans = append(spans, ui.Span{Start: figure.Start, End: figure.End})
			}
		}
	}
	return spans
}
