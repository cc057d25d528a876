-- name: ListDue :many
-- The projects that hold something which their settings forbid.
SELECT * FROM (
    SELECT s.project_id, s.unmasked_from, s.rows_dropped_before, h.kept_from::timestamptz AS kept_from, h.rows_from::timestamptz AS rows_from,
           ((SELECT min(t.occurred_at) FROM traces t WHERE t.project_id = s.project_id) < h.kept_from IS TRUE)::boolean AS expires,
           (s.follow_deletions AND EXISTS (SELECT FROM traces t WHERE t.project_id = s.project_id AND t.deleted_at_source))::boolean AS follows,
           ((SELECT t.id FROM traces t WHERE t.project_id = s.project_id AND NOT t.rows_expired
               AND t.occurred_at >= s.rows_dropped_before AND t.occurred_at < h.rows_from ORDER BY t.occurred_at LIMIT 1) IS NOT NULL)::boolean AS drops_rows
    FROM privacy_settings s, LATERAL (
        SELECT horizon(s.expired_before, s.retention_seconds, sqlc.arg(now)::timestamptz) AS kept_from,
               horizon(s.rows_expired_before, s.rows_retention_seconds, sqlc.arg(now)::timestamptz) AS rows_from) h) due
WHERE expires OR follows OR drops_rows OR unmasked_from IS NOT NULL;

-- name: FixHorizons :exec
UPDATE privacy_settings
SET expired_before = greatest(expired_before, sqlc.arg(kept_from)::timestamptz),
    rows_expired_before = greatest(rows_expired_before, sqlc.arg(rows_from)::timestamptz)
WHERE project_id = @project_id;

-- name: NextTraces :many
SELECT id, occurred_at FROM traces
WHERE project_id = @project_id AND (occurred_at, id) > (sqlc.arg(after_at)::timestamptz, sqlc.arg(after_id)::uuid) AND occurred_at < @before
ORDER BY occurred_at, id LIMIT @size;

-- name: DeletedInGenie :many
SELECT t.id FROM traces t JOIN privacy_settings s USING (project_id)
WHERE t.project_id = @project_id AND t.deleted_at_source AND s.follow_deletions LIMIT @size;

-- name: HeldErasedTraces :many
SELECT t.id FROM erased_traces e JOIN traces t ON t.id = e.trace_id WHERE e.held LIMIT @size;

-- name: NoteRowsDropped :exec
UPDATE privacy_settings SET rows_dropped_before = greatest(rows_dropped_before, sqlc.arg(at)::timestamptz) WHERE project_id = @project_id;

-- name: NoteMasked :execrows
-- It changes nothing if masking was turned off or on again meanwhile, or another replica is at it.
UPDATE privacy_settings SET unmasked_from = sqlc.narg(reached) WHERE project_id = @project_id AND unmasked_from = sqlc.arg(started)::timestamptz;
