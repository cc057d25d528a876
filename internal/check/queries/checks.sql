-- name: ListChecks :many
SELECT * FROM checks WHERE project_id = ANY (sqlc.arg(project_ids)::text[]) ORDER BY id;

-- name: AddChecks :execrows
INSERT INTO checks (project_id, name, kind, enabled, settings)
SELECT sqlc.arg(project_id)::text, c ->> 'name', c ->> 'kind', (c -> 'enabled')::boolean, c - 'name' - 'kind' - 'enabled'
FROM jsonb_array_elements(sqlc.arg(checks)::text::jsonb) AS c
ON CONFLICT DO NOTHING;

-- name: UpdateCheck :exec
UPDATE checks SET enabled = @enabled, settings = sqlc.arg(settings)::text::jsonb WHERE id = @id;

-- name: DeleteCheck :exec
WITH gone AS (DELETE FROM checks WHERE checks.id = @id RETURNING project_id, name)
DELETE FROM findings f USING gone WHERE f.project_id = gone.project_id AND f.name = gone.name;

-- name: LockProject :exec
SELECT FROM projects WHERE id = @id FOR NO KEY UPDATE;

-- name: ListCheckNames :many
SELECT DISTINCT name FROM checks WHERE sqlc.arg(admin)::boolean OR project_id = ANY (sqlc.arg(project_ids)::text[]) ORDER BY name;
