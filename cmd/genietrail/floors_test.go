package main

import (
	"os"
	"os/exec"
	"path"
	"regexp"
	"strings"
	"testing"
)

const module = "github.com/genietrail/genietrail/"

// ownerOf returns the package that pkg is a part of, such as check for internal/check/grounded.
func ownerOf(pkg string) string {
	owner, _, _ := strings.Cut(strings.TrimPrefix(pkg, "internal/"), "/")
	return owner
}

// documentedFloors reads the table of docs/architecture.md, and returns each owner's floor.
func documentedFloors(t *testing.T) map[string]int {
	doc, err := os.ReadFile("../../docs/architecture.md")
	if err != nil {
		t.Fatal(err)
	}
	floors := map[string]int{}
	for _, row := range regexp.MustCompile(`(?m)^\| (\d) \| (.*?) \|`).FindAllStringSubmatch(string(doc), -1) {
		for pkg := range strings.SplitSeq(strings.ReplaceAll(row[2], "`", ""), ", ") {
			if _, err := os.Stat(path.Join("../..", pkg)); err != nil {
				t.Errorf("the doc names %s: %v", pkg, err)
			}
			floors[ownerOf(pkg)] = int(row[1][0] - '0')
		}
	}
	return floors
}

func TestPackagesImportOnlyFromLowerFloors(t *testing.T) {
	listed, err := exec.Command("go", "list", "-f", `{{.ImportPath}} {{join .Imports " "}}`, module+"...").Output()
	if err != nil {
		t.Fatal(err)
	}
	floors := documentedFloors(t)
	for line := range strings.Lines(string(listed)) {
		fields := strings.Fields(line)
		pkg := strings.TrimPrefix(fields[0], module)
		if strings.HasSuffix(pkg, "test") || strings.HasPrefix(pkg, "bench") || pkg == "e2e" {
			continue
		}
		owner := ownerOf(pkg)
		floor, documented := floors[owner]
		if !documented {
			t.Errorf("%s stands on no floor of docs/architecture.md", pkg)
		}
		for _, imported := range fields[1:] {
			imported, ours := strings.CutPrefix(imported, module)
			importedOwner := ownerOf(imported)
			switch {
			case !ours:
			case strings.HasSuffix(path.Base(imported), "test"), importedOwner == "fakeworkspace" && owner != "cmd" && owner != importedOwner:
				t.Errorf("%s imports %s, which is for tests", pkg, imported)
			case importedOwner != owner && floors[importedOwner] >= floor:
				t.Errorf("%s imports %s, which is not on a lower floor", pkg, imported)
			}
		}
	}
}
