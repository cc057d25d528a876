package trace

import (
	"fmt"
	"net/url"
	"strings"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"
)

type column struct {
	name  string
	field any
}

// columnsOf pairs the columns of the traces table with a summary's fields, for writing and reading alike.
func columnsOf(s *Summary) []column {
	return []column{
		{"id", (*[16]byte)(&s.ID)}, {"source", (*string)(&s.Source)}, {"workspace_id", &s.WorkspaceID}, {"space_id", &s.SpaceID},
		{"conversation_id", &s.ConversationID}, {"message_id", &s.MessageID},
		{"project_id", &s.ProjectID}, {"pipeline_id", &s.PipelineID}, {"agent_name", &s.AgentName}, {"user_id", &s.UserID},
		{"question", &s.Question}, {"answer", &s.Answer}, {"status", &s.Status}, {"error_type", &s.ErrorType}, {"error", &s.Error},
		{"asked_at", &s.AskedAt}, {"occurred_at", &s.OccurredAt}, {"latency_ms", &s.LatencyMS}, {"query_count", &s.QueryCount},
		{"empty_result", &s.EmptyResult}, {"question_key", &s.QuestionKey}, {"sql_shape", &s.SQLShape}, {"follow_up", &s.FollowUp},
		{"rating", &s.Rating}, {"rating_comment", &s.RatingComment}, {"comments", &s.Comments}, {"gaps", &s.Gaps},
		{"model", &s.Model}, {"tokens", &s.Tokens}, {"cost", &s.Cost},
		{"outcome", &s.Outcome}, {"channel", &s.Channel}, {"scheduled_task_id", &s.ScheduledTaskID}, {"continues_id", optionalID{&s.ContinuesID}},
		{"private", &s.Private}, {"deleted_at_source", &s.DeletedAtSource}, {"rows_expired", &s.RowsExpired}, {"masked", &s.Masked},
		{"imported_at", &s.ImportedAt}, {"updated_at", &s.UpdatedAt},
	}
}

// selectSummary is the select list that scanSummary reads, for traces under the alias t.
func selectSummary() string {
	var list strings.Builder
	for _, column := range columnsOf(&Summary{}) {
		list.WriteString("t." + column.name + ", ")
	}
	return "SELECT " + list.String() + `
		(SELECT p.name FROM people p WHERE p.workspace_id = t.workspace_id AND p.user_id = t.user_id),
		(SELECT w.host FROM workspaces w WHERE w.id = t.workspace_id)`
}

func scanSummary(row pgx.Row, s *Summary, more ...any) error {
	var fields []any
	for _, column := range columnsOf(s) {
		fields = append(fields, column.field)
	}
	var host *string
	if err := row.Scan(append(append(fields, &s.UserName, &host), more...)...); err != nil {
		return err
	}
	if host != nil && s.SpaceID != nil {
		s.URL = new(fmt.Sprintf("%s/genie/rooms/%s/chats/%s?o=%s",
			*host, url.PathEscape(*s.SpaceID), url.PathEscape(s.ConversationID), url.QueryEscape(s.WorkspaceID)))
	}
	return nil
}

// optionalID carries an id that may be null. Given its bare address, pgx would call a method on the nil pointer.
type optionalID struct{ id **uuid.UUID }

func (o optionalID) UUIDValue() (pgtype.UUID, error) {
	if *o.id == nil {
		return pgtype.UUID{}, nil
	}
	return pgtype.UUID{Bytes: **o.id, Valid: true}, nil
}

func (o optionalID) ScanUUID(value pgtype.UUID) error {
	if *o.id = nil; value.Valid {
		*o.id = new(uuid.UUID(value.Bytes))
	}
	return nil
}
