package console

import (
	"cmp"
	"maps"
	"slices"
	"strconv"

	"github.com/a-h/templ"

	"github.com/genietrail/genietrail/coverage"
	"github.com/genietrail/genietrail/internal/app"
	"github.com/genietrail/genietrail/internal/console/ui"
	"github.com/genietrail/genietrail/internal/insight"
	"github.com/genietrail/genietrail/internal/page"
	"github.com/genietrail/genietrail/internal/problem"
)

const (
	recentVersions  = 2
	versionsPerPage = 10
)

func versionRoutes() []route {
	return []route{
		{"GET /connections/{id}/spaces/{space_id}/versions", viewers, showVersions},
		{"GET /connections/{id}/spaces/{space_id}/versions/{number}", viewers, showVersion},
	}
}

func versionPath(spaceHref string, number int64) string {
	return spaceHref + "/versions/" + strconv.FormatInt(number, 10)
}

func versionsSection(r *request, s coverage.Space) (templ.Component, error) {
	versions, err := r.app.SpaceVersions(r.ctx, r.caller, s.ConnectionID, s.ID, page.Request{Limit: recentVersions})
	if err != nil || len(versions.Items) == 0 && !s.Registered() {
		return nil, err
	}
	return recentVersionsView(s, versions), nil
}

func showVersions(r *request) error {
	space, err := r.app.Space(r.ctx, r.caller, r.PathValue("id"), r.PathValue("space_id"))
	if err != nil {
		return err
	}
	versions, err := r.app.SpaceVersions(r.ctx, r.caller, space.ConnectionID, space.ID, page.Request{Cursor: r.FormValue("cursor"), Limit: versionsPerPage})
	if err != nil {
		return err
	}
	r.place = "/"
	return r.page("Versions of "+space.Name(), versionsView(r, space, versions))
}

func showVersion(r *request) error {
	number, err := strconv.ParseInt(r.PathValue("number"), 10, 64)
	if err != nil {
		return problem.NotFound("version", r.PathValue("number"))
	}
	space, err := r.app.Space(r.ctx, r.caller, r.PathValue("id"), r.PathValue("space_id"))
	if err != nil {
		return err
	}
	whole, err := r.app.SpaceConfiguration(r.ctx, r.caller, space.ConnectionID, space.ID, number)
	if err != nil {
		return err
	}
	r.place = "/"
	return r.page(space.Name()+", version "+strconv.FormatInt(number, 10), configurationView(space, whole))
}

// comparison is one rate on either side of a change.
type comparison struct {
	label, unit   string
	before, after insight.Rate
}

// comparisons leaves out the checks that never failed, and those that only repeat a rate above them.
func comparisons(v app.SpaceVersion) []comparison {
	var rows []comparison
	for _, kind := range rateKinds() {
		rows = append(rows, comparison{kind.label, "of " + turnsOf(kind), kind.of(v.Before.Figures), kind.of(v.After.Figures)})
	}
	before, after := v.Before.FailedChecks, v.After.FailedChecks
	names := slices.Concat(slices.Collect(maps.Keys(before)), slices.Collect(maps.Keys(after)))
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		if before[name].Count+after[name].Count > 0 && !slices.Contains([]string{"failed_turn", "thumbs_down", "empty_result"}, name) {
			rows = append(rows, comparison{ui.Words(name), "failed, of turns checked", checkRate(*v.Before, name), checkRate(v.After, name)})
		}
	}
	return rows
}

func checkRate(p insight.Period, name string) insight.Rate {
	return cmp.Or(p.FailedChecks[name], insight.Rate{OfTraces: p.Traces})
}

func changeTone(action string) ui.Tone {
	return map[string]ui.Tone{"added": ui.Good, "removed": ui.Bad, "changed": ui.Info}[action]
}
