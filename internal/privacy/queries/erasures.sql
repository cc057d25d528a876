-- name: ListAskers :many
SELECT DISTINCT user_id, coalesce(name, '')::text AS name FROM people;

-- name: ListCommenters :many
SELECT DISTINCT (c ->> 'user_id')::text AS user_id FROM traces t, jsonb_array_elements(t.comments) c
WHERE t.comments @> '[{}]' AND c ->> 'user_id' <> '';

-- name: ListErasures :many
SELECT * FROM erasures;

-- name: SaveErasure :exec
INSERT INTO erasures (digest, id, erased_at, caveat) SELECT unnest(sqlc.arg(digests)::bytea[]), @id, @erased_at, @caveat
ON CONFLICT (digest) DO UPDATE SET id = excluded.id, erased_at = excluded.erased_at, caveat = excluded.caveat
WHERE excluded.erased_at >= erasures.erased_at;

-- name: SummarizeTurns :one
SELECT count(*) AS turns, coalesce(max(occurred_at), '0001-01-01 00:00Z')::timestamptz AS newest FROM traces
WHERE user_id = ANY (sqlc.arg(user_ids)::text[]);

-- name: TurnsOf :many
SELECT id FROM traces WHERE user_id = ANY (sqlc.arg(user_ids)::text[]) ORDER BY occurred_at, id;

-- name: SomeTurnsOf :many
SELECT id FROM traces WHERE user_id = ANY (sqlc.arg(user_ids)::text[]) AND occurred_at <= @until LIMIT @size;

-- name: CommentsOf :many
-- With own, those on the person's own turns too.
SELECT t.id AS trace_id, c::jsonb AS comment FROM traces t, jsonb_array_elements(t.comments) c
WHERE t.comments @> '[{}]' AND c ->> 'user_id' = ANY (sqlc.arg(user_ids)::text[])
  AND (sqlc.arg(own)::boolean OR (t.user_id = ANY (sqlc.arg(user_ids)::text[])) IS NOT TRUE)
ORDER BY t.occurred_at, t.id;
