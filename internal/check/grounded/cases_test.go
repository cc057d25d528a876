package grounded

import (
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/genietrail/genietrail/internal/trace"
)

// labelled is a model-labelled answer, with at most one planted error.
type labelled struct {
	Answer string `json:"answer"`
	Error  string `json:"error"`

	file     string
	scene    int // in its file
	question string
	steps    []trace.Step
	large    bool
}

const wrongCalculation = "wrong calculation"

var planted = regexp.MustCompile(`⟦(.*)¦(.*)⟧`)

// right returns the turn without its error.
func (l labelled) right() *trace.Trace {
	return turn(l.question, planted.ReplaceAllString(l.Answer, "$2"), l.steps...)
}

// wrong returns the turn with its error, and a test for a span of the answer being that error.
func (l labelled) wrong() (t *trace.Trace, isPlanted func(start, end int) bool) {
	at := planted.FindStringSubmatchIndex(l.Answer)
	return turn(l.question, planted.ReplaceAllString(l.Answer, "$1"), l.steps...),
		func(start, end int) bool { return end > at[0] && start < at[0]+at[3]-at[2] }
}

// readCases reads the files under testdata that match a pattern.
func readCases(t testing.TB, pattern string) (cases []labelled) {
	t.Helper()
	paths, err := filepath.Glob("testdata/" + pattern + ".json")
	if err != nil || len(paths) == 0 {
		t.Fatalf("found no cases in %s: %v", pattern, err)
	}
	for _, path := range paths {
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
		if err := json.Unmarshal(readFile(t, path), &file); err != nil {
			t.Fatalf("%s: %v", path, err)
		}
		for n, scene := range file.Scenes {
			var steps []trace.Step
			large := false
			for _, q := range scene.Queries {
				if q.File != "" {
					q.CSV = strings.Split(strings.TrimSpace(string(readFile(t, "testdata/tables/"+q.File))), "\n")
				}
				steps, large = append(steps, query(q.SQL, q.CSV...)), large || len(q.CSV) > 200
			}
			for _, c := range scene.Cases {
				c.file, c.scene, c.question, c.steps, c.large = filepath.Base(path), n, scene.Question, steps, large
				cases = append(cases, c)
			}
		}
	}
	return cases
}

func readFile(t testing.TB, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return data
}
