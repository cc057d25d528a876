package app

import (
	"time"

	"github.com/genietrail/genietrail/internal/jobs"
	"github.com/genietrail/genietrail/internal/problem"
)

// PreviewSchedule returns the first times at which a schedule would be due if it were saved now.
func (a *App) PreviewSchedule(text string) ([]time.Time, error) {
	schedule, err := jobs.ParseSchedule(text)
	if err != nil {
		return nil, problem.Invalid("schedule", "%v", err)
	}
	return schedule.Upcoming(schedule.Next(a.Now()), upcomingRuns), nil
}
