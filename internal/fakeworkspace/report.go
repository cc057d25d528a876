package fakeworkspace

import (
	"cmp"
	"fmt"
	"hash/crc32"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/text/language"
	"golang.org/x/text/message"
)

// topic is something that people ask about: a measure, broken down by a dimension.
type topic struct {
	table, dateColumn, filter string
	dimension                 string
	labels                    []string // largest first, if the unit adds up
	measure, expression       string
	unit                      unit
	low, high                 float64  // the range of a label's value; for a month, if the unit adds up
	questions                 []string // with ${period}
	translations              []translation
}

// translation is a question about last month in another language.
type translation struct {
	language language.Tag
	question string
}

type unit int

const (
	dollars unit = iota
	count
	percent
	average
)

func (u unit) addsUp() bool { return u == dollars || u == count }

func (u unit) column() (sqlType string, decimals int) {
	switch u {
	case dollars:
		return "DECIMAL(18,2)", 2
	case count:
		return "BIGINT", 0
	default:
		return "DOUBLE", 1
	}
}

// period is a span of days, named without a figure so that answers claim none.
type period struct {
	phrase   string
	from, to time.Time
}

const lastMonth = 1 // its index in periodsAt

func periodsAt(now time.Time) []period {
	today := now.UTC().Truncate(day)
	monday := today.AddDate(0, 0, -(int(today.Weekday())+6)%7)
	month := today.AddDate(0, 0, 1-today.Day())
	quarter := month.AddDate(0, -(int(month.Month())-1)%3, 0)
	return []period{
		{"last week", monday.AddDate(0, 0, -7), monday},
		{"last month", month.AddDate(0, -1, 0), month},
		{"last quarter", quarter.AddDate(0, -3, 0), quarter},
		{"over the past year", month.AddDate(-1, 0, 0), month},
	}
}

func (p period) yearEarlier() period {
	return period{"a year earlier", p.from.AddDate(-1, 0, 0), p.to.AddDate(-1, 0, 0)}
}

// report is one query on a topic. The same report always has the same rows.
type report struct {
	topic       *topic
	period      period
	limit       int
	lowestFirst bool
	unfiltered  bool // the query forgets the topic's filter
}

type figure struct {
	label   string
	value   float64
	records int
}

func seededBy(text string) *rand.Rand { return newRandom(uint64(crc32.ChecksumIEEE([]byte(text)))) }

func (r report) figures() []figure {
	t := r.topic
	name := t.table + t.measure + t.dimension + t.filter
	size, noise := seededBy(name), seededBy(name+r.period.from.Format(time.DateOnly)+r.period.phrase)
	months := r.period.to.Sub(r.period.from).Hours() / (30 * 24)
	_, decimals := t.unit.column()
	figures := make([]figure, len(t.labels))
	for i, label := range t.labels {
		standing := size.Float64()
		if t.unit.addsUp() {
			standing = 1 - (float64(i)+standing)/float64(len(t.labels))
		}
		position := 0.8*standing + 0.2*noise.Float64()
		if r.unfiltered {
			position = min(1, position+0.06)
		}
		value := t.low * math.Pow(t.high/t.low, position)
		if t.unit.addsUp() {
			value = max(1, value*months)
		}
		value = math.Round(value*math.Pow10(decimals)) / math.Pow10(decimals)
		figures[i] = figure{label, value, 1 + int(months*(40+600*position)*(1+noise.Float64()))}
	}
	slices.SortStableFunc(figures, func(a, b figure) int { return cmp.Compare(b.value, a.value) })
	if r.lowestFirst {
		slices.Reverse(figures)
	}
	return figures[:min(len(figures), cmp.Or(r.limit, len(figures)))]
}

func (r report) sql() string {
	t := r.topic
	columns := t.expression + " AS " + t.measure
	if t.unit != count {
		columns += ", COUNT(*) AS records"
	}
	sql := fmt.Sprintf("SELECT %s, %s\nFROM %s\nWHERE %s >= DATE '%s' AND %[4]s < DATE '%[6]s'",
		t.dimension, columns, t.table, t.dateColumn, r.period.from.Format(time.DateOnly), r.period.to.Format(time.DateOnly))
	if !r.unfiltered {
		sql += "\n  AND " + t.filter
	}
	sql += "\nGROUP BY " + t.dimension + "\nORDER BY " + t.measure
	if !r.lowestFirst {
		sql += " DESC"
	}
	if r.limit > 0 {
		sql += "\nLIMIT " + strconv.Itoa(r.limit)
	}
	return sql
}

func (r report) query(figures []figure) Query {
	t := r.topic
	sqlType, decimals := t.unit.column()
	columns := []Column{{t.dimension, "STRING"}, {t.measure, sqlType}, {"records", "BIGINT"}}
	if t.unit == count {
		columns = columns[:2]
	}
	description := r.fill("You want to see ${measure} for each ${dimension} ${period}.")
	return Query{
		SQL: r.sql(), Title: r.fill("${Measure} by ${dimension}"), Description: description, Columns: columns,
		Thoughts: []Thought{
			{ThoughtDescription, description},
			{ThoughtDataSourcing, "- " + t.table},
			{ThoughtSteps, r.fill("- Keep the rows dated ${period}\n- Group them by ${dimension}\n- Sort by ${measure}")},
		},
		Rows: convert(figures, func(f figure) []string {
			return []string{f.label, strconv.FormatFloat(f.value, 'f', decimals, 64), strconv.Itoa(f.records)}[:len(columns)]
		}),
	}
}

// fill writes the report's own words into a template.
func (r report) fill(template string) string { return os.Expand(template, r.word) }

func (r report) word(name string) string {
	switch name {
	case "measure":
		return strings.ReplaceAll(r.topic.measure, "_", " ")
	case "Measure":
		return capitalized(r.word("measure"))
	case "dimension":
		return strings.ReplaceAll(r.topic.dimension, "_", " ")
	case "period":
		return r.period.phrase
	case "table":
		return r.topic.table
	default:
		panic("fakeworkspace: a template has the unknown word " + name)
	}
}

func capitalized(ascii string) string { return strings.ToUpper(ascii[:1]) + ascii[1:] }

// telling is a report put into words.
type telling struct {
	report
	figures  []figure
	language language.Tag
	rounded  bool    // large sums read like $1.24M
	slip     float64 // the first figure is misquoted by this share
}

func (r report) tell() telling {
	return telling{report: r, figures: r.figures(), language: language.English}
}

func (t telling) fill(template string) string { return os.Expand(template, t.word) }

func (t telling) word(name string) string {
	first, last := t.figures[0], t.figures[len(t.figures)-1]
	switch name {
	case "first":
		return first.label
	case "firstValue":
		return t.amount(first.value * (1 + t.slip))
	case "second":
		return t.figures[1].label
	case "secondValue":
		return t.amount(t.figures[1].value)
	case "last":
		return last.label
	case "lastValue":
		return t.amount(last.value)
	case "total":
		return t.amount(t.total())
	case "share":
		return fmt.Sprintf("%.1f%%", 100*first.value/t.total())
	default:
		return t.report.word(name)
	}
}

func (t telling) total() (total float64) {
	for _, f := range t.figures {
		total += f.value
	}
	return total
}

func (t telling) amount(value float64) string {
	printer := message.NewPrinter(t.language)
	switch u := t.topic.unit; {
	case u == dollars && t.language != language.English:
		return printer.Sprintf("%.2f USD", value)
	case u == dollars && t.rounded && value >= 1e6:
		return printer.Sprintf("$%.2fM", value/1e6)
	case u == dollars:
		return printer.Sprintf("$%.0f", value)
	case u == count:
		return printer.Sprintf("%.0f", value)
	case u == percent:
		return printer.Sprintf("%.1f%%", value)
	default:
		return printer.Sprintf("%.1f", value)
	}
}

func (t telling) answer(random *rand.Rand) string {
	t.rounded = random.IntN(2) == 0
	switch {
	case t.language != language.English:
		return t.fill(translatedAnswers[t.language])
	case len(t.figures) == 1:
		return t.fill(singleRowAnswer)
	case t.lowestFirst:
		return t.fill(lowestAnswer)
	case t.limit > 0:
		return t.fill(topAnswer)
	case t.topic.unit.addsUp() && random.IntN(2) == 0:
		return t.fill(pick(random, totalAnswers))
	default:
		return t.fill(pick(random, rankingAnswers))
	}
}

// exchange is the report as the completed answer to a question.
func (t telling) exchange(random *rand.Rand, question string, agent bool) Exchange {
	e := Exchange{
		Question: question, Queries: []Query{t.query(t.figures)}, Answer: t.answer(random),
		Suggestions: suggestedQuestions, Latency: between(random, 3*time.Second, 9*time.Second),
	}
	e.Latency += time.Duration(random.ExpFloat64() * float64(4*time.Second))
	if !agent {
		return e
	}
	before := t.report
	before.period = t.period.yearEarlier()
	comparison := before.tell()
	e.Queries = slices.Insert(e.Queries, 0, comparison.query(comparison.figures))
	e.Queries[0].Title += ", a year earlier"
	e.Answer += "\n\n" + comparison.fill(comparisonAnswer)
	e.Reasoning, e.Chart, e.Latency = convert(agentReasoning, t.fill), e.Queries[1].Title, 6*e.Latency
	return e
}

// mistaken returns the exchange's last query with a column that does not exist, and so with an error.
func (r report) mistaken(e *Exchange) Query {
	query, wrong := e.Queries[len(e.Queries)-1], r.topic.dimension+"_name"
	query.SQL = strings.Replace(query.SQL, "SELECT "+r.topic.dimension, "SELECT "+wrong, 1)
	query.Columns, query.Rows = nil, nil
	query.Error = "[UNRESOLVED_COLUMN.WITH_SUGGESTION] A column with name `" + wrong + "` cannot be resolved. SQLSTATE: 42703"
	return query
}

// stumble makes the exchange get its SQL wrong once, and then right.
func (r report) stumble(e *Exchange) {
	attempt := r.mistaken(e)
	attempt.Remark = "That column does not exist. Retrying with the right name."
	e.Queries = slices.Insert(e.Queries, len(e.Queries)-1, attempt)
	e.Latency *= 2
}

// fail makes the exchange get its SQL wrong for good.
func (r report) fail(e *Exchange) {
	attempt := r.mistaken(e)
	e.Status, e.Queries, e.Error, e.ErrorType = Failed, []Query{attempt}, attempt.Error, "SQL_EXECUTION_EXCEPTION"
}
