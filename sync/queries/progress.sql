-- name: BeginProgress :exec
INSERT INTO space_progress (space_key, complete_from)
SELECT unnest(sqlc.arg(space_keys)::bigint[]), @complete_from
ON CONFLICT (space_key) DO UPDATE SET list_error = NULL, list_error_at = NULL;

-- name: ListProgress :many
SELECT * FROM space_progress WHERE space_key = ANY (sqlc.arg(space_keys)::bigint[]);

-- name: SetListed :exec
UPDATE space_progress
SET cursor_at = greatest(cursor_at, sqlc.narg(cursor_at)), listed_at = greatest(listed_at, sqlc.arg(started_at)::timestamptz),
    walked_at = CASE WHEN sqlc.arg(walked)::boolean THEN greatest(walked_at, sqlc.arg(started_at)::timestamptz) ELSE walked_at END,
    walk_due = sqlc.arg(unordered)::boolean OR walk_due AND NOT sqlc.arg(walked)::boolean,
    list_error = NULL, list_error_at = NULL
WHERE space_key = @space_key;

-- name: SetListError :exec
UPDATE space_progress
SET list_error = sqlc.narg(message), list_error_at = CASE WHEN sqlc.narg(message)::text IS NOT NULL THEN coalesce(list_error_at, sqlc.arg(now)::timestamptz) END
WHERE space_key = ANY (sqlc.arg(space_keys)::bigint[]);

-- name: NoteProgress :exec
UPDATE space_progress SET progress_at = sqlc.arg(now)::timestamptz, walk_due = walk_due OR space_key = ANY (sqlc.arg(walk_due)::bigint[])
WHERE space_key IN (
    SELECT p.space_key FROM space_progress p
    WHERE p.space_key = ANY (sqlc.arg(space_keys)::bigint[])
      AND (p.progress_at IS NULL OR p.progress_at < sqlc.arg(now)::timestamptz - interval '1 second' OR p.space_key = ANY (sqlc.arg(walk_due)::bigint[]))
    ORDER BY p.space_key FOR NO KEY UPDATE);

-- name: SetSpacesSynced :exec
UPDATE space_progress SET last_synced_at = sqlc.arg(now)::timestamptz, progress_at = sqlc.arg(now)::timestamptz WHERE space_key = ANY (sqlc.arg(space_keys)::bigint[]);

-- name: Summarize :exec
-- One pass for all spaces: beside one very large space, the planner would scan the whole table for each.
WITH counted AS MATERIALIZED (
    SELECT c.space_key, count(*) AS conversations, count(*) FILTER (WHERE c.mode = 'agent') AS agent,
           count(*) FILTER (WHERE c.tried_at IS NULL) AS unread,
           count(*) FILTER (WHERE c.failures >= 2 OR c.failures = 1 AND c.read_at IS NULL) AS failing,
           bool_and(c.read_at IS NOT NULL) AS all_read, min(c.read_at) AS first_read_at
    FROM conversations c WHERE c.space_key = ANY (sqlc.arg(space_keys)::bigint[]) AND NOT c.deleted GROUP BY c.space_key)
UPDATE space_progress p
SET complete_as_of = CASE WHEN p.listed_at IS NOT NULL AND coalesce(n.all_read, true) THEN least(p.listed_at, n.first_read_at) END,
    conversations = coalesce(n.conversations, 0), agent_conversations = coalesce(n.agent, 0),
    unread_conversations = coalesce(n.unread, 0), failing_conversations = coalesce(n.failing, 0)
FROM unnest(sqlc.arg(space_keys)::bigint[]) wanted (space_key) LEFT JOIN counted n ON n.space_key = wanted.space_key
WHERE p.space_key = wanted.space_key;

-- name: ExtendReach :exec
-- A backfill of all history reaches back to the space's first conversation.
UPDATE space_progress p
SET complete_from = least(p.complete_from, greatest(
    (SELECT k.newest_skipped_at + interval '1 millisecond' FROM run_checkpoints k WHERE k.run_id = @run_id),
    coalesce(sqlc.narg(reach)::timestamptz, (SELECT min(c.created_at) FROM conversations c WHERE c.space_key = p.space_key))))
WHERE p.space_key = @space_key AND (sqlc.narg(until)::timestamptz IS NULL OR sqlc.narg(until)::timestamptz >= p.complete_from);
