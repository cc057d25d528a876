package main

import (
	"os/exec"
	"path"
	"slices"
	"strings"
	"testing"
)

const module = "github.com/genietrail/genietrail/"

// floorOf returns the floor of docs/architecture.md that a package stands on, and the package that it belongs to.
func floorOf(pkg string) (floor int, owner string) {
	floors := [][]string{
		{"problem", "parse", "optional", "sheet", "wording", "migrations"},
		{"page", "outbound", "https"},
		{"connector", "policy", "jobs", "pace", "postgres", "secret", "sensitive", "fakeworkspace"},
		{"inventory", "trace", "access"},
		{"sync", "coverage", "check", "insight", "alert", "export", "privacy", "doctor", "metrics"},
		{"app"},
		{"api", "console"},
		{"cmd", "client"},
	}
	owner, _, _ = strings.Cut(strings.TrimPrefix(pkg, "internal/"), "/")
	return slices.IndexFunc(floors, func(names []string) bool { return slices.Contains(names, owner) }), owner
}

func TestPackagesImportOnlyFromLowerFloors(t *testing.T) {
	listed, err := exec.Command("go", "list", "-f", `{{.ImportPath}} {{join .Imports " "}}`, module+"...").Output()
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(listed)) {
		fields := strings.Fields(line)
		pkg := strings.TrimPrefix(fields[0], module)
		if strings.HasSuffix(pkg, "test") || strings.HasPrefix(pkg, "bench") || pkg == "e2e" {
			continue
		}
		floor, owner := floorOf(pkg)
		if floor < 0 {
			t.Errorf("%s stands on no floor", pkg)
		}
		for _, imported := range fields[1:] {
			imported, ours := strings.CutPrefix(imported, module)
			importedFloor, importedOwner := floorOf(imported)
			switch {
			case !ours:
			case strings.HasSuffix(path.Base(imported), "test"), importedOwner == "fakeworkspace" && owner != "cmd" && owner != importedOwner:
				t.Errorf("%s imports %s, which is for tests", pkg, imported)
			case importedOwner != owner && importedFloor >= floor && owner != "cmd":
				t.Errorf("%s imports %s, which is not on a lower floor", pkg, imported)
			}
		}
	}
}
