package check

import (
	"context"
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/genietrail/genietrail/internal/check/internal/db"
	"github.com/genietrail/genietrail/internal/optional"
	"github.com/genietrail/genietrail/internal/page"
	"github.com/genietrail/genietrail/internal/parse"
	"github.com/genietrail/genietrail/internal/problem"
	"github.com/genietrail/genietrail/internal/trace"
)

const maxNoteLength = 2000

// The states of a Group.
const (
	Open     = "open"
	Reopened = "reopened"
	Handled  = "handled"
)

// Group is what there is to review about one question.
type Group struct {
	QuestionKey int64     `json:"question_key,string"`
	Question    string    `json:"question" doc:"As it was last asked"`
	State       string    `json:"state" enum:"open,reopened,handled"`
	People      int64     `json:"people" doc:"The askers who got a turn with a finding"`
	LastAskedAt time.Time `json:"last_asked_at"`
	Findings    []Finding `json:"findings" nullable:"false"`
	Examples    []Example `json:"examples" nullable:"false" doc:"The newest three turns of each finding"`
	Handling    *Handling `json:"handling"`
}

// Finding counts a group's turns that failed one check or, under the name comment, that have comments.
type Finding struct {
	Name  string `json:"name"`
	Turns int64  `json:"turns"`
}

// Example is one of a group's turns.
type Example struct {
	TraceID  uuid.UUID  `json:"trace_id"`
	AskedAt  *time.Time `json:"asked_at"`
	Comments []string   `json:"comments" nullable:"false"`

	OpeningQuestion string `json:"opening_question,omitempty" doc:"For a follow-up, what its conversation began with"`
}

// Handling is a curator's last word on a group.
type Handling struct {
	At   time.Time `json:"at"`
	By   string    `json:"by" doc:"The token's name"`
	Note string    `json:"note"`
}

// Window narrows by the time of asking.
type Window struct {
	From string `query:"from" doc:"Asked at or after: a time, a date, or a duration such as 7d for a week ago"`
	To   string `query:"to" doc:"Asked before; a date includes that day"`
}

func (s *Service) bounds(w Window) (since, before time.Time, err error) {
	from, to, err := trace.Window(w.From, w.To, s.Now())
	return optional.OrZero(from), optional.Or(to, endOfTime()), err
}

// QueueFilter narrows the review queue.
type QueueFilter struct {
	State       string `query:"state" doc:"open (the default, which includes reopened), handled or all"`
	Finding     string `query:"finding" doc:"A check's name, or comment"`
	QuestionKey string `query:"question_key" doc:"A trace's question_key, for its group alone"`
	Window
}

// Queue returns a project's findings by question, those that affect the most people first.
func (s *Service) Queue(ctx context.Context, scope trace.Scope, projectID string, filter QueueFilter, req page.Request) (page.List[Group], error) {
	type position struct {
		People int64
		At     time.Time
		Key    int64
	}
	p, err := s.rankingOf(ctx, projectID, filter)
	if err != nil {
		return page.List[Group]{}, err
	}
	cursor, err := page.After[position](req)
	if err != nil {
		return page.List[Group]{}, err
	}
	after := optional.Or(cursor, position{People: math.MaxInt64})
	p.Admin, p.AfterPeople, p.AfterAt, p.AfterKey, p.Size = scope.Admin, after.People, after.At, after.Key, int32(req.Size()+1)
	rows, err := db.New(s.Pool).RankGroups(ctx, p)
	if err != nil {
		return page.List[Group]{}, fmt.Errorf("rank the review queue: %w", err)
	}
	groups := make([]Group, len(rows))
	for i, row := range rows {
		groups[i] = groupOf(row)
	}
	list := page.Cut(req, groups, func(g Group) position { return position{g.People, g.LastAskedAt, g.QuestionKey} })
	if err := s.describe(ctx, list.Items, p); err != nil {
		return page.List[Group]{}, fmt.Errorf("describe the review queue: %w", err)
	}
	return list, nil
}

func (s *Service) rankingOf(ctx context.Context, projectID string, filter QueueFilter) (p db.RankGroupsParams, err error) {
	p.ProjectID = projectID
	p.Handled = map[string][]bool{"": {false}, Open: {false}, Handled: {true}, "all": {false, true}}[parse.Word(filter.State)]
	if p.Handled == nil {
		return p, problem.Invalid("state", "write open, handled or all")
	}
	if p.Names, err = s.FindingNames(ctx, projectID); err != nil {
		return p, err
	}
	if name := parse.SnakeCase(filter.Finding); slices.Contains(p.Names, name) {
		p.Names = []string{name}
	} else if name != "" {
		return p, problem.Invalid("finding", "write one of %s", strings.Join(p.Names, ", "))
	}
	if strings.TrimSpace(filter.QuestionKey) != "" {
		key, err := questionKeyOf(filter.QuestionKey)
		if err != nil {
			return p, problem.Invalid("question_key", "give the question_key of a trace")
		}
		p.QuestionKey = &key
	}
	p.Since, p.Before, err = s.bounds(filter.Window)
	return p, err
}

// FindingNames returns the names of the findings that a project's queue shows.
func (s *Service) FindingNames(ctx context.Context, projectID string) (names []string, err error) {
	checks, err := s.enabled(ctx, projectID)
	for _, c := range checks {
		names = append(names, c.Name)
	}
	return append(names, commentFinding), err
}

// groupOf goes by when turns were asked, not by when they came in, so that a backfill reopens nothing.
func groupOf(row db.RankGroupsRow) Group {
	g := Group{QuestionKey: row.QuestionKey, State: Open, People: row.People, LastAskedAt: row.LastAt, Findings: []Finding{}, Examples: []Example{}}
	if row.HandledAt != nil {
		g.State, g.Handling = Handled, &Handling{At: *row.HandledAt, By: *row.HandledBy, Note: *row.Note}
		if row.LastAt.After(*row.HandledAt) {
			g.State = Reopened
		}
	}
	return g
}

// describe adds the findings and the examples, which only a page's groups need.
func (s *Service) describe(ctx context.Context, groups []Group, ranking db.RankGroupsParams) error {
	p := db.DescribeGroupsParams{ProjectID: ranking.ProjectID, Names: ranking.Names, Admin: ranking.Admin, Since: ranking.Since, Before: ranking.Before}
	byKey, byTrace := map[int64]*Group{}, map[uuid.UUID]*Group{}
	for i := range groups {
		byKey[groups[i].QuestionKey], p.QuestionKeys = &groups[i], append(p.QuestionKeys, groups[i].QuestionKey)
	}
	findings, err := db.New(s.Pool).DescribeGroups(ctx, p)
	if err != nil {
		return err
	}
	var ids []uuid.UUID
	for _, row := range findings {
		g := byKey[row.QuestionKey]
		g.Findings, ids = append(g.Findings, Finding{row.Name, row.Turns}), append(ids, row.TraceIds...)
		for _, id := range row.TraceIds {
			byTrace[id] = g
		}
	}
	examples, err := db.New(s.Pool).ListExamples(ctx, ids)
	for _, row := range examples {
		t := trace.Summary{Private: row.Private, RatingComment: row.RatingComment}
		if trace.Rating(optional.OrZero(row.Rating)) == trace.Up {
			t.RatingComment = nil
		}
		_ = json.Unmarshal(row.Comments, &t.Comments) // null, or written from the same type
		if !ranking.Admin {
			t.Redact()
		}
		g := byTrace[row.ID]
		if g.Examples = append(g.Examples, Example{row.ID, row.AskedAt, optional.OrEmpty(commentsOn(&t)), row.OpeningQuestion}); len(g.Examples) == 1 {
			g.Question = row.Question
		}
	}
	return err
}

func questionKeyOf(typed string) (int64, error) {
	key, err := strconv.ParseInt(strings.TrimSpace(typed), 10, 64)
	if err != nil {
		return 0, problem.NotFound("group", typed)
	}
	return key, nil
}

// MarkHandled takes a group out of the queue until a turn that is asked after now has a finding.
func (s *Service) MarkHandled(ctx context.Context, tx pgx.Tx, scope trace.Scope, projectID, questionKey, by, note string) (Handling, error) {
	h := Handling{At: s.Now(), By: by, Note: strings.TrimSpace(strings.ReplaceAll(note, "\r\n", "\n"))}
	if utf8.RuneCountInString(h.Note) > maxNoteLength {
		return Handling{}, problem.Invalid("note", "write at most %d characters", maxNoteLength)
	}
	key, err := questionKeyOf(questionKey)
	if err != nil {
		return Handling{}, err
	}
	marked, err := db.New(tx).MarkHandled(ctx, db.MarkHandledParams{
		ProjectID: projectID, QuestionKey: key, Admin: scope.Admin, Now: h.At, HandledBy: h.By, Note: h.Note,
	})
	if err != nil {
		return Handling{}, fmt.Errorf("mark the group: %w", err)
	}
	if marked == 0 {
		return Handling{}, problem.NotFound("group", questionKey)
	}
	return h, nil
}

// Reopen takes a group's mark back.
func Reopen(ctx context.Context, tx pgx.Tx, scope trace.Scope, projectID, questionKey string) error {
	key, err := questionKeyOf(questionKey)
	if err != nil {
		return err
	}
	removed, err := db.New(tx).Unmark(ctx, projectID, key, scope.Admin)
	if err != nil {
		return fmt.Errorf("reopen the group: %w", err)
	}
	if removed == 0 {
		return problem.NotFound("handled group", questionKey)
	}
	return nil
}

// QueueSize is how much waits in a project's review queue.
type QueueSize struct {
	Open        int64
	LastAskedAt *time.Time
}

// QueueSizes returns the size of each queue that the scope covers and that is not empty, by project.
func (s *Service) QueueSizes(ctx context.Context, scope trace.Scope) (map[string]QueueSize, error) {
	rows, err := db.New(s.Pool).CountOpenGroups(ctx, scope.Admin, scope.ProjectIDs)
	if err != nil {
		return nil, fmt.Errorf("count the open groups: %w", err)
	}
	sizes := map[string]QueueSize{}
	for _, row := range rows {
		sizes[row.ProjectID] = QueueSize{row.Open, &row.LastAt}
	}
	return sizes, nil
}
