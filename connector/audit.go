package connector

import (
	"context"
	"encoding/json"
	"maps"
	"slices"
	"time"
)

const auditEventsPerPage = 20_000

// Deed is what someone did in a Genie space.
type Deed string

// The deeds.
const (
	Asked               Deed = "asked"
	ChangedTurn         Deed = "changed_turn" // rated, commented on, redone, cancelled or deleted
	DeletedConversation Deed = "deleted_conversation"
	TrashedSpace        Deed = "trashed_space"
)

// auditActions are the actions that we read, of the web interface and of the API. Reads are logged too, ours among them,
// so this must never hold one.
var auditActions = map[string]Deed{
	"createConversationMessage": Asked, "genieCreateConversationMessage": Asked, "genieStartConversationMessage": Asked,
	"createAgenticResponse": Asked, "genieCreateAgenticResponse": Asked,

	"updateConversationMessageFeedback": ChangedTurn, "genieSendMessageFeedback": ChangedTurn,
	"createConversationMessageComment": ChangedTurn, "genieCreateMessageComment": ChangedTurn,
	"updateConversationMessageComment": ChangedTurn, "deleteConversationMessageComment": ChangedTurn,
	"regenerateConversationMessage": ChangedTurn, "cancelMessage": ChangedTurn, "genieCancelAgenticResponse": ChangedTurn,
	"deleteConversationMessage": ChangedTurn, "updateConversationShare": ChangedTurn,

	"deleteConversation": DeletedConversation, "genieDeleteConversation": DeletedConversation,
	"trashSpace": TrashedSpace, "genieTrashSpace": TrashedSpace,
}

// AuditEvent is a row of the audit log. An id that the row does not name is empty.
type AuditEvent struct {
	ID                      string
	At                      time.Time
	Deed                    Deed
	SpaceID, ConversationID string
}

// The condition on event_date lets Databricks skip partitions. It has a day to spare, since to_date follows the session's zone.
const auditSQL = `SELECT unix_micros(event_time) AS micros, event_id, action_name,
  left(coalesce(nullif(try_element_at(request_params, 'space_id'), ''), get_json_object(response.result, '$.space_id')), 200) AS space_id,
  left(coalesce(nullif(try_element_at(request_params, 'conversation_id'), ''), get_json_object(response.result, '$.conversation_id')), 200) AS conversation_id
FROM IDENTIFIER(:table)
WHERE workspace_id = :workspace AND event_date >= date_sub(to_date(timestamp_micros(:from_time)), 1)
  AND service_name = 'aibiGenie' AND array_contains(from_json(:actions, 'ARRAY<STRING>'), action_name)
  AND coalesce(response.status_code, 200) < 400
  AND event_time >= timestamp_micros(:from_time) AND (event_time > timestamp_micros(:from_time) OR event_id > :after_event)
ORDER BY event_time, event_id LIMIT :page_size`

// AuditEvents hands what people have done in a workspace's spaces since a time to take, a page at a time and oldest first.
func (c *Client) AuditEvents(ctx context.Context, warehouseID, workspaceID string, from time.Time, take func([]AuditEvent) error) error {
	actions, _ := json.Marshal(slices.Sorted(maps.Keys(auditActions))) // strings
	pages, afterEvent := newPager(auditEventsPerPage), ""
	for last := false; !last; {
		rows, isLast, err := pages.next(ctx, c, statement{WarehouseID: warehouseID, SQL: auditSQL, Parameters: []parameter{
			tableParameter("system.access.audit"), textParameter("workspace", workspaceID), textParameter("actions", string(actions)),
			timeParameter("from_time", from), textParameter("after_event", afterEvent),
		}}, 5)
		if err != nil || len(rows) == 0 {
			return err
		}
		var fields fieldReader
		events := make([]AuditEvent, len(rows))
		for i, row := range rows {
			events[i] = AuditEvent{
				ID: string(row[1]), At: time.UnixMicro(fields.integer(row[0])).UTC(), Deed: auditActions[string(row[2])],
				SpaceID: string(row[3]), ConversationID: string(row[4]),
			}
		}
		reached := events[len(events)-1]
		if fields.malformed || reached.At.Before(from) || reached.At.Equal(from) && reached.ID <= afterEvent {
			return malformed("the audit log's rows are not in the order asked for")
		}
		from, afterEvent, last = reached.At, reached.ID, isLast
		if err := take(events); err != nil {
			return err
		}
	}
	return nil
}
