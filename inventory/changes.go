package inventory

import (
	"cmp"
	"slices"
	"strings"
)

// Change is what became of one part of a configuration.
type Change struct {
	Section string   `json:"section" doc:"Such as Instructions, Tables, Example SQL or Joins"`
	Name    string   `json:"name"`
	Action  string   `json:"action" enum:"added,removed,changed"`
	Removed []string `json:"removed" nullable:"false" doc:"The lines that went"`
	Added   []string `json:"added" nullable:"false" doc:"The lines that came"`
}

// compare pairs the parts that are equal, then those with one name, then those with one id. The rest came or went.
func compare(before, after []Part) []Change {
	changes := []Change{}
	for _, keyOf := range []func(Part) (key Part, usable bool){
		func(p Part) (Part, bool) { return Part{Section: p.Section, Name: p.Name, Text: p.Text}, true },
		func(p Part) (Part, bool) { return Part{Section: p.Section, Name: p.Name}, true },
		func(p Part) (Part, bool) { return Part{Section: p.Section, id: p.id}, p.id != "" },
	} {
		waiting := map[Part][]int{}
		for i, old := range before {
			if key, usable := keyOf(old); usable {
				waiting[key] = append(waiting[key], i)
			}
		}
		paired := map[int]bool{}
		var unpaired []Part
		for _, part := range after {
			key, _ := keyOf(part)
			if len(waiting[key]) == 0 {
				unpaired = append(unpaired, part)
				continue
			}
			i := waiting[key][0]
			waiting[key], paired[i] = waiting[key][1:], true
			if old := before[i]; old.Name != part.Name || old.Text != part.Text {
				changes = append(changes, edit(old, part))
			}
		}
		var left []Part
		for i, old := range before {
			if !paired[i] {
				left = append(left, old)
			}
		}
		before, after = left, unpaired
	}
	for _, old := range before {
		changes = append(changes, Change{old.Section, old.Name, "removed", linesOf(old.Text), []string{}})
	}
	for _, part := range after {
		changes = append(changes, Change{part.Section, part.Name, "added", []string{}, linesOf(part.Text)})
	}
	slices.SortStableFunc(changes, func(a, b Change) int {
		return cmp.Or(strings.Compare(a.Section, b.Section), strings.Compare(a.Name, b.Name))
	})
	return changes
}

func edit(old, part Part) Change {
	before, after := linesOf(old.Text), linesOf(part.Text)
	if old.Name != part.Name {
		before, after = slices.Insert(before, 0, old.Name), slices.Insert(after, 0, part.Name)
	}
	change := Change{part.Section, part.Name, "changed", without(before, after), without(after, before)}
	if len(change.Removed)+len(change.Added) == 0 { // the same lines in another order
		change.Removed, change.Added = before, after
	}
	return change
}

func linesOf(text string) []string {
	if text == "" {
		return []string{}
	}
	return strings.Split(text, "\n")
}

func without(lines, others []string) []string {
	spare := map[string]int{}
	for _, line := range others {
		spare[line]++
	}
	return slices.DeleteFunc(slices.Clone(lines), func(line string) bool {
		spare[line]--
		return spare[line] >= 0
	})
}
