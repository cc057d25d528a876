package jobs

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
	_ "time/tzdata" // a schedule may name a zone, and a container has no zone files

	"github.com/robfig/cron/v3"

	"github.com/genietrail/genietrail/internal/parse"
)

const maxScheduleLength = 200

// Schedule says when work is due.
type Schedule struct {
	text string
	cron cron.Schedule
}

// ParseSchedule reads a cron expression of five fields (six with seconds first), a name such as @daily, or
// "@every 15m". Times are UTC unless CRON_TZ=<zone> comes first.
func ParseSchedule(text string) (Schedule, error) {
	if len(text) > maxScheduleLength {
		return Schedule{}, fmt.Errorf("a schedule has at most %d characters", maxScheduleLength)
	}
	fields := strings.Fields(text)
	schedule := Schedule{text: strings.Join(fields, " ")}
	zone := "UTC"
	if len(fields) > 0 {
		if name, value, ok := strings.Cut(fields[0], "="); ok && (strings.EqualFold(name, "CRON_TZ") || strings.EqualFold(name, "TZ")) {
			zone, fields = value, fields[1:]
		}
	}
	if len(fields) == 0 {
		return Schedule{}, errors.New(`the schedule names no times: write "@every 15m" or a cron expression like "0 * * * *"`)
	}
	location, err := time.LoadLocation(zone)
	if err != nil || location == time.Local { // replicas may not agree on what is local
		return Schedule{}, fmt.Errorf("%q is not a time zone: write one like Europe/Berlin", zone)
	}
	spec := strings.ToLower(strings.Join(fields, " "))
	if interval, ok := strings.CutPrefix(spec, "@every"); ok {
		every, err := parse.Duration(strings.TrimSpace(interval))
		schedule.cron = cron.Every(every)
		return schedule, err
	}
	if every, err := parse.Duration(spec); err == nil && every > 0 {
		return Schedule{}, fmt.Errorf(`%q is not a schedule: write "@every %s"`, text, spec)
	}
	if schedule.cron, err = parseCron(spec, location); err != nil {
		return Schedule{}, fmt.Errorf(`%q is not a schedule (%w): write "@every 15m" or a cron expression like "0 * * * *"`, text, err)
	}
	return schedule, nil
}

func parseCron(text string, zone *time.Location) (cron.Schedule, error) {
	parser := cron.NewParser(cron.SecondOptional | cron.Minute | cron.Hour | cron.Dom | cron.Month | cron.Dow | cron.Descriptor)
	parsed, err := parser.Parse("CRON_TZ=UTC " + text)
	if err != nil {
		return nil, err
	}
	const everyHour = 1<<24 - 1
	spec := parsed.(*cron.SpecSchedule) // only @every gives another type
	switch {
	case slices.Contains([]uint64{spec.Second, spec.Minute, spec.Hour, spec.Dom, spec.Month, spec.Dow}, 0):
		return nil, errors.New("a field is empty")
	case spec.Next(time.Unix(0, 0)).IsZero():
		return nil, errors.New("it never comes, since no month has that day")
	case spec.Hour&everyHour == everyHour:
		spec.Location = zone
		return spec, nil
	}
	return timesOfDay{spec, zone}, nil
}

// timesOfDay keeps each of a day's times once when the clocks change. By itself, cron would leave out 02:30 in spring,
// and take it twice in autumn.
type timesOfDay struct {
	dial *cron.SpecSchedule // works on what the zone's clocks show, written as UTC
	zone *time.Location
}

func (s timesOfDay) Next(t time.Time) time.Time {
	for shown := s.dial.Next(s.shown(t)); !shown.IsZero(); shown = s.dial.Next(shown) {
		due := time.Date(shown.Year(), shown.Month(), shown.Day(), shown.Hour(), shown.Minute(), shown.Second(), 0, s.zone)
		due = due.Add(max(shown.Sub(s.shown(due)), 0)) // a time that the clocks skip comes late, never early
		if due.After(t) {
			return due
		}
	}
	return time.Time{}
}

func (s timesOfDay) shown(t time.Time) time.Time {
	_, offset := t.In(s.zone).Zone()
	return t.UTC().Add(time.Duration(offset) * time.Second)
}

func (s Schedule) String() string { return s.text }

// Next returns the first due time after t.
func (s Schedule) Next(t time.Time) time.Time { return s.cron.Next(t).UTC() }

// Advance reports whether next is due, and if so moves it on. It counts from the time that was due, so that @every does
// not drift. However many were missed, one is made up.
func (s Schedule) Advance(next *time.Time, now time.Time) (due bool) {
	if next.After(now) {
		return false
	}
	if *next = s.Next(*next); !next.After(now) {
		*next = s.Next(now)
	}
	return true
}

// Upcoming returns first and the due times after it, count in all.
func (s Schedule) Upcoming(first time.Time, count int) []time.Time {
	times := []time.Time{first}
	for len(times) < count {
		times = append(times, s.Next(times[len(times)-1]))
	}
	return times
}
