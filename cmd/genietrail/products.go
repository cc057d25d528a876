package main

import (
	"fmt"
	"strings"
	"time"

	"github.com/genietrail/genietrail/coverage"
)

// products prints the coverage of what comes from a connection's trace table, and each remedy once.
func (s screen) products(products []coverage.Product, now time.Time) {
	if len(products) == 0 {
		return
	}
	t := newTable(column{"PRODUCT", names}, column{title: "COVERAGE"}, column{"TURNS", numbers}, column{"COMPLETE AS OF", numbers})
	t.indent = 2
	for _, p := range products {
		state, complete := string(p.State), "-"
		if p.Paused {
			state += " (paused)"
		}
		if p.CompleteAsOf != nil {
			complete = ago(p.CompleteAsOf, now)
		}
		t.add(stateLook(p.State), p.Name, state, number(p.Turns), complete)
	}
	s.blank()
	s.table(t)
	told := map[string]bool{}
	for _, p := range products {
		if p.State != coverage.MonitoringActive && !told[p.Remedy] {
			s.indented(4, normal, plain(p.Remedy))
		}
		told[p.Remedy] = true
	}
	if products[0].State != coverage.NotMonitored {
		s.indented(4, faint, coverage.BestEffortNote)
	}
}

func productGaps(report coverage.Report) error {
	var gaps []string
	for _, section := range report.Connections {
		for _, p := range section.Products {
			if p.State.Gap() {
				gaps = append(gaps, fmt.Sprintf("%s in %s: %s", plain(p.Name), plain(section.Name), p.State))
			}
		}
	}
	if len(gaps) == 0 {
		return nil
	}
	return fmt.Errorf("gaps in %s\n  %s", count(len(gaps), "product"), strings.Join(gaps, "\n  "))
}
