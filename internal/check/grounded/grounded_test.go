package grounded_test

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/genietrail/genietrail/internal/check/grounded"
	"github.com/genietrail/genietrail/internal/trace"
)

var marks = regexp.MustCompile(`«|:[a-z_]+»`)

// expect checks answers that are written with the marks that they should get.
func expect(t *testing.T, question string, step trace.Step, wanted ...string) {
	t.Helper()
	for _, want := range wanted {
		answer := marks.ReplaceAllString(want, "")
		if got := marked(answer, grounded.Check(turn(question, answer, step))); got != want {
			t.Errorf("\n got %s\nwant %s", got, want)
		}
	}
}

func ferries() trace.Step {
	return query("SELECT * FROM ferries WHERE fare > 7.5 AND on_time > 0.65", "route,riders,last_year,revenue,on_time",
		"North Sound,48210,41877,1.2345678E7,0.9312", "Harbour Loop,30455,33120,-84210.5,0.8745", "Pier 39 Express,9120,8806,731004.25,")
}

func TestSpellingsOfAFigure(t *testing.T) {
	for _, spelling := range []string{
		"12345678", "12,345,678", "12.345.678", "12 345 678", "12\u202f345\u202f678", "12'345'678", "1,23,45,678", "1.2345678E7", "12,345,678.00",
		"12.345.678,00 €", "$12.3M", "€ 12,35 Mio", "£12m", "12.3 million", "0.012bn", "12,346K", "1.23 crore", "1,235万", "12,300,000",
	} {
		expect(t, "", ferries(), "It made «"+spelling+":rows» there")
	}
	expect(t, "", ferries(),
		"A loss of «$84,211:rows», or -«84.2k:rows», on time «93.1%:rows» and «87 percent:rows» of the time.",
		"It made «$123M:unsupported», «12.5M:unsupported», «$12,354,678:unsupported» or «12.3B:unsupported».",
		"It had «93:unknown» riders and «48,210%:unsupported» growth.",
		"| Route | Revenue ($M) | Share (%) |\n|---|---|---|\n| North Sound | «12.3:rows» | «54.9:share» |",
	)
}

func TestHedges(t *testing.T) {
	expect(t, "", ferries(),
		"About «50,000:rows» rode, over «48,000:rows», more than «45,000:rows», just under «49K:rows», ~«48k:rows», «48,000:rows»+.",
		"North Sound had over «50,000:unknown» riders.", "North Sound had about «60,000:unsupported» riders.",
		"North Sound had over «47,210:unsupported» riders.",
		"Punctuality is «87:rows»–«93%:rows», and revenue runs from «0.7:rows» to «12.3 million:rows».",
	)
}

func TestWhatIsNotAClaim(t *testing.T) {
	expect(t, "", ferries(),
		"On 2026-03-14 at 09:30:15, 14/03/2026, 14.03.2026, March 14, 2026, Mar. 3-9, the 21st, 14. März, du 2 au 18 novembre, 4-7 pm, 2025/26.",
		"Q3 FY26, H1 2026, week 42, the last 90 days, a 30-day window, the top 25, #17, the 95th percentile, per 1,000 riders, 2026年10月15日.",
		"INC-20481, job_77, A380, v2.14.1, version 3.11, 10.0.0.12, 007, 01f0a2b3-4c5d-1e6f-8a7b-123456789012, invoice 700412.",
		"11. North Sound\n12) Pier 39 Express [14]\n## 2.1 Notes\nSee [the chart](https://example.com/d/4471?o=8812) or https://example.com/9931.",
		"```sql\nSELECT 4471\n```",
		"| # | Route |\n|--|--|\n| 14 | North Sound |",
		"There are 2 things to note.",
	)
}

func TestDerivations(t *testing.T) {
	expect(t, "Which routes carry over 5,000 riders?", ferries(),
		"All «3:count» routes carry over «5,000:question» riders at fares above «$7.50:sql», more than «65%:sql» on time.",
		"In total «87,785:total» riders, an average of «29,262:average».",
		"North Sound carried «54.9%:share» of riders, «17,755:difference» more than Harbour Loop and «5.3x:ratio» Pier 39 Express.",
		"North Sound is up «15.1%:change» on last year, and Harbour Loop fell by «8.0%:change».",
		"North Sound is up «13.1%:unsupported» on last year.",
		"North Sound is «5.7 percentage points:difference» more punctual than Harbour Loop.",
		"North Sound earns «$256.08:ratio» per rider. It is late «6.9%:difference» of the time.",
		"In total «87,875:unsupported» riders.", "North Sound carried «67.3%:unsupported» of riders.",
	)
}

func TestDerivationsOfTwoSteps(t *testing.T) {
	step := query("", "tier,seats,price,churned", "Starter,8412,9,611", "Team,3920,24,188", "Business,1377,49,41", "Enterprise,406,120,5")
	expect(t, "", step,
		"Recurring revenue is «$285,981:total», and Team brings in «32.9%:share» of it.",
		"Recurring revenue is «$285,891:unsupported».",
		"The paid-up tiers hold «5,703:difference» seats.",
	)
}

func TestWorkingThatCannotBeFollowedIsNotAFailure(t *testing.T) {
	for _, answer := range []string{
		"If fares rose, North Sound would carry 44,617 riders.", "Weekends bring 31,377 riders.", "The Baltic routes carry 61,377 riders.",
		"Revenue is $311.47 per season ticket.",
	} {
		if v := grounded.Check(turn("", answer, ferries())); v.Status != grounded.NotChecked || !strings.Contains(v.Reason, "could not be followed") {
			t.Errorf("%s: got %s (%s)", marked(answer, v), v.Status, v.Reason)
		}
	}
	expect(t, "", ferries(), "North Sound carried «44,617:unsupported» riders.", "If we count North Sound alone, it is «42,810:unsupported» riders.")
}

func TestAnotherCalculationThanTheOneAnnouncedIsNoSource(t *testing.T) {
	expect(t, "", ferries(),
		"The average route had «87,785:unsupported» riders.",
		"North Sound had «17,755:unsupported» riders.",
		"North Sound is «17,755:difference» riders ahead.",
		"North Sound is «58.3%:change» ahead of Harbour Loop.", "North Sound is «36.8%:unsupported» ahead of Harbour Loop.",
		"Growth on last year:\n- North Sound: «15.1%:change»\n\n- Pier 39 Express: «3.57%:change»",
	)
	expect(t, "", query("", "port,riders", "Oban,48210", "Uig,30455", "Wick,9120"),
		"Oban had «17,755:difference» more riders than Uig.", "Oban had «39,090:unsupported» more riders than Uig.")
}

func TestAValueOfOtherRowsThanTheClauseNamesIsNoSource(t *testing.T) {
	expect(t, "", ferries(),
		"Harbour Loop carried «48,210:unsupported» riders.",
		"North Sound carried «48,210:rows» riders, for «$731,004:unsupported».",
		"North Sound carried «48,210:rows» riders to Harbour Loop's «30,455:rows».",
		"Harbour Loop carried «87,785:unsupported» riders in all.",
		"Harbour Loop carried «30,455:rows» of the «87,785:total» riders.",
		"Including Harbour Loop, the total is «87,785:total» riders.",
		"North Sound and Harbour Loop together carried «78,665:total» riders.",
		"North Sound and Harbour Loop together carried «48,210:unsupported» riders.",
	)
	expect(t, "", wide(900, 3),
		"Depots with over 600 parcels total «319,200:total».", "Depots with over 600 parcels total «494,550:unsupported».",
		"«501:unsupported» depots handled more than 600 parcels.",
	)
}

func TestAShareMustBeOfTheWholeThatIsNamed(t *testing.T) {
	expect(t, "", query("", "species,intakes,adoptions", "Dog,1386,1094", "Cat,2051,1710", "Rabbit,314,209"),
		"Dogs are «36.3%:share» of all adoptions.", "Dogs are «37.0%:unsupported» of all adoptions.", "Dogs are «78.9%:unsupported» of all adoptions.",
		"«78.9%:share» of the dogs were adopted.", "«36.3%:unsupported» of the dogs were adopted.",
	)
}

func TestAnAverageMustBeTheOneAnnounced(t *testing.T) {
	expect(t, "", query("", "lot,hammer", "A1,1200", "A2,", "A3,4150", "A4,2675", "A5,9010"),
		"The median lot made «£3,412.50:average», and the mean was «£4,258.75:average».",
		"The median lot made «£4,258.75:unsupported».", "Lots averaged «£3,407:unsupported».",
	)
}

func TestWrongFiguresDoNotExcuseEachOther(t *testing.T) {
	expect(t, "", ferries(), "It had «713,406:unsupported» riders and made «$58,113,907:unsupported».")
}

func TestTwoResultsAreJoinedByLabel(t *testing.T) {
	crew := query("", "route,crew", "Pier 39 Express,23", "North Sound,61", "Harbour Loop,47")
	const answer = "Harbour Loop has 647.98 riders per crew member."
	if v := grounded.Check(turn("", answer, ferries(), crew)); v.Status != grounded.Pass {
		t.Error(marked(answer, v))
	}
}

func TestRowsInMillions(t *testing.T) {
	expect(t, "", query("", "fund,assets_musd", "Equity,4826.3", "Bonds,2157.9"), "Equity holds «$4.83bn:rows» of «$6.98 billion:total».")
	expect(t, "", query("", "fund,assets", "Equity,4826.3", "Bonds,2157.9"), "Equity holds «$4.83M:unsupported».")
}

func TestRowsDescribedByTheCalendar(t *testing.T) {
	lines := []string{"day,takings"}
	for day := 1; day <= 28; day++ {
		lines = append(lines, fmt.Sprintf("2026-02-%02d,%d", day, 10_007+day*day*13))
	}
	expect(t, "", query("", lines...), "Weekends brought «$109,228:total».", "The first week brought «$71,869:total».")
}

func TestFiguresInTextCells(t *testing.T) {
	step := query("", "note,price,rate", "Refunded 340 seats after the storm,$1204.50,12.5%")
	expect(t, "", step, "We refunded «340:rows» seats at «$1,205:rows», a rate of «12.5%:rows», not «34:unsupported».")
}

// wide returns a result whose columns hold every number from 100 to 999.
func wide(rows, columns int) trace.Step {
	random := rand.New(rand.NewPCG(1, 2))
	lines := []string{"depot,region,parcels"}
	for c := 3; c < columns; c++ {
		lines[0] += fmt.Sprintf(",m%d", c)
	}
	for r := range rows {
		line := fmt.Sprintf("Depot %d,%s,%d", r, []string{"North", "South"}[r%2], 100+r%900)
		for range columns - 3 {
			line += "," + strconv.Itoa(100+random.IntN(900))
		}
		lines = append(lines, line)
	}
	return query("SELECT * FROM depots", lines...)
}

func TestInALargeResultAFigureMustBelongToWhatIsNamed(t *testing.T) {
	expect(t, "", wide(900, 3),
		"Depot 17 handled «117:rows» parcels.",
		"Depot 17 handled «171:unsupported» parcels.",
		"Depot 17 stands out. It handled «117:rows» parcels, not «711:unsupported».",
		"The highest is «999:rows» parcels and the average «549.5:average».",
		"The highest is «989:unsupported» parcels and the average «562:unsupported».",
		"The North has «450:count» depots with «247,050:total» parcels, «49.95%:share» of all.",
		"«399:count» depots handled more than 600 parcels.",
		"«379:unsupported» depots handled more than 600 parcels.",
		"The top 10 handled «9,945:total» parcels.",
	)
}

func TestMissingRowsAreNotAFailure(t *testing.T) {
	for reason, spoil := range map[string]func(*trace.Trace){
		"had expired":       func(t *trace.Trace) { t.Steps[0].Output = trace.Output{Gap: trace.Expired} },
		"were withheld":     func(t *trace.Trace) { t.Steps[0].Output = trace.Output{Gap: trace.Withheld} },
		"could not be read": func(t *trace.Trace) { t.Steps[0].Output = trace.Output{Gap: trace.Unavailable} },
		"were not kept":     func(t *trace.Trace) { t.Steps[0].Output.Rows = nil },
		"were cut":          func(t *trace.Trace) { t.Steps[0].Output.Truncated = true },
		"turn is missing":   func(t *trace.Trace) { t.AddGap(trace.PartSteps, trace.Withheld) },
		"no query result":   func(t *trace.Trace) { t.Steps = nil },
	} {
		tr := turn("", "There were 77,123 riders.", ferries())
		spoil(tr)
		if v := grounded.Check(tr); v.Status != grounded.NotChecked || !strings.Contains(v.Reason, reason) || v.Figures[0].Support != grounded.Unknown {
			t.Errorf("%s: got %+v", reason, v)
		}
	}
}

func TestStatus(t *testing.T) {
	cut, failed := ferries(), trace.Step{Name: trace.QueryStep, Output: trace.Output{Error: "no such table"}}
	cut.Output.Truncated, cut.Output.RowCount = true, new(int64(5120))
	for name, c := range map[string]struct {
		turn *trace.Trace
		want grounded.Status
	}{
		"no answer":                   {&trace.Trace{}, grounded.NotChecked},
		"no figure":                   {turn("", "North Sound led in 2026.", ferries()), grounded.NotChecked},
		"in the rows that were kept":  {turn("", "Of 5,120 routes, North Sound led with 48,210.", cut), grounded.Pass},
		"an empty result":             {turn("", "There are 0 late ferries.", query("", "route")), grounded.Pass},
		"invented on an empty result": {turn("", "There are 41 late ferries.", query("", "route")), grounded.Fail},
		"after a corrected query":     {turn("", "There were 77,123 riders.", failed, ferries()), grounded.Fail},
		"an endless answer":           {turn("", strings.Repeat("77,123 or ", 30_000), ferries()), grounded.NotChecked},
	} {
		if v := grounded.Check(c.turn); v.Status != c.want || v.Reason == "" {
			t.Errorf("%s: got %s (%s), want %s", name, v.Status, v.Reason, c.want)
		}
	}
}

func TestEarlierTurnsAreSources(t *testing.T) {
	first := turn("Riders by route?", "We expect 52,600 next year.", ferries())
	const answer = "Harbour Loop had 30,455, or 34.7% of riders; the plan was 52,600, not 77,123."
	const want = "Harbour Loop had «30,455:rows», or «34.7%:share» of riders; the plan was «52,600:earlier_answer», not «77,123:unsupported»."
	if got := marked(answer, grounded.Check(turn("And Harbour Loop?", answer), first)); got != want {
		t.Errorf("got %s", got)
	}
}

func hostileAnswer() string {
	var b strings.Builder
	for i := range 2000 {
		fmt.Fprintf(&b, "Depot %d and the top 9 in the North rose %d.731%% on average versus Depot %d, over 500 in total. ", i%1000, i, (i+7)%1000)
	}
	return b.String()
}

func TestWorkIsBounded(t *testing.T) {
	v := grounded.Check(turn("", hostileAnswer(), wide(1000, 50)))
	if last := v.Figures[len(v.Figures)-1]; last.Support != grounded.Unknown {
		t.Errorf("the last figure is %s, so the check never gave up", last.Support)
	}
}

func TestAnyCellOfANamedRowPassesHoweverItIsRounded(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		values := rapid.SliceOfN(rapid.Float64Range(-1e9, 1e9), 1, 200).Draw(t, "values")
		lines := []string{"site,balance"}
		for i, value := range values {
			lines = append(lines, fmt.Sprintf("Site %d,%s", i, strconv.FormatFloat(value, 'f', -1, 64)))
		}
		row, places := rapid.IntRange(0, len(values)-1).Draw(t, "row"), rapid.IntRange(0, 4).Draw(t, "places")
		answer := fmt.Sprintf("Site %d has a balance of $%.*f.", row, places, values[row])
		if v := grounded.Check(turn("", answer, query("", lines...))); v.Status == grounded.Fail {
			t.Fatal(marked(answer, v))
		}
	})
}

func FuzzCheck(f *testing.F) {
	for _, c := range readCases(f, "tuning.json")[:60] {
		f.Add(c.question, c.Answer, "month,n\n2026-03-01,12\n2026-Q2,1.5E3\nMay,")
	}
	f.Fuzz(func(t *testing.T, question, answer, rows string) {
		v, end := grounded.Check(turn(question, answer, ferries(), query(question, strings.Split(rows, "\n")...))), 0
		for _, figure := range v.Figures {
			if figure.Start < end || figure.End > len(answer) || !strings.ContainsAny(answer[figure.Start:figure.End], "0123456789") {
				t.Fatalf("%+v is no figure of %q", figure, answer)
			}
			end = figure.End
		}
		if len(v.Figures) == 0 && v.Status != grounded.NotChecked {
			t.Fatalf("%s without a figure", v.Status)
		}
	})
}

func BenchmarkCheck(b *testing.B) {
	var small, large []*trace.Trace
	for _, c := range readCases(b, "tuning.json") {
		if right := turn(c.question, planted.ReplaceAllString(c.Answer, "$2"), c.steps...); c.large {
			large = append(large, right)
		} else {
			small = append(small, right)
		}
	}
	for _, set := range []struct {
		name  string
		turns []*trace.Trace
	}{
		{"small results", small},
		{"hundreds of rows", large},
		{"1000x50", []*trace.Trace{turn("", "Depot 17 handled 117 parcels, 12.345% more than the average of 77,123.", wide(1000, 50))}},
		{"1000x50 with 4000 figures", []*trace.Trace{turn("", hostileAnswer(), wide(1000, 50))}},
	} {
		b.Run(set.name, func(b *testing.B) {
			b.ReportAllocs()
			for i := 0; b.Loop(); i++ {
				grounded.Check(set.turns[i%len(set.turns)])
			}
		})
	}
}
