package alert

import (
	"context"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/genietrail/genietrail/internal/alert/internal/db"
	"github.com/genietrail/genietrail/internal/parse"
	"github.com/genietrail/genietrail/internal/problem"
	"github.com/genietrail/genietrail/internal/wording"
)

// clearsAt is the part of its threshold that a rate must fall to, so that one which hovers around it is announced once.
const clearsAt = 0.75

func (s *Service) findFailingChecks(ctx context.Context, tx pgx.Tx, rules []Rule) ([]Finding, error) {
	byWindow := map[string][]db.CheckRatesRow{}
	var findings []Finding
	for _, rule := range rules {
		window, err := parse.Duration(*rule.Window)
		if err != nil {
			return nil, err
		}
		rates, known := byWindow[*rule.Window]
		if !known {
			if rates, err = db.New(tx).CheckRates(ctx, s.Now(), window.Seconds()); err != nil {
				return nil, err
			}
			byWindow[*rule.Window] = rates
		}
		for _, rate := range rates {
			inScope := rule.covers(rate.ProjectID) && (*rule.Check == "" || *rule.Check == rate.CheckName)
			if share := float64(rate.Failed) / float64(rate.Checked); inScope && share > *rule.Threshold*clearsAt {
				f := rateFinding(rule, rate, s.Now().Add(-window))
				f.Inconclusive = rate.Unread || share <= *rule.Threshold || rate.Checked < int64(*rule.MinTurns)
				findings = append(findings, f)
			}
		}
	}
	return findings, nil
}

// isCheckOff reports whether an alert's check is off, or deleted, in all of its projects.
func isCheckOff(ctx context.Context, tx pgx.Tx, alert Alert) (bool, error) {
	projectIDs := make([]string, len(alert.Subjects))
	for i, subject := range alert.Subjects {
		projectIDs[i] = subject.ID
	}
	on, err := db.New(tx).IsCheckOn(ctx, alert.topic, projectIDs)
	return !on, err
}

func rateFinding(rule Rule, rate db.CheckRatesRow, since time.Time) Finding {
	// From the start of a day, so that a link opened later still shows the turns, and an open alert is not rewritten at each look.
	traces := "/traces?" + url.Values{"failed_check": {rate.CheckName}, "from": {since.Format(time.DateOnly)}}.Encode()
	return Finding{
		Topic: Topic{
			Key: rate.CheckName, Path: traces, Advice: "Open the turns that failed it.",
			Summary: func(n int) string {
				return fmt.Sprintf("The check %s fails too often in %s", rate.CheckName, wording.Count(n, "project"))
			},
		},
		Subject: Subject{
			ID: rate.ProjectID, Name: rate.ProjectName, Path: traces + "&project_id=" + rate.ProjectID,
			Detail: fmt.Sprintf("%d of %s (%.3g%%) in the last %s", rate.Failed, wording.Count(rate.Checked, "turn"), 100*float64(rate.Failed)/float64(rate.Checked), *rule.Window),
		},
		ProjectIDs: []string{rate.ProjectID},
		wanted:     func(other Rule) bool { return other.ID == rule.ID },
	}
}

// requireCheck refuses a misspelt name, with which a rule would never fire. Before the first project there is none to compare with.
func requireCheck(ctx context.Context, tx pgx.Tx, name string) error {
	names, err := db.New(tx).CheckNames(ctx)
	if err != nil {
		return fmt.Errorf("look up the check: %w", err)
	}
	if name != "" && len(names) > 0 && !slices.Contains(names, name) {
		return problem.Invalid("check", "no project has a check %.80q: leave it empty for each check, or use one of %.500s", name, strings.Join(names, ", "))
	}
	return nil
}
