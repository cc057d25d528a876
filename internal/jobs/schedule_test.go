package jobs_test

import (
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/genietrail/genietrail/internal/jobs"
)

func TestSchedulesComeWhenTheySay(t *testing.T) {
	for _, c := range []struct{ name, schedule, after, want string }{
		{"an interval", "@every 15m", "2027-01-01 10:07", "01-01 10:22, 01-01 10:37"},
		{"as people type it", "  @EVERY\t2 Days\r\n", "2027-01-01 10:07", "01-03 10:07, 01-05 10:07"},
		{"UTC by default", "30 6 * * *", "2027-01-01 10:07", "01-02 06:30, 01-03 06:30"},
		{"with seconds", "0 */20 * * * *", "2027-01-01 10:07", "01-01 10:20, 01-01 10:40"},
		{"a name", "@Daily", "2027-01-01 10:07", "01-02 00:00, 01-03 00:00"},
		{"weekdays", "0 9 * * MON-fri", "2027-01-01 10:07", "01-04 09:00, 01-05 09:00"},
		{"a leap day", "0 0 29 2 *", "2027-01-01 10:07", "02-29 00:00"},
		{"a zone", "tz=Asia/Kolkata 0 9 * * *", "2027-01-01 10:07", "01-02 03:30, 01-03 03:30"},
		{"hourly in a zone", "CRON_TZ=Asia/Kolkata @hourly", "2027-01-01 10:07", "01-01 10:30, 01-01 11:30"},
		{"across spring", "CRON_TZ=Europe/Berlin 0 9 * * *", "2027-03-27 00:00", "03-27 08:00, 03-28 07:00"},
		{"a skipped time in Berlin", "CRON_TZ=Europe/Berlin 30 2 * * *", "2027-03-27 00:00", "03-27 01:30, 03-28 01:30, 03-29 00:30"},
		{"a skipped time in New York", "CRON_TZ=America/New_York 30 2 * * *", "2027-03-13 00:00", "03-13 07:30, 03-14 07:30, 03-15 06:30"},
		{"a repeated time", "CRON_TZ=America/New_York 30 1 * * *", "2027-11-06 00:00", "11-06 05:30, 11-07 05:30, 11-08 06:30"},
		{"no hole in a repeated hour", "CRON_TZ=America/New_York */30 * * * *", "2027-11-07 05:10", "11-07 05:30, 11-07 06:00, 11-07 06:30, 11-07 07:00"},
	} {
		t.Run(c.name, func(t *testing.T) {
			schedule, err := jobs.ParseSchedule(c.schedule)
			must(t, err)
			after, err := time.Parse("2006-01-02 15:04", c.after)
			must(t, err)
			want, got := strings.Split(c.want, ", "), []string{}
			for _, due := range schedule.Upcoming(schedule.Next(after), len(want)) {
				got = append(got, due.Format("01-02 15:04"))
			}
			if diff := cmp.Diff(want, got); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestBadSchedulesNameTheirCause(t *testing.T) {
	for schedule, cause := range map[string]string{
		"":                            "names no times",
		"CRON_TZ=UTC":                 "names no times",
		"TZ=UTC TZ=UTC":               "not a schedule",
		"0 0 31 2 *":                  "never comes",
		"@every 0s":                   "out of range",
		"@every 500ms":                "out of range",
		"@every -5s":                  "not a duration",
		"every 15 minutes":            "not a schedule",
		"61 * * * *":                  "above maximum",
		", * * * * *":                 "a field is empty",
		"CRON_TZ=Mars/Base 0 * * * *": "not a time zone",
		"CRON_TZ=Local 0 9 * * *":     "not a time zone",
		strings.Repeat("1,", 200):     "at most 200",
	} {
		if _, err := jobs.ParseSchedule(schedule); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("%.40q gave %v, want %q", schedule, err, cause)
		}
	}
}

func TestADailyScheduleComesOnceOnEachDayOfAYear(t *testing.T) {
	zones := []string{"Europe/Berlin", "America/New_York", "America/Santiago", "Australia/Lord_Howe", "Africa/Cairo"}
	rapid.Check(t, func(t *rapid.T) {
		zone := rapid.SampledFrom(zones).Draw(t, "zone")
		hour := rapid.SampledFrom([]string{"0", "1", "2", "3", "23"}).Draw(t, "hour")
		schedule, err := jobs.ParseSchedule("CRON_TZ=" + zone + " " + rapid.StringMatching(`[0-5][0-9]`).Draw(t, "minute") + " " + hour + " * * *")
		if err != nil {
			t.Fatal(err)
		}
		times := schedule.Upcoming(schedule.Next(time.Date(2027, 1, 1, 0, 0, 0, 0, time.UTC)), 366)
		for i, due := range times[1:] {
			if gap := due.Sub(times[i]); gap < 23*time.Hour || gap > 25*time.Hour {
				t.Fatalf("%s follows %s", due, times[i])
			}
		}
	})
}

func FuzzParseSchedule(f *testing.F) {
	for _, seed := range []string{"@every 1h30m", "CRON_TZ=America/New_York 30 2 * * mon-fri", "TZ=UTC", "*/5 1-3,7 ? * feb *", "0 0 30 2 *", "@weekly"} {
		f.Add(seed, uint32(0))
	}
	f.Fuzz(func(t *testing.T, text string, seconds uint32) {
		schedule, err := jobs.ParseSchedule(text)
		if err != nil {
			return
		}
		now := time.Date(2027, 1, 1, 0, 0, int(seconds/4), 0, time.UTC)
		stored, err := jobs.ParseSchedule(schedule.String())
		must(t, err)
		if next := schedule.Next(now); !next.After(now) || !next.Equal(stored.Next(now)) {
			t.Fatalf("after %s comes %s, and %s once it was stored", now, next, stored.Next(now))
		}
	})
}
