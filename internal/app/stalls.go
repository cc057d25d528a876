package app

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/genietrail/genietrail/internal/alert"
)

func (a *App) stalledDestinations() alert.Condition {
	return alert.Condition{Kind: "destination_stalled", Title: "a destination stalls", Every: 5 * time.Second, Find: a.findStalls}
}

func (a *App) findStalls(ctx context.Context, tx pgx.Tx, _ []alert.Rule) ([]alert.Finding, error) {
	stalls, err := a.exports.Stalls(ctx, tx)
	findings := make([]alert.Finding, len(stalls))
	for i, stall := range stalls {
		path, detail := "/settings/destinations/"+stall.ID, "the receiver fails, and traces wait"
		if stall.Rejecting {
			detail = "the receiver rejects every trace"
		}
		findings[i] = alert.Finding{
			Topic: alert.Topic{
				Key: stall.ID, Path: path, Summary: func(int) string { return "Traces no longer reach " + stall.Name },
				Advice: "The destination's page names the cause. Waiting traces follow once it is mended, and rejected ones can be sent again there.",
			},
			Subject: alert.Subject{ID: stall.ID, Name: stall.Name, Detail: detail, Path: path}, Inconclusive: stall.Paused,
		}
		if stall.ProjectID != nil {
			findings[i].ProjectIDs = []string{*stall.ProjectID}
		}
	}
	return findings, err
}
