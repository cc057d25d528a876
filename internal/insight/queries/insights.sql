-- name: LockBlocks :one
SELECT pg_try_advisory_xact_lock('insight_blocks'::regclass::oid::bigint);

-- name: TakeChanges :many
-- Returns some of the changed weeks, and deletes their blocks.
WITH chosen AS (SELECT DISTINCT week, project_id FROM insight_changes LIMIT @size),
changes AS (DELETE FROM insight_changes WHERE (week, project_id) IN (SELECT week, project_id FROM chosen)),
blocks AS (DELETE FROM insight_blocks WHERE (week, project_id) IN (SELECT week, project_id FROM chosen))
SELECT week, project_id FROM chosen;

-- name: PackBlocks :exec
INSERT INTO insight_blocks (week, project_id, workspace_id, space_id, source, turns, labels)
SELECT c.week, c.project_id, p.workspace_id, p.space_id, p.source, p.turns, p.labels
FROM (SELECT unnest(@weeks::timestamptz[]) AS week, unnest(@project_ids::text[]) AS project_id) c
CROSS JOIN LATERAL insight_pack(c.week, c.project_id) AS p (workspace_id, space_id, source, turns, labels);

-- name: ListSpaces :many
SELECT s.workspace_id, s.space_id, s.connection_id, s.project_id, coalesce(nullif(s.title, ''), p.name, s.space_id)::text AS title,
       (s.registration = 'registered' AND s.visible AND s.connection_id IS NOT NULL AND coalesce(c.state, 'awaiting_first_sync')
           NOT IN ('authentication_error', 'missing_can_manage', 'sync_failing', 'awaiting_first_sync'))::boolean AS monitored
FROM spaces s LEFT JOIN projects p ON p.id = s.project_id LEFT JOIN coverage c ON c.space_key = s.key
WHERE @workspace_id::text IN ('', s.workspace_id) AND @space_id::text IN ('', s.space_id)
ORDER BY lower(s.title), s.key;

-- name: LastTurns :many
SELECT s.n::int AS n, t.occurred_at
FROM (SELECT unnest(@workspace_ids::text[]) AS workspace_id, unnest(@space_ids::text[]) AS space_id,
             unnest(@project_ids::text[]) AS project_id, generate_subscripts(@space_ids::text[], 1) - 1 AS n) s
CROSS JOIN LATERAL (
    SELECT x.occurred_at FROM traces x
    WHERE x.space_id = s.space_id AND x.workspace_id = s.workspace_id AND x.project_id = s.project_id
    ORDER BY x.occurred_at DESC LIMIT 1) t;
