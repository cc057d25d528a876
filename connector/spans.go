package connector

import (
	"cmp"
	"context"
	"encoding/json"
	"strconv"
	"strings"
	"time"
)

const spansPerPage = 4000

// TraceTable selects rows of a unified trace table.
type TraceTable struct {
	Name, WarehouseID string
	Services          []string
	WorkspaceID       string // empty for the rows of every workspace
}

// Hour sums up the selected spans that started within one hour. It changes whenever one of them arrives.
type Hour struct {
	Start      time.Time
	Spans      int64
	LastRecord string
}

// Span is one row of the table. Its JSON is valid, and safe for PostgreSQL.
type Span struct {
	TraceID, ID, ParentID string
	Service, WorkspaceID  string
	Name, Kind            string
	Start, End            time.Time
	Failed                bool
	StatusMessage         string
	Attributes            map[string]json.RawMessage
	Events, Links         json.RawMessage
	Resource, Scope       json.RawMessage
	Cut                   bool // Databricks dropped a part of the span, or we could not read it
}

// These statements use only what Apache Spark has too, so that a test can run them. The attributes are fetched whole:
// Databricks' pages disagree on how to name a key with a dot.
const (
	spanFilter = `FROM IDENTIFIER(:table)
WHERE time >= timestamp_micros(:from_time) AND time < timestamp_micros(:to_time)
  AND array_contains(from_json(:services, 'ARRAY<STRING>'), service_name)
  AND (:workspace = '' OR try_variant_get(attributes, '$.workspace_id', 'STRING') = :workspace)`

	censusSQL = `SELECT unix_seconds(time) DIV 3600 AS hour, count(*) AS spans, max(record_id) AS last_record
` + spanFilter + `
GROUP BY 1 ORDER BY 1`

	spansSQL = `SELECT unix_micros(time) AS micros, record_id, trace_id, span_id, parent_span_id, service_name,
  try_variant_get(attributes, '$.workspace_id', 'STRING') AS workspace_id, name, kind,
  start_time_unix_nano, end_time_unix_nano, status.code AS status_code, left(status.message, 10000) AS status_message,
  coalesce(dropped_attributes_count, 0) + coalesce(dropped_events_count, 0) + coalesce(dropped_links_count, 0) AS dropped,
  IF(:bare, NULL, to_json(attributes)) AS attributes, IF(:bare, NULL, to_json(events)) AS events, to_json(links) AS links,
  to_json(resource) AS resource, to_json(instrumentation_scope) AS scope
` + spanFilter + `
  AND (time > timestamp_micros(:from_time) OR record_id > :after_record)
ORDER BY time, record_id LIMIT :page_size`
	spanColumns = 19
)

func (t TraceTable) statement(sql string, from, to time.Time, more ...parameter) statement {
	services, _ := json.Marshal(t.Services) // strings
	return statement{WarehouseID: t.WarehouseID, SQL: sql, Parameters: append([]parameter{
		tableParameter(t.Name), timeParameter("from_time", from), timeParameter("to_time", to),
		textParameter("services", string(services)), textParameter("workspace", t.WorkspaceID),
	}, more...)}
}

// Census returns the hours of a window that have spans, oldest first.
func (c *Client) Census(ctx context.Context, table TraceTable, from, to time.Time) ([]Hour, error) {
	rows, _, err := c.query(ctx, table.statement(censusSQL, from, to), 3)
	var fields fieldReader
	hours := make([]Hour, len(rows))
	for i, row := range rows {
		hours[i] = Hour{Start: time.Unix(fields.integer(row[0])*3600, 0).UTC(), Spans: fields.integer(row[1]), LastRecord: string(row[2])}
	}
	if fields.malformed {
		return nil, malformed("a count is not a number")
	}
	return hours, err
}

// Spans hands the spans that started within a window to take, a page at a time and oldest first.
func (c *Client) Spans(ctx context.Context, table TraceTable, from, to time.Time, take func([]Span) error) error {
	pages, afterRecord := newPager(spansPerPage), ""
	for bare, last := false, false; !last; {
		s := table.statement(spansSQL, from, to, textParameter("after_record", afterRecord), boolParameter("bare", bare))
		rows, isLast, err := pages.next(ctx, c, s, spanColumns)
		if CauseOf(err) == CauseTooLarge && !bare { // one span is past the limit: take it without its content
			bare, pages.size = true, 1
			continue
		}
		if err != nil || len(rows) == 0 {
			return err
		}
		var fields fieldReader
		end := rows[len(rows)-1]
		reached := time.UnixMicro(fields.integer(end[0]))
		if fields.malformed || reached.Before(from) || reached.Equal(from) && string(end[1]) <= afterRecord {
			return malformed("the spans are not in the order asked for")
		}
		from, afterRecord, last = reached, string(end[1]), isLast
		spans := make([]Span, len(rows))
		for i, row := range rows {
			spans[i], rows[i] = spanOf(row), nil
			spans[i].Cut = spans[i].Cut || bare
		}
		if err := take(spans); err != nil {
			return err
		}
		bare = false
	}
	return nil
}

func spanOf(row []scalar) Span {
	var fields fieldReader
	span := Span{
		// A row without ids stands alone, under that of its record.
		TraceID: strings.ToLower(string(cmp.Or(row[2], row[1]))), ID: strings.ToLower(string(cmp.Or(row[3], row[1]))), ParentID: strings.ToLower(string(row[4])),
		Service: string(row[5]), WorkspaceID: string(row[6]), Name: string(row[7]), Kind: string(row[8]),
		Start: fields.nanoseconds(row[9]), End: fields.nanoseconds(row[10]),
		Failed: row[11] == "STATUS_CODE_ERROR", StatusMessage: string(row[12]), Cut: fields.integer(row[13]) > 0,
		Events: fields.json(row[15]), Links: fields.json(row[16]), Resource: fields.json(row[17]), Scope: fields.json(row[18]),
	}
	if span.Start.IsZero() {
		span.Start = time.UnixMicro(fields.integer(row[0])).UTC()
	}
	if attributes := fields.json(row[14]); attributes != nil && json.Unmarshal(attributes, &span.Attributes) != nil {
		fields.malformed = true
	}
	span.Cut = span.Cut || fields.malformed
	return span
}

func (r *fieldReader) integer(s scalar) int64 {
	n, err := strconv.ParseInt(string(s), 10, 64)
	r.malformed = r.malformed || err != nil && s != ""
	return n
}

func (r *fieldReader) nanoseconds(s scalar) time.Time {
	if n := r.integer(s); n > 0 {
		return time.Unix(0, n).UTC().Truncate(time.Microsecond)
	}
	return time.Time{}
}

// json returns a cell that holds JSON, or nil if it holds nothing.
func (r *fieldReader) json(s scalar) json.RawMessage {
	if s == "" || s == "null" || s == "[]" || s == "{}" {
		return nil
	}
	var value any
	if !json.Valid([]byte(s)) {
		r.malformed = true
		return nil
	}
	if !strings.Contains(string(s), `\u`) {
		return json.RawMessage(s)
	}
	// PostgreSQL refuses an escaped NUL and half of a surrogate pair. Only decoding tells them from text that looks so.
	decoder := json.NewDecoder(strings.NewReader(string(s)))
	decoder.UseNumber()
	_ = decoder.Decode(&value)
	cleaned, _ := json.Marshal(cleanValue(value))
	return cleaned
}

func cleanValue(value any) any {
	switch v := value.(type) {
	case string:
		return clean(v)
	case []any:
		for i := range v {
			v[i] = cleanValue(v[i])
		}
	case map[string]any:
		cleaned := make(map[string]any, len(v))
		for key, item := range v {
			cleaned[clean(key)] = cleanValue(item)
		}
		return cleaned
	}
	return value
}
