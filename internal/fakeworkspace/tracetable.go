package fakeworkspace

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
)

// The names under which a workspace shows a TraceTable.
const (
	SpansTable       = "main.ai-gateway.unity_gateway_otel_spans"
	AnnotationsTable = "main.ai-gateway.unity_gateway_otel_annotations"
)

// Span is a row of the unified trace table. Its JSON has the documented columns.
type Span struct {
	RecordID   string         `json:"record_id"` // set by Write
	Service    string         `json:"service_name"`
	TraceID    string         `json:"trace_id"`
	ID         string         `json:"span_id"`
	ParentID   *string        `json:"parent_span_id"` // a root has nil, or an empty one
	Name       string         `json:"name"`
	Kind       string         `json:"kind"`
	Time       time.Time      `json:"time"` // its start, not its arrival
	StartNanos int64          `json:"start_time_unix_nano"`
	EndNanos   int64          `json:"end_time_unix_nano"`
	Dropped    int            `json:"dropped_attributes_count"`
	Attributes map[string]any `json:"attributes"`
	Status     SpanStatus     `json:"status"`
	Events     []SpanEvent    `json:"events"`
	Links      []SpanLink     `json:"links"`
	Resource   SpanResource   `json:"resource"`
	Scope      SpanScope      `json:"instrumentation_scope"`
}

// The nested columns of a Span.
type (
	// SpanStatus tells whether a span failed.
	SpanStatus struct {
		Message string `json:"message"`
		Code    string `json:"code"`
	}
	// SpanEvent is something that happened during a span.
	SpanEvent struct {
		Nanos      int64          `json:"time_unix_nano"`
		Name       string         `json:"name"`
		Attributes map[string]any `json:"attributes"`
	}
	// SpanLink names a span of another trace.
	SpanLink struct {
		TraceID string `json:"trace_id"`
		SpanID  string `json:"span_id"`
	}
	// SpanResource describes what wrote a span.
	SpanResource struct {
		Attributes map[string]any `json:"attributes"`
	}
	// SpanScope names the library that wrote a span.
	SpanScope struct {
		Name string `json:"name"`
	}
)

// TraceTable is a metastore's unified trace table with its annotations. Several workspaces may show one.
type TraceTable struct {
	mu          sync.Mutex
	spans       []spanRow // by time, then record id
	written     int
	annotations []Annotation
}

// spanRow is what a filter needs of a row. The rest is made only when it is selected.
type spanRow struct {
	time                       time.Time
	record, service, workspace string
	whole                      func() Span
}

// NewTraceTable returns an empty table that these workspaces show as SpansTable and AnnotationsTable.
func NewTraceTable(workspaces ...*Workspace) *TraceTable {
	t := &TraceTable{}
	for _, w := range workspaces {
		w.SetTable(SpansTable, spanTable(t.rowsFrom))
		w.SetTable(AnnotationsTable, t.selectAnnotations)
	}
	return t
}

// Write delivers spans, each as a new row. Write a span later to make it late, again to double it, or never to lose it.
func (t *TraceTable) Write(spans ...Span) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, s := range spans {
		t.written++
		s.RecordID = hexID(scramble(uint64(t.written))) // Whether it follows the order of arrival is not documented.
		workspace, _ := s.Attributes["workspace_id"].(string)
		row := spanRow{s.Time, s.RecordID, s.Service, workspace, func() Span { return s }}
		i, _ := slices.BinarySearchFunc(t.spans, row, func(a, b spanRow) int { return cmp.Or(a.time.Compare(b.time), cmp.Compare(a.record, b.record)) })
		t.spans = slices.Insert(t.spans, i, row)
	}
}

// Rows returns all that both tables hold.
func (t *TraceTable) Rows() ([]Span, []Annotation) {
	t.mu.Lock()
	defer t.mu.Unlock()
	return convert(t.spans, func(row spanRow) Span { return row.whole() }), slices.Clone(t.annotations)
}

func (t *TraceTable) rowsFrom(from time.Time) iter.Seq[spanRow] {
	t.mu.Lock()
	defer t.mu.Unlock()
	i, _ := slices.BinarySearchFunc(t.spans, from, func(row spanRow, at time.Time) int { return row.time.Compare(at) })
	return slices.Values(slices.Clone(t.spans[i:]))
}

// spanTable answers a census by the hour, and a page of spans, from rows that come in order.
func spanTable(rowsFrom func(time.Time) iter.Seq[spanRow]) Table {
	return func(s Select) (iter.Seq[[]string], error) {
		var services []string
		if json.Unmarshal([]byte(s.Parameters["services"]), &services) != nil {
			return nil, errors.New("[UNRESOLVED_COLUMN.WITH_SUGGESTION] The statement is not one for a table of spans. SQLSTATE: 42703")
		}
		to, workspace := s.Time("to_time"), s.Parameters["workspace"]
		selected := func(yield func(spanRow) bool) {
			for row := range rowsFrom(s.Time("from_time")) {
				if !row.time.Before(to) || slices.Contains(services, row.service) && (workspace == "" || workspace == row.workspace) && !yield(row) {
					return
				}
			}
		}
		if strings.Contains(s.SQL, "GROUP BY") {
			return census(selected), nil
		}
		return spanPage(selected, s), nil
	}
}

func census(rows iter.Seq[spanRow]) iter.Seq[[]string] {
	type tally struct {
		hour, spans int64
		last        string
	}
	var hours []tally
	for row := range rows {
		if hour := row.time.Unix() / 3600; len(hours) == 0 || hours[len(hours)-1].hour != hour {
			hours = append(hours, tally{hour: hour})
		}
		t := &hours[len(hours)-1]
		t.spans, t.last = t.spans+1, max(t.last, row.record)
	}
	return slices.Values(convert(hours, func(t tally) []string { return []string{fmt.Sprint(t.hour), fmt.Sprint(t.spans), t.last} }))
}

func spanPage(rows iter.Seq[spanRow], s Select) iter.Seq[[]string] {
	return func(yield func([]string) bool) {
		from, room := s.Time("from_time"), s.Int("page_size")
		for row := range rows {
			if row.time.Equal(from) && row.record <= s.Parameters["after_record"] {
				continue
			}
			if room--; room < 0 || !yield(row.cells(s.Parameters["bare"] == "true")) {
				return
			}
		}
	}
}

func (row spanRow) cells(bare bool) []string {
	s := row.whole()
	content := func(value any) string {
		if bare {
			return Null
		}
		return toJSON(value)
	}
	return []string{
		strconv.FormatInt(row.time.UnixMicro(), 10), row.record, s.TraceID, s.ID, *cmp.Or(s.ParentID, new(Null)), s.Service, cmp.Or(row.workspace, Null),
		s.Name, s.Kind, strconv.FormatInt(s.StartNanos, 10), strconv.FormatInt(s.EndNanos, 10), s.Status.Code, s.Status.Message, strconv.Itoa(s.Dropped),
		content(s.Attributes), content(s.Events), toJSON(s.Links), toJSON(s.Resource), toJSON(s.Scope),
	}
}

// toJSON writes a value as Spark's to_json does.
func toJSON(value any) string {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		panic(err) // Values are plain.
	}
	if text.String() == "null\n" {
		return Null
	}
	return strings.TrimSuffix(text.String(), "\n")
}

// Annotation is a row of the table of annotations. Its JSON has the documented columns.
type Annotation struct {
	ID         string     `json:"annotation_id"`
	Name       string     `json:"name"`
	TargetType string     `json:"target_type"`
	TargetID   string     `json:"target_id"`
	Value      any        `json:"value"`
	Comment    string     `json:"comment,omitempty"`
	CreatedAt  time.Time  `json:"created_at"`
	UpdatedAt  time.Time  `json:"updated_at"`
	DeletedAt  *time.Time `json:"deleted_at"`
	ChangeType string     `json:"annotation_change_type,omitempty"` // not every table has this column
}

// Thumb returns the row that gives a turn a rating, or changes it.
func Thumb(turn Spans, up bool, comment string, at time.Time) Annotation {
	root := turn.Root()
	return Annotation{
		ID: "a-" + root.TraceID, Name: "user_feedback", TargetType: "TRACE", TargetID: root.TraceID,
		Value: up, Comment: comment, CreatedAt: root.Time, UpdatedAt: at.Truncate(time.Microsecond),
	}
}

// Removed returns the row that takes the rating back, in a table with annotation_change_type.
func (a Annotation) Removed(at time.Time) Annotation {
	a.UpdatedAt, a.ChangeType = at, "delete"
	return a
}

// Deleted returns the row that takes the rating back, in a table without that column.
func (a Annotation) Deleted(at time.Time) Annotation {
	a.DeletedAt = &at
	return a
}

// Annotate appends rows to the table of annotations.
func (t *TraceTable) Annotate(rows ...Annotation) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.annotations = append(t.annotations, rows...)
}

func (t *TraceTable) selectAnnotations(s Select) (iter.Seq[[]string], error) {
	if _, forRatings := s.Parameters["after_key"]; !forRatings {
		return nil, errors.New("[UNRESOLVED_COLUMN.WITH_SUGGESTION] A column with name `time` cannot be resolved. SQLSTATE: 42703")
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	var rows [][]string
	from := s.Time("from_time")
	for _, a := range t.annotations {
		at, key := later(later(a.CreatedAt, a.UpdatedAt), *cmp.Or(a.DeletedAt, &time.Time{})), toJSON(a)
		if a.Name == "user_feedback" && a.TargetType == "TRACE" && (at.After(from) || at.Equal(from) && key > s.Parameters["after_key"]) {
			removed := a.DeletedAt != nil || a.ChangeType == "delete"
			rows = append(rows, []string{fmt.Sprint(at.UnixMicro()), key, a.ID, a.TargetID, toJSON(a.Value), fmt.Sprint(removed), cmp.Or(a.Comment, Null)})
		}
	}
	slices.SortFunc(rows, slices.Compare)
	return slices.Values(rows[:min(len(rows), int(s.Int("page_size")))]), nil
}
