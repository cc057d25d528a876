-- name: AddUntimed :exec
INSERT INTO untimed_statements (trace_id, statement_id, conversation_key, space_key, occurred_at)
SELECT unnest(@trace_ids::uuid[]), unnest(@statement_ids::text[]), unnest(@conversation_keys::bigint[]),
       unnest(@space_keys::bigint[]), unnest(@occurred_at::timestamptz[])
ON CONFLICT DO NOTHING;

-- name: ListShutWarehouses :many
SELECT h.warehouse_id FROM history_misses h JOIN connections c ON c.id = h.connection_id AND sha256(c.credential) = h.credential_hash
WHERE h.connection_id = @connection_id AND h.misses >= @patience AND h.missed_at > @since;

-- name: NoteHistoryMisses :exec
INSERT INTO history_misses AS h (connection_id, warehouse_id, credential_hash, misses, missed_at)
SELECT c.id, unnest(@warehouse_ids::text[]), sha256(c.credential), @misses, @now FROM connections c WHERE c.id = @connection_id
ON CONFLICT (connection_id, warehouse_id) DO UPDATE
SET misses = excluded.misses + CASE WHEN h.credential_hash = excluded.credential_hash THEN h.misses ELSE 0 END,
    credential_hash = excluded.credential_hash, missed_at = excluded.missed_at;

-- name: ForgetHistoryMisses :exec
DELETE FROM history_misses WHERE connection_id = @connection_id AND warehouse_id = ANY (@warehouse_ids::text[]);

-- name: NextUntimed :many
SELECT * FROM untimed_statements WHERE space_key = ANY (@space_keys::bigint[]) AND occurred_at > @since
ORDER BY tries, occurred_at DESC LIMIT @size;

-- name: SettleUntimed :exec
-- Rows that another run is settling are left to it, so that two never wait for each other.
WITH free AS (
    SELECT u.trace_id, u.statement_id, u.statement_id = ANY (@timed::text[]) OR u.tries + 1 >= sqlc.arg(max_tries)::integer AS done
    FROM untimed_statements u
    WHERE u.trace_id = ANY (@trace_ids::uuid[]) AND u.statement_id = ANY (@asked::text[]) FOR UPDATE SKIP LOCKED),
again AS (
    UPDATE untimed_statements a SET tries = a.tries + 1 WHERE (a.trace_id, a.statement_id) IN (SELECT trace_id, statement_id FROM free WHERE NOT done))
DELETE FROM untimed_statements d WHERE (d.trace_id, d.statement_id) IN (SELECT trace_id, statement_id FROM free WHERE done);

-- name: DropOldUntimed :exec
DELETE FROM untimed_statements d WHERE (d.trace_id, d.statement_id) IN (
    SELECT u.trace_id, u.statement_id FROM untimed_statements u WHERE u.occurred_at <= @before FOR UPDATE SKIP LOCKED);

-- name: ReviseConversations :exec
UPDATE conversations SET revision = revision + 1
WHERE key IN (SELECT c.key FROM conversations c WHERE c.key = ANY (@keys::bigint[]) ORDER BY c.key FOR NO KEY UPDATE);

-- name: ForgetUntimed :exec
DELETE FROM untimed_statements WHERE trace_id = ANY (@trace_ids::uuid[]);
