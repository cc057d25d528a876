package jobs

// Meter is told what this process's runs do.
type Meter interface {
	Handles(Kind)
	// Stored is told after each step of the turns that it committed.
	Stored(imported, updated int64)
	Ended(Run)
}

// ReportTo sets the Runner's Meter. Call it before Handle.
func (r *Runner) ReportTo(meter Meter) { r.meter = meter }

type unmetered struct{}

func (unmetered) Handles(Kind)      {}
func (unmetered) Stored(_, _ int64) {}
func (unmetered) Ended(Run)         {}
