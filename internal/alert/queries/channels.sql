-- name: ListChannels :many
SELECT sqlc.embed(c), d.last_attempt_at, d.last_error,
       (SELECT count(*) FROM alert_deliveries p WHERE p.channel_id = c.id AND p.state = 'pending') AS pending
FROM alert_channels c
LEFT JOIN LATERAL (
    SELECT x.last_attempt_at, x.last_error FROM alert_deliveries x
    WHERE x.channel_id = c.id AND x.last_attempt_at IS NOT NULL ORDER BY x.last_attempt_at DESC, x.position DESC LIMIT 1) d ON true
WHERE (@id::text = '' OR c.id = @id)
ORDER BY c.created_at, c.id;

-- name: LockChannel :one
SELECT * FROM alert_channels WHERE id = @id FOR NO KEY UPDATE;

-- name: SaveChannel :exec
INSERT INTO alert_channels (id, name, kind, origin, secrets, enabled, created_at)
VALUES (@id, @name, @kind, @origin, @secrets, @enabled, @created_at)
ON CONFLICT (id) DO UPDATE SET name = @name, origin = @origin, secrets = @secrets, enabled = @enabled;

-- name: DisableChannel :exec
UPDATE alert_channels SET enabled = false WHERE id = @id;

-- name: DeleteChannel :one
DELETE FROM alert_channels WHERE id = @id RETURNING name;

-- name: ListRules :many
SELECT * FROM alert_rules
WHERE (@id::text = '' OR id = @id) AND (@channel_id::text = '' OR channel_id = @channel_id)
  AND (@project_id::text = '' OR project_id = @project_id)
ORDER BY position;

-- name: ActiveRules :many
SELECT r.* FROM alert_rules r JOIN alert_channels c ON c.id = r.channel_id
WHERE r.kind = @kind AND r.enabled AND c.enabled ORDER BY r.position;

-- name: SaveRule :exec
INSERT INTO alert_rules (id, channel_id, project_id, kind, enabled, settings)
VALUES (@id, @channel_id, @project_id, @kind, @enabled, @settings)
ON CONFLICT (id) DO UPDATE SET project_id = @project_id, enabled = @enabled, settings = @settings;

-- name: DeleteRule :execrows
DELETE FROM alert_rules WHERE id = @id;

-- name: CopyRules :exec
INSERT INTO alert_rules (channel_id, project_id, kind, enabled, settings)
SELECT r.channel_id, @project_id::text, r.kind, r.enabled, r.settings
FROM alert_rules r WHERE r.project_id = @template_id::text ORDER BY r.position;
