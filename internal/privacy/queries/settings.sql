-- name: ListSettings :many
-- The row without an id is the one for new projects.
SELECT p.id::text AS project_id, p.name::text AS name, coalesce(s.retention_seconds, 0)::bigint AS retention_seconds,
       coalesce(s.rows_retention_seconds, 0)::bigint AS rows_retention_seconds,
       coalesce(s.mask_sensitive, false)::boolean AS mask_sensitive, coalesce(s.follow_deletions, false)::boolean AS follow_deletions,
       coalesce(horizon(s.expired_before, s.retention_seconds, sqlc.arg(now)::timestamptz), '0001-01-01 00:00Z')::timestamptz AS kept_from,
       coalesce(horizon(s.rows_expired_before, s.rows_retention_seconds, sqlc.arg(now)::timestamptz), '0001-01-01 00:00Z')::timestamptz AS rows_from
FROM (SELECT id, name FROM projects UNION ALL SELECT '', '') p LEFT JOIN privacy_settings s ON s.project_id = p.id
ORDER BY lower(p.name), p.id;

-- name: StartProject :exec
INSERT INTO privacy_settings (project_id, retention_seconds, rows_retention_seconds, mask_sensitive, follow_deletions)
SELECT sqlc.arg(project_id)::text, s.retention_seconds, s.rows_retention_seconds, s.mask_sensitive, s.follow_deletions
FROM privacy_settings s WHERE s.project_id = '';

-- name: AddSettings :exec
INSERT INTO privacy_settings (project_id) SELECT unnest(sqlc.arg(project_ids)::text[]) ON CONFLICT DO NOTHING;

-- name: UpdateSettings :exec
UPDATE privacy_settings
SET expired_before = horizon(expired_before, retention_seconds, sqlc.arg(now)::timestamptz),
    rows_expired_before = horizon(rows_expired_before, rows_retention_seconds, sqlc.arg(now)::timestamptz),
    retention_seconds = coalesce(sqlc.narg(retention_seconds), retention_seconds),
    rows_retention_seconds = coalesce(sqlc.narg(rows_retention_seconds), rows_retention_seconds),
    follow_deletions = coalesce(sqlc.narg(follow_deletions), follow_deletions),
    mask_sensitive = coalesce(sqlc.narg(mask_sensitive), mask_sensitive),
    unmasked_from = CASE WHEN coalesce(sqlc.narg(mask_sensitive), mask_sensitive) = mask_sensitive THEN unmasked_from
                         WHEN NOT mask_sensitive THEN '0001-01-01 00:00Z' END
WHERE project_id = ANY (sqlc.arg(project_ids)::text[]);

-- name: CountLosses :one
-- What some settings, of which null keeps the present one, take from the stored turns.
WITH fresh AS (
    SELECT p.id AS project_id, coalesce(sqlc.narg(follow_deletions)::boolean, s.follow_deletions, false) AS follow_deletions,
           coalesce(sqlc.narg(mask_sensitive)::boolean AND s.mask_sensitive IS NOT TRUE, false) AS starts_masking,
           horizon(s.expired_before, coalesce(sqlc.narg(retention_seconds)::bigint, s.retention_seconds), sqlc.arg(now)::timestamptz) AS kept_from,
           horizon(s.rows_expired_before, coalesce(sqlc.narg(rows_retention_seconds)::bigint, s.rows_retention_seconds), sqlc.arg(now)::timestamptz) AS rows_from
    FROM projects p LEFT JOIN privacy_settings s ON s.project_id = p.id WHERE p.id = ANY (sqlc.arg(project_ids)::text[])
)
SELECT count(*) FILTER (WHERE x.deleted) AS deleted, count(*) FILTER (WHERE NOT x.deleted AND x.loses_rows) AS losing_rows,
       count(*) FILTER (WHERE NOT x.deleted AND x.starts_masking) AS to_mask
FROM (SELECT (t.occurred_at < f.kept_from OR f.follow_deletions AND t.deleted_at_source) IS TRUE AS deleted, f.starts_masking,
             t.occurred_at < f.rows_from AND NOT t.rows_expired AND t.query_count > 0 AS loses_rows
      FROM fresh f JOIN traces t USING (project_id)) x;
