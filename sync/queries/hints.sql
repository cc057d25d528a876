-- name: HintConversations :exec
UPDATE conversations SET hinted_at = @now::timestamptz
WHERE key IN (
    SELECT c.key FROM conversations c
    WHERE NOT c.deleted AND c.key = ANY (ARRAY(
        SELECT (SELECT k.key FROM conversations k
                WHERE k.space_key = s.key AND k.conversation_id = h.conversation_id AND coalesce(k.read_at < h.seen_by, true))
        FROM (SELECT unnest(@space_ids::text[]) AS space_id, unnest(@conversation_ids::text[]) AS conversation_id,
                     unnest(@seen_by::timestamptz[]) AS seen_by) h
        JOIN spaces s ON s.workspace_id = @workspace_id AND s.space_id = h.space_id))
    ORDER BY c.key FOR NO KEY UPDATE);

-- name: HintWalks :exec
UPDATE space_progress SET walk_due = true
WHERE space_key IN (
    SELECT p.space_key FROM space_progress p
    WHERE p.space_key IN (
        SELECT s.key FROM (SELECT unnest(@space_ids::text[]) AS space_id, unnest(@conversation_ids::text[]) AS conversation_id) h
        JOIN spaces s ON s.workspace_id = @workspace_id AND s.space_id = h.space_id
        JOIN conversations c ON c.space_key = s.key AND c.conversation_id = h.conversation_id AND NOT c.deleted)
    ORDER BY p.space_key FOR NO KEY UPDATE);
