package grounded_test

import (
	"encoding/json"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/genietrail/genietrail/internal/check/grounded"
	"github.com/genietrail/genietrail/internal/trace"
)

// labelled is a model-labelled answer, with at most one planted error.
type labelled struct {
	Answer string `json:"answer"`
	Error  string `json:"error"`

	question string
	steps    []trace.Step
	large    bool
}

var planted = regexp.MustCompile(`⟦(.*)¦(.*)⟧`)

func (l labelled) check(answer string) grounded.Verdict {
	return grounded.Check(turn(l.question, answer, l.steps...))
}

func readCases(t testing.TB, name string) (cases []labelled) {
	t.Helper()
	var file struct {
		Scenes []struct {
			Question string
			Queries  []struct {
				SQL, File string
				CSV       []string
			}
			Cases []labelled
		}
	}
	if err := json.Unmarshal(readFile(t, name), &file); err != nil {
		t.Fatal(err)
	}
	for _, scene := range file.Scenes {
		var steps []trace.Step
		large := false
		for _, q := range scene.Queries {
			if q.File != "" {
				q.CSV, large = strings.Split(strings.TrimSpace(string(readFile(t, "tables/"+q.File))), "\n"), true
			}
			steps = append(steps, query(q.SQL, q.CSV...))
		}
		for _, c := range scene.Cases {
			c.question, c.steps, c.large = scene.Question, steps, large
			cases = append(cases, c)
		}
	}
	return cases
}

func readFile(t testing.TB, name string) []byte {
	t.Helper()
	data, err := os.ReadFile("testdata/" + name)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

type rate struct{ hits, of int }

func (r *rate) count(hit bool) {
	if r.of++; hit {
		r.hits++
	}
}

func (r rate) percent() float64 { return 100 * float64(r.hits) / float64(r.of) }
func (r rate) String() string   { return fmt.Sprintf("%d of %d (%.1f%%)", r.hits, r.of, r.percent()) }

// score is how the check did. An error is caught only if the wrong figure itself is marked.
type score struct {
	alarms, correctedAlarms, caught rate
	mistakes                        []string
}

func measure(cases []labelled) (s score) {
	for _, c := range cases {
		right := planted.ReplaceAllString(c.Answer, "$2")
		verdict := c.check(right)
		if verdict.Status == grounded.Fail {
			s.mistakes = append(s.mistakes, "false alarm: "+marked(right, verdict))
		}
		if c.Error == "" {
			s.alarms.count(verdict.Status == grounded.Fail)
			continue
		}
		s.correctedAlarms.count(verdict.Status == grounded.Fail)
		at, wrong := planted.FindStringSubmatchIndex(c.Answer), planted.ReplaceAllString(c.Answer, "$1")
		verdict = c.check(wrong)
		caught := slices.ContainsFunc(verdict.Figures, func(f grounded.Figure) bool {
			return f.Support == grounded.Unsupported && f.End > at[0] && f.Start < at[0]+at[3]-at[2]
		})
		if s.caught.count(caught); !caught {
			s.mistakes = append(s.mistakes, "missed "+planted.FindString(c.Answer)+": "+marked(wrong, verdict))
		}
	}
	return s
}

func (s score) String() string {
	return fmt.Sprintf("false alarms %v, on corrected answers %v; caught %v", s.alarms, s.correctedAlarms, s.caught)
}

func onlyLarge(cases []labelled) []labelled {
	return slices.DeleteFunc(slices.Clone(cases), func(c labelled) bool { return !c.large })
}

func TestTuningCasesMeetTheTargets(t *testing.T) {
	cases := readCases(t, "tuning.json")
	all, large := measure(cases), measure(onlyLarge(cases))
	t.Logf("all results: %v\nhundreds of rows: %v\n%s", all, large, strings.Join(all.mistakes, "\n"))
	for _, s := range []score{all, large} {
		if max(s.alarms.percent(), s.correctedAlarms.percent()) > 2 || s.caught.percent() < 90 {
			t.Errorf("want at most 2%% false alarms and at least 90%% caught, got %v", s)
		}
	}
}

// These are the figures in docs/grounded-numbers.md. They miss the targets that the tuning cases meet.
// The mistakes are not listed. Whoever changes the rules must write a fresh set.
func TestHeldBackCasesScoreAsDocumented(t *testing.T) {
	fresh, early := readCases(t, "held_back.json"), readCases(t, "held_back_early.json")
	miscalculated := slices.DeleteFunc(slices.Clone(fresh), func(c labelled) bool { return c.Error != "wrong calculation" })
	for _, want := range []struct {
		name                            string
		cases                           []labelled
		alarms, correctedAlarms, caught int
	}{
		{"fresh", fresh, 8, 5, 125},
		{"fresh, on hundreds of rows", onlyLarge(fresh), 4, 2, 45},
		{"fresh, with a wrong calculation", miscalculated, 0, 1, 14},
		{"early", early, 5, 0, 65},
	} {
		s := measure(want.cases)
		t.Logf("%s: %v", want.name, s)
		if s.alarms.hits != want.alarms || s.correctedAlarms.hits != want.correctedAlarms || s.caught.hits != want.caught {
			t.Errorf("want %d false alarms, %d on corrected answers, and %d caught", want.alarms, want.correctedAlarms, want.caught)
		}
	}
}
