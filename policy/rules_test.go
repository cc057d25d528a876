package policy_test

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/genietrail/genietrail/policy"
)

func mustParse(t rapid.TB, text string) policy.Rules {
	t.Helper()
	rules, err := policy.ParseRules(text)
	if err != nil {
		t.Fatalf("ParseRules(%q): %v", text, err)
	}
	return rules
}

func texts(rules policy.Rules) []string {
	var all []string
	for _, rule := range rules.All() {
		all = append(all, rule.String())
	}
	return all
}

func TestParseRulesSeparates(t *testing.T) {
	for text, want := range map[string][]string{
		" ,\n":                       nil,
		"{dev,qa}-*, x":              {"{dev,qa}-*", "x"},
		"\uFEFFA*\r\n b ,\u00a0c,\r": {"A*", "b", "c"},
		`a\,b, [,{]c, d\ , e\\ `:     {`a\,b`, "[,{]c", `d\ `, `e\\`},
	} {
		if got := texts(mustParse(t, text)); !slices.Equal(got, want) {
			t.Errorf("ParseRules(%q) = %q, want %q", text, got, want)
		}
	}
}

func TestParseRulesRefuses(t *testing.T) {
	for text, want := range map[string]string{
		"ok, tmp{":                         `rule "tmp{": a { is never closed`,
		"{a,\nb}":                          "never closed",
		"a}":                               "closes no {",
		"[a":                               `rule "[a"`,
		`a\`:                               `rule "a\\"`,
		"a\xff":                            "not UTF-8",
		"a\x00":                            "not UTF-8",
		"{{{{{a}}}}}":                      "nested more than 4",
		strings.Repeat("a", 257):           "longer than 256",
		strings.Repeat("{a,b}", 50):        "more than 1000 patterns",
		strings.Repeat("{a,b}{c,d},", 251): "more than 1000 patterns",
		strings.Repeat("abc,", 5000):       "the limit is 16384",
	} {
		if _, err := policy.ParseRules(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("ParseRules(%.30q) = %v, want %q", text, err, want)
		}
	}
	mustParse(t, "{{{{a}}}},"+strings.Repeat("a,", 999))
}

func TestMatch(t *testing.T) {
	for _, c := range []struct{ rules, title, want string }{
		{"sandbox-*, *-scratch", "Sales-SCRATCH ", "*-scratch"},
		{"Sandbox-*, *", "sandbox-a/b\nc", "Sandbox-*"},
		{"sandbox-*", "my sandbox-1", ""},
		{"01EF*", "by id", "01EF*"},
		{"{dev, qa}-*", "QA-1", "{dev, qa}-*"},
		{"caf? *", "CAFE\u0301 sales", "caf? *"},
		{"ΟΔΟΣ", "οδος", "ΟΔΟΣ"},
		{"[Test] Sales", "[test] sales", "[Test] Sales"},
		{`\[Test\]*`, "[test] sales", `\[Test\]*`},
		{`\[Test\]*`, "sales", ""},
		{"", "", ""},
		// These would never end under a matcher that takes exponential time.
		{strings.Repeat("*a", 100) + "*b*", strings.Repeat("a", 2000), ""},
		{strings.Repeat("*?[a]", 40) + "*[b]*", strings.Repeat("a", 2000), ""},
		{strings.Repeat("{*a,a*}", 9) + "b*", strings.Repeat("a", 200), ""},
	} {
		got, ok := mustParse(t, c.rules).Match(c.title, "01ef23")
		if got != c.want || ok != (c.want != "") {
			t.Errorf("rules %.40q on %.40q = %q, %v; want %q", c.rules, c.title, got, ok, c.want)
		}
	}
}

// drawGlob returns a glob and the regular expression that means the same.
func drawGlob(t *rapid.T, depth int) (glob, expression string) {
	terms := [][2]string{{"a", "a"}, {"É", "é"}, {"*", ".*"}, {"?", "."}, {"[a,]", "[a,]"}, {"[!a]", "[^a]"}, {`\{`, `\{`}}
	for range rapid.IntRange(1, 3).Draw(t, "terms") {
		term := rapid.SampledFrom(terms).Draw(t, "term")
		if depth > 0 && rapid.IntRange(0, 3).Draw(t, "braces") == 0 {
			g1, e1 := drawGlob(t, depth-1)
			g2, e2 := drawGlob(t, 0)
			term = [2]string{"{" + g1 + "," + g2 + "}", "(" + e1 + "|" + e2 + ")"}
		}
		glob, expression = glob+term[0], expression+term[1]
	}
	return glob, expression
}

func TestRuleMatchesLikeRegularExpression(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		glob, expression := drawGlob(t, 2)
		rule, reference := mustParse(t, glob).All()[0], regexp.MustCompile("(?i)^"+expression+"$")
		for _, title := range rapid.SliceOfN(rapid.StringMatching(`[aAéÉ,{]{0,5}`), 20, 20).Draw(t, "titles") {
			if got, want := rule.Matches(title, title), reference.MatchString(title); got != want {
				t.Fatalf("%q on %q = %v, want %v", glob, title, got, want)
			}
		}
	})
}

func FuzzParseRules(f *testing.F) {
	for _, seed := range []string{"{dev,qa}-*, x", `a\,[!b-d]\ `, "tmp{", "{a,{b, c}}?\r\n*"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		rules, err := policy.ParseRules(text)
		if err != nil {
			return
		}
		again := mustParse(t, strings.Join(texts(rules), "\n"))
		if !slices.Equal(texts(again), texts(rules)) {
			t.Errorf("%q read back as %q", texts(rules), texts(again))
		}
	})
}
