-- name: GetAuditLog :one
SELECT audit_read_at, audit_error FROM trace_tables WHERE connection_id = sqlc.arg(connection_id)::text AND audit_log;

-- name: ListBlindSpots :many
-- A space that was first used after the last scan may only be new.
SELECT e.space_id, coalesce(max(s.title), '')::text AS title, count(*) FILTER (WHERE e.deed = 'asked') AS questions,
       count(DISTINCT nullif(e.conversation_id, '')) AS conversations, max(e.at)::timestamptz AS last_active_at
FROM audit_log_events e
LEFT JOIN spaces s USING (workspace_id, space_id)
WHERE e.workspace_id = @workspace_id AND s.visible IS NOT TRUE
GROUP BY e.space_id
HAVING min(e.at) < sqlc.arg(scanned_at)::timestamptz
   AND max(e.at) FILTER (WHERE e.deed <> 'trashed_space') > coalesce(max(e.at) FILTER (WHERE e.deed = 'trashed_space'), '-infinity')
ORDER BY questions DESC, e.space_id;
