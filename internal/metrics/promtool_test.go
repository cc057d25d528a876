//go:build integration

package metrics_test

import (
	"maps"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/genietrail/genietrail/internal/apptest"
	"github.com/genietrail/genietrail/inventory"
)

const rulesFile = "../../deploy/prometheus/rules.yml"

func promtool(t *testing.T, input string, args ...string) {
	t.Helper()
	cmd := exec.Command("promtool", args...)
	cmd.Stdin = strings.NewReader(input)
	if output, err := cmd.CombinedOutput(); err != nil {
		t.Errorf("promtool %v: %v\n%s", args, err, output)
	}
}

func TestPromtoolAcceptsTheRulesAndAScrape(t *testing.T) {
	e := apptest.New(t)
	addSales(e)
	e.Connect(inventory.Input{})
	promtool(t, get(e, "/metrics", apptest.MetricsToken).Body.String(), "check", "metrics")
	promtool(t, "", "check", "rules", "--lint-fatal", rulesFile)
	promtool(t, "", "test", "rules", "../../deploy/prometheus/rules_test.yml")
}

func TestRulesNameSeriesThatExist(t *testing.T) {
	e := apptest.New(t)
	rules, err := os.ReadFile(rulesFile)
	e.Must(err)
	series := slices.Collect(maps.Keys(scrape(e)))
	selectors := regexp.MustCompile(`genietrail_(\w+)(?:\{(\w+)=~?"([^"]*)"\})?`).FindAllStringSubmatch(string(rules), -1)
	if len(selectors) == 0 {
		t.Fatal("the rules name no series")
	}
	for _, selector := range selectors {
		name, label := selector[1], selector[2]
		for value := range strings.SplitSeq(selector[3], "|") {
			if !slices.ContainsFunc(series, func(s string) bool {
				return s == name+`{`+label+`="`+value+`"}` || label == "" && strings.Split(s, "{")[0] == name
			}) {
				t.Errorf("the rules name %s, and a scrape lacks it (%s)", selector[0], value)
			}
		}
	}
}
