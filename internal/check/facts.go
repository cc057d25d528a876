package check

import (
	"slices"
	"strings"

	"github.com/genietrail/genietrail/internal/optional"
	"github.com/genietrail/genietrail/internal/trace"
)

// facts is a trace as an expression sees it. docs/checks.md lists the fields.
type facts struct {
	Question    string       `expr:"question"`
	Answer      string       `expr:"answer"`
	Status      string       `expr:"status"`
	Error       string       `expr:"error"`
	ErrorType   string       `expr:"error_type"`
	Rating      string       `expr:"rating"`
	Source      string       `expr:"source"`
	SpaceID     string       `expr:"space_id"`
	UserID      string       `expr:"user_id"`
	FollowUp    bool         `expr:"follow_up"`
	Partial     bool         `expr:"partial"`
	EmptyResult bool         `expr:"empty_result"`
	LatencyMS   int          `expr:"latency_ms"`
	QueryCount  int          `expr:"query_count"`
	SQL         string       `expr:"sql"`
	Queries     []queryFacts `expr:"queries"`
	Tools       []string     `expr:"tools"`
	Comments    []string     `expr:"comments"`
}

type queryFacts struct {
	SQL      string     `expr:"sql"`
	Title    string     `expr:"title"`
	Error    string     `expr:"error"`
	RowCount int        `expr:"row_count"`
	Columns  []string   `expr:"columns"`
	Rows     [][]string `expr:"rows"`
}

// missing names the first of the fields that the trace cannot fill, or is empty.
func (t *subject) missing(fields []string) string {
	uncounted := func(query *trace.Step) bool {
		return query.Output.StatementID != "" && query.Output.Error == "" && query.Output.RowCount == nil
	}
	for _, field := range fields {
		var lacking bool
		switch field {
		case "answer":
			lacking = t.lacks(trace.PartTurn, trace.PartAnswer) || t.RowsExpired && trace.HasCutTable(optional.OrZero(t.Answer))
		case "sql", "queries", "query_count", "tools", "empty_result":
			lacking = t.lacks(trace.PartTurn, trace.PartSteps)
		case "rows", "columns":
			lacking = !t.hasAllRows()
		case "row_count":
			lacking = slices.ContainsFunc(t.Queries(), uncounted)
		case "latency_ms":
			lacking = t.LatencyMS == nil
		}
		if lacking {
			return field
		}
	}
	return ""
}

func factsOf(t *subject, withRows bool) facts {
	f := facts{
		Question: t.Question, Answer: optional.OrZero(t.Answer), Status: t.Status, Error: optional.OrZero(t.Error), ErrorType: optional.OrZero(t.ErrorType),
		Rating: string(optional.OrZero(t.Rating)), Source: string(t.Source), SpaceID: optional.OrZero(t.SpaceID), UserID: optional.OrZero(t.UserID),
		FollowUp: t.FollowUp, Partial: len(t.Gaps) > 0, EmptyResult: t.EmptyResult,
		LatencyMS: int(optional.OrZero(t.LatencyMS)), QueryCount: t.QueryCount, Comments: commentsOn(&t.Summary),
	}
	var statements []string
	for i := range t.Steps {
		step := &t.Steps[i]
		if step.Type == trace.ToolStep {
			f.Tools = append(f.Tools, step.Name)
		}
		if step.IsQuery() {
			f.Queries, statements = append(f.Queries, queryFactsOf(step, withRows)), append(statements, step.Input.SQL)
		}
	}
	f.SQL = strings.Join(statements, "\n")
	return f
}

func queryFactsOf(step *trace.Step, withRows bool) queryFacts {
	q := queryFacts{SQL: step.Input.SQL, Title: step.Input.Title, Error: step.Output.Error, RowCount: int(optional.OrZero(step.Output.RowCount))}
	for _, column := range step.Output.Columns {
		q.Columns = append(q.Columns, column.Name)
	}
	if withRows {
		for _, row := range step.Output.Rows {
			cells := make([]string, len(row))
			for i, cell := range row {
				cells[i] = optional.OrZero(cell)
			}
			q.Rows = append(q.Rows, cells)
		}
	}
	return q
}

// commentsOn returns what people wrote about a turn, with its rating or after it.
func commentsOn(t *trace.Summary) (texts []string) {
	if t.RatingComment != nil {
		texts = append(texts, *t.RatingComment)
	}
	for _, comment := range t.Comments {
		if !slices.Contains(texts, comment.Text) {
			texts = append(texts, comment.Text)
		}
	}
	return texts
}
