package jobs

import (
	"errors"
	"fmt"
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
	if _, err := time.LoadLocation(zone); err != nil {
		return Schedule{}, fmt.Errorf("%q is not a time zone: write one like Europe/Berlin", zone)
	}
	spec := strings.ToLower(strings.Join(fields, " "))
	if interval, ok := strings.CutPrefix(spec, "@every"); ok {
		every, err := parse.Duration(strings.TrimSpace(interval))
		schedule.cron = cron.Every(every)
		return schedule, err
	}
	var err error
	parser := cron.NewParser(cron.SecondOptional | cron.Minute | cron.Hour | cron.Dom | cron.Month | cron.Dow | cron.Descriptor)
	if schedule.cron, err = parser.Parse("CRON_TZ=" + zone + " " + spec); err != nil {
		return Schedule{}, fmt.Errorf(`%q is not a schedule (%w): write "@every 15m" or a cron expression like "0 * * * *"`, text, err)
	}
	if schedule.Next(time.Unix(0, 0)).IsZero() {
		return Schedule{}, fmt.Errorf("%q never comes: no month has that day", text)
	}
	return schedule, nil
}

func (s Schedule) String() string { return s.text }

// Next returns the first due time after t.
func (s Schedule) Next(t time.Time) time.Time { return s.cron.Next(t).UTC() }

// Upcoming returns first and the due times after it, count in all.
func (s Schedule) Upcoming(first time.Time, count int) []time.Time {
	times := []time.Time{first}
	for len(times) < count {
		times = append(times, s.Next(times[len(times)-1]))
	}
	return times
}
