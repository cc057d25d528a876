package parse

import (
	"fmt"
	"regexp"
	"strings"
	"time"
)

var (
	dayOrMonthFirst = regexp.MustCompile(`^\d{1,2}[./-]\d{1,2}[./-]\d{2,4}\b`)
	yearFirst       = regexp.MustCompile(`^(\d{4})[./-](\d{1,2})[./-](\d{1,2})(?:[T ]+|$)`)
	// An offset's plus sign arrives as a space when it was not escaped in a URL.
	lostPlus = regexp.MustCompile(`(:\d\d(?:\.\d+)?) (\d\d:?\d\d)$`)
)

// From reads the start of a window: a time, a date, or a duration meaning that long before now. A time without a zone
// is UTC. Empty text gives nil.
func From(text string, now time.Time) (*time.Time, error) {
	return bound(text, now, 0)
}

// To reads the end of a window, which the window does not include. A date means the end of that day.
func To(text string, now time.Time) (*time.Time, error) {
	return bound(text, now, day)
}

func bound(text string, now time.Time, intoDay time.Duration) (*time.Time, error) {
	typed := strings.ToUpper(strings.Join(strings.Fields(text), " "))
	if typed == "" {
		return nil, nil
	}
	if typed == "NOW" {
		return &now, nil
	}
	if ago, err := Duration(strings.TrimSuffix(typed, " AGO")); err == nil {
		return new(now.Add(-ago)), nil
	}
	if dayOrMonthFirst.MatchString(typed) {
		return nil, fmt.Errorf("%.40q could have the day or the month first: write the year first, like 2027-01-31", text)
	}
	typed = strings.TrimSpace(yearFirst.ReplaceAllString(typed, "$1-$2-$3 "))
	typed = lostPlus.ReplaceAllString(strings.TrimSuffix(typed, " UTC"), "$1+$2")
	for _, date := range []string{"2006-1-2", "2 Jan 2006", "2 January 2006", "Jan 2 2006", "January 2 2006"} {
		if t, hasClock, ok := dateAndClock(date, strings.ReplaceAll(typed, ",", "")); ok {
			if !hasClock {
				t = t.Add(intoDay)
			}
			return new(t.UTC()), nil
		}
	}
	return nil, fmt.Errorf("%.40q is not a time: write 2027-01-31, 2027-01-31T09:00:00Z, or 7d for a week ago", text)
}

func dateAndClock(date, text string) (t time.Time, hasClock, ok bool) {
	if t, err := time.Parse(date, text); err == nil {
		return t, false, true
	}
	for _, clock := range []string{" 15:04:05", " 15:04"} {
		for _, zone := range []string{"", "Z07:00", "Z0700", "Z07", " Z07:00", " Z0700"} {
			if t, err := time.Parse(date+clock+zone, text); err == nil {
				return t, true, true
			}
		}
	}
	return time.Time{}, false, false
}
