-- Each query gives a row per UTC day. Those for a pattern list the day's askers too, as hashes.

-- name: TurnsByDay :many
SELECT d.day::timestamptz AS day,
       (SELECT count(*) FROM traces t
        WHERE t.project_id = @project_id AND t.occurred_at >= greatest(d.day, sqlc.arg(since)::timestamptz)
          AND t.occurred_at < least(d.day + interval '24 hours', sqlc.arg(before)::timestamptz)) AS turns
FROM generate_series(date_bin('24 hours', sqlc.arg(since)::timestamptz, 'epoch'), sqlc.arg(before)::timestamptz - interval '1 microsecond', interval '24 hours') AS d (day)
ORDER BY 1;

-- name: FailuresByDay :many
SELECT date_bin('24 hours', occurred_at, 'epoch')::timestamptz AS day, array_agg(person)::bigint[] AS askers FROM findings
WHERE project_id = @project_id AND name = @name AND (sqlc.arg(admin)::boolean OR NOT admins_only) AND occurred_at >= @since AND occurred_at < @before
GROUP BY 1;

-- name: LookalikesByDay :many
-- Give one of error_type, sql_shape and question_key.
SELECT date_bin('24 hours', occurred_at, 'epoch')::timestamptz AS day,
       array_agg(hashtextextended(coalesce(user_id, conversation_id), 0))::bigint[] AS askers
FROM traces
WHERE project_id = @project_id AND occurred_at >= @since AND occurred_at < @before
  AND (error_type = sqlc.narg(error_type) OR sql_shape = sqlc.narg(sql_shape) OR question_key = sqlc.narg(question_key))
GROUP BY 1;
