package ui

import (
	"context"
	"html"
	"math"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/a-h/templ"
	"pgregory.net/rapid"
)

var tags = regexp.MustCompile(`</?([^\s>]+)([^>]*)>`)

func render(t rapid.TB, part templ.Component) string {
	var out strings.Builder
	if err := part.Render(context.Background(), &out); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func pieces(parts ...string) *rapid.Generator[string] {
	return rapid.Map(rapid.SliceOfN(rapid.SampledFrom(parts), 0, 30), func(drawn []string) string { return strings.Join(drawn, "") })
}

func TestMarkdown(t *testing.T) {
	for text, want := range map[string]string{
		"**48,210** riders":                   "<strong>48,210</strong> riders",
		"| a |\n|--:|\n| 1 |":                 `<td align="right">1</td>`,
		"<script>alert(1)</script>":           "&lt;script&gt;alert(1)&lt;/script&gt;",
		"a <b onclick=x>b</b>":                "a &lt;b onclick=x&gt;b&lt;/b&gt;",
		"![sales](https://x.example/a.png)":   "[image: sales]",
		"[here](javascript:alert(1))":         "<p>here</p>",
		"[here](/sign-out)":                   "<p>here</p>",
		"[docs](https://x.example/?a=1&b=2)":  `rel="noopener noreferrer" href="https://x.example/?a=1&amp;b=2"`,
		strings.Repeat("[", maxStyled) + "<b": "[&lt;b",
	} {
		if got := render(t, Markdown(text)); !strings.Contains(got, want) {
			t.Errorf("%.40q gives %.200q, want %q in it", text, got, want)
		}
	}
}

func TestMarkdownYieldsOnlyHarmlessElements(t *testing.T) {
	harmless := strings.Fields("div p br hr em strong code pre span a ul ol li blockquote table thead tbody tr th td h1 h2 h3 h4 h5 h6")
	attributes := regexp.MustCompile(`^( (class|dir|align|start|target|rel|title)="[^"]*"| href="https?://[^"]*")*$`)
	rapid.Check(t, func(t *rapid.T) {
		text := pieces("<img src=x onerror=y>", "<script>", "<!--", "![a](", "[a](", ")", "https://x.example/", "javascript:", "data:", `"`, " onclick=", "&#x6a;",
			"<https://x.example>", "\n", "\n\n", "```", "`", "**", "# ", "> ", "- ", "| a |\n|-|\n", "[a]: ", "[a]", " ").Draw(t, "text")
		for _, tag := range tags.FindAllStringSubmatch(render(t, Markdown(text)), -1) {
			if !slices.Contains(harmless, tag[1]) || !attributes.MatchString(tag[2]) {
				t.Fatalf("it has %s", tag[0])
			}
		}
	})
}

func TestColouringChangesNoSQL(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		sql := pieces("select", " ", "\n", "'", `"`, "`", `\`, "--", "/*", "*/", "<b>", "&", "sum(", "1.5", ":day", "売上", ".").Draw(t, "sql")
		if got := html.UnescapeString(tags.ReplaceAllString(render(t, coloured(sql)), "")); got != sql {
			t.Fatalf("it reads %q", got)
		}
	})
	got := render(t, coloured("SELECT `from`, t.date FROM t WHERE a = 'it\\'s or'"))
	if keywords := strings.Count(got, `class="k"`); keywords != 3 {
		t.Errorf("%d keywords, want 3: %s", keywords, got)
	}
}

func TestFormats(t *testing.T) {
	now := time.Date(2027, 1, 31, 12, 0, 0, 0, time.UTC)
	for _, c := range [][2]string{
		{Count(1, "query"), "1 query"}, {Count(1200, "query"), "1,200 queries"}, {Count(0, "day"), "0 days"},
		{Percent(0), "0%"}, {Percent(0.0001), "<0.1%"}, {Percent(1.0 / 3), "33.3%"}, {Percent(0.9999), ">99.9%"}, {Percent(1), "100%"},
		{Milliseconds(950), "950 ms"}, {Milliseconds(9140), "9.1 s"}, {Milliseconds(70_000), "1 min 10 s"}, {Duration(2 * time.Hour), "2 h"},
		{Since(now.Add(-90*time.Second), now), "1 min ago"}, {Since(now.Add(3*time.Hour), now), "in 3 h"}, {Since(now.AddDate(0, 0, -31), now), "Dec 31, 2026"},
		{Words("QUERY_RESULT_EXPIRED"), "Query result expired"}, {Words(""), ""}, {Clip("売上\n の推移です", 5), "売上 の…"},
		{render(t, Excerpt("Ünits  sold", NewPhrase(` "üNITS s" `))), "<mark>Ünits s</mark>old"},
	} {
		if c[0] != c[1] {
			t.Errorf("got %q, want %q", c[0], c[1])
		}
	}
}

func TestAChartHoldsItsValues(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		chart := Chart{Series: []Series{{}}, Whole: true, Lines: rapid.Bool().Draw(t, "lines"), Format: Percent}
		values := rapid.SliceOf(rapid.OneOf(rapid.Float64Range(0, 1e7), rapid.Just(math.NaN()))).Draw(t, "values")
		for _, value := range values {
			chart.Points = append(chart.Points, Point{Values: []float64{value}})
		}
		if top := chart.top(); slices.ContainsFunc(values, func(v float64) bool { return v > top }) || math.Mod(top, gridLines) != 0 {
			t.Fatalf("the axis ends at %v", top)
		}
		if got := render(t, Plot(chart)); strings.Contains(got, "NaN") {
			t.Fatal(got)
		}
	})
}
