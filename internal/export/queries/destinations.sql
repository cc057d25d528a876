-- name: LockDestinations :exec
-- It waits for the writes of traces that could not see the change.
SELECT pg_advisory_xact_lock(3, 0);

-- name: ShareDestinations :exec
SELECT pg_advisory_xact_lock_shared(3, 0);

-- name: SaveDestination :exec
INSERT INTO destinations (id, kind, name, address, project_id, settle_seconds, include_rows, paused, created_at, next_attempt_at)
VALUES (@id, @kind, @name, @address, @project_id, @settle_seconds, @include_rows, @paused, @now, @now)
ON CONFLICT (id) DO UPDATE
SET name = @name, address = @address, settle_seconds = @settle_seconds, include_rows = @include_rows, paused = @paused,
    next_attempt_at = @now;

-- name: ListDestinations :many
SELECT * FROM destinations WHERE sqlc.arg(id)::text = '' OR id = @id ORDER BY created_at, id;

-- name: CountExports :one
SELECT (SELECT count(*) FROM exports e WHERE e.destination_id = @id AND e.pending) AS backlog,
       (SELECT count(*) FROM exports e WHERE e.destination_id = @id AND e.rejection IS NOT NULL) AS rejected;

-- name: DeleteDestination :exec
DELETE FROM destinations WHERE id = @id;

-- name: DueDestinations :many
SELECT d.id FROM destinations d
WHERE NOT d.paused AND d.next_attempt_at <= @now
  AND (SELECT true FROM exports e
       WHERE e.destination_id = d.id AND e.pending AND e.changed_at <= sqlc.arg(now)::timestamptz - make_interval(secs => d.settle_seconds)
         AND (NOT e.incomplete OR e.queued_at <= @held_before)
       ORDER BY e.changed_at LIMIT 1)
  AND NOT EXISTS (SELECT FROM runs r WHERE r.state IN ('queued', 'running') AND r.kind = 'delivery' AND r.params ->> 'destination_id' = d.id);

-- name: SetDelivered :exec
UPDATE destinations
SET failures = 0, rejections = 0, failing_since = NULL, last_error = NULL, last_sent_at = sqlc.arg(now)::timestamptz, sent = sent + @sent
WHERE id = @id;

-- name: SetFailed :exec
UPDATE destinations
SET failures = failures + 1, failing_since = coalesce(failing_since, sqlc.arg(now)::timestamptz), last_error = sqlc.arg(message)::text,
    next_attempt_at = @next_attempt_at
WHERE id = @id;

-- name: Hasten :exec
UPDATE destinations SET next_attempt_at = @now WHERE id = @id;

-- name: GetPipeline :one
SELECT pipeline_id FROM openlayer_pipelines WHERE destination_id = @destination_id AND origin = @origin;

-- name: SavePipeline :exec
INSERT INTO openlayer_pipelines (destination_id, origin, pipeline_id) VALUES (@destination_id, @origin, @pipeline_id)
ON CONFLICT (destination_id, origin) DO UPDATE SET pipeline_id = excluded.pipeline_id;

-- name: ForgetPipelines :exec
DELETE FROM openlayer_pipelines WHERE destination_id = @destination_id;

-- name: CountRejection :exec
-- The receiver answers again, so an earlier outage is over.
UPDATE destinations SET rejections = rejections + 1, failing_since = NULL, last_error = NULL WHERE id = @id;

-- name: StalledDestinations :many
SELECT d.id, d.name, d.project_id, d.paused, (d.rejections >= @rejections)::boolean AS rejecting
FROM destinations d
WHERE d.rejections >= @rejections
   OR d.failing_since <= sqlc.arg(failing_before)::timestamptz AND EXISTS (SELECT FROM exports e WHERE e.destination_id = d.id AND e.pending)
ORDER BY d.created_at, d.id;
