package trace

import (
	"cmp"
	"net/url"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/genietrail/genietrail/internal/optional"
	"github.com/genietrail/genietrail/internal/parse"
	"github.com/genietrail/genietrail/internal/problem"
)

const maxSearchLength = 500

// Scope is what a caller may read. The zero Scope reads nothing.
type Scope struct {
	Admin      bool // every project, and private traces whole
	ProjectIDs []string
}

// Covers reports whether the scope includes a project.
func (s Scope) Covers(projectID string) bool {
	return s.Admin || slices.Contains(s.ProjectIDs, projectID)
}

// Filter narrows a list of traces. Its fields are as the user typed them, and an empty one narrows nothing.
type Filter struct {
	Q               string `query:"q" doc:"A phrase, or part of a word, in the question, the answer or the SQL"`
	Source          string `query:"source" doc:"genie_space, genie_one, genie_code or gateway"`
	WorkspaceID     string `query:"workspace_id"`
	ProjectID       string `query:"project_id"`
	SpaceID         string `query:"space_id"`
	ConversationID  string `query:"conversation_id"`
	User            string `query:"user" doc:"The asker's id, address or whole name"`
	Status          string `query:"status" doc:"As Genie sent it, such as COMPLETED or FAILED"`
	Rating          string `query:"rating" doc:"up, down, any or none"`
	Partial         string `query:"partial" doc:"true for the traces that have gaps, false for the others"`
	EmptyResult     string `query:"empty_result" doc:"true for the traces whose last query returned no rows"`
	HasQuery        string `query:"has_query" doc:"true for the traces that ran SQL"`
	MinLatencyMS    string `query:"min_latency_ms" doc:"Took this long or longer; 0 for every trace whose latency is known"`
	ErrorType       string `query:"error_type"`
	Failure         string `query:"failure" doc:"Failed with this error type or, lacking one, this outcome"`
	Outcome         string `query:"outcome" doc:"In the product's own words, such as refusal"`
	Channel         string `query:"channel" doc:"Where a Genie One question was asked, such as slack"`
	ScheduledTaskID string `query:"scheduled_task_id" doc:"The runs of one scheduled task"`
	Tool            string `query:"tool" doc:"Called the tool of this name"`
	FailedTool      string `query:"failed_tool" doc:"A call of this tool failed"`
	Asset           string `query:"asset" doc:"Changed an asset: created, edited, published, deleted or any"`
	BlockedBy       string `query:"blocked_by" doc:"The gateway policy that blocked the request"`
	DryRunBy        string `query:"dry_run_by" doc:"The gateway policy that would have blocked the request"`
	FailedCheck     string `query:"failed_check" doc:"The name of a check that the trace failed"`
	QuestionKey     string `query:"question_key" doc:"A trace's question_key, for the near-identical questions"`
	SQLShape        string `query:"sql_shape" doc:"A trace's sql_shape, for the turns that ran the same SQL but for its literals"`
	From            string `query:"from" doc:"Asked at or after: a time, a date, or a duration such as 7d for a week ago"`
	To              string `query:"to" doc:"Asked before; a date includes that day"`
}

// Encode returns the filter as a query string.
func (f Filter) Encode() string {
	values := url.Values{}
	for field, value := range reflect.ValueOf(f).Fields() {
		if value.String() != "" {
			values.Set(field.Tag.Get("query"), value.String())
		}
	}
	return values.Encode()
}

// Validate refuses text that the database could not compare.
func (f Filter) Validate() error {
	f.Q = "" // folding mends it
	for field, value := range reflect.ValueOf(f).Fields() {
		if text := value.String(); !utf8.ValidString(text) || strings.ContainsRune(text, 0) {
			return problem.Invalid(field.Tag.Get("query"), "must be text in UTF-8, with no NUL")
		}
	}
	return nil
}

func (f Filter) conditions(scope Scope, now time.Time) (*conditions, error) {
	c := &conditions{}
	if !scope.Admin {
		c.addProjects(optional.OrEmpty(scope.ProjectIDs))
	}
	c.addTag("workspace_id", strings.TrimSpace(f.WorkspaceID))
	c.addTag("project_id", parse.Word(f.ProjectID))
	c.addTag("space_id", parse.SpaceID(f.SpaceID))
	c.addTag("status", strings.ToUpper(parse.Word(f.Status)))
	c.addTag("error_type", strings.TrimSpace(f.ErrorType))
	c.addIfSet("t.conversation_id = ?", parse.ConversationID(f.ConversationID))
	f.addUser(c)
	f.addFailedCheck(c, scope)
	if err := cmp.Or(
		f.Validate(), f.addSource(c), f.addRating(c), f.addSearch(c, scope),
		c.addKey("question_key", f.QuestionKey), c.addKey("sql_shape", f.SQLShape),
		c.addFlag("partial", f.Partial), c.addFlag("empty_result", f.EmptyResult), f.addHasQuery(c), f.addLatency(c), f.addLabels(c),
	); err != nil {
		return nil, err
	}
	from, to, err := Window(f.From, f.To, now)
	if c.from = from; from != nil {
		c.addBound("t.occurred_at >= ?", *from)
	}
	if to != nil {
		c.addBound("t.occurred_at < ?", *to)
	}
	return c, err
}

func (f Filter) addUser(c *conditions) {
	named := "FROM people p WHERE p.user_id = ? OR lower(p.name) = lower(?)"
	if user := cmp.Or(parse.Person(f.User), strings.TrimSpace(f.User)); user != "" {
		if strings.Contains(user, " ") { // a complaint is signed Ana Ruiz, and Databricks knows ana.ruiz@example.com
			named += " OR translate(lower(split_part(p.name, '@', 1)), '._-', '   ') = replace(lower(?), '-', ' ')"
		}
		c.addIndexed("(t.workspace_id, t.user_id) IN (SELECT p.workspace_id, p.user_id "+named+")", user,
			term{tagsColumn + " && ARRAY(SELECT DISTINCT p.user_id " + named + ")", user})
	}
}

// addFailedCheck matches on the time too, so that a walk back in time can follow the findings' index.
func (f Filter) addFailedCheck(c *conditions, scope Scope) {
	findings := "SELECT f.occurred_at, f.trace_id FROM findings f WHERE f.name = ?"
	if !scope.Admin {
		findings += " AND NOT f.admins_only"
	}
	c.addIfSet("(t.occurred_at, t.id) IN ("+findings+")", parse.SnakeCase(f.FailedCheck))
}

// Window reads the fields "from" and "to". Either may be empty.
func Window(fromText, toText string, now time.Time) (from, to *time.Time, err error) {
	if from, err = parse.From(fromText, now); err != nil {
		return nil, nil, problem.Invalid("from", "%v", err)
	}
	if to, err = parse.To(toText, now); err != nil {
		return nil, nil, problem.Invalid("to", "%v", err)
	}
	if from != nil && to != nil && !from.Before(*to) {
		return nil, nil, problem.Invalid("from", "must be earlier than to")
	}
	return from, to, nil
}

// ParseSource reads the field "source", which may be empty.
func ParseSource(typed string) (Source, error) {
	source := Source(parse.Word(typed))
	if !slices.Contains([]Source{"", GenieSpace, "genie_one", "genie_code", "gateway"}, source) {
		return "", problem.Invalid("source", "write genie_space, genie_one, genie_code or gateway")
	}
	return source, nil
}

func (f Filter) addSource(c *conditions) error {
	source, err := ParseSource(f.Source)
	c.addTag("source", string(source))
	return err
}

func (f Filter) addRating(c *conditions) error {
	switch rating := parse.Word(f.Rating); rating {
	case "", string(Up), string(Down):
		c.addTag("rating", rating)
	case "any":
		c.indexed, c.terms = append(c.indexed, "t.rating IS NOT NULL"), append(c.terms, anyTag(string(Up), string(Down)))
	case "none":
		c.clauses = append(c.clauses, "t.rating IS NULL")
	default:
		return problem.Invalid("rating", "write up, down, any or none")
	}
	return nil
}

// flag reads a field that is true, false or empty.
func flag(field, typed string) (*bool, error) {
	if parse.Word(typed) == "" {
		return nil, nil
	}
	value, err := strconv.ParseBool(parse.Word(typed))
	if err != nil {
		return nil, problem.Invalid(field, "write true or false")
	}
	return &value, nil
}

// addFlag narrows by a boolean column that the filter's field is named after, and whose name is a tag where it is true.
func (c *conditions) addFlag(column, typed string) error {
	value, err := flag(column, typed)
	switch {
	case value == nil:
	case *value:
		c.addIndexed("t."+column+" = ?", true, anyTag(column))
	default:
		c.add("t."+column+" = ?", false)
	}
	return err
}

func (f Filter) addHasQuery(c *conditions) error {
	value, err := flag("has_query", f.HasQuery)
	if value != nil {
		c.add("(t.query_count = 0) <> ?", *value)
	}
	return err
}

func (f Filter) addLatency(c *conditions) error {
	if parse.Word(f.MinLatencyMS) == "" {
		return nil
	}
	ms, err := strconv.ParseInt(parse.Word(f.MinLatencyMS), 10, 64)
	if err != nil || ms < 0 {
		return problem.Invalid("min_latency_ms", "write a whole number of milliseconds, such as 30000")
	}
	c.add("t.latency_ms >= ?", ms)
	return nil
}

// addKey narrows by a column of hashes that the filter's field is named after.
func (c *conditions) addKey(column, typed string) error {
	if parse.Word(typed) == "" {
		return nil
	}
	key, err := strconv.ParseInt(parse.Word(typed), 10, 64)
	if err != nil {
		return problem.Invalid(column, "give the %s of a trace", column)
	}
	c.add("t."+column+" = ?", key)
	return nil
}

func (f Filter) addSearch(c *conditions, scope Scope) error {
	if utf8.RuneCountInString(f.Q) > maxSearchLength {
		return problem.Invalid("q", "search for at most %d characters", maxSearchLength)
	}
	phrase := searchPhrase(f.Q)
	if phrase == "" {
		return nil
	}
	text := "t.search_text"
	if !scope.Admin { // a match must not give away what a private answer says
		text = "CASE WHEN t.private THEN split_part(t.search_text, '" + answerMark + "', 1) ELSE t.search_text END"
	}
	// Neither form leads the planner to the search index. strpos is twice as fast, but a lone letter has no help from the
	// index, and only with LIKE does the planner know when it is so rare that reading the table beats walking it.
	clause, value := "strpos("+text+", ?) > 0", phrase
	if utf8.RuneCountInString(phrase) == 1 {
		clause, value = "("+text+" LIKE ?) IS TRUE", containing(phrase)
	}
	c.indexed, c.phrase = append(c.indexed, c.fill(clause, value)), phrase
	return nil
}
