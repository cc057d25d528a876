-- name: DeleteTraces :exec
WITH steps AS (DELETE FROM trace_steps WHERE trace_id = ANY (@ids::uuid[]))
DELETE FROM traces WHERE id = ANY (@ids::uuid[]);

-- name: AddTurnCounts :exec
INSERT INTO turn_counts (workspace_id, space_id, turns)
SELECT workspace_id, space_id, count(*)
FROM (SELECT unnest(@workspace_ids::text[]) AS workspace_id, unnest(@space_ids::text[]) AS space_id) added
GROUP BY 1, 2 ORDER BY 1, 2
ON CONFLICT (workspace_id, space_id) DO UPDATE SET turns = turn_counts.turns + excluded.turns;

-- name: AddPeople :exec
INSERT INTO people (workspace_id, user_id, look_up_at)
SELECT DISTINCT workspace_id, user_id, @now::timestamptz
FROM (SELECT unnest(@workspace_ids::text[]) AS workspace_id, unnest(@user_ids::text[]) AS user_id) askers
WHERE user_id <> '' ORDER BY 1, 2
ON CONFLICT DO NOTHING;

-- name: UnnamedPeople :many
SELECT user_id FROM people WHERE workspace_id = @workspace_id AND name IS NULL AND look_up_at <= @now ORDER BY look_up_at;

-- name: SetName :exec
UPDATE people SET name = coalesce(sqlc.narg(name), name), look_up_at = @look_up_at
WHERE workspace_id = @workspace_id AND user_id = @user_id;
