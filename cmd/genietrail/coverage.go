package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/url"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/genietrail/genietrail/coverage"
	"github.com/genietrail/genietrail/internal/optional"
	"github.com/genietrail/genietrail/inventory"
)

const (
	maxNamedPerRemedy = 5
	// Of a connection with more spaces than maxSpacesListed, a brief report lists only the gaps.
	maxSpacesListed = 20
)

type coverageCommand struct {
	Check  bool   `help:"Fail when a registered space or a product that is read has a gap, for cron and CI."`
	All    bool   `help:"In the table, list every space. Of a connection with more than 20, the default is those with a gap."`
	Format string `placeholder:"FORMAT" choices:"table,json,csv,markdown" help:"table (the default), json, csv or markdown."`
	State  string `placeholder:"WORD" help:"Only the rows in this state, such as missing_can_manage, or gaps for those with any gap."`
	remote
}

func (coverageCommand) Help() string {
	return `Examples:

  genietrail coverage
  genietrail coverage --state gaps
  genietrail coverage --state missing_can_manage --format csv > to-grant.csv
  genietrail coverage --check > /dev/null`
}

func (c coverageCommand) Run(ctx context.Context) error {
	format := word(c.Format)
	if err := oneOf("--format", format, "table", "json", "csv", "markdown", "md"); err != nil {
		return err
	}
	if c.JSON && format != "" && format != "json" {
		return fmt.Errorf("give either --json or --format %s", format)
	}
	state, err := coverage.ParseFilter(c.State)
	if err != nil {
		return err
	}
	api, err := c.dial()
	if err != nil {
		return err
	}
	report, err := api.Coverage(ctx)
	if err != nil {
		return err
	}
	gaps := errors.Join(spaceGaps(report), productGaps(report))
	report.KeepState(state)
	switch {
	case c.JSON || format == "json":
		err = printJSON(os.Stdout, report)
	case format == "csv":
		err = printDocument(report.WriteCSV)
	case format == "markdown" || format == "md":
		err = printDocument(report.WriteMarkdown)
	default:
		printCoverage(os.Stdout, report, c.All || state != "")
	}
	if err != nil || !c.Check {
		return err
	}
	return gaps
}

func spaceGaps(report coverage.Report) error {
	if report.Total.Gaps == 0 {
		return nil
	}
	var gaps []coverage.Space
	for _, section := range report.Connections {
		gaps = append(gaps, keep(section.Spaces, func(s coverage.Space) bool { return s.Coverage.State.Gap() })...)
	}
	return fmt.Errorf("gaps in %s of %s%s", number(len(gaps)), count(report.Total.Registered, "registered space"),
		candidates("", gaps, func(s coverage.Space) string { return s.Name() + ": " + string(s.Coverage.State) }))
}

// printDocument gives a file or a pipe the exact bytes, and a terminal none that could steer it.
func printDocument(write func(io.Writer) error) error {
	if !isTerminal(os.Stdout) {
		return write(os.Stdout)
	}
	var document strings.Builder
	if err := write(&document); err != nil {
		return err
	}
	_, err := fmt.Print(printable(document.String()))
	return err
}

// printCoverage prints each connection's spaces, those that need a person first, and then what to do.
func printCoverage(out io.Writer, report coverage.Report, everySpace bool) {
	s := newScreen(out)
	if len(report.Connections) == 0 {
		s.say(normal, "No workspace is connected, or this token may see none. An admin connects one with genietrail connect.")
		return
	}
	for _, section := range report.Connections {
		s.section(section, report.GeneratedAt, everySpace)
		s.blindSpots(section.BlindSpots, report.GeneratedAt)
		s.products(section.Products, report.GeneratedAt)
		s.blank()
	}
	if len(report.Connections) > 1 {
		s.say(bold, "In all: %s", summaryOf(report.Total))
	}
	s.say(faint, "%s", report.Note)
}

func (s screen) section(section coverage.Section, now time.Time, everySpace bool) {
	paused := func(is bool) string {
		if is {
			return " (paused)"
		}
		return ""
	}
	s.say(bold, "%s", section.Name)
	s.say(faint, "%s, last scan %s%s, last sync %s%s", section.Host,
		ago(section.LastScanAt, now), paused(section.ScanPaused), ago(section.LastSyncAt, now), paused(section.SyncPaused))
	s.say(normal, "%s", summaryOf(section.Totals))
	if section.Status != inventory.StatusOK {
		s.say(red, "The connection's status is %s. %s", section.Status, optional.OrZero(section.LastError))
	}
	for _, text := range section.Notes {
		s.say(yellow, "%s", text)
	}
	if len(section.Spaces) == 0 {
		return
	}
	spaces := slices.Clone(section.Spaces)
	slices.SortStableFunc(spaces, func(a, b coverage.Space) int {
		return cmp.Compare(urgency(a.Coverage.State), urgency(b.Coverage.State))
	})
	listed := spaces
	if !everySpace && len(spaces) > maxSpacesListed {
		listed = keep(spaces, func(space coverage.Space) bool { return space.Coverage.State.Gap() })
	}
	if len(listed) > 0 {
		s.blank()
		s.table(coverageTable(listed, now))
	}
	if left := len(spaces) - len(listed); left > 0 {
		s.indented(2, faint, fmt.Sprintf("Not listed: %s without a gap. To see all: genietrail coverage --all", count(left, "space")))
	}
	s.remedies(spaces, coverage.Space.Name)
}

func coverageTable(spaces []coverage.Space, now time.Time) *table {
	t := newTable(column{"SPACE", names}, column{title: "COVERAGE"}, column{"TURNS", numbers}, column{"COMPLETE AS OF", numbers})
	t.indent = 2
	for _, space := range spaces {
		complete := "-"
		if space.CompleteAsOf != nil && space.Registered() {
			complete = ago(space.CompleteAsOf, now)
		}
		t.add(stateLook(space.Coverage.State), space.Name(), stateOf(space), number(space.Turns), complete)
	}
	return t
}

func summaryOf(t coverage.Totals) string {
	text := fmt.Sprintf("%s visible, %s registered, %s fully monitored", count(t.Visible, "space"), number(t.Registered), number(t.States[coverage.MonitoringActive]))
	if t.Gaps > 0 {
		text += fmt.Sprintf(", %s with a gap", number(t.Gaps))
	}
	if t.AwaitingApproval > 0 {
		text += fmt.Sprintf(", %s awaiting approval", number(t.AwaitingApproval))
	}
	return text + "; " + count(t.Turns, "turn") + "."
}

// remedies prints each remedy once, beneath the spaces that it is for.
func (s screen) remedies(spaces []coverage.Space, label func(coverage.Space) string) {
	var order []coverage.Coverage
	titles := map[string][]string{}
	for _, space := range spaces {
		c := space.Coverage
		if c.State == coverage.MonitoringActive || c.State == coverage.NoLongerVisible {
			continue
		}
		if titles[c.Remedy] == nil {
			order = append(order, c)
		}
		titles[c.Remedy] = append(titles[c.Remedy], clip(plain(label(space)), widestInPipe))
	}
	if len(order) > 0 {
		s.blank()
		s.say(bold, "What to do")
	}
	for _, c := range order {
		all := titles[c.Remedy]
		who := strings.Join(all[:min(len(all), maxNamedPerRemedy)], ", ")
		if more := len(all) - maxNamedPerRemedy; more > 0 {
			who += fmt.Sprintf(" and %d more", more)
		}
		s.indented(2, stateLook(c.State), who)
		s.indented(4, normal, plain(c.Remedy))
		if filter, err := url.Parse(c.TracesURL); err == nil && c.TracesURL != "" && c.State == coverage.PartialData && len(all) == 1 {
			s.unwrapped().indented(4, faint, "genietrail traces --partial true --space "+url.QueryEscape(filter.Query().Get("space_id")))
		}
	}
}

func stateOf(space coverage.Space) string {
	if space.Coverage.Paused && space.Registered() {
		return string(space.Coverage.State) + " (paused)"
	}
	return string(space.Coverage.State)
}

// urgency orders states: gaps, the worst first, then what waits, what works, and what is out of scope.
func urgency(state coverage.State) int {
	rank := slices.Index(coverage.States(), state)
	switch {
	case state.Gap():
		return rank - len(coverage.States())
	case state == coverage.IgnoredByPolicy || state == coverage.NoLongerVisible:
		return 2*len(coverage.States()) - rank
	}
	return rank
}

func stateLook(state coverage.State) style {
	switch {
	case state == coverage.PartialData || state == coverage.RatingsUnreadable:
		return yellow
	case state.Gap():
		return red
	case state == coverage.MonitoringActive:
		return green
	case state == coverage.IgnoredByPolicy || state == coverage.NoLongerVisible:
		return faint
	}
	return normal
}
