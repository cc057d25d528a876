package trace

import (
	"slices"
	"strconv"
	"strings"
	"time"
)

// The expressions that the index traces_search holds beside the text.
const (
	weekColumn = `ARRAY[date_bin('7 days', t.occurred_at, '2001-01-01 00:00Z')]`
	tagsColumn = `array_remove(ARRAY[t.workspace_id, t.project_id, t.space_id, t.user_id, t.source, t.status, t.rating, t.error_type,
		CASE WHEN t.partial THEN 'partial' END, CASE WHEN t.empty_result THEN 'empty_result' END] || t.labels, NULL)`
)

// maxAlternatives bounds the values of one term: the index tries each of them for every row that it considers.
const maxAlternatives = 48

// term is a condition on the columns of traces_search. Each ? in its clause stands for the value.
type term struct {
	clause string
	value  any
}

func anyTag(tags ...string) term { return term{tagsColumn + " && ?::text[]", tags} }

// conditions builds a WHERE clause over traces under the alias t. Values only ever travel as parameters.
type conditions struct {
	bounds  []string // on the time
	indexed []string // those that a term stands in for
	clauses []string // the rest
	args    []any

	// terms, with those for the phrase, find a superset of what the indexed clauses select.
	terms  []term
	phrase string
	from   *time.Time
}

// fill binds a value, and puts it in the place of each ? in a clause.
func (c *conditions) fill(clause string, value any) string {
	return strings.ReplaceAll(clause, "?", c.bind(value))
}

func (c *conditions) bind(value any) string {
	c.args = append(c.args, value)
	return "$" + strconv.Itoa(len(c.args))
}

func (c *conditions) add(clause string, value any) {
	c.clauses = append(c.clauses, c.fill(clause, value))
}

func (c *conditions) addIfSet(clause, value string) {
	if value != "" {
		c.add(clause, value)
	}
}

func (c *conditions) addBound(clause string, value any) {
	c.bounds = append(c.bounds, c.fill(clause, value))
}

func (c *conditions) addIndexed(clause string, value any, lookUp term) {
	c.indexed, c.terms = append(c.indexed, c.fill(clause, value)), append(c.terms, lookUp)
}

// addTag narrows by one of the columns in tagsColumn, unless the value is empty.
func (c *conditions) addTag(column, value string) {
	if value != "" {
		c.addIndexed("t."+column+" = ?", value, anyTag(value))
	}
}

func (c *conditions) addProjects(ids []string) {
	const clause = "t.project_id = ANY (?::text[])"
	if len(ids) > maxAlternatives {
		c.add(clause, ids)
	} else {
		c.addIndexed(clause, ids, anyTag(ids...))
	}
}

// clone returns a copy that can be added to.
func (c conditions) clone() *conditions {
	c.bounds, c.indexed, c.clauses, c.args, c.terms = slices.Clip(c.bounds), slices.Clip(c.indexed), slices.Clip(c.clauses), slices.Clip(c.args), slices.Clip(c.terms)
	return &c
}

func (c *conditions) String() string { return allOf(c.bounds, c.clauses, c.indexed) }

func allOf(clauses ...[]string) string {
	return strings.Join(append([]string{"true"}, slices.Concat(clauses...)...), " AND ")
}
