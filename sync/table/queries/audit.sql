-- name: SetAuditLog :exec
UPDATE trace_tables SET audit_log = @audit_log, audit_error = NULL WHERE workspace_id = @workspace_id;

-- name: AddAuditEvents :many
-- Returns the ids of those that are new.
INSERT INTO audit_log_events (workspace_id, event_id, at, deed, space_id, conversation_id)
SELECT @workspace_id, unnest(@ids::text[]), unnest(@at::timestamptz[]), unnest(@deeds::text[]), unnest(@space_ids::text[]),
       unnest(@conversation_ids::text[])
ON CONFLICT DO NOTHING RETURNING event_id;

-- name: SetAuditRead :exec
WITH old AS (DELETE FROM audit_log_events e WHERE e.workspace_id = @workspace_id AND e.at < @keep_from)
UPDATE trace_tables t SET audit_read_at = sqlc.arg(started_at)::timestamptz, audit_error = NULL WHERE t.workspace_id = @workspace_id;

-- name: SetAuditFailed :exec
UPDATE trace_tables SET audit_error = sqlc.arg(error)::text WHERE workspace_id = @workspace_id;
