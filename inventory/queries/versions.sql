-- name: ConfigurationChecks :many
SELECT s.key, s.space_id, k.update_time, k.checked_at, v.number, v.hash
FROM spaces s
LEFT JOIN configuration_checks k ON k.space_key = s.key
LEFT JOIN space_versions v ON v.space_key = s.key AND v.number = (SELECT max(x.number) FROM space_versions x WHERE x.space_key = s.key)
WHERE s.connection_id = @connection_id::text AND s.registration = 'registered' AND s.visible AND s.can_manage;

-- name: SaveConfigurationCheck :exec
INSERT INTO configuration_checks (space_key, update_time, checked_at) VALUES (@space_key, @update_time, @checked_at)
ON CONFLICT (space_key) DO UPDATE SET update_time = excluded.update_time, checked_at = excluded.checked_at;

-- name: AddVersion :exec
INSERT INTO space_versions (space_key, number, seen_at, hash, changes, content)
VALUES (@space_key, @number, @seen_at, @hash, @changes, @content)
ON CONFLICT DO NOTHING;

-- name: VersionContent :one
SELECT content FROM space_versions WHERE space_key = @space_key AND number = @number;

-- name: ListVersions :many
SELECT v.number, v.seen_at, v.hash, v.changes, p.seen_at AS previous_seen_at, n.seen_at AS replaced_at
FROM space_versions v
LEFT JOIN space_versions p ON p.space_key = v.space_key AND p.number = v.number - 1
LEFT JOIN space_versions n ON n.space_key = v.space_key AND n.number = v.number + 1
WHERE v.space_key = @space_key AND v.number < @before
ORDER BY v.number DESC LIMIT @size;

-- name: VersionsAt :many
SELECT m.place::integer AS place, found.number, found.seen_at, found.hash
FROM (SELECT generate_subscripts(sqlc.arg(times)::timestamptz[], 1) AS place, unnest(sqlc.arg(times)::timestamptz[]) AS at,
             unnest(sqlc.arg(workspace_ids)::text[]) AS workspace_id, unnest(sqlc.arg(space_ids)::text[]) AS space_id) m
CROSS JOIN LATERAL (
    SELECT v.number, v.seen_at, v.hash FROM space_versions v JOIN spaces s ON s.key = v.space_key
    WHERE s.workspace_id = m.workspace_id AND s.space_id = m.space_id AND v.seen_at <= m.at
    ORDER BY v.number DESC LIMIT 1) found;
