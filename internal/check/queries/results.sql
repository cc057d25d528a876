-- name: LockResults :many
SELECT trace_id, version, passed, failed FROM check_results
WHERE trace_id = ANY (sqlc.arg(trace_ids)::uuid[]) ORDER BY trace_id FOR NO KEY UPDATE;

-- name: UpdateResults :exec
WITH fresh AS (
    SELECT unnest(sqlc.arg(trace_ids)::uuid[]) AS trace_id, unnest(sqlc.arg(occurred_at)::timestamptz[]) AS occurred_at,
           unnest(sqlc.arg(versions)::timestamptz[]) AS version, unnest(sqlc.arg(private)::boolean[]) AS private,
           unnest(sqlc.arg(passed)::text[]) AS passed, unnest(sqlc.arg(failed)::text[]) AS failed
), cleared AS (DELETE FROM findings WHERE findings.trace_id = ANY (sqlc.arg(trace_ids)::uuid[]))
UPDATE check_results r
SET occurred_at = f.occurred_at, version = f.version, private = f.private, passed = f.passed::integer[], failed = f.failed::integer[]
FROM fresh f WHERE r.trace_id = f.trace_id AND r.trace_id = ANY (sqlc.arg(trace_ids)::uuid[]);

-- name: AddResults :copyfrom
INSERT INTO check_results (trace_id, occurred_at, version, private, project_id, passed, failed) VALUES ($1, $2, $3, $4, $5, $6, $7);

-- name: AddFindings :copyfrom
INSERT INTO findings (trace_id, occurred_at, question_key, person, admins_only, project_id, name) VALUES ($1, $2, $3, $4, $5, $6, $7);

-- name: ListResults :many
SELECT trace_id, passed, failed FROM check_results WHERE trace_id = ANY (sqlc.arg(ids)::uuid[]);

-- name: CountResults :many
SELECT passed, failed, private, count(*) AS turns FROM check_results
WHERE project_id = @project_id AND occurred_at >= @since
GROUP BY 1, 2, 3;

-- name: AddBacklog :exec
INSERT INTO check_backlog (task, trace_ids, due_at) VALUES (@task, @trace_ids, @now);

-- name: ClaimBacklog :one
UPDATE check_backlog SET due_at = @lease_until
WHERE id = (SELECT b.id FROM check_backlog b WHERE b.task = @task AND b.due_at <= @now ORDER BY b.id LIMIT 1 FOR UPDATE SKIP LOCKED)
RETURNING id, trace_ids;

-- name: DeleteBacklog :exec
DELETE FROM check_backlog WHERE id = @id;

-- name: Neighbours :many
-- Each trace with what its asker asked in the same project just before and just after.
SELECT a.id, a.occurred_at, a.question, b.id AS other_id, b.occurred_at AS other_at, b.question AS other_question,
       (a.conversation_id = b.conversation_id)::boolean AS same_conversation
FROM traces a, LATERAL (
    SELECT t.id, t.occurred_at, t.question, t.conversation_id FROM traces t
    WHERE t.user_id = a.user_id AND t.occurred_at <> a.occurred_at AND t.asked_at IS NOT NULL
      AND t.occurred_at BETWEEN a.occurred_at - interval '5 minutes' AND a.occurred_at + interval '5 minutes'
      -- Compared so, the project's index cannot be chosen over the asker's.
      AND t.project_id IS NOT DISTINCT FROM a.project_id AND t.workspace_id = a.workspace_id
    LIMIT 50) b
WHERE a.id = ANY (sqlc.arg(trace_ids)::uuid[]) AND a.asked_at IS NOT NULL;

-- name: NewestTraces :many
SELECT id, occurred_at FROM traces
WHERE project_id = @project_id AND occurred_at >= @since AND (occurred_at, id) < (sqlc.arg(before)::timestamptz, sqlc.arg(before_id)::uuid)
ORDER BY occurred_at DESC, id DESC LIMIT @size;

-- name: CountTraces :one
SELECT count(*) FROM traces WHERE project_id = @project_id AND occurred_at >= @since AND occurred_at < @before;

-- name: GetCursor :one
SELECT occurred_at, trace_id FROM check_run_cursors WHERE run_id = @run_id;

-- name: SaveCursor :exec
INSERT INTO check_run_cursors (run_id, occurred_at, trace_id) VALUES (@run_id, @occurred_at, @trace_id)
ON CONFLICT (run_id) DO UPDATE SET occurred_at = excluded.occurred_at, trace_id = excluded.trace_id;

-- name: ForgetResults :exec
-- A review mark goes with the last finding on its question, since its note may quote the turn.
WITH marks AS (
    DELETE FROM review_marks m
    WHERE (m.project_id, m.question_key) IN (SELECT t.project_id, t.question_key FROM traces t WHERE t.id = ANY (sqlc.arg(trace_ids)::uuid[]))
      AND NOT EXISTS (SELECT FROM findings f WHERE f.project_id = m.project_id AND f.question_key = m.question_key
                                               AND f.trace_id <> ALL (sqlc.arg(trace_ids)::uuid[]))
), backlog AS (
    UPDATE check_backlog b SET trace_ids = ARRAY(SELECT unnest(b.trace_ids) EXCEPT SELECT unnest(sqlc.arg(trace_ids)::uuid[]))
    WHERE EXISTS (SELECT FROM unnest(b.trace_ids) AS waiting WHERE waiting = ANY (sqlc.arg(trace_ids)::uuid[]))
)
DELETE FROM check_results r WHERE r.trace_id = ANY (sqlc.arg(trace_ids)::uuid[]);

-- name: DropOrphanedMarks :exec
-- The traces have been written anew, and their findings still have the keys of their questions as they were.
DELETE FROM review_marks m
WHERE (m.project_id, m.question_key) IN (SELECT f.project_id, f.question_key FROM findings f WHERE f.trace_id = ANY (sqlc.arg(trace_ids)::uuid[]))
  AND NOT EXISTS (SELECT FROM traces t WHERE t.project_id = m.project_id AND t.question_key = m.question_key);

-- name: NoteThinned :exec
-- A space's conversation that has lost its opening turn shows that by itself, and a call without a conversation has no later turns.
INSERT INTO thinned_conversations AS c (key, lost_from)
SELECT hashtextextended(t.conversation_id COLLATE "C", 0), min(t.occurred_at) FROM traces t
WHERE t.id = ANY (sqlc.arg(trace_ids)::uuid[]) AND CASE WHEN t.space_id IS NULL THEN t.conversation_id <> t.message_id ELSE t.follow_up AND (
    SELECT NOT o.follow_up AND o.id <> ALL (sqlc.arg(trace_ids)::uuid[]) FROM traces o
    WHERE o.conversation_id = t.conversation_id ORDER BY o.follow_up LIMIT 1) END
GROUP BY 1
ON CONFLICT (key) DO UPDATE SET lost_from = least(c.lost_from, excluded.lost_from);

-- name: LostTurnBefore :one
SELECT EXISTS (SELECT FROM thinned_conversations WHERE key = hashtextextended(sqlc.arg(conversation_id)::text COLLATE "C", 0) AND lost_from <= @at);
