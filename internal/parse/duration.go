// Package parse reads values in the forms that people type: durations, times, ids, names and keywords.
package parse

import (
	"fmt"
	"regexp"
	"strconv"
	"time"
)

const (
	day         = 24 * time.Hour
	maxDuration = 100 * 365 * day
)

var durationTerm = regexp.MustCompile(`^(\d+(?:\.\d+)?)\s*([a-z]+)\s*`)

// Duration reads a length of time such as "90s", "1h30m", "7d" or "2 weeks": from one second to a hundred years.
func Duration(text string) (time.Duration, error) {
	rest := Word(text)
	var seconds float64
	for rest != "" {
		term := durationTerm.FindStringSubmatch(rest)
		if term == nil || unit(term[2]) == 0 {
			return 0, fmt.Errorf("%.40q is not a duration: write a number and a unit, like 90s, 15m, 24h or 7d", text)
		}
		count, _ := strconv.ParseFloat(term[1], 64) // the pattern admits only numbers; an overflow is +Inf
		seconds += count * unit(term[2]).Seconds()
		rest = rest[len(term[0]):]
	}
	if seconds < 1 || seconds > maxDuration.Seconds() {
		return 0, fmt.Errorf("%.40q is out of range: a duration is from 1s to 36500d", text)
	}
	return time.Duration(seconds * float64(time.Second)).Round(time.Second), nil
}

func unit(name string) time.Duration {
	switch name {
	case "ms":
		return time.Millisecond
	case "s", "sec", "secs", "second", "seconds":
		return time.Second
	case "m", "min", "mins", "minute", "minutes":
		return time.Minute
	case "h", "hr", "hrs", "hour", "hours":
		return time.Hour
	case "d", "day", "days":
		return day
	case "w", "week", "weeks":
		return 7 * day
	}
	return 0
}

// FormatDuration writes d so that Duration reads it back, in the largest unit that divides it. One day is "24h".
func FormatDuration(d time.Duration) string {
	switch {
	case d > day && d%day == 0:
		return fmt.Sprintf("%dd", d/day)
	case d >= time.Hour && d%time.Hour == 0:
		return fmt.Sprintf("%dh", d/time.Hour)
	case d >= time.Minute && d%time.Minute == 0:
		return fmt.Sprintf("%dm", d/time.Minute)
	}
	return fmt.Sprintf("%ds", d/time.Second)
}
