package inventory

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"
	"unicode"

	"github.com/genietrail/genietrail/internal/jobs"
	"github.com/genietrail/genietrail/internal/optional"
	"github.com/genietrail/genietrail/internal/parse"
	"github.com/genietrail/genietrail/internal/problem"
	"github.com/genietrail/genietrail/policy"
)

const maxNameLength = 200

// Settings is what an admin chooses for a connection.
type Settings struct {
	Name                       string
	Policy                     policy.Policy
	IgnoreRules                string
	DefaultPolicyProjectID     *string
	ScanSchedule, SyncSchedule jobs.Schedule
	ScanPaused, SyncPaused     bool
	InitialReach               time.Duration
	Overlap                    time.Duration
	RevisitMax                 time.Duration
	RevisitBudget              int
	MaxRequestsPerSecond       float64
	ResultRows                 int

	rules policy.Rules
}

// Input is a connection as an admin writes it. A field that is left out keeps its value, or gets its default.
type Input struct {
	Name                   *string    `json:"name,omitempty" doc:"Default: the host's name"`
	Host                   *string    `json:"host,omitempty" doc:"The workspace's address; one pasted from the browser will do"`
	WorkspaceID            *string    `json:"workspace_id,omitempty" doc:"Needed only when Databricks does not tell it"`
	Token                  *string    `json:"token,omitempty" doc:"A personal access token"`
	ClientID               *string    `json:"client_id,omitempty" doc:"A service principal's OAuth client id"`
	ClientSecret           *string    `json:"client_secret,omitempty"`
	Policy                 *string    `json:"policy,omitempty" doc:"auto_register, require_approval (the default) or discover_only"`
	IgnoreRules            *string    `json:"ignore_rules,omitempty" doc:"Comma-separated globs, matched against title and id"`
	DefaultPolicyProjectID OptionalID `json:"default_policy_project_id,omitzero" required:"false"`
	ScanSchedule           *string    `json:"scan_schedule,omitempty" doc:"A cron expression or @every. Default: @every 60m"`
	ScanPaused             *bool      `json:"scan_paused,omitempty"`
	SyncSchedule           *string    `json:"sync_schedule,omitempty" doc:"Default: @every 15m"`
	SyncPaused             *bool      `json:"sync_paused,omitempty"`
	InitialReach           *string    `json:"initial_reach,omitempty" doc:"How far back a space's first sync reaches. Default: 7d"`
	Overlap                *string    `json:"overlap,omitempty" doc:"How long a conversation stays warm. Default: 1h"`
	RevisitMax             *string    `json:"revisit_max,omitempty" doc:"The longest that a conversation goes unread. Default: 24h"`
	RevisitBudget          *int       `json:"revisit_budget,omitempty" doc:"Likely conversations read in each sync. Default: 500"`
	MaxRequestsPerSecond   *float64   `json:"max_requests_per_second,omitempty" doc:"For all replicas together. Default: 15"`
	ResultRows             *int       `json:"result_rows,omitempty" doc:"Rows kept of each query; 0 keeps none. Default: 1000"`
}

// OptionalID is an id that tells "left out" from null, which clears it, as the empty string does.
type OptionalID struct {
	Set bool
	ID  string
}

// UnmarshalJSON implements json.Unmarshaler.
func (o *OptionalID) UnmarshalJSON(raw []byte) error {
	*o = OptionalID{Set: true}
	if bytes.Equal(raw, []byte("null")) {
		return nil
	}
	return json.Unmarshal(raw, &o.ID)
}

// MarshalJSON implements json.Marshaler.
func (o OptionalID) MarshalJSON() ([]byte, error) { return json.Marshal(o.ID) }

// Redacted returns the input without its credential.
func (in Input) Redacted() Input {
	for _, secret := range []**string{&in.Token, &in.ClientSecret} {
		if *secret != nil {
			*secret = new("(hidden)")
		}
	}
	return in
}

func defaults() Input {
	return Input{
		Policy: new(string(policy.RequireApproval)), IgnoreRules: new(""),
		ScanSchedule: new("@every 60m"), SyncSchedule: new("@every 15m"),
		InitialReach: new("7d"), Overlap: new("1h"), RevisitMax: new("24h"),
		RevisitBudget: new(500), MaxRequestsPerSecond: new(15.0), ResultRows: new(1000),
	}
}

// apply takes over the fields that in sets, and returns the first that is wrong.
func (s *Settings) apply(in Input) error {
	if in.DefaultPolicyProjectID.Set {
		s.DefaultPolicyProjectID = optional.NonZero(parse.Word(in.DefaultPolicyProjectID.ID))
	}
	return cmp.Or(
		set(&s.Name, "name", in.Name, parseName),
		set(&s.Policy, "policy", in.Policy, policy.Parse),
		set(&s.rules, "ignore_rules", in.IgnoreRules, policy.ParseRules),
		set(&s.IgnoreRules, "ignore_rules", in.IgnoreRules, func(text string) (string, error) { return strings.TrimSpace(text), nil }),
		set(&s.ScanSchedule, "scan_schedule", in.ScanSchedule, jobs.ParseSchedule),
		set(&s.SyncSchedule, "sync_schedule", in.SyncSchedule, jobs.ParseSchedule),
		set(&s.ScanPaused, "scan_paused", in.ScanPaused, asItIs),
		set(&s.SyncPaused, "sync_paused", in.SyncPaused, asItIs),
		set(&s.InitialReach, "initial_reach", in.InitialReach, parse.Duration),
		set(&s.Overlap, "overlap", in.Overlap, parse.Duration),
		set(&s.RevisitMax, "revisit_max", in.RevisitMax, parse.Duration),
		set(&s.RevisitBudget, "revisit_budget", in.RevisitBudget, between(0, 1_000_000)),
		set(&s.MaxRequestsPerSecond, "max_requests_per_second", in.MaxRequestsPerSecond, between(0.1, 10_000)),
		set(&s.ResultRows, "result_rows", in.ResultRows, between(0, 100_000)),
	)
}

func set[In, Out any](setting *Out, field string, typed *In, read func(In) (Out, error)) error {
	if typed == nil {
		return nil
	}
	value, err := read(*typed)
	if err != nil {
		return problem.Invalid(field, "%v", err)
	}
	*setting = value
	return nil
}

func asItIs(value bool) (bool, error) { return value, nil }

func between[N int | float64](low, high N) func(N) (N, error) {
	return func(n N) (N, error) {
		if n >= low && n <= high {
			return n, nil
		}
		return 0, fmt.Errorf("%v is out of range: give a number from %v to %v", n, low, high)
	}
}

func parseName(text string) (string, error) {
	name, err := parse.Name(text, maxNameLength)
	if strings.ContainsFunc(name, unicode.IsControl) {
		return "", errors.New("a name cannot hold control characters")
	}
	return name, err
}
