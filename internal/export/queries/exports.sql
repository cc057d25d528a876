-- Rows are locked in the order of their key, by the import and the delivery alike.

-- name: AnyDestination :one
SELECT EXISTS (SELECT FROM destinations);

-- name: QueueTraces :exec
INSERT INTO exports (trace_id, destination_id, queued_at, changed_at, incomplete)
SELECT t.id, d.id, @now, @now, t.incomplete
FROM (SELECT unnest(sqlc.arg(ids)::uuid[]) AS id, unnest(sqlc.arg(project_ids)::text[]) AS project_id,
             unnest(sqlc.arg(incomplete)::boolean[]) AS incomplete) t
JOIN destinations d ON d.project_id IS NULL OR d.project_id = t.project_id
ORDER BY 1, 2
ON CONFLICT DO NOTHING;

-- name: LockExports :exec
SELECT FROM exports WHERE trace_id = ANY (sqlc.arg(ids)::uuid[]) ORDER BY trace_id, destination_id FOR NO KEY UPDATE;

-- name: NoteChanges :exec
-- A trace that waits starts to settle again. Of one that was sent, Openlayer takes a new rating.
UPDATE exports e SET changed_at = @now, version = e.version + 1, incomplete = t.incomplete AND NOT e.sent, pending = true
FROM (SELECT unnest(sqlc.arg(ids)::uuid[]) AS id, unnest(sqlc.arg(ratings)::text[]) AS rating,
             unnest(sqlc.arg(incomplete)::boolean[]) AS incomplete) t, destinations d
WHERE e.trace_id = t.id AND d.id = e.destination_id
  AND (e.pending OR e.sent AND e.rejection IS NULL AND d.kind = 'openlayer' AND e.sent_rating <> t.rating);

-- name: DueExports :many
SELECT trace_id, version, attempted, sent, sent_rating FROM exports
WHERE destination_id = @destination_id AND pending AND changed_at <= @settled_before AND (NOT incomplete OR queued_at <= @held_before)
ORDER BY changed_at LIMIT @size;

-- name: SetAttempted :exec
UPDATE exports SET attempted = true WHERE destination_id = @destination_id AND trace_id = ANY (sqlc.arg(ids)::uuid[]);

-- name: SetOutcomes :exec
-- A trace that changed while it was on its way to Openlayer stays pending, in case that was its rating.
UPDATE exports e
SET sent = e.sent OR o.rejection = '', rejection = nullif(o.rejection, ''),
    sent_rating = CASE WHEN o.rejection = '' THEN o.rating ELSE e.sent_rating END,
    pending = sqlc.arg(takes_updates)::boolean AND o.rejection = '' AND e.version <> o.version
FROM (SELECT unnest(sqlc.arg(ids)::uuid[]) AS id, unnest(sqlc.arg(versions)::integer[]) AS version,
             unnest(sqlc.arg(ratings)::text[]) AS rating, unnest(sqlc.arg(rejections)::text[]) AS rejection) o
WHERE e.destination_id = @destination_id AND e.trace_id = o.id;

-- name: Replay :execrows
-- History has settled long ago, so it counts from the trace's own last change.
INSERT INTO exports AS e (trace_id, destination_id, queued_at, changed_at, incomplete)
SELECT t.id, @destination_id, t.imported_at, t.updated_at, t.id = ANY (sqlc.arg(incomplete_ids)::uuid[])
FROM traces t WHERE t.id = ANY (sqlc.arg(ids)::uuid[]) ORDER BY t.id
ON CONFLICT (trace_id, destination_id) DO UPDATE SET pending = true, sent = false, rejection = NULL, version = e.version + 1
WHERE sqlc.arg(again)::boolean;

-- name: ListRejected :many
SELECT trace_id, rejection::text FROM exports
WHERE destination_id = @destination_id AND rejection IS NOT NULL AND trace_id > @after ORDER BY trace_id LIMIT @size;

-- name: RetryRejected :execrows
UPDATE exports SET pending = true, rejection = NULL
WHERE (trace_id, destination_id) IN (
    SELECT e.trace_id, e.destination_id FROM exports e
    WHERE e.destination_id = @destination_id AND e.rejection IS NOT NULL
      AND (cardinality(sqlc.arg(ids)::uuid[]) = 0 OR e.trace_id = ANY (sqlc.arg(ids)::uuid[]))
    ORDER BY e.trace_id FOR NO KEY UPDATE);

-- name: PutLast :exec
UPDATE exports SET changed_at = greatest(changed_at, @settled_before)
WHERE destination_id = @destination_id AND trace_id = ANY (sqlc.arg(ids)::uuid[]);

-- name: ForgetExports :exec
DELETE FROM exports WHERE trace_id = ANY (sqlc.arg(ids)::uuid[]);
