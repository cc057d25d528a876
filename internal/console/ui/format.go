// Package ui is the console's kit: the parts that every page is made of. It knows nothing of the product.
package ui

import (
	"context"
	"fmt"
	"regexp"
	"strings"
	"time"

	"golang.org/x/text/language"
	"golang.org/x/text/message"

	"github.com/genietrail/genietrail/internal/wording"
)

type nowKey struct{}

// WithNow sets the time that Ago counts from.
func WithNow(ctx context.Context, now time.Time) context.Context {
	return context.WithValue(ctx, nowKey{}, now)
}

func now(ctx context.Context) time.Time {
	t, _ := ctx.Value(nowKey{}).(time.Time)
	return t
}

// Number writes a count with thousands separators.
func Number[N int | int64](n N) string { return message.NewPrinter(language.English).Sprint(n) }

// Count writes a number with its noun, such as "1 turn" or "1,200 turns".
func Count[N int | int64](n N, noun string) string {
	switch stem, endsInY := strings.CutSuffix(noun, "ry"); {
	case n == 1:
		return "1 " + noun
	case endsInY:
		return Number(n) + " " + stem + "ries"
	}
	return Number(n) + " " + noun + "s"
}

// Percent writes a share from 0 to 1. It never rounds a few to none, or most to all.
func Percent(share float64) string {
	switch {
	case share > 0 && share < 0.001:
		return "<0.1%"
	case share > 0.999 && share < 1:
		return ">99.9%"
	}
	return strings.TrimSuffix(fmt.Sprintf("%.1f", 100*share), ".0") + "%"
}

// Duration writes a length of time as precisely as a reader cares about it.
func Duration(d time.Duration) string {
	switch {
	case d < time.Second:
		return fmt.Sprintf("%d ms", d.Milliseconds())
	case d < time.Minute:
		return strings.TrimSuffix(fmt.Sprintf("%.1f", d.Seconds()), ".0") + " s"
	case d < time.Hour:
		return strings.TrimSuffix(fmt.Sprintf("%d min %d s", d/time.Minute, d%time.Minute/time.Second), " 0 s")
	}
	return strings.TrimSuffix(fmt.Sprintf("%d h %d min", d/time.Hour, d%time.Hour/time.Minute), " 0 min")
}

// Milliseconds is Duration for a number of milliseconds.
func Milliseconds(ms int64) string { return Duration(time.Duration(ms) * time.Millisecond) }

// Stamp writes a time in full. The console speaks UTC throughout, as the API and the filters do.
func Stamp(t time.Time) string { return t.UTC().Format("2006-01-02 15:04:05 UTC") }

// Words turns a name such as "awaiting_approval" or "COMPLETED" into a label.
func Words[S ~string](name S) string {
	words := []rune(strings.ToLower(strings.ReplaceAll(string(name), "_", " ")))
	first := min(1, len(words))
	return strings.ToUpper(string(words[:first])) + string(words[first:])
}

// Clip shortens a text to one line of at most limit characters.
func Clip(text string, limit int) string { return wording.Clip(text, limit) }

// Since writes how long before or after now a time is.
func Since(t, now time.Time) string {
	const day = 24 * time.Hour
	var span string
	switch d := now.Sub(t).Abs(); {
	case d < 5*time.Second:
		return "just now"
	case d < time.Minute:
		span = fmt.Sprintf("%d s", d/time.Second)
	case d < time.Hour:
		span = fmt.Sprintf("%d min", d/time.Minute)
	case d < 2*day:
		span = fmt.Sprintf("%d h", d/time.Hour)
	case d < 30*day:
		span = fmt.Sprintf("%d days", d/day)
	default:
		return t.UTC().Format("Jan 2, 2006")
	}
	if t.After(now) {
		return "in " + span
	}
	return span + " ago"
}

func dated(t, now time.Time) string {
	if t.UTC().Year() == now.Year() {
		return t.UTC().Format("Jan 2, 15:04")
	}
	return t.UTC().Format("Jan 2 2006, 15:04")
}

// Phrase is what a reader searched for.
type Phrase struct{ pattern *regexp.Regexp }

// NewPhrase reads a search as it was typed.
func NewPhrase(typed string) Phrase {
	words := strings.Fields(strings.Trim(strings.TrimSpace(typed), `"`))
	if len(words) == 0 {
		return Phrase{}
	}
	pattern, _ := regexp.Compile("(?i)" + regexp.QuoteMeta(strings.Join(words, " "))) // what is not UTF-8 marks nothing
	return Phrase{pattern}
}

// excerpt cuts a line out of text, and splits it around the phrase's first occurrence.
func (p Phrase) excerpt(text string) (before, match, after string) {
	const lead, length = 50, 240
	text = strings.Join(strings.Fields(text), " ")
	var at []int
	if p.pattern != nil {
		at = p.pattern.FindStringIndex(text)
	}
	if at == nil {
		return Clip(text, length), "", ""
	}
	before, match, after = text[:at[0]], text[at[0]:at[1]], text[at[1]:]
	if runes := []rune(before); len(runes) > lead {
		before = "…" + string(runes[len(runes)-lead:])
	}
	if runes := []rune(after); len(runes) > length {
		after = string(runes[:length]) + "…"
	}
	return before, match, after
}

// Bytes writes an amount of data in the largest unit that it fills.
func Bytes(n int64) string {
	size, unit := float64(n), 0
	for ; size >= 1000; unit++ {
		size /= 1000
	}
	return fmt.Sprintf("%.*f %s", min(unit, 1), size, []string{"B", "kB", "MB", "GB", "TB", "PB", "EB"}[unit])
}
