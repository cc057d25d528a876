-- name: RankGroups :many
WITH askers AS (
    SELECT f.question_key, max(f.occurred_at) AS last_at FROM findings f
    WHERE f.project_id = @project_id AND f.name = ANY (sqlc.arg(names)::text[]) AND (sqlc.arg(admin)::boolean OR NOT f.admins_only)
      AND f.occurred_at >= @since AND f.occurred_at < @before
      AND (sqlc.narg(question_key)::bigint IS NULL OR f.question_key = sqlc.narg(question_key)::bigint)
    GROUP BY f.question_key, f.person
), groups AS (
    SELECT question_key, count(*) AS people, max(last_at)::timestamptz AS last_at FROM askers GROUP BY 1
)
SELECT g.question_key, g.people, g.last_at, m.handled_at, m.handled_by, m.note
FROM groups g LEFT JOIN review_marks m ON m.project_id = @project_id AND m.question_key = g.question_key
WHERE coalesce(g.last_at <= m.handled_at, false) = ANY (sqlc.arg(handled)::boolean[])
  AND (g.people, g.last_at, g.question_key) < (sqlc.arg(after_people)::bigint, sqlc.arg(after_at)::timestamptz, sqlc.arg(after_key)::bigint)
ORDER BY g.people DESC, g.last_at DESC, g.question_key DESC
LIMIT @size;

-- name: DescribeGroups :many
-- A row per group and finding, with the newest turns that have it.
SELECT k.question_key::bigint AS question_key, f.name, f.turns, f.trace_ids
FROM unnest(sqlc.arg(question_keys)::bigint[]) AS k (question_key), LATERAL (
    SELECT n.name, count(*) AS turns, ((array_agg(n.trace_id ORDER BY n.occurred_at DESC))[1:3])::uuid[] AS trace_ids FROM findings n
    WHERE n.project_id = @project_id AND n.question_key = k.question_key AND n.name = ANY (sqlc.arg(names)::text[])
      AND (sqlc.arg(admin)::boolean OR NOT n.admins_only) AND n.occurred_at >= @since AND n.occurred_at < @before
    GROUP BY n.name) f
ORDER BY f.turns DESC, f.name;

-- name: ListExamples :many
SELECT t.id, t.asked_at, t.question, t.private, t.rating, t.rating_comment, t.comments, coalesce((
    -- IS NOT DISTINCT FROM keeps the planner on the conversation's index.
    SELECT o.question FROM traces o
    WHERE t.follow_up AND NOT o.follow_up AND o.conversation_id = t.conversation_id
      AND (o.workspace_id, o.space_id, o.project_id) IS NOT DISTINCT FROM (t.workspace_id, t.space_id, t.project_id)
    LIMIT 1), '')::text AS opening_question
FROM traces t WHERE t.id = ANY (sqlc.arg(trace_ids)::uuid[]) ORDER BY t.occurred_at DESC, t.id;

-- name: MarkHandled :execrows
INSERT INTO review_marks (project_id, question_key, handled_at, handled_by, note)
SELECT f.project_id, f.question_key, sqlc.arg(now)::timestamptz, sqlc.arg(handled_by)::text, sqlc.arg(note)::text FROM findings f
WHERE f.project_id = @project_id AND f.question_key = @question_key AND (sqlc.arg(admin)::boolean OR NOT f.admins_only) LIMIT 1
ON CONFLICT (project_id, question_key) DO UPDATE SET handled_at = excluded.handled_at, handled_by = excluded.handled_by, note = excluded.note;

-- name: Unmark :execrows
DELETE FROM review_marks m
WHERE m.project_id = @project_id AND m.question_key = @question_key AND (sqlc.arg(admin)::boolean OR EXISTS (
    SELECT FROM findings f WHERE f.project_id = m.project_id AND f.question_key = m.question_key AND NOT f.admins_only));

-- name: RankUnsteady :many
WITH shapes AS (
    SELECT t.question_key, count(*) AS turns FROM traces t
    WHERE t.project_id = @project_id AND NOT t.follow_up AND t.sql_shape IS NOT NULL AND t.occurred_at >= @since AND t.occurred_at < @before
    GROUP BY t.question_key, t.sql_shape
)
SELECT question_key, count(*) AS shapes, sum(turns)::bigint AS turns FROM shapes GROUP BY 1
HAVING count(*) > 1 AND (sum(turns), question_key) < (sqlc.arg(after_turns)::bigint, sqlc.arg(after_key)::bigint)
ORDER BY 3 DESC, 1 DESC LIMIT @size;

-- name: ListVariants :many
SELECT k.question_key::bigint AS question_key, v.sql_shape::bigint AS sql_shape, v.turns, v.first_at, v.last_at, newest.id, newest.question,
       coalesce((SELECT s.input ->> 'sql' FROM genie_steps s
                 WHERE s.trace_id = newest.id AND s.input ->> 'sql' <> '' ORDER BY s.position DESC LIMIT 1), '')::text AS sql
FROM unnest(sqlc.arg(question_keys)::bigint[]) AS k (question_key), LATERAL (
    SELECT t.sql_shape, count(*) AS turns, min(t.occurred_at)::timestamptz AS first_at, max(t.occurred_at)::timestamptz AS last_at FROM traces t
    WHERE t.project_id = @project_id AND t.question_key = k.question_key AND NOT t.follow_up AND t.sql_shape IS NOT NULL
      AND t.occurred_at >= @since AND t.occurred_at < @before
    GROUP BY t.sql_shape ORDER BY 4 DESC LIMIT 4) v, LATERAL (
    SELECT n.id, n.question FROM traces n
    WHERE n.project_id = @project_id AND n.question_key = k.question_key AND NOT n.follow_up AND n.sql_shape = v.sql_shape
      AND n.occurred_at = v.last_at LIMIT 1) newest
ORDER BY v.last_at DESC;

-- name: CountOpenGroups :many
WITH groups AS (
    SELECT f.project_id, f.question_key, max(f.occurred_at) AS last_at FROM findings f
    WHERE (sqlc.arg(admin)::boolean OR f.project_id = ANY (sqlc.arg(project_ids)::text[]) AND NOT f.admins_only)
      AND NOT EXISTS (SELECT FROM checks c WHERE c.project_id = f.project_id AND c.name = f.name AND NOT c.enabled)
    GROUP BY 1, 2
)
SELECT g.project_id, count(*) AS open, max(g.last_at)::timestamptz AS last_at
FROM groups g LEFT JOIN review_marks m USING (project_id, question_key)
WHERE m.handled_at IS NULL OR g.last_at > m.handled_at
GROUP BY 1;
