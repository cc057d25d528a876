package main

import (
	"slices"
	"strings"
	"testing"
	"unicode"

	"github.com/google/go-cmp/cmp"
	"github.com/rivo/uniseg"
	"pgregory.net/rapid"
)

func TestTableFitsItsScreen(t *testing.T) {
	for width, want := range map[int]string{
		0: `
SPACE                           TURNS  REMEDY
売上分析                        1,234  Share the space with the identity and grant it CAN MANAGE.
A title that goes on, 👩‍👩‍👧 go on      7
`,
		72: `
SPACE                           TURNS  REMEDY
売上分析                        1,234  Share the space with the identity
                                       and grant it CAN MANAGE.
A title that goes on, 👩‍👩‍👧 go on      7
`,
		30: `
SPACE                    TURNS
売上分析                 1,234
    Share the space with the
    identity and grant it CAN
    MANAGE.
A title that goes on, …      7
`,
	} {
		table := newTable(column{"SPACE", names}, column{"TURNS", numbers}, column{"REMEDY", prose})
		table.add(normal, "売上分析", number(1234), "Share the space with the identity\nand grant it CAN MANAGE.")
		table.add(normal, "A title that goes on, 👩‍👩‍👧 go on", "7", "")
		var out strings.Builder
		screen{out: &out, width: width}.table(table)
		if diff := cmp.Diff(want[1:], out.String()); diff != "" {
			t.Errorf("width %d: %s", width, diff)
		}
	}
}

func TestAnyTextStaysOnTheScreenAndHarmless(t *testing.T) {
	text := rapid.StringOf(rapid.RuneFrom([]rune("ab 語é😀\n\r\t\x1b\a\u009b\u202e\u0301")))
	rapid.Check(t, func(t *rapid.T) {
		var out strings.Builder
		s := screen{out: &out, width: rapid.IntRange(30, 120).Draw(t, "width")}
		table := newTable(column{text.Draw(t, "title"), names}, column{"B", names}, column{"C", prose})
		table.add(normal, text.Draw(t, "a"), text.Draw(t, "b"), text.Draw(t, "c"))
		s.table(table)
		s.indented(4, normal, text.Draw(t, "paragraph"))
		for line := range strings.SplitSeq(out.String(), "\n") {
			if uniseg.StringWidth(line) > s.width || strings.ContainsFunc(line, unicode.IsControl) || strings.ContainsRune(line, '\u202e') {
				t.Fatalf("the line %q", line)
			}
		}
	})
}

func TestWrapLosesOnlySpaces(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.StringOf(rapid.RuneFrom([]rune("ab  語\n:/"))).Draw(t, "text")
		bare := func(text string) string { return strings.Join(strings.Fields(text), "") }
		if got := strings.Join(wrap(text, rapid.IntRange(1, 20).Draw(t, "width")), "\n"); bare(got) != bare(text) {
			t.Fatalf("got %q", got)
		}
	})
	if got, want := wrap("see https://example.com/long/path now", 10), []string{"see", "https://example.com/long/path", "now"}; !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}
