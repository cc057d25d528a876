package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/rivo/uniseg"
	"golang.org/x/term"
	"golang.org/x/text/language"
	"golang.org/x/text/message"
)

// style is a terminal's code for a colour or a weight.
type style string

const (
	normal style = ""
	bold   style = "1"
	faint  style = "2"
	red    style = "31"
	green  style = "32"
	yellow style = "33"
)

// screen prints for people. All that passes through it is made harmless first, so callers may hand it users' text.
type screen struct {
	out    io.Writer
	width  int // 0 when lines may have any length, as in a pipe
	colour bool
}

func newScreen(out io.Writer) screen {
	s := screen{out: out}
	if file, ok := out.(*os.File); ok && isTerminal(file) {
		s.width, _, _ = term.GetSize(int(file.Fd()))
		s.colour = os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"
	}
	if columns, _ := strconv.Atoi(os.Getenv("COLUMNS")); columns > 0 {
		s.width = columns
	}
	return s
}

func isTerminal(file *os.File) bool { return term.IsTerminal(int(file.Fd())) }

func (s screen) paint(look style, text string) string {
	if !s.colour || look == normal || text == "" {
		return text
	}
	return "\x1b[" + string(look) + "m" + text + "\x1b[0m"
}

// unwrapped is the screen for text that people copy and run.
func (s screen) unwrapped() screen { return screen{out: s.out, colour: s.colour} }

func (s screen) blank() { fmt.Fprintln(s.out) }

// say prints a paragraph.
func (s screen) say(look style, format string, args ...any) {
	s.indented(0, look, plain(fmt.Sprintf(format, args...)))
}

// indented prints text of any number of lines, wrapped to the screen.
func (s screen) indented(indent int, look style, text string) {
	for _, line := range wrap(printable(text), s.room(indent)) {
		fmt.Fprintln(s.out, strings.TrimRight(strings.Repeat(" ", indent)+s.paint(look, line), " "))
	}
}

// room is the width that is left after used columns, or 0 for no limit.
func (s screen) room(used int) int {
	if s.width == 0 {
		return 0
	}
	return max(s.width-used, minWidth)
}

// printJSON writes as escapes the characters that JSON lets stand and a terminal would obey.
func printJSON(out io.Writer, value any) error {
	var encoded, safe bytes.Buffer
	encoder := json.NewEncoder(&encoded)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		return err
	}
	for _, r := range encoded.String() {
		if steers(r) {
			fmt.Fprintf(&safe, `\u%04x`, r)
		} else {
			safe.WriteRune(r)
		}
	}
	_, err := safe.WriteTo(out)
	return err
}

// steers reports whether a character could move a terminal's cursor, start an escape or reorder a line.
func steers(r rune) bool {
	return r != '\n' && (unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r))
}

// printable keeps text's lines, and keeps it from steering the terminal.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if steers(r) {
			return ' '
		}
		return r
	}, strings.NewReplacer("\r\n", "\n", "\t", "    ").Replace(text))
}

// plain is printable on one line.
func plain(text string) string { return strings.Join(strings.Fields(printable(text)), " ") }

// wrap breaks text's lines at spaces, so that none is wider than width. A word that is wider by itself is split, unless
// it is a link, which has to stay whole to be followed.
func wrap(text string, width int) []string {
	var lines []string
	for rest := range strings.SplitSeq(text, "\n") {
		for width > 0 && uniseg.StringWidth(rest[:min(len(rest), 64*width)]) > width {
			end := len(head(rest, width))
			if space := strings.LastIndexByte(rest[:min(end+1, len(rest))], ' '); space > 0 {
				end = space
			} else if word, _, _ := strings.Cut(rest, " "); strings.Contains(word, "://") {
				end = len(word)
			}
			if end == len(rest) {
				break
			}
			lines, rest = append(lines, rest[:end]), strings.TrimLeft(rest[end:], " ")
		}
		lines = append(lines, rest)
	}
	return lines
}

// head is the start of text that fits in width, and at least one character.
func head(text string, width int) string {
	end := 0
	for characters := uniseg.NewGraphemes(text); characters.Next(); {
		if width -= characters.Width(); width < 0 && end > 0 {
			break
		}
		_, end = characters.Positions()
	}
	return text[:end]
}

// clip cuts text that is wider than width, and marks the cut.
func clip(text string, width int) string {
	if uniseg.StringWidth(text) <= width {
		return text
	}
	return head(text, width-1) + "…"
}

func number[N int | int64](n N) string { return message.NewPrinter(language.English).Sprint(n) }

// count gives a number with its noun.
func count[N int | int64](n N, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return number(n) + " " + noun
}

// stamp gives a time in UTC, as the filters read one.
func stamp(t *time.Time) string {
	if t == nil {
		return "-"
	}
	return t.UTC().Format("2006-01-02 15:04")
}

func ago(t *time.Time, now time.Time) string {
	if t == nil {
		return "never"
	}
	switch age := max(now.Sub(*t), 0); {
	case age < time.Minute:
		return fmt.Sprintf("%ds ago", age/time.Second)
	case age < time.Hour:
		return fmt.Sprintf("%dm ago", age/time.Minute)
	case age < 48*time.Hour:
		return fmt.Sprintf("%dh ago", age/time.Hour)
	default:
		return fmt.Sprintf("%dd ago", age/(24*time.Hour))
	}
}
