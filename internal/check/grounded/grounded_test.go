package grounded

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/genietrail/genietrail/internal/check/grounded/choice"
	"github.com/genietrail/genietrail/internal/optional"
	"github.com/genietrail/genietrail/internal/trace"
)

var marks = regexp.MustCompile(`«|:[a-z_]+»`)

// expect checks answers that are written with the marks that they should get.
func expect(t *testing.T, question string, step trace.Step, wanted ...string) {
	t.Helper()
	for _, want := range wanted {
		answer := marks.ReplaceAllString(want, "")
		if got := marked(answer, Check(turn(question, answer, step))); got != want {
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
		expect(t, "", ferries(), "North Sound made «"+spelling+":rows» there")
	}
	expect(t, "", ferries(),
		"A loss of «$84,211:rows», or -«84.2k:rows», on time «93.1%:rows» and «87 percent:rows» of the time.",
		"It made «$123M:unsupported» or «$12,354,678:unsupported».",
		"It had «93:unknown» riders and «48,210%:unsupported» growth.",
		"| Route | Revenue ($M) | Share (%) |\n|---|---|---|\n| North Sound | «12.3:rows» | «54.9:share» |",
	)
}

func TestHedges(t *testing.T) {
	expect(t, "", ferries(),
		"North Sound had about «50,000:rows» riders.", "North Sound had over «48,000:rows» riders.", "North Sound had more than «45,000:rows» riders.",
		"North Sound had just under «49K:rows» riders.", "North Sound had ~«48k:rows» riders.", "North Sound had «48,000:rows»+ riders.",
		"North Sound had over «50,000:unsupported» riders.", "North Sound had about «60,000:unsupported» riders.",
		"North Sound had over «47,210:unsupported» riders.",
		"Punctuality is «87:rows»–«93%:rows».", "Pier 39 Express and North Sound made «0.7:rows» and «12.3 million:rows».",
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
		"The paid-up tiers hold «5,703:total» seats.",
	)
}

func TestWorkingThatCannotBeFollowedIsNotAFailure(t *testing.T) {
	for _, answer := range []string{
		"If fares rose by a tenth, we would need about 2,300 fewer riders to break even.",
		"At this pace the fleet would pay for itself in roughly 17 months.",
	} {
		if v := Check(turn("", answer, ferries())); v.Status != NotChecked || !strings.Contains(v.Reason, "could not be followed") {
			t.Errorf("%s: got %s (%s)", marked(answer, v), v.Status, v.Reason)
		}
	}
	expect(t, "", ferries(), "North Sound carried «44,617:unsupported» riders.", "If we count North Sound alone, it is «42,810:unsupported» riders.")
}

func TestAnotherCalculationThanTheOneAnnouncedIsNoSource(t *testing.T) {
	expect(t, "", ferries(),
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
		"North Sound carried «48,210:rows» riders to Harbour Loop's «30,455:rows».",
		"Harbour Loop carried «30,455:rows» of the «87,785:total» riders.",
		"Including Harbour Loop, the total is «87,785:total» riders.",
		"North Sound and Harbour Loop together carried «78,665:total» riders.",
		"North Sound and Harbour Loop together carried «48,210:unsupported» riders.",
	)
	expect(t, "", wide(900, 3),
		"Depots with over «600:rows» parcels total «319,200:total».",
		"«501:unsupported» depots handled more than 600 parcels.",
	)
}

func TestAShareMustBeOfTheWholeThatIsNamed(t *testing.T) {
	expect(t, "", query("", "species,intakes,adoptions", "Dog,1386,1094", "Cat,2051,1710", "Rabbit,314,209"),
		"Dogs are «36.3%:share» of all adoptions.", "Dogs are «37.0%:unsupported» of all adoptions.", "Dogs are «78.9%:unsupported» of all adoptions.",
		"«78.9%:share» of the dogs were adopted.",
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

// The tuning cases have one error at most, so nothing in them teaches this.
func TestAnAnswerAboutOtherRowsFails(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var failed rate
	for _, c := range slices.Concat(readCases(t, "tuning/companies"), readCases(t, "tuning/teams")) {
		answer := c.right()
		if len(Check(answer).Figures) < 3 || c.large {
			continue
		}
		answer.Steps = slices.Clone(answer.Steps)
		for i := range answer.Steps {
			answer.Steps[i].Output.Rows = disturbed(answer.Steps[i].Output.Rows, random)
		}
		failed.count(Check(answer).Status == Fail)
	}
	if failed.of < 50 || failed.percent() < 90 {
		t.Errorf("%v failed", failed)
	}
}

// disturbed returns the rows with each number moved by up to a half.
func disturbed(rows [][]*string, random *rand.Rand) (moved [][]*string) {
	for _, row := range rows {
		row = slices.Clone(row)
		for i, cell := range row {
			if value, err := strconv.ParseFloat(optional.OrZero(cell), 64); err == nil && i > 0 {
				row[i] = new(strconv.FormatFloat(value*(0.5+random.Float64()), 'f', 2, 64))
			}
		}
		moved = append(moved, row)
	}
	return moved
}

func TestDatesAsTheyAreWritten(t *testing.T) {
	lines := []string{"day,takings"}
	for day := range 120 { // newest first
		lines = append(lines, fmt.Sprintf("%s,%d", time.Date(2026, 4, 30-day, 0, 0, 0, 0, time.UTC).Format(time.DateOnly), 20_011-day*day))
	}
	expect(t, "Daily takings this year", query("", lines...),
		"Takings on March 14 were «$17,802:rows».", "Takings on March 14 were «$17,895:unsupported».",
		"From March 30 to April 2, takings came to «$76,558:total».", "The first quarter brought «$1,240,725:total».",
		"The last 7 days brought «$139,986:total».",
	)
}

func TestFiguresInOtherScripts(t *testing.T) {
	expect(t, "部門別の売上", query("", "部門,売上,残業", "営業,168000000,2870.1", "総務,52300000,837.8"),
		"営業の売上は«1億6,800万:rows»円です。", "総務の売上は«52.3百万:rows»円です。",
		"営業の残業は«2,870.1:rows»時間でした。", "営業の残業は«8,270.1:unsupported»時間でした。",
	)
}

func TestAColumnsNameMayHoldANumber(t *testing.T) {
	expect(t, "", query("", "year,scope1_t,scope2_t", "2025,14105,3590"), "Scope 1 stands at «14,105:rows» t and scope 2 at «3,590:rows» t.")
}

func TestTwoResultsAreJoinedByLabel(t *testing.T) {
	crew := query("", "route,crew", "Pier 39 Express,23", "North Sound,61", "Harbour Loop,47")
	const answer = "Harbour Loop has 647.98 riders per crew member."
	if v := Check(turn("", answer, ferries(), crew)); v.Status != Pass {
		t.Error(marked(answer, v))
	}
}

func TestRowsInMillions(t *testing.T) {
	expect(t, "", query("", "fund,assets_musd", "Equity,4826.3", "Bonds,2157.9"), "Equity holds «$4.83bn:rows» of «$6.98 billion:total».")
	expect(t, "", query("", "fund,assets", "Equity,4826.3", "Bonds,2157.9"), "Equity holds «$4.83M:unsupported».")
	expect(t, "Assets in $ thousands", query("", "fund,assets", "Equity,4826.3", "Bonds,2157.9"), "Equity holds «$4.83M:rows».")
	expect(t, "", query("SELECT fund, SUM(usd) / 1e3 assets", "fund,assets", "Equity,4826.3", "Bonds,2157.9"), "Equity holds «$4.83M:rows».")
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
	expect(t, "", step, "We refunded «340:rows» seats at «$1,205:rows», a rate of «12.5%:rows».", "The price was «$1,024.50:unsupported».")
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
		"Depot 17 stands out. It handled «117:rows» parcels.", "Depot 17 stands out. It handled «171:unsupported» parcels.",
		"The highest is «999:rows» parcels and the average «549.5:average».",
		"The highest is «989:unsupported» parcels and the average «562:unsupported».",
		"The North has «450:count» depots with «247,050:total» parcels, «49.95%:share» of all.",
		"«399:count» depots handled more than «600:rows» parcels.",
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
		if v := Check(tr); v.Status != NotChecked || !strings.Contains(v.Reason, reason) || v.Figures[0].Support != Unknown {
			t.Errorf("%s: got %+v", reason, v)
		}
	}
}

func TestStatus(t *testing.T) {
	cut, failed := ferries(), trace.Step{Name: trace.QueryStep, Output: trace.Output{Error: "no such table"}}
	cut.Output.Truncated, cut.Output.RowCount = true, new(int64(5120))
	for name, c := range map[string]struct {
		turn *trace.Trace
		want Status
	}{
		"no answer":                   {&trace.Trace{}, NotChecked},
		"no figure":                   {turn("", "North Sound led in 2026.", ferries()), NotChecked},
		"in the rows that were kept":  {turn("", "Of 5,120 routes, North Sound led with 48,210.", cut), Pass},
		"an empty result":             {turn("", "There are 0 late ferries.", query("", "route")), Pass},
		"invented on an empty result": {turn("", "There are 41 late ferries.", query("", "route")), Fail},
		"after a corrected query":     {turn("", "There were 77,123 riders.", failed, ferries()), Fail},
		"an endless answer":           {turn("", strings.Repeat("77,123 or ", 30_000), ferries()), NotChecked},
	} {
		if v := Check(c.turn); v.Status != c.want || v.Reason == "" {
			t.Errorf("%s: got %s (%s), want %s", name, v.Status, v.Reason, c.want)
		}
	}
}

func TestEarlierTurnsAreSources(t *testing.T) {
	first := turn("Riders by route?", "We expect 52,600 next year.", ferries())
	const answer = "Harbour Loop had 30,455, or 34.7% of riders; the plan was 52,600, not 77,123."
	const want = "Harbour Loop had «30,455:rows», or «34.7%:share» of riders; the plan was «52,600:earlier_answer», not «77,123:unsupported»."
	if got := marked(answer, Check(turn("And Harbour Loop?", answer), first)); got != want {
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

func TestLongTextsAreNotRead(t *testing.T) {
	long := strings.Repeat("77,123 or ", 30_000)
	tool := trace.Step{Type: trace.ToolStep, Name: "search", Output: trace.Output{Text: long}}
	const answer = "North Sound had 77,123 riders."
	for _, v := range []Verdict{Check(turn("", answer, ferries()), turn("", long)), Check(turn("", answer, tool, ferries()))} {
		if v.Status != NotChecked || !strings.Contains(v.Reason, "too long") {
			t.Errorf("got %s (%s)", v.Status, v.Reason)
		}
	}
}

func TestReadingTheProseCountsAsWork(t *testing.T) {
	for name, c := range map[string]struct {
		answer string
		cell   func(row int) string
	}{
		"labels": {strings.Repeat("Depot x ", 4000), func(row int) string { return fmt.Sprint("Depot n", row) }},
		"hints":  {strings.Repeat("harbour ", 30_000), func(row int) string { return fmt.Sprintf("w%[1]da w%[1]db w%[1]dc", row%60) }},
		"dates":  {strings.Repeat("Monday ", 30_000), func(int) string { return "2026-03-03" }},
	} {
		lines := []string{strings.Repeat("name,", 49) + "n"}
		for row := range 1000 {
			lines = append(lines, strings.Repeat(c.cell(row)+",", 49)+"7")
		}
		checker := &checker{models: fitted()}
		v := checker.check(turn("", c.answer+"had 77,123.", query("", lines...)), nil)
		if v.Status != NotChecked || !strings.Contains(v.Reason, "too large") || checker.work > 2*mostWork {
			t.Errorf("%s: got %s (%s) after work of %d", name, v.Status, v.Reason, checker.work)
		}
	}
}

func TestACountIsNotAKey(t *testing.T) {
	for _, column := range []string{"num_orders", "number_of_orders", "orders_per_day"} {
		expect(t, "", query("", "region,"+column, "North,7312", "South,4870"), "North had «4870:unsupported» orders.")
	}
	expect(t, "", query("", "order_id,revenue", "48213,19.90", "48214,24.50"), "Order 48214 brought «$48213:unsupported».")
}

func TestRowsMayBeNamedByTheirNumber(t *testing.T) {
	lines := []string{"level,players"}
	for level := 1; level <= 300; level++ {
		lines = append(lines, fmt.Sprintf("%d,%d", level, 90_001-level*level))
	}
	expect(t, "", query("", lines...), "Level 120 has «75,601:rows» players.", "Level 120 has «57,601:unsupported» players.")
}

func TestRowsBelowAnotherColumn(t *testing.T) {
	lines := []string{"sku,on_hand,reorder_at"}
	for n := range 300 {
		lines = append(lines, fmt.Sprintf("K%d,%d,50", n, n*n/10))
	}
	expect(t, "", query("", lines...), "«23:count» SKUs are below their reorder point.")
}

func TestABoundIsNoClaim(t *testing.T) {
	lines := []string{"paciente,dias_retraso"}
	for n := range 200 {
		lines = append(lines, fmt.Sprintf("P%d,%d", n, n+400*min(n/13, 1)))
	}
	expect(t, "", query("", lines...), "Conviene llamar a los «187:count» que superan los 90 días.", "«13:count» patients are 90 days late or less.")
}

func TestNaNAndInfinityAreNulls(t *testing.T) {
	step := query("", "site,ratio", "Ayr,NaN", "Uig,NaN", "Tain,Infinity", "Wick,-Infinity", "Oban,900.14")
	expect(t, "", step, "Oban has a ratio of «900.1:rows».")
}

func TestATableNeedsNoOuterPipes(t *testing.T) {
	expect(t, "", ferries(), "Route | Share (%)\n---|---\nNorth Sound | «54.9:share»")
}

func TestAMeaningsScoreIgnoresTheFiguresValue(t *testing.T) {
	scores := func(figure string) (all []float32) {
		c := &checker{models: fitted(), recorder: recorder{meaning: func(*choice.Sheet) {}}}
		c.check(turn("", "One depot saw a delta of "+figure+".", query("", "depot,delta", "A,99.9", "B,12", "C,-250.5", "D,3.3")), nil)
		s := &search{view: view{checker: c}, recorded: true}
		s.run(&c.figures[0], true)
		for _, candidate := range s.candidates {
			all = append(all, candidate.score)
		}
		return all
	}
	for _, figure := range []string{"99.9", "12.0", "250.5"} {
		if want := scores("88.8"); len(want) == 0 || !slices.Equal(scores(figure), want) {
			t.Errorf("%s changes the scores", figure)
		}
	}
}

func TestWorkIsBounded(t *testing.T) {
	v := Check(turn("", hostileAnswer(), wide(1000, 50)))
	if last := v.Figures[len(v.Figures)-1]; last.Support != Unknown {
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
		if v := Check(turn("", answer, query("", lines...))); v.Status == Fail {
			t.Fatal(marked(answer, v))
		}
	})
}

func FuzzCheck(f *testing.F) {
	for _, c := range readCases(f, "tuning/mixed")[:60] {
		f.Add(c.question, c.Answer, "month,n\n2026-03-01,12\n2026-Q2,1.5E3\nMay,")
	}
	f.Add("", "Sales were 12k $ 300.", "")
	f.Fuzz(func(t *testing.T, question, answer, rows string) {
		v, end := Check(turn(question, answer, ferries(), query(question, strings.Split(rows, "\n")...))), 0
		for _, figure := range v.Figures {
			if figure.Start < end || figure.End > len(answer) || !strings.ContainsAny(answer[figure.Start:figure.End], "0123456789") {
				t.Fatalf("%+v is no figure of %q", figure, answer)
			}
			end = figure.End
		}
		if len(v.Figures) == 0 && v.Status != NotChecked {
			t.Fatalf("%s without a figure", v.Status)
		}
	})
}

func BenchmarkCheck(b *testing.B) {
	var small, large []*trace.Trace
	for _, c := range readCases(b, "tuning/companies") {
		if right := c.right(); c.large {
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
				Check(set.turns[i%len(set.turns)])
			}
		})
	}
}
