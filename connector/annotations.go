package connector

import (
	"context"
	"strings"
	"time"
)

const feedbackPerPage = 20_000

// Feedback is one change to a user's rating of a trace.
type Feedback struct {
	ID, TraceID string
	At          time.Time
	Up          *bool // nil when the rating was removed
	Comment     string
}

// Not every table has the column annotation_change_type, so it is taken from the row's JSON. A removal is marked there,
// or by deleted_at. Each change has a row, and the key tells apart those of one time.
const feedbackSQL = `SELECT micros, key, annotation_id, target_id, value, removed, comment FROM (
  SELECT unix_micros(greatest(created_at, updated_at, deleted_at)) AS micros, annotation_id, target_id, comment,
    to_json(value) AS value, concat(annotation_id, ' ', md5(to_json(struct(*)))) AS key,
    deleted_at IS NOT NULL OR lower(get_json_object(to_json(struct(*)), '$.annotation_change_type')) <=> 'delete' AS removed
  FROM IDENTIFIER(:table)
  WHERE name = 'user_feedback' AND target_type = 'TRACE'
    AND greatest(created_at, updated_at, deleted_at) >= timestamp_micros(:from_time))
WHERE micros > :from_time OR key > :after_key
ORDER BY micros, key LIMIT :page_size`

// Feedback hands the changes to ratings since a time to take, a page at a time and oldest first. They are in the table
// of annotations that stands beside the spans.
func (c *Client) Feedback(ctx context.Context, table TraceTable, from time.Time, take func([]Feedback) error) error {
	name, isUsual := strings.CutSuffix(table.Name, spansSuffix)
	if !isUsual {
		return &Error{Cause: CauseNoTable, detail: "the spans' table does not end in " + spansSuffix + ", so that of the annotations is unknown"}
	}
	pages, afterKey := newPager(feedbackPerPage), ""
	for last := false; !last; {
		rows, isLast, err := pages.next(ctx, c, statement{WarehouseID: table.WarehouseID, SQL: feedbackSQL, Parameters: []parameter{
			tableParameter(name + annotationsSuffix), timeParameter("from_time", from), textParameter("after_key", afterKey),
		}}, 7)
		if err != nil || len(rows) == 0 {
			return err
		}
		var fields fieldReader
		changes := make([]Feedback, len(rows))
		for i, row := range rows {
			changes[i] = Feedback{
				ID: string(row[2]), TraceID: traceIDIn(string(row[3])), At: time.UnixMicro(fields.integer(row[0])).UTC(), Comment: string(row[6]),
			}
			if value := strings.ToLower(strings.Trim(string(row[4]), `"`)); row[5] != "true" && (value == "true" || value == "false") {
				changes[i].Up = new(value == "true")
			}
		}
		reached, key := changes[len(changes)-1].At, string(rows[len(rows)-1][1])
		if fields.malformed || reached.Before(from) || reached.Equal(from) && key <= afterKey {
			return malformed("the annotations are not in the order asked for")
		}
		from, afterKey, last = reached, key, isLast
		if err := take(changes); err != nil {
			return err
		}
	}
	return nil
}

// traceIDIn also reads MLflow's forms of a trace's id: tr-<id> and trace:/<location>/<id>.
func traceIDIn(target string) string {
	return strings.TrimPrefix(strings.ToLower(target[strings.LastIndex(target, "/")+1:]), "tr-")
}
