-- name: DeleteTraces :many
WITH steps AS (DELETE FROM trace_steps WHERE trace_id = ANY (@ids::uuid[]))
DELETE FROM traces WHERE id = ANY (@ids::uuid[]) RETURNING id;

-- name: AddTurnCounts :exec
INSERT INTO turn_counts (workspace_id, space_id, turns)
SELECT workspace_id, space_id, count(*)
FROM (SELECT unnest(@workspace_ids::text[]) AS workspace_id, unnest(@space_ids::text[]) AS space_id) added
GROUP BY 1, 2 ORDER BY 1, 2
ON CONFLICT (workspace_id, space_id) DO UPDATE SET turns = turn_counts.turns + excluded.turns;

-- name: AddPeople :exec
-- A source that names its askers saves the look-up. People who are known as well as that are left unlocked.
INSERT INTO people (workspace_id, user_id, name, look_up_at)
SELECT workspace_id, user_id, nullif(max(name), ''), @now::timestamptz
FROM (SELECT unnest(@workspace_ids::text[]) AS workspace_id, unnest(@user_ids::text[]) AS user_id, unnest(@names::text[]) AS name) a
WHERE NOT EXISTS (
    SELECT FROM people p WHERE p.workspace_id = a.workspace_id AND p.user_id = a.user_id AND (p.name IS NOT NULL OR a.name = ''))
GROUP BY 1, 2 ORDER BY 1, 2
ON CONFLICT (user_id, workspace_id) DO UPDATE SET name = coalesce(people.name, excluded.name);

-- name: UnnamedPeople :many
SELECT user_id FROM people WHERE workspace_id = @workspace_id AND name IS NULL AND look_up_at <= @now ORDER BY look_up_at;

-- name: SetName :exec
UPDATE people SET name = coalesce(sqlc.narg(name), name), look_up_at = @look_up_at
WHERE workspace_id = @workspace_id AND user_id = @user_id;

-- name: ListContinuations :many
SELECT t.continues_id::uuid AS continued_id, coalesce(s.telemetry ->> 'continues_step', '')::text AS step_id, t.id AS trace_id
FROM traces t JOIN trace_steps s ON s.trace_id = t.id
WHERE t.continues_id = ANY (sqlc.arg(ids)::uuid[]) ORDER BY t.occurred_at;

-- name: ListSizes :many
SELECT trace_id, bytes FROM trace_steps WHERE trace_id = ANY (sqlc.arg(ids)::uuid[]);
