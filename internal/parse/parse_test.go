package parse_test

import (
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/genietrail/genietrail/internal/parse"
)

func TestDuration(t *testing.T) {
	for text, want := range map[string]time.Duration{
		"90s": 90 * time.Second, " 24H ": 24 * time.Hour, "7d": 168 * time.Hour, "1h30m": 90 * time.Minute,
		"2 weeks": 336 * time.Hour, "1.5d": 36 * time.Hour, "1d 12h": 36 * time.Hour,
	} {
		if got, err := parse.Duration(text); err != nil || got != want {
			t.Errorf("Duration(%q) = %v, %v; want %v", text, got, err, want)
		}
	}
	for _, text := range []string{"", "7", "-1h", "0s", "500ms", "soon", "1month", "99999999999999999999d"} {
		if got, err := parse.Duration(text); err == nil {
			t.Errorf("Duration(%q) = %v; want an error", text, got)
		}
	}
}

func TestFormattedDurationsReadBack(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		want := time.Duration(rapid.IntRange(1, 9999).Draw(t, "count")) *
			rapid.SampledFrom([]time.Duration{time.Second, time.Minute, time.Hour, 24 * time.Hour}).Draw(t, "unit")
		if got, err := parse.Duration(parse.FormatDuration(want)); err != nil || got != want {
			t.Fatalf("%v read back as %v, %v", want, got, err)
		}
	})
}

func TestTimeSpellings(t *testing.T) {
	now := time.Date(2027, 1, 9, 8, 30, 0, 0, time.UTC)
	for want, spellings := range map[string][]string{
		"2027-01-02T00:00:00Z": {"2027-01-02", " 2027/1/2 ", "2 jan 2027", "January 2, 2027"},
		"2027-01-02T08:30:00Z": {
			"2027-01-02T08:30:00Z", "2027-01-02t08:30:00.000z", "2027-01-02 08:30", "2027-01-02T09:30:00+01:00",
			"2027-01-02T09:30:00 01:00", "2027-01-02 08:30:00+00", "2027-01-02 08:30:00 UTC", "7d", "1 week ago",
		},
	} {
		for _, text := range spellings {
			if got, err := parse.From(text, now); err != nil || got.Format(time.RFC3339) != want {
				t.Errorf("From(%q) = %v, %v; want %s", text, got, err, want)
			}
		}
	}
	if got, _ := parse.To("2027-01-02", now); got.Format(time.RFC3339) != "2027-01-03T00:00:00Z" {
		t.Errorf("a window that ends on a date ends at %v; want the end of that day", got)
	}
	if _, err := parse.From("01/02/2027", now); err == nil || !strings.Contains(err.Error(), "day or the month") {
		t.Errorf("an ambiguous date gave %v", err)
	}
}

func TestPastedAddresses(t *testing.T) {
	const address = " https://ws.example.test/genie/rooms/01f1a0/chats/01f1c2?o=1 "
	if space, conversation := parse.SpaceID(address), parse.ConversationID(address); space != "01f1a0" || conversation != "01f1c2" {
		t.Errorf("got space %q and conversation %q", space, conversation)
	}
}

func FuzzTimesAndDurations(f *testing.F) {
	f.Add("2027-01-02T09:30:00 01:00")
	f.Add("1d 12h")
	f.Fuzz(func(t *testing.T, text string) {
		if d, err := parse.Duration(text); err == nil && d < time.Second {
			t.Fatalf("%q gave %v", text, d)
		}
		from, err := parse.From(text, time.Unix(0, 0))
		if to, _ := parse.To(text, time.Unix(0, 0)); err == nil && from != nil && to.Before(*from) {
			t.Fatalf("%q ends before it starts", text)
		}
	})
}
