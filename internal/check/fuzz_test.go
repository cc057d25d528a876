package check

import (
	"net/http"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/genietrail/genietrail/internal/problem"
	"github.com/genietrail/genietrail/internal/trace"
)

func FuzzExpression(f *testing.F) {
	for _, seed := range []string{
		`any(queries, any(.rows, "a" in #))`, `lower(sql) matches "a+" ? true : latency_ms + 1 > 2`, `queries[0]?.sql[1:] ?? "" in ["a"]`,
		`(queries | filter(.row_count > 0) | len()) == 1`, `if partial { true } else { sum(1..3) > 2 }`,
	} {
		f.Add(seed)
	}
	turn := &subject{Trace: &trace.Trace{Steps: []trace.Step{{Name: trace.QueryStep, Output: trace.Output{Rows: [][]*string{{new("a"), nil}}}}}}}
	f.Fuzz(func(t *testing.T, source string) {
		rule, err := compileRule(source)
		if err != nil && !problem.Is(err, http.StatusUnprocessableEntity) || err == nil && rule.test(turn).Evidence == "" {
			t.Errorf("%q is neither refused nor run: %v", source, err)
		}
	})
}

func TestRephrasingDoesNotDependOnWhichCameFirst(t *testing.T) {
	words := rapid.SliceOfN(rapid.SampledFrom(strings.Fields("revenue by region regions last month 2026 Acme the net 売 上 ?")), 0, 7)
	rapid.Check(t, func(t *rapid.T) {
		a, b := strings.Join(words.Draw(t, "a"), " "), strings.Join(words.Draw(t, "b"), " ")
		if rephrases(a, b) != rephrases(b, a) {
			t.Errorf("%q and %q", a, b)
		}
	})
}
