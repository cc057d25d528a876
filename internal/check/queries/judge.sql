-- name: GetJudge :one
SELECT * FROM judge;

-- name: LockJudge :one
SELECT * FROM judge FOR UPDATE;

-- name: SaveJudge :exec
UPDATE judge SET enabled = @enabled, endpoint = @endpoint, model = @model, sample_rate = @sample_rate, daily_cap = @daily_cap,
                 send_rows = @send_rows, failures = 0, paused_until = 'epoch', last_error = NULL;

-- name: SpendRequest :execrows
UPDATE judge SET requests = CASE WHEN counted_day < @day THEN 1 ELSE requests + 1 END, counted_day = greatest(counted_day, @day)
WHERE enabled AND (counted_day < @day OR requests < daily_cap);

-- name: PauseJudge :exec
UPDATE judge
SET failures = failures + 1, last_error = sqlc.arg(last_error)::text,
    paused_until = sqlc.arg(now)::timestamptz + least(interval '15 seconds' * 2 ^ least(failures, 10), interval '30 minutes')
WHERE paused_until <= sqlc.arg(now)::timestamptz;

-- name: ResumeJudge :exec
UPDATE judge SET failures = 0, last_error = NULL WHERE failures > 0;

-- name: QueueJudgements :many
INSERT INTO judgements (trace_id, check_id, digest, occurred_at, due_at)
SELECT q.trace_id, q.check_id, q.digest, r.occurred_at, sqlc.arg(now)::timestamptz
FROM (SELECT unnest(sqlc.arg(trace_ids)::uuid[]) AS trace_id, unnest(sqlc.arg(check_ids)::integer[]) AS check_id,
             unnest(sqlc.arg(digests)::bigint[]) AS digest) q
JOIN check_results r USING (trace_id)
WHERE q.check_id IN (SELECT c.id FROM checks c WHERE c.id = ANY (sqlc.arg(check_ids)::integer[]) FOR KEY SHARE)
ON CONFLICT (trace_id, check_id) DO UPDATE SET digest = excluded.digest, due_at = excluded.due_at, attempts = 0, reason = '', topic = NULL
WHERE judgements.digest <> excluded.digest
RETURNING trace_id, check_id;

-- name: ClaimJudgements :many
UPDATE judgements SET due_at = sqlc.arg(lease_until)::timestamptz, attempts = attempts + 1
WHERE (trace_id, check_id) IN (
    SELECT j.trace_id, j.check_id FROM judgements j WHERE j.due_at <= sqlc.arg(now)::timestamptz
    ORDER BY j.occurred_at DESC LIMIT @size FOR UPDATE SKIP LOCKED)
RETURNING trace_id, check_id, digest, attempts;

-- name: SettleJudgement :execrows
-- One that gave no verdict loses its digest, so that a run over history asks again.
UPDATE judgements SET due_at = NULL, reason = @reason, topic = @topic, digest = CASE WHEN sqlc.arg(judged)::boolean THEN digest ELSE 0 END
WHERE trace_id = @trace_id AND check_id = @check_id AND digest = @digest;

-- name: DropJudgements :exec
UPDATE judgements SET due_at = NULL, reason = @reason, digest = 0
WHERE (trace_id, check_id) IN (
    SELECT j.trace_id, j.check_id FROM judgements j WHERE j.due_at <= sqlc.arg(now)::timestamptz FOR UPDATE SKIP LOCKED);

-- name: ListJudgements :many
SELECT trace_id, check_id, due_at, reason, topic FROM judgements WHERE trace_id = ANY (sqlc.arg(ids)::uuid[]);

-- name: CountTopics :many
SELECT j.topic::text AS topic, count(*) AS turns FROM judgements j JOIN check_results r USING (trace_id)
WHERE j.check_id = @check_id AND j.occurred_at >= @since AND j.topic IS NOT NULL AND NOT r.private
GROUP BY 1 ORDER BY 2 DESC, 1;

-- name: ReplaceReasons :exec
-- Without its digest, a judgement that is under way is not stored.
UPDATE judgements SET reason = @reason, due_at = NULL, digest = 0 WHERE trace_id = ANY (sqlc.arg(ids)::uuid[]);
