-- name: QueueRun :one
-- The update takes the waiting run's lock, so that it cannot start before the caller's transaction ends.
INSERT INTO runs (kind, connection_id, space_id, params, lane, scheduled, created_at)
VALUES (@kind, @connection_id, @space_id, sqlc.arg(params)::text::jsonb, @lane, @scheduled, @now)
ON CONFLICT (lane, state) WHERE state IN ('queued', 'running') DO UPDATE SET scheduled = runs.scheduled AND excluded.scheduled
RETURNING *;

-- name: AssignJob :exec
UPDATE runs SET job_id = @job_id, alive_at = clock_timestamp() WHERE id = @id;

-- name: GetRun :one
SELECT * FROM runs WHERE id = @id;

-- name: ListRuns :many
SELECT * FROM runs
WHERE (sqlc.arg(connection_id)::text = '' OR connection_id = @connection_id)
  AND (sqlc.arg(space_id)::text = '' OR space_id = @space_id)
  AND (sqlc.arg(kind)::text = '' OR kind = @kind)
  AND (cardinality(sqlc.arg(states)::text[]) = 0 OR state = ANY (sqlc.arg(states)::text[]))
  AND position < @before
ORDER BY position DESC
LIMIT @size;

-- name: StartRun :one
UPDATE runs
SET state = 'running', error = NULL, started_at = coalesce(runs.started_at, sqlc.arg(now)::timestamptz), alive_at = clock_timestamp()
WHERE runs.id = @id AND sqlc.arg(job_id)::bigint IN (0, runs.job_id)
  AND (runs.state = 'running'
       OR runs.state = 'queued' AND NOT EXISTS (SELECT FROM runs o WHERE o.lane = runs.lane AND o.state = 'running'))
RETURNING *;

-- name: AddProgress :execrows
UPDATE runs
SET requests = requests + @requests,
    conversations_total = conversations_total + @conversations_total,
    conversations_read = conversations_read + @conversations_read,
    conversations_refused = conversations_refused + @conversations_refused,
    conversations_failed = conversations_failed + @conversations_failed,
    turns_imported = turns_imported + @turns_imported,
    turns_updated = turns_updated + @turns_updated,
    turns_total = turns_total + @turns_total,
    turns_deleted = turns_deleted + @turns_deleted,
    turns_checked = turns_checked + @turns_checked,
    setbacks = CASE WHEN greatest(sqlc.arg(conversations_read), sqlc.arg(turns_imported), sqlc.arg(turns_updated), sqlc.arg(turns_checked), sqlc.arg(turns_deleted)) > 0::bigint THEN 0 ELSE setbacks END,
    alive_at = clock_timestamp()
WHERE id = @id AND state = 'running' AND job_id = @job_id;

-- name: PostponeRun :one
UPDATE runs SET setbacks = setbacks + 1, error = sqlc.arg(reason)::text
WHERE id = @id AND state = 'running' AND job_id = @job_id
RETURNING setbacks;

-- name: FinishRun :execrows
UPDATE runs SET state = @state, error = @error, finished_at = sqlc.arg(now)::timestamptz, requests = requests + @requests
WHERE id = @id AND state IN ('queued', 'running') AND job_id = @job_id;

-- name: CancelRuns :exec
UPDATE runs SET state = 'cancelled', error = NULL, finished_at = sqlc.arg(now)::timestamptz
WHERE id IN (
    SELECT r.id FROM runs r
    WHERE r.state IN ('queued', 'running')
      AND (r.id = @id OR r.connection_id = sqlc.arg(connection_id)::text AND (sqlc.arg(space_id)::text = '' OR r.space_id = @space_id))
      AND sqlc.arg(kind)::text IN ('', r.kind)
    ORDER BY r.id FOR NO KEY UPDATE);

-- name: CancelScheduledRun :exec
UPDATE runs SET state = 'cancelled', finished_at = sqlc.arg(now)::timestamptz WHERE lane = @lane AND state = 'queued' AND scheduled;

-- name: LockSilentRuns :many
SELECT * FROM runs
WHERE state IN ('queued', 'running') AND alive_at < clock_timestamp() - make_interval(secs => sqlc.arg(seconds)::float8)
FOR NO KEY UPDATE SKIP LOCKED;

-- name: DeleteEndedRuns :exec
DELETE FROM runs WHERE connection_id IS NULL AND lane = @lane AND state NOT IN ('queued', 'running');

-- name: PruneRuns :execrows
-- A connection and each of its spaces keep their last run of each kind, however old.
DELETE FROM runs WHERE id IN (
    SELECT r.id FROM runs r
    WHERE r.finished_at < sqlc.arg(before)::timestamptz AND r.position NOT IN (
        SELECT max(k.position) FROM runs k JOIN connections c ON c.id = k.connection_id GROUP BY k.connection_id, k.kind, k.space_id)
    LIMIT @size FOR UPDATE SKIP LOCKED);
