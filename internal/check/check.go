// Package check runs a project's checks on its traces, and keeps what follows from them: rates, patterns and the review
// queue.
package check

import (
	"slices"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/genietrail/genietrail/internal/check/grounded"
	"github.com/genietrail/genietrail/internal/outbound"
	"github.com/genietrail/genietrail/internal/secret"
	"github.com/genietrail/genietrail/internal/trace"
)

// Config is what a Service works with.
type Config struct {
	Pool   *pgxpool.Pool
	Now    func() time.Time
	Key    secret.Key
	Traces *trace.Store
}

// Service keeps and runs checks.
type Service struct {
	Config
	client *outbound.Client
}

// New returns a Service that checks every trace written from now on.
func New(cfg Config) *Service {
	s := &Service{Config: cfg, client: outbound.NewClient(outbound.Options{Timeout: judgeTimeout})}
	cfg.Traces.Observe(s.observe)
	cfg.Traces.OnDelete(forget)
	return s
}

// Close ends the idle connections to the judge.
func (s *Service) Close() { s.client.Close() }

// Kind says how a check reaches its verdict.
type Kind string

// The kinds. The last four are judged by a model.
const (
	BuiltIn      Kind = "built_in"
	Expression   Kind = "expression"
	Groundedness Kind = "groundedness"
	Relevance    Kind = "relevance"
	Rubric       Kind = "rubric"
	Topics       Kind = "topics"
)

// Judged reports whether a model gives the verdict.
func (k Kind) Judged() bool {
	return slices.Contains([]Kind{Groundedness, Relevance, Rubric, Topics}, k)
}

// Check is one of a project's checks.
type Check struct {
	Name    string `json:"name"`
	Kind    Kind   `json:"kind" enum:"built_in,expression,groundedness,relevance,rubric,topics"`
	Enabled bool   `json:"enabled"`
	Settings

	id int32
}

// Settings are what a check's kind leaves to choose. Each kind has one at most.
type Settings struct {
	FailsWhen string   `json:"fails_when,omitempty" doc:"An expression over the trace; the check fails where it is true"`
	SlowAfter string   `json:"slow_after,omitempty" doc:"The longest latency that slow_turn passes"`
	Rubric    string   `json:"rubric,omitempty" doc:"What a judge is to require of an answer"`
	Topics    []string `json:"topics,omitempty" doc:"The labels that a judge chooses from"`
}

// open reports whether the check's verdict rests only on what a viewer sees of a private trace.
func (c Check) open() bool {
	return c.Name == failedTurn || c.Name == slowTurn || c.Name == thumbsDown || c.Name == askedAgain
}

func (c Check) shownTo(scope trace.Scope, private bool) bool {
	return scope.Admin || !private || c.open()
}

// Verdict is what a check made of a trace.
type Verdict string

// The verdicts. None says that an answer is correct.
const (
	Pass       Verdict = "pass"
	Fail       Verdict = "fail"
	NotChecked Verdict = "not_checked"
)

// Result is a check's verdict on a trace.
type Result struct {
	Name        string            `json:"name"`
	Verdict     Verdict           `json:"result" enum:"pass,fail,not_checked"`
	Evidence    string            `json:"evidence"`
	ModelJudged bool              `json:"model_judged"`
	Figures     []grounded.Figure `json:"figures,omitempty" doc:"The answer's figures by byte offset, and where each comes from"`
	Topic       string            `json:"topic,omitempty"`
	Rephrasing  string            `json:"rephrasing_trace_id,omitempty" doc:"The turn in which the question was asked again"`
}

func pass(evidence string) Result       { return Result{Verdict: Pass, Evidence: evidence} }
func fail(evidence string) Result       { return Result{Verdict: Fail, Evidence: evidence} }
func notChecked(evidence string) Result { return Result{Verdict: NotChecked, Evidence: evidence} }
