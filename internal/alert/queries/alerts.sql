-- name: TryLockKind :one
SELECT pg_try_advisory_xact_lock('alerts'::regclass::oid::int, hashtext(@kind::text));

-- name: IsWatched :one
SELECT (EXISTS (SELECT FROM alert_rules r WHERE r.kind = @kind) OR EXISTS (SELECT FROM alerts a WHERE a.kind = @kind AND a.ended_at IS NULL))::boolean;

-- name: OpenAlerts :many
SELECT * FROM alerts WHERE kind = @kind AND ended_at IS NULL ORDER BY position;

-- name: SaveAlert :exec
INSERT INTO alerts (id, channel_id, kind, topic, state, rule_ids, summary, advice, path, subjects, started_at, grown_at, ended_at)
VALUES (@id, @channel_id, @kind, @topic, @state, @rule_ids, @summary, @advice, @path, @subjects, @started_at, @grown_at, @ended_at)
ON CONFLICT (id) DO UPDATE
SET state = @state, rule_ids = @rule_ids, summary = @summary, advice = @advice, path = @path, subjects = @subjects,
    grown_at = @grown_at, ended_at = @ended_at;

-- name: DeleteAlert :exec
DELETE FROM alerts WHERE id = @id;

-- name: ListAlerts :many
SELECT * FROM alerts
WHERE state <> 'gathering' AND (@state::text IN ('', state) OR @state = 'ended' AND ended_at IS NOT NULL)
  AND (@channel_id::text = '' OR channel_id = @channel_id) AND position < @before
ORDER BY position DESC LIMIT @size;

-- name: PruneAlerts :execrows
DELETE FROM alerts WHERE id IN (SELECT a.id FROM alerts a WHERE a.ended_at < sqlc.arg(before)::timestamptz LIMIT @size FOR UPDATE SKIP LOCKED);
