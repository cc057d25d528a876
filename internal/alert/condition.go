package alert

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"
)

// Kind names a condition.
type Kind string

// The kinds that this package brings.
const (
	CoverageLost       Kind = "coverage_lost"
	CredentialRejected Kind = "credential_rejected"
	AwaitingApproval   Kind = "awaiting_approval"
	CheckFailureRate   Kind = "check_failure_rate"
)

// Condition is something to watch for.
type Condition struct {
	Kind  Kind
	Title string        // completes "Tell me when …"
	Every time.Duration // how often to look
	// Find returns all that is wrong now. Most conditions can ignore the rules: they are matched by project afterwards.
	Find func(ctx context.Context, tx pgx.Tx, rules []Rule) ([]Finding, error)
	// isMoot, if set, knows an alert whose cause is no longer looked at. It has not been put right, so it does not clear.
	isMoot func(ctx context.Context, tx pgx.Tx, alert Alert) (bool, error)
}

// Finding says that one thing is wrong with one subject. Its words leave the service: no conversation content, and no secret.
type Finding struct {
	Topic      Topic
	Subject    Subject
	ProjectIDs []string // whose rules it concerns, besides the rules for all projects
	// Inconclusive keeps an alert open but starts none: another cause hides the truth, or a rate is close to its threshold.
	Inconclusive bool

	wanted func(Rule) bool
}

// Topic is a cause. The findings of one topic that begin together make one alert.
type Topic struct {
	Key     string
	Summary func(subjects int) string
	Advice  string
	Path    string
	// Patience is how long the cause must last before anyone is told.
	Patience time.Duration
	// Spread is how long after its start an alert takes in new subjects without a further message.
	Spread time.Duration
}

func (f Finding) concerns(rule Rule) bool {
	return rule.covers(f.ProjectIDs...) && (f.wanted == nil || f.wanted(rule))
}

func (s *Service) builtInConditions() []Condition {
	return []Condition{
		{CoverageLost, "a registered space loses coverage", 2 * time.Second, s.findLostCoverage, nil},
		{CredentialRejected, "a credential is rejected", 2 * time.Second, findRejectedCredentials, nil},
		{AwaitingApproval, "a space awaits approval", 2 * time.Second, findAwaitingApproval, nil},
		{CheckFailureRate, "a check fails too often", 10 * time.Second, s.findFailingChecks, isCheckOff},
	}
}
