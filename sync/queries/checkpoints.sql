-- name: OpenCheckpoint :execrows
INSERT INTO run_checkpoints (run_id) VALUES (@run_id) ON CONFLICT DO NOTHING;

-- name: IsPlanned :one
SELECT planned FROM run_checkpoints WHERE run_id = @run_id;

-- name: SetPlanned :exec
UPDATE run_checkpoints SET planned = true WHERE run_id = @run_id;

-- name: NoteSkipped :exec
UPDATE run_checkpoints SET newest_skipped_at = greatest(newest_skipped_at, @at::timestamptz) WHERE run_id = @run_id;

-- name: DropEndedCheckpoints :exec
WITH ended AS (
    DELETE FROM run_checkpoints
    WHERE run_id IN (
        SELECT k.run_id FROM run_checkpoints k JOIN runs r ON r.id = k.run_id
        WHERE r.state NOT IN ('queued', 'running') FOR UPDATE OF k SKIP LOCKED)
    RETURNING run_id)
DELETE FROM run_reads WHERE run_id = ANY (ARRAY(SELECT run_id FROM ended));

-- name: AddListings :exec
INSERT INTO run_listings (run_id, space_key) SELECT @run_id, unnest(@space_keys::bigint[]);

-- name: ListListings :many
SELECT * FROM run_listings WHERE run_id = @run_id AND space_key = ANY (@space_keys::bigint[]) ORDER BY space_key;

-- name: SaveListing :exec
UPDATE run_listings
SET state = @state, started_at = @started_at, page_token = @page_token, newest_at = @newest_at, walk = @walk,
    unordered = @unordered, error = @error
WHERE run_id = @run_id AND space_key = @space_key;

-- name: QueueListedForSync :execrows
-- A page's conversations are looked up one by one, here and in its like. Taking a space that the statistics do not know
-- yet for tiny, the planner would otherwise go through all of it for every page.
INSERT INTO run_reads (run_id, conversation_key, active_at)
SELECT @run_id, c.key, c.active_at FROM conversations c
WHERE c.key = ANY (ARRAY(
    SELECT (SELECT k.key FROM conversations k WHERE k.space_key = @space_key AND k.conversation_id = id) FROM unnest(@ids::text[]) id))
  AND c.tried_at IS NULL AND (c.active_at >= @since OR c.has_traces AND c.refused)
ON CONFLICT DO NOTHING;

-- name: QueueListedForBackfill :execrows
INSERT INTO run_reads (run_id, conversation_key, active_at)
SELECT @run_id, c.key, c.active_at FROM conversations c
WHERE c.key = ANY (ARRAY(
    SELECT (SELECT k.key FROM conversations k WHERE k.space_key = @space_key AND k.conversation_id = id) FROM unnest(@ids::text[]) id))
  AND coalesce(c.created_at < sqlc.narg(until), true)
ON CONFLICT DO NOTHING;

-- name: QueueUnlistedForBackfill :execrows
-- A list can shift while it is paged, and skip a conversation that we know of.
INSERT INTO run_reads (run_id, conversation_key, active_at)
SELECT l.run_id, c.key, c.active_at FROM run_listings l JOIN conversations c USING (space_key)
WHERE l.run_id = @run_id AND l.state = 'whole' AND NOT c.deleted AND c.listed_at < l.started_at
  AND coalesce(c.created_at < sqlc.narg(until), true)
ON CONFLICT DO NOTHING;

-- name: QueueReads :execrows
INSERT INTO run_reads (run_id, conversation_key, active_at)
SELECT @run_id, c.key, c.active_at FROM conversations c WHERE key = ANY (@keys::bigint[])
ON CONFLICT DO NOTHING;

-- name: QueueAll :execrows
INSERT INTO run_reads (run_id, conversation_key, active_at)
SELECT @run_id, c.key, c.active_at FROM conversations c
WHERE space_key = ANY (@space_keys::bigint[]) AND NOT deleted AND tried_by_run <> @run_id::text
  AND (tried_at IS NULL OR NOT @only_unread::boolean)
ON CONFLICT DO NOTHING;

-- name: DropReadsOutside :execrows
DELETE FROM run_reads r USING conversations c
WHERE r.run_id = @run_id AND c.key = r.conversation_key AND c.space_key <> ALL (@space_keys::bigint[]);

-- name: DropOldFirstReads :execrows
DELETE FROM run_reads r USING conversations c
WHERE r.run_id = @run_id AND c.key = r.conversation_key AND c.tried_at IS NULL AND c.active_at < @before;

-- name: NextReads :many
-- A conversation that a running backfill may have been refused is read back to that backfill's start: the backfill will
-- extend complete_from over it.
SELECT sqlc.embed(c), coalesce(c.listed_at < p.walked_at, false)::boolean AS unlisted,
       least(p.complete_from, CASE WHEN c.refused THEN (
           SELECT min(coalesce((b.params ->> 'from')::timestamptz, 'epoch'))
           FROM runs b JOIN spaces s ON s.connection_id = b.connection_id AND s.space_id = b.space_id
           WHERE s.key = c.space_key AND b.kind = 'backfill' AND b.state = 'running'
             AND coalesce((b.params ->> 'to')::timestamptz >= p.complete_from, true)) END)::timestamptz AS reach
FROM (SELECT q.conversation_key, q.active_at FROM run_reads q
      WHERE q.run_id = @run_id AND NOT q.set_aside AND q.conversation_key <> ALL (@in_hand::bigint[])
      ORDER BY q.active_at DESC LIMIT @size) r
JOIN conversations c ON c.key = r.conversation_key
JOIN space_progress p ON p.space_key = c.space_key
ORDER BY r.active_at DESC;

-- name: SettleReads :exec
-- IS NOT DISTINCT FROM keeps the planner off the index by run, in which it would go through the whole queue.
WITH again AS (
    UPDATE run_reads r SET set_aside = true WHERE r.run_id IS NOT DISTINCT FROM @run_id::text AND r.conversation_key = ANY (@again::bigint[]))
DELETE FROM run_reads d WHERE d.run_id IS NOT DISTINCT FROM @run_id::text AND d.conversation_key = ANY (@done::bigint[]);

-- name: TakeUpReads :execrows
UPDATE run_reads SET set_aside = false WHERE run_id = @run_id AND set_aside;
