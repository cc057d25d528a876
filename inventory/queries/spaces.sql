-- name: ListSpaces :many
SELECT * FROM spaces
WHERE connection_id = @connection_id::text AND (@space_id::text = '' OR space_id = @space_id)
ORDER BY lower(title), space_id;

-- name: SaveListedSpaces :exec
INSERT INTO spaces (workspace_id, connection_id, space_id, title, description, warehouse_id, visible, registration)
SELECT @workspace_id, @connection_id::text, unnest(@space_ids::text[]), unnest(@titles::text[]),
       unnest(@descriptions::text[]), unnest(@warehouse_ids::text[]), true, 'discovered'
ON CONFLICT (workspace_id, space_id) DO UPDATE
SET connection_id = excluded.connection_id, title = excluded.title, description = excluded.description,
    warehouse_id = excluded.warehouse_id, visible = true
WHERE (spaces.connection_id, spaces.title, spaces.description, spaces.warehouse_id, spaces.visible)
      IS DISTINCT FROM (excluded.connection_id, excluded.title, excluded.description, excluded.warehouse_id, true);

-- name: SetCanManage :exec
UPDATE spaces SET can_manage = @can_manage::boolean
WHERE connection_id = @connection_id::text AND space_id = ANY (@space_ids::text[])
  AND can_manage IS DISTINCT FROM @can_manage::boolean;

-- name: SetInvisible :exec
UPDATE spaces SET visible = false WHERE connection_id = @connection_id::text AND space_id = ANY (@space_ids::text[]);

-- name: SaveDecision :exec
UPDATE spaces
SET registration = @registration, matching_rule = @matching_rule, opted_out = @opted_out, registered_at = @registered_at,
    project_id = @project_id, pipeline_id = @pipeline_id
WHERE key = @key;

-- name: DropInventory :exec
UPDATE spaces SET connection_id = NULL, title = '', description = '', warehouse_id = '', can_manage = NULL
WHERE connection_id = @connection_id::text;

-- name: CreateProject :one
INSERT INTO projects (name, created_at) VALUES (@name, @now) RETURNING id;

-- name: EnsurePipeline :one
INSERT INTO pipelines (project_id, name, created_at) VALUES (@project_id, @name, @now)
ON CONFLICT (project_id, name) DO UPDATE SET name = excluded.name
RETURNING id;

-- name: ProjectExists :one
SELECT EXISTS (SELECT FROM projects WHERE id = @id);

-- name: ProjectOfPipeline :one
SELECT project_id FROM pipelines WHERE id = @id;

-- name: ListProjects :many
SELECT p.id, p.name, p.created_at, l.id AS pipeline_id, l.name AS pipeline_name
FROM projects p JOIN pipelines l ON l.project_id = p.id
ORDER BY lower(p.name), p.id, l.created_at, l.id;
